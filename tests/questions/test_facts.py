"""The planner's environment, with a script for the planner and another for the reader."""

import pytest
from readers import SURE, UNSURE, ScriptedReader, play
from support import write_rows

from localagent import Wikipedia
from localagent.core.actions import Action
from localagent.core.episode import Reply, Support
from localagent.questions.reader import grounded

AGE = "How old was the author of Frankenstein at her death?"
STEPS = (
    "search[Who wrote Frankenstein?]",
    "search[When was Mary Shelley born?]",
    "search[When did Mary Shelley die?]",
    "calculate[years from #2 to #3]",
    "finish[54]",
)


def life(doubt=SURE):
    return [Reply("Mary Shelley", doubt), Reply("1797", SURE), Reply("1851", SURE)]


def test_a_computed_answer_quotes_each_step_that_it_rests_on(sample):
    answer, _ = play(AGE, sample, STEPS, life())
    observed = [step.observation for step in answer.episode.steps]
    assert observed == ["#1 Mary Shelley", "#2 1797", "#3 1851", "#4 54", ""]
    assert [quote.text for quote in answer.quotes] == [
        "Frankenstein is a novel by Mary Shelley.",
        "Mary Shelley was an English novelist, born in London in 1797.",
        "She died in 1851 and is buried in Bournemouth.",
    ]
    assert answer.text == "54"


def test_one_doubtful_step_withholds_the_answer_as_a_guess(sample):
    sure, unsure = (
        play(AGE, sample, STEPS, life(doubt), confidence=0.5)[0] for doubt in (SURE, UNSURE)
    )
    assert sure.text == "54"
    assert unsure.episode.steps[0].observation == "#1 maybe Mary Shelley"
    assert (unsure.text, unsure.guess, unsure.quotes) == (None, "54", ())
    assert unsure.confidence < sure.confidence
    assert unsure.passages[0].source.startswith(str(sample))


@pytest.mark.parametrize("settings", [{"abstain": False}, {"confidence": 0}])
def test_abstaining_changes_only_whether_the_answer_is_given(sample, settings):
    (usual, read), (bold, read_too) = (
        play(AGE, sample, STEPS, life(UNSURE), **some) for some in ({}, settings)
    )
    assert (bold.text, bold.confidence, read_too) == ("54", usual.confidence, read)


def test_a_step_that_the_answer_does_not_use_is_neither_quoted_nor_weighed(sample):
    actions = "search[Who painted The Starry Night?]", STEPS[0], "finish[Mary Shelley]"
    asked = "Who wrote Frankenstein?", sample
    answer, _ = play(*asked, actions, [Reply("Vincent van Gogh", UNSURE), life()[0]])
    assert [quote.title for quote in answer.quotes] == ["Frankenstein"]
    assert answer.confidence == play(*asked, actions[1:], life())[0].confidence


def test_an_answer_from_memory_is_withheld(sample):
    answer, _ = play(AGE, sample, [STEPS[0], "finish[53]"], life())
    assert (answer.text, answer.guess, answer.confidence) == (None, "53", 0)


def test_a_reply_that_no_sentence_holds_is_nothing(sample):
    answer, _ = play(AGE, sample, [STEPS[0], "give_up"], [Reply("Jules Verne", SURE)])
    assert answer.episode.steps[0].observation == "#1 nothing"
    assert (answer.guess, answer.episode.stop_reason) == (None, "gave_up")


def test_a_number_is_not_taken_for_a_word_that_looks_like_it():
    sentence = Support(
        "Alabama", 0, "It is known for its ports, and has close to five million people."
    )
    assert [grounded(reply, [sentence]) for reply in ("four", "two")] == [None, None]
    assert grounded("five milion", [sentence]) == ("five million", sentence)


def test_an_answer_that_a_first_step_gave_too_rests_on_the_whole_chain(sample):
    actions = *STEPS[:2], "search[Where was Mary Shelley born?]", "finish[Mary Shelley]"
    replies = [*life()[:2], Reply("Mary Shelley", UNSURE)]
    answer, _ = play(AGE, sample, actions, replies, confidence=0.5)
    assert (answer.text, answer.guess) == (None, "Mary Shelley")


@pytest.mark.parametrize(
    ("question", "seen"),
    [("When was Ann born?", "#1 10 July 1856"), ("In what year was Ann born?", "#1 1856")],
)
def test_a_year_keeps_its_day_and_month_unless_the_year_is_asked_for(question, seen):
    pages = write_rows("ann.jsonl", [{"title": "Ann", "text": "Ann was born on 10 July 1856."}])
    answer, _ = play(question, pages, [f"search[{question}]"], [Reply("1856", SURE)])
    assert answer.episode.steps[0].observation == seen


def test_a_repeated_search_reads_more(sample):
    _, (first, second) = play("Who?", sample, ["search[Who was born?]"] * 2, [Reply("x")] * 2)
    assert len(second) > len(first)


@pytest.mark.parametrize(
    ("second", "seen"),
    [
        (Reply("1797", SURE), "#2 1797"),
        (Reply("1797", UNSURE, -3), "#2 maybe London"),
        (Reply("unanswerable"), "#2 maybe London"),
    ],
)
def test_a_repeated_search_gives_the_surer_reading(sample, second, seen):
    answer, _ = play(AGE, sample, [STEPS[1]] * 2, [Reply("London", UNSURE), second])
    assert answer.episode.steps[1].observation == seen


def test_the_reader_is_shown_the_first_sentence_of_the_best_page(sample):
    _, (prompt,) = play(AGE, sample, [STEPS[2]], life()[2:])
    assert prompt.startswith("Mary Shelley: Mary Shelley was an English novelist")


def test_with_nothing_found_the_planner_cannot_finish(sample):
    task = Wikipedia(AGE, sample)
    task.prepare({}, ScriptedReader([Reply("Jules Verne")]))
    seen = task.step(Action("search", ("Who wrote Frankenstein?",)))
    assert {"finish", "give_up"} & {verb.name for verb in seen.verbs} == {"give_up"}


def test_a_made_up_value_is_refused_in_an_observation(sample):
    answer, _ = play(AGE, sample, [STEPS[1], "calculate[1851 - #1]"], life()[1:])
    assert answer.episode.steps[1].observation.startswith("#2 nothing, since 1851 is in neither")


def test_no_question_is_refused_unread(sample):
    answer, _ = play("Who wrote Frankenstein?", sample, ["give_up", "finish[Mary Shelley]"], life())
    assert answer.text == "Mary Shelley"


@pytest.mark.parametrize(("threshold", "verdict"), [(0, "REFUTES"), (1, "NOT ENOUGH INFO")])
def test_a_doubtful_verdict_leaves_the_claim_open(sample, threshold, verdict):
    claim = "Marie Curie was born in London."
    actions = f"search[{claim}]", "finish[REFUTES]"
    answer, _ = play(claim, sample, actions, [Reply("no", 0, -0.1)], True, confidence=threshold)
    assert (answer.text, bool(answer.quotes)) == (verdict, verdict == "REFUTES")
    assert 0 < answer.confidence < 1


def test_a_follow_up_to_a_chain_sees_the_name_that_it_found(sample):
    searches = "Who wrote Frankenstein?", "Where was Mary Shelley born?"
    actions = [*(f"search[{one}]" for one in searches), "finish[London]"]
    replies = [Reply("Mary Shelley", SURE), Reply("London", SURE)]
    question = "Where was the author of Frankenstein born?"
    answer, _ = play(question, sample, actions, replies, abstain=False)
    assert answer.exchange == (searches[1], "London")
