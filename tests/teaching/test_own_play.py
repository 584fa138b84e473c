"""Lessons from play with no teacher, and a teacher's corrections. No test here needs a model."""

import random
import runpy
from itertools import cycle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from localagent import Decision, Observation, TextWorld, Verb
from localagent.agents.policies import scripted
from localagent.core.policy import Commitment
from localagent.core.settings import Settings
from localagent.envs.textworld.teacher import teach_textworld
from localagent.teaching.demonstrations import demonstrate
from localagent.teaching.own_play import UNREASONED, own_lesson

ACT = Settings("act", max_steps=100)
LOCKERS = runpy.run_path(ROOT / "docs/lockers/lockers.py")


class Corridor:
    """A point for each new pace east. The third wins."""

    VERBS = (Verb("east"), Verb("west"), Verb("wait"), Verb("ring", side_effects=True))

    def reset(self):
        self.at = self.farthest = 0
        return Observation("Walk.", self.VERBS, admissible=("east",))

    def step(self, action):
        self.at += {"east": 1, "west": -1, "wait": 0}[action.verb]
        self.farthest = max(self.at, self.farthest)
        reward = self.farthest / 3
        return Observation(f"At {self.at}.", self.VERBS, ("east",), done=reward == 1, reward=reward)


def idle(seed, temperature):
    return lambda attempt, options: None


def playing(*actions):
    return lambda seed, temperature: scripted(Decision("mine", action) for action in actions)


def actions_of(lesson):
    return [step.action for step in lesson.attempt.steps]


@given(st.lists(st.sampled_from(["east", "west", "wait"]), max_size=12), st.integers(0, 99))
def test_whatever_the_student_does_the_lesson_is_the_shortest_win(actions, seed):
    lesson = own_lesson(Corridor(), playing(*actions), ACT, 1, seed)
    assert (actions_of(lesson), lesson.taught) == (["east"] * 3, (True,) * 3)


def test_the_engines_list_of_valid_commands_is_hidden_from_the_player():
    offered = []

    def spy(seed, temperature):
        return lambda attempt, options: offered.append(options.admissible)

    own_lesson(Corridor(), spy, ACT, 1, 0)
    assert offered == [None]


@pytest.mark.parametrize("seed", range(5))
def test_a_lucky_guess_is_not_taught_and_the_step_that_told_the_answer_is_kept(seed):
    lockers = LOCKERS["Lockers"](seed)
    right = f"open locker {lockers.lockers[lockers.wanted]}"
    assert actions_of(own_lesson(lockers, playing(right), ACT, 2, seed)) == ["read list", right]


def test_a_recipe_is_still_read_though_the_score_does_not_need_it(stories):
    game = TextWorld(stories / "cooking.z8")
    whole = actions_of(demonstrate(game, teach_textworld, ACT, "act"))
    kept = actions_of(own_lesson(game, playing("look", *whole), ACT, 1, 0))
    assert "examine cookbook" in kept
    assert len(kept) < len(whole)


def test_exploring_alone_finds_most_points_of_a_game_with_dense_rewards(stories):
    lesson = own_lesson(TextWorld(stories / "simple.z8"), idle, ACT, 1, 1)
    assert lesson.attempt.reward >= 7 / 8
    assert len(lesson.attempt.steps) <= 9


def test_a_thought_is_kept_only_where_the_student_has_it_again():
    thoughts = cycle([Decision("go on", "east"), Decision("go back", "west")])

    def student(seed, temperature):
        return lambda attempt, options: None if temperature else next(thoughts)

    lesson = own_lesson(Corridor(), student, Settings(), 1, 0)
    assert [step.thought for step in lesson.attempt.steps] == ["go on", UNREASONED, "go on"]


def test_a_game_in_which_nothing_scores_gives_no_lesson():
    class Void(Corridor):
        def step(self, action):
            return Observation(str(random.random()), self.VERBS)

    assert own_lesson(Void(), idle, ACT, 2, 0) is None


def test_each_mistake_is_played_out_and_corrected_and_the_teacher_breaks_a_run_of_them():
    def teacher(attempt, options):
        return Decision("onward", "east")

    shown = demonstrate(Corridor(), teacher, ACT, "react", lambda *_: Decision("hm", "west"), 3)
    assert actions_of(shown)[:5] == ["west", "west", "east", "west", "east"]
    assert shown.taught[:5] == (False, False, True, False, True)
    assert [(n, step.action) for n, step in shown.corrections] == [(n, "east") for n in (0, 1, 3)]


@pytest.mark.parametrize(("kind", "corrected"), [(Decision, 0), (Commitment, 1)])
def test_another_thought_is_a_mistake_only_if_it_sets_the_course(kind, corrected):
    teacher, student = (lambda *_: kind("onward", "east")), (lambda *_: Decision("hm", "east"))
    assert len(demonstrate(Corridor(), teacher, ACT, "react", student, 1).corrections) == corrected
