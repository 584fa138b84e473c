import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from localagent import Toolbox
from localagent.core.actions import parse_action
from localagent.core.settings import Settings
from localagent.envs.tools import drills, varied
from localagent.envs.tools.lessons import lesson
from localagent.teaching.demonstrations import demonstrate


@given(st.integers(0, 2**64))
def test_a_lesson_is_well_formed_and_copies_every_number_that_it_uses(seed):
    made = lesson(seed)
    shown = demonstrate(made, made.teacher, Settings(), "react")
    assert all(shown.taught) and shown.attempt.stop_reason == "finished"
    known = shown.attempt.task + " 100"
    for step in shown.attempt.steps:
        assert all(number in known for number in re.findall(r"\d+", step.action))
        known += step.observation


def test_a_built_in_tool_gives_in_a_lesson_what_it_gives_for_real(tmp_path):
    toolbox, checked = Toolbox("Check.", workspace=tmp_path), set()
    repeatable = {"calculate", "shift_date", "time_between", "write_file"}
    for seed in range(150):
        for tool, step in lesson(seed).script:
            if tool in repeatable:
                action = parse_action(step.action, toolbox.reset().verbs)
                assert toolbox.step(action).text == step.observation
                checked.add(tool)
    assert checked == repeatable


@pytest.mark.parametrize("source", [varied, drills])
def test_published_requests_teach_calling_mending_asking_and_declining(source, data):
    thoughts = Counter()
    for seed in range(200):
        made = source.lesson(seed, data / "training")
        shown = demonstrate(made, made.teacher, Settings(), "react")
        steps = shown.attempt.steps
        assert steps and all(shown.taught) and all(step.well_formed for step in steps)
        assert "API_call_" not in " ".join(step.action for step in steps)
        assert not (shown.attempt.answer or "").startswith("Error")
        if shown.attempt.answer == varied.NO_TOOL:
            assert len(steps) == 1 and made.tools
        thoughts.update(step.thought.partition(",")[0] for step in steps)
    assert {"no tool fits", "mend the call", "a value is missing", "it failed"} <= thoughts.keys()
