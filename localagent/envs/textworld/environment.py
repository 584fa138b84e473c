"""A TextWorld game as an environment."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from localagent.core.actions import SLOT, Action, Parameter, Verb
from localagent.core.environment import Briefing, Observation
from localagent.envs.engines import require_engine
from localagent.envs.textgame import TextGame
from localagent.envs.textworld.engines import FreeEngine, StoryEngine
from localagent.envs.textworld.making import generated_game, open_story
from localagent.envs.textworld.notes import compact
from localagent.envs.textworld.story import Story, kind_of
from localagent.envs.textworld.witness import HouseWitness
from localagent.system.briefings import bundled_briefing

_SLOT_NAMES = {
    "c": "container", "d": "door", "f": "food", "k": "key", "o": "object", "s": "surface",
    "t": "thing",
}  # fmt: skip
# No full stop or comma, after which the game's parser would read a second command.
_NAME = r"[^\x00-\x1f\x7f.,\\]+"
_ANY_COMMAND = Verb(
    "{command}",
    "is a short command, such as: go north, take lamp, open door",
    (Parameter("command", pattern=r"[a-zA-Z0-9][a-zA-Z0-9 '-]*"),),
)


class TextWorld(TextGame):
    """A TextWorld game's `.z8` or `.json`, any Z-machine story, or `TextWorld.cooking(seed)`."""

    def __init__(self, game: str | Path | Story) -> None:
        require_engine()
        story = game if isinstance(game, Story) else open_story(Path(game))
        self._free = story.description is None
        engine = FreeEngine(story) if self._free else StoryEngine(story)
        self.task_id = Path(story.name).stem
        is_cooking = kind_of(story.description) == "cooking"
        self.briefing = textworld_briefing("cooking" if is_cooking else "textworld")
        kinds = sorted({kind for template in engine.templates for kind in SLOT.findall(template)})
        self._fillers = {_SLOT_NAMES.get(kind, kind): engine.names_of(kind) for kind in kinds}
        names = {name for names in self._fillers.values() for name in names}
        longest_first = sorted(names, key=lambda name: (-len(name), name))
        self._name = re.compile(rf"(?i)(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")
        templates = (
            SLOT.sub(lambda slot: f"{{{_SLOT_NAMES.get(slot[1], slot[1])}}}", template)
            for template in engine.templates
        )
        super().__init__(engine, templates, _NAME)

    @classmethod
    def cooking(cls, seed: int = 0) -> "TextWorld":
        """A fresh game with six rooms, and three ingredients to find, cut and cook."""
        return cls(generated_game("cooking", seed))

    def _new_witness(self, opening: str) -> HouseWitness:
        holders = [*self._fillers.get("container", ()), *self._fillers.get("surface", ())]
        return HouseWitness(opening, holders)

    def _names(self, text: str, opening: bool) -> dict[str, list[str]]:
        """A slot takes the names of its type that have been printed."""
        printed = {name.lower() for name in self._name.findall(text)}
        return {
            slot: [name for name in names if name.lower() in printed and re.fullmatch(_NAME, name)]
            for slot, names in self._fillers.items()
        }

    def _observe(self, text: str, opening: bool) -> Observation:
        if not self._free:
            return super()._observe(text, opening)
        return Observation(text, (_ANY_COMMAND,), done=self._engine.over, reward=self._engine.score)

    def step(self, action: Action) -> Observation:
        """Another author's story words its replies in ways that we cannot read."""
        seen = super().step(action)
        return replace(seen, futile=()) if self._free else seen


@cache
def textworld_briefing(name: str) -> Briefing:
    return bundled_briefing(
        name,
        compact=compact,
        notes_version=3,
        family="textworld",
        settings={"max_steps": 100, "thought_tokens": 48},
    )
