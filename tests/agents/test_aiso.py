"""The shipped seeker and reader."""

import pytest
from support import hotpotqa_file, recorded

from localagent import Agent, Wikipedia
from localagent.agents.aiso.reader import grounded
from localagent.agents.aiso.seeker import EVIDENCE
from localagent.core.episode import Support

TWO_HOPS = "In which city was the author of Frankenstein born?"


@pytest.fixture(scope="module")
def agent(aiso_models):
    return Agent(aiso_models[0], strategy="aiso")


def test_it_answers_two_hops_from_bounded_evidence(agent, sample):
    result = agent.run(Wikipedia(TWO_HOPS, sample)).result
    assert result.answer == "London"
    assert {"Frankenstein", "Mary Shelley"} <= set(result.evidence)
    assert len(result.evidence) <= EVIDENCE


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [("The Vistula is in Poland.", "SUPPORTS"), ("Marie Curie was born in London.", "REFUTES")],
)
def test_it_judges_claims(agent, sample, claim, verdict):
    assert agent.run(Wikipedia(claim, sample, claim=True)).answer == verdict


@pytest.mark.parametrize("text", ["?", "] [ \\ 🙂 </s>", "word " * 3000])
def test_any_text_is_a_question(agent, sample, text):
    episode = agent.run(Wikipedia(text, sample))
    assert episode.stop_reason in ("finished", "gave_up", "max_steps")
    assert all(step.well_formed for step in episode.steps)


def test_ask_shows_supporting_sentences_or_says_that_there_is_no_answer(cli, aiso_pulled, sample):
    aiso = ("--corpus", sample, "--strategy", "aiso")
    assert 'born in London in 1797." (Mary Shelley)' in cli("ask", TWO_HOPS, *aiso).out
    assert "do not hold one" in cli("ask", "Who is the coach of the Denver Broncos?", *aiso).out


def test_a_run_repeats_on_two_workers_and_replays(cli, aiso_pulled):
    cli("index", hotpotqa_file("q.json", 2), "--dense", "--out", "index")
    run = ("eval", "hotpotqa", "--data", "q.json", "--index", "index", "--strategy", "aiso")
    assert {"evidence", "sp_f1", "joint_f1"} <= set(
        cli(*run, "--out", "a", "--json").json["metrics"]
    )
    cli(*run, "--out", "b", "--workers", 2)
    assert recorded("a") == recorded("b")
    assert cli("replay", "a", "--json").json["difference"] is None


def test_without_names_the_functions_that_are_left_out(aiso_models, sample):
    agent = Agent(aiso_models[0], strategy="aiso", without="link,rewrite")
    actions = {step.action for step in agent.run(Wikipedia(TWO_HOPS, sample)).steps[:-1]}
    assert actions == {f"search[{TWO_HOPS}]"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--strategy aiso --model smollm2-135m", "T5"),
        ("--strategy react --adapter aiso", "aiso alone"),
        ("--strategy aiso --adapter household", "none of AISO's"),
        ("--model flan-t5-base", "not a chat model"),
        ("--strategy aiso --without reader", "List some of"),
    ],
)
def test_parts_that_do_not_fit_are_refused(cli, aiso_pulled, sample, arguments, message):
    result = cli("ask", "Who?", "--corpus", sample, *arguments.split())
    assert result.status == 1
    assert message in result.err


def test_an_answer_is_spelt_as_its_page_spells_it():
    sentence = Support("Page", 0, "He painted at Saint-Rémy in 1889.")
    assert grounded("Saint-Remy", [sentence]) == ("Saint-Rémy", sentence)
    assert grounded("Arles", [sentence]) is None
