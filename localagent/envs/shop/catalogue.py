"""A shop's products, in a BM25 index."""

import json
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import tantivy

from localagent.core.errors import LocalAgentError
from localagent.envs.shop.products import Product, ShopFiles, find_files, read_products
from localagent.retrieval.index import ANALYSER
from localagent.retrieval.ranking import analyser, spaced, terms
from localagent.retrieval.store import MAX_QUERY_TERMS
from localagent.system.files import MEGABYTE, atomic, bundled, home

MAX_IN_MEMORY = 50 * MEGABYTE
_FORMAT = 1


class Catalogue:
    """A small shop is indexed in memory. A large one is indexed once, in the cache folder."""

    def __init__(self, files: ShopFiles) -> None:
        self.name, self.sha256 = str(files.products), files.sha256()
        if files.products.stat().st_size <= MAX_IN_MEMORY:
            index = _build(files, None)
        else:
            index = _kept(files, home() / "cache" / "shops" / f"{_FORMAT}-{self.sha256[:24]}")
        self._schema, self._searcher = index.schema, index.searcher()

    def search(self, query: str, limit: int) -> list[Product]:
        words = list(dict.fromkeys(terms(query)))[:MAX_QUERY_TERMS]
        clauses = [(tantivy.Occur.Should, self._term("body", word)) for word in words]
        return self._best(tantivy.Query.boolean_query(clauses), limit) if words else []

    def requested(self, human: bool) -> list[Product]:
        """The products that have a template instruction, or with `human` one by a person."""
        query = self._term("request", "human" if human else "template")
        return self._best(query, self._searcher.search(query, 1).count or 1)  # type: ignore[attr-defined]

    def _term(self, field: str, word: str) -> tantivy.Query:
        return tantivy.Query.term_query(self._schema, field, word, "freq")

    def _best(self, query: tantivy.Query, limit: int) -> list[Product]:
        hits = self._searcher.search(query, limit, count=False).hits
        found = [
            (-round(score, 3), Product(**json.loads(self._searcher.doc(address)["product"][0])))
            for score, address in hits
        ]
        return [product for _, product in sorted(found, key=lambda hit: (hit[0], hit[1].id))]


def open_catalogue(data: str | Path | None) -> Catalogue:
    """With no `data`, the sample shop. The last one opened is kept until its files change."""
    files = find_files(Path(data or bundled("environments", "shop/products.jsonl")).absolute())
    return _opened(files, tuple(p.stat().st_mtime_ns for p in vars(files).values() if p))


@lru_cache(maxsize=1)
def _opened(files: ShopFiles, times: Any) -> Catalogue:
    return Catalogue(files)


def _kept(files: ShopFiles, folder: Path) -> tantivy.Index:
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        try:
            if not folder.exists():
                with atomic(folder) as draft:
                    draft.mkdir()
                    _build(files, str(draft))
            return tantivy.Index.open(str(folder))
        except ValueError as error:  # tantivy reports every failure this way.
            raise LocalAgentError(
                f"The shop's index at {folder} is damaged, or the disk is full ({error}). "
                "Delete that folder, and run the command again."
            ) from None


def _build(files: ShopFiles, folder: str | None) -> tantivy.Index:
    fields = tantivy.SchemaBuilder()
    fields.add_text_field("body", tokenizer_name=ANALYSER, index_option="freq")
    fields.add_text_field("request", tokenizer_name="raw", index_option="freq")
    fields.add_bytes_field("product", stored=True)
    index = tantivy.Index(fields.build(), folder)
    index.register_tokenizer(ANALYSER, analyser("english"))
    writer = index.writer(100_000_000, 1)  # One thread, so that ties fall the same way each time.
    for product in read_products(files):
        requests = {"template": product.request, "human": product.human_requests}
        kinds = [kind for kind, asked in requests.items() if asked]
        document = tantivy.Document(body=spaced(product.searchable), request=kinds)
        document.add_bytes("product", json.dumps(asdict(product)).encode())
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    return index
