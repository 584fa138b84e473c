"""The notes that every TextWorld game shares, their teacher, and its lessons."""

import random
import re

import pytest
from support import STORIES

from localagent import Attempt, Step, TextWorld
from localagent.agents.loop import run_attempt
from localagent.core.settings import Settings
from localagent.envs.textworld.lessons import any_game
from localagent.envs.textworld.making import generated_game
from localagent.envs.textworld.notes import compact
from localagent.envs.textworld.printed import SHORT
from localagent.envs.textworld.teacher import teach_textworld
from localagent.envs.textworld.tidying import Tidier
from localagent.envs.textworld.untidy import untidy_house
from localagent.stored import textworld_notes
from localagent.teaching.demonstrations import demonstrate, slipping

LONG = Settings(max_steps=100)
HALL = """-= Hall =-
You arrive in a hall.
You see a chest. You make out a shelf. On the shelf you see a raw egg and a brass key.
There is a closed oak door leading north. There is an exit to the east.
There is a sock on the floor."""
ATTIC = """-= Attic =-
An ordinary attic.
You need an unguarded exit? You should try going west. There is an exit to the south."""


def notes(*steps, level="notes"):
    played = tuple(Step("", action, text) for action, text in steps)
    return compact(Attempt(f"Find the coin. Then eat!\n{HALL}", steps=played), level)


def test_the_goal_is_numbered_and_a_room_is_its_things_and_exits():
    assert notes() == [
        "1 Find the coin.\n2 Then eat!\n"
        "hall: chest, shelf [egg, brass key], floor [sock]\nnorth new behind oak door; east new"
    ]


def test_an_exit_lists_the_rooms_behind_it_and_marks_those_not_fully_explored():
    _, attic, hall = notes(("go east", ATTIC), ("go west", HALL))
    assert attic == "attic:\nsouth new; west hall?"
    assert hall.endswith("north new behind oak door; east attic?")
    assert notes(("go east", ATTIC), level="brief")[1] == "attic:\nsouth; west"


def test_what_is_carried_scored_and_seen_is_remembered():
    taken = "You take the egg from the shelf.\nYour score has just gone up by one point."
    read = "Ingredients:\negg\nsock\nbanana"
    _, hands, _, recipe = notes(("take egg", taken), ("go east", ATTIC), ("examine book", read))
    assert hands == "carrying egg\nhere brass key, sock +1"
    assert recipe == "1 Ingredients:\n2 egg (carried)\n3 sock (hall)\n4 banana"


def test_a_foods_condition_is_remembered_so_that_it_is_not_cooked_twice():
    held = "You are carrying: a fried pork chop and a raw carrot."
    steps = ("inventory", held), ("dice carrot with knife", "You dice the carrot.")
    _, hands, diced, recipe = notes(*steps, ("examine book", "Steps:\nfry the pork chop"))
    assert hands.startswith("carrying pork chop (fried), carrot\n")
    assert (diced, recipe) == ("carrot (diced)", "1 Steps:\n2 fry the pork chop (fried)")


def test_what_earned_no_point_still_lies_here_and_then_the_untried_exits_are_recalled():
    def moved(verb, thing, ending):
        return f"{verb} {thing}", f"You {verb} the {thing} {ending}"

    point = "\nYour score has just gone up by one point."
    steps = [moved("take", thing, "from the shelf.") for thing in ("egg", "brass key", "sock")]
    *_, egg, sock = notes(
        *steps, moved("put", "egg", f"on the shelf.{point}"), moved("put", "sock", "on the shelf.")
    )
    assert egg == "carrying brass key, sock\nhere nothing; north new behind oak door; east new +1"
    assert sock == "carrying brass key\nhere sock"


