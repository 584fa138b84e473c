"""What an earlier release stored must still open. Add to tests/stored, and never rewrite it."""

import json
import shutil
from pathlib import Path

import pytest
from support import ROOT


@pytest.mark.parametrize("version", [1, 2])
def test_an_index_of_each_version_is_searched(cli, version):
    shutil.copytree(ROOT / f"tests/stored/index-{version}", "index")
    for query, title in [("Thames", "River Thames"), ("punched cards", "Analytical Engine")]:
        assert cli("search", query, "--index", "index", "--json").json[0]["title"] == title


def test_a_version_1_run_is_reported_and_replayed(cli):
    shutil.copytree(ROOT / "tests/stored/run-1", "run")
    stored = json.loads(Path("run/summary.json").read_text())
    assert cli("report", "run", "--json").json["runs"][0]["metrics"] == stored["metrics"]
    assert cli("replay", "run", "--json").json == {"episodes": 2, "difference": None}
