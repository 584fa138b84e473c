"""A person's own goal, which nothing can score.

The agent first reads it in the hall, where there is nothing to see. A room is then made for each
chore that it reads, and the agent works there until it says that it has finished.
"""

from collections.abc import Callable
from dataclasses import replace

from localagent.core.actions import Action, Verb
from localagent.core.benchmark import Selection
from localagent.core.environment import FINISH, Environment, Errands, Observation, Unscored
from localagent.core.episode import Attempt, Episode
from localagent.core.errors import LocalAgentError
from localagent.envs.household.alfworld import fits
from localagent.envs.household.chores import Chore, listed, reading_in, things
from localagent.envs.household.environment import Household, household_briefing
from localagent.envs.household.generator import generate_for
from localagent.envs.household.state import LAMP_LIT, TASK_LABEL, RoomState

BEGIN, ALSO, REFUSE = "begin", "also", "refuse"
MOST_CHORES = 5
_IN_THE_HALL = (Verb(BEGIN), Verb(ALSO), Verb(REFUSE))
_POSSIBLE = (
    "The house can move one or two objects of a kind, clean, heat or cool one on the way, or "
    "show one under a lamp. Give such a chore."
)
_UNREAD = "The agent did not restate a chore. Use the household adapter, which was taught to."
_TREATED = {"clean": "cleaned", "heat": "heated", "cool": "cooled"}
_INSTRUCTIONS = """A person asks for chores. Each thought must restate one in such a form:
goal: put a mug in cabinet
goal: put two pillow in sofa
goal: put a clean soapbar in countertop
goal: put a hot egg in diningtable
goal: put a cool winebottle in sinkbasin
goal: look at alarmclock under the desklamp
Write each name as one word. The action is also if another chore follows, begin after the last,
or refuse if no form fits."""


class Hall:
    """A step for each chore: a thought that reads it, and then `also`, `begin` or `refuse`."""

    def __init__(self, words: str) -> None:
        self.task_id, self._read, usual = words, 0, household_briefing()
        settings = {**usual.settings, "repeats": True}  # `also` may follow `also`.
        self.briefing = replace(usual, instructions=_INSTRUCTIONS, examples="", settings=settings)

    def reset(self) -> Observation:
        self._read = 0
        return Observation(TASK_LABEL + self.task_id, _IN_THE_HALL)

    def step(self, action: Action) -> Observation:
        self._read += 1
        if action.verb != ALSO or self._read == MOST_CHORES:
            return Observation("", done=True)
        return Observation(f"chore {self._read + 1}:", _IN_THE_HALL)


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


def errands_for(selection: Selection, run: Callable[[Environment], Episode]) -> Errands:
    """`run` has the agent play, so it is the agent's own reading that furnishes each room."""
    words, chores, left = selection.goal or "", list[Chore](), list[str]()
    steps = run(Hall(words)).steps
    for step in steps:
        if step.action == REFUSE:
            part = "the rest of that goal" if step is not steps[0] else "that goal"
            has = f"It has these things: {listed(things())}. Its places are: {listed(fits())}."
            left.append(f"The agent judges {part} to be beyond the house. {has}")
        elif (chore := reading_in(step.thought)) is None:
            left.append(_UNREAD)
        elif chore.obstacle:
            left.append(f'The agent reads "{chore.sentence}", but {chore.obstacle}.')
        elif chore not in chores:
            chores.append(chore)
    if steps and steps[-1].action == ALSO:
        left.append(f"The agent read only the first {len(steps)} chores.")
    if not chores:
        raise LocalAgentError(f"{left[0] if left else _UNREAD} {_POSSIBLE}")
    parts: dict[str, Unscored] = {}
    for chore in chores:
        game = generate_for(chore, selection.first_seed, selection.wording).game
        # No score can correct it in the room, so it is held to the reading that furnished it.
        parts[chore.sentence] = Errand(replace(game, words=chore.sentence))
    return Errands(parts, tuple(left))
