from itertools import pairwise

import pytest

from localagent import LocalAgentError, Wikipedia
from localagent.agents.examples import parse_examples
from localagent.core.actions import parse_action
from localagent.retrieval.corpus import Corpus


def play(environment, *actions):
    verbs = environment.reset().verbs
    return [environment.step(parse_action(action, verbs)) for action in actions]


def test_search_gives_five_sentences_and_lookup_the_next_match(sample):
    opened, *found = play(Wikipedia("q", sample), "search[mary shelley]", *["lookup[SHELLEY]"] * 3)
    assert opened.text.endswith("She also wrote The Last Man.")
    assert opened.sources == ("Mary Shelley",)
    assert found[1].text == "(2 of 2) She married the poet Percy Shelley."
    assert found[2].text == "No more results in Mary Shelley."


def test_a_near_miss_gives_passages_or_as_in_the_paper_titles(sample):
    (passages,) = play(Wikipedia("q", sample), "search[punched cards]")
    (titles,) = play(Wikipedia("q", sample, near_miss="titles"), "search[punched cards]")
    assert "(Analytical Engine) It was to read its instructions" in passages.text
    assert (titles.text, titles.sources) == ("No such page. Similar: Analytical Engine.", ())


@pytest.mark.parametrize("claim", [False, True])
def test_the_examples_for_titles_open_a_suggested_title_after_a_miss(sample, claim):
    usual, shown = (
        parse_examples(Wikipedia("q", sample, claim=claim, near_miss=kind).briefing.examples)
        for kind in ("passages", "titles")
    )
    assert [e.as_attempt("cot") for e in shown] == [e.as_attempt("cot") for e in usual]
    pairs = [pair for example in shown for pair in pairwise(example.steps)]
    misses = [pair for pair in pairs if pair[0].observation.startswith("No such page")]
    assert misses
    for miss, after in misses:
        titles = miss.observation.removeprefix("No such page. Similar: ").rstrip(".").split("; ")
        assert after.action in [f"search[{title}]" for title in titles]


def test_a_repeated_search_moves_on_and_then_says_so(sample):
    first, second, *_, last = play(Wikipedia("q", sample), *["search[born]"] * 4)
    assert second.sources
    assert not set(first.sources) & set(second.sources)
    assert last.text.startswith("Nothing more matches")


def test_a_disambiguation_page_offers_its_candidates(tmp_path):
    text = "* [[Ash (tree)]]\n* [[Ash (band)]]\n{{dab}}"
    page = f"<page><title>Ash</title><ns>0</ns><text>{text}</text></page>"
    (tmp_path / "dump").write_text(f"<mediawiki>{page}</mediawiki>")
    (seen,) = play(Wikipedia("q", tmp_path / "dump"), "search[Ash]")
    assert seen.text == "Ash may mean: Ash (tree); Ash (band)."


def test_reset_forgets_the_open_page(sample):
    environment = Wikipedia("q", sample)
    play(environment, "search[London]")
    assert play(environment, "lookup[Romans]")[0].text == "No page is open. Search first."


def test_a_claim_ends_only_in_a_verdict(sample):
    verbs = Wikipedia("c", sample, claim=True).reset().verbs
    assert parse_action("finish[REFUTES]", verbs)
    assert not parse_action("finish[maybe]", verbs)


def test_an_empty_question_is_refused():
    with pytest.raises(LocalAgentError, match="empty"):
        Wikipedia(" \n", Corpus(None))
