import pytest

from localagent import Agent, Household
from localagent.envs.games.gamefile import TASK_KINDS, WORDINGS
from localagent.llm.adapter import find_adapter
from localagent.teaching.recipe import Recipe, read_recipe


@pytest.fixture(scope="module")
def agent(model_path):
    return Agent(model_path, "household")


@pytest.mark.parametrize("name", ["household", "cooking", "shop", "tools", "questions"])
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


def test_it_cooks_by_default(cli, pulled, stories):
    assert cli("play", stories / "cooking.z8", "--json").json["won"]


def test_it_shops_by_default(cli, pulled):
    summary = cli("eval", "webshop", "--generated", 4, "--out", "run", "--json").json
    assert summary["metrics"]["success"] >= 0.75


def test_the_360m_model_looks_up_a_birth_year_and_raises_an_age_to_a_power(
    larger_model_path, cli, sample
):
    goal = "Raise the age that Ada Lovelace reached in 1844 to the power 0.43."
    reply = cli("do", goal, "--corpus", sample, "--model", larger_model_path, "--json").json
    assert float(reply["answer"]) == pytest.approx(29**0.43)


def test_it_wins_official_games_by_default(cli, pulled, alfworld):
    split = ("--data", alfworld, "--split", "valid_seen", "--limit", 4)
    assert (
        cli("eval", "alfworld", *split, "--out", "run", "--json").json["metrics"]["success"] >= 0.75
    )
