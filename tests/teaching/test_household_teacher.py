from dataclasses import replace
from itertools import pairwise

import pytest

from localagent import Household
from localagent.agents.loop import run_attempt
from localagent.agents.policies import at_random
from localagent.core.policy import Options
from localagent.core.settings import Settings
from localagent.envs.games.survey import NOTHING_HAPPENS
from localagent.teaching.demonstrations import demonstrate
from localagent.teaching.household_teacher import (
    household_drill,
    household_return,
    household_task,
    teach_household,
)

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
    assert shown.taught.count(False) == 15


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("drill", [household_drill, household_return])
def test_drills_can_be_won(drill, seed):
    assert run_attempt(drill(seed), teach_household, PATIENT).reward == 1


def test_thoughts_are_true():
    checked = 0
    for seed in range(6):
        steps = run_attempt(household_task(seed), teach_household, PATIENT).steps
        for before, step in pairwise(steps):
            thing, _, claim = step.thought.partition(" ")
            if claim == "not here":
                assert f" {thing} " not in before.observation
                checked += 1
    assert checked


def test_places_that_share_a_spot_do_not_trap_it():
    attempts = (run_attempt(household_task(seed), teach_household, PATIENT) for seed in range(60))
    stalled = next(a for a in attempts if any(s.observation == NOTHING_HAPPENS for s in a.steps))
    assert stalled.reward == 1


def test_it_gives_up_on_a_task_it_does_not_know():
    attempt = run_attempt(Household.generated(), lambda *_: None, PATIENT)
    assert teach_household(replace(attempt, task="Your task is to: sing."), Options(())) is None
