"""What every manifest records: the settings, and the hashes and versions behind the results."""

import hashlib
import os
import platform
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from localagent.agents.prompt import PROMPT_FORMAT
from localagent.core.environment import Briefing
from localagent.core.files import sha256_of
from localagent.core.settings import Settings
from localagent.llm.catalogue import RERANKER, stored_path
from localagent.llm.header import weights_sha256
from localagent.retrieval.corpus import Corpus

_LIBRARIES = (
    "localagent", "llama-cpp-python", "llguidance", "textworld", "alfworld", "tantivy", "numpy"
)  # fmt: skip


def describe(
    briefing: Briefing, settings: Settings, inputs: dict[str, Any], data_hash: str | None
) -> dict[str, Any]:
    """`inputs` holds the paths of the `model`, `adapter`, `data` and `corpus`, or None."""
    briefing = briefing.under(settings)
    prompts = PROMPT_FORMAT, briefing.instructions, briefing.direct_instructions, briefing.examples
    reranks = settings.search == "focused" and settings.rerank
    return {
        "environment": briefing.name,
        "settings": asdict(settings),
        "inputs": inputs,
        "sha256": {
            "model": inputs["model"] and weights_sha256(Path(inputs["model"])),
            "adapter": inputs["adapter"] and sha256_of(Path(inputs["adapter"])),
            "reranker": weights_sha256(stored_path(RERANKER)) if reranks else None,
            "data": data_hash,
            "corpus": inputs["corpus"] and Corpus(inputs["corpus"]).sha256,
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
