"""What the loop guard withholds, because it has failed in the same place."""

import random

import pytest
from support import STORIES

from localagent import Decision, Household, TextWorld
from localagent.agents.loop import run_attempt
from localagent.core.actions import parse_action
from localagent.core.settings import Settings
from localagent.teaching.exploring import explorer

OUT_OF_THE_BEDROOM = (
    "open antique trunk", "take old key", "unlock wooden door with old key", "open wooden door"
)  # fmt: skip


def banned_after(game, *actions, **settings):
    remaining, offered = list(actions), []

    def decide(attempt, options):
        offered.append(options.banned)
        return Decision("", remaining.pop(0)) if remaining else None

    run_attempt(game, decide, Settings(**settings))
    return offered[-1]


@pytest.fixture
def house(stories):
    return TextWorld(stories / "simple.z8")


def test_a_wall_stays_withheld_in_its_own_room_only(house):
    assert "go north" in banned_after(house, "go north", *OUT_OF_THE_BEDROOM)
    assert "go north" not in banned_after(house, "go north", *OUT_OF_THE_BEDROOM, "go east")
    assert "go north" in banned_after(house, "go north", *OUT_OF_THE_BEDROOM, "go east", "go west")
    assert not banned_after(house, "go north", loop_guard=False)


def test_another_failure_is_withheld_until_something_changes(house):
    failed = {"go east", "take old key", "take old key from antique trunk"}
    assert failed <= set(banned_after(house, "go east", "take old key", "look"))
    assert not failed & set(banned_after(house, "go east", "take old key", "open antique trunk"))


def test_a_thing_is_not_put_back_where_it_earned_nothing(house):
    put = "put old key on king-size bed"
    assert put in banned_after(house, *OUT_OF_THE_BEDROOM[:2], put, "take old key")


def test_a_households_failure_belongs_to_its_place():
    room, failing = Household.generated("heat", 0), "open microwave 1"
    assert failing in banned_after(room, "go to fridge 1", failing, "look")
    assert failing not in banned_after(room, "go to fridge 1", failing, "go to microwave 1")


@pytest.mark.parametrize("kind", [*STORIES, "household"])
def test_nothing_that_would_change_the_game_is_withheld(stories, kind):
    game = (
        Household.generated("heat", 1) if kind == "household" else TextWorld(stories / f"{kind}.z8")
    )
    explore, futile = explorer(random.Random(0)), set()
    harmless = ("examine", "look", "inventory", "put", "insert")

    def decide(attempt, options):
        futile.update(options.futile)
        assert [
            a for a in options.futile if a in options.admissible and not a.startswith(harmless)
        ] == []
        if len(attempt.steps) % 2:
            valid = random.Random(len(attempt.steps)).choice(options.admissible)
            return Decision("", valid if parse_action(valid, options.verbs) else "look")
        return explore(attempt, options)

    run_attempt(game, decide, Settings(max_steps=120, loop_guard=False))
    assert futile
