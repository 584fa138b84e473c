"""A model behind an OpenAI-compatible server, named as `http://HOST:PORT/v1#MODEL`.

A server cannot go on with an unfinished reply, so the transcript is sent in the user's message.
Each step comes back as JSON, held to a schema of the actions that are possible. Tools go through
the API's own `tools`, if the model can call them.
"""

import hashlib
import json
import re
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from localagent.core.actions import Verb, call_verb
from localagent.core.calls import Schema
from localagent.core.dialogue import Dialogue, answering
from localagent.core.environment import FINISH
from localagent.core.errors import LocalAgentError, StopRun
from localagent.core.language import Prompt, StepForm
from localagent.core.policy import Decision, Options
from localagent.llm.endpoint import LARGER, ContextFull, Endpoint, Refused
from localagent.llm.memory import DEFAULT_CONTEXT
from localagent.llm.spec import BackEnd, ModelSpec
from localagent.llm.step_schema import (
    CHARACTERS_A_TOKEN,
    one_line,
    read_step,
    record,
    step_schema,
    without_lengths,
)
from localagent.llm.tool_messages import action_for, request_for
from localagent.system.progress import Progress

_AS_JSON = (
    'Write only your next step, as JSON. In its "action", "do" is the form of the action, and '
    "the other keys fill that form in."
)
_AS_TEXT = "Write only your next step, in the form shown."
_PROBE = {"word": "quince-47"}
_NO_THINKING = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}
_ROOM_TO_THINK = 4096
_LLAMA_CPP_OWNERS = ("llamacpp", "library", "organization_owner")
"""As llama-server, Ollama and LM Studio list a model. With other servers, such as vLLM, a limit on
a string's length may forbid every escape in it, and so every quotation mark."""
_TRIAL = Dialogue(
    (call_verb("lamp_on", "Turns the lamp on.", {}),),
    "Turn the lamp on, with your tool.",
)
_PADDING = " 1 2 3 4 5 6 7 8"


class _Listed(BaseModel):
    id: str
    owned_by: str | None = None
    max_model_len: int | None = None
    meta: dict[str, Any] | None = None


class _Function(BaseModel):
    name: str
    arguments: Any = None


class _ToolCall(BaseModel):
    function: _Function


class _Message(BaseModel):
    content: str | None = None
    tool_calls: list[_ToolCall] | None = None
    reasoning_content: str | None = None
    reasoning: Any = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None

    @property
    def text(self) -> str:
        """LM Studio may give the JSON that a schema asked for as the reasoning."""
        message = self.choices[0].message
        content, thinking = (message.content or "").strip(), message.reasoning_content or ""
        if not content and _is_json(thinking):
            return thinking
        return content if _is_json(content) else _after_thinking(content)

    @property
    def call(self) -> _Function | None:
        """The first. Later ones would be made without its result, so they are left for later."""
        return next((one.function for one in self.choices[0].message.tool_calls or ()), None)

    @property
    def ran_out_thinking(self) -> bool:
        if self.call:
            return False
        choice = self.choices[0]
        message = choice.message
        thought = message.reasoning or message.reasoning_content or "think>" in str(message.content)
        if not self.text:
            return bool(thought) or choice.finish_reason == "length"
        return bool(thought) and choice.finish_reason == "length" and not _is_json(self.text)

    @property
    def tokens_read(self) -> int:
        return self.usage.prompt_tokens if self.usage else 0


