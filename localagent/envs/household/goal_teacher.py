"""A teacher that is told what a person's goal means, and shows what to do after a wrong reading."""

from dataclasses import dataclass

from localagent.core.environment import FINISH
from localagent.core.episode import Attempt
from localagent.core.policy import Commitment, Decision, Mistake, Options
from localagent.envs.household.chores import LAMP, READING, Chore, latest_reading, reading_in
from localagent.envs.household.state import LAMP_LIT, RoomState, kind_of
from localagent.envs.household.teacher import next_step


@dataclass(frozen=True)
class GoalTeacher:
    """It acts on any reading, a student's too, until that fails or the room speaks against it.

    It tries the `misreadings` first. For `stubborn` steps, it overlooks what the room says.
    """

    chore: Chore
    misreadings: tuple[Chore, ...] = ()
    stubborn: int = 0

    def __call__(self, attempt: Attempt, options: Options) -> Decision | None:
        reading = latest_reading(attempt.steps)
        if reading and _just_did(reading, attempt):
            if any(verb.name == FINISH for verb in options.verbs):
                return Decision("all done", FINISH)
        elif reading and (step := next_step(reading, attempt, options)):
            if not self._is_in_doubt(reading, RoomState.after(attempt)):
                return step
            if len(attempt.steps) < self.stubborn:
                return Mistake(step.thought, step.action)
        tried = {reading_in(step.thought) for step in attempt.steps}
        untried = (wrong for wrong in self.misreadings if wrong not in tried)
        chore = self.chore if self.chore in tried else next(untried, self.chore)
        step = next_step(chore, attempt, options)
        said = Commitment if chore == self.chore else Mistake
        return step and said(READING + chore.sentence, step.action)

    def _is_in_doubt(self, reading: Chore, state: RoomState) -> bool:
        """Whether the room cannot suit the reading, or has shown only the object that was meant."""
        if reading == self.chore:
            return False
        if reading.obstacle or not {*map(kind_of, state.places), LAMP}.issuperset(reading.needs):
            return True
        seen = {kind_of(name) for names in state.contents.values() for name in names}
        return not state.holding and self.chore.target in seen and reading.target not in seen


def _just_did(chore: Chore, attempt: Attempt) -> bool:
    state, last = RoomState.after(attempt), attempt.steps[-1].observation
    if chore.kind == "examine":
        return last.startswith(LAMP_LIT) and kind_of(state.holding or "") == chore.target
    delivered = [
        name
        for name in state.alike(state.at or "", chore.target)
        if not chore.treatment or (chore.treatment, name) in state.treated
    ]
    put_one_down = last.startswith(("You put ", "You move ")) and f" {chore.target} " in last
    return put_one_down and kind_of(state.at or "") == chore.home and len(delivered) >= chore.copies
