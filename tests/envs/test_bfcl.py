import json
from pathlib import Path

import pytest
from support import write_rows

from localagent.core.actions import parse_action
from localagent.core.benchmark import Selection
from localagent.envs.tools.bfcl import BFCL, fits

WANTED = {"city": ["New York", "NYC"], "days": [2.0, ""], "at": [{"hour": [9], "am": [True, ""]}]}


@pytest.mark.parametrize(
    ("changes", "right"),
    [
        ({}, True),
        ({"city": "new-york.", "days": 2}, True),
        ({"city": "York"}, False),
        ({"days": 3}, False),
        ({"unknown": 1}, False),
        ({"at": {"hour": 9, "am": 1}}, False),
        ({"at": {"am": True}}, False),
    ],
)
def test_a_call_is_right_when_each_value_is_among_those_listed(changes, right):
    assert fits({"city": "NYC", "at": {"hour": 9}} | changes, WANTED) == right


def test_eval_reports_accuracy_by_category_and_replays(cli, script):
    schema = {"type": "dict", "properties": {"x": {"type": "float"}}, "required": ["x"]}
    function = [{"name": "math.root", "description": "A root.", "parameters": schema}]
    Path("bfcl/possible_answer").mkdir(parents=True)
    for category in ("irrelevance", "multiple", "parallel"):
        asked = {"question": [[{"role": "user", "content": "Root of 4?"}]], "function": function}
        ids = [f"{category}_{n}" for n in range(2)]
        write_rows(f"bfcl/BFCL_v4_{category}.json", [asked | {"id": one} for one in ids])
    truth = [{"id": f"multiple_{n}", "ground_truth": [{"math.root": {"x": [4]}}]} for n in range(2)]
    refusal = cli("eval", "bfcl", "--data", "bfcl", "--out", "run")
    assert "There is no BFCL file at" in refusal.err
    write_rows("bfcl/possible_answer/BFCL_v4_multiple.json", truth)
    model = script('finish(answer="No.")', *["math.root(x=4.0)"] * 3)
    summary = cli("eval", "bfcl", "--data", "bfcl", "--out", "run", "--json", *model).json
    assert summary["metrics"] == {"accuracy": 0.75}
    assert summary["groups"]["category"]["irrelevance"] == {"n": 2, "correct": 1}
    assert cli("replay", "run").status == 0


def test_each_tuning_request_is_won_by_its_own_answer(data):
    def first(choices):
        given = {key: [one for one in values if one != ""] for key, values in choices.items()}
        return {key: chosen(values[0]) for key, values in given.items() if values}

    def chosen(value):
        if isinstance(value, list):
            return [chosen(part) for part in value]
        return first(value) if isinstance(value, dict) else value

    selection = Selection(str(data / "bfcl/tune"))
    tasks, _ = BFCL.tasks(selection)
    won = 0
    for task in tasks:
        request = BFCL.open(task, selection)
        [(name, choices)] = (task.generated["expected"] or {"finish": {"answer": ["No"]}}).items()
        spelt = ", ".join(f"{key}={json.dumps(value)}" for key, value in first(choices).items())
        action = parse_action(f"{name}({spelt})", request.reset().verbs)
        won += bool(action and request.step(action).reward)
    assert (len(tasks), won) == (210, 210)
