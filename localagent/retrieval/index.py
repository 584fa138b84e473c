"""The index, on disk or in memory: what it holds for each page, and how it ranks them."""

import json
import math
import os
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any, NamedTuple

import tantivy

from localagent.retrieval.identifiers import asked_identifiers, identifiers
from localagent.retrieval.page import LEAD_SENTENCES, Page, clean, name_key, plain_words, title_key
from localagent.retrieval.ranking import analyser, spaced
from localagent.retrieval.sections import MARK, is_long, without_copies
from localagent.retrieval.segments import Segments
from localagent.retrieval.spelling import respelt
from localagent.retrieval.store import MAX_QUERY_TERMS, QUESTION_WORDS, Store

ANALYSER = "localagent"
TITLE_WEIGHT = 0.1
"""On top of the title's words in the body."""
BROAD_TITLE_WEIGHT, HOLDING_WEIGHT = 0.4, 0.7
"""A broad search gives a page this share of each word's rarity for holding the word at all."""
NAME_WEIGHT = 1.0
"""For a page whose whole name is in the query: this share of its words' rarity."""
MENTION_WEIGHT = 0.3
"""For a page among the next best that a leading hit mentions: this share of the leader's score."""
LEADERS, FOLLOWERS = 2, 40
IDENTIFIER_WEIGHT = 0.5
"""For a document that holds an identifier of the query: this share of its rarity a character."""
COMMON = 0.1
"""A term in this share of the articles costs much time and says little."""
MAX_NAME_WORDS = 8
WRITER_HEAP, _LEAST_HEAP = 200_000_000, 15_000_000
_TIE = 1e-4
_SECTIONS_OF_ONE = 5000
_OF_A_DOCUMENT = ("folder", "likeness", "section", "paragraphs", "items")
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"))


def schema() -> tantivy.Schema:
    fields = tantivy.SchemaBuilder()
    for name, tokenizer in (
        ("key", "raw"),
        ("name", "raw"),
        ("title", ANALYSER),
        ("body", ANALYSER),
    ):
        fields.add_text_field(name, tokenizer_name=tokenizer, index_option="freq")
    for name, tokenizer in (("source", "raw"), ("marks", "whitespace")):
        fields.add_text_field(name, tokenizer_name=tokenizer, index_option="basic")
    fields.add_unsigned_field("number", fast=True)
    fields.add_bytes_field("page", stored=True)
    return fields.build()


def counts_of(page: Page) -> dict[str, int]:
    """What the page adds to the numbers on the card."""
    return {
        "articles": not (page.redirect or page.section),
        "redirects": bool(page.redirect),
        "ranked": not (page.redirect or is_long(page)),
        "entries": 1,
    }


def searchable(page: Page) -> dict[str, str]:
    """A document's `marks` are its identifiers and its likeness."""
    fields = {"key": title_key(page.title), "source": _as_term(page.source)}
    if page.redirect or is_long(page):
        return fields
    title, texts = respelt(page.title), page.searchable
    # Order does not count, and plain ASCII needs far less work.
    plain, other = ("\n".join(keep(str.isascii, texts)) for keep in (filter, filterfalse))
    if page.file_name:
        fields["marks"] = " ".join([f"={page.likeness}", *identifiers("\n".join(texts))])
    if page.section:
        title = title.rpartition(MARK)[2]
    return fields | {
        "name": name_key(title),
        "title": spaced(title),
        "body": f"{respelt(plain)} {spaced(respelt(other)) if other else ''}",
    }


def _as_term(path: str) -> str:
    """A path need not be valid Unicode. An archive's term is the start of its members' terms."""
    return os.fsencode(path + os.sep).decode("latin-1")


def stored(page: Page) -> bytes:
    """Two lines of JSON: what the page says, and where that came from. Only the first is hashed."""
    parts = page.title, page.sentences, page.redirect, page.candidates, page.sections, page.links
    content = _ENCODER.encode((*parts, page.laid_out, page.file_name))
    own = {name: getattr(page, name) for name in _OF_A_DOCUMENT if page.file_name}
    return f"{content}\n{json.dumps([page.source, page.places, *filter(None, [own])])}".encode()


def from_stored(data: bytes) -> Page:
    content, _, origin = data.partition(b"\n")
    title, sentences, redirect, candidates, sections, links, laid_out, file_name = json.loads(
        content
    )
    source, places, *rest = json.loads(origin)
    own: dict[str, Any] = dict(*rest)
    own |= {name: tuple(own.get(name, ())) for name in ("paragraphs", "items")}
    return Page(
        title,
        tuple(sentences),
        redirect,
        tuple(candidates),
        tuple(map(tuple, sections)),
        tuple(map(tuple, links)),
        laid_out=laid_out,
        file_name=file_name,
        source=source,
        places=tuple(places),
        **own,
    )


