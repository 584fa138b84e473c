"""The seeker and the reader, as a policy for the one loop."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, PositiveInt

from localagent.agents.aiso.answering import Answer, best_answer, signs
from localagent.agents.aiso.environment import SeekerEnvironment
from localagent.agents.aiso.features import Features
from localagent.agents.aiso.heads import FEATURES_FORMAT, Head, Heads
from localagent.agents.aiso.moves import Move
from localagent.agents.aiso.overlap import Overlap
from localagent.agents.aiso.reader import WORDINGS, Reader
from localagent.agents.aiso.seeker import Seeker
from localagent.agents.job import Job
from localagent.core.answers import lacks_subject
from localagent.core.environment import FINISH
from localagent.core.episode import Attempt
from localagent.core.language import Rerank
from localagent.core.policy import Decision, Options
from localagent.core.validate import from_stored
from localagent.llm.catalogue import RERANKER, find_model
from localagent.llm.spec import ModelSpec
from localagent.system.files import check_format

_MOST_DOUBT = math.log(0.7 / 0.3)
"""With no confidence head, the reader's own doubt decides: it answers unless 70% sure of none."""


class AisoCard(BaseModel):
    """The keys that AISO adds to an adapter's card."""

    features_format: PositiveInt
    heads: dict[str, list[list[Any]]]


@dataclass(frozen=True)
class Aiso:
    """The trained parts. Adapters of features 1 have no use for `rerank`."""

    heads: Heads
    reader: Reader
    rerank: Rerank | None
    caution: float

    @classmethod
    def load(cls, spec: ModelSpec) -> "Aiso":
        from localagent.llm.encoders import T5, Reranker

        adapter, hardware = spec.read_adapter(), (spec.threads, spec.gpu_layers)
        assert adapter and adapter.card
        where = f"The card in {adapter.path}"
        card = from_stored(AisoCard, adapter.card.model_extra, where, "Teach it again.")
        if card.features_format not in WORDINGS:
            check_format(card.features_format, FEATURES_FORMAT, adapter.path)
        reranks = card.features_format >= 2
        return cls(
            {name: Head(layers) for name, layers in card.heads.items()},
            Reader(T5(Path(spec.model), adapter, *hardware), WORDINGS[card.features_format]),
            Reranker(find_model(RERANKER, offline=True), *hardware) if reranks else None,
            adapter.card.recipe["caution"],
        )

    def attempt(self, job: Job) -> Attempt:
        return AisoPolicy(self, job).play()


class AisoPolicy:
    """For one task. `answer` is the reader's best, whether or not it was given."""

    def __init__(self, aiso: Aiso, job: Job) -> None:
        self._aiso, self._settings = aiso, job.settings
        self._pages = pages = SeekerEnvironment(job.environment, job.settings)
        self._job = replace(job, environment=pages)
        without = set(job.settings.without.split(","))
        if not pages.corpus.store.embedder:
            without.add("dense")
        features = Features(pages, aiso.rerank) if aiso.rerank else Overlap(pages)
        self.seeker = Seeker(features, aiso.heads, without)
        self.answer: Answer | None = None
        self._move = Move("answer")

    def play(self) -> Attempt:
        attempt = self._job.play(self, "aiso")
        support = self.answer.support if self.answer and attempt.answer else ()
        return replace(attempt, evidence=tuple(self.seeker.evidence), support=support)

    def __call__(self, attempt: Attempt, options: Options) -> Decision | None:
        seeker = self.seeker
        if attempt.steps:
            seeker.learn(self._move, attempt.steps[-1])
        held = "; ".join(f"{title} ({chance:.2f})" for title, chance in seeker.evidence.items())
        thought = f"Evidence: {held or 'none'}."
        forced = all(verb.name == FINISH for verb in options.verbs)
        self._move = Move("answer") if forced else seeker.choose(self._aiso.caution)
        if self._move.function != "answer":
            return Decision(thought, self._move.action)
        answer = self.answer = best_answer(seeker, self._aiso.reader, self._pages.verdicts)
        if answer.text is None:
            return None
        if not self._pages.verdicts:  # A claim has NOT ENOUGH INFO.
            chance = self._confidence(answer)
            if self._settings.abstain and self._is_doubtful(answer, chance):
                return None
            thought += "" if chance is None else f" Confidence: {chance:.2f}."
        reply = answer.reply
        return Decision(
            thought, f"{FINISH}[{answer.text}]", reply.tokens_read, reply.tokens_written
        )

    def _confidence(self, answer: Answer) -> float | None:
        """The chance that the answer is right, if the adapter was calibrated."""
        if not (head := self._aiso.heads.get("confidence")):
            return None
        if lacks_subject(self._pages.text):  # Any page about a death fits "When did he die?".
            return 0.0
        return head.chances([signs(answer, self.seeker)])[0]

    def _is_doubtful(self, answer: Answer, chance: float | None) -> bool:
        if chance is None:
            return answer.reply.doubt >= _MOST_DOUBT
        return chance < self._settings.confidence
