import pytest

from localagent import Agent, Household
from localagent.envs.games.gamefile import TASK_KINDS, WORDINGS
from localagent.llm.adapter import find_adapter
from localagent.teaching.recipe import Recipe, read_recipe


@pytest.fixture(scope="module")
def agent(model_path):
    return Agent(model_path, "household")


@pytest.mark.parametrize("name", ["household", "questions"])
def test_it_is_small_and_was_made_by_the_shipped_recipe(name):
    adapter = find_adapter(name)
    assert adapter.path.stat().st_size <= 10_000_000
    assert Recipe(**adapter.card["recipe"]) == read_recipe(name)[0]
    assert adapter.card["training"]["complete"]


@pytest.mark.parametrize("wording", WORDINGS)
def test_one_agent_wins_in_both_wordings(agent, wording):
    episodes = [agent.run(Household.generated(kind, 2, wording)) for kind in TASK_KINDS]
    assert sum(episode.won for episode in episodes) >= 5
    assert all(step.thought and step.well_formed for e in episodes for step in e.steps)


def test_it_wins_official_games_by_default(cli, pulled, alfworld):
    split = ("--data", alfworld, "--split", "valid_seen", "--limit", 4)
    assert (
        cli("eval", "alfworld", *split, "--out", "run", "--json").json["metrics"]["success"] >= 0.75
    )