class Entry(NamedTuple):
    """A page as it is handed to tantivy. Any process can make it."""

    fields: dict[str, str]
    content: bytes
    counts: dict[str, int]


def entry(page: Page) -> Entry:
    return Entry(searchable(page), stored(page), counts_of(page))


def document(number: int, one: Entry) -> tantivy.Document:
    made = tantivy.Document()
    for name, text in one.fields.items():
        made.add_text(name, text)
    made.add_bytes("page", one.content)
    made.add_unsigned("number", number)
    return made


def writer_of(
    index: tantivy.Index, stemmer: str, heap: int = _LEAST_HEAP, threads: int = 1
) -> tantivy.IndexWriter:
    index.config_reader("manual")
    index.register_tokenizer(ANALYSER, analyser(stemmer))
    return index.writer(heap, threads)


def write_pages(
    pages: Iterable[tuple[int, Page]], stemmer: str, data: Path | None = None
) -> tantivy.Index:
    """Index numbered pages in one go, into the folder `data`, or else into memory."""
    index = tantivy.Index(schema(), str(data) if data else None)
    writer = writer_of(index, stemmer, WRITER_HEAP if data else _LEAST_HEAP)
    for number, page in pages:
        writer.add_document(document(number, entry(page)))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    return index


def phrases(text: str, limit: int | None = None) -> Iterator[str]:
    """Each run of words that could be a page's name, among the first `limit` words."""
    words = plain_words(text)[:limit]
    for start in range(len(words)):
        for stop in range(start + 1, min(start + MAX_NAME_WORDS, len(words)) + 1):
            yield " ".join(words[start:stop])


def _with_mentions_raised(hits: list[tuple[float, Page]]) -> list[tuple[float, Page]]:
    """A question often needs a page that it doesn't name, and that its best hit does."""
    leaders = [
        (score, f" {' '.join(plain_words(' '.join(page.sentences[:LEAD_SENTENCES])))} ")
        for score, page in hits[:LEADERS]
    ]
    for place, (score, page) in enumerate(hits[LEADERS:FOLLOWERS], LEADERS):
        name = f" {name_key(page.title)} "
        if bonus := max(
            (MENTION_WEIGHT * best for best, lead in leaders if name in lead), default=0
        ):
            hits[place] = min(round(score + bonus, 3), leaders[-1][0]), page
    return sorted(hits, key=lambda hit: -hit[0])


