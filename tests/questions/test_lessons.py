import random

import pytest
from readers import SURE, UNSURE, ScriptedReader

from localagent import Decision, Wikipedia
from localagent.core.episode import Reply
from localagent.core.settings import Settings
from localagent.questions.lessons.documents import at_home, drilling, settling
from localagent.questions.lessons.invented import Inventor
from localagent.questions.lessons.published import plan_of
from localagent.questions.lessons.rehearsal import rehearsed
from localagent.questions.lessons.teacher import PlanTeacher
from localagent.teaching.demonstrations import demonstrate

BORN = {
    "question": "Where was the author of Frankenstein born?",
    "answer": "London",
    "evidences": [
        ["Frankenstein", "author", "Mary Shelley"],
        ["Mary Shelley", "place of birth", "London"],
    ],
}
WRITER, TOWN = Reply("Mary Shelley", SURE), Reply("London", SURE)


def shown(pages, replies, student=None):
    task = Wikipedia(BORN["question"], pages)
    task.prepare({}, ScriptedReader(replies))
    teacher = PlanTeacher(plan_of(BORN), task.search)
    lesson = demonstrate(task, teacher, Settings(), "react", student, 1)
    return [step.action for step in lesson.attempt.steps], lesson.taught


def test_the_teacher_puts_what_was_found_into_the_next_search(sample):
    assert shown(sample, [WRITER, TOWN])[0] == [
        "search[Who wrote Frankenstein?]",
        "search[Where was Mary Shelley born?]",
        "finish[London]",
    ]


def test_it_rewords_a_doubtful_search(sample):
    actions, _ = shown(sample, [Reply("a student", UNSURE), WRITER, TOWN])
    assert actions[1:3] == [
        "search[Who is the author of Frankenstein?]",
        "search[Where was Mary Shelley born?]",
    ]


def test_it_gives_up_only_after_trying_the_question_whole(sample):
    actions, _ = shown(sample, [Reply("zzz")] * 3)
    assert actions[2:] == [f"search[{BORN['question']}]", "give_up"]


def test_it_goes_on_from_a_students_own_wording_without_teaching_it(sample):
    own = Decision("", "search[author of Frankenstein]")
    actions, taught = shown(sample, [WRITER, TOWN], lambda attempt, options: own)
    assert (actions[1], taught) == ("search[Where was Mary Shelley born?]", (False, True, True))


def test_a_comparison_keeps_each_name_with_its_own_date():
    row = {
        "question": "Who was born later, Bo Li or Ann Poe?",
        "answer": "Bo Li",
        "evidences": [["Ann Poe", "date of birth", "1900"], ["Bo Li", "date of birth", "1950"]],
    }
    assert [part.text for part in plan_of(row).parts] == [
        "When was Bo Li born?",
        "When was Ann Poe born?",
        "latest of Bo Li = {0}; Ann Poe = {1}",
    ]


@pytest.mark.parametrize("kind", ["chain", "calculation"])
def test_an_invented_plan_refers_only_to_earlier_parts(kind):
    names = {"person": ["Ann Poe", "Bo Li"], "work": ["Elm"], "place": ["Ely"]}
    for seed in range(300):
        plan = getattr(Inventor(random.Random(seed), names), kind)()
        texts = [part.text.format(*"x" * number) for number, part in enumerate(plan.parts)]
        assert len(texts) > 1
        assert "{" not in "".join([plan.question, *texts])


def test_every_rehearsed_lesson_ends_with_well_formed_steps(data):
    for seed in range(150):
        task = rehearsed(seed, data / "training")
        lesson = demonstrate(task, task.teacher, Settings(), "react")
        assert (lesson.attempt.stop_reason, all(lesson.taught)) == ("finished", True)


@pytest.mark.parametrize("make", [at_home, drilling, settling])
def test_every_lesson_about_documents_ends_with_well_formed_steps(data, make):
    for seed in range(120):
        task = make(seed, data / "training")
        attempt = demonstrate(task, task.teacher, Settings(repeats=True), "react").attempt
        assert attempt.stop_reason == "finished"
        assert all(step.well_formed for step in attempt.steps)
