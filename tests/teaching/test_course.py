import io
import runpy
import shutil
from pathlib import Path

import gguf
import numpy as np
import pytest
from support import ROOT

from localagent import Agent, Household, LocalAgentError
from localagent.agents.loop import run_attempt
from localagent.core.settings import Settings
from localagent.envs.household.teacher import teach_household
from localagent.llm.adapter import find_adapter
from localagent.teaching import course
from localagent.teaching.recipe import read_recipe

pytest.importorskip("peft")
EXAMPLE = ROOT / "docs/lockers"
OTHER_TASKS = 'environment = "./lockers.py:Lockers"'
FROM_RUNS = """
base = "smollm2-135m"
rank = 2
layers = 1
settings = {instructions = "", shots = 0, compaction = "brief"}
rounds = [{runs = ["by-hand", "by-script"], settings = {labels = "terse"}}]
"""


def test_the_documented_example_teaches_a_users_own_environment(cli, pulled):
    assert (
        cli("teach", EXAMPLE / "recipe.toml", "--out", "lockers.gguf", "--workers", 2).status == 0
    )
    lockers = runpy.run_path(EXAMPLE / "lockers.py")["Lockers"]
    agent = Agent("smollm2-135m", "lockers.gguf")
    assert sum(agent.run(lockers(seed)).won for seed in range(10)) >= 8


def test_a_stopped_course_resumes_to_the_same_weights(pulled, monkeypatch):
    shutil.copy(EXAMPLE / "lockers.py", ".")
    recipe = "layers = 2\n" + (EXAMPLE / "recipe.toml").read_text().replace("= 40", "= 4")
    Path("r.toml").write_text(
        recipe + "[[rounds]]\ntasks = 1\nstudent_mistakes = 1\n" + OTHER_TASKS
    )
    whole = course.teach("r.toml", Path("whole.gguf"))

    def interrupt(label, done, total):
        if "training" in label and done == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr("localagent.teaching.training.CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        course.teach("r.toml", Path("parts.gguf"), progress=interrupt)
    assert not Path("parts.gguf").exists()
    assert not course.teach("r.toml", Path("parts.gguf"), minutes=0).training.complete
    resumed = course.teach("r.toml", Path("parts.gguf"))

    assert resumed.training.sequences == whole.training.sequences
    tensors = [gguf.GGUFReader(name).tensors for name in ("whole.gguf", "parts.gguf")]
    assert all(np.array_equal(a.data, b.data) for a, b in zip(*tensors, strict=True))


def test_own_play_needs_no_teacher_and_mixes_in_earlier_lessons(pulled):
    shutil.copy(EXAMPLE / "lockers.py", ".")
    head = f'base = "smollm2-135m"\nlayers = 1\n{OTHER_TASKS}\n'
    head += 'settings = {strategy = "act", max_steps = 3}\n'
    Path("r.toml").write_text(head + "rounds = [{tasks = 2, tries = 2}, {tasks = 1, tries = 2}]")
    assert course.teach("r.toml", Path("own.gguf")).training.sequences == 2 + 1 + 1


def test_a_persons_won_games_and_a_runs_successes_are_taught(cli, pulled, monkeypatch):
    steps = run_attempt(Household.generated("put"), teach_household, Settings(max_steps=50)).steps
    for typed in ("".join(f"{step.thought} > {step.action}\n" for step in steps), "look\nquit\n"):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        cli("play", "--human", "--task", "put", "--save", "by-hand")
    cli("eval", "alfworld", "--generated", 1, "--policy", "teacher", "--out", "by-script")
    Path("mine.toml").write_text(FROM_RUNS)
    assert cli("teach", "mine.toml", "--workers", 1, "--json").json["training"]["sequences"] == 2
    card = find_adapter("mine.gguf").card
    assert (card.environment, card.settings["labels"]) == ("household", "terse")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rounds = []", "lacks the key 'base'"),
        ("base = 'x'\nrounds = [{}]", "nothing to learn from"),
        ("base = 'x'\nrounds = [{tasks = 3}]", "name an `environment`"),
        ("base = 'x'\nrounds = [{task = 3}]", "unknown key 'task'"),
        ("base = 'x'\nrounds = [{runs = ['r'], settings = 3}]", "settings is 3"),
        ("base = 'x'\nenvironment = 'e'\nrounds = [{tasks = 1, tries = 0}]", "`tries` of 1"),
        (
            "base = 'x'\nenvironment = 'e'\nrounds = [{tasks = 1, tries = 1, slips = 0.1}]",
            "no teacher",
        ),
        ("format = 2", "Upgrade localagent"),
    ],
)
def test_a_bad_recipe_is_refused(text, message):
    Path("recipe.toml").write_text(text)
    with pytest.raises(LocalAgentError, match=message):
        read_recipe("recipe.toml")


def test_a_start_that_ships_only_as_a_recipe_is_taught_first(pulled, monkeypatch):
    assert read_recipe("questions")[0].start in {*course.shipped_recipes()} - {*course.shipped()}
    shutil.copy(EXAMPLE / "lockers.py", ".")
    recipe = "layers = 1\n" + (EXAMPLE / "recipe.toml").read_text().replace("= 40", "= 1")
    Path("stage").write_text(recipe)
    Path("r.toml").write_text(f'start = "stage"\n{recipe}')
    monkeypatch.setattr(course, "shipped_recipes", lambda: ["stage"])
    started = []
    monkeypatch.setattr(
        "localagent.teaching.student.Student.start_from",
        lambda student, path: started.append(find_adapter(path)),
    )
    assert course.teach("r.toml", Path("mine.gguf")).training.complete
    assert [(a.path.name, a.card.training.complete) for a in started] == [("stage.gguf", True)]
