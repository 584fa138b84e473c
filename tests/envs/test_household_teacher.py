import re
from dataclasses import replace

import pytest

from localagent import Household
from localagent.agents.loop import run_attempt
from localagent.agents.policies import at_random
from localagent.core.policy import Options
from localagent.core.settings import Settings
from localagent.envs.household.state import NOTHING_HAPPENS
from localagent.envs.household.teacher import (
    household_drill,
    household_return,
    household_task,
    teach_household,
)
from localagent.teaching.demonstrations import demonstrate

PATIENT = Settings(max_steps=150, loop_guard=False)


@pytest.mark.parametrize("seed", range(12))
def test_generated_tasks_are_won_from_the_text_alone(seed):
    def blind(attempt, options):
        return teach_household(attempt, replace(options, admissible=None))

    room = Household.generated(None, seed, "put" if seed % 5 else "move")
    assert run_attempt(room, blind, Settings(max_steps=50)).reward == 1


@pytest.mark.parametrize("seed", range(12))
def test_the_teacher_takes_over_after_random_play(seed):
    shown = demonstrate(
        household_task(seed), teach_household, PATIENT, "react", at_random(seed), 15
    )
    assert shown.attempt.reward == 1
    assert shown.taught.count(False) == len(shown.corrections) > 0


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("drill", [household_drill, household_return])
def test_drills_can_be_won(drill, seed):
    assert run_attempt(drill(seed), teach_household, PATIENT).reward == 1


def is_true(thought, action, task, earlier):
    """Whether the engine's own text bears the thought out."""
    thing, _, claim = thought.partition(" ")
    last = earlier[-1].observation if earlier else ""
    seen = [step.observation for step in earlier]
    places = [text for text in seen if " you see " in text or text == NOTHING_HAPPENS]
    here = len(re.findall(rf"\b{thing} \d", places[-1])) if places else 0
    hands = [text for text in seen if re.match("You (pick up|put|move) ", text)]
    holding = bool(hands) and hands[-1].startswith("You pick up")
    treatment = thought.removeprefix("must ").split()[0]
    treated = any(text.startswith(f"You {treatment} ") for text in seen)
    asked_for = treatment in task.replace(" hot ", " heat ")
    truths = {
        r"find \w+": not earlier and claim in task,
        r"\w+ not here": f" {thing} " not in last,
        r"\w+ here": here >= 1,
        r"\w+ here twice": here >= 2,
        r"\w+ seen before": any(f" {thing} " in text for text in seen),
        r"\w+ still needed": thing in task and not holding,
        r"look inside|open it first": "is closed" in last or last == NOTHING_HAPPENS,
        r"already there": last == NOTHING_HAPPENS,
        r"must \w+ it|(heat|cool|clean) it here": holding and asked_for and not treated,
        r"deliver it|leave it here": holding and action.split()[-2] in task,
    }
    (form,) = (form for form in truths if re.fullmatch(form, thought))
    return form if truths[form] else None


def test_every_thought_is_true():
    forms = set()
    for seed in range(12):
        attempt = run_attempt(household_task(seed), teach_household, PATIENT)
        task = attempt.task.partition("Your task is to:")[2]
        for number, step in enumerate(attempt.steps):
            form = is_true(step.thought, step.action, task, attempt.steps[:number])
            assert form, (seed, number, step.thought)
            forms.add(form)
    assert len(forms) >= 7


def test_places_that_share_a_spot_do_not_trap_it():
    attempts = (run_attempt(household_task(seed), teach_household, PATIENT) for seed in range(60))
    stalled = next(a for a in attempts if any(s.observation == NOTHING_HAPPENS for s in a.steps))
    assert stalled.reward == 1


def test_it_gives_up_on_a_task_it_does_not_know():
    attempt = run_attempt(Household.generated(), lambda *_: None, PATIENT)
    assert teach_household(replace(attempt, task="Your task is to: sing."), Options(())) is None
