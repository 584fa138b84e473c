"""What a model has read, so that each prompt costs only its new tokens.

Logits depend on how tokens are split into batches, so that split must depend on the task alone.
The fixed prefix is therefore always read in batches of its own, and an attempt's first step
forgets everything after it. Later steps reuse whatever the same attempt has read.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from operator import eq

from localagent.llm.context import Context, Logits, Span
from localagent.llm.memory import BATCH
from localagent.system.cache import Cache
from localagent.system.files import MEGABYTE, home

WORTH_KEEPING = 64
"""A prefix of this many tokens is kept on disk once read."""
_PREFIXES = Cache("prefixes", 2048 * MEGABYTE)
_STATE_FORMAT = 2
"""Part of each key. Raise it when the states on disk may no longer be trusted."""


class TokenCache:
    """`identity` names the weights and the build, which a state on disk must share."""

    def __init__(self, context: Context, identity: object) -> None:
        self._context, self._identity = context, identity
        self._prefix: list[int] = []
        self._tokens: list[int] = []
        self._logits: dict[int, Logits] = {}
        with suppress(OSError):  # A state holds the text that was read.
            (folder := home() / "cache" / _PREFIXES.name).mkdir(parents=True, exist_ok=True)
            folder.chmod(0o700)

    def begin_step(self, prefix: list[int], tokens: list[int], is_first: bool) -> int:
        """Cut the cache to what `tokens` may reuse. Returns how many are left to read."""
        held = max(len(prefix), 0 if is_first else in_common(self._tokens, tokens[:-1]))
        if prefix != self._prefix or not self._context.rewind(held):
            self._start_with(prefix)
            held = len(prefix)
        self._tokens, self._logits = tokens[:held], {}
        return len(tokens) - held

    def unread(self, tokens: list[int]) -> int:
        """How many must be read to know what follows them. After a right draft, none."""
        held = in_common(self._tokens, tokens)
        if held == len(tokens) and held in self._logits:
            return 0
        return max(1, len(tokens) - held)

    def logits_after(self, tokens: list[int], draft: Sequence[int] = ()) -> Logits:
        """A `draft` of the next tokens is read in the same batch, in case it proves right."""
        if unread := self.unread(tokens):
            held = len(tokens) - unread
            if held < len(self._tokens) and not self._context.rewind(held):
                self._context.clear()
                held, self._prefix = 0, []
            drafted = [Span([token], place) for place, token in enumerate(draft, len(tokens))]
            rows = self._context.read([Span(tokens[held:], held), *drafted])
            self._tokens, self._logits = [*tokens, *draft], dict(enumerate(rows, len(tokens)))
        return self._logits[len(tokens)]

    def _start_with(self, prefix: list[int]) -> None:
        """Its first batch is also kept alone, since prefixes often differ only in their tools."""
        held = in_common(prefix, self._prefix) // BATCH * BATCH
        self._prefix = []
        if not (held and self._context.rewind(held)):
            self._context.clear()
            held = 0
        ends = sorted(end for end in {min(BATCH, len(prefix)), len(prefix)} if end > held)
        for end in reversed(ends):
            if state := _PREFIXES.read((_STATE_FORMAT, self._identity, prefix[:end])):
                self._context.clear()
                held = end if self._context.restore(state) else 0
                break
        for end in ends:
            if end > held:
                self._context.read([Span(prefix[held:end], held)], logits=False)
                held = end
                if end >= WORTH_KEEPING:
                    _PREFIXES.write(
                        (_STATE_FORMAT, self._identity, prefix[:end]), self._context.save()
                    )
        self._prefix = prefix


def in_common(one: list[int], other: list[int]) -> int:
    """How many tokens both start with."""
    return sum(takewhile(bool, map(eq, one, other)))
