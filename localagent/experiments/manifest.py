"""What a run records of itself: its settings, and the hashes and versions behind its results."""

import hashlib
import os
import platform
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from pydantic import BaseModel

from localagent.agents.dialogue import uses_own_format
from localagent.agents.prompt import PROMPT_FORMAT
from localagent.agents.strategies import strategy_named
from localagent.core.environment import Briefing, Shortening
from localagent.core.settings import Settings
from localagent.llm.adapter import find_adapter
from localagent.llm.catalogue import MULTILINGUAL_RERANKER, READERS, RERANKER, find_model
from localagent.llm.header import weights_sha256
from localagent.llm.spec import ModelSpec
from localagent.questions.confidence import FITTED, weights_file
from localagent.questions.search import SEARCH_VERSION
from localagent.retrieval.corpus import Corpus
from localagent.system.files import sha256_of
from localagent.system.identity import digest
from localagent.system.user_code import code_hash, is_reference

RUN_FORMAT = 2
TOOL_RUN = "do"
"""What the manifest of a `do` run has for its benchmark."""
_LIBRARIES = (
    "localagent", "llama-cpp-python", "llguidance", "textworld", "alfworld", "tantivy", "numpy"
)  # fmt: skip


class Inputs(BaseModel):
    """Absolute paths. `maker` is the reference of a user's own environment."""

    model: str | None = None
    adapter: str | None = None
    data: str | None = None
    corpus: str | tuple[str, ...] | None = None
    maker: str | None = None


class Taught(BaseModel):
    """How far `teach` had come, in a run that scores one of its rounds."""

    round: int
    minutes: float


class Manifest(BaseModel, extra="allow"):
    """`settings` holds those that could act. `begun_by` is the commit of an earlier release."""

    format: int = RUN_FORMAT
    benchmark: str
    environment: str
    policy: str
    tasks: int
    settings: dict[str, Any]
    options: dict[str, Any]
    inputs: Inputs
    sha256: dict[str, str | None]
    libraries: dict[str, str | None]
    machine: dict[str, Any]
    begun_by: str | None = None
    taught: Taught | None = None

    @property
    def advice(self) -> str | None:
        """For a run that does not resume or replay."""
        earlier = f"An earlier release made it. Commit {self.begun_by} has its search and prompts."
        return earlier if self.begun_by else None

    @property
    def is_private(self) -> bool:
        """Only tasks that we generate, played with our own prompts, hold no text of a person's."""
        inputs, settings = self.inputs, self.settings
        own_tasks = inputs.data or inputs.corpus or inputs.maker or self.benchmark == TOOL_RUN
        own_prompts = settings.get("instructions") or settings.get("examples")
        own_player = self.policy == "human" or "strategy_code" in self.options
        return bool(own_tasks or own_prompts or own_player)

    @property
    def protocol(self) -> dict[str, Any]:
        """Everything that decides the run's results, under flat names."""
        hashes = {f"{name} hash": value for name, value in self.sha256.items()}
        head = {"benchmark": self.benchmark, "policy": self.policy}
        return head | self.settings | self.options | hashes

    def differences(self, other: "Manifest") -> dict[str, str]:
        """A name that only one of them has could not act in the other, and is no difference."""
        old, new = self.protocol, other.protocol
        return {
            name: f"{name} ({_short(old[name])} against {_short(new[name])})"
            for name in old
            if name in new and old[name] != new[name]
        }


def describe(
    briefing: Briefing,
    settings: Settings,
    model: ModelSpec,
    inputs: Inputs,
    options: dict[str, Any],
    *,
    data_hash: str | None = None,
    records: tuple[type, ...] = (),
    libraries: tuple[str, ...] = (),
    **head: Any,
) -> Manifest:
    """`head` gives the `benchmark`, the `policy` and the number of `tasks`.

    `records` are those of the world's own settings.
    """
    shortening = (Shortening,) if briefing.compact else ()
    named = settings.by_name(*strategy_named(settings.strategy).settings, *shortening, *records)
    card = adapter.card if (adapter := model.read_adapter()) else None
    reranks = (card and RERANKER in card.needs) or settings.others.get("rerank")
    if inputs.corpus:
        options = options | {"search_version": SEARCH_VERSION}
    if is_reference(settings.strategy):
        options = options | {"strategy_code": code_hash(settings.strategy)}
    is_own = uses_own_format(briefing, settings, partial(model.back_end.calls_tools, model.model))
    if briefing.takes_calls:
        options = options | {"tool_format": "own" if is_own else "ours"}
    if model.back_end.is_served:
        mode = "text" if settings.grammar == "off" else "tools" if is_own else "json_schema"
        options = options | {"server_mode": mode, "equal_tokens": False}
    search = settings.others.get("search")
    corpus = Corpus(inputs.corpus)
    is_foreign = search in FITTED and corpus.store.stemmer != "english"
    reranker = MULTILINGUAL_RERANKER if is_foreign else RERANKER
    hashes = {
        "reranker": weights_sha256(find_model(reranker)) if reranks else None,
        "reader": _reader_hash(named["reader"]) if search == "reader" else None,
        "confidence": sha256_of(weights_file()) if search in FITTED else None,
        "data": data_hash,
        "corpus": corpus.sha256 if inputs.corpus else None,
        "prompts": prompts_hash(briefing),
    }
    return Manifest(
        **head,
        environment=briefing.name,
        settings=named,
        options=options | {"context": model.context, "gpu_layers": model.gpu_layers},
        inputs=inputs.model_copy(update={"model": model.model or None, "adapter": model.adapter}),
        sha256=model.identity() | hashes,
        libraries={name: _version(name) for name in (*_LIBRARIES, *libraries)},
        machine={
            "system": f"{platform.system()} {platform.machine()}",
            "python": platform.python_version(),
            "cores": os.cpu_count(),
        },
    )


def _reader_hash(name: str) -> str:
    return digest([weights_sha256(find_model(name)), sha256_of(find_adapter(READERS[name]).path)])


def prompts_hash(briefing: Briefing) -> str:
    prompts = PROMPT_FORMAT, briefing.instructions, briefing.direct_instructions, briefing.examples
    return hashlib.sha256(repr(prompts).encode()).hexdigest()


def _version(name: str) -> str | None:
    try:
        return version(name)
    except PackageNotFoundError:
        return None


def _short(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 24 else f"{text[:14]}..."
