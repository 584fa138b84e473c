"""Pages from rows: a title and a text, HotpotQA's paragraphs, or FEVER's wiki pages."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.core.records import Record, read_records
from localagent.retrieval.page import Page, Skipped, clean, split_sentences

_TEXT_KEYS = ("text", "contents", "content", "body", "sentences")
_FEVER_SIGNS = {
    "LRB": "(",
    "RRB": ")",
    "LSB": "[",
    "RSB": "]",
    "LCB": "{",
    "RCB": "}",
    "COLON": ":",
}
_FEVER_SIGN = re.compile(f"-({'|'.join(_FEVER_SIGNS)})-")
_FEVER_QUOTE = re.compile(r"`` ?| ?''")
_FEVER_SPACE = re.compile(r" (?=[,.;:!?)\]]( |$)|'s\b|n't\b)|(?<=[(\[]) ")


def read_rows(path: Path) -> Iterator[Page | Skipped]:
    for number, (where, row) in enumerate(read_records(path, "corpus", _TEXT_KEYS), 1):
        try:
            if "context" in row:
                yield from _hotpotqa_paragraphs(row["context"])
            elif "lines" in row:
                yield _fever_page(row)
            else:
                yield _plain_page(row, f"{path.stem} {number}")
        except (TypeError, ValueError, KeyError, AttributeError, StopIteration):
            raise LocalAgentError(
                f"{where} is not a page. Give each row a `title` and a `text`, both as text."
            ) from None


def fever_title(identifier: str) -> str:
    return unicodedata.normalize("NFC", clean(_restore(identifier).replace("_", " ")))


def _plain_page(row: Record, untitled: str) -> Page:
    title = clean(
        str(next((row[k] for k in ("title", "id") if row.get(k) not in (None, "")), untitled))
    )
    if row.get("redirect"):
        return Page(title, redirect=clean(row["redirect"]))
    text = next(row[key] for key in _TEXT_KEYS if key in row) or ""
    return Page(title, tuple(map(clean, text)) if isinstance(text, list) else split_sentences(text))


def _hotpotqa_paragraphs(context: Any) -> Iterator[Page]:
    if isinstance(context, dict):
        context = zip(context["title"], context["sentences"], strict=True)
    for title, sentences in context:
        yield Page(clean(title), tuple(map(clean, sentences)))


def _fever_page(row: Record) -> Page:
    lines = ([*line.split("\t"), ""][1] for line in row["lines"].split("\n"))
    texts = (_FEVER_QUOTE.sub('"', _restore(line)) for line in lines)
    sentences = (clean(_FEVER_SPACE.sub("", text)) for text in texts)
    return Page(fever_title(row["id"]), tuple(sentence for sentence in sentences if sentence))


def _restore(text: str) -> str:
    return _FEVER_SIGN.sub(lambda sign: _FEVER_SIGNS[sign[1]], text)
