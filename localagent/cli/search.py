"""`search`."""

import shutil
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from localagent.cli import options as shared
from localagent.cli.terminal import inert, say, say_json

if TYPE_CHECKING:
    from localagent.retrieval.corpus import Hit
    from localagent.retrieval.page import Page

_WIDEST, _COPIES_NAMED = 100, 10


@click.command()
@click.argument("query")
@shared.corpus_options
@click.option("--limit", type=click.IntRange(1, 1000), default=10, help="The most hits to show.")
@click.option("--full", is_flag=True, help="Show whole pages, through a pager.")
@shared.common_options
def search(
    query: str, index: tuple[Path, ...], corpus: Path | None, limit: int, full: bool, as_json: bool
) -> None:
    """Search your indexes, with no model. An exact title or redirect comes first."""
    from localagent.retrieval.corpus import Corpus, corpus_path
    from localagent.retrieval.snippets import named_by

    pages = Corpus(corpus_path(index, corpus, required=True), fresh=True)
    hits = pages.search(query, limit)
    if close := pages.suggest(query):
        say(f"Did you mean: {'; '.join(page.title for page in close)}?\n", err=as_json, fg="yellow")
    named = named_by(query, pages)
    rows = [_whole(hit) if full else _snippet(hit, hit.page.title in named) for hit in hits]
    if as_json:
        say_json(rows)
    elif not hits:
        say("No page matches.")
    elif full:
        lines = [
            line
            for h, row in zip(hits, rows, strict=True)
            for line in (*_head(row), "", *_article(h.page))
        ]
        click.echo_via_pager("\n".join(lines))
    else:
        for row in rows:
            click.echo("\n".join(_head(row)))
            say(f"{row['heading']}: {row['text']}\n" if row["heading"] else f"{row['text']}\n")


def _whole(hit: "Hit") -> dict[str, Any]:
    from localagent.retrieval.passages import joined

    return _row(hit, joined(hit.page.sentences, hit.page), 0) | {"heading": ""}


def _snippet(hit: "Hit", named: bool) -> dict[str, Any]:
    from localagent.retrieval.snippets import snippet

    shown = snippet(hit, named)
    return _row(hit, shown.text, shown.sentence)


def _row(hit: "Hit", text: str, sentence: int) -> dict[str, Any]:
    page = hit.page
    place = {"heading": page.heading_of(sentence), "source": page.source_of(sentence)}
    copies = {"copies": page.copies} if page.copies else {}
    return {"title": page.title, "text": text, "score": hit.score} | place | copies


def _head(row: dict[str, Any]) -> list[str]:
    title = click.style(inert(f"{row['title']} ({row['score']:.2f})"), bold=True)
    copies = row.get("copies", ())
    lines = [row["source"], *(f"Also in {path}" for path in copies[:_COPIES_NAMED])]
    if len(copies) > _COPIES_NAMED:
        lines.append(f"Also in {len(copies) - _COPIES_NAMED:,} more, which --json lists")
    return [title, *(click.style(inert(line), dim=True) for line in lines if line)]


def _article(page: "Page") -> Iterator[str]:
    """Each passage is a paragraph, and a list's or a table's lines stay apart."""
    from localagent.retrieval.passages import passages_of
    from localagent.retrieval.sentences import is_finished

    width = min(_WIDEST, shutil.get_terminal_size().columns) if sys.stdout.isatty() else sys.maxsize
    headings = list(reversed(page.sections))
    for passage in passages_of(page):
        while headings and headings[-1][1] <= passage.sentences[0].sentence:
            yield click.style(inert(f"## {headings.pop()[0]}"), bold=True) + "\n"
        text = "".join(s.text + (" " if is_finished(s.text) else "\n") for s in passage.sentences)
        yield from (textwrap.fill(inert(line), width) for line in text.splitlines())
        yield ""
