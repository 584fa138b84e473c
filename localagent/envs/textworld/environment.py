"""A TextWorld game as an environment."""

import re
from functools import cache
from pathlib import Path

from localagent.core.actions import SLOT
from localagent.core.environment import Briefing
from localagent.envs.engines import require_engine
from localagent.envs.prompts import bundled_briefing
from localagent.envs.textgame import TextGame
from localagent.envs.textworld.cooking import cooking_game
from localagent.envs.textworld.notes import compact
from localagent.envs.textworld.z8 import Story, StoryEngine, read_story

_SLOT_NAMES = {
    "c": "container", "d": "door", "f": "food", "k": "key", "o": "object", "s": "surface",
    "t": "thing",
}  # fmt: skip
# No full stop or comma, after which the game's parser would read a second command.
_NAME = r"[^\x00-\x1f\x7f.,\\]+"


class TextWorld(TextGame):
    """A `.z8` game that `tw-make` built, or `TextWorld.cooking(seed)`."""

    def __init__(self, game: str | Path | Story) -> None:
        require_engine()
        story = game if isinstance(game, Story) else read_story(Path(game))
        engine = StoryEngine(story)
        self.task_id = Path(story.name).stem
        self.briefing = textworld_briefing("cooking" if story.kind == "cooking" else "textworld")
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
        return cls(cooking_game(seed))

    def _names(self, text: str, opening: bool) -> dict[str, list[str]]:
        printed = {name.lower() for name in self._name.findall(text)}
        return {
            slot: [name for name in names if name.lower() in printed and re.fullmatch(_NAME, name)]
            for slot, names in self._fillers.items()
        }


@cache
def textworld_briefing(name: str) -> Briefing:
    return bundled_briefing(
        name,
        compact=compact if name == "cooking" else None,
        settings={"max_steps": 100, "thought_tokens": 48},
    )
