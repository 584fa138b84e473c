"""The models that write no steps: a reranker, and AISO's T5 reader."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import llama_cpp as llama
import numpy as np

from localagent.core.episode import Reply
from localagent.core.errors import LocalAgentError
from localagent.core.language import UNANSWERABLE
from localagent.llm.adapter import Adapter
from localagent.llm.context import Context, Logits, Span
from localagent.llm.drafting import draft
from localagent.llm.header import read_header
from localagent.llm.memory import BATCH

_START, _GUESSED_TOKENS, _ANSWER_TOKENS = 0, 6, 24
_QUERY_TOKENS, _PASSAGE_TOKENS = 96, 256


class Reranker:
    """A cross-encoder, as convert_encoders.py lays it out."""

    def __init__(self, path: Path, threads: int | None = None, gpu_layers: int = -1) -> None:
        # Its heads are so narrow that flash attention halves the time on a CPU.
        flash = llama.LLAMA_FLASH_ATTN_TYPE_AUTO
        options = {"embeddings": True, "n_seq_max": 1, "flash_attn_type": flash}
        self._context = Context(path, None, BATCH, threads, gpu_layers, options)
        vocabulary = self._context.vocabulary
        is_bert = llama.llama_vocab_type(vocabulary) == llama.LLAMA_VOCAB_TYPE_WPM
        # BERT has other tokens for a passage, and RoBERTa a second separator before it.
        self._second_copy = llama.llama_vocab_n_tokens(vocabulary) // 2 if is_bert else 0
        self._between = [] if is_bert else [llama.llama_vocab_eos(vocabulary)]

    def __call__(self, query: str, passages: Sequence[str]) -> list[float]:
        """How well each passage answers the query, as log-odds: about -11 to 11.

        Each is read alone, so that its score does not depend on the others.
        """
        vocabulary, scores = self._context.vocabulary, []
        asked = _tokenise(vocabulary, query, _QUERY_TOKENS) + self._between
        for passage in passages:
            _, *tokens = _tokenise(vocabulary, passage, _PASSAGE_TOKENS)
            self._context.encode([Span(asked + [t + self._second_copy for t in tokens], 0)])
            scores.append(round(self._context.rank(), 2))
        return scores


class T5:
    def __init__(
        self, path: Path, adapter: Adapter | None, threads: int | None = None, gpu_layers: int = -1
    ) -> None:
        self.path, self.header = path, read_header(path)
        if self.header.metadata.get("general.architecture") != "t5":
            raise LocalAgentError(
                f"AISO reads with a T5 model, and {path.name} is not one. Leave out --model."
            )
        if adapter:
            adapter.require(path, self.header)
        lora = adapter.path if adapter else None
        self._context = Context(path, lora, BATCH, threads, gpu_layers, {"n_seq_max": 1})

    def __call__(self, prompt: str, choices: Sequence[str] = ()) -> Reply:
        """Choices are told apart by their first tokens."""
        tokens = self.tokenise(prompt)
        logits = self.begin(tokens).copy()
        if choices:
            chances = log_softmax(logits[[self.tokenise(choice)[0] for choice in choices]])
            return Reply(
                choices[int(chances.argmax())], 0.0, round(float(chances.max()), 3), len(tokens), 1
            )
        refusal = self.tokenise(UNANSWERABLE)[0]
        against, logits[refusal] = float(logits[refusal]), -np.inf
        in_favour = float(np.logaddexp.reduce(logits))
        text, written, rest = self.go_on(int(logits.argmax()), _ANSWER_TOKENS, tokens)
        doubt, chance = against - in_favour, float(logits.max()) - in_favour + rest
        return Reply(text, round(doubt, 3), round(chance, 3), len(tokens), written)

    def tokenise(self, text: str) -> list[int]:
        """At most one batch, and always with the end token."""
        return _tokenise(self._context.vocabulary, text, BATCH)

    def begin(self, tokens: list[int]) -> Logits:
        """Read a prompt. Returns the logits of the reply's first token."""
        self._context.clear()
        self._context.encode([Span(tokens, 0)])
        return self._context.read([Span([_START], 0)])[0]

    def go_on(self, first: int, limit: int, prompt: list[int]) -> tuple[str, int, float]:
        """The likeliest reply that starts with `first`: its text, its length in tokens, and the
        log-probability of all that follows `first`.

        Each call of the decoder reads the whole prompt's states again, which costs far more than
        a token does. A reply mostly quotes the prompt, so each call also checks a guess from there.
        """
        vocabulary, reply, log_probability = self._context.vocabulary, [first], 0.0

        def ended() -> bool:
            return llama.llama_vocab_is_eog(vocabulary, reply[-1]) or len(reply) > limit

        while not ended():
            fed = [reply[-1], *draft(reply, prompt, _GUESSED_TOKENS)]
            spans = [Span([token], len(reply) + offset) for offset, token in enumerate(fed)]
            for logits, guess in zip(self._context.read(spans), [*fed[1:], None], strict=True):
                reply.append(int(logits.argmax()))
                log_probability += float(log_softmax(logits)[reply[-1]])
                if reply[-1] != guess or ended():
                    break
            self._context.rewind(len(reply))
        text = b"".join(llama.llama_vocab_get_text(vocabulary, token) for token in reply[:-1])
        words = text.decode().replace("<unk>", "").replace("\u2581", " ").strip()
        return words, len(reply), log_probability


def log_softmax(logits: Logits) -> Logits:
    shifted = logits - logits.max()
    return np.asarray(shifted - np.log(np.exp(shifted).sum()))


def _tokenise(vocabulary: Any, text: str, limit: int) -> list[int]:
    data = text[: 20 * limit].encode(errors="replace")
    room = (llama.llama_token * (4 * len(data) + 8))()
    found = llama.llama_tokenize(vocabulary, data, len(data), room, len(room), True, False)
    tokens = list(room[:found])
    return tokens if found <= limit else tokens[: limit - 1] + tokens[-1:]
