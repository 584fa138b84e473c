"""What an earlier release stored must still open. Add to tests/stored, and never rewrite it."""

import csv
import html
import json
import runpy
import shutil
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest
from readers import SURE, ScriptedReader
from support import OLD_ADAPTERS, ROOT, ScriptedModel

from localagent import (
    Agent,
    Decision,
    Household,
    LocalAgentError,
    Shop,
    TextWorld,
    Toolbox,
    Wikipedia,
)
from localagent.agents.choices import chosen_settings
from localagent.agents.loop import run_attempt
from localagent.agents.policies import scripted
from localagent.agents.prompt import build_prompt
from localagent.core.environment import prepare
from localagent.core.episode import Reply
from localagent.core.settings import Settings, layered
from localagent.envs.household.teacher import teach_household
from localagent.envs.textworld.making import generated_game
from localagent.llm.adapter import find_adapter
from localagent.questions import reader
from localagent.questions.aiso.answering import to_read
from localagent.questions.aiso.features import Features
from localagent.questions.aiso.heads import Head
from localagent.questions.aiso.queries import query_words
from localagent.questions.aiso.seeker import Seeker
from localagent.questions.search.links import Links
from localagent.retrieval.corpus import Corpus
from localagent.stored.aiso_features import EARLIER, Overlap
from localagent.teaching.demonstrations import from_run
from localagent.teaching.recipe import read_recipe

STORED = ROOT / "tests/stored"
RUNS = sorted(str(path.parent.relative_to(STORED)) for path in STORED.rglob("manifest.json"))
COMMIT = "Commit 5a1def0 has its search"
CHANGED = {"runs-1/decimal": "now tell 1.5 from 15"} | {
    f"runs-1/{name}": COMMIT for name in ("focused", "looked-up", "spelling", "taught")
}
"""The runs that no longer replay, and the reason that `replay` gives."""


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_an_index_of_each_version_is_searched(cli, version):
    shutil.copytree(STORED / f"index-{version}", "index")
    for query, title in [("Thames", "River Thames"), ("punched cards", "Analytical Engine")]:
        assert cli("search", query, "--index", "index", "--json").json[0]["title"] == title


@pytest.fixture
def runs():
    """Short runs of each kind, beside their inputs. Most were stopped after one task."""
    shutil.copytree(STORED / "runs-1", ".", dirs_exist_ok=True)
    shutil.copytree(STORED / "index-3", "index")


@pytest.fixture(params=RUNS)
def run(request, runs):
    return shutil.copytree(STORED / request.param, Path("stored", request.param))


def episodes_of(run):
    return [json.loads(line) for line in Path(run, "episodes.jsonl").read_text().splitlines()]


def test_each_run_is_reported_and_exported_whole(cli, run):
    files = ("--html", "all.html", "--csv", "runs.csv", "--episodes-csv", "episodes.csv")
    (report,) = cli("report", run, *files, "--json").json["runs"]
    stored, episodes = json.loads((run / "summary.json").read_text()), episodes_of(run)
    if run.name == "decimal":  # Its score stands, but 15 for 1.5 is no longer called correct.
        stored["outcomes"] = {"near miss of the label": 1}
    assert {key: report[key] for key in stored} == stored
    (row,) = csv.DictReader(Path("runs.csv").read_text().splitlines())
    assert int(row["n"]) == len(episodes)
    rows = csv.DictReader(Path("episodes.csv").read_text().splitlines(keepends=True))
    assert [row["task_id"] for row in rows] == [episode["task_id"] for episode in episodes]
    page = html.unescape(Path("all.html").read_text())
    steps = [step for one in episodes for attempt in one["attempts"] for step in attempt["steps"]]
    assert all(one["task_id"] in page for one in episodes)
    assert all(step["action"] in page for step in steps)


def test_each_run_replays_with_no_model_or_says_what_has_changed(cli, run):
    code = ["--environment", "lockers.py:Lockers"] if run.name == "own" else []
    result = cli("replay", run, *code)
    changed = CHANGED.get(str(run.relative_to("stored")))
    assert result.status == bool(changed), result.out + result.err
    assert (changed or "") in result.out


@pytest.mark.parametrize("name", ["house", "played", "cook", "indexed"])
def test_teach_reads_every_step_of_a_runs_successes(runs, name):
    shown = from_run(Path(name), "react").demonstrations
    recorded = [episode["attempts"][-1]["steps"] for episode in episodes_of(name)]
    assert [[(s.action, s.observation) for s in one.attempt.steps] for one in shown] == [
        [(step["action"], step["observation"]) for step in steps] for steps in recorded
    ]


def resume(cli, name, options):
    before = Path(name, "episodes.jsonl").read_text()
    summary = cli("eval", *options.split(), "--out", name, "--json").json
    assert Path(name, "episodes.jsonl").read_text().startswith(before)
    assert cli("replay", name, "--json").json == {"episodes": summary["n"], "difference": None}
    return summary["n"]


