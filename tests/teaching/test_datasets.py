"""Model-written rows, in the layout of each public set."""

from pathlib import Path

import pytest
from support import write_rows

from localagent.core.errors import LocalAgentError
from localagent.system.progress import quietly
from localagent.teaching.questions import drawn_tasks, limited_files, pooled_corpus, posed

QUESTION, CLAIM = "Who built Elm Mill?", "Ida Roe built Elm Mill."
TEXT = "Elm Mill is old. Ida Roe built it."
ROWS = {
    "hotpotqa": {
        "question": QUESTION, "answer": "Ida Roe", "supporting_facts": [["Elm Mill", 1]],
        "context": [["Elm Mill", ["Elm Mill is old.", " Ida Roe built it."]]],
    },
    "titles only": {
        "question": QUESTION, "answer": "Ida Roe", "support_titles": ["Elm Mill"],
        "context": [["Elm Mill", [TEXT]]],
    },
    "musique": {
        "question": QUESTION, "answer": "Ida Roe", "answer_aliases": [],
        "paragraphs": [{"idx": 0, "title": "Elm Mill", "paragraph_text": TEXT}],
        "question_decomposition": [
            {"question": QUESTION, "answer": "Ida Roe", "paragraph_support_idx": 0}
        ],
    },
    "natural questions": {
        "question_text": QUESTION, "title_text": "Elm Mill", "answer_text": ["Ida Roe"],
        "paragraph_text": "Elm Mill is old . Ida Roe built it .",
    },
    "squad": {
        "question": QUESTION, "title": "Elm_Mill", "context": TEXT, "answers": ["Ida Roe"],
        "is_impossible": False,
    },
    "fever": {
        "claim": CLAIM, "label": "SUPPORTS", "evidence": [["Elm_Mill", "4", "Ida Roe built it ."]],
    },
    "fool me twice": {
        "text": CLAIM, "label": "SUPPORTS", "wikipedia_page": "Elm Mill",
        "gold_evidence": [{"text": "Ida Roe built it."}],
        "retrieved_evidence": [{"text": "Elm Mill is old."}],
    },
}  # fmt: skip


def drawn(rows, count=None, pages=(), misled=0.0):
    file = Path(write_rows("rows.jsonl", rows))
    corpus = pooled_corpus([file], pages, Path(), quietly)
    return drawn_tasks({file: count}, corpus, 0, misled), corpus


@pytest.mark.parametrize("layout", ROWS)
def test_each_layout_gives_its_answer_and_the_sentence_that_settles_it(layout):
    (task,), corpus = drawn([ROWS[layout]])
    ((title, place),) = task.facts
    assert (title, corpus.page(title).sentences[place]) == ("Elm Mill", "Ida Roe built it.")
    assert (task.text, task.gold) in [(QUESTION, "Ida Roe"), (CLAIM, "SUPPORTS")]


def test_evidence_is_found_again_in_a_whole_article_that_words_it_a_little_differently():
    article = {"title": "Elm Mill", "text": "It is a mill. It is red. Ida Roe first built it."}
    (task,), _ = drawn([ROWS["squad"]], pages=[Path(write_rows("pages.jsonl", [article]))])
    assert task.facts == [["Elm Mill", 2]]


def test_a_question_whose_article_lacks_its_evidence_is_not_taught():
    pages = [Path(write_rows("pages.jsonl", [{"title": "Elm Mill", "text": "It is a mill."}]))]
    with pytest.raises(LocalAgentError, match="no question or claim whose evidence"):
        drawn([ROWS["squad"]], pages=pages)


def test_claims_are_drawn_with_each_verdict_in_turn():
    labels = ["SUPPORTS"] * 20 + ["REFUTES"] * 3 + ["NOT ENOUGH INFO"] * 3
    tasks, _ = drawn([ROWS["fever"] | {"label": label} for label in labels], 6)
    assert sorted(task.gold for task in tasks) == sorted([*set(labels)] * 2)


def test_a_misled_question_cannot_reach_its_page_by_any_way():
    (task,), corpus = drawn([ROWS["squad"]], misled=1)
    lacking = posed(task, corpus).corpus
    assert not (lacking.page("Elm Mill") or lacking.search(QUESTION))
    assert not lacking.store.named("elm mill")
    assert corpus.page("Elm Mill")


@pytest.mark.parametrize(
    "row", [{"question": "Why?"}, ROWS["fever"] | {"label": "MAYBE"}, ROWS["squad"] | {"title": 3}]
)
def test_a_row_of_no_known_layout_is_named(row):
    with pytest.raises(LocalAgentError, match=r"Line 1 of rows.jsonl is not a question"):
        drawn([row])


def test_a_limit_on_a_file_that_is_not_listed_is_refused():
    with pytest.raises(LocalAgentError, match="only its own files"):
        limited_files([], {"other.json": 3}, Path())
