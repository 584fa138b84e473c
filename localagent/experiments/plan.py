"""A plan says what to run. It is plain data, so that any worker can be handed it."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from localagent.agents.agent import has_reranker, settings_for
from localagent.core.environment import Briefing, Environment
from localagent.core.errors import LocalAgentError
from localagent.core.files import sha256_of
from localagent.core.settings import Settings, searches
from localagent.envs.briefings import BRIEFINGS
from localagent.envs.games.household import Household
from localagent.envs.games.textworld import TextWorld
from localagent.envs.own import OwnEnvironment
from localagent.envs.shop.shop import Shop
from localagent.envs.wikipedia.environment import NEAR_MISSES, Wikipedia, wikipedia_briefing
from localagent.experiments.manifest import describe
from localagent.experiments.runfolder import MANIFEST, read_run
from localagent.experiments.tasks import Task, game_tasks, generated_tasks, question_tasks
from localagent.experiments.worlds import GOALS, cooking_tasks, shop_tasks, story_tasks
from localagent.llm.adapter import find_adapter
from localagent.llm.catalogue import RERANKER, find_model
from localagent.retrieval.corpus import Corpus

ENVIRONMENTS = {
    "alfworld": "household", "textworld": "textworld", "webshop": "shop", "hotpotqa": "questions",
    "fever": "claims",
}  # fmt: skip
QUESTIONS = ("hotpotqa", "fever")
OWN = "custom"
"""The benchmark of a user's own environment."""


@dataclass(frozen=True)
class Plan:
    """Paths are absolute. `policy` is `model`, `random`, `human`, or a function's reference.
    `maker` is the reference of a user's own environment."""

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
    maker: str | None = None
    split: str | None = None
    human_goals: bool = False

    def briefing(self) -> Briefing:
        if self.maker:
            return OwnEnvironment(self.maker, self.first_seed).briefing
        if self.benchmark == "textworld" and _all_cooking(self.data):
            return BRIEFINGS["cooking"]()
        if self.benchmark in QUESTIONS:
            return wikipedia_briefing(ENVIRONMENTS[self.benchmark], self.near_miss)
        return BRIEFINGS[ENVIRONMENTS[self.benchmark]]()

    def settings(self) -> Settings:
        adapter = find_adapter(self.adapter) if self.adapter else None
        plain = {"search": "plain"} if self.maker else {}
        return settings_for(self.briefing(), adapter, self.overrides | plain)

    def with_search_settled(self, out: Path) -> "Plan":
        """Fix the defaults that depend on the data and the machine, for the run to record."""
        if self.settings().search == "plain":
            return self
        if (out / MANIFEST).is_file() and "search" not in read_run(out).manifest["settings"]:
            # It was begun by a release that had only the plain search.
            return replace(self, overrides={"search": "plain"} | self.overrides)
        rerank = self.overrides.get("rerank")
        if rerank is None:
            rerank = Corpus(self.corpus).store.stemmer == "english" and has_reranker()
        elif rerank:
            find_model(RERANKER)
        # HotpotQA names each question's evidence, so none of its questions is unanswerable.
        abstain = not all(task.facts for task in replace(self, limit=None).tasks()[0])
        return replace(self, overrides={"rerank": rerank, "abstain": abstain} | self.overrides)

    def check(self) -> None:
        """Refuse a plan under which every task would fail."""
        strategy = self.settings().strategy
        if self.near_miss not in NEAR_MISSES:
            raise LocalAgentError(f"near_miss is {self.near_miss!r}. Choose passages or titles.")
        if self.benchmark not in QUESTIONS and strategy not in ("act", "react"):
            raise LocalAgentError(f"The strategy {strategy} answers questions. Use react or act.")
        if self.benchmark in QUESTIONS and self.corpus is None and searches(strategy):
            raise LocalAgentError(f"The strategy {strategy} searches. Give --index or --corpus.")

    def tasks(self) -> tuple[list[Task], str]:
        """The tasks to run, and a hash of all the data, whatever the limit."""
        count = self.generated or (GOALS if self.benchmark == "webshop" else 0)
        seeds = range(self.first_seed, self.first_seed + count)
        if self.maker:
            tasks = [Task(f"seed-{seed}", generated={"seed": seed}) for seed in seeds]
            source, _, name = self.maker.rpartition(":")
            digest = f"{sha256_of(Path(source)) if source.endswith('.py') else source}:{name}"
        elif self.benchmark == "webshop":
            tasks, digest = shop_tasks(self.data, self.split or "report", seeds, self.human_goals)
        elif self.benchmark == "textworld":
            tasks, digest = story_tasks(Path(self.data)) if self.data else cooking_tasks(seeds)
        elif self.data is None:
            tasks, digest = generated_tasks(count, self.first_seed, self.wording)
        elif self.benchmark == "alfworld":
            tasks, digest = game_tasks(Path(self.data))
        else:
            tasks, digest = question_tasks(Path(self.data), claims=self.benchmark == "fever")
        return tasks[: self.limit], digest

    def environment(self, task: Task, corpus: Corpus) -> Environment:
        if task.generated and self.maker:
            return OwnEnvironment(self.maker, **task.generated)
        if task.generated and self.benchmark == "webshop":
            return Shop(self.data, **task.generated)
        story = self.benchmark == "textworld"
        if task.generated:
            return (TextWorld.cooking if story else Household.generated)(**task.generated)
        if task.game:
            return (TextWorld if story else Household)(Path(self.data or "", task.game))
        return Wikipedia(
            task.text, corpus, claim=self.benchmark == "fever", near_miss=self.near_miss
        )

    def manifest(self, tasks: int, data_hash: str | None) -> dict[str, Any]:
        settings = self.settings()
        options = {name: getattr(self, name) for name in ("near_miss", "context", "gpu_layers")}
        if settings.strategy == "aiso":  # Only it uses the vectors, which an index's hash omits.
            options["embedder"] = Corpus(self.corpus).store.embedder
        inputs = {
            name: getattr(self, name) for name in ("model", "adapter", "data", "corpus", "maker")
        }
        head = {"benchmark": self.benchmark, "policy": self.policy, "tasks": tasks}
        return head | {"options": options} | describe(self.briefing(), settings, inputs, data_hash)


@lru_cache(maxsize=1)
def _all_cooking(data: str | None) -> bool:
    tasks = story_tasks(Path(data))[0] if data else []
    return all(task.groups.get("kind", "cooking") == "cooking" for task in tasks)
