"""The seeker and the reader, as a policy for the one loop."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from localagent.agents.aiso.environment import SeekerEnvironment
from localagent.agents.aiso.features import Features
from localagent.agents.aiso.heads import FEATURES_FORMAT, Head
from localagent.agents.aiso.reader import REPLIES, UNANSWERABLE, Reader, grounded, prompt, to_read
from localagent.agents.aiso.seeker import Move, Seeker
from localagent.agents.job import Job
from localagent.core.environment import FINISH
from localagent.core.episode import Attempt, Support
from localagent.core.policy import Decision, Options
from localagent.core.validate import from_stored
from localagent.llm.spec import ModelSpec
from localagent.system.files import check_format

SUPPORTING = 0.4
"""A sentence is cited if it is this likely to support the answer."""


class AisoCard(BaseModel):
    """The keys that AISO adds to an adapter's card."""

    features_format: int
    heads: dict[str, list[list[Any]]]


class Aiso:
    """An adapter's heads, and the T5 that it adapts."""

    def __init__(self, spec: ModelSpec) -> None:
        from localagent.llm.encoders import T5

        adapter = spec.read_adapter()
        assert adapter and adapter.card
        where = f"The card in {adapter.path}"
        card = from_stored(AisoCard, adapter.card.model_extra, where, "Teach it again.")
        check_format(card.features_format, FEATURES_FORMAT, adapter.path)
        self.heads = {name: Head(layers) for name, layers in card.heads.items()}
        self.caution: float = adapter.card.recipe["caution"]
        self.reader = Reader(T5(Path(spec.model), adapter, spec.threads, spec.gpu_layers))

    def attempt(self, job: Job) -> Attempt:
        task = SeekerEnvironment(job.environment)
        without = set(job.settings.without.split(","))
        if not task.corpus.store.embedder:
            without.add("dense")
        seeker = Seeker(Features(task.text, task.corpus), self.heads, without)
        policy = _Policy(self, seeker, task.verdicts)
        attempt = replace(job, environment=task).play(policy, "aiso")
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
