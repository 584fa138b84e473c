"""The small models that work beside an agent's own. Each is loaded when it is first used."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from localagent.core.episode import Reply
from localagent.core.errors import LocalAgentError
from localagent.core.language import Read, Rerank
from localagent.llm.adapter import find_adapter
from localagent.llm.catalogue import MULTILINGUAL_RERANKER, READERS, RERANKER, find_model
from localagent.system.progress import Progress, quietly

log = logging.getLogger("localagent")


@dataclass(frozen=True)
class SmallModels:
    threads: int | None = None
    gpu_layers: int = -1
    offline: bool = False
    progress: Progress = quietly
    _readers: dict[str, Read] = field(default_factory=dict)
    _rerankers: dict[str, Rerank] = field(default_factory=dict)
    _missing: set[str] = field(default_factory=set)

    def can_rerank(self, multilingual: bool = False) -> bool:
        """Fetch it if need be. A search works without it, so its absence is only a warning."""
        name = MULTILINGUAL_RERANKER if multilingual else RERANKER
        if name not in self._missing:
            try:
                find_model(name, self.offline, self.progress)
            except LocalAgentError as error:
                log.warning("%s Until then, searches find fewer answers.", error)
                self._missing.add(name)
        return name not in self._missing

    def rerank(
        self, query: str, passages: Sequence[str], multilingual: bool = False
    ) -> list[float]:
        from localagent.llm.encoders import Reranker

        name = MULTILINGUAL_RERANKER if multilingual else RERANKER
        if name not in self._rerankers:
            path = find_model(name, self.offline, self.progress)
            self._rerankers[name] = Reranker(path, self.threads, self.gpu_layers)
        return self._rerankers[name](query, passages)

    def reader(self, name: str) -> Read:
        """It is fetched now, and loaded when it first reads."""
        find_model(name, self.offline, self.progress)
        return partial(self._read, name)

    def loaded_reader(self, name: str) -> Read:
        from localagent.llm.encoders import T5

        if name not in self._readers:
            path, adapter = find_model(name, self.offline), find_adapter(READERS[name])
            self._readers[name] = T5(path, adapter, self.threads, self.gpu_layers)
        return self._readers[name]

    def _read(self, name: str, prompt: str, choices: Sequence[str]) -> Reply:
        return self.loaded_reader(name)(prompt, choices)
