"""The default agent on questions about documents, tables, other languages and conversations.

    python benchmarks/documents.py DATA OUT report|tune SET[:LIMIT]...

The sets are papers, manuals, pdfs, tables, reports, de, zh, cmrc, cast and coqa, or a folder that
has `files/` and `questions.jsonl`. For tuning, `strays` asks the TV's questions of the papers,
which cannot answer them. Two processes share the work. Run it again to resume.
"""

import json
import re
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import groupby
from multiprocessing import get_context
from pathlib import Path

from confidence import replayed_search

from localagent import Agent, LocalAgentError, Wikipedia, ask
from localagent.core.answers import f1, holds
from localagent.questions.answer import Exchange
from localagent.questions.follow_ups import restated
from localagent.questions.scoring import is_right
from localagent.questions.search.finding import Finder
from localagent.questions.search.reading import FIRST
from localagent.questions.settings import Searching
from localagent.questions.tables.cells import amount
from localagent.retrieval.build import build_index
from localagent.retrieval.corpus import Corpus
from localagent.retrieval.languages import is_foreign
from localagent.retrieval.page import name_key, plain_words
from localagent.retrieval.sections import MARK
from localagent.system.journal import append_to_journal, read_journal

LANGUAGES, TUNED_ON = ("de", "zh", "cmrc"), 100


def read_rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_pages(path, pages):
    path.write_text("".join(json.dumps({"title": t, "text": text}) + "\n" for t, text in pages))
    return path


def tasks_of(name, split, data, out):
    """Each has the `file` that it is asked over. A conversation is one task."""
    if name in LANGUAGES:
        rows = read_rows(data / f"languages/{name}_questions.jsonl")
        rows = rows[:TUNED_ON] if split == "tune" else rows[TUNED_ON:]
        return [row | {"file": data / f"languages/{name}_pages.jsonl"} for row in rows]
    if name == "coqa":
        rows = read_rows(data / "conversations/coqa_report.jsonl")
        files = (
            write_pages(out / f"coqa-{n}.jsonl", [("Text", r["text"])]) for n, r in enumerate(rows)
        )
        return [row | {"file": file} for row, file in zip(rows, files, strict=True)]
    if name == "cast":
        rows = read_rows(data / "conversations/cast_report.jsonl")
        texts = dict.fromkeys(turn["passages"][0]["text"] for row in rows for turn in row["turns"])
        file = write_pages(out / "cast.jsonl", ((f"P{n}", text) for n, text in enumerate(texts)))
        return [row | {"file": file} for row in rows]
    if name == "strays":
        rows = read_rows(data / "documents/manuals/questions_tune.jsonl")[200:230]
        absent = {"page_is_present": False, "answers": [], "file": out / "papers-index"}
        return [row | absent for row in rows]
    folder = data / "documents" / name
    if name in ("papers", "manuals", "pdfs", "tables", "reports"):
        rows = read_rows(folder / f"questions_{split}.jsonl")
    else:
        rows = read_rows((folder := Path(name)) / "questions.jsonl")
    if name == "pdfs":
        rows = [row for row in rows if row["kind"] in ("extractive", "unanswerable")]
    if name in ("manuals", "pdfs", "tables", "reports"):
        return [row | {"file": folder / "files" / row["document"]} for row in rows]
    if not (index := out / f"{folder.name}-index").exists():
        build_index([folder / "files"], index)
    return [row | {"file": index} for row in rows]


@cache
def agent():
    """The default one, with one thread."""
    return Agent("smollm2-135m", "questions", threads=1)


def matches(answer, labels):
    """By the rule of `eval`, or at a word F1 of 0.5. Like a dollar sign, £ and € do not count."""
    answer, *labels = (re.sub("[£€]", "", text or "") for text in (answer, *labels))
    return bool(answer) and (is_right(answer, labels) or any(f1(answer, x) >= 0.5 for x in labels))


def gives_the_items(answer, items):
    """All of them, and little else. A number must be the same number."""
    given, wanted = amount(answer or ""), amount(items[0])
    if len(items) == 1 and given and wanted:
        return given.value == wanted.value
    return (
        bool(answer) and all(holds(answer, i) for i in items) and f1(answer, " ".join(items)) >= 0.5
    )


def is_from(section, quote, corpus):
    """The last part of the section's path that is a heading in the file counts as right."""
    page, whole = corpus.page(quote.title), corpus.page(quote.title.partition(MARK)[0])
    known = {name_key(heading) for heading, _ in whole.sections}
    parts = [name_key(part) for part in section.split(">")]
    wanted = next((part for part in reversed(parts) if part in known), parts[-1])
    return name_key(page.heading_of(quote.sentence)).endswith(wanted)


