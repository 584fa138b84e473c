"""A page, whatever format it came from."""

import re
import unicodedata
from dataclasses import dataclass

_BOUNDARY = re.compile(r"""(?<=[.!?])["')\]\u201d\u2019]*\s+(?=\S)|(?<=[\u3002\uff01\uff1f])""")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(])(?:(?:[^\W\d_]\.)+|(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Col|Lt|Capt|Rev|Gov|Sen|No"
    r"|Inc|Ltd|Co|Corp|Bros|vs|ca|approx|Ph\.D|Jan|Feb|Aug|Sept|Oct|Nov|Dec)\.)$"
)


@dataclass(frozen=True)
class Page:
    """An article, a redirect to another title, or a disambiguation page with `candidates`."""

    title: str
    sentences: tuple[str, ...] = ()
    redirect: str | None = None
    candidates: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


@dataclass(frozen=True)
class Skipped:
    """Stands in a reader's output for something that is not a usable page."""

    reason: str


def title_key(title: str) -> str:
    """Titles match whatever their case, accents, underscores or spacing."""
    letters = unicodedata.normalize("NFKD", title.replace("_", " ").casefold())
    return " ".join("".join(c for c in letters if not "\u0300" <= c <= "\u036f").split())


def clean(text: str) -> str:
    """One line of valid Unicode."""
    return " ".join(text.encode(errors="replace").decode().split())


def split_sentences(text: str) -> tuple[str, ...]:
    """A line break always ends a sentence. A full stop after `U.S.` or `Dr.` does not."""
    sentences = []
    for line in text.splitlines():
        start = 0
        for gap in _BOUNDARY.finditer(line):
            before = line[max(start, gap.start() - 16) : gap.start()]
            if not line[gap.end() : gap.end() + 1].islower() and not _ABBREVIATION.search(before):
                sentences.append(line[start : gap.end()])
                start = gap.end()
        sentences.append(line[start:])
    return tuple(sentence for sentence in map(clean, sentences) if sentence)
