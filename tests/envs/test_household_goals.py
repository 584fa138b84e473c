"""Official games with the goals that people wrote for them."""

import json
from pathlib import Path

import pytest

from localagent.envs.household.generator import generate


def trajectory(*goals):
    return {"turk_annotations": {"anns": [{"task_desc": goal} for goal in goals]}}


def official(record):
    folder = Path("games/valid_seen/pick_heat_then_place_in_recep-Potato-None-SinkBasin-3/trial")
    folder.mkdir(parents=True)
    game = generate("heat", 0).game
    (folder / "game.tw-pddl").write_text(json.dumps(game.to_json() | {"solvable": True}))
    if record is not None:
        (folder / "traj_data.json").write_text(json.dumps(record))
    return folder


def test_human_goals_replace_the_template_and_the_run_replays(cli):
    official(trajectory("Warm  a spud.\n", "Nuke a potato."))
    run = ("eval", "alfworld", "--data", "games", "--policy", "teacher", "--out")
    assert cli(*run, "plain", "--json").json["metrics"]["success"] == 1
    assert cli(*run, "human", "--human-goals", "--json").json["metrics"]["success"] == 0
    task = json.loads(Path("human/episodes.jsonl").read_text())["attempts"][0]["task"]
    assert task.partition("Your task is to: ")[2] in ("Warm a spud.", "Nuke a potato.")
    assert cli("replay", "human", "--json").json["difference"] is None
    assert cli(*run, "plain", "--human-goals").status == 1


def test_play_shows_a_persons_goal(cli):
    folder = official(trajectory("Warm a spud."))
    assert "Your task is to: Warm a spud." in cli("play", folder, "--human-goals", "--human").out


@pytest.mark.parametrize(
    "record", [None, [], trajectory(" "), trajectory(3)], ids=["missing", "list", "blank", "number"]
)
def test_a_game_without_a_persons_goal_is_refused(cli, record):
    official(record)
    options = ("--data", "games", "--human-goals", "--policy", "random", "--out", "run")
    result = cli("eval", "alfworld", *options)
    assert (result.status, "Unpack ALFWorld's" in result.err) == (1, True), result.err
