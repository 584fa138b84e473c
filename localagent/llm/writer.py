"""One step being written, token by token. A writer never touches the model: it is given logits."""

import string

import llguidance
import numpy as np

from localagent.core.errors import LocalAgentError
from localagent.core.language import StepForm
from localagent.core.policy import Decision
from localagent.llm.context import Logits
from localagent.llm.grammar import step_grammar
from localagent.llm.tokenizer import Tokenizer

_CHARACTER_KINDS = (" ", string.digits, string.ascii_letters, string.punctuation)
_JSON_CLOSERS = '"}]),0'  # The quote comes first, since a string would take any of the others.


class FreeWriter:
    """Writes anything after the first label, until the action's line or the budget ends."""

    def __init__(self, tokenizer: Tokenizer, form: StepForm, seed: int, limit: int) -> None:
        self._tokenizer, self._form, self._limit = tokenizer, form, limit
        self._rng = np.random.default_rng(seed)
        self._bytes = b""
        self.tokens: list[int] = []
        self.done = False
        self._log_probability, self._cut_short = 0.0, False
        self._open()

    def advance(self, logits: Logits) -> None:
        """Add one token, and any that it forces."""
        token = self._pick(logits)
        if self._tokenizer.ends_turn(token):
            self.done = True
            return
        self._weigh(token, logits)
        self._add([token])
        lines = [line for line in self._bytes.split(b"\n")[:-1] if line.strip()]
        self.done |= len(lines) > bool(self._form.thought_tokens)
        self.done |= len(self.tokens) >= self._form.thought_tokens + self._form.action_tokens

    def text(self) -> tuple[str, str]:
        """The thought and the action so far."""
        labels = self._form.labels
        lines = [line for line in self._bytes.decode(errors="ignore").split("\n") if line.strip()]
        thought = lines.pop(0) if self._form.thought_tokens and lines else ""
        return _unlabelled(thought, labels.thought), _unlabelled("".join(lines[:1]), labels.action)

    def decision(self, tokens_read: int) -> Decision:
        chance = round(self._log_probability, 2)
        return Decision(*self.text(), tokens_read, len(self.tokens), chance, self._cut_short)

    def _weigh(self, token: int, logits: Logits) -> None:
        self._log_probability += log_probability(token, logits)

    def _open(self) -> None:
        labels = self._form.labels
        label = labels.thought if self._form.thought_tokens else labels.action
        self._add(list(self._tokenizer.plain(label.rstrip())))

    def _add(self, tokens: list[int]) -> None:
        self.tokens += tokens
        guide = self._tokenizer.guide
        self._bytes += guide.decode_bytes([t for t in tokens if not guide.is_special_token(t)])
        self.done |= len(self.tokens) >= self._limit

    def _pick(self, logits: Logits) -> int:
        if not self._form.temperature:
            return int(logits.argmax())
        weights = np.exp((logits - logits.max()) / self._form.temperature)
        totals = np.cumsum(weights, dtype=np.float64)
        return int(np.searchsorted(totals, self._rng.random() * totals[-1], side="right"))


class ConstrainedWriter(FreeWriter):
    """Writes only what the step's grammar allows."""

    def _open(self) -> None:
        self._action_start: int | None = None if self._form.thought_tokens else 0
        self._follow(step_grammar(self._form))

    def _follow(self, grammar: str) -> None:
        self._matcher = llguidance.LLMatcher(self._tokenizer.guide, grammar, log_level=0)
        self._commit([])

    def advance(self, logits: Logits) -> None:
        token = self._closer()
        if token is None:
            token = self._pick(logits)
        elif self._is_calling():
            wished = self._tokenizer.guide.decode_bytes([int(logits.argmax())])
            self._cut_short |= not wished.startswith(self._tokenizer.guide.decode_bytes([token]))
        if self._form.is_reply and self._tokenizer.ends_turn(token):
            token = self._tokenizer.plain("\n")[0]
        # The model's own pick is usually legal, and checking it costs far less than a mask.
        # Drawing again under the mask gives the same distribution as masking first.
        if not self._allows(token):
            bits = np.frombuffer(self._matcher.compute_bitmask(), np.uint8)
            allowed = np.unpackbits(bits, bitorder="little")[: len(logits)]
            token = self._pick(np.where(allowed, logits, np.float32("-inf")))
        self._weigh(token, logits)
        self._commit([token])

    def _allows(self, token: int) -> bool:
        return not self._tokenizer.guide.is_special_token(token) and bool(
            self._matcher.validate_tokens([token])
        )

    def _commit(self, tokens: list[int]) -> None:
        self._matcher.consume_tokens(tokens)
        forced = self._matcher.compute_ff_tokens()
        self._matcher.consume_tokens(forced)
        if self._matcher.is_error():  # llguidance raises nothing by itself.
            cause = self._matcher.get_error().strip().partition("\n")[0]
            raise LocalAgentError(
                f"The actions on offer make no usable grammar ({cause}). Mend the verbs' patterns."
            )
        self._add(tokens + forced)
        if self._action_start is None and b"\n" in self._bytes:
            self._action_start = len(self.tokens)
        self.done |= self._matcher.is_accepting()

    def _closer(self) -> int | None:
        """Past a cap, the token that ends the thought or the argument, as soon as one is legal."""
        closers = ["\n"]
        if self._action_start is None:
            if len(self.tokens) < self._form.thought_tokens + self._label_tokens:
                return None
        elif len(self.tokens) - self._action_start < self._form.action_tokens:
            return None
        elif self._is_calling():
            closers += _JSON_CLOSERS
        else:
            parts = (part for verb in self._form.options.verbs for part in verb.parts[1:])
            closers += [part for part in parts if isinstance(part, str)]
            # A pattern such as `[a-z]+ [0-9]+` moves on only at another kind of character.
            last = self._bytes[-1:].decode("latin-1")
            closers += [char for kind in _CHARACTER_KINDS if last not in kind for char in kind]
        tokens = (self._tokenizer.plain(closer)[0] for closer in closers)
        return next((token for token in tokens if self._allows(token)), None)

    def _is_calling(self) -> bool:
        name = self.text()[1].partition("(")[0]
        return any(verb.schema and verb.name == name for verb in self._form.options.verbs)

    @property
    def _label_tokens(self) -> int:
        return len(self._tokenizer.plain(self._form.labels.thought.rstrip()))


def log_probability(token: int, logits: Logits) -> float:
    top = logits.max()
    return float(logits[token] - top - np.log(np.exp(logits - top).sum()))


def _unlabelled(line: str, label: str) -> str:
    line, label = line.strip(), label.strip()
    return "" if label.startswith(line) else line.removeprefix(label).strip()
