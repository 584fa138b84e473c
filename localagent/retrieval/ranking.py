"""Search terms, and BM25 over a few texts in memory."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import tantivy

from localagent.retrieval.page import clean

NO_STEMMING = "none"
STEMMERS = {
    "arabic": "ar ara", "danish": "da dan", "dutch": "nl nld dut", "english": "en eng simple",
    "finnish": "fi fin", "french": "fr fra fre", "german": "de deu ger", "greek": "el ell gre",
    "hungarian": "hu hun", "italian": "it ita", "norwegian": "no nb nn nor nob nno",
    "portuguese": "pt por", "romanian": "ro ron rum", "russian": "ru rus", "spanish": "es spa",
    "swedish": "sv swe", "tamil": "ta tam", "turkish": "tr tur",
}  # fmt: skip
# Thai, Lao, kana, Chinese characters and Hangul: scripts in which spaces don't mark off the words.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+"
)


def stemmer_for(language: str) -> str:
    """From a name or a code, such as `German`, `de-AT` or `deu`. An unstated one is English."""
    code = re.split("[-_,]", language.strip().lower() or "en")[0]
    known = (name for name, codes in STEMMERS.items() if code in (name, *codes.split()))
    return next(known, NO_STEMMING)


@cache
def analyser(stemmer: str) -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    for step in (
        tantivy.Filter.remove_long(80),
        tantivy.Filter.lowercase(),
        tantivy.Filter.ascii_fold(),
        *([] if stemmer == NO_STEMMING else [tantivy.Filter.stemmer(stemmer)]),
    ):
        builder = builder.filter(step)
    return builder.build()


def spaced(text: str) -> str:
    """Text for the analyser. An unspaced script becomes its characters and their pairs."""
    if text.isascii():
        return text
    return _UNSPACED.sub(_characters_and_pairs, unicodedata.normalize("NFKC", text))


def _characters_and_pairs(match: re.Match[str]) -> str:
    run = match[0]
    return " ".join(["", *run, *(run[n : n + 2] for n in range(len(run) - 1)), ""])


def terms(text: str, stemmer: str = "english") -> list[str]:
    return analyser(stemmer).analyze(spaced(clean(text)))


class Ranker:
    """`length_penalty` is BM25's b: how far a short text is favoured over a long one."""

    def __init__(self, texts: Sequence[list[str]], length_penalty: float = 0.75) -> None:
        from rank_bm25 import BM25Plus

        documents = [text or [""] for text in texts]
        # Okapi's weights fall to zero or below for common terms. These stay positive.
        self._bm25 = BM25Plus(documents, k1=1.2, b=length_penalty, delta=0) if documents else None

    def best(self, query: list[str]) -> list[tuple[float, int]]:
        """The score and position of each text that matches, best first and earliest on a tie."""
        scores = self._bm25.get_scores(query) if self._bm25 else []
        matches = [(float(score), position) for position, score in enumerate(scores) if score > 0]
        return sorted(matches, key=lambda match: -match[0])
