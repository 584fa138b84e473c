"""The second round's teacher, with habits that a small model can keep, and mistakes to mend.

A small model loses track of a list of ingredients, and misjudges what is in the room. So this
teacher wants one thing at a time, and reaches for it before it searches.
"""

import random
from collections.abc import Collection
from dataclasses import dataclass, field

from localagent.core.episode import Attempt
from localagent.core.policy import Decision, Mistake, Options, Policy
from localagent.envs.textworld.lessons.sketch import UNSEEN, Sketch
from localagent.envs.textworld.searching import Searcher
from localagent.envs.textworld.teacher import CHECK_HANDS, Player, has_checked_hands

TAKES_AGAIN, HURRIES, REACHES, WALKS_PAST = 0.07, 0.25, 0.15, 0.2
"""The chance of each mistake, where it can be made."""


class Mishearing(Sketch):
    """Like the real parser, it may take a missing thing's colour for the name of another."""

    def step(self, command: str) -> str:
        reply, words = super().step(command), command.split()
        alike = [name for name in self._house.in_sight() if words[1:2] == name.split()[:1]]
        if words[0] != "take" or not alike:
            return reply
        if alike[1:]:
            return reply.replace(UNSEEN, f"Which do you mean, the {alike[0]} or the {alike[1]}?")
        return reply.replace(
            UNSEEN, f"I only understood you as far as wanting to take the {alike[0]}."
        )


@dataclass
class _Reacher(Searcher):
    """`missed` holds what it has reached for in vain, since it last opened anything."""

    missed: set[str] = field(default_factory=set)
    has_recipe: bool = False

    def read(self, action: str, text: str) -> bool:
        worked = super().read(action, text)
        verb, _, thing = action.partition(" ")
        self.has_recipe |= "Ingredients:" in text
        if verb == "take":
            (self.missed.discard if worked else self.missed.add)(thing)
        elif verb == "open" and self.memory.here.holders.get(thing):
            self.missed.clear()
        return worked

    def fetch(self, names: list[str], keep: Collection[str] = ()) -> Decision | None:
        if not self.has_recipe:
            return super().fetch(names, keep)
        first = names[0]
        if first in self.missed or first in self.memory.here.loose:
            return super().fetch([first], keep)
        return Decision(f"need {first}", f"take {first}")


def teach_habits(whole: bool, attempt: Attempt, options: Options) -> Decision | None:
    """Unless `whole`, it stops once it has begun to cook, since finding things is the hard part."""
    if not has_checked_hands(attempt):
        return CHECK_HANDS
    player = Player(attempt, _Reacher.offered(options))
    right = player.decide()
    if not right or (not whole and player.ingredients and player.begun):
        return None
    verb, _, target = right.action.partition(" ")
    if verb == "open" and target in player.memory.here.holders and "need " in right.thought:
        right = Decision(f"{right.thought}; look in {target}", right.action)
    wrong = _mistake(player, right, _chance(attempt))
    return wrong if wrong and wrong.action != attempt.steps[-1].action else right


def forgetful(teacher: Policy, attempt: Attempt, options: Options) -> Decision | None:
    """Now and then it takes a thing twice."""
    right, last = teacher(attempt, options), attempt.steps[-1] if attempt.steps else None
    has_taken = last and last.observation.startswith("You take")
    if right and last and has_taken and _chance(attempt).random() < TAKES_AGAIN:
        return Mistake(last.thought, last.action)
    return right


def _mistake(player: Player, right: Decision, rng: random.Random) -> Mistake | None:
    aim, _, rest = right.thought.partition("need ")
    if not rest:
        return None
    wanted, searcher = rest.partition(";")[0].partition(" in ")[0], player.searcher
    need = f"{aim}need {wanted}"
    is_new = ";" not in rest and right.action == f"take {wanted}"
    if player.gathered and is_new and rng.random() < HURRIES:
        order = player.orders[0]
        return None if order.verb == "prepare" else Mistake(order.words, player.command(order))
    if player.ingredients and not is_new and player.memory.here.loose and rng.random() < REACHES:
        return Mistake(need, f"take {wanted}")
    is_useful = "look in" in rest or "a key" in rest or f"{wanted} in " in rest
    if is_useful and rng.random() < WALKS_PAST and (onward := searcher.explore()):
        wrong = Mistake(f"{need}; {onward.thought}", onward.action)
        return wrong if wrong.action != right.action else None
    return None


def _chance(attempt: Attempt) -> random.Random:
    return random.Random(f"{attempt.task} {len(attempt.steps)} {attempt.steps[-1].observation}")
