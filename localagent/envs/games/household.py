"""An ALFWorld game as an environment."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from localagent.core.actions import Action, Parameter, Verb
from localagent.core.environment import Briefing, Observation
from localagent.core.files import bundled, read_text
from localagent.envs.games.alfworld import require_engine
from localagent.envs.games.compaction import compact
from localagent.envs.games.gamefile import Game, read_game
from localagent.envs.games.generator import generate
from localagent.envs.games.survey import NAME, names_in

_SLOT = re.compile(r"\[?\{(\w+)[^}]*\}\]?")
_SLOT_NAMES = {"r": "place", "ko": "tool"}
_BANNER = re.compile(r"\A-= .* =-\s*")


class Household:
    """A household game: an official `game.tw-pddl` file, or `Household.generated(...)`."""

    def __init__(self, game: str | Path | Game) -> None:
        require_engine()
        from localagent.envs.games.engine import Engine

        game = game if isinstance(game, Game) else read_game(Path(game))
        self.task_id = game.goal or game.name
        self.briefing = household_briefing(game.wording)
        self._engine = Engine(game)
        self._templates = sorted(
            {
                _SLOT.sub(lambda slot: f"{{{_SLOT_NAMES.get(slot[1], 'object')}}}", template)
                for template in self._engine.templates.values()
            }
        )
        self._seen: dict[str, tuple[str, ...]] = {}

    @classmethod
    def generated(
        cls, task: str | None = None, seed: int = 0, wording: str = "move"
    ) -> "Household":
        """A made-up task: `put`, `examine`, `clean`, `heat`, `cool` or `put-two`."""
        return cls(generate(task, seed, wording).game)

    def reset(self) -> Observation:
        text = _BANNER.sub("", self._engine.reset())
        self._seen = {"place": tuple(names_in(text)), "object": ()}
        return self._observe(text)

    def step(self, action: Action) -> Observation:
        text = self._engine.step(action.text)
        objects = [name for name in names_in(text) if name not in self._seen["place"]]
        self._seen["object"] = tuple(dict.fromkeys([*self._seen["object"], *objects]))
        return self._observe(text)

    def _observe(self, text: str) -> Observation:
        names = self._seen | {"tool": self._seen["object"]}
        parameters = tuple(Parameter(slot, pattern=NAME, observed=names[slot]) for slot in names)
        verbs = tuple(Verb(template, parameters=parameters) for template in self._templates)
        won = self._engine.won
        admissible = tuple(sorted(self._engine.commands))
        return Observation(text, verbs, admissible, done=won, reward=float(won))


@cache
def household_briefing(wording: str = "move") -> Briefing:
    if wording == "put":
        briefing = household_briefing()
        examples = re.sub(rf"move ((?:the )?{NAME}) to", r"put \1 in/on", briefing.examples)
        return replace(briefing, examples=examples)
    return Briefing(
        name="household",
        instructions=read_text(bundled("environments", "household/instructions.txt"), "prompt"),
        examples=read_text(bundled("environments", "household/examples.toml"), "prompt"),
        compact=compact,
        settings={"max_steps": 50, "thought_tokens": 48, "repeats": False},
    )
