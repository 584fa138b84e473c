"""A model behind an OpenAI-compatible server, named as `http://HOST:PORT/v1#MODEL`.

A server cannot go on with an unfinished reply, so the transcript is sent in the user's message.
Each step comes back as JSON, held to a schema of the actions that are possible.
"""

import hashlib
import json
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from localagent.core.calls import Schema
from localagent.core.errors import LocalAgentError, StopRun
from localagent.core.language import Prompt, StepForm
from localagent.core.policy import Decision, Options
from localagent.llm.endpoint import ContextFull, Endpoint
from localagent.llm.memory import DEFAULT_CONTEXT
from localagent.llm.spec import BackEnd, ModelSpec
from localagent.llm.step_schema import CHARACTERS_A_TOKEN, read_step, record, step_schema
from localagent.system.progress import Progress

_AS_JSON = (
    'Write only your next step, as JSON. In its "action", "do" is the form of the action, and '
    "the other keys fill that form in."
)
_AS_TEXT = "Write only your next step, in the form shown."
_PROBE = {"word": "quince-47"}


class _Listed(BaseModel):
    id: str
    max_model_len: int | None = None
    meta: dict[str, Any] | None = None


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message


class _Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None

    @property
    def text(self) -> str:
        return (self.choices[0].message.content or "").rpartition("</think>")[2].strip()


class ServedModel:
    def __init__(self, name: str, context_size: int | None = None, offline: bool = False) -> None:
        url, _, wanted = name.partition("#")
        self._endpoint, self._obeys_schemas = Endpoint(url, offline), False
        listed = self._listed(wanted)
        self._id, self.name = listed.id, f"{self._endpoint.url}#{listed.id}"
        reported = listed.max_model_len or (listed.meta or {}).get("n_ctx")
        self.context_size: int = context_size or reported or DEFAULT_CONTEXT

    def count(self, text: str | Prompt) -> int:
        """A guess. If the server then finds its context full, the oldest steps are left out."""
        whole = (
            text if isinstance(text, str) else "".join([text.system, text.task, *text.transcript])
        )
        return len(whole.encode(errors="replace")) // CHARACTERS_A_TOKEN + 1

    def complete(
        self, prompt: Prompt, form: StepForm, seed: int, on_text: Callable[[str, str], None]
    ) -> Decision:
        schema = None if form.grammar == "off" else step_schema(form)
        if schema and not self._obeys_schemas:
            self._probe()
        pieces = prompt.transcript
        while True:
            asked = f"{prompt.task}\n{''.join(pieces)}\n{_AS_JSON if schema else _AS_TEXT}"
            try:
                reply = self._chat(prompt.system, asked, schema, form, seed)
                break
            except ContextFull:
                if len(pieces) <= 2:
                    raise
                pieces = pieces[-2 * max(1, len(pieces) // 4) :]  # A step is two pieces.
        thought, action = (read_step if schema else _read_lines)(reply.text, form)
        on_text(thought, action)
        usage = reply.usage or _Usage()
        return Decision(thought, action, usage.prompt_tokens, usage.completion_tokens)

    def sample(
        self, prompt: Prompt, form: StepForm, seeds: Sequence[int]
    ) -> Generator[tuple[int, Decision], None, None]:
        for number, seed in enumerate(seeds):
            yield number, self.complete(prompt, form, seed, lambda thought, action: None)

    def _listed(self, wanted: str) -> _Listed:
        try:
            models = [_Listed.model_validate(one) for one in self._endpoint.call("models")["data"]]
        except (ValidationError, KeyError, TypeError):
            raise self._endpoint.not_compatible() from None
        fitting = [model for model in models if model.id in (wanted, f"{wanted}:latest")]
        if fitting or (len(models) == 1 and not wanted):
            return (fitting or models)[0]
        names = ", ".join(model.id for model in models[:20]) or "no model"
        url = self._endpoint.url
        raise LocalAgentError(f"The server at {url} offers {names}. Name one as {url}#NAME.")

    def _probe(self) -> None:
        """Ask for a word that only the schema gives, so that a server cannot ignore it unseen."""
        schema = record({key: {"enum": [word]} for key, word in _PROBE.items()})
        try:
            text = self._chat(
                "Answer in JSON.", "Say a word.", schema, StepForm(Options(())), 0
            ).text
        except StopRun:
            raise
        except LocalAgentError as error:
            raise StopRun(str(error)) from None
        with suppress(ValueError, RecursionError):
            self._obeys_schemas = json.loads(text) == _PROBE
        if not self._obeys_schemas:
            raise StopRun(
                f"The server at {self._endpoint.url} ignores the JSON schema in `response_format`, "
                "or its model thinks at length first. Upgrade it, turn thinking off, or give "
                "--grammar off."
            )

    def _chat(
        self, system: str, user: str, schema: Schema | None, form: StepForm, seed: int
    ) -> _Completion:
        body: dict[str, Any] = {
            "model": self._id,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
            "temperature": form.temperature,
            "seed": seed % 2**31,
            # JSON costs tokens of its own, and the schema's limits are only roughly in tokens.
            "max_tokens": 3 * form.reserve if schema else form.reserve,
        }
        if schema:
            named = {"name": "step", "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        try:
            return _Completion.model_validate(self._endpoint.call("chat/completions", body))
        except ValidationError:
            raise self._endpoint.not_compatible() from None


def _read_lines(reply: str, form: StepForm) -> tuple[str, str]:
    lines = [line.strip() for line in reply.splitlines() if line.strip()]
    thought = lines.pop(0) if form.thought_tokens and len(lines) > 1 else ""
    action = "".join(lines[:1]).removeprefix(form.labels.action.strip())
    return thought.removeprefix(form.labels.thought.strip()).strip(), action.strip()


def _find(name: str, offline: bool, progress: Progress) -> str:
    return ServedModel(name, offline=offline).name


def _load(spec: ModelSpec) -> ServedModel:
    if spec.adapter:
        raise LocalAgentError("An adapter needs a GGUF model. Leave it out for a server's model.")
    return ServedModel(spec.model, spec.context)


SERVER = BackEnd(
    _find,
    _load,
    sha256=lambda name: hashlib.sha256(name.partition("#")[2].encode()).hexdigest(),
    label=lambda name: name.rpartition("#")[2].rpartition("/")[2].removesuffix(".gguf"),
    is_served=True,
)