class ServedModel:
    def __init__(self, name: str, context_size: int | None = None, offline: bool = False) -> None:
        url, _, wanted = name.partition("#")
        self._endpoint, self._obeys_schemas = Endpoint(url, offline), False
        self._calls_tools: bool | None = None
        listed = self._listed(wanted)
        self._id, self.name = listed.id, f"{self._endpoint.url}#{listed.id}"
        if self._endpoint.offline and self._is_in_the_cloud():
            raise LocalAgentError(
                f"Offline mode forbids {self._id}, which Ollama runs on another host. Name a local "
                "model, or leave out --offline and unset LOCALAGENT_OFFLINE and HF_HUB_OFFLINE."
            )
        self._limits_lengths = listed.owned_by in _LLAMA_CPP_OWNERS
        self._switches, self._room_to_think, self._usual_share = dict(_NO_THINKING), 0, 1.0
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
        if schema and not self._limits_lengths:
            schema = without_lengths(schema)
        if schema and not self._obeys_schemas:
            self._probe()
        pieces = prompt.transcript
        while True:
            asked = f"{prompt.task}\n{''.join(pieces)}\n{_AS_JSON if schema else _AS_TEXT}"
            try:
                reply = self._chat(prompt.system, asked, schema, form, seed)
                self._require_whole(_messages(prompt.system, asked), reply.tokens_read)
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

    def calls_tools(self, insist: bool) -> bool:
        """A server may refuse `tools`, or ignore them. So it is asked for one call."""
        if self._calls_tools is None:
            form = StepForm(Options((*_TRIAL.tools, Verb(FINISH))))
            try:
                reply = self._reply(request_for(_TRIAL, form.options), form, 0)
                self._calls_tools = bool(reply.call)
            except LocalAgentError as error:
                if not re.search(r"HTTP (400|422|50[01])", str(error)):
                    raise
                self._calls_tools, self._switches = False, dict(_NO_THINKING)
        return self._calls_tools

    def measure(self, dialogue: Dialogue) -> int:
        return self.count(json.dumps(request_for(dialogue, Options(())), ensure_ascii=False))

    def converse(self, dialogue: Dialogue, form: StepForm, seed: int) -> Decision:
        while True:
            try:
                reply = self._reply(request := request_for(dialogue, form.options), form, seed)
                self._require_whole(request, reply.tokens_read)
                break
            except ContextFull:
                if len(turns := dialogue.turns) <= 1:
                    raise
                dialogue = replace(dialogue, turns=turns[len(turns) // 2 :])
        thought, action = "", answering(reply.text)
        if call := reply.call:
            thought = one_line(reply.text) if form.thought_tokens else ""
            action = action_for(call.name, call.arguments, dialogue)
        elif not reply.text:
            action = ""
        usage, is_cut = reply.usage or _Usage(), reply.choices[0].finish_reason == "length"
        return Decision(thought, action, usage.prompt_tokens, usage.completion_tokens, 0, is_cut)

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

    def _is_in_the_cloud(self) -> bool:
        """A copy under another name shows only in Ollama's own list, which other servers lack."""
        remote = []
        with suppress(LocalAgentError, KeyError, TypeError, AttributeError):
            listed = self._endpoint.call("../api/tags")["models"]
            remote = [model["name"] for model in listed if model.get("remote_host")]
        return self._id in remote or bool(re.search(r":(.*-)?cloud$", self._id, re.IGNORECASE))

    def _require_whole(self, request: dict[str, Any], read: int) -> None:
        """Ollama cuts a long prompt unannounced. A longer one then counts just as many tokens.

        That is tried when the count is unusually low, or near a round size such as contexts have.
        """
        *earlier, last = messages = request["messages"]
        sent = [*(one["content"] for one in messages), str(request.get("tools", ""))]
        share = read / self.count("".join(sent))
        is_odd = share < 0.9 * self._usual_share or (read + 8) % 512 <= 16
        if read <= len(_PADDING) or not is_odd:
            return
        try:
            padded = [*earlier, last | {"content": last["content"] + _PADDING}]
            longer = self._ask(request | {"messages": padded, "max_tokens": 1}).tokens_read
        except ContextFull:  # So this server refuses what it cannot read.
            return
        if longer == read:
            raise ContextFull(
                f"The server at {self._endpoint.url} cuts the prompt to {read} tokens. {LARGER}"
            )
        self._usual_share = min(self._usual_share, share)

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
                f"The server at {self._endpoint.url} ignores the JSON schema in `response_format`. "
                "Upgrade it, or give --grammar off."
            )

    def _chat(
        self, system: str, user: str, schema: Schema | None, form: StepForm, seed: int
    ) -> _Completion:
        named = {"type": "json_schema", "json_schema": {"name": "step", "schema": schema}}
        held = {"response_format": named} if schema else {}
        return self._reply(_messages(system, user) | held, form, seed)

    def _reply(self, request: dict[str, Any], form: StepForm, seed: int) -> _Completion:
        # JSON costs tokens of its own, and the schema's limits are only roughly in tokens.
        is_held = "response_format" in request
        room = (3 if is_held or "tools" in request else 1) * form.reserve + self._room_to_think
        options = {"temperature": form.temperature, "seed": seed % 2**31, "max_tokens": room}
        reply = self._ask(request | options)
        if reply.ran_out_thinking and not self._room_to_think:
            self._room_to_think = _ROOM_TO_THINK
            return self._reply(request, form, seed)
        if not reply.text and (is_held or reply.ran_out_thinking):
            raise StopRun(
                f"The model at {self._endpoint.url} gave no reply, or only its thinking. Turn "
                "thinking off on the server or use another model, and run the command again."
            )
        return reply

    def _ask(self, request: dict[str, Any]) -> _Completion:
        """If it is refused, the switch for thinking that the server names is dropped, or both."""
        body = {"model": self._id} | self._switches | request
        try:
            return _Completion.model_validate(self._endpoint.call("chat/completions", body))
        except ValidationError:
            raise self._endpoint.not_compatible() from None
        except Refused as error:
            if not self._switches:
                raise
            named = [key for key in self._switches if key in str(error)] or list(self._switches)
            self._switches = {k: v for k, v in self._switches.items() if k not in named}
            return self._ask(request)


def _messages(system: str, user: str) -> dict[str, Any]:
    return {"messages": [{"role": "system", "content": system}, {"role": "user", "content": user}]}


def _is_json(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(text), dict)
    return False


def _after_thinking(content: str) -> str:
    rest = content.split("</think>", 1)[-1].strip()
    return "" if rest.startswith("<think>") else rest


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
    calls_tools=lambda name, insist: ServedModel(name).calls_tools(insist),
)
