"""A page, whatever format it came from."""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from operator import itemgetter
from urllib.parse import quote

LONGEST_HEADING = 200
LEAD_SENTENCES = 10
"""How much of a page with no sections counts as its lead."""
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SLIDES = (".pptx", ".pptm", ".ppsx", ".odp")

_ACCENT = re.compile("[\u0300-\u036f]")
WORD = re.compile(r"[^\W_]+")
_EXTENSION = re.compile(r"(?<=.)\.[a-zA-Z]\w{0,8}$")
_QUALIFIER = re.compile(r" \([^()]*\)$")


@dataclass(frozen=True)
class Page:
    """An article, a redirect to another title, or a disambiguation page with `candidates`.

    `sections` holds each heading with the position of its first sentence, and `links` each link's
    text with its target. Run folders hash the repr, so these and all later fields stay out of it.
    """

    title: str
    sentences: tuple[str, ...] = ()
    redirect: str | None = None
    candidates: tuple[str, ...] = ()
    sections: tuple[tuple[str, int], ...] = field(default=(), repr=False)
    links: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    language: str = field(default="", repr=False, compare=False)
    laid_out: bool = field(default=False, repr=False)
    """Its headings and its separate lines come from markup, so a passage shows them."""
    file_name: str = field(default="", repr=False, compare=False)
    """Only a person's own document has one. It is searchable."""
    source: str = field(default="", repr=False, compare=False)
    """The path of the file that it came from, if that is known."""
    places: tuple[int, ...] = field(default=(), repr=False, compare=False)
    """Each sentence's line, page or slide in that file, or 0. One number stands for them all.

    It is negative if the sentence was read by OCR. In a workbook, it is 1 within a sheet.
    """
    paragraphs: tuple[int, ...] = field(default=(), repr=False, compare=False)
    """The position of the first sentence of each paragraph, item or row, if that is known."""
    items: tuple[int, ...] = field(default=(), repr=False, compare=False)
    """Those of the `paragraphs` that markup puts in a list. A bullet is not part of the text."""
    dropped: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """The templates that gave no text. A build counts them, and no index keeps them."""
    folder: str = field(default="", repr=False, compare=False)
    """A document's folders, from the one that was indexed down. They are searchable."""
    likeness: str = field(default="", repr=False, compare=False)
    """A hash that a document shares with its identical copies."""
    section: int = field(default=0, repr=False, compare=False)
    """Its number from 1, if it is one section of a long document."""
    copies: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """The paths of its identical copies. Only a search fills this in."""

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    @property
    def searchable(self) -> list[str]:
        name = f"{self.folder} {stem(self.shown_name)}"
        return [self.title, name, *(heading for heading, _ in self.sections), *self.sentences]

    @property
    def shown_name(self) -> str:
        """Its file's name, if that says more than its title."""
        return "" if stem(self.file_name) in self.title else self.file_name

    def with_copies(self, sources: Iterable[str]) -> "Page":
        others = dict.fromkeys(one for one in (*self.copies, *sources) if one != self.source)
        return replace(self, copies=tuple(others))

    def source_of(self, sentence: int) -> str | None:
        """`notes/trip.md:12` or `lease.pdf#page=3`, as editors and browsers take them."""
        if not self.places:
            return self.source or None
        place = self.places[min(sentence, len(self.places) - 1)]
        name, ocr = self.file_name.lower(), " (OCR)" if place < 0 else ""
        if not place:
            return self.source
        if name.endswith(WORKBOOKS):
            sheets = [heading for heading, start in self.sections if start <= sentence]
            return f"{self.source}#sheet={quote(sheets[-1])}" if sheets else self.source
        if name.endswith(SLIDES):
            return f"{self.source}#slide={place}"
        if name.endswith((".pdf", ".tif", ".tiff")):
            return f"{self.source}#page={abs(place)}{ocr}"
        return self.source + (ocr or f":{place}")

    def heading_of(self, sentence: int) -> str:
        """Headings that follow each other with no text between them are given together."""
        stop = bisect_right(self.sections, sentence, key=itemgetter(1)) if self.laid_out else 0
        latest = self.sections[max(0, stop - 3) : stop]
        return ", ".join(name[:LONGEST_HEADING] for name, start in latest if start == latest[-1][1])

    def lead(self) -> "Page":
        """The page up to its first heading that follows some text."""
        starts = [start for _, start in self.sections if 0 < start < len(self.sentences)]
        sentences = self.sentences[: starts[0] if starts else LEAD_SENTENCES]
        text = " ".join(sentences)
        links = tuple(link for link in self.links if link[0] in text)
        return replace(self, sentences=sentences, sections=(), links=links)


def assemble(
    title: str,
    sections: Iterable[tuple[str, Iterable[str]]],
    links: Iterable[tuple[str, str]] = (),
    language: str = "",
    ambiguous: bool = False,
) -> Page:
    """A page from each section's heading and sentences. The lead's heading is empty."""
    sentences: list[str] = []
    starts = []
    for heading, section in sections:
        if heading := clean(heading):
            starts.append((heading, len(sentences)))
        sentences += section
    pairs = [(clean(text), clean(to.partition("#")[0].replace("_", " "))) for text, to in links]
    kept = tuple(dict.fromkeys(filter(all, pairs)))
    ambiguous = ambiguous or title.endswith("(disambiguation)")
    candidates = tuple(dict.fromkeys(target for _, target in kept)) if ambiguous else ()
    return Page(clean(title), tuple(sentences), None, candidates, tuple(starts), kept, language)


def stem(file_name: str) -> str:
    """Without its extension. The end of `Report 1.5` or `2024.03.05` is none."""
    return _EXTENSION.sub("", file_name)


def title_key(title: str) -> str:
    """Titles match whatever their case, accents, underscores or spacing."""
    letters = title.replace("_", " ").casefold()
    if not letters.isascii():
        letters = _ACCENT.sub("", unicodedata.normalize("NFKD", letters))
    return " ".join(letters.split())


def unqualified(title: str) -> str:
    """`Heat (1995 film)` is called `Heat`."""
    return _QUALIFIER.sub("", title)


def unescaped(title: str) -> str:
    """HotpotQA writes `Love &amp; Other Drugs`. Only whole entities count: `Law&copy` stays."""
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), title)


def plain_words(text: str) -> list[str]:
    """The words alone, with no case, accents or punctuation."""
    return WORD.findall(title_key(text))


def name_key(title: str) -> str:
    """The words by which running text would mention the page."""
    return " ".join(plain_words(unqualified(title)))


def clean(text: str) -> str:
    """One line of valid Unicode."""
    if text.isprintable() and "  " not in text:  # As nearly all text is.
        return text.strip()
    return " ".join(text.encode(errors="replace").decode().split())
