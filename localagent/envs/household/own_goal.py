"""A person's own goal, which nothing can score.

The agent first reads it in the hall, where there is nothing to see. A room is then made for that
reading, and the agent works there until it says that it has finished.
"""

from collections.abc import Callable
from dataclasses import replace

from localagent.core.actions import Action, Verb
from localagent.core.benchmark import Selection
from localagent.core.environment import FINISH, Environment, Observation
from localagent.core.episode import Attempt, Episode
from localagent.core.errors import LocalAgentError
from localagent.envs.household.chores import latest_reading
from localagent.envs.household.environment import Household, household_briefing
from localagent.envs.household.generator import generate_for
from localagent.envs.household.state import LAMP_LIT, TASK_LABEL, RoomState

BEGIN, REFUSE = "begin", "refuse"
_POSSIBLE = (
    "The house can move one or two objects of a kind, clean, heat or cool one on the way, or "
    "show one under a lamp. Give one such chore."
)
_TREATED = {"clean": "cleaned", "heat": "heated", "cool": "cooled"}
_INSTRUCTIONS = """A person asks for a chore. Your thought must restate it in one of these forms:
goal: put a mug in cabinet
goal: put two pillow in sofa
goal: put a clean soapbar in countertop
goal: put a hot egg in diningtable
goal: put a cool winebottle in sinkbasin
goal: look at alarmclock under the desklamp
Write each name as one word. The action is begin, or refuse if no form fits."""


class Hall:
    """One step: a thought that reads the goal, and then `begin` or `refuse`."""

    def __init__(self, words: str) -> None:
        self.task_id = words
        self.briefing = replace(household_briefing(), instructions=_INSTRUCTIONS, examples="")

    def reset(self) -> Observation:
        return Observation(TASK_LABEL + self.task_id, (Verb(BEGIN), Verb(REFUSE)))

    def step(self, action: Action) -> Observation:
        return Observation("", done=True)


class Errand(Household):
    """A room that gives no score. It ends when the agent says `finish`."""

    def step(self, action: Action) -> Observation:
        return Observation("", done=True) if action.verb == FINISH else super().step(action)

    def _observe(self, text: str, opening: bool) -> Observation:
        seen = super()._observe(text, opening)
        verbs = (*seen.verbs, Verb(FINISH, "says that the chore is done"))
        return Observation(text, verbs, (*(seen.admissible or ()), FINISH))

    def changes(self, attempt: Attempt) -> list[str]:
        """How the room differs from its start, a line for each thing, by the engine's own words."""
        state, lit = RoomState.of(attempt.task), {}
        origins: dict[str, str | None] = {}
        ends: dict[str, str | None] = {}
        opened: dict[str, bool] = {}
        for step in attempt.steps:
            held, event = state.holding, state.read(step.action, step.observation)
            if event == "taken" and state.holding:
                origins.setdefault(state.holding, state.at)
            elif event == "put" and held:
                ends[held] = state.at
            elif step.observation.startswith(LAMP_LIT):
                lit[step.observation.removeprefix(LAMP_LIT).rstrip(".")] = "turned on"
            elif step.observation.startswith(("You open ", "You close ")) and state.at:
                opened[state.at] = event == "seen"
        found = {}
        for name, origin in origins.items():
            done = [_TREATED[verb] for verb, treated in sorted(state.treated) if treated == name]
            if name == state.holding:
                done.append(f"taken from {origin}, and still in hand")
            elif ends[name] != origin:
                done.append(f"moved from {origin} to {ends[name]}")
            found[name] = ", ".join(done)
        found |= lit | {place: "left open" for place, is_open in opened.items() if is_open}
        return [f"{name}: {change}" for name, change in found.items() if change]


def errand_for(selection: Selection, run: Callable[[Environment], Episode]) -> Errand:
    """`run` has the agent play, so it is the agent's own reading that furnishes the room."""
    words = selection.goal or ""
    steps = run(Hall(words)).steps
    if steps and steps[-1].action == REFUSE:
        raise LocalAgentError(f"The agent judges that goal to be beyond the house. {_POSSIBLE}")
    if (chore := latest_reading(steps)) is None:
        raise LocalAgentError(
            "The agent did not restate that goal as a chore. Use the household adapter, which "
            f"was taught to. {_POSSIBLE}"
        )
    if chore.obstacle:
        raise LocalAgentError(
            f'The agent reads that goal as "{chore.sentence}", but {chore.obstacle}. {_POSSIBLE}'
        )
    made = generate_for(chore, selection.first_seed, selection.wording)
    return Errand(replace(made.game, words=words))
