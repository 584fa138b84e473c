from pathlib import Path

import pytest
from support import hotpotqa_file

from localagent import Agent, Wikipedia
from localagent.core.settings import Settings
from localagent.envs.wikipedia.teacher import Oracle
from localagent.system.progress import quietly
from localagent.teaching.demonstrations import demonstrate
from localagent.teaching.questions import pooled_questions

AISO = """
base = "flan-t5-base"
questions = ["q.json"]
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


def test_the_oracle_searches_for_what_it_has_seen_and_looks_up_a_late_sentence():
    tasks, corpus = pooled_questions([hotpotqa_file("q.json", 2)], Path(), quietly)
    asked = Wikipedia(tasks[1].text, corpus)
    shown = demonstrate(asked, Oracle(tasks[1], corpus), Settings(), "react")
    assert [step.action for step in shown.attempt.steps] == [
        "search[Where was the author of Tale1 born]",
        "search[Ann Writer1]",
        "lookup[born]",
        "finish[Town1]",
    ]


def test_react_is_taught_from_a_file_of_questions(cli, pulled):
    pytest.importorskip("peft")
    hotpotqa_file("q.json", 3)
    Path("mine.toml").write_text(REACT)
    card = cli("teach", "mine.toml", "--json").json
    assert (card["environment"], card["training"]["sequences"]) == ("questions", 2)


def test_aiso_is_taught_from_a_file_of_questions(cli, aiso_pulled):
    pytest.importorskip("peft")
    hotpotqa_file("q.json", 24)
    Path("mine.toml").write_text(AISO)
    assert cli("teach", "mine.toml", "--json").json["training"]["complete"]
    asked = Wikipedia("Where was the author of Tale3 born?", "q.json")
    assert "Tale3" in Agent("flan-t5-base", "mine.gguf").run(asked).result.evidence


@pytest.mark.parametrize("recipe", ["aiso", "questions"])
def test_missing_training_files_are_named(cli, recipe):
    result = cli("teach", recipe)
    assert result.status == 1
    assert "hotpotqa/train.json" in result.err and "--data" in result.err
