"""`play --goal`: a person's own chore or request, which nothing scores."""

import re
from dataclasses import replace

import pytest

from localagent.agents.loop import run_attempt
from localagent.core.settings import Settings
from localagent.envs.household.chores import Chore
from localagent.envs.household.generator import generate_for
from localagent.envs.household.goal_teacher import GoalTeacher
from localagent.envs.household.own_goal import Errand
from localagent.envs.shop.catalogue import open_catalogue

WORDS, CHORE = "warm up a potato and leave it in the sink", Chore("heat", "potato", "sinkbasin")


def test_the_agent_says_when_it_is_done_and_the_changes_are_listed(cli, script):
    errand = Errand(replace(generate_for(CHORE, 0).game, words=WORDS))
    steps = run_attempt(errand, GoalTeacher(CHORE), Settings(max_steps=50)).steps
    taking = next(step.action for step in steps if step.action.startswith("take "))
    potato, origin = taking.removeprefix("take ").split(" from ")
    model = script(f"goal: {CHORE.sentence} > begin", *(step.action for step in steps))
    reply = cli("play", "--goal", WORDS, *model, "--json").json
    assert (reply["stop_reason"], reply["score"]) == ("finished", None)
    assert reply["changes"][0] == f"{potato}: heated, moved from {origin} to sinkbasin 1"


def test_an_agent_that_runs_out_of_steps_is_not_called_done(cli, script):
    model = script(f"goal: {CHORE.sentence} > begin", "look")
    result = cli("play", "--goal", WORDS, *model, "--max-steps", 1)
    assert f'Left undone: The agent did not finish "{CHORE.sentence}": max_steps.' in result.out
    assert result.out.endswith("  Nothing changed.\n")


def test_each_chore_is_done_or_said_to_be_left(cli, script):
    second, beyond = "put a pillow in sofa", "put a dog in sofa"
    readings = [
        f"goal: {CHORE.sentence} > also",
        f"goal: {beyond} > also",
        f"goal: {second} > begin",
    ]
    reply = cli(
        "play", "--goal", "Three chores.", *script(*readings, "finish", "finish"), "--json"
    ).json
    assert reply["done"] == [CHORE.sentence, second]
    (left,) = reply["left"]
    assert re.search(r"no dog to carry. It has: alarmclock, .*, pillow, ", left)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("refuse", "beyond the house. It has these things: alarmclock, "),
        ("begin", "did not restate"),
        ("goal: put a hot book in sofa > begin", "cannot heat the book. They can heat: apple, "),
        ("goal: put a dog in sofa > begin", "no dog to carry"),
        ("goal: put a mug in garage > begin", "no garage to put things in. It has: armchair, "),
    ],
)
def test_a_goal_beyond_the_house_is_one_clear_error(cli, script, step, message):
    result = cli("play", "--goal", "Do it.", *script(step))
    assert (result.status, message in result.err) == (1, True), result.err
    assert "The house can move" in result.err


def test_a_shopping_request_ends_with_what_was_bought(cli, script):
    (stool,) = open_catalogue(None).search("tripod", 1)
    model = script("search[tripod]", f"click[{stool.id}]", "click[buy now]")
    reply = cli("play", "shop", "--goal", "something to sit on", *model, "--json").json
    assert reply["changes"] == [f"Bought for ${stool.price:.2f}: {stool.title}"]
    assert reply["score"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--goal", " "], "0 characters"),
        (["--goal", "x" * 501], "from 1 to 500"),
        (["cooking", "--goal", "Cook."], "Other games set their own"),
        (["--goal", "Tidy.", "--task", "put"], "Leave out --task"),
        (["--goal", "Tidy.", "--human"], "Leave out --human"),
    ],
)
def test_a_goal_that_does_not_fit_is_refused_before_any_model_loads(cli, arguments, message):
    result = cli("play", *arguments)
    assert (result.status, message in result.err) == (2, True), result.err
