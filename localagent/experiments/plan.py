"""A plan says what to run. It is plain data, so that any worker can be handed it."""

import hashlib
import os
import platform
from dataclasses import asdict, dataclass, field
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from localagent.agents.agent import settings_for
from localagent.agents.prompt import PROMPT_FORMAT
from localagent.core.environment import Environment
from localagent.core.errors import LocalAgentError
from localagent.core.files import sha256_of
from localagent.core.settings import Settings, searches
from localagent.envs.briefings import BRIEFINGS
from localagent.envs.games.household import Household
from localagent.envs.wikipedia import NEAR_MISSES, Wikipedia
from localagent.experiments.tasks import Task, game_tasks, generated_tasks, question_tasks
from localagent.llm.adapter import find_adapter
from localagent.retrieval.corpus import Corpus

ENVIRONMENTS = {"alfworld": "household", "hotpotqa": "questions", "fever": "claims"}
_LIBRARIES = (
    "localagent",
    "llama-cpp-python",
    "llguidance",
    "textworld",
    "alfworld",
    "tantivy",
    "numpy",
)


@dataclass(frozen=True)
class Plan:
    """Paths are absolute. `policy` is `model`, `random`, `human`, or a function's reference."""

    benchmark: str
    data: str | None = None
    generated: int | None = None
    first_seed: int = 0
    wording: str = "move"
    corpus: str | None = None
    near_miss: str = "passages"
    limit: int | None = None
    policy: str = "model"
    model: str | None = None
    adapter: str | None = None
    context: int | None = None
    gpu_layers: int = -1
    threads: int | None = None
    overrides: dict[str, Any] = field(default_factory=dict)

    def settings(self) -> Settings:
        adapter = find_adapter(self.adapter) if self.adapter else None
        return settings_for(BRIEFINGS[ENVIRONMENTS[self.benchmark]](), adapter, self.overrides)

    def check(self) -> None:
        """Refuse a plan under which every task would fail."""
        strategy = self.settings().strategy
        if self.near_miss not in NEAR_MISSES:
            raise LocalAgentError(f"near_miss is {self.near_miss!r}. Choose passages or titles.")
        if self.benchmark == "alfworld" and strategy not in ("act", "react"):
            raise LocalAgentError(f"The strategy {strategy} answers questions. Use react or act.")
        if self.benchmark != "alfworld" and self.corpus is None and searches(strategy):
            raise LocalAgentError(f"The strategy {strategy} searches. Give --index or --corpus.")

    def tasks(self) -> tuple[list[Task], str]:
        """The tasks to run, and a hash of all the data, whatever the limit."""
        if self.data is None:
            tasks, digest = generated_tasks(self.generated or 0, self.first_seed, self.wording)
        elif self.benchmark == "alfworld":
            tasks, digest = game_tasks(Path(self.data))
        else:
            tasks, digest = question_tasks(Path(self.data), claims=self.benchmark == "fever")
        return tasks[: self.limit], digest

    def environment(self, task: Task, corpus: Corpus) -> Environment:
        if task.generated:
            return Household.generated(**task.generated)
        if task.game:
            return Household(Path(self.data or "", task.game))
        return Wikipedia(
            task.text, corpus, claim=self.benchmark == "fever", near_miss=self.near_miss
        )

    def manifest(self, tasks: int, data_hash: str | None) -> dict[str, Any]:
        briefing = BRIEFINGS[ENVIRONMENTS[self.benchmark]]()
        prompts = (
            PROMPT_FORMAT,
            briefing.instructions,
            briefing.direct_instructions,
            briefing.examples,
        )
        corpus = Corpus(self.corpus)
        # Only AISO uses an index's vectors, and they are no part of its hash.
        dense = {"embedder": corpus.store.embedder} if self.settings().strategy == "aiso" else {}
        options = {name: getattr(self, name) for name in ("near_miss", "context", "gpu_layers")}
        return {
            "benchmark": self.benchmark,
            "environment": briefing.name,
            "policy": self.policy,
            "tasks": tasks,
            "settings": asdict(self.settings()),
            "options": options | dense,
            "inputs": {
                name: getattr(self, name) for name in ("model", "adapter", "data", "corpus")
            },
            "sha256": {
                "model": self.model and sha256_of(Path(self.model)),
                "adapter": self.adapter and sha256_of(Path(self.adapter)),
                "data": data_hash,
                "corpus": self.corpus and corpus.sha256,
                "prompts": hashlib.sha256(repr(prompts).encode()).hexdigest(),
            },
            "libraries": {name: _version(name) for name in _LIBRARIES},
            "machine": {
                "system": f"{platform.system()} {platform.machine()}",
                "python": platform.python_version(),
                "cores": os.cpu_count(),
            },
        }


def _version(name: str) -> str | None:
    try:
        return version(name)
    except PackageNotFoundError:
        return None
