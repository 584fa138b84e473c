"""`teach` on a person's own games."""

import shutil
from dataclasses import replace
from pathlib import Path

import gguf
import numpy as np
import pytest
from support import ROOT

from localagent.llm.adapter import find_adapter
from localagent.teaching import practice
from localagent.teaching.own_games import own_games
from localagent.teaching.practice import Mark, Practice, best_of
from localagent.teaching.training import OutOfTime

pytest.importorskip("peft")
LOCKERS = "lockers.py:Lockers"


@pytest.fixture(autouse=True)
def small(monkeypatch):
    shutil.copy(ROOT / "docs/lockers/lockers.py", ".")
    monkeypatch.setattr(practice, "ROUND", replace(practice.ROUND, tasks=2, epochs=1))
    monkeypatch.setitem(practice._UNTAUGHT, "max_steps", 3)
    monkeypatch.setattr("localagent.teaching.own_games.MOST_HELD_BACK", 2)


@pytest.fixture
def stop_in(monkeypatch):
    """Time runs out when that round begins."""
    train = Practice._train

    def stop(last):
        def limited(self, number):
            if number == last:
                raise OutOfTime
            train(self, number)

        monkeypatch.setattr(Practice, "_train", limited)

    return stop


def weights(path):
    return np.concatenate([tensor.data.ravel() for tensor in gguf.GGUFReader(path).tensors])


def test_it_scores_each_round_keeps_the_best_resumes_and_draws_the_curve(cli, pulled, stop_in):
    """Two workers give the same weights as one that is stopped and resumed."""
    stop_in(3)
    whole = cli("teach", LOCKERS, "--workers", 2, "--out", "whole.gguf", "--json").json
    stop_in(2)
    assert "Round 1, after" in cli("teach", LOCKERS, "--workers", 1).out
    stop_in(3)
    resumed = cli("teach", LOCKERS, "--workers", 1, "--json").json

    assert [mark["round"] for mark in resumed["rounds"]] == [0, 1, 2]
    assert resumed["best"] == whole["best"] == best_of([Mark(**m) for m in whole["rounds"]]).round
    last = (next(Path(f"{name}.gguf.work").glob("round-2-*.gguf")) for name in ("whole", "lockers"))
    assert np.array_equal(*map(weights, last))
    best = next(Path("lockers.gguf.work").glob(f"round-{resumed['best']}-*.gguf"))
    assert best.read_bytes() == Path("lockers.gguf").read_bytes()
    assert find_adapter("lockers.gguf").card.settings["strategy"] == "act"

    assert cli("report", "lockers.gguf.work", "--html", "curve.html").status == 0
    assert Path("curve.html").read_text().count("<circle") == 3

    Path("lockers.py").write_text(Path("lockers.py").read_text().replace("scarf", "shawl"))
    refused = cli("teach", LOCKERS, "--workers", 1)
    assert (refused.status, "other games" in refused.err) == (1, True)
    assert best.read_bytes() == Path("lockers.gguf").read_bytes()


def test_no_held_back_game_is_taught_and_every_other_is(stories):
    games = own_games(str(stories))
    held = {task.id for task in games.held_back.tasks()[0]}
    taught = {games.nth(turn)[0] for turn in range(8)}
    assert (len(held), len(taught), held & taught) == (1, 4, set())


def test_a_higher_score_is_best_and_then_fewer_actions():
    marks = [
        Mark(n, n, score, 0, 2, steps)
        for n, (score, steps) in enumerate([(0.5, 1), (1, 8), (1, 9)])
    ]
    assert best_of(marks).round == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["empty"], "no story file"),
        (["broken"], "a.z8 in broken cannot be played"),
        (["missing.py:Game"], "missing.py"),
        ([LOCKERS, "--data", "empty"], "--data is for a recipe"),
        (["shop", "--adapter", "shop"], "--adapter is for a folder of games"),
        ([LOCKERS, "--adapter", "household"], "taught for household tasks"),
    ],
)
def test_bad_input_is_one_clear_error(cli, arguments, message):
    Path("empty").mkdir()
    Path("broken").mkdir()
    Path("broken/a.z8").write_text("no story")
    result = cli("teach", *arguments)
    assert (result.status > 0, message in result.err) == (True, True), result.err
