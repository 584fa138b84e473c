"""A user's own model: an object, or `FILE.py:NAME` for a class or function that makes one."""

from pathlib import Path
from typing import cast

from localagent.core.errors import LocalAgentError
from localagent.core.language import LanguageModel
from localagent.llm.spec import BackEnd, ModelSpec
from localagent.system.user_code import absolute, code_hash, load_function


def as_model(made: object, adapter: object) -> LanguageModel:
    """Only CoT-SC calls `sample`, so a model may do without it."""
    if missing := [n for n in ("context_size", "count", "complete") if not hasattr(made, n)]:
        raise LocalAgentError(
            f"The model is a {type(made).__name__} with no `{missing[0]}`. "
            "Give a name, a GGUF file, or a LanguageModel as docs/api.md describes it."
        )
    if adapter not in (None, "none"):
        raise LocalAgentError("An adapter needs a GGUF model. Leave it out for your own model.")
    return cast(LanguageModel, made)


def _find(reference: str, *_: object) -> str:
    load_function(reference, Path())
    return absolute(reference)


def _load(spec: ModelSpec) -> LanguageModel:
    make = load_function(spec.model, Path())
    try:
        made = make()
    except Exception as error:  # A user's code may fail in any way.
        raise LocalAgentError(
            f"{spec.model} failed ({type(error).__name__}: {error}). It must take no arguments, "
            "and give a LanguageModel."
        ) from None
    return as_model(made, spec.adapter)


CUSTOM = BackEnd(_find, _load, code_hash)
