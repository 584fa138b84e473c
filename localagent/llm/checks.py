"""Whether a model suits localagent. The tokenizer's checks need no weights."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from localagent.core.actions import Verb, parse_action
from localagent.core.language import LanguageModel, Prompt, StepForm
from localagent.core.policy import Decision, Options
from localagent.llm.model import LlamaModel
from localagent.llm.tokenizer import Tokenizer
from localagent.llm.writer import ConstrainedWriter

SCRIPTS = {
    "Latin": 'The café\'s owner, Zoë, said "no" (twice) -- 3 < 4 & 50% of $1,200.',
    "Cyrillic": "Волга впадает в Каспийское море.",
    "Greek": "Η Αθήνα είναι πρωτεύουσα.",  # noqa: RUF001
    "Arabic": "القاهرة عاصمة مصر.",
    "Devanagari": "दिल्ली भारत की राजधानी है।",
    "Thai": "กรุงเทพเป็นเมืองหลวง",
    "Chinese and Japanese": "长江是最长的河。東京は首都です。",
    "Hangul": "서울은 수도입니다.",
    "emoji": "👩\u200d🔬 found 🧪 in 🇳🇿",
}
_FORM = StepForm(Options((Verb("search[{title}]"), Verb("finish[{answer}]"))), thought_tokens=8)
_PROMPT = Prompt("Answer the question. " * 20, "Which river passes Warsaw?")


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str


def tokenizer_checks(tokenizer: Tokenizer) -> Iterator[Check]:
    frame = tokenizer.frame
    yield Check("chat template", not frame.fault, frame.fault or "it renders")
    role = "it has one" if frame.system_role else "none, so instructions join the user's message"
    yield Check("system role", True, role)
    starts = tokenizer.prefix(_PROMPT)[:2].count(tokenizer.start)
    yield Check("start token", starts < 2, ("none wanted", "exactly one", "doubled")[starts])
    thinks = frame.after.rfind("<think>") > frame.after.rfind("</think>")
    tagged = dictated(tokenizer, "<think>", "finish[</think>]")
    clean = not thinks and "think>" not in "".join(tagged)
    yield Check("thinking tags", clean, "none is left open, or can be written")

    ends = [token for token in range(tokenizer.guide.vocab_size) if tokenizer.ends_turn(token)]
    marks = tokenizer.guide.decode_str(ends) + frame.after
    inert = not {*tokenizer.plain(marks)} & {*ends}
    whole = all(parse_action(_craving(tokenizer, end), _FORM.options.verbs) for end in ends[:8])
    detail = f"{len(ends)}, which neither cut a step short nor can be spelt by a page"
    yield Check("end tokens", inert and whole, detail)

    harmed = [name for name, text in SCRIPTS.items() if not _passes(tokenizer, text)]
    detail = f"harmed in: {', '.join(harmed)}" if harmed else f"whole in {len(SCRIPTS)} scripts"
    yield Check("thoughts and answers", not harmed, detail)


def dictated(tokenizer: Tokenizer, thought: str, action: str) -> tuple[str, str]:
    """What the writer makes of a model that wants to write this step, in its natural tokens."""
    guide, wanted = tokenizer.guide, f"Thought: {thought}\nAction: {action}\n"
    natural = tokenizer.plain(wanted)
    offsets = accumulate((len(guide.decode_bytes([token])) for token in natural), initial=0)
    token_at, budget = dict(zip(offsets, natural, strict=False)), len(natural) + 8
    form = replace(_FORM, thought_tokens=budget, action_tokens=budget)
    writer = ConstrainedWriter(tokenizer, form, 0, 3 * budget)
    while not writer.done:
        at, logits = len(guide.decode_bytes(writer.tokens)), np.zeros(guide.vocab_size, np.float32)
        rest = wanted.encode()[at : at + 16]
        logits[token_at[at] if at in token_at else guide.tokenize_bytes(rest or b"]")[0]] = 1
        writer.advance(logits)
    return writer.text()


def _passes(tokenizer: Tokenizer, text: str) -> bool:
    step = " ".join([text] * 6), f"finish[{text}]"
    return dictated(tokenizer, *step) == step


def _craving(tokenizer: Tokenizer, token: int) -> str:
    """The action of a model that always wants one token, and next to it a letter."""
    logits = np.zeros(tokenizer.guide.vocab_size, np.float32)
    logits[[tokenizer.plain("a")[0], token]] = 1, 2
    writer = ConstrainedWriter(tokenizer, replace(_FORM, action_tokens=8), 0, _FORM.reserve)
    while not writer.done:
        writer.advance(logits)
    return writer.text()[1]


def model_checks(model: LlamaModel) -> Iterator[Check]:
    """`model` must be freshly loaded."""
    formed, cold = step_check(model)
    yield formed
    _two_steps(model, replace(_PROMPT, task="Name a fruit."))
    same_prefix = _two_steps(model, _PROMPT)
    _two_steps(model, Prompt("Be brief.", "Name a colour."))
    alike = cold == same_prefix == _two_steps(model, _PROMPT)
    cache = "rewinds" if model.context.forks else "is recurrent, so samples are written in turn"
    yield Check(
        "warm against cold", alike, f"{'equal' if alike else 'other'} tokens; its cache {cache}"
    )


def step_check(model: LanguageModel) -> tuple[Check, list[Decision]]:
    """The one check that suits a model of any back end, and the steps that it wrote."""
    started = time.perf_counter()
    steps = _two_steps(model, _PROMPT)
    seconds = time.perf_counter() - started
    formed = all(parse_action(step.action, _FORM.options.verbs) for step in steps)
    return Check("well-formed steps", formed, f"two took {seconds:.1f} seconds"), steps


def _two_steps(model: LanguageModel, prompt: Prompt) -> list[Decision]:
    form, steps = replace(_FORM, action_tokens=8, temperature=1), []
    for seed in range(2):
        steps.append(step := model.complete(prompt, form, seed, lambda thought, action: None))
        own = f"Thought: {step.thought}\nAction: {step.action}\n"
        prompt = replace(prompt, transcript=(own, "Observation: Nothing matches.\n"))
    return steps
