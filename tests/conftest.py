import json
import os
import signal
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings
from support import STORIES

from localagent.cli.main import main
from localagent.experiments import executors
from localagent.llm.catalogue import RERANKER, TINY_MODEL, find_model
from localagent.system.files import bundled
from localagent.system.identity import digest

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")
# A background job ignores Ctrl-C, and so would every command that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)

SLOW_TO_GET = {
    "model_path",
    "tool_model_path",
    "larger_model_path",
    "reranker_path",
    "aiso_models",
    "data",
}


def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_TO_GET.intersection(item.fixturenames):
            item.add_marker("full")


@pytest.fixture(scope="session")
def model_path():
    """The real 135M model, downloaded once into the user's own data folder."""
    return find_model(TINY_MODEL)


@pytest.fixture(scope="session")
def larger_model_path():
    return find_model("smollm2-360m")


@pytest.fixture(scope="session")
def tool_model_path():
    return find_model("granite-350m")


@pytest.fixture(scope="session")
def model(model_path):
    from localagent.llm.model import LlamaModel

    return LlamaModel(model_path)


def shared_folder(factory, name):
    """The same folder in each of pytest's processes."""
    base = factory.getbasetemp()
    folder = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / name
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture(autouse=True)
def home(request, tmp_path, tmp_path_factory, monkeypatch):
    """Each test has a private data folder and working folder, and may not download.

    All share one cache, unless they are marked `cold`.
    """
    folder = tmp_path / "home"
    if not request.node.get_closest_marker("cold"):
        folder = tmp_path_factory.mktemp("home")
        (folder / "cache").symlink_to(shared_folder(tmp_path_factory, "cache"))
    monkeypatch.setenv("LOCALAGENT_HOME", str(folder))
    monkeypatch.setenv("LOCALAGENT_OFFLINE", "1")
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("user")))
    for name in ("XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "OLLAMA_MODELS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture(scope="session")
def reranker_path():
    return find_model(RERANKER)


@pytest.fixture(scope="session")
def reranker(reranker_path):
    from localagent.llm.encoders import Reranker

    return Reranker(reranker_path)


@pytest.fixture
def pulled(model_path, reranker_path, home):
    (home / "models").mkdir(parents=True)
    for path in (model_path, reranker_path):
        (home / "models" / path.name).symlink_to(path)


@pytest.fixture(scope="session")
def aiso_models(reranker_path):
    """The smaller of the two readers."""
    return [find_model("flan-t5-base")]


@pytest.fixture
def aiso_pulled(aiso_models, pulled, home):
    for path in aiso_models:
        (home / "models" / path.name).symlink_to(path)


@pytest.fixture(scope="session")
def sample():
    return bundled("corpora", "sample.jsonl")


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("LOCALAGENT_TEST_DATA"):
        pytest.skip("LOCALAGENT_TEST_DATA names no folder of benchmark data")
    return Path(os.environ["LOCALAGENT_TEST_DATA"])


@pytest.fixture(scope="session")
def alfworld(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("alfworld")
    with tarfile.open(data / "alfworld.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def stories(pytestconfig):
    """One game of each kind that tw-make builds. pytest's cache keeps them for the next run."""
    folder = pytestconfig.cache.mkdir("stories") / digest([STORIES, version("textworld")])
    maker, draft = Path(sys.executable).with_name("tw-make"), folder.with_suffix(".part")
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            makers = [
                subprocess.Popen(
                    [maker, *flags.split(), "--seed", "1", "-f", "--output", draft / f"{kind}.z8"]
                )
                for kind, flags in STORIES.items()
            ]
            assert [process.wait() for process in makers] == [0] * len(makers)
            draft.rename(folder)
    return folder


@pytest.fixture
def script():
    """Gives the options for a model that takes these actions, in any process."""

    def write(*actions):
        Path("actions.json").write_text(json.dumps(actions))
        Path("scripted.py").write_text("from support import from_file as Model\n")
        return "--model", "scripted.py:Model"

    return write


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def worker_processes():
    """Ask for this where it matters that a lone worker is another process, which takes seconds."""


@pytest.fixture
def cli(request, monkeypatch, capsys):
    """Runs the command in this process. An exception that escapes it fails the test."""

    def executor(workers, scheduler, usual=executors.executor):
        is_alone = workers == 1 and not scheduler
        return executors.in_this_process if is_alone else usual(workers, scheduler)

    if "worker_processes" not in request.fixturenames:
        monkeypatch.setattr(executors, "executor", executor)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["localagent", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Outcome(ending.value.code or 0, *capsys.readouterr())

    return run
