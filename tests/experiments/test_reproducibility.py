"""The real model, sampling at a high temperature, must give each task the same tokens."""

import os
import signal
from dataclasses import replace
from pathlib import Path

import pytest
from support import recorded, start, wait_for_lines, write_rows

from localagent.core.benchmark import Selection
from localagent.experiments.executors import executor
from localagent.experiments.runner import run_tasks
from localagent.experiments.spec import RunSpec
from localagent.llm.spec import ModelSpec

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


def evaluate(spec, out, workers=1):
    return run_tasks(spec, out, executor(workers, None))


@pytest.fixture(scope="module")
def spec(model_path, sample, tmp_path_factory):
    data = write_rows(tmp_path_factory.mktemp("questions") / "rows", QUESTIONS)
    selection = Selection(str(data), corpus=str(sample))
    return RunSpec("hotpotqa", selection, ModelSpec(str(model_path)), SETTINGS)


def asking(spec, rows):
    data = write_rows("rows", rows).absolute()
    return replace(spec, selection=replace(spec.selection, data=str(data)))


@pytest.fixture(scope="module")
def expected(spec, tmp_path_factory):
    """The first task ran cold, and the others warm."""
    attempts = recorded(evaluate(spec, tmp_path_factory.mktemp("reference")).folder)
    assert {a["method"] for task in attempts.values() for a in task} == {"cot", "react"}
    return attempts


def command(spec):
    flags = [text for k, v in SETTINGS.items() for text in (f"--{k.replace('_', '-')}", v)]
    inputs = ["--data", spec.selection.data, "--corpus", spec.selection.corpus]
    return ["eval", "hotpotqa", *inputs, "--model", spec.model.model, *flags, "--out", "run"]


@pytest.mark.cold
def test_alone_and_cold(spec, expected):
    evaluate(asking(spec, QUESTIONS[2:3]), Path("run"))
    assert recorded("run") == {"c": expected["c"]}


def test_in_another_order(spec, expected):
    evaluate(asking(spec, QUESTIONS[::-1]), Path("run"))
    assert recorded("run") == expected


def test_on_two_workers(spec, expected):
    evaluate(spec, Path("run"), workers=2)
    assert recorded("run") == expected


def test_after_a_kill(spec, expected, cli):
    with start(*command(spec)) as process:
        wait_for_lines("run/episodes.jsonl", 1, process)
        process.kill()
    assert len(recorded("run")) < len(QUESTIONS)
    assert cli(*command(spec)).status == 0
    assert recorded("run") == expected
    assert cli("replay", "run").status == 0


def test_on_a_cluster_that_loses_a_worker(spec, expected):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        workers = client.run(os.getpid)
        address = cluster.scheduler_address
        with start(*command(spec), "--scheduler", address, "--threads", 1) as process:
            wait_for_lines("run/episodes.jsonl", 1, process)
            busy = next(name for name, tasks in client.processing().items() if tasks)
            os.kill(workers[busy], signal.SIGKILL)
            assert process.wait(180) == 0, process.stderr.read()
    assert recorded("run") == expected


def test_another_seed_gives_other_tokens(spec, expected):
    evaluate(replace(spec, limit=1, overrides=SETTINGS | {"seed": 1}), Path("run"))
    assert recorded("run")["a"] != expected["a"]
