"""An errand: one goal for a toolbox, saved as a run folder of one episode."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from localagent.agents.agent import settings_for
from localagent.agents.strategies import run_episode
from localagent.core.approval import Approver
from localagent.core.episode import Episode
from localagent.core.files import write_json
from localagent.core.policy import Watcher
from localagent.core.settings import Settings
from localagent.envs.tools.toolbox import Toolbox
from localagent.experiments.manifest import describe
from localagent.experiments.recorder import Recorder
from localagent.experiments.runfolder import MANIFEST, SUMMARY, Result, open_run, read_run
from localagent.experiments.summary import summarise
from localagent.experiments.tasks import Task
from localagent.llm.adapter import find_adapter

ERRAND = "do"
"""What an errand's manifest has for a benchmark."""


def began_untaught(out: Path | None) -> bool:
    """Whether a saved run has no adapter, so that its resume must not gain the default one."""
    saved = out and (out / MANIFEST).is_file() and read_run(out)
    return bool(saved and not saved.manifest["inputs"]["adapter"])


@dataclass(frozen=True)
class Errand:
    toolbox: Toolbox
    model: Path
    adapter: Path | None
    overrides: dict[str, Any]
    plan: bool = False
    corpus: Path | None = None
    workspace: Path | None = None
    threads: int | None = None
    context: int | None = None
    gpu_layers: int = -1

    def run(self, out: Path | None, approver: Approver, watcher: Watcher) -> Episode:
        """With `out`, a stopped run resumes and a finished one gives its episode again."""
        from localagent.llm.model import LlamaModel

        adapter = find_adapter(self.adapter) if self.adapter else None
        settings = settings_for(self.toolbox.briefing, adapter, self.overrides, self.plan)
        load = partial(LlamaModel, self.model, adapter, self.context, self.threads, self.gpu_layers)
        if out is None:
            return run_episode(self.toolbox, load(), settings, ERRAND, watcher, approver, self.plan)
        with open_run(out, self._manifest(settings)) as run:
            if not run.results:
                tape = Recorder(out, self.toolbox, approver, watcher)
                episode = run_episode(
                    tape, load(), settings, ERRAND, tape, tape.approve, self.plan, tape.deciding
                )
                seconds = sum(step.seconds for step in episode.steps)
                run.add(Result(Task(ERRAND, self.toolbox.task_id), episode, {}, seconds))
            write_json(out / SUMMARY, summarise(run))
            return run.results[0].episode

    def _manifest(self, settings: Settings) -> dict[str, Any]:
        tools = self.toolbox.tools
        options = {
            "goal": self.toolbox.task_id,
            "plan": self.plan,
            "tools": [tool.verb.usage for tool in tools.values()],
            "repeatable": [name for name, tool in tools.items() if tool.repeatable],
            "workspace": self.workspace and str(self.workspace.resolve()),
            "context": self.context,
            "gpu_layers": self.gpu_layers,
        }
        files = {"model": self.model, "adapter": self.adapter, "corpus": self.corpus}
        inputs = {name: file and str(file.absolute()) for name, file in files.items()}
        head = {"benchmark": ERRAND, "policy": "model", "tasks": 1, "options": options}
        return head | describe(self.toolbox.briefing, settings, inputs | {"data": None}, None)