def refusal(cli, name, options):
    before = Path(name, "episodes.jsonl").read_text()
    result = cli("eval", *options.split(), "--out", name)
    assert (result.status, Path(name, "episodes.jsonl").read_text()) == (1, before)
    return result.err


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("house", "alfworld --generated 2 --policy teacher"),
        ("random", "alfworld --generated 2 --policy random --max-steps 3 --wording put"),
    ],
)
def test_a_baselines_run_resumes_and_replays(cli, runs, name, options):
    assert resume(cli, name, options) == 2


def test_a_run_of_an_earlier_adapter_names_the_commit_that_can_resume_it(cli, runs, pulled):
    said = refusal(cli, "played", "alfworld --generated 2")
    assert "adapter" in said and "5a1def0" in said


def test_the_cooking_teachers_run_is_not_finished_by_another_teacher(cli, runs):
    said = refusal(cli, "cook", "textworld --generated 1 --first-seed 1 --policy teacher")
    assert "policy ('cooking teacher' against 'teacher')" in said and "5a1def0" in said


def test_a_run_does_not_resume_across_a_correction_of_its_scoring(cli, runs):
    said = refusal(cli, "shop", "webshop --generated 2 --policy first-hit")
    assert "scoring_version (1 against 2)" in said


def test_a_run_that_searched_pages_names_the_commit_that_can_resume_it(cli, runs):
    options = "--data thames.jsonl --index index --model reciting.py:Model --search focused"
    said = refusal(cli, "indexed", f"hotpotqa {options}")
    assert "search_version (1 against 3)" in said and COMMIT in said


def test_a_run_that_took_15_for_1_5_reports_as_it_did_and_does_not_resume(cli, runs):
    assert cli("report", "decimal", "--json").json["runs"][0]["metrics"]["right"] == 1
    options = "hotpotqa --data decimal.jsonl --strategy standard --model fifteen.py:Model"
    assert "other settings: scoring_version (1 against 2)." in refusal(cli, "decimal", options)


def test_a_replay_says_when_the_pages_have_changed(cli, runs):
    shutil.copytree(STORED / "runs-2/indexed", "run")
    assert (
        "The pages are not those of the run"
        in cli("replay", "run", "--corpus", "spelling.json").out
    )


def test_a_recipe_may_name_the_paths_of_an_earlier_release():
    recipe, (first, second), _ = read_recipe(str(STORED / "recipe-1.toml"))
    assert resolve_name(recipe.teacher) is teach_household
    assert callable(resolve_name(second.environment)) and first.tasks == 2


def test_a_recipe_for_the_cooking_teacher_names_its_replacement():
    text = (STORED / "recipe-1.toml").read_text().replace("household_teacher", "cooking_teacher")
    Path("recipe.toml").write_text(text)
    with pytest.raises(LocalAgentError, match=r"textworld\.toml, or use commit 5a1def0"):
        read_recipe("recipe.toml")


def test_a_retired_adapter_names_its_replacement():
    with pytest.raises(LocalAgentError, match=r"`textworld` has replaced it\. Commit 5a1def0"):
        find_adapter("cooking")


TASKS = {
    "household put-two": lambda pages: Household.generated("put-two", 3),
    "household examine": lambda pages: Household.generated("examine", 1, "put"),
    "household heat": lambda pages: Household.generated("heat", 0),
    "cooking": lambda pages: TextWorld.cooking(1),
    "treasure hunter": lambda pages: TextWorld(generated_game("treasure_hunter", 1)),
    "shop": lambda pages: Shop(None, 2),
    "questions": lambda pages: Wikipedia("Where was the author of Frankenstein born?", pages),
    "tools": lambda pages: Toolbox("Double 1818.", corpus=pages),
}
ADAPTERS = {
    "prompts-1": {
        "household": OLD_ADAPTERS / "household-notes-1.gguf",
        "cooking": OLD_ADAPTERS / "cooking-notes-1.gguf",
        "shop": OLD_ADAPTERS / "shop-notes-1.gguf",
        "questions": OLD_ADAPTERS / "questions-plain.gguf",
        "tools": OLD_ADAPTERS / "tools.gguf",
    },
    "prompts-1-notes-2": {
        "textworld": OLD_ADAPTERS / "textworld-notes-2.gguf",
        "questions": OLD_ADAPTERS / "questions-focused.gguf",
        "tools": OLD_ADAPTERS / "tools.gguf",
    },
    "prompts-1-notes-3": {},
    "prompts-1-planner": {},
}
"""Where the adapters are that had these names when the prompts were stored. The others ship."""
PROMPTS = {
    (file, name): stored
    for file in ADAPTERS
    for name, stored in json.loads((STORED / f"{file}.json").read_text()).items()
}


