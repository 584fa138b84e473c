"""A chore in the game's own terms, and the thought in which an agent states one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from localagent.core.episode import Step
from localagent.envs.household.alfworld import abilities, fits

APPLIANCES = {"clean": "sinkbasin", "heat": "microwave", "cool": "fridge"}
LAMP = "desklamp"
SENTENCES = {
    "put": ("put a {0} in {1}", "put some {0} on {1}"),
    "examine": ("look at {0} under the {1}", "examine the {0} with the {1}"),
    "clean": ("put a clean {0} in {1}", "clean some {0} and put it in {1}"),
    "heat": ("put a hot {0} in {1}", "heat some {0} and put it in {1}"),
    "cool": ("put a cool {0} in {1}", "cool some {0} and put it in {1}"),
    "put-two": ("put two {0} in {1}", "find two {0} and put them in {1}"),
}
"""What official games set each kind of task with."""
READING = "goal: "
"""It opens a thought that says how the agent reads its task."""
_FORMS = [
    (kind, re.compile(sentence.format("([a-z]+)", "([a-z]+)") + r"\.?"))
    for kind, sentences in SENTENCES.items()
    for sentence in sentences
]


@dataclass(frozen=True)
class Chore:
    """`target` is a kind of object. `home` is a kind of place, or the lamp."""

    kind: str
    target: str
    home: str

    @property
    def treatment(self) -> str | None:
        return self.kind if self.kind in APPLIANCES else None

    @property
    def copies(self) -> int:
        return 2 if self.kind == "put-two" else 1

    @property
    def needs(self) -> list[str]:
        """What a room must hold, besides the target."""
        return [self.home, *([APPLIANCES[self.treatment]] if self.treatment else [])]

    @property
    def sentence(self) -> str:
        return SENTENCES[self.kind][0].format(self.target, self.home)

    @property
    def obstacle(self) -> str | None:
        """Why the game's rules allow this in no room at all, and what they do allow."""
        target, home = self.target, self.home
        if target not in things():
            return f"the house has no {target} to carry. It has: {listed(things())}"
        if self.kind == "examine":
            return None if home == LAMP else f"the house has no light but a {LAMP}"
        if home not in fits():
            return f"the house has no {home} to put things in. It has: {listed(fits())}"
        if self.treatment and target not in (able := abilities()[f"{self.treatment}able"]):
            can = f"They can {self.treatment}: {listed(things().intersection(able))}"
            return f"the house's rules cannot {self.treatment} the {target}. {can}"
        if target not in fits()[home]:
            places = listed(place for place, kinds in fits().items() if target in kinds)
            return f"the house's rules keep the {target} out of the {home}. It fits: {places}"
        return None


@cache
def things() -> frozenset[str]:
    """The kinds of object that can be carried."""
    return frozenset().union(*fits().values())


def listed(kinds: Iterable[str]) -> str:
    return ", ".join(sorted(kinds))


def chore_in(sentence: str) -> Chore | None:
    """Only the game's own sentences are understood here. People's words are for the model."""
    for kind, form in _FORMS:
        if match := form.fullmatch(sentence):
            return Chore(kind, match[1], match[2])
    return None


def reading_in(thought: str) -> Chore | None:
    return chore_in(thought.removeprefix(READING)) if thought.startswith(READING) else None


def latest_reading(steps: Iterable[Step]) -> Chore | None:
    readings = [chore for step in steps if (chore := reading_in(step.thought))]
    return readings[-1] if readings else None
