import re
from itertools import cycle

import gguf
import pytest

from localagent import Agent, Household
from localagent.core.settings import all_records, layered
from localagent.core.validate import from_table
from localagent.envs.household.gamefile import TASK_KINDS, WORDINGS
from localagent.llm.adapter import find_adapter, shipped
from localagent.stored.recipes import upgraded_recipe
from localagent.teaching.aiso.course import AisoRecipe
from localagent.teaching.recipe import read_recipe, recipe_table


@pytest.fixture(scope="module")
def agent(model_path):
    return Agent(model_path, "household")


@pytest.mark.parametrize("name", shipped())
def test_its_card_and_its_weights_agree_with_the_shipped_recipe(name):
    adapter, (table, path) = find_adapter(name), recipe_table(name)
    recipe = read_recipe(name)[0] if "rounds" in table else from_table(AisoRecipe, table, path)
    if "notes_version" not in adapter.card.recipe["settings"]:
        # A recipe names its notes once newer ones exist.
        version = adapter.card.notes_version
        assert recipe.settings.pop("notes_version", version) == version
    assert type(recipe)(**upgraded_recipe(adapter.card.recipe)) == recipe
    assert {min(tensor.shape) for tensor in gguf.GGUFReader(adapter.path).tensors} == {recipe.rank}
    rounds = table.get("rounds", [])
    taught = [recipe.settings, *(one.get("settings", {}) for one in rounds)]
    carried, asked = layered(adapter.card.settings), layered(*taught)
    if carried.strategy == "aiso":
        asked = asked.changed(search="links")
    assert carried.by_name(*all_records()) == asked.by_name(*all_records())
    assert adapter.card.training.complete
    unpacked = [one.get("tasks", 0) for one in rounds if one.keys().isdisjoint(("pack", "earlier"))]
    assert adapter.card.training.sequences >= sum(unpacked)
    assert adapter.path.stat().st_size <= 10_000_000


def test_one_agent_wins_every_kind_of_task_and_knows_both_wordings(agent):
    tasks = zip(TASK_KINDS, cycle(WORDINGS))
    episodes = [agent.run(Household.generated(kind, 2, wording)) for kind, wording in tasks]
    assert [episode.won for episode in episodes] == [True] * len(TASK_KINDS)
    assert all(step.thought and step.well_formed for e in episodes for step in e.steps)


def test_one_adapter_plays_every_kind_of_textworld_game_by_default(cli, pulled, stories):
    summary = cli("eval", "textworld", "--data", stories, "--out", "run", "--json").json
    # It may lose its place near the end of a long list of steps, as docs/results.md says.
    assert summary["metrics"]["success"] >= 0.8 and summary["metrics"]["score"] > 0.95
    assert cli("replay", "run").status == 0


def test_it_shops_by_default(cli, pulled):
    summary = cli("eval", "webshop", "--generated", 3, "--out", "run", "--json").json
    assert summary["metrics"]["success"] == 1


def test_it_wins_official_games_by_default(cli, pulled, alfworld):
    split = ("--data", alfworld, "--split", "valid_seen", "--limit", 4)
    assert (
        cli("eval", "alfworld", *split, "--out", "run", "--json").json["metrics"]["success"] >= 0.75
    )


def test_it_follows_a_persons_goal_and_says_when_it_is_done(cli, pulled):
    reply = cli("play", "--goal", "warm up a potato and leave it in the sink", "--json").json
    assert reply["stop_reason"] == "finished"
    assert any(re.match(r"potato \d: heated.* to sinkbasin 1", line) for line in reply["changes"])


def test_it_lists_what_the_house_has_when_a_thing_is_lacking(cli, pulled):
    result = cli("play", "--goal", "put a banana in the fridge")
    assert result.status == 1 and "no banana to carry. It has: alarmclock, apple" in result.err


def test_it_does_both_of_two_chores(cli, pulled):
    goal = "put a pillow on the sofa, then wash a mug and put it in the cabinet"
    changes = " ".join(cli("play", "--goal", goal, "--json").json["changes"])
    assert re.search(r"pillow \d: moved .* to sofa .* mug \d: cleaned.* to cabinet", changes)