class Index(Store):
    def __init__(self, segments: Segments, card: dict[str, Any]) -> None:
        self.sha256, self.stemmer, self.articles = card["sha256"], card["stemmer"], card["ranked"]
        self.knows_files = card.get("knows_files", True)
        self.left_out: Callable[[Page], bool] = lambda page: False
        self._segments = segments
        self._count = lru_cache(100_000)(segments.frequency)

    def titled(self, key: str) -> list[Page]:
        return [page for _, page in self._best(self._term("key", key), 64)]

    def named(self, name: str) -> list[Page]:
        held = self._count("name", name)
        return [page for _, page in self._best(self._term("name", name), 8)] if held else []

    def spelt_like(self, key: str) -> list[Page]:
        for slips in (1, 2) if len(key) > 6 else (1,) if len(key) > 3 else ():
            query = tantivy.Query.fuzzy_term_query(self._segments.schema, "key", key, slips)
            if found := self._best(query, 20):
                return [page for _, page in found]
        return []

    def frequency(self, term: str) -> int:
        return min(self._count("body", term), self.articles)  # tantivy counts removed pages too.

    def ranked(
        self, query: str, limit: int, among: Store | None = None, broad: bool = False
    ) -> list[tuple[float, Page]]:
        whole = among or self
        words = [word for word in self.query_terms(query) if whole.frequency(word)]
        common = max(COMMON * whole.articles, 1000)
        telling = [w for w in words if whole.frequency(w) < common and w not in QUESTION_WORDS]
        words = telling if len(telling) >= 3 else words
        title_weight = BROAD_TITLE_WEIGHT if broad else TITLE_WEIGHT
        # Term queries, because tantivy's query parser rejects ordinary text such as `Ray's song`.
        clauses = [
            self._term(field, word, weight * self._segments.rescaling(field, word, among))
            for field, weight in (("body", 1.0), ("title", title_weight))
            for word in words
        ]
        for word in words if broad else ():
            bonus = HOLDING_WEIGHT * whole.rarity(word)
            clauses.append(tantivy.Query.const_score_query(self._term("body", word), bonus))
        for name in dict.fromkeys(phrases(respelt(clean(query)), MAX_QUERY_TERMS)):
            if count := self._count("name", name):
                bonus = NAME_WEIGHT * sum(map(whole.rarity, self.terms(name)))
                clauses.append(self._term("name", name, bonus / self._segments.weight(count)))
        if held := list(self._identifying(query, whole)):
            clauses.append(tantivy.Query.disjunction_max_query(held))
        either = tantivy.Query.boolean_query([(tantivy.Occur.Should, one) for one in clauses])
        hits = _with_mentions_raised(self._best(either, max(limit, FOLLOWERS), distinct=True))
        return [(score, self._with_copies(page)) for score, page in hits[:limit]]

    def coming_from(self, path: str) -> tantivy.Query:
        """Matches the pages of a file, and of its members if it is an archive."""
        terms = self._segments.starting_with("source", _as_term(path))
        return tantivy.Query.term_set_query(self._segments.schema, "source", terms)

    def count_from(self, path: str) -> int:
        return self._segments.count(self.coming_from(path))

    def pages_from(self, path: str | None) -> Iterator[Page]:
        """The file's pages, or with no path every page, in the order of reading."""
        query = self.coming_from(path) if path else tantivy.Query.all_query()
        found = [
            address for _, address in self._segments.search(query, self._segments.count(query) + 1)
        ]
        for _, address in sorted(zip(self._segments.numbers(found), found, strict=True)):
            yield self._segments.read(address, from_stored)

    def in_file(self, path: str, most: int) -> list[Page]:
        is_small = self.knows_files and self.count_from(path) <= most
        return [page for page in self.pages_from(path) if not page.section] if is_small else []

    def only_page(self) -> Page | None:
        pages = self.pages_from(None) if self.articles <= _SECTIONS_OF_ONE else ()
        whole = list(islice((page for page in pages if not page.section), 2))
        return whole[0] if len(whole) == 1 else None

    def is_dump(self, path: str) -> bool:
        found = self._segments.search(self.coming_from(path), 1) if self.knows_files else []
        return any(not self._segments.read(one, from_stored).file_name for _, one in found)

    def _identifying(self, query: str, whole: Store) -> Iterator[tantivy.Query]:
        for mark in sorted(asked_identifiers(query)) if self.knows_files else ():
            if count := self._count("marks", mark):
                bonus = IDENTIFIER_WEIGHT * len(mark) * math.log1p(whole.articles / count)
                yield tantivy.Query.const_score_query(self._term("marks", mark), bonus)

    def _with_copies(self, page: Page) -> Page:
        if not page.likeness or (count := self._count("marks", f"={page.likeness}")) < 2:
            return page
        alike = self._best(self._term("marks", f"={page.likeness}", 0.0), count)
        return page.with_copies(one.source for _, one in alike)

    def _term(self, field: str, text: str, weight: float = 1.0) -> tantivy.Query:
        query = tantivy.Query.term_query(self._segments.schema, field, text, "freq")
        return tantivy.Query.boost_query(query, weight)

    def _best(
        self, query: tantivy.Query, limit: int, distinct: bool = False
    ) -> list[tuple[float, Page]]:
        """With `distinct`, identical copies take one place."""
        wanted = limit
        while True:
            found = self._top(query, wanted)
            pages = ((score, self._segments.read(one, from_stored)) for score, one in found)
            hits: Iterable[tuple[float, Page]] = (h for h in pages if not self.left_out(h[1]))
            best = list(islice(without_copies(hits) if distinct else hits, limit))
            if len(best) == limit or len(found) < wanted:
                return best
            wanted *= 4

    def _top(self, query: tantivy.Query, limit: int) -> list[tuple[float, tantivy.DocAddress]]:
        """Ties go to the page that was read first.

        tantivy's own order for them, and the last bits of a score, vary from build to build.
        """
        reach = limit + 8
        hits = self._segments.search(query, reach)
        while len(hits) == reach and hits[limit - 1][0] - hits[-1][0] < _TIE:
            hits = self._segments.search(query, reach := reach * 8)
        numbers = self._segments.numbers([address for _, address in hits])
        level, order = float("inf"), []
        for (score, address), number in zip(hits, numbers, strict=True):
            level = level if level - score < _TIE else score
            order.append((-level, number, address))
        order.sort(key=lambda hit: hit[:2])
        return [(round(-level, 3), address) for level, _, address in order[:limit]]
