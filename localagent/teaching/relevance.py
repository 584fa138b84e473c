"""The reranker for teaching: one for each thread, and no text scored twice, even after a kill."""

import hashlib
import threading
from collections.abc import Sequence
from pathlib import Path

from localagent.core.language import Read
from localagent.llm.encoders import Reranker
from localagent.llm.helpers import SmallModels
from localagent.system.journal import append_to_journal, read_journal
from localagent.teaching.threads import one_a_thread

_SAVED_AT_ONCE = 300


class RememberedScores:
    def __init__(self, model: Path, journal: Path) -> None:
        self._reranker, self._journal = one_a_thread(lambda: Reranker(model, threads=1)), journal
        self._scores: dict[str, float] = {}
        for some in read_journal(journal):
            self._scores |= some
        self._unsaved: dict[str, float] = {}
        self._lock = threading.Lock()

    def can_rerank(self, multilingual: bool = False) -> bool:
        return True

    def reader(self, name: str) -> Read:
        return SmallModels().reader(name)

    def rerank(
        self, query: str, passages: Sequence[str], multilingual: bool = False
    ) -> list[float]:
        return [self._score(query, passage) for passage in passages]

    def save(self) -> None:
        with self._lock:
            append_to_journal(self._journal, self._unsaved)
            self._unsaved = {}

    def _score(self, query: str, passage: str) -> float:
        key = hashlib.sha256(repr((query, passage)).encode()).hexdigest()[:16]
        if key not in self._scores:
            (score,) = self._reranker()(query, [passage])
            with self._lock:
                self._scores[key] = self._unsaved[key] = score
            if len(self._unsaved) >= _SAVED_AT_ONCE:
                self.save()
        return self._scores[key]
