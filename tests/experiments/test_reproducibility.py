"""The real model, sampling at a high temperature, must give each task the same tokens."""

import os
import signal
from dataclasses import replace
from pathlib import Path

import pytest
from support import recorded, start, wait_for_lines, write_rows

from localagent.experiments.plan import Plan
from localagent.experiments.runner import evaluate

QUESTIONS = [
    {"id": "a", "question": "Who wrote Frankenstein?", "answer": "Mary Shelley"},
    {"id": "b", "question": "Who wrote about the Analytical Engine?", "answer": "Ada Lovelace"},
    {"id": "c", "question": "Which river passes Warsaw?", "answer": "Vistula"},
    {"id": "d", "question": "Where was Van Gogh born?", "answer": "Zundert"},
]
# One plan that reaches both kinds of decoding: steps in turn, and samples in one batch.
SETTINGS = {
    "strategy": "cot-sc-then-react", "samples": 3, "sample_temperature": 1.5, "temperature": 0.8,
    "max_steps": 2, "shots": 1, "thought_tokens": 6, "search": "plain",
}  # fmt: skip


@pytest.fixture(scope="module")
def plan(model_path, sample, tmp_path_factory):
    data = write_rows(tmp_path_factory.mktemp("questions") / "rows", QUESTIONS)
    return Plan(
        "hotpotqa", str(data), corpus=str(sample), model=str(model_path), overrides=SETTINGS
    )


@pytest.fixture(scope="module")
def expected(plan, tmp_path_factory):
    """The first task ran cold, and the others warm."""
    attempts = recorded(evaluate(plan, tmp_path_factory.mktemp("reference")).folder)
    assert {a["method"] for task in attempts.values() for a in task} == {"cot", "react"}
    return attempts


def command(plan):
    flags = [text for k, v in SETTINGS.items() for text in (f"--{k.replace('_', '-')}", v)]
    inputs = ["--data", plan.data, "--corpus", plan.corpus, "--model", plan.model]
    return ["eval", "hotpotqa", *inputs, *flags, "--out", "run"]


def test_alone_and_cold(plan, expected):
    evaluate(replace(plan, data=str(write_rows("one", QUESTIONS[2:3]))), Path("run"))
    assert recorded("run") == {"c": expected["c"]}


def test_in_another_order(plan, expected):
    evaluate(replace(plan, data=str(write_rows("back", QUESTIONS[::-1]))), Path("run"))
    assert recorded("run") == expected


def test_on_two_workers(plan, expected):
    evaluate(plan, Path("run"), workers=2)
    assert recorded("run") == expected


def test_after_a_kill(plan, expected, cli):
    with start(*command(plan)) as process:
        wait_for_lines("run/episodes.jsonl", 1, process)
        process.kill()
    assert len(recorded("run")) < len(QUESTIONS)
    assert cli(*command(plan)).status == 0
    assert recorded("run") == expected
    assert cli("replay", "run").status == 0


def test_on_a_cluster_that_loses_a_worker(plan, expected):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        workers = client.run(os.getpid)
        address = cluster.scheduler_address
        with start(*command(plan), "--scheduler", address, "--threads", 1) as process:
            wait_for_lines("run/episodes.jsonl", 1, process)
            busy = next(name for name, tasks in client.processing().items() if tasks)
            os.kill(workers[busy], signal.SIGKILL)
            assert process.wait(180) == 0, process.stderr.read()
    assert recorded("run") == expected


def test_another_seed_gives_other_tokens(plan, expected):
    evaluate(replace(plan, limit=1, overrides=SETTINGS | {"seed": 1}), Path("run"))
    assert recorded("run")["a"] != expected["a"]
