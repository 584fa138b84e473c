"""A GGUF model that writes steps."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from pathlib import Path

from localagent.core.dialogue import Dialogue, tools_among
from localagent.core.errors import LocalAgentError
from localagent.core.language import Prompt, StepForm
from localagent.core.policy import Decision
from localagent.llm.adapter import Adapter
from localagent.llm.context import ROWS, Context, Logits, Span
from localagent.llm.drafting import draft
from localagent.llm.header import read_header
from localagent.llm.memory import estimate_memory, physical_memory
from localagent.llm.merging import ready_to_load
from localagent.llm.token_cache import TokenCache, in_common
from localagent.llm.tokenizer import Tokenizer
from localagent.llm.tool_template import CLOSING, has_own_format
from localagent.llm.turn_writer import TurnWriter
from localagent.llm.writer import ConstrainedWriter, FreeWriter
from localagent.system.download import readable_size
from localagent.system.files import MEGABYTE, stamp

WORTH_DRAFTING = 1024 * MEGABYTE
"""With weights this large, a token's time goes mostly on fetching them, and a batch shares that."""
_LEAST_MATCH = 2


class LlamaModel:
    def __init__(
        self,
        path: Path,
        adapter: Adapter | None = None,
        context_size: int | None = None,
        threads: int | None = None,
        gpu_layers: int = -1,
    ) -> None:
        self.path, self.header, self.adapter = path, read_header(path), adapter
        if not self.header.chats:
            raise LocalAgentError(
                f"{path.name} is not a chat model. Give another --model, or use --strategy aiso."
            )
        if adapter:
            adapter.require(path, self.header)
        need, have = estimate_memory(self.header, context_size), physical_memory()
        if have and need.cache > have:  # The system would kill the process partway.
            raise LocalAgentError(
                f"A context of {need.context} tokens needs {readable_size(need.cache)} of memory, "
                f"and there is {readable_size(have)}. Lower --context."
            )
        with ready_to_load(self.header, adapter) as (weights, lora):
            self.context = Context(weights, lora, context_size, threads, gpu_layers)
        self.context_size = self.context.size
        template = self.header.metadata.get("tokenizer.chat_template")
        self.tokenizer = Tokenizer(self.context.vocabulary, template)
        self._drafts = bool(self.context.forks) and need.weights >= WORTH_DRAFTING
        files = [*self.header.parts, *([adapter.path] if adapter else [])]
        identity = self.header.fingerprint, list(map(stamp, files)), self.context.build, bool(lora)
        self._cache = TokenCache(self.context, identity)

    def count(self, text: str | Prompt) -> int:
        return len(
            self.tokenizer.plain(text) if isinstance(text, str) else self.tokenizer.encode(text)
        )

    def complete(
        self, prompt: Prompt, form: StepForm, seed: int, on_text: Callable[[str, str], None]
    ) -> Decision:
        tokens = self.tokenizer.encode(prompt)
        writer = self._writer(form, seed, self.context_size - len(tokens))
        return self._written(writer, tokens, self._begin_step(prompt, tokens), on_text)

    def calls_tools(self, insist: bool) -> bool:
        return has_own_format(self.header, insist)

    def measure(self, dialogue: Dialogue) -> int:
        return len(self.tokenizer.encode_dialogue(dialogue))

    def converse(self, dialogue: Dialogue, form: StepForm, seed: int) -> Decision:
        tokens = self.tokenizer.encode_dialogue(dialogue)
        untasked = self.tokenizer.encode_dialogue(replace(dialogue, task="", turns=(), earlier=()))
        prefix = tokens[: in_common(tokens[:-1], untasked)]
        read = self._cache.begin_step(prefix, tokens, not dialogue.turns)
        if tools_among(form.options) and self._meant_to_go_on(dialogue, form, tokens):
            form = replace(form, options=replace(form.options, verbs=tools_among(form.options)))
        writer = TurnWriter(self.tokenizer, form, seed, self.context_size - len(tokens))
        return self._written(writer, tokens, read, lambda thought, action: None)

    def _meant_to_go_on(self, dialogue: Dialogue, form: StepForm, tokens: list[int]) -> bool:
        """A model is trained to make several calls in one turn, and a step has only the first.

        Given that one's result, a small model would answer as if it had them all.
        """
        last = dialogue.turns[-1] if dialogue.turns else None
        went_well = last and last.call and not last.result.startswith(("Error", "Refused"))
        closing = self.tokenizer.guide.tokenize_str(CLOSING, parse_special=True)
        if not (went_well and form.options.verbs == form.options.listed and closing[0] in tokens):
            return False
        end = len(tokens) - tokens[::-1].index(closing[0])
        return len(closing) == 1 and not self.tokenizer.ends_turn(
            int(self._cache.logits_after(tokens[:end]).argmax())
        )

    def _written(
        self, writer: FreeWriter, tokens: list[int], read: int, on_text: Callable[[str, str], None]
    ) -> Decision:
        while not writer.done:
            so_far = tokens + writer.tokens
            writer.advance(self._cache.logits_after(so_far, self._draft(so_far)))
            on_text(*writer.text())
        return writer.decision(read)

    def sample(
        self, prompt: Prompt, form: StepForm, seeds: Sequence[int]
    ) -> Generator[tuple[int, Decision], None, None]:
        """The samples share the prompt's cache, and as many as fit are decoded in one batch."""
        if not self.context.forks:
            for number, seed in enumerate(seeds):
                yield number, self.complete(prompt, form, seed, lambda thought, action: None)
            return
        tokens = self.tokenizer.encode(prompt)
        waiting = {n: self._writer(form, seed, form.reserve) for n, seed in enumerate(seeds)}
        opening = list(waiting[0].tokens)
        read = self._begin_step(prompt, tokens)
        first_logits = self._cache.logits_after(tokens + opening)
        width = min(self.context.forks, max(1, (self.context_size - len(tokens)) // form.reserve))
        free = list(range(width, 0, -1))
        live: dict[int, tuple[int, FreeWriter]] = {}
        logits: dict[int, Logits] = {}
        try:
            while waiting or live:
                while waiting and free:
                    sequence, number = free.pop(), min(waiting)
                    self.context.fork(sequence)
                    live[sequence], logits[sequence] = (number, waiting.pop(number)), first_logits
                spans = []
                for sequence, (number, writer) in list(live.items()):
                    fed = len(writer.tokens)
                    if not writer.done:
                        writer.advance(logits[sequence])
                    if not writer.done:
                        spans.append(Span(writer.tokens[fed:], len(tokens) + fed, sequence))
                        continue
                    self.context.rewind(0, sequence)
                    del live[sequence]
                    free.append(sequence)
                    yield number, writer.decision(read)
                    read = 0
                rows = self.context.read(spans)
                logits = {span.sequence: row for span, row in zip(spans, rows, strict=True)}
        finally:
            for sequence in live:
                self.context.rewind(0, sequence)

    def _writer(self, form: StepForm, seed: int, limit: int) -> FreeWriter:
        kind = FreeWriter if form.grammar == "off" else ConstrainedWriter
        return kind(self.tokenizer, form, seed, limit)

    def _begin_step(self, prompt: Prompt, tokens: list[int]) -> int:
        return self._cache.begin_step(self.tokenizer.prefix(prompt), tokens, not prompt.transcript)

    def _draft(self, tokens: list[int]) -> list[int]:
        """A step mostly quotes its prompt: a passage, a tool's name or an example's words."""
        if not (self._drafts and 0 < (unread := self._cache.unread(tokens)) < ROWS):
            return []
        room = min(ROWS - unread, self.context_size - len(tokens))
        return draft(tokens, tokens, room, _LEAST_MATCH)
