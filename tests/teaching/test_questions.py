from pathlib import Path

import pytest
from support import hotpotqa_file, write_rows

from localagent import Agent, Wikipedia
from localagent.core.settings import layered
from localagent.llm.adapter import find_adapter
from localagent.system.progress import quietly
from localagent.teaching.answering import answering
from localagent.teaching.questions import drawn_tasks, pooled_corpus

AISO = """
base = "flan-t5-base"
questions = ["q.json"]
calibration = ["tune.jsonl"]
reader_questions = 2
rank = 1
settings = {strategy = "aiso"}
"""
REACT = """
base = "smollm2-135m"
rank = 1
settings = {instructions = "", shots = 0}
rounds = [{questions = ["q.json"], tasks = 2}]
"""


def shown_for(task, corpus):
    settings = layered({"search": "reader", "max_steps": 12})
    ((shown,),) = answering([task], corpus, settings, lambda asked: None, 0)
    return [(step.action, step.observation) for step in shown.attempt.steps]


def test_the_teacher_follows_a_rows_steps_through_real_searches(aiso_pulled):
    pages = [
        ["Night Ferry", ["Night Ferry is a film that was directed by Ann Moss."]],
        ["Ann Moss", ["Ann Moss is a film director who was born in Leeds."]],
    ]
    row = {
        "question": "Where was the director of Night Ferry born?", "answer": "Leeds",
        "context": pages, "supporting_facts": [[title, 0] for title, _ in pages],
        "evidences": [
            ["Night Ferry", "director", "Ann Moss"], ["Ann Moss", "place of birth", "Leeds"]
        ],
    }  # fmt: skip
    file = write_rows("q.jsonl", [row])
    corpus = pooled_corpus([file], [], Path(), quietly)
    assert shown_for(*drawn_tasks({file: None}, corpus, 0), corpus) == [
        ("search[Who directed Night Ferry?]", "#1 Ann Moss"),
        ("search[Where was Ann Moss born?]", "#2 Leeds"),
        ("finish[Leeds]", ""),
    ]
    (misled,) = drawn_tasks({file: None}, corpus, 0, misled=1)
    assert shown_for(misled, corpus)[-1] == ("give_up", "")


def test_a_planner_is_taught_from_questions_and_claims(cli, aiso_pulled, sample):
    pytest.importorskip("peft")
    hotpotqa_file("q.json", 1)
    claim = {"claim": "Elm is old.", "label": "SUPPORTS", "evidence": [["Elm", 0, "Elm is old ."]]}
    write_rows("c.jsonl", [claim])
    Path("mine.toml").write_text(REACT.replace('"q.json"', '"q.json", "c.jsonl"'))
    card = cli("teach", "mine.toml", "--json").json
    assert (card["environment"], card["also"]) == ("questions", ["claims"])
    assert (card["settings"]["search"], card["training"]["sequences"]) == ("reader", 2)
    options = ("--adapter", "mine.gguf", "--reader", "flan-t5-base", "--max-steps", 1, "--json")
    (step,) = cli("check", "Ice is cold.", "--corpus", sample, *options).json["steps"]
    assert step["well_formed"]


def test_a_recipe_for_another_search_is_told_what_questions_teach(cli):
    pytest.importorskip("peft")
    hotpotqa_file("q.json", 1)
    Path("mine.toml").write_text(REACT.replace("shots = 0", 'shots = 0, search = "focused"'))
    result = cli("teach", "mine.toml")
    assert (result.status, "teach a planner" in result.err) == (1, True)


def test_aiso_is_taught_from_a_file_of_questions(cli, aiso_pulled):
    pytest.importorskip("peft")
    hotpotqa_file("q.json", 16)
    books = [("Tale0", "Ann Writer0"), ("Tale1", "Ann Writer1"), ("Tale2", "a wrong label")]
    rows = [{"question": f"Who wrote {book}?", "answer": answer} for book, answer in books]
    write_rows("tune.jsonl", rows)
    Path("mine.toml").write_text(AISO)
    assert cli("teach", "mine.toml", "--json").json["training"]["complete"]
    asked = Wikipedia("Who wrote Tale3?", "q.json")
    result = Agent("flan-t5-base", "mine.gguf").run(asked).result
    assert "Tale3" in result.evidence
    assert "confidence" in find_adapter("mine.gguf").card.heads
    assert 0 < result.confidence < 1


@pytest.mark.parametrize(
    ("recipe", "file"), [("aiso", "hotpotqa/train"), ("questions", "training")]
)
def test_missing_training_files_are_named(cli, recipe, file):
    result = cli("teach", recipe)
    assert result.status == 1
    assert file in result.err and "--data" in result.err
