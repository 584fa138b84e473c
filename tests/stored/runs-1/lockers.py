"""A cloakroom: read the list, then open the right locker. One wrong locker loses."""

import random
import re

from localagent import Decision, Observation, Parameter, Verb

THINGS = ["scarf", "hat", "coat", "umbrella", "bag", "helmet", "book", "camera", "violin"]
VERBS = (Verb("read list"), Verb("open locker {n}", parameters=(Parameter("n", pattern="[1-9]"),)))


class Lockers:
    def __init__(self, seed):
        rng = random.Random(seed)
        self.lockers = dict(zip(rng.sample(THINGS, 3), rng.sample("123456789", 3), strict=True))
        self.wanted = rng.choice(list(self.lockers))

    def reset(self):
        return Observation(f"Fetch the {self.wanted}.", VERBS)

    def step(self, action):
        if action.verb == "read list":
            lines = (f"{thing}: locker {n}" for thing, n in self.lockers.items())
            return Observation(", ".join(lines), VERBS)
        won = action.arguments[0] == self.lockers[self.wanted]
        return Observation("There it is." if won else "Not here.", done=True, reward=float(won))


def teacher(attempt, options):
    """Works from the text alone, so the student can know all that it knows."""
    thing = attempt.task.removeprefix("Fetch the ").rstrip(".")
    for step in attempt.steps:
        if line := re.search(rf"{thing}: (locker \d)", step.observation):
            return Decision(line[0], f"open {line[1]}")
    return Decision(f"find the {thing}", "read list")
