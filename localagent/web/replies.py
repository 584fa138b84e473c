"""An answer as the page keeps it, and as text for another program."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from localagent.core.episode import Step, Support
from localagent.questions.answer import Answer

PASSAGES_SHOWN, QUOTES_WRITTEN, QUOTES_KEPT = 3, 12, 500
_LONGEST_RESULT = 300
# A chat window draws Markdown, in which a document's own text could fetch a picture or run HTML.
_ACTIVE_MARKUP = re.compile(r"(\\*)(\](?=[(\[:])|<(?=[A-Za-z/!?]))")


def step_json(step: Step) -> dict[str, str]:
    result = step.observation[:_LONGEST_RESULT]
    return {"thought": step.thought, "action": step.action, "result": result}


def answer_json(answer: Answer) -> dict[str, Any]:
    return {
        "question": answer.question,
        "answer": answer.text,
        "confidence": answer.confidence,
        "guess": answer.guess,
        "working": answer.working,
        "is_verbatim": answer.is_verbatim,
        "quotes": [asdict(quote) for quote in answer.quotes[:QUOTES_KEPT]],
        "passages": [] if answer.quotes else [*map(asdict, answer.passages[:PASSAGES_SHOWN])],
    }


def as_text(answer: Answer) -> str:
    """The answer comes first, and a blank line ends it."""
    parts = [(answer.text or "I found no answer.").replace("\n", "  \n"), answer.working]
    if answer.guess:
        parts.append(f"Unverified guess: {answer.guess}")
    if answer.confidence is not None:
        parts.append(
            f"Confidence{' in the guess' if answer.guess else ''}: {answer.confidence:.0%}"
        )
    if answer.is_verbatim:
        sources = dict.fromkeys(map(_cited, answer.quotes))
        parts.append("\n".join(f"- {source}" for source in sources))
    elif answer.quotes:
        parts += _quoted(answer.quotes)
    elif answer.passages:
        parts += ["The closest passages:", *_quoted(answer.passages[:PASSAGES_SHOWN])]
    return inert("\n\n".join(filter(None, parts)))


def inert(text: str) -> str:
    return _ACTIVE_MARKUP.sub(r"\1\1\\\2", text)


def _quoted(quotes: Sequence[Support]) -> list[str]:
    lines = [f'> "{quote.text}" ({_cited(quote)})' for quote in quotes[:QUOTES_WRITTEN]]
    return [*lines, *([f"And {len(quotes) - len(lines):,} more."] if quotes[len(lines) :] else [])]


def _cited(quote: Support) -> str:
    source = quote.source and quote.source.encode(errors="replace").decode()
    return f"{quote.title}, {source}" if source else quote.title
