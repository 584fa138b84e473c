"""A scripted teacher for the household.

It keeps no state and never looks at the engine: each decision is worked out from the text of the
attempt so far, so it can take over from a student anywhere. Its habits are chosen to be easy to
learn. It searches one kind of place at a time and counts down, so that `1` always ends a kind.
"""

import random
from dataclasses import dataclass

from localagent.core.episode import Attempt
from localagent.core.policy import Decision, Options
from localagent.envs.household.alfworld import abilities, fits
from localagent.envs.household.chores import APPLIANCES, Chore, chore_in
from localagent.envs.household.environment import Household
from localagent.envs.household.gamefile import TASK_KINDS, WORDINGS
from localagent.envs.household.generator import LAMP_STANDS, generate
from localagent.envs.household.state import NOTHING_HAPPENS, RoomState, kind_of, number_of

# Open surfaces first, since one action shows all they hold; then what comes in numbers.
_SEARCH_ORDER = (
    "towelholder", "handtowelholder", "countertop", "diningtable", "desk", "dresser",
    "coffeetable", "sidetable", "tvstand", "bed", "sofa", "armchair", "ottoman", "toilet", "cart",
    "stoveburner", "sinkbasin", "bathtubbasin", "coffeemachine", "toiletpaperhanger",
    "garbagecan", "laundryhamper", "fridge", "microwave", "shelf", "safe", "cabinet", "drawer",
)  # fmt: skip


def household_task(seed: int) -> Household:
    """A task to teach on. Both wordings are as common, and two in five need a long search."""
    rng = random.Random(seed)
    kind = rng.choice([*TASK_KINDS, "put-two"])
    wording, hidden = rng.choice(WORDINGS), rng.random() < 0.4
    return Household(generate(kind, seed, wording, "teach", "by place" if hidden else None).game)


def household_drill(seed: int) -> Household:
    """A task for what a student learns last: where an object can be, and where it saw one."""
    rng = random.Random(seed)
    kind = rng.choice([*TASK_KINDS, "examine", "put-two", "put-two"])
    return Household(generate(kind, seed, rng.choice(WORDINGS), "teach", "by kind").game)


def household_return(seed: int) -> Household:
    """Mostly tasks that mean going back, to a lamp or a second object, in a crowded room."""
    rng = random.Random(seed)
    kind = rng.choice(["examine"] * 4 + ["put-two"] * 2 + [rng.choice(TASK_KINDS)])
    return Household(generate(kind, seed, rng.choice(WORDINGS), "teach", crowding=3).game)


def teach_household(attempt: Attempt, options: Options) -> Decision | None:
    """It gives up unless the task is one of the game's own sentences."""
    chore = chore_in(RoomState.of(attempt.task).task)
    return next_step(chore, attempt, options) if chore else None


def next_step(chore: Chore, attempt: Attempt, options: Options) -> Decision | None:
    failed = set()
    for step in reversed(attempt.steps):
        if step.observation != NOTHING_HAPPENS:
            break
        failed.add(step.action)
    old_wording = any(verb.name == "put" for verb in options.verbs)
    put = "put {} in/on {}" if old_wording else "move {} to {}"
    return _Planner(RoomState.after(attempt), chore, put, failed, first=not attempt.steps).decide()


