"""`search`."""

from pathlib import Path

import click

from localagent.cli import options as shared
from localagent.cli.terminal import say, say_json


@click.command()
@click.argument("query")
@shared.corpus_options
@click.option("--limit", type=click.IntRange(1, 1000), default=10, help="The most hits to show.")
@click.option("--full", is_flag=True, help="Show whole pages.")
@shared.common_options
def search(
    query: str, index: Path | None, corpus: Path | None, limit: int, full: bool, as_json: bool
) -> None:
    """Search an index, with no model. An exact title or redirect comes first."""
    from localagent.retrieval.corpus import Corpus, Hit, corpus_path
    from localagent.retrieval.shortlist import passages_of

    pages = Corpus(corpus_path(index, corpus, required=True))
    hits = pages.search(query, limit)
    if close := pages.suggest(query):
        say(f"Did you mean: {'; '.join(page.title for page in close)}?\n", err=as_json, fg="yellow")
    named = {page.title for page in [*close, pages.page(query)] if page}

    def shown(hit: Hit) -> str:
        if full:
            return hit.page.text
        best = hit.text
        if hit.page.title in named:
            return best
        return next((p.text for p in passages_of(hit.page) if best in p.text), best)

    texts = [shown(hit) for hit in hits]
    if as_json:
        say_json(
            [
                {"title": h.page.title, "text": t, "score": h.score}
                for h, t in zip(hits, texts, strict=True)
            ]
        )
        return
    for hit, text in zip(hits, texts, strict=True):
        say(f"{hit.page.title} ({hit.score:.2f})", bold=True)
        say(f"{text}\n")
    if not hits:
        say("No page matches.")
