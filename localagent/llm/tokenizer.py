"""The one tokenisation, for running and for teaching alike."""

import warnings
from functools import lru_cache
from itertools import groupby
from typing import Any

import llama_cpp as llama
from llguidance.llamacpp import lltokenizer_from_vocab

from localagent.core.dialogue import Dialogue
from localagent.core.language import Prompt
from localagent.llm.chat import chat_frame
from localagent.llm.tool_template import rendered

_WEDGE = "\ua66e\ua66d"
"""Two rare letters. They split a special token's spelling while a template handles the text."""


class Tokenizer:
    def __init__(self, vocabulary: Any, template: str | None) -> None:
        self._vocabulary = vocabulary
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # One a token.
            self.guide = lltokenizer_from_vocab(vocabulary)
        start, end = llama.llama_vocab_bos(vocabulary), llama.llama_vocab_eos(vocabulary)
        self.start: int = start
        self.template, self._ends = template or "", (self._spelling(start), self._spelling(end))
        self.frame = frame = chat_frame(template, *self._ends)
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

    def encode_dialogue(self, dialogue: Dialogue) -> list[int]:
        """Only the template's own text may become special tokens."""
        text = rendered(self.template, dialogue, self._defused, *self._ends)
        tokens = [self.start] if self._before[:1] == [self.start] else []
        marked = self.guide.tokenize_str(text.removeprefix(self._ends[0]), parse_special=True)
        for is_special, run in groupby(marked, self.guide.is_special_token):
            part = list(run)
            spelt = "" if is_special else self.guide.decode_str(part)
            tokens += self.plain(spelt.replace(_WEDGE, "")) if _WEDGE in spelt else part
        return tokens

    def _defused(self, text: str) -> str:
        text = text.encode(errors="replace").decode()
        found = self.guide.tokenize_str(text, parse_special=True) if text else []
        for mark in {self._spelling(t) for t in found if self.guide.is_special_token(t)}:
            text = text.replace(mark, mark[:1] + _WEDGE + mark[1:]) if mark.strip()[1:] else text
        return text

    def ends_turn(self, token: int) -> bool:
        return bool(llama.llama_vocab_is_eog(self._vocabulary, token))

    def _spelling(self, token: int) -> str:
        if token < 0:
            return ""
        return str(llama.llama_vocab_get_text(self._vocabulary, token).decode(errors="replace"))
