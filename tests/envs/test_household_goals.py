"""Goals in people's words: ALFRED's annotations, the notes that follow a reading, and lessons."""

import json
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write_rows

from localagent import Decision, Household
from localagent.agents.loop import run_attempt
from localagent.agents.policies import scripted
from localagent.core.settings import Settings
from localagent.envs.household import lessons
from localagent.envs.household.alfworld import fits
from localagent.envs.household.annotations import Annotation, training_goals
from localagent.envs.household.chores import LAMP, SENTENCES, Chore, chore_in, reading_in
from localagent.envs.household.generator import generate, generate_for
from localagent.envs.household.goal_teacher import GoalTeacher
from localagent.envs.household.hall_lessons import in_the_hall
from localagent.envs.household.misreading import Guesser
from localagent.envs.household.notes import compact
from localagent.envs.household.teacher import teach_household
from localagent.stored import household_notes
from localagent.teaching.demonstrations import demonstrate

PATIENT = Settings(max_steps=150, loop_guard=False)
THINGS = sorted(set().union(*fits().values()))
CHORES = st.builds(
    Chore, st.sampled_from(list(SENTENCES)), st.sampled_from(THINGS), st.sampled_from([*fits()])
) | st.builds(Chore, st.just("examine"), st.sampled_from(THINGS), st.just(LAMP))
WRITTEN = ["Warm  a spud.\n", "Nuke a potato."]


def trajectory(goals=WRITTEN, **params):
    given = {"object_target": "Potato", "parent_target": "SinkBasin", "object_sliced": False}
    return {
        "task_type": "pick_heat_then_place_in_recep",
        "pddl_params": given | params,
        "turk_annotations": {"anns": [{"task_desc": goal} for goal in goals]},
    }


def official(split, record):
    folder = Path("games", split, "pick_heat_then_place_in_recep-Potato-None-SinkBasin-3/trial")
    folder.mkdir(parents=True)
    game = generate_for(Chore("heat", "potato", "sinkbasin"), 0).game
    (folder / "game.tw-pddl").write_text(json.dumps(game.to_json() | {"solvable": True}))
    if record is not None:
        (folder / "traj_data.json").write_text(json.dumps(record))
    return folder


@given(CHORES)
def test_a_chores_sentence_reads_back_as_that_chore(chore):
    assert chore_in(chore.sentence) == reading_in(f"goal: {chore.sentence}") == chore


@pytest.mark.parametrize("words", ["put a soap bar in the cart", "Put a mug in sink", "warm a mug"])
def test_no_code_reads_a_persons_words(words):
    assert chore_in(words) is None


@given(CHORES.filter(lambda chore: not chore.obstacle), st.integers())
def test_a_room_made_for_a_chore_has_what_it_needs(chore, seed):
    made = generate_for(chore, seed)
    kinds = [thing.kind for thing in [*made.places, *made.objects]]
    assert set(chore.needs) <= set(kinds)
    assert kinds.count(chore.target) >= chore.copies


@pytest.mark.parametrize(
    "sentence",
    ["put a cool egg in fridge", "put two pillow in sofa", "look at mug under the desklamp"],
)
def test_that_room_can_be_won(sentence):
    room = Household(generate_for(chore_in(sentence), 1).game)
    assert run_attempt(room, teach_household, PATIENT).reward == 1


def test_human_goals_replace_the_template_and_the_run_replays(cli):
    official("valid_seen", trajectory())
    run = ("eval", "alfworld", "--data", "games", "--policy", "teacher", "--out")
    assert cli(*run, "plain", "--json").json["metrics"]["success"] == 1
    assert cli(*run, "human", "--human-goals", "--json").json["metrics"]["success"] == 0
    task = json.loads(Path("human/episodes.jsonl").read_text())["attempts"][0]["task"]
    assert task.rpartition("Your task is to: ")[2] in ("Warm a spud.", "Nuke a potato.")
    assert "put a hot" not in task
    assert cli("replay", "human", "--json").json["difference"] is None
    assert cli(*run, "plain", "--human-goals").status == 1


def test_play_shows_a_persons_goal(cli):
    folder = official("valid_seen", trajectory(["Warm a spud."]))
    assert "Your task is to: Warm a spud." in cli("play", folder, "--human-goals", "--human").out


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (None, "no traj_data.json beside"),
        *((bad, "no task_desc") for bad in ([], trajectory([" "]), trajectory([3]))),
    ],
)
def test_a_game_without_a_persons_goal_is_refused(cli, record, message):
    official("valid_seen", record)
    options = ("--data", "games", "--human-goals", "--policy", "random", "--out", "run")
    result = cli("eval", "alfworld", *options)
    assert (result.status, message in result.err) == (1, True), result.err


