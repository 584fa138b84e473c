"""The seeker and the reader, as a policy for the one loop."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from localagent.agents.aiso.features import Features
from localagent.agents.aiso.heads import FEATURES_FORMAT, Head
from localagent.agents.aiso.reader import REPLIES, UNANSWERABLE, Reader, grounded, prompt, to_read
from localagent.agents.aiso.seeker import Move, Seeker
from localagent.agents.loop import run_attempt
from localagent.core.approval import Approver, only_harmless
from localagent.core.environment import FINISH, Environment
from localagent.core.episode import Attempt, Support
from localagent.core.errors import LocalAgentError
from localagent.core.files import check_format
from localagent.core.policy import Decision, Options, Watcher
from localagent.core.settings import Settings
from localagent.llm.adapter import Adapter

SUPPORTING = 0.4
"""A sentence is cited if it is this likely to support the answer."""


class Aiso:
    """An adapter's heads, and the T5 that it adapts."""

    def __init__(self, model: Path, adapter: Adapter, threads: int | None, gpu_layers: int) -> None:
        from localagent.llm.encoders import T5

        check_format(adapter.card["features_format"], FEATURES_FORMAT, adapter.path)
        self.heads = {name: Head(layers) for name, layers in adapter.card["heads"].items()}
        self.caution: float = adapter.card["recipe"]["caution"]
        self.reader = Reader(T5(model, adapter, threads, gpu_layers))

    def attempt(
        self,
        environment: Environment,
        settings: Settings,
        watcher: Watcher,
        approver: Approver = only_harmless,
    ) -> Attempt:
        if not hasattr(environment, "functions"):
            raise LocalAgentError("The strategy aiso needs a Wikipedia task. Use react or act.")
        functions: Any = environment.functions()
        without = {*settings.without.split(",")} | (
            set() if functions.corpus.store.embedder else {"dense"}
        )
        seeker = Seeker(Features(functions.text, functions.corpus), self.heads, without)
        policy = _Policy(self, seeker, functions.verdicts)
        attempt = run_attempt(functions, policy, settings, "aiso", watcher, approver)
        return replace(attempt, evidence=tuple(seeker.evidence), support=policy.support)


class _Policy:
    def __init__(self, aiso: Aiso, seeker: Seeker, verdicts: Sequence[str]) -> None:
        self._aiso, self._seeker, self._verdicts = aiso, seeker, verdicts
        self._move = Move("answer")
        self.support: tuple[Support, ...] = ()

    def __call__(self, attempt: Attempt, options: Options) -> Decision | None:
        seeker = self._seeker
        if attempt.steps:
            seeker.learn(self._move, attempt.steps[-1])
        held = "; ".join(f"{title} ({chance:.2f})" for title, chance in seeker.evidence.items())
        thought = f"Evidence: {held or 'none'}."
        forced = all(verb.name == FINISH for verb in options.verbs)
        self._move = Move("answer") if forced else seeker.choose(self._aiso.caution)
        if self._move.function != "answer":
            return Decision(thought, self._move.action)
        answer, read, written = self._answer()
        return Decision(thought, f"{FINISH}[{answer}]", read, written) if answer else None

    def _answer(self) -> tuple[str | None, int, int]:
        chances, claim = self._seeker.sentences(), bool(self._verdicts)
        sentences = to_read(self._seeker, chances)
        text = prompt(self._seeker.features.question, sentences, claim)
        reply, *tokens = self._aiso.reader.reply(text, claim) if sentences else (UNANSWERABLE, 0, 0)
        answer, source = None, None
        if claim:
            answer = self._verdicts[REPLIES.index(reply)]
        elif reply.lower() in REPLIES[:2]:
            answer = reply.lower()
        elif reply != UNANSWERABLE:
            answer, source = grounded(reply, sentences) or (None, None)
        if answer and reply != UNANSWERABLE:
            least = min(SUPPORTING, max(chances.values()))
            cited = (s for s in sentences if chances[s.title, s.sentence] >= least or s is source)
            self.support = tuple(cited)
        return answer, tokens[0], tokens[1]
