import json
from pathlib import Path

import pytest

from localagent import Attempt, Household, LocalAgentError, Step
from localagent.core.actions import parse_action
from localagent.envs.household.generator import generate
from localagent.envs.household.notes import compact
from localagent.envs.household.state import names_in

ROOM = (
    "You are in the middle of a room. Looking quickly around you, you see a cabinet 2, "
    "a cabinet 1, a desk 1, and a safe 1.\n\nYour task is to: put a pen in safe."
)


def test_a_seed_gives_one_task_and_teaching_has_its_own():
    assert generate("cool", 3) == generate("cool", 3)
    others = [generate("cool", 3), generate("cool", 4), generate("cool", 3, series="teach")]
    assert len({task.game.problem for task in others}) == 3


def test_generated_tasks_cover_every_kind_and_room():
    tasks = [generate(None, seed) for seed in range(60)]
    assert len({task.kind for task in tasks}) == 6
    assert {task.room for task in tasks} == {"kitchen", "bathroom", "bedroom", "livingroom"}


@pytest.mark.parametrize(
    ("wording", "usage"),
    [("move", "move <object> to <place>"), ("put", "put <object> in/on <place>")],
)
def test_a_game_file_offers_its_own_wording(wording, usage):
    Path("game.tw-pddl").write_text(json.dumps(generate("put", 0, wording).game.to_json()))
    usages = [verb.usage for verb in Household(Path()).reset().verbs]
    assert [u for u in usages if u.startswith(("put", "move"))] == [usage]


def test_only_printed_names_count_as_observed():
    room = Household.generated("heat")
    seen = room.reset()
    places, printed = names_in(seen.text), set()
    for place in places:
        observed = {p.name: set(p.observed) for p in seen.verbs[0].parameters}
        assert (observed["place"], observed["object"]) == (set(places), printed)
        seen = room.step(parse_action(f"go to {place}", seen.verbs))
        printed |= set(names_in(seen.text))
    assert printed


def test_compaction_keeps_the_names_and_notes_what_is_unsearched():
    steps = (
        Step("", "go to desk 1", "You arrive at loc 3. On the desk 1, you see a cd 2, and a cd 1."),
        Step("", "go to cabinet 2", "You arrive at cabinet 2. The cabinet 2 is closed."),
        Step("", "use cd 1", "Nothing happens."),
    )
    room = "cabinet 1-2, desk 1, safe 1\nput a pen in safe."
    attempt = Attempt(ROOM, steps=steps)
    assert compact(attempt, "brief") == [room, "cd 1 2", "closed", "Nothing happens."]
    assert compact(attempt, "notes")[1] == "cd 1 2\nunsearched: cabinet safe"


def test_recall_says_where_the_tasks_things_were_seen():
    steps = (
        Step("", "go to desk 1", "On the desk 1, you see a cd 1, a desklamp 1, and a pen 2."),
        Step("", "go to cabinet 1", "On the cabinet 1, you see a pen 1."),
        Step("", "take pen 1 from cabinet 1", "You pick up the pen 1 from the cabinet 1."),
        Step("", "move pen 1 to safe 1", "You move the pen 1 to the safe 1."),
    )

    def last_line(task, count):
        attempt = Attempt(ROOM.replace("put a pen in safe", task), steps=steps[:count])
        return compact(attempt, "recall")[-1].splitlines()[-1]

    assert last_line("examine the pen with the desklamp", 3) == "seen: desklamp at desk 1"
    assert last_line("examine the pen with the desklamp", 2) == "unsearched: cabinet 2 safe"
    assert last_line("put two pen in safe", 4) == "seen: pen at desk 1"
    assert last_line("put two vase in safe", 4) == "seen: nothing"


@pytest.mark.parametrize("text", ["", "[]", '{"grammar": 3}'])
def test_a_file_that_is_no_game_is_named(text):
    Path("odd.json").write_text(text)
    with pytest.raises(LocalAgentError, match=r"odd\.json"):
        Household("odd.json")
