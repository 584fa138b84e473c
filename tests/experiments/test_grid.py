from pathlib import Path

import pytest
from support import write_rows

GRID = """
benchmark = "fever"
data = "claims.jsonl"
models = ["smollm2-135m"]
strategies = ["standard", "cot"]
seeds = [0]

[settings]
shots = 1
thought_tokens = 4
"""


def test_one_command_runs_every_cell(cli, pulled):
    Path("study").mkdir()
    Path("study/grid.toml").write_text(GRID)
    write_rows("study/claims.jsonl", [{"claim": "Ice is cold.", "label": "SUPPORTS"}])
    report = cli("grid", "study/grid.toml", "--out", "runs", "--json").json
    assert [(run["strategy"], run["n"]) for run in report["runs"]] == [("standard", 1), ("cot", 1)]
    assert Path("runs/smollm2-135m_cot_0/summary.json").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("seeds", "sedes", "'sedes'"), ('"cot"', '"guess"', "'guess'"), ("[0]", "[1, 1]", "distinct")],
)
def test_a_bad_grid_is_refused_before_any_run(cli, old, new, message):
    Path("grid.toml").write_text(GRID.replace(old, new))
    assert message in cli("grid", "grid.toml", "--out", "runs").err
    assert not Path("runs").exists()
