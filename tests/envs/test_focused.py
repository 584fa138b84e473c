"""The focused search, its citations and its abstention, with the real reranker."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write_rows

from localagent import Decision, Wikipedia
from localagent.agents.loop import run_attempt
from localagent.agents.policies import scripted
from localagent.core.settings import Settings
from localagent.retrieval.corpus import Corpus

FILLER = [f"In year {year} the council met and went home again." for year in range(60)]
BRIDGE = [
    "Ely Bridge crosses the Ouse.",
    *FILLER[:30],
    "The bridge was designed by Rosa Quill.",
    *FILLER[30:],
    "A flood destroyed it in 1947.",
]


@pytest.fixture(params=["reranked", "by BM25"])
def rerank(request, reranker):
    return reranker if request.param == "reranked" else None


@pytest.fixture
def bridge():
    return write_rows("pages.jsonl", [{"title": "Ely Bridge", "text": " ".join(BRIDGE)}])


def play(text, corpus, rerank, *actions, claim=False, abstain=True):
    task = Wikipedia(text, corpus, claim=claim)
    chosen = {"search": "focused", "rerank": bool(rerank), "abstain": abstain}
    task.prepare(chosen, SimpleNamespace(rerank=lambda query, texts, _: rerank(query, texts)))
    decisions = [Decision("", action) for action in actions]
    return task.conclude(run_attempt(task, scripted(decisions), Settings(loop_guard=False)))


def quotes(attempt):
    return [(sentence.title, sentence.text) for sentence in attempt.support]


def test_a_page_shows_its_start_and_what_bears_on_the_question(bridge, rerank):
    (step,) = play("who designed ely bridge", bridge, rerank, "search[Ely Bridge]").steps
    assert step.observation.startswith("(Ely Bridge) Ely Bridge crosses the Ouse.")
    assert "designed by Rosa Quill" in step.observation
    assert len(step.observation) < len(" ".join(BRIDGE)) / 3


@pytest.mark.parametrize("words", ["FLOOD", "floods destroying"])
def test_lookup_takes_other_forms_of_the_words(bridge, rerank, words):
    steps = play("who designed", bridge, rerank, "search[Ely Bridge]", f"lookup[{words}]").steps
    assert "destroyed it in 1947" in steps[1].observation


def test_a_reranked_lookup_takes_other_words(bridge, reranker):
    actions = "search[Ely Bridge]", "lookup[washed away by water]"
    assert "in 1947" in play("who designed it", bridge, reranker, *actions).steps[1].observation


def test_a_repeated_search_shows_nothing_twice(sample, rerank):
    steps = play("who was born", sample, rerank, *["search[born]"] * 8).steps
    lines = [line for step in steps if step.sources for line in step.observation.splitlines()]
    assert len(lines) == len(set(lines)) > 3
    assert steps[-1].observation == "Nothing new matches. Try other words."


def test_only_the_sentence_that_holds_the_answer_is_cited(sample, rerank):
    actions = "search[Marie Curie]", "finish[Warsaw]"
    attempt = play("where was marie curie born", sample, rerank, *actions)
    assert (attempt.answer, attempt.stop_reason) == ("Warsaw", "finished")
    assert quotes(attempt) == [
        ("Marie Curie", "Marie Curie was a physicist and chemist, born in Warsaw in 1867.")
    ]


def test_an_answer_from_a_second_page_also_cites_the_way_there(sample, rerank):
    actions = "search[Frankenstein]", "search[Mary Shelley]", "finish[London]"
    attempt = play("Where was the author of Frankenstein born?", sample, rerank, *actions)
    assert quotes(attempt) == [
        ("Frankenstein", "Frankenstein is a novel by Mary Shelley."),
        ("Mary Shelley", "Mary Shelley was an English novelist, born in London in 1797."),
    ]


def test_a_comparison_cites_both_sides(sample, reranker):
    actions = "search[Ada Lovelace]", "search[Marie Curie]", "finish[Ada Lovelace]"
    attempt = play("Who was born first, Ada Lovelace or Marie Curie?", sample, reranker, *actions)
    cited = dict(quotes(attempt))
    assert "1815" in cited["Ada Lovelace"]
    assert "1867" in cited["Marie Curie"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("where was marie curie born", "Krakow"),
        ("when was marie curie born", "Warsaw in 1868"),
        ("where was marie curie born", "no"),
    ],
)
def test_an_answer_that_no_page_holds_is_withheld(sample, rerank, question, answer):
    actions = "search[Marie Curie]", f"finish[{answer}]"
    attempt = play(question, sample, rerank, *actions)
    assert (attempt.answer, attempt.support, attempt.stop_reason) == (None, (), "unsupported")
    assert (attempt.guess, attempt.confidence) == (answer, 0)
    forced = play(question, sample, rerank, *actions, abstain=False)
    assert (forced.answer, forced.support) == (answer, ())


def test_words_from_a_page_about_something_else_are_withheld(sample, reranker):
    attempt = play(
        "What is my passport number?", sample, reranker, "search[Polonium]", "finish[84]"
    )
    assert "number 84" in attempt.steps[0].observation
    assert (attempt.answer, attempt.stop_reason) == (None, "unsupported")


@pytest.mark.parametrize(("relevance", "answer"), [(9.0, "Warsaw"), (-2.0, None)])
def test_an_answer_from_a_passage_that_hardly_fits_is_withheld(sample, relevance, answer):
    def rerank(query, passages):
        return [relevance] * len(passages)

    actions = "search[Marie Curie]", "finish[Warsaw]"
    assert play("where was marie curie born", sample, rerank, *actions).answer == answer


def test_the_model_may_give_up_unless_an_answer_is_forced(sample):
    attempt = play("who is tallest", sample, None, "search[tallest]", "give_up")
    assert (attempt.answer, attempt.stop_reason) == (None, "gave_up")
    assert not play("who is tallest", sample, None, "give_up", abstain=False).steps[0].well_formed


@pytest.mark.parametrize("hasty", ["give_up", "finish[1234]"])
def test_no_question_ends_before_a_search(rerank, hasty):
    notes = write_rows("notes.jsonl", [{"title": "Home", "text": "The wifi password is tulip77."}])
    attempt = play("What is my wifi password?", notes, rerank, hasty, "finish[tulip77]")
    assert (attempt.answer, quotes(attempt)) == (
        "tulip77",
        [("Home", "The wifi password is tulip77.")],
    )


def test_an_explanation_may_be_in_other_words(sample, rerank):
    actions = "search[Polonium]", "finish[to honour Poland, which it is named after]"
    attempt = play("why is polonium called polonium", sample, rerank, *actions)
    assert quotes(attempt) == [("Polonium", "It is named after Poland.")]


@pytest.mark.parametrize(
    ("verdict", "cited"),
    [("REFUTES", [("Vistula", "It flows north into the Baltic Sea.")]), ("NOT ENOUGH INFO", [])],
)
def test_a_verdict_cites_the_sentence_that_decides_it(sample, rerank, verdict, cited):
    actions = "search[Vistula]", f"finish[{verdict}]"
    attempt = play("The Vistula flows into the Black Sea.", sample, rerank, *actions, claim=True)
    assert (attempt.answer, quotes(attempt)) == (verdict, cited)


WORD = st.sampled_from(["born", "Curie", "London", "river", "1867", "yes", "or", "(x)", "é"])
WORDS = st.lists(WORD, min_size=1)


@given(question=WORDS, query=WORDS, answer=WORDS)
def test_a_quote_was_shown_and_stands_in_its_page(sample, question, query, answer):
    corpus, actions = Corpus(sample), (f"search[{' '.join(query)}]", f"finish[{' '.join(answer)}]")
    attempt = play(" ".join(question), corpus, None, *actions)
    assert (attempt.answer is None) == (not attempt.support)
    for title, quote in quotes(attempt):
        assert quote in corpus.page(title).text
        assert quote in attempt.steps[0].observation


def test_abstaining_does_not_change_what_is_shown(rerank):
    pages = {
        "Ely Bridge": "Ely Bridge was designed by Rosa Quill. Giant piers hold it up.",
        "Rosa Quill": "Rosa Quill came from Cork.",
        "Giant (film)": "Giant is a Western.",
    }
    corpus = write_rows("pages.jsonl", [{"title": t, "text": text} for t, text in pages.items()])
    actions = "finish[Cork]", "search[Rosa Quill]", "lookup[Cork]", "search[piers]"
    asked = "Where was the designer of Ely Bridge born?", corpus, rerank, *actions
    careful, forced = (play(*asked, abstain=abstain).steps for abstain in (True, False))
    assert [step.observation for step in careful] == [step.observation for step in forced]
    assert [step.sources for step in forced[:2]] == [("Ely Bridge",), ("Rosa Quill",)]


def test_a_forced_search_may_find_nothing(bridge, rerank):
    (step,) = play("zzz", bridge, rerank, "search[qqq]", abstain=False).steps
    assert step.observation == "Nothing new matches. Try other words."