@pytest.mark.parametrize("reply", [SHORT, "The recipe requires a sliced fried egg."])
def test_when_something_is_missing_the_notes_recall_what_was_put_down(reply):
    takes = [(f"take {name}", f"You take the {name} from the shelf.") for name in ("egg", "sock")]
    drops = [(f"drop {name}", f"You drop the {name} on the ground.") for name in ("egg", "sock")]
    short = "prepare meal", reply
    *_, both, _, one, hands = notes(*takes, *drops, short, takes[1], short, takes[0])
    assert (both, one) == (f"{SHORT} dropped sock, egg", f"{SHORT} dropped egg")
    assert hands.startswith("carrying sock, egg\n")


def test_a_line_with_no_full_stop_hides_nothing_but_from_the_older_notes():
    attempt = Attempt("-= Attic =-\nHello.\nA shelf. Hm. Oh well\nThere is a sock on the floor.")
    assert compact(attempt, "notes") == ["attic: shelf, floor [sock]\nno exit"]
    assert "floor [sock]" not in textworld_notes.compact(attempt, "notes")[0]


def test_the_teacher_does_not_prepare_what_is_ready():
    game = TextWorld(generated_game("cooking", 2, "--recipe 3 --take 2 --go 1 --cut"))
    attempt = run_attempt(game, teach_textworld, LONG)
    assert attempt.reward == 1
    assert any("; already " in step.thought for step in attempt.steps)


def test_a_room_says_which_of_its_names_the_player_was_thinking_of():
    steps = (
        Step("need sock in hall; try east", "go east", ATTIC),
        Step("need sock in hall; hall is west", "go west", HALL),
    )
    _, attic, hall = compact(Attempt(HALL, steps=steps), "notes")
    assert ("found" in attic, hall.splitlines()[-1]) == (False, "found hall, sock")


def test_a_failed_action_recalls_where_its_things_were_seen():
    unseen = "You can't see any such thing."
    *_, away, unknown = notes(
        ("go east", ATTIC), ("put sock on shelf", unseen), ("eat pie", unseen)
    )
    assert (away, unknown) == (f"{unseen} sock (hall) shelf (hall)", unseen)


@pytest.mark.parametrize("kind", STORIES)
def test_the_teacher_wins_each_kind_and_the_notes_hold_only_words_that_were_printed(stories, kind):
    attempt = run_attempt(TextWorld(stories / f"{kind}.z8"), teach_textworld, LONG)
    assert attempt.reward == 1
    printed = "new behind carrying nothing done here carried floor no exit found"
    printed += " sliced diced chopped"
    texts = [attempt.task, *(step.observation for step in attempt.steps)]
    for text, note in zip(texts, compact(attempt, "notes"), strict=True):
        printed += f" {text.lower()}"
        assert [word for word in re.findall("[a-z]+", note.lower()) if word not in printed] == []


def test_the_notes_do_not_depend_on_the_goal(stories):
    attempt = run_attempt(TextWorld(stories / "cooking.z8"), teach_textworld, LONG)
    other = Attempt(
        "Find a coin.\n" + attempt.task[attempt.task.index("-= ") :], steps=attempt.steps
    )
    assert compact(other, "notes")[1:] == compact(attempt, "notes")[1:]


@pytest.mark.parametrize("seed", range(2))
def test_a_lessons_teacher_wins_though_it_slips(seed):
    lesson = any_game(seed)
    shown = demonstrate(lesson, slipping(lesson.teacher, 0.05, seed), LONG, "react")
    assert shown.attempt.reward == 1
    assert all(step.well_formed for step in shown.attempt.steps)


def test_a_tidier_takes_back_what_earned_no_point_and_tries_its_next_place():
    story, guesses = untidy_house(random.Random(3))
    game = TextWorld(story)
    direct = run_attempt(game, Tidier({t: places[-1:] for t, places in guesses.items()}), LONG)
    homes = {places[-1] for places in guesses.values()}
    detours = {thing: [min(homes - {places[-1]}), places[-1]] for thing, places in guesses.items()}
    retried = run_attempt(game, Tidier(detours), LONG)
    assert (direct.reward, retried.reward) == (1, 1)
    assert sum(step.thought.startswith("no point") for step in retried.steps) == len(guesses)