def is_good(name, row, text, quotes, corpus):
    if name == "manuals":
        return bool(quotes) and is_from(row["section"], quotes[0], corpus)
    if name in LANGUAGES or is_foreign(row["question"]):
        return bool(quotes) and any(label in quotes[0].text for label in row["answers"])
    return gives_the_items(text, row["items"]) if "items" in row else matches(text, row["answers"])


def asked(name, row, corpus, earlier=()):
    started = time.monotonic()
    answer = ask(row["question"], corpus, earlier, agent=agent())
    good, attempt = is_good(name, row, answer.text, answer.quotes, corpus), answer.episode.result
    record = {"wrong": bool(answer.text) and not good, "seconds": time.monotonic() - started}
    record |= {"right": good} if row.get("page_is_present", True) else {"declined": not answer.text}
    steps = [f"{step.action} {step.observation}" for step in attempt.steps]
    seen = {"question": answer.question, "answer": answer.text, "steps": steps}
    facts = replayed_search(Wikipedia(answer.question, corpus), attempt, {"search": "reader"})
    if result := facts.result_for(answer.guess or answer.text or ""):
        quotes = result.extract.quotes if result.extract else ()
        # Short labels cannot say whether a whole passage is right, so it teaches the fit nothing.
        if "match" not in (signs := facts.signs(result, attempt)) or "section" in row:
            seen["signs"] = signs
        seen["is_right"] = is_good(name, row, result.text, quotes, corpus)
    return {"scores": record, "seen": seen}, answer


def searched(row, corpus):
    """Whether each turn's passage is ranked first. The answer to an earlier turn is its passage."""
    helpers, earlier = agent().helpers, []
    finder = Finder(corpus.store, helpers.rerank, Searching(broad=True))
    for turn in row["turns"]:
        passage = turn["passages"][0]["text"]
        started, ours = time.monotonic(), turn["question"]
        ours = restated(agent(), Wikipedia(ours, corpus), earlier) if earlier else ours
        scores = {"seconds": time.monotonic() - started}
        for who, text in (("ours", ours), ("typed", turn["question"]), ("person", turn["rewrite"])):
            first = next(iter(finder.ranking(text, FIRST[0]).passages), None)
            scores[who] = bool(first) and plain_words(first.page.text) == plain_words(passage)
        yield from [{"scores": scores}] if earlier else []
        earlier.append(Exchange(ours, passage))


def conversed(row, corpus):
    first, *turns = row["turns"]
    earlier = [Exchange(first["question"], first["answers"][0])]
    for turn in turns:
        record, answer = asked("coqa", turn, corpus, earlier)
        earlier.append(answer)
        yield record


def work(name, rows):
    """Tasks that share a file. A crash counts as a wrong answer."""
    lines, corpus = [], Corpus(None)
    with suppress(LocalAgentError):
        corpus = Corpus(rows[0]["file"])
    for row in rows:
        try:
            if "turns" in row:
                records = list((searched if name == "cast" else conversed)(row, corpus))
            else:
                records = [asked(name, row, corpus)[0]]
        except Exception as error:
            outcome = "right" if row.get("page_is_present", True) else "declined"
            records = [{"scores": {"wrong": True, outcome: False}, "error": repr(error)}]
        lines.append({"id": row["id"], "records": records})
    return lines


def measure(name, tasks, journal, pool):
    done = {line["id"] for line in read_journal(journal)}
    left = sorted((row for row in tasks if row["id"] not in done), key=lambda row: row["file"])
    groups = [list(rows) for _, rows in groupby(left, lambda row: row["file"])]
    size = 2 if name == "cast" else 10
    batches = [rows[start : start + size] for rows in groups for start in range(0, len(rows), size)]
    for lines in pool.map(work, [name] * len(batches), batches):
        for line in lines:
            append_to_journal(journal, line)
    wanted, scores = {row["id"] for row in tasks}, defaultdict(list)
    records = [r for line in read_journal(journal) if line["id"] in wanted for r in line["records"]]
    for record in records:
        for score, value in record["scores"].items():
            scores[score].append(value)
    figures = (f"{key} {sum(v):.0f}/{len(v)} = {sum(v) / len(v):.3f}" for key, v in scores.items())
    print(name, *figures, f"crashes {sum('error' in r for r in records)}", sep=" | ", flush=True)


def main(data, out, split, *names):
    (out := Path(out)).mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for name, _, limit in (one.partition(":") for one in names):
            tasks = tasks_of(name, split, Path(data), out)[: int(limit) if limit else None]
            measure(name, tasks, out / f"{Path(name).name}-{split}.jsonl", pool)


if __name__ == "__main__":
    main(*sys.argv[1:])
