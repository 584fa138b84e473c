"""A page, whatever format it came from."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

LEAD_SENTENCES = 10
"""How much of a page with no sections counts as its lead."""

_BOUNDARY = re.compile(
    r"""[.!?\u3002\uff01\uff1f](?:(?<=[.!?])["')\]\u201d\u2019]*\s+(?=\S)|(?<![.!?]))"""
)
_ABBREVIATION = re.compile(
    r"(?:^|[\s(])(?:(?:[^\W\d_]\.)+|(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Col|Lt|Capt|Rev|Gov|Sen|No"
    r"|Inc|Ltd|Co|Corp|Bros|vs|ca|approx|Ph\.D|Jan|Feb|Aug|Sept|Oct|Nov|Dec)\.)$"
)
_ACCENT = re.compile("[\u0300-\u036f]")
WORD = re.compile(r"[^\W_]+")
_QUALIFIER = re.compile(r" \([^()]*\)$")


@dataclass(frozen=True)
class Page:
    """An article, a redirect to another title, or a disambiguation page with `candidates`.

    `sections` holds each heading with the position of its first sentence, and `links` each link's
    text with its target. Run folders hash the repr, so these and `language` stay out of it.
    """

    title: str
    sentences: tuple[str, ...] = ()
    redirect: str | None = None
    candidates: tuple[str, ...] = ()
    sections: tuple[tuple[str, int], ...] = field(default=(), repr=False)
    links: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    language: str = field(default="", repr=False, compare=False)

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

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
    pairs = ((clean(text), clean(to.partition("#")[0].replace("_", " "))) for text, to in links)
    kept = tuple(dict.fromkeys(pair for pair in pairs if all(pair)))
    ambiguous = ambiguous or title.endswith("(disambiguation)")
    candidates = tuple(dict.fromkeys(target for _, target in kept)) if ambiguous else ()
    return Page(clean(title), tuple(sentences), None, candidates, tuple(starts), kept, language)


def title_key(title: str) -> str:
    """Titles match whatever their case, accents, underscores or spacing."""
    letters = title.replace("_", " ").casefold()
    if not letters.isascii():
        letters = _ACCENT.sub("", unicodedata.normalize("NFKD", letters))
    return " ".join(letters.split())


def unqualified(title: str) -> str:
    """`Heat (1995 film)` is called `Heat`."""
    return _QUALIFIER.sub("", title)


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


def split_sentences(text: str) -> tuple[str, ...]:
    """A line break always ends a sentence. A full stop after `U.S.` or `Dr.` does not."""
    sentences = []
    for line in text.splitlines():
        start = 0
        for gap in _BOUNDARY.finditer(line):
            stop, end = gap.start() + 1, gap.end()
            before = line[max(start, stop - 16) : stop]
            if not line[end : end + 1].islower() and not _ABBREVIATION.search(before):
                sentences.append(line[start:end])
                start = end
        sentences.append(line[start:])
    return tuple(filter(None, map(clean, sentences)))
