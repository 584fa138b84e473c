"""A corpus of 30 paragraphs and 80 questions from SQuAD 2.0, to calibrate the confidence on.

    python benchmarks/small_corpus.py DATA/training/squad2_dev.jsonl.xz FOLDER

It writes `questions.jsonl`, and the pages both as `pages.jsonl` and as documents in `files/`.
One question in three is on the subject of a page, but from a paragraph that was left out.
"""

import json
import lzma
import random
import sys
from collections import defaultdict
from pathlib import Path

source, folder = sys.argv[1], Path(sys.argv[2])
articles = defaultdict(lambda: defaultdict(list))
with lzma.open(source, "rt") as lines:
    for row in map(json.loads, lines):
        if row["answers"]:
            articles[row["title"].replace("_", " ")][row["context"]].append(row)

rng, pages, questions = random.Random(0), [], []
for title, paragraphs in list(articles.items())[:30]:
    kept, left_out = rng.sample([text for text in paragraphs if len(paragraphs[text]) > 1], 2)
    pages.append({"title": title, "text": kept})
    questions += [
        {"question": row["question"], "answers": row["answers"], "page_is_present": text == kept}
        for text, count in ((kept, 2), (left_out, 1))
        for row in rng.sample(paragraphs[text], count)
    ]
(folder / "files").mkdir(parents=True, exist_ok=True)
for number, page in enumerate(pages):
    (folder / f"files/{number}.md").write_text(f"# {page['title']}\n\n{page['text']}\n")
asked = [row | {"id": number} for number, row in enumerate(questions[:80])]
for name, rows in (("pages", pages), ("questions", asked)):
    (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
