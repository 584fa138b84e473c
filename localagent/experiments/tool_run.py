"""One goal for a toolbox, saved as a run folder of one episode."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from localagent.agents.agent import Agent
from localagent.agents.choices import choose_model
from localagent.agents.strategies import run_job
from localagent.core.approval import Approver
from localagent.core.benchmark import Task
from localagent.core.dialogue import Calling
from localagent.core.episode import Episode
from localagent.core.policy import Watcher
from localagent.core.settings import Settings
from localagent.envs.tools.toolbox import ASK, Toolbox
from localagent.envs.tools.world import TOOLS
from localagent.experiments.manifest import TOOL_RUN, Inputs, Manifest, describe
from localagent.experiments.runfolder import Result
from localagent.experiments.runner import recording
from localagent.experiments.spec import MODEL
from localagent.experiments.step_log import StepLog
from localagent.llm.spec import ModelSpec
from localagent.questions.settings import Searching
from localagent.system.identity import digest, source_hash
from localagent.system.progress import Progress


@dataclass(frozen=True)
class ToolRun:
    toolbox: Toolbox
    overrides: dict[str, Any]
    plan: bool = False
    corpus: str | tuple[str, ...] | None = None
    workspace: Path | None = None
    files: tuple[Path, ...] = ()
    """The Python files that tools came from."""

    def choose_model(self, asked: ModelSpec, progress: Progress) -> ModelSpec:
        model = choose_model(asked, self.overrides.get("strategy"), TOOLS, progress=progress)
        return model.widened(self.toolbox.context)

    def run(
        self, model: ModelSpec, out: Path | None, approver: Approver, watcher: Watcher
    ) -> Episode:
        """With `out`, a stopped run resumes and a finished one gives its episode again."""
        job = Agent(**asdict(model), **self.overrides).job(self.toolbox, TOOL_RUN, self.plan)
        if out is None:
            return run_job(replace(job, watcher=watcher, approver=approver), self.plan)
        with recording(out, self._manifest(model, job.settings)) as run:
            if not run.results:
                log = StepLog(out, self.toolbox, approver, watcher)
                logged = replace(job, environment=log, watcher=log, approver=log.approve)
                episode = run_job(replace(logged, around=log.deciding), self.plan)
                seconds = sum(step.seconds for step in episode.steps)
                run.add(Result(Task(TOOL_RUN, self.toolbox.task_id), episode, {}, seconds))
        return run.results[0].episode

    def _manifest(self, model: ModelSpec, settings: Settings) -> Manifest:
        tools, briefing = self.toolbox.tools, self.toolbox.briefing
        servers = [server.command or server.url for server in self.toolbox.servers]
        words = [*map(str, self.files), *(w for s in self.toolbox.servers for w in s.command)]
        code = [word for word in words if word.endswith(".py") and Path(word).is_file()]
        options = {
            "goal": self.toolbox.task_id,
            "plan": self.plan,
            "tools": [tool.verb.usage for name, tool in tools.items() if name != ASK],
            "tools_code": digest([servers, *map(source_hash, code)]),
            "repeatable": [name for name, tool in tools.items() if tool.repeatable],
            "workspace": self.workspace and str(self.workspace.resolve()),
        }
        inputs = Inputs(corpus=self.corpus)
        return describe(
            briefing,
            settings,
            model,
            inputs,
            options,
            records=(Calling, Searching) if self.corpus else (Calling,),
            benchmark=TOOL_RUN,
            policy=MODEL,
            tasks=1,
        )