def test_teachers_read_only_the_train_split():
    official("train", trajectory(["Warm a spud."]))
    official("valid_unseen", trajectory(["Kept from teachers."]))
    chore = Chore("heat", "potato", "sinkbasin")
    assert training_goals(Path("games")) == [Annotation("Warm a spud.", chore, "kitchen")]


def test_the_notes_follow_the_reading_and_say_when_it_did_not_win():
    made = generate("put", 0)
    target, home = made.chore.target, made.chore.home
    elsewhere = next(p.kind for p in made.places if p.kind != home and target in fits()[p.kind])
    wrong = Chore("put", target, elsewhere)
    shown = demonstrate(Household(made.game), GoalTeacher(made.chore, (wrong,)), PATIENT, "react")
    readings = [
        (reading_in(s.thought), t) for s, t in zip(shown.attempt.steps, shown.taught, strict=True)
    ]
    assert [pair for pair in readings if pair[0]] == [(wrong, False), (made.chore, True)]
    assert shown.attempt.reward == 1
    notes = "\n".join(compact(shown.attempt, "recall")[1:])
    said = [
        notes.index(text) for text in (wrong.sentence, "not won: ", f"goal: {made.chore.sentence}")
    ]
    assert said == sorted(said)
    for aidless in (
        compact(shown.attempt, "brief"),
        household_notes.compact(shown.attempt, "recall"),
    ):
        assert not any("goal: " in text or "not won" in text for text in aidless)


def test_a_likely_misreading_is_what_other_people_meant_by_those_words():
    meant, usual = Chore("put", "mug", "cabinet"), Chore("put", "mug", "countertop")
    goals = [Annotation("Put a mug away.", usual, None), Annotation("Hide a mug.", meant, None)]
    guesser, made = Guesser(goals * 9), generate_for(meant, 0, room="kitchen")
    assert [guesser.guesses(goal.words, made) for goal in goals] == [[usual, meant], [meant, usual]]


@pytest.mark.parametrize("wrong", ["put a mug in sofa", "put a pillow in cabinet"])
def test_a_reading_that_the_room_speaks_against_is_given_up(wrong):
    made = generate_for(Chore("put", "mug", "cabinet"), 0, room="kitchen")
    student = scripted([Decision(f"goal: {wrong}", "go to countertop 1")])
    shown = demonstrate(Household(made.game), GoalTeacher(made.chore), PATIENT, "react", student, 1)
    readings = [chore for step in shown.attempt.steps if (chore := reading_in(step.thought))]
    assert (shown.attempt.reward, readings) == (1, [chore_in(wrong), made.chore])
    assert not any("not won" in note for note in compact(shown.attempt, "recall")[:-1])


@pytest.mark.parametrize(
    "source",
    [lessons.reading, lessons.playing, lessons.drilling, lessons.rereading, lessons.whole_games],
)
def test_every_lesson_teaches_the_reading_that_was_meant(source, tmp_path):
    row = trajectory() | {"task": "heat-3/trial", "goals": ["Warm a spud."]}
    pair = row | {"task_type": "pick_two_obj_and_place", "goals": ["Rinse two spuds."]}
    write_rows("goals_train.jsonl", [row, pair])
    found = set()
    for seed in (0, 1, 2, 5, 6, 16, 20):  # Between them they draw all but the rarest kinds.
        lesson = source(seed, tmp_path)
        shown = demonstrate(lesson, lesson.teacher, PATIENT, "react")
        assert all(step.well_formed for step in shown.attempt.steps)
        words = shown.attempt.task.lower().partition("to: ")[2].partition(" spud")[0]
        if words in ("warm a", "rinse two") and shown.taught[0]:
            found.add((words, shown.attempt.steps[0].thought))
    assert found and found <= {
        ("warm a", "goal: put a hot potato in sinkbasin"),
        ("rinse two", "goal: put two potato in sinkbasin"),
    }


def test_a_lesson_in_the_hall_keeps_a_name_that_the_house_lacks():
    known = [Annotation("Put a mug on the shelf.", Chore("put", "mug", "shelf"), None)]
    lacking = set()
    for seed in range(200):
        lesson = in_the_hall(random.Random(seed), known, [])
        attempt = demonstrate(
            lesson, lesson.teacher, PATIENT.changed(repeats=True), "react"
        ).attempt
        for chore in filter(None, (reading_in(step.thought) for step in attempt.steps)):
            names = {chore.target, chore.home.removesuffix("basin")}
            assert all(name in attempt.task for name in names)
            assert not chore.obstacle or chore.obstacle.startswith("the house has no")
            lacking |= names if chore.obstacle else set()
    assert len(lacking) > 30
