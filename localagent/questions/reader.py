"""The reader: a T5 is shown a few sentences, and must answer in their words."""

import re
import unicodedata
from dataclasses import dataclass

from rapidfuzz import fuzz

from localagent.core.episode import Reply, Support
from localagent.core.language import Read
from localagent.questions.values import quantities_in
from localagent.retrieval.page import WORD, plain_words, unqualified
from localagent.retrieval.sections import MARK

WORDS_READ = 130
LEAST_CHANCE = 0.02
YES_OR_NO = ("yes", "no")
_CLOSE_ENOUGH = 75
_LONGEST_QUESTION, _LONGEST_SENTENCE = 500, 700


@dataclass(frozen=True)
class Wording:
    """How the reader is asked. `verdicts` are its replies to a claim, in the order of FEVER's."""

    question: str
    claim: str
    verdicts: tuple[str, str, str]
    adds_question_mark: bool
    least_chance: float
    """Of a sentence that is read for a question. Claims and lessons keep to `LEAST_CHANCE`."""


# Only the decoder is taught, so a claim is put in the terms of FLAN's own inference tasks.
WORDING = Wording(
    "{pages} Question: {text} Answer, or say unanswerable.",
    "Premise: {pages} Hypothesis: {text} Does the premise entail the hypothesis? "
    "Options: - yes - it is not possible to tell - no",
    (*YES_OR_NO, "it"),
    adds_question_mark=True,
    least_chance=0.005,
)


def prompt(text: str, sentences: list[Support], claim: bool, wording: Wording) -> str:
    pages: dict[str, str] = {}
    for sentence in sentences:
        opening = pages.get(sentence.title, f"{unqualified(sentence.title)}:")
        pages[sentence.title] = f"{opening} {sentence.text[:_LONGEST_SENTENCE]}"
    text = text[:_LONGEST_QUESTION]
    if wording.adds_question_mark and not claim and not text.endswith(("?", ".")):
        text += "?"
    form = wording.claim if claim else wording.question
    return spellable(form.format(pages=" ".join(pages.values()), text=text))


def spellable(text: str) -> str:
    """T5's vocabulary lacks most accented letters."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def grounded(reply: str, sentences: list[Support]) -> tuple[str, Support] | None:
    """The run of words closest to the reply, as a sentence or its title spells it."""
    wanted = plain_words(reply)
    best, found = float(_CLOSE_ENOUGH), None
    titles = [(s.title, s) for s in sentences if MARK not in s.title]
    texts = [*((s.text, s) for s in sentences), *titles]
    for text, sentence in texts if wanted else ():
        if re.search(rf"(?<!\w){re.escape(reply)}(?!\w)", text):
            return reply, sentence
    for text, sentence in texts if wanted else ():
        words = list(WORD.finditer(text))
        for length in range(max(1, len(wanted) - 1), len(wanted) + 3):
            for first, last in zip(words, words[length - 1 :], strict=False):
                span = text[first.start() : last.end()]
                if (ratio := fuzz.ratio(" ".join(plain_words(span)), " ".join(wanted))) > best:
                    best, found = ratio, (span, sentence)
    # A number that the reader counted for itself may be spelt like a word: `four` and `for`.
    return None if found and quantities_in(reply) and not quantities_in(found[0]) else found


def reply_to(
    text: str, sentences: list[Support], claim: bool, read: Read, wording: Wording = WORDING
) -> Reply:
    """A question gets its likeliest answer, however doubtful, and a claim one of `verdicts`."""
    return read(prompt(text, sentences, claim, wording), wording.verdicts if claim else ())
