"""`index`."""

from collections import Counter
from pathlib import Path

import click

from localagent.cli import options as shared
from localagent.cli.terminal import progress_bars, say, say_json


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--out", type=shared.PATH, required=True, metavar="DIR", help="Where to build it.")
@shared.common_options
def index(sources: tuple[str, ...], out: Path, as_json: bool) -> None:
    """Build a search index.

    A source is a file or a folder: MediaWiki XML, JSON Lines or CSV with `title` and `text`,
    HotpotQA's questions, or FEVER's wiki pages. It may be compressed with bz2 or gzip.
    """
    from localagent.experiments.datasets import find_data
    from localagent.retrieval.index import build_index
    from localagent.retrieval.sources import read_pages

    skipped: Counter[str] = Counter()
    with progress_bars() as progress:
        paths = [find_data(source, progress=progress) for source in sources]
        card = build_index(read_pages(paths, skipped), out, skipped, progress)
    if as_json:
        say_json(card)
        return
    say(f"Indexed {card['articles']:,} articles and {card['redirects']:,} redirects into {out}")
    for reason, count in skipped.items():
        say(f"Skipped {count:,}: {reason}")
