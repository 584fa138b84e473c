"""A scripted player of every kind of game that `tw-make` builds.

It sees what the model sees, so it has to explore. It keeps no state, and can take over anywhere.
Each thought quotes the line of the goal or the recipe that is being followed, and then says what
stands in the way. A small model loses track of a list, so it wants one thing at a time.
"""

from collections.abc import Iterable

from localagent.core.episode import Attempt
from localagent.core.policy import Decision, Options
from localagent.envs.textworld.orders import (
    CUTS,
    Order,
    ingredients_in,
    orders_in_goal,
    orders_in_recipe,
)
from localagent.envs.textworld.printed import goal_of, sentences
from localagent.envs.textworld.searching import Searcher, because

CHECK_HANDS = Decision("check hands", "inventory")
_JOINERS = {"put": "on", "insert": "into", "cook": "with"} | dict.fromkeys(CUTS, "with")


def teach_textworld(attempt: Attempt, options: Options) -> Decision | None:
    if not has_checked_hands(attempt):
        return CHECK_HANDS
    return Player(attempt, Searcher.offered(options)).decide()


def has_checked_hands(attempt: Attempt) -> bool:
    return any(step.action == "inventory" for step in attempt.steps)


class Player:
    def __init__(self, attempt: Attempt, searcher: Searcher) -> None:
        self.searcher = searcher
        self.memory = self.searcher.memory
        self.searcher.read("", attempt.task)
        self.orders = orders_in_goal(goal_of(attempt.task))
        self.to_read = "cookbook" if "cookbook" in attempt.task else "note"
        self.ingredients: dict[str, int] = {}
        self.gathered = self.begun = self.just_short = False
        self.missing: str | None = None
        """What it dropped to make room, it fetches only once the game has found the meal short."""
        self.on_track = self.memory.here.name
        """Where the last order was carried out. The next direction counts from there."""
        self.failed: set[str] = set()
        for step in attempt.steps:
            self._skip(step.thought)
            self._review(step.action, step.observation)

    def _review(self, action: str, text: str) -> None:
        is_astray = action.startswith("go ") and self.memory.here.name != self.on_track
        self.just_short = self.memory.finds_short(text)
        if not self.searcher.read(action, text):
            self.failed.add(action)
            if action == f"examine {self.to_read}" and not (self.orders or self.begun):
                self.ingredients = ingredients_in(text)
                read = orders_in_goal(sentences(text.partition("\nScore")[0]))
                self.orders = orders_in_recipe(text) if self.ingredients else read
        elif self.ingredients:  # A student may follow a recipe in any order.
            self.orders = [order for order in self.orders if not _obeys(action, order)]
        elif self.orders and _obeys(action, self.orders[0]) and not is_astray:
            self.orders.pop(0)
            self.on_track, self.begun = self.memory.here.name, True
        self.gathered |= bool(self.ingredients) and not self._lacking(self.ingredients)
        if self.just_short:
            self.missing = next(
                (name for name in self.memory.left if name in self.ingredients), None
            )
        elif self.missing in self.memory.carried:
            self.missing = None

    def _skip(self, thought: str) -> None:
        """Once it has said that a line is done already, it does not say so again."""
        while self.orders and "; already " in thought and self._is_done(self.orders[0]):
            self.orders.pop(0)

    def _is_done(self, order: Order) -> bool:
        return order.result in self.memory.conditions.get(order.thing, ())

    def decide(self) -> Decision | None:
        """Some games give their food ready cut or cooked, though the recipe says to do it."""
        first = self.orders[:1]
        self.orders = [order for order in self.orders if not self._is_done(order)]
        step = self._next_step()
        if self.gathered and first != self.orders[:1]:
            return because(f"{first[0].words}; already {first[0].result}", step)
        return step

    def _next_step(self) -> Decision | None:
        if not self.orders:
            if self.begun:
                return None
            if self.to_read in self.memory.here.loose + self.memory.carried:
                return Decision(f"need {self.to_read}", f"examine {self.to_read}")
            return self.searcher.find([self.to_read])
        order = self.orders[0]
        if self.missing and order.verb == "prepare":
            step = self.searcher.reach(self.missing, keep=self.ingredients)
            return because("something is missing", step) if self.just_short else step
        if (
            (lacking := self._lacking(self.ingredients))
            and order.verb != "eat"
            and not self.gathered
        ):
            step = self.searcher.reach(lacking[0], keep=self.ingredients)
            return step and Decision(f"{self.ingredients[lacking[0]]} {step.thought}", step.action)
        if order.verb == "go" and self.memory.here.name != self.on_track:
            return because(order.words, self.searcher.walk(self.on_track))
        held, place = self._requirements(order)
        if (lacking := self._lacking(held)) and self.ingredients:
            return because(order.words, self.searcher.reach(lacking[0], keep=held))
        if lacking:
            return because(order.words, self.searcher.fetch(lacking, keep=held))
        if place and self.memory.places.get(place) != self.memory.here.name:
            return because(order.words, self.searcher.find([place]))
        if order.verb == "drop" and order.other != self.memory.here.name:
            return because(order.words, self.searcher.walk(order.other) or self.searcher.explore())
        return Decision(order.words, self.command(order))

    def _requirements(self, order: Order) -> tuple[list[str], str]:
        """What must be in the hands, and what must be in the room."""
        if order.verb in CUTS:
            return [order.thing, order.other], ""
        if order.verb in ("put", "insert", "cook"):
            return [order.thing], order.other
        if order.verb in ("eat", "drop"):
            return [order.thing], ""
        if order.verb in ("lock", "unlock"):
            return [self._key(order)], order.thing
        if order.verb == "prepare":
            return [], "stove"
        if order.verb == "open" and order.thing in self.searcher.locks:
            return [self.searcher.locks[order.thing]], order.thing
        return [], "" if order.verb == "go" else order.thing

    def command(self, order: Order) -> str:
        verb, thing = order.verb, order.thing
        if verb == "go":
            return self.searcher.leaving(thing)
        if verb == "open":
            return self.searcher.opening(thing)
        if verb == "insert" and self.memory.here.holders[order.other] is None:
            return self.searcher.opening(order.other)
        if verb in ("lock", "unlock"):
            return f"{verb} {thing} with {self._key(order)}"
        return f"{verb} {thing}" + (f" {_JOINERS[verb]} {order.other}" if verb in _JOINERS else "")

    def _key(self, order: Order) -> str:
        """The one named, or else the newest that is labelled as the lock is and has not failed."""
        untried = [
            key
            for key in reversed(self.memory.carried)
            if key in self.searcher.keys
            and f"{order.verb} {order.thing} with {key}" not in self.failed
        ]
        untried.sort(key=lambda key: key.split()[:-1] != order.thing.split()[:-1])
        return order.other or next(iter(untried), "another key")

    def _lacking(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in self.memory.carried]


def _obeys(action: str, order: Order) -> bool:
    start = f"{order.verb} {order.thing}"
    if order.verb in _JOINERS:
        return action == f"{start} {_JOINERS[order.verb]} {order.other}"
    return action == start or action.startswith((f"{start} with ", f"{start} from "))
