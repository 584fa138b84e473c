import re

from hypothesis import given
from hypothesis import strategies as st

from localagent.core.settings import Settings
from localagent.teaching.demonstrations import demonstrate
from localagent.teaching.tool_lessons import lesson


@given(st.integers(0, 2**64))
def test_a_lesson_is_well_formed_and_copies_every_number_that_it_uses(seed):
    made = lesson(seed)
    shown = demonstrate(made, made.teacher, Settings(), "react")
    assert all(shown.taught) and shown.attempt.stop_reason == "finished"
    assert shown.attempt.steps[0].observation == made.script[0][1].observation
    known = shown.attempt.task + " 100"
    for step in shown.attempt.steps:
        assert all(number in known for number in re.findall(r"\d+", step.action))
        known += step.observation
