"""One turn in a model's own format: free words, and perhaps then a call, held to the grammar."""

import json
import math
import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from localagent.core.calls import Call
from localagent.core.dialogue import NO_TOOL, answering, may_answer, tools_among
from localagent.core.policy import Decision
from localagent.llm.call_grammar import json_call_grammar
from localagent.llm.context import Logits
from localagent.llm.tool_template import OPENING
from localagent.llm.writer import ConstrainedWriter, log_probability

_NAMED = re.compile(rb'\s*\{"name": "[^"]+"')
_LIKELY_CALL, _LIKELY_TOOL = math.log(0.5), math.log(0.2)


class TurnWriter(ConstrainedWriter):
    def _open(self) -> None:
        self._tools, self._thought = tools_among(self._form.options), b""
        self._action_start, self._naming, self._has_ended = None, 0.0, False
        self._opening = self._tokenizer.guide.tokenize_str(OPENING, parse_special=True)
        if not may_answer(self._form.options):
            self._add(self._opening)
            self._begin_call()

    def advance(self, logits: Logits) -> None:
        if self._action_start is None:
            self._say(logits)
            return
        before, is_naming = self._log_probability, not _NAMED.match(self._bytes)
        super().advance(logits)
        self._naming += (self._log_probability - before) * is_naming

    def text(self) -> tuple[str, str]:
        written = self._bytes.decode(errors="ignore")
        if self._action_start is None:
            return "", answering(written.partition(OPENING)[0] + " [...]" * (not self._has_ended))
        thought = self._thought.decode(errors="ignore") if self._form.thought_tokens else ""
        with suppress(ValueError, RecursionError):
            written = str(Call(**json.loads(written)))
        return " ".join(thought.split()), written.strip()

    def decision(self, tokens_read: int) -> Decision:
        """The grammar turns a made-up tool into a real one, which the model finds unlikely."""
        is_forced = self._naming < _LIKELY_TOOL and may_answer(self._form.options)
        return replace(super().decision(tokens_read), made_up=NO_TOOL if is_forced else "")

    def _say(self, logits: Logits) -> None:
        left = logits.copy()
        while not self._may_say(token := self._pick(left), logits):
            left[token] = -np.inf
        self._weigh(token, logits)
        if self._tokenizer.ends_turn(token):
            self.done = self._has_ended = True
            return
        self._add([token])
        if [token] != self._opening and OPENING.encode() not in self._bytes:
            self.done |= len(self.tokens) >= 2 * self._form.action_tokens
        elif self._tools:
            self._begin_call()
        else:
            self.done = True

    def _may_say(self, token: int, logits: Logits) -> bool:
        if self._tokenizer.ends_turn(token):
            return bool(self._bytes.strip())
        if [token] == self._opening:
            # A reply can start in many ways, so a call must outweigh all of them together.
            is_likely = self._form.temperature or log_probability(token, logits) >= _LIKELY_CALL
            return bool(self._tools and is_likely)
        return not self._tokenizer.guide.is_special_token(token)

    def _begin_call(self) -> None:
        self._thought, self._bytes = self._bytes.partition(OPENING.encode())[0], b""
        self._action_start = len(self.tokens)
        self._follow(json_call_grammar(self._tools))

    def _is_calling(self) -> bool:
        return True
