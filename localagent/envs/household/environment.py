"""An ALFWorld game as an environment."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from localagent.core.environment import Briefing, Observation
from localagent.envs.engines import require_engine
from localagent.envs.household.gamefile import Game, read_game
from localagent.envs.household.generator import generate
from localagent.envs.household.notes import compact
from localagent.envs.household.state import NAME, TASK_LABEL, names_in
from localagent.envs.household.witness import RoomWitness
from localagent.envs.textgame import TextGame
from localagent.system.briefings import bundled_briefing

_SLOT = re.compile(r"\[?\{(\w+)[^}]*\}\]?")
_SLOT_NAMES = {"r": "place", "ko": "tool"}
_BANNER = re.compile(r"\A-= .* =-\s*")


class Household(TextGame):
    """A household game: an official `game.tw-pddl` file, or `Household.generated(...)`."""

    def __init__(self, game: str | Path | Game) -> None:
        require_engine()
        from localagent.envs.household.engine import Engine

        game = game if isinstance(game, Game) else read_game(Path(game))
        self.task_id, self._words = game.words or game.goal or game.name, game.words
        self.briefing = household_briefing(game.wording)
        engine = Engine(game)
        templates = (
            _SLOT.sub(lambda slot: f"{{{_SLOT_NAMES.get(slot[1], 'object')}}}", template)
            for template in engine.templates.values()
        )
        super().__init__(engine, templates, NAME)

    @classmethod
    def generated(
        cls, task: str | None = None, seed: int = 0, wording: str = "move"
    ) -> "Household":
        """A made-up task: `put`, `examine`, `clean`, `heat`, `cool` or `put-two`."""
        return cls(generate(task, seed, wording).game)

    def reset(self) -> Observation:
        opening = super().reset()
        text = _BANNER.sub("", opening.text)
        if self._words:
            text = f"{text.partition(TASK_LABEL)[0]}{TASK_LABEL}{self._words}"
        return replace(opening, text=text)

    def _new_witness(self, opening: str) -> RoomWitness:
        return RoomWitness(opening)

    def _names(self, text: str, opening: bool) -> dict[str, list[str]]:
        if opening:
            return {"place": names_in(text)}
        objects = [name for name in names_in(text) if name not in self._seen["place"]]
        return {"object": objects, "tool": objects}


@cache
def household_briefing(wording: str = "move") -> Briefing:
    if wording == "put":
        briefing = household_briefing()
        examples = re.sub(rf"move ((?:the )?{NAME}) to", r"put \1 in/on", briefing.examples)
        return replace(briefing, examples=examples)
    return bundled_briefing(
        "household",
        compact=compact,
        notes_version=2,
        settings={"max_steps": 50, "thought_tokens": 48, "repeats": False},
    )
