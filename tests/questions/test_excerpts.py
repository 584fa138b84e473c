"""Whole lists, paragraphs and summaries, word for word."""

from pathlib import Path

import pytest
from readers import SURE, play

from localagent.core.episode import Reply

STEPS = (
    "To drain the pond:\n1. Unplug the pump. Wait a minute.\n2. Move the fish.\n3. Open the valve."
)
NOTES = f"The shed key hangs by the door.\n\n{STEPS}\n\nThe hedge is cut in June. Ann does it.\n"


def quoted(question, name, text, *more):
    Path(name).write_text(text)
    actions = [f"read[{question}]", *more, f"finish[#{1 + len(more)}]"]
    return play(question, name, actions, abstain=False)[0]


@pytest.mark.parametrize("name", ["garden.txt", "garden.md"])
@pytest.mark.parametrize("question", ["How do I drain the pond?", "When do the fish move?"])
def test_a_procedure_is_given_whole_and_alone(name, question):
    answer = quoted(question, name, NOTES)
    assert (answer.text, answer.is_verbatim) == (STEPS, True)
    assert answer.quotes[0].source.endswith(f"{name}:3")


def test_a_paragraph_is_given_whole_and_alone():
    answer = quoted("Tell me about the hedge", "garden.txt", NOTES)
    assert answer.text == "The hedge is cut in June. Ann does it."


def test_a_list_is_found_by_its_heading():
    page = "<h1>Camp</h1><h2>Food</h2><p>Soup.</p><h2>Kit</h2><ul><li>tent<li>stove<li>map</ul>"
    lines = quoted("What kit?", "camp.html", page).text.splitlines()
    assert [line.split()[-1] for line in lines] == ["tent", "stove", "map"]


def test_a_long_list_says_that_it_goes_on_and_can_be_read_on():
    steps = [
        f"{n}. Turn the screw of panel {n} by one full turn to the left." for n in range(1, 31)
    ]
    filler = "Other matters are of no concern here at all. " * 150
    text = "\n".join(["# Manual", filler, "## Opening the case", *steps, "## Care", "Dust it."])
    part, whole = (quoted("opening the case", "m.md", text, *more) for more in ([], ["read_on"]))
    assert part.episode.steps[0].observation.endswith("which goes on")
    assert (part.working, whole.working) == ("The text goes on in its source.", "")
    assert whole.text.splitlines() == steps
    assert whole.text.startswith(part.text)


def test_a_search_says_when_its_answer_is_from_a_list():
    Path("garden.txt").write_text(NOTES)
    answer, _ = play(
        "What is moved?", "garden.txt", ["search[What is moved?]"], [Reply("fish", SURE)]
    )
    assert answer.episode.steps[0].observation.endswith("fish, from a list")


def test_a_price_keeps_what_it_is_for():
    Path("van.txt").write_text("The van costs 40 euros a day, with fuel.")
    answer, _ = play("Van cost?", "van.txt", ["search[Van cost?]"], [Reply("40 euros", SURE)])
    assert answer.episode.steps[0].observation.endswith("40 euros a day")


@pytest.fixture
def report():
    Path("files").mkdir()
    parts = [
        f"## {name}\nSee below. The {name} grew, and more {name} is planned for the coming year."
        for name in ("fleet", "staff", "rent")
    ]
    Path("files/annual-review.md").write_text("\n".join(["# Our year", *parts]))
    Path("files/other.md").write_text("The review of the play was kind.")
    return "files"


@pytest.mark.parametrize("name", ["annual-review.md", "Our year", "annual review", "anual review"])
def test_a_summary_has_a_sentence_of_each_section_with_its_source(report, name):
    answer, _ = play("Sum it up", report, [f"summarise[{name}]", "finish[#1]"])
    assert [line.partition(":")[0] for line in answer.text.splitlines()] == [
        "fleet",
        "staff",
        "rent",
    ]
    assert [quote.source[-2:] for quote in answer.quotes] == [":3", ":5", ":7"]
    assert all("grew" in quote.text for quote in answer.quotes)
    assert answer.confidence is None


def test_no_other_file_is_summarised_in_place_of_a_missing_one(report):
    answer, _ = play("Sum it up", report, ["summarise[the staff handbook]"])
    assert answer.episode.steps[0].observation == "#1 nothing"


def test_a_question_in_a_list_of_questions_is_given_with_its_answer_alone():
    text = "1. Is it free?\n\nYes.\n\n2. Why does it hum?\n\nA fan cools it.\n\n3. Is it red?"
    assert (
        quoted("Why does it hum?", "faq.txt", text).text == "2. Why does it hum?\nA fan cools it."
    )


def test_long_numbered_clauses_are_no_list():
    clauses = [
        f"{n}. {name} is covered. {'And so on. ' * 20}".strip()
        for n, name in enumerate(("Fire", "Theft", "Flood"), 1)
    ]
    assert quoted("Tell me about theft", "policy.txt", "\n\n".join(clauses)).text == clauses[1]


def test_bullets_that_are_whole_sentences_are_a_list():
    text = "It is old.\n\nHouse rules:\n\n- Shoes stay outside.\n- Dogs are welcome.\n\nRing us."
    answer = quoted("Tell me about dogs", "house.md", text)
    assert answer.text == "House rules:\nShoes stay outside.\nDogs are welcome."
