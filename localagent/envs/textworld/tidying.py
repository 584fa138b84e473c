"""A teacher for untidy houses. It is told where each thing belongs, and looks for all else."""

from dataclasses import dataclass

from localagent.core.episode import Attempt
from localagent.core.policy import Decision, Options
from localagent.envs.textworld.printed import POINTS
from localagent.envs.textworld.searching import Searcher, because
from localagent.envs.textworld.teacher import CHECK_HANDS, has_checked_hands
from localagent.envs.textworld.untidy import Guesses


@dataclass(frozen=True)
class Tidier:
    """Pick everything up, room by room, and then put each thing away. No point means try again."""

    guesses: Guesses

    def __call__(self, attempt: Attempt, options: Options) -> Decision | None:
        if not has_checked_hands(attempt):
            return CHECK_HANDS
        searcher = Searcher.offered(options)
        memory = searcher.memory
        left, retried = self._left(attempt, searcher)
        if stray := next((thing for thing in memory.lying if thing in left), None):
            reason = "no point, so try another place" if stray == retried else "gather"
            return Decision(reason, f"take {stray}")
        if onward := searcher.explore():
            return because("gather", onward)
        held = [thing for thing in (retried, *memory.carried) if thing in memory.carried]
        if thing := next((thing for thing in held if thing in left), None):
            return _putting(thing, left[thing][0], searcher)
        return because("gather", searcher.find(list(left)[:1])) if left else None

    def _left(self, attempt: Attempt, searcher: Searcher) -> tuple[Guesses, str]:
        """The untried places of what has not earned its point, and the last thing to miss one."""
        left = {thing: list(places) for thing, places in self.guesses.items()}
        memory, retried = searcher.memory, ""
        searcher.read("", attempt.task)
        for step in attempt.steps:
            held = list(memory.carried)
            searcher.read(step.action, step.observation)
            for thing in (one for one in held if one in left and one not in memory.carried):
                retried = "" if POINTS.search(step.observation) else thing
                *wrong, right = left.pop(thing)
                if retried:
                    untried = [place for place in wrong if not step.action.endswith(f" {place}")]
                    left[thing] = [*untried, right]
        return left, retried


def _putting(thing: str, place: str, searcher: Searcher) -> Decision | None:
    memory = searcher.memory
    if not (room := memory.places.get(place)):
        return None
    belief = f"{thing} belongs with {place}, in {room}"
    if room != memory.here.name:
        return because(belief, searcher.walk(room))
    if place not in searcher.containers:
        return Decision(belief, f"put {thing} on {place}")
    is_shut = memory.here.holders[place] is None
    return Decision(belief, f"open {place}" if is_shut else f"insert {thing} into {place}")
