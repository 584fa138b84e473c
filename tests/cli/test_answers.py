"""What `ask` and `chat` print, with a script in the model's place."""

import io

import pytest
from support import LOADED

from localagent.core.actions import parse_action

MODEL = ("--model", "scripted.py:Model")
BORN = "Marie Curie was a physicist and chemist, born in Warsaw in 1867."
RIGHT = ("search[Marie Curie]", "finish[Warsaw]")


def test_json_holds_a_short_answer_and_its_quote(cli, script, sample):
    script(*RIGHT)
    reply = cli("ask", "where was marie curie born", "--corpus", sample, *MODEL, "--json").json
    assert reply["answer"] == "Warsaw"
    assert reply["citations"] == [{"title": "Marie Curie", "quote": BORN, "source": f"{sample}:10"}]


def test_a_person_also_gets_a_reply(cli, script, sample):
    script(*RIGHT, "She was born in Warsaw.")
    shown = cli("ask", "where was marie curie born", "--corpus", sample, *MODEL).out
    quote = f'  "{BORN}" (Marie Curie)\n    {sample}:10\n'
    assert shown.endswith(f"Answer: Warsaw\nShe was born in Warsaw.\n{quote}")


def test_with_no_answer_the_person_is_told_what_was_searched(cli, script, sample):
    script("search[passport number]", "finish[X123]")
    question = ("ask", "What is my passport number?", "--corpus", sample, *MODEL)
    reply = cli(*question, "--json").json
    assert (reply["answer"], reply["citations"]) == (None, [])
    assert reply["searches"] == ["passport number"]
    assert "guess.\nSearched for: passport number\nPages read: " in cli(*question).out


def test_without_the_reranker_a_search_still_works_and_says_so(cli, script, sample):
    script(*RIGHT)
    result = cli("ask", "where was marie curie born", "--corpus", sample, *MODEL, "--json")
    assert result.json["answer"] == "Warsaw"
    assert "localagent pull reranker" in result.err


def test_a_pipe_gives_a_question_a_line_and_follow_ups_are_restated(
    cli, script, sample, monkeypatch
):
    restated = "When was Marie Curie born?"
    script(*RIGHT, restated, "search[Marie Curie]", "finish[1867]")
    monkeypatch.setattr("sys.stdin", io.StringIO("where was marie curie born\n\nAnd when?\n"))
    first, second = cli("chat", "--corpus", sample, *MODEL, "--json").json
    assert (first["answer"], second["question"], second["answer"]) == ("Warsaw", restated, "1867")
    assert (
        LOADED[-1].prompts[2].task == "Earlier: where was marie curie born (Warsaw)\nNew: And when?"
    )


@pytest.mark.parametrize(
    ("typed", "restated", "kept"),
    [
        ("Where was Ada Lovelace born?", "Where was Marie Curie born?", False),
        ("when does the lease end", "Where was Marie Curie born?", False),
        ("What about Ada Lovelace?", "Where was Ada Lovelace born?", True),
        ("and what were her prizes", "Which prize did Marie Curie win?", True),
    ],
)
def test_a_restated_question_keeps_its_own_subject(
    cli, script, sample, monkeypatch, typed, restated, kept
):
    script(*RIGHT, restated, *RIGHT)
    monkeypatch.setattr("sys.stdin", io.StringIO(f"where was marie curie born\n{typed}\n"))
    asked = cli("chat", "--corpus", sample, *MODEL, "--json").json[1]["question"]
    assert asked == (restated if kept else typed)


@pytest.mark.parametrize(
    ("question", "sentences"), [("where was marie curie born", 1), ("Explain Curie's birth", 4)]
)
def test_only_an_explanation_may_run_to_a_paragraph(cli, script, sample, question, sentences):
    script(*RIGHT, "In Warsaw.")
    cli("ask", question, "--corpus", sample, *MODEL, "--no-abstain")
    one = "Dr. M. Curie was born in the U.S.A., 1.5 km away."
    fits = [
        parse_action(" ".join([one] * n), LOADED[-1].forms[-1].options.verbs) for n in range(1, 6)
    ]
    assert sum(map(bool, fits)) == sentences