@pytest.mark.parametrize(("file", "name"), PROMPTS)
def test_an_adapter_gets_the_prompt_that_it_was_taught_on(file, name, sample):
    stored, task = PROMPTS[file, name], TASKS[name](sample)
    adapter = find_adapter(ADAPTERS[file].get(stored["adapter"], stored["adapter"]))
    chosen = chosen_settings(task.briefing, adapter, {})
    replies = (Reply(text, SURE) for text in stored.get("replies", ()))
    decided = prepare(task, chosen | {"rerank": False}, ScriptedReader(replies))
    steps = scripted(Decision(*step) for step in stored["steps"][:-1])
    attempt = run_attempt(task, steps, Settings(max_steps=50))
    if (file, name) == ("prompts-1", "tools"):  # A goal then had the plain search.
        first, *later = attempt.steps
        first = replace(first, observation=stored["prompt"][3].removesuffix("\n"))
        attempt = replace(attempt, task=stored["prompt"][1], steps=(first, *later))
    settings = layered(task.briefing.defaults, chosen, decided)
    prompt = build_prompt(attempt, task.briefing, settings, ScriptedModel())
    assert [prompt.system, prompt.task, *prompt.transcript] == stored["prompt"]


@pytest.mark.parametrize(
    ("adapter", "name"),
    [
        ("household-notes-1", "household heat"),
        ("cooking-notes-1", "cooking"),
        ("textworld-notes-2", "treasure hunter"),
        ("shop-notes-1", "shop"),
        ("questions-plain", "questions"),
        ("questions-focused", "questions"),
        ("tools", "tools"),
    ],
)
def test_an_old_adapter_loads_and_plays(pulled, larger_model_path, sample, adapter, name):
    """Each keeps its card and one pair of matrices, which is too little to play well."""
    path = OLD_ADAPTERS / f"{adapter}.gguf"
    base = find_adapter(path).card.base.name
    model = larger_model_path if base == "smollm2-360m" else base
    agent = Agent(model, path, max_steps=1, thought_tokens=2, action_tokens=24)
    (step,) = agent.run(TASKS[name](sample)).steps
    assert step.well_formed


def test_an_adapter_with_a_card_of_format_2_loads_and_plays(model_path):
    lockers = runpy.run_path(ROOT / "docs/lockers/lockers.py")["Lockers"]
    agent = Agent(model_path, STORED / "adapters-2/lockers.gguf", max_steps=1)
    assert agent.job(lockers(0), "task").settings.others["labels"] == "terse"
    (step,) = agent.run(lockers(0)).steps
    assert step.well_formed


TWO_HOPS = "In which city was the author of Frankenstein born?"
FIRST_AISO = OLD_ADAPTERS / "aiso-features-1.gguf"


def shown_to_aiso(version, sample):
    """Each head's rows, and the reader's prompts. The first heads keep the state the same."""
    pages = Links(TWO_HOPS, Corpus(sample), passages=0, broad=False)
    heads = {name: Head(layers) for name, layers in find_adapter(FIRST_AISO).card.heads.items()}
    first = Seeker(Overlap(pages, False, None), heads)
    first.admit(["Frankenstein", "Mary Shelley", "Marie Curie"])
    shown = to_read(first, first.sentences())
    wording = EARLIER[1][1] if version == 1 else reader.WORDING
    texts = [reader.prompt(TWO_HOPS, shown, claim, wording) for claim in (False, True)]
    features = first.features
    if version == 2:
        features = Features(
            pages, False, lambda query, texts: [len(text) % 17 - 8 for text in texts]
        )
    seeker = Seeker(features, heads)
    seeker.evidence, seeker.seen = first.evidence, first.seen
    return texts, {
        "filter": seeker.pairs(list(seeker.evidence)).reshape(9, -1),
        "link": [row for _, row in seeker.links()],
        "query": list(query_words(features, seeker.evidence).values()),
        "sentence": list(features.sentences(seeker.evidence).values()),
        "policy": [features.move(move, [], seeker.evidence, 0) for move in first.moves()],
    }


@pytest.mark.parametrize("version", [1, 2])
def test_aiso_gets_the_features_that_it_was_taught_on(version, sample):
    stored = json.loads((ROOT / f"tests/stored/aiso-features-{version}.json").read_text())
    (question, claim), found = shown_to_aiso(version, sample)
    for head, rows in found.items():
        expected = np.array([row.split() for row in stored[head]], float)
        if head == "policy":  # The second move was a search by embeddings, which is gone.
            expected = np.delete(expected, 1, axis=0)
        assert np.array(rows, float) == pytest.approx(expected, rel=0.01, abs=1e-4), head
    assert question == stored["reader"]
    asked = f" Question: {TWO_HOPS} Answer, or say unanswerable."
    first_claim = f" Is this true? {TWO_HOPS} Say yes, no or unanswerable."
    assert claim == stored.get("claim", stored["reader"].replace(asked, first_claim))


def test_an_aiso_adapter_of_features_1_answers_with_no_reranker(aiso_models, sample):
    agent = Agent(aiso_models[0], FIRST_AISO)
    assert agent.run(Wikipedia(TWO_HOPS, sample)).answer == "London"
    assert agent.run(Wikipedia("Who is the coach of the Denver Broncos?", sample)).answer is None
