"""A model, its adapter and its settings, ready to run tasks."""

import logging
from functools import cached_property
from pathlib import Path
from typing import Any

from localagent.agents.aiso.policy import Aiso
from localagent.agents.planner import PLAN_STEPS
from localagent.agents.prompt import PROMPT_FORMAT
from localagent.agents.strategies import run_episode
from localagent.core.approval import Approver, asking
from localagent.core.environment import Briefing, Environment, briefing_of
from localagent.core.episode import Episode
from localagent.core.errors import LocalAgentError
from localagent.core.files import check_format
from localagent.core.language import Rerank
from localagent.core.policy import Watcher
from localagent.core.settings import Settings, layered, searches
from localagent.llm.adapter import Adapter, choose_adapter
from localagent.llm.catalogue import RERANKER, find_model

log = logging.getLogger("localagent")


class Agent:
    """`model` is a catalogue name or a GGUF path; `adapter` is a shipped name or a GGUF path.

    A missing catalogue model is downloaded, unless `offline`. Further keywords are the settings
    of docs/settings.md. An agent runs one task at a time.
    """

    def __init__(
        self,
        model: str | Path,
        adapter: str | Path | None = None,
        *,
        threads: int | None = None,
        context: int | None = None,
        gpu_layers: int = -1,
        offline: bool = False,
        **settings: Any,
    ) -> None:
        from localagent.llm.model import LlamaModel

        layered(settings)  # Refuse a bad setting before any download.
        for name, value in (("threads", threads), ("context", context)):
            if value is not None and value < 1:
                raise LocalAgentError(f"{name} is {value}. It must be 1 or more.")
        self._overrides, self._offline = settings, offline
        self._hardware = threads, gpu_layers
        self._adapter = chosen = choose_adapter(adapter, settings.get("strategy"))
        path = find_model(model, offline)
        self._model: Aiso | LlamaModel = (
            Aiso(path, chosen, threads, gpu_layers)
            if chosen and chosen.seeks
            else LlamaModel(path, chosen, context, threads, gpu_layers)
        )

    def run(
        self,
        environment: Environment,
        *,
        task_id: str | None = None,
        watcher: Watcher | None = None,
        approver: Approver | None = None,
        approve_all: bool = False,
        plan: bool = False,
    ) -> Episode:
        """Run one task. Its id seeds any sampling, and defaults to the environment's own.

        `approver` is asked before each side effect, or with `approve_all` before every action.
        Without one, the answer is no. With `plan`, the task is split into smaller ones.
        """
        settings = self._settings(environment, plan)
        task_id = task_id or str(getattr(environment, "task_id", "task"))
        watcher, gate = watcher or Watcher(), asking(approver, approve_all)
        if isinstance(self._model, Aiso):
            return Episode(task_id, (self._model.attempt(environment, settings, watcher, gate),))
        if settings.search == "focused":
            environment = self._focused(environment, settings)
        return run_episode(environment, self._model, settings, task_id, watcher, gate, plan)

    def _settings(self, environment: Environment, plan: bool = False) -> Settings:
        plain = {} if hasattr(environment, "focused") else {"search": "plain"}
        return settings_for(briefing_of(environment), self._adapter, self._overrides | plain, plan)

    def _focused(self, wikipedia: Any, settings: Settings) -> Environment:
        rerank = settings.rerank
        if rerank and "rerank" not in self._overrides:
            rerank = wikipedia.language == "english" and self._has_reranker
        focused: Environment = wikipedia.focused(
            self._reranker if rerank else None, settings.abstain
        )
        return focused

    @cached_property
    def _has_reranker(self) -> bool:
        return has_reranker(self._offline)

    @cached_property
    def _reranker(self) -> Rerank:
        from localagent.llm.encoders import Reranker

        return Reranker(find_model(RERANKER, self._offline), *self._hardware)


def has_reranker(offline: bool = False) -> bool:
    """Fetch it if need be. A search works without it, so its absence is only a warning."""
    try:
        return bool(find_model(RERANKER, offline))
    except LocalAgentError as error:
        log.warning("%s Until then, searches find fewer answers, as with --no-rerank.", error)
        return False


def settings_for(
    briefing: Briefing, adapter: Adapter | None, overrides: dict[str, Any], plan: bool = False
) -> Settings:
    """The caller's settings, over those the adapter was taught with, over the environment's."""
    overrides = {"max_steps": PLAN_STEPS} | overrides if plan else overrides
    chosen = _taught_settings(adapter, briefing) | overrides
    if plan or not searches(chosen.get("strategy")) or not briefing.focused:
        chosen["search"] = "plain"
    return layered(briefing.under(layered(briefing.settings, chosen)).settings, chosen)


def _taught_settings(adapter: Adapter | None, briefing: Briefing) -> dict[str, Any]:
    if adapter is None or not adapter.card:
        return {}
    check_format(adapter.card["prompt_format"], PROMPT_FORMAT, f"The prompt of {adapter.path}")
    if briefing.name not in (
        {"questions", "claims"} if adapter.seeks else {adapter.card["environment"]}
    ):
        raise LocalAgentError(
            f"The adapter {adapter.path.name} was taught for {adapter.card['environment']} tasks, "
            f"and this is a {briefing.name} task. Leave out --adapter."
        )
    return {"search": "plain"} | dict(adapter.card["settings"])
