"""Index size against time and memory, and a million pages beside rank-bm25 and bm25s.

    pip install -e '.[bench]'
    python benchmarks/scale.py SCRATCH

It needs 8 GB of disk and 8 GB of memory. Finished rows are kept in SCRATCH, so it resumes.
"""

import json
import re
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

ROWS = [("localagent", 1), ("localagent", 2), ("bm25s", 2), ("rank-bm25", 2), ("localagent", 10)]
"""Each system with its number of files, of 500,000 pages each."""


def watched(*arguments):
    """A command's output and seconds, and its peak GB: private, and with mapped files."""
    import psutil

    started, private, resident = time.perf_counter(), 0, 0
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE)
    while process.poll() is None:
        with suppress(psutil.Error):
            uses = [one.memory_info() for one in [process, *process.children(recursive=True)]]
            private = max(private, sum(use.rss - getattr(use, "shared", 0) for use in uses))
            resident = max(resident, sum(use.rss for use in uses))
        time.sleep(0.2)
    if process.returncode:
        sys.exit(f"{arguments} failed")
    figures = {"private_gb": private / 1e9, "resident_gb": resident / 1e9}
    return json.load(process.stdout), {"build_s": time.perf_counter() - started} | figures


def texts(files):
    for file in files:
        with Path(file).open() as lines:
            yield from (f"{row['title']} {row['text']}" for row in map(json.loads, lines))


def localagent(folder):
    from localagent.retrieval.corpus import Corpus

    corpus = Corpus(folder[0])
    return lambda question: [hit.text for hit in corpus.search(question, 10)]


def bm25s(files):
    import bm25s
    import Stemmer

    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    index = bm25s.BM25()
    index.index(bm25s.tokenize(list(texts(files)), **options), show_progress=False)
    return lambda text: index.retrieve(bm25s.tokenize(text, **options), k=10, show_progress=False)


def rank_bm25(files):
    from rank_bm25 import BM25Okapi

    words = re.compile(r"\w+").findall
    index = BM25Okapi(words(text.lower()) for text in texts(files))
    return lambda question: index.get_scores(words(question.lower())).argpartition(-10)[-10:]


def query(system, questions, *inputs):
    """In a process of its own: get ready, and then time the questions."""
    started = time.perf_counter()
    search = {"localagent": localagent, "bm25s": bm25s, "rank-bm25": rank_bm25}[system](inputs)
    ready, times = time.perf_counter() - started, []
    for question in json.loads(Path(questions).read_text())[: 5 if system == "rank-bm25" else None]:
        started = time.perf_counter()
        search(question)
        times.append(1000 * (time.perf_counter() - started))
    slow = statistics.quantiles(times, n=20, method="inclusive")[-1]
    figures = {"ready_s": ready, "mean_ms": statistics.fmean(times), "p95_ms": slow}
    print(json.dumps(figures | {"queries": len(times)}))


def measure(system, files, scratch):
    asking = (__file__, "--query", system, scratch / "questions.json")
    if system != "localagent":
        speed, cost = watched(*asking, *files)
        return cost | speed | {"build_s": speed["ready_s"]}
    out = scratch / "index"
    shutil.rmtree(out, ignore_errors=True)
    card, cost = watched("-m", "localagent", "index", *files, "--out", out, "--json")
    disk = sum(path.stat().st_size for path in out.rglob("*")) / 1e9
    return cost | watched(*asking, out)[0] | {"disk_gb": disk, "articles": card["articles"]}


def main(scratch):
    from synthetic import PAGES_A_FILE, write_files

    scratch.mkdir(parents=True, exist_ok=True)
    files = write_files(scratch, max(count for _, count in ROWS))
    for system, count in ROWS:
        kept = scratch / f"{system}-{count}.json"
        if not kept.exists():
            kept.write_text(json.dumps(measure(system, files[:count], scratch)))
        figures = ", ".join(f"{k} {v:,.2f}" for k, v in json.loads(kept.read_text()).items())
        print(f"{system}, {count * PAGES_A_FILE:,} pages: {figures}", flush=True)


if __name__ == "__main__":
    query(*sys.argv[2:]) if sys.argv[1] == "--query" else main(Path(sys.argv[1]))
