"""Turn MuSiQue's rows into a file of pages and a file of questions, which `eval` reads.

    python benchmarks/musique.py ROWS PAGES QUESTIONS

Several of its paragraphs may come from one article. They make one page.
"""

import json
import sys
from pathlib import Path

from localagent.teaching.datasets import read_labelled
from localagent.teaching.questions import write_pages


def main(rows, pages, questions):
    labelled = list(read_labelled(rows))
    write_pages(labelled, pages)
    asked = [{"question": one.text, "answers": one.answers, "type": one.kind} for one in labelled]
    questions.write_text("".join(f"{json.dumps(row)}\n" for row in asked))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
