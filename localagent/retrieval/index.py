"""The index on disk: a tantivy folder, and `index.json` beside its files."""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import tantivy

from localagent.core.download import Progress, quietly
from localagent.core.errors import LocalAgentError
from localagent.core.files import atomic, check_format, parse_json, read_text, write_json
from localagent.retrieval.page import Page, title_key
from localagent.retrieval.ranking import analyser

INDEX_FORMAT = 1
CARD = "index.json"
TITLE_BOOST = 0.5  # On top of the title's words in the body.
_ANALYSER = "localagent"
_MOST_TIES = 2000


def build_index(
    pages: Iterable[Page], out: Path, skipped: Counter[str], progress: Progress = quietly
) -> dict[str, Any]:
    """Build beside `out`, and swap it in only when whole. Returns the index's card."""
    out = out.resolve()
    if out.exists() and not (out / CARD).exists() and (out.is_file() or any(out.iterdir())):
        raise LocalAgentError(f"{out} exists and is not an index. Choose another --out.")
    previous = out.with_name(f".{out.name}.previous")
    with atomic(out) as draft:
        draft.mkdir()
        try:
            card = _write(pages, draft, progress) | {"skipped": dict(skipped)}
        except ValueError as error:  # tantivy reports every failure this way.
            raise LocalAgentError(
                f"Could not write {out} ({error}). Check the free space."
            ) from None
        if not card["articles"]:
            raise LocalAgentError("The sources hold no article. Give a dump or a file of pages.")
        write_json(draft / CARD, card)
        if out.exists():
            shutil.rmtree(previous, ignore_errors=True)
            out.rename(previous)
    shutil.rmtree(previous, ignore_errors=True)
    return card


def _write(pages: Iterable[Page], folder: Path, progress: Progress) -> dict[str, Any]:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("key", tokenizer_name="raw", index_option="basic")
    for field in ("title", "body"):
        schema.add_text_field(field, tokenizer_name=_ANALYSER, index_option="freq")
    schema.add_bytes_field("page", stored=True)
    index = tantivy.Index(schema.build(), str(folder))
    index.register_tokenizer(_ANALYSER, analyser())
    writer = index.writer(heap_size=256_000_000)
    digest, articles, redirects = hashlib.sha256(), 0, 0
    try:
        for page in pages:
            stored = json.dumps(vars(page), ensure_ascii=False).encode()
            digest.update(stored)
            document = tantivy.Document(key=title_key(page.title))
            document.add_bytes("page", stored)
            if page.redirect:
                redirects += 1
            else:
                articles += 1
                document.add_text("title", page.title)
                document.add_text("body", f"{page.title} {page.text}")
            writer.add_document(document)
            progress("Indexing pages", articles + redirects, None)
        writer.commit()
    finally:
        writer.wait_merging_threads()
    return {
        "format": INDEX_FORMAT,
        "articles": articles,
        "redirects": redirects,
        "sha256": digest.hexdigest(),
    }


class Index:
    def __init__(self, folder: Path) -> None:
        if not (folder / CARD).is_file():
            raise LocalAgentError(
                f"There is no index at {folder}. Build one: localagent index DUMP --out {folder}"
            )
        self._damaged = LocalAgentError(f"The index at {folder} is damaged. Build it again.")
        card = parse_json(read_text(folder / CARD, "index card"), folder / CARD)
        try:
            check_format(card["format"], INDEX_FORMAT, folder)
            self.sha256: str = card["sha256"]
            index = tantivy.Index.open(str(folder))
            self._schema, self._searcher = index.schema, index.searcher()
        except (ValueError, KeyError, TypeError):
            raise self._damaged from None

    def titled(self, key: str) -> list[Page]:
        return [self._page(address) for _, address in self._hits(self._term("key", key), 64)]

    def ranked(self, query: list[str], limit: int) -> list[tuple[float, Page]]:
        # Term queries, because tantivy's query parser rejects ordinary text such as `Ray's song`.
        clauses = [
            (tantivy.Occur.Should, tantivy.Query.boost_query(self._term(field, term), weight))
            for term in query
            for field, weight in (("title", TITLE_BOOST), ("body", 1.0))
        ]
        search, reach = tantivy.Query.boolean_query(clauses), limit + 1
        hits = self._hits(search, reach)
        # Ties come back in an order that varies by build, so fetch them all and sort by title.
        while len(hits) == reach < _MOST_TIES and hits[-1][0] == hits[limit - 1][0]:
            hits = self._hits(search, reach := reach * 4)
        kept = [hit for hit in hits if len(hits) <= limit or hit[0] >= hits[limit - 1][0]]
        pages = [(score, self._page(address)) for score, address in kept]
        return sorted(pages, key=lambda hit: (-hit[0], hit[1].title))[:limit]

    def _term(self, field: str, text: str) -> tantivy.Query:
        detail = "basic" if field == "key" else "freq"
        return tantivy.Query.term_query(self._schema, field, text, detail)

    def _hits(self, query: tantivy.Query, limit: int) -> list[tuple[float, tantivy.DocAddress]]:
        hits = self._searcher.search(query, limit, count=False).hits
        return [(round(score, 4), address) for score, address in hits]

    def _page(self, address: tantivy.DocAddress) -> Page:
        try:
            page = json.loads(self._searcher.doc(address)["page"][0])
        except ValueError:
            raise self._damaged from None
        return Page(
            page["title"], tuple(page["sentences"]), page["redirect"], tuple(page["candidates"])
        )
