"""How fast wikitext is converted, and how often one search finds both gold pages.

python benchmarks/search.py DATA
"""

import json
import re
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import unescape

from localagent.retrieval.build import build_index
from localagent.retrieval.corpus import Corpus
from localagent.retrieval.formats.wikitext import read_wikitext
from localagent.retrieval.page import unescaped
from localagent.system.streams import open_text


def seconds(work):
    """The median of five runs, in processor time over every thread."""
    times = []
    for _ in range(5):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return statistics.median(times)


def conversion(dump, scratch):
    with open_text(dump, "dump") as text:
        sources = [unescape(s) for s in re.findall(r"<text[^<>]*>([^<]*)</text>", text.read())]
    megabytes = sum(len(source.encode()) for source in sources) / 1e6
    converting = seconds(lambda: [read_wikitext("Title", source) for source in sources])
    print(f"Wikitext to pages: {megabytes:.1f} MB at {megabytes / converting:.1f} MB/s a core")
    for lead_only in (False, True):
        whole = seconds(lambda: build_index([dump], scratch, lead_only=lead_only, workers=1))  # noqa: B023
        size = sum(path.stat().st_size for path in scratch.rglob("*")) / 1e6
        print(
            f"Whole build, lead_only={lead_only}: {dump.stat().st_size / 1e6 / whole:.2f} MB of "
            f"bz2 a second a core, {megabytes / whole:.1f} MB of wikitext. Index: {size:.2f} MB"
        )


def recall(folder, scratch):
    build_index(sorted(folder.glob("*.json")), scratch)
    corpus, questions = Corpus(scratch), json.loads((folder / "dev_report.json").read_text())
    found = [[hit.page.title for hit in corpus.search(row["question"])] for row in questions]
    for top in (2, 5, 10):
        both = sum(
            {unescaped(title) for title, _ in row["supporting_facts"]} <= set(titles[:top])
            for row, titles in zip(questions, found, strict=True)
        )
        print(f"Both gold pages in the top {top}: {both} of {len(questions)}")


if __name__ == "__main__":
    data = Path(sys.argv[1])
    with TemporaryDirectory() as scratch:
        conversion(next(data.glob("dumps/enwiki*")), Path(scratch, "english"))
        recall(data / "hotpotqa", Path(scratch, "pooled"))
