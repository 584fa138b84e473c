"""A GGUF model that writes steps.

Logits depend on how tokens are split into batches, so that split must depend on the task alone.
The fixed prefix is therefore always read in batches of its own, and an attempt's first step
forgets everything after it. Later steps reuse whatever the same attempt has read.
"""

from collections.abc import Callable, Generator, Sequence
from itertools import takewhile
from operator import eq
from pathlib import Path

from localagent.core.errors import LocalAgentError
from localagent.core.language import Prompt, StepForm
from localagent.core.policy import Decision
from localagent.llm.adapter import Adapter
from localagent.llm.context import Context, Logits, Run
from localagent.llm.header import read_header
from localagent.llm.memory import BATCH, estimate_memory, physical_memory
from localagent.llm.tokenizer import Tokenizer
from localagent.llm.writer import ConstrainedWriter, FreeWriter
from localagent.system.cache import Cache
from localagent.system.download import readable_size
from localagent.system.files import MEGABYTE

WORTH_KEEPING = 64
"""A prefix of this many tokens is kept on disk once read."""
_PREFIXES = Cache("prefixes", 2048 * MEGABYTE)


class LlamaModel:
    def __init__(
        self,
        path: Path,
        adapter: Adapter | None = None,
        context_size: int | None = None,
        threads: int | None = None,
        gpu_layers: int = -1,
    ) -> None:
        self.path, self.header = path, read_header(path)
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
        self.context = Context(
            path, adapter.path if adapter else None, context_size, threads, gpu_layers
        )
        self.context_size = self.context.size
        template = self.header.metadata.get("tokenizer.chat_template")
        self.tokenizer = Tokenizer(self.context.vocabulary, template)
        self._prefix: list[int] = []
        self._cached: list[int] = []
        files = [*self.header.parts, *([adapter.path] if adapter else [])]
        versions = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]
        self._identity = self.header.fingerprint, versions, self.context.build

    def count(self, text: str | Prompt) -> int:
        return len(
            self.tokenizer.plain(text) if isinstance(text, str) else self.tokenizer.encode(text)
        )

    def complete(
        self, prompt: Prompt, form: StepForm, seed: int, on_text: Callable[[str, str], None]
    ) -> Decision:
        tokens = self.tokenizer.encode(prompt)
        writer = self._writer(form, seed, self.context_size - len(tokens))
        read = self._keep_shared(prompt, tokens)
        while not writer.done:
            writer.advance(self._read_to(tokens + writer.tokens))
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
        read = self._keep_shared(prompt, tokens)
        first_logits = self._read_to(tokens + opening)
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
                runs = []
                for sequence, (number, writer) in list(live.items()):
                    fed = len(writer.tokens)
                    if not writer.done:
                        writer.advance(logits[sequence])
                    if not writer.done:
                        runs.append(Run(writer.tokens[fed:], len(tokens) + fed, sequence))
                        continue
                    self.context.rewind(0, sequence)
                    del live[sequence]
                    free.append(sequence)
                    yield number, writer.decision(read)
                    read = 0
                rows = self.context.read(runs)
                logits = {run.sequence: row for run, row in zip(runs, rows, strict=True)}
        finally:
            for sequence in live:
                self.context.rewind(0, sequence)

    def _writer(self, form: StepForm, seed: int, limit: int) -> FreeWriter:
        kind = FreeWriter if form.grammar == "off" else ConstrainedWriter
        return kind(self.tokenizer, form, seed, limit)

    def _keep_shared(self, prompt: Prompt, tokens: list[int]) -> int:
        """Cut the cache to what `tokens` may reuse. Returns how many are left to read."""
        prefix = self.tokenizer.prefix(prompt)
        shared = len(prefix)
        if prompt.transcript:
            limit = min(len(self._cached), len(tokens) - 1)
            while shared < limit and self._cached[shared] == tokens[shared]:
                shared += 1
        if prefix != self._prefix or not self.context.rewind(shared):
            self._start_with(prefix)
            shared = len(prefix)
        self._cached = tokens[:shared]
        return len(tokens) - shared

    def _start_with(self, prefix: list[int]) -> None:
        """Whole batches that it shares with the last prefix stay, so the split is the same."""
        shared = sum(1 for _ in takewhile(bool, map(eq, prefix, self._prefix))) // BATCH * BATCH
        self._prefix, key, long = [], (self._identity, prefix), len(prefix) >= WORTH_KEEPING
        if long and (state := _PREFIXES.read(key)):
            self.context.clear()
            if self.context.restore(state):
                self._prefix = prefix
                return
            shared = 0
        if not (shared and self.context.rewind(shared)):
            self.context.clear()
            shared = 0
        self.context.read([Run(prefix[shared:], shared)], logits=False)
        if long:
            _PREFIXES.write(key, self.context.save())
        self._prefix = prefix

    def _read_to(self, tokens: list[int]) -> Logits:
        (logits,) = self.context.read([Run(tokens[len(self._cached) :], len(self._cached))])
        self._cached = tokens
        return logits
