"""The one tokenisation, for running and for teaching alike."""

import warnings
from functools import lru_cache
from typing import Any

import llama_cpp as llama
from llguidance.llamacpp import lltokenizer_from_vocab

from localagent.core.language import Prompt
from localagent.llm.chat import chat_frame


class Tokenizer:
    def __init__(self, vocabulary: Any, template: str | None) -> None:
        self._vocabulary = vocabulary
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # One a token.
            self.guide = lltokenizer_from_vocab(vocabulary)
        start, end = llama.llama_vocab_bos(vocabulary), llama.llama_vocab_eos(vocabulary)
        self.start: int = start
        self.frame = frame = chat_frame(template, self._spelling(start), self._spelling(end))
        self._before, self._between, self._after = (
            self.guide.tokenize_str(text, parse_special=True) if text else []
            for text in (frame.before, frame.between, frame.after)
        )
        wants_start = llama.llama_vocab_get_add_bos(vocabulary) or self._before[:1] == [start]
        while self._before[:1] == [start]:
            self._before.pop(0)
        self._before[:0] = [start] if wants_start else []
        self.plain = lru_cache(maxsize=2048)(self._plain)

    def _plain(self, text: str) -> tuple[int, ...]:
        """Tokens for text that stays text, even where it spells a special token."""
        text = text.encode(errors="replace").decode()
        tokens = self.guide.tokenize_str(text, parse_special=False) if text else []
        special = next((token for token in tokens if self.guide.is_special_token(token)), None)
        mark = "" if special is None else self._spelling(special)
        if len(mark) < 2 or mark not in text:
            return tuple(tokens)
        # llama.cpp matches added tokens such as <think> whatever it is told, so split them.
        pieces = text.split(mark)
        pieces = [
            (mark[1:] if n > 0 else "") + piece + (mark[0] if n < len(pieces) - 1 else "")
            for n, piece in enumerate(pieces)
        ]
        return tuple(token for piece in pieces for token in self._plain(piece))

    def prefix(self, prompt: Prompt) -> list[int]:
        """The part of a prompt that is the same for every task."""
        return [*self._before, *self.plain(prompt.system), *self._between]

    def encode(self, prompt: Prompt) -> list[int]:
        transcript = (token for piece in prompt.transcript for token in self.plain(piece))
        return [*self.prefix(prompt), *self.plain(prompt.task), *self._after, *transcript]

    def ends_turn(self, token: int) -> bool:
        return bool(llama.llama_vocab_is_eog(self._vocabulary, token))

    def _spelling(self, token: int) -> str:
        if token < 0:
            return ""
        return str(llama.llama_vocab_get_text(self._vocabulary, token).decode(errors="replace"))