@dataclass(frozen=True)
class _Planner:
    state: RoomState
    chore: Chore
    put: str
    failed: set[str]
    first: bool

    def decide(self) -> Decision | None:
        held, chore = self.state.holding, self.chore
        if held is None:
            return self._fetch()
        if kind_of(held) != chore.target:
            return self._drop(held)
        if chore.home.endswith("lamp"):
            return self._light()
        if chore.treatment and (chore.treatment, held) not in self.state.treated:
            appliance = self._nearest(APPLIANCES[chore.treatment])
            if self.state.at != appliance:
                return Decision(f"must {chore.treatment} it", f"go to {appliance}")
            return Decision(
                f"{chore.treatment} it here", f"{chore.treatment} {held} with {appliance}"
            )
        return self._put(held, self._home(), "deliver it", "leave it here")

    def _fetch(self) -> Decision | None:
        target, at = self.chore.target, self.state.at
        home = self._home() if self.chore.copies == 2 else None
        found = {place: names for place, names in self._sightings(target).items() if place != home}
        if at in found:
            if at in self.state.closed:
                return Decision("look inside", f"open {at}")
            pair = home and len(found[at]) > 1 and home not in self._sightings(target)
            thought = f"{target} here twice" if pair else f"{target} here"
            return Decision(thought, f"take {min(found[at], key=number_of)} from {at}")
        if found:
            return Decision(f"{target} seen before", f"go to {list(found)[-1]}")
        likely = {kind for kind, kinds in fits().items() if target in kinds}
        if not self.chore.treatment:
            likely.discard(self.chore.home)  # Had it been there, there would be no task.
        return self._search(target, likely)

    def _light(self) -> Decision | None:
        lamp = self.chore.home
        found = self._sightings(lamp)
        if self.state.at in found:
            return Decision(f"{lamp} here", f"use {found[self.state.at][0]}")
        if found:
            return Decision(f"{lamp} seen before", f"go to {list(found)[-1]}")
        return self._search(lamp, set(LAMP_STANDS))

    def _search(self, target: str, likely: set[str]) -> Decision | None:
        at, left = self.state.at, self.state.unsearched
        if at in left:
            return self._look_into(at)
        if not left:
            return None

        def rank(place: str) -> tuple[bool, bool, int, int]:
            kind = kind_of(place)
            next_down = at is not None and kind == kind_of(at) and number_of(place) < number_of(at)
            order = _SEARCH_ORDER.index(kind) if kind in _SEARCH_ORDER else len(_SEARCH_ORDER)
            return kind not in likely, not next_down, order, -number_of(place)

        if self.first:
            thought = f"find {target}"
        else:
            thought = f"{target} {'still needed' if at in self._sightings(target) else 'not here'}"
        return Decision(thought, f"go to {min(left, key=rank)}")

    def _look_into(self, place: str) -> Decision:
        if place in self.state.closed:
            return Decision("look inside", f"open {place}")
        # Going there printed nothing, so whether it has a door is unknown.
        if kind_of(place) in abilities()["openable"] and f"open {place}" not in self.failed:
            return Decision("already there", f"open {place}")
        return Decision("already there", f"examine {place}")

    def _put(self, held: str, place: str, going: str, putting: str) -> Decision:
        if self.state.at != place:
            return Decision(going, f"go to {place}")
        unknown = place not in self.state.contents and kind_of(place) in abilities()["openable"]
        if place in self.state.closed or (unknown and f"open {place}" not in self.failed):
            return Decision("open it first", f"open {place}")
        return Decision(putting, self.put.format(held, place))

    def _drop(self, held: str) -> Decision | None:
        places = [p for p in self.state.places if kind_of(held) in fits().get(kind_of(p), ())]
        if not places:
            return None
        place = min(places, key=lambda p: (p != self.state.at, p not in self.state.contents))
        thought = f"{kind_of(held)} is wrong"
        return self._put(held, place, thought, thought)

    def _home(self) -> str:
        """Both objects of a pair must end in the same place."""
        begun = [p for p in self._sightings(self.chore.target) if kind_of(p) == self.chore.home]
        return begun[0] if begun and self.chore.copies == 2 else self._lowest(self.chore.home)

    def _nearest(self, kind: str) -> str:
        at = self.state.at
        return at if at and kind_of(at) == kind else self._lowest(kind)

    def _lowest(self, kind: str) -> str:
        places = [place for place in self.state.places if kind_of(place) == kind]
        return min(places, key=number_of, default=f"{kind} 1")

    def _sightings(self, kind: str) -> dict[str, list[str]]:
        found = {place: self.state.alike(place, kind) for place in self.state.contents}
        return {place: names for place, names in found.items() if names}
