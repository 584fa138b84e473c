"""The usual back end: a GGUF file, run by llama.cpp."""

from pathlib import Path

from localagent.core.language import LanguageModel
from localagent.llm.catalogue import find_model
from localagent.llm.header import read_header, weights_sha256
from localagent.llm.memory import has_room
from localagent.llm.spec import BackEnd, ModelSpec
from localagent.system.progress import Progress


def _find(name: str, offline: bool, progress: Progress) -> str:
    path = find_model(name, offline, progress)
    read_header(path)  # A damaged file is refused before a run begins.
    return str(path.absolute())


def _load(spec: ModelSpec) -> LanguageModel:
    from localagent.llm.model import LlamaModel

    adapter = spec.read_adapter()
    return LlamaModel(Path(spec.model), adapter, spec.context, spec.threads, spec.gpu_layers)


def _calls_tools(model: str, insist: bool) -> bool:
    from localagent.llm.tool_template import has_own_format

    return has_own_format(read_header(Path(model)), insist)


GGUF = BackEnd(
    _find,
    _load,
    sha256=lambda model: weights_sha256(Path(model)),
    fits=lambda model, adapter: adapter.fits(read_header(Path(model))),
    holds=lambda model, tokens: has_room(read_header(Path(model)), tokens),
    calls_tools=_calls_tools,
)
