"""Every example in the docs, page by page and in order, at a small size.

A script stands in for every chat model, FLAN-T5 base for large, small files for the downloads, and
two steps for an episode. `teach` only reads its recipe, since tests/teaching runs each kind.
"""

import glob
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from dumps import DUMP
from support import ROOT, ScriptedModel, hotpotqa_file, write_rows

from localagent import Agent, Decision, evaluate
from localagent.agents.examples import parse_examples
from localagent.core.actions import parse_action
from localagent.envs.household.generator import generate
from localagent.experiments.grid import read_grid
from localagent.llm.adapter import find_adapter
from localagent.llm.catalogue import READERS
from localagent.llm.spec import ModelSpec
from localagent.system.datasets import dataset_path
from localagent.system.files import bundled
from localagent.teaching import recipe
from localagent.teaching.practice import Mark

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FLAGS = ["--max-steps", 2]
SMALLER = dict.fromkeys(("ask", "check", "chat", "do", "play"), FLAGS) | {
    "eval": [*FLAGS, "--limit", 1]
}
TAUGHT = {
    "aiso": "aiso-base",
    "docs/lockers/recipe.toml": ROOT / "tests/stored/adapters-2/lockers.gguf",
}
INSTALLS = ("make ", "source ", ".venv/bin/pip ")
"""These made the environment that the tests run in."""


class Obliging(ScriptedModel):
    """Takes the first of these actions that the task allows, and that it has not yet taken."""

    ACTIONS = (
        "search[Frankenstein]", "finish[Mary Shelley]", "finish[SUPPORTS]",
        'calculate(expression="6 * 7")', 'finish(answer="42")', "click[Back to Search]",
        "begin", "inventory", "look", "read list", "open locker 1", "finish",
        'plan(tasks=["Go."])',
    )  # fmt: skip

    def complete(self, prompt, form, seed, on_text):
        allowed = [action for action in self.ACTIONS if parse_action(action, form.options.verbs)]
        fresh = [action for action in allowed if action not in "".join(prompt.transcript)]
        return Decision("goal: put a hot potato in sinkbasin", (fresh or allowed)[0])


def blocks(page):
    return re.findall(r"```(sh|python|toml)\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.fixture
def checkout(aiso_pulled, home, model_path, larger_model_path, monkeypatch):
    for folder in ("docs", "corpora"):
        shutil.copytree(ROOT / folder, folder)
    monkeypatch.syspath_prepend(ROOT / "docs/lockers")
    for name in ("smollm3-3b", "granite-350m"):
        (home / "models" / f"{name}.gguf").symlink_to(model_path)
    (home / "models/smollm2-360m.gguf").symlink_to(larger_model_path)
    (home / "models/flan-t5-large.gguf").symlink_to(home / "models/flan-t5-base.gguf")
    monkeypatch.setitem(READERS, "flan-t5-large", READERS["flan-t5-base"])
    for folder in (
        home / "data",
        "DATA/hotpotqa",
        "DATA/fever",
        "path/to",
        Path.home() / "Documents",
        Path.home() / "notes",
    ):
        Path(folder).mkdir(parents=True)
    for path in (dataset_path("simplewiki"), Path("enwiki-latest-pages-articles.xml.bz2")):
        path.write_text(DUMP)
    for name in ("train", "train_resplit", "dev_report"):
        hotpotqa_file(f"DATA/hotpotqa/{name}.json", 6)
    Path("DATA/wikipedia/pages").mkdir(parents=True)
    shutil.copy("corpora/sample.jsonl", "DATA/wikipedia/pages")
    write_rows("DATA/wikipedia/questions_report.jsonl", [{"question": "Who?", "answer": "Ada"}])
    hotpotqa_file(dataset_path("hotpotqa-dev"), 2)
    shutil.copytree(bundled("environments", "shop"), "DATA/webshop")
    for folder in ("Documents", "notes"):
        (Path.home() / folder / "trip.md").write_text("# Trip\nOur hotel is the Oak.")
    Path("path/to/game.tw-pddl").write_text(json.dumps(generate("put", 0).game.to_json()))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
    monkeypatch.setattr("localagent.Agent", partial(Agent, max_steps=2))
    monkeypatch.setattr(ModelSpec, "load", obliging)
    monkeypatch.setattr("localagent.teaching.course.teach", without_training)
    monkeypatch.setattr("localagent.teaching.practice.Practice.run", without_practice)


def obliging(spec, load=ModelSpec.load):
    """`doctor` is about the weights themselves."""
    return load(spec) if sys.argv[1:2] == ["doctor"] else Obliging()


def without_training(name, out, *_, **__):
    """Writes an adapter that was taught earlier from a recipe of that name."""
    recipe.recipe_table(name)
    taught = TAUGHT.get(name, name)
    shutil.copy(find_adapter(taught).path, out)
    return find_adapter(taught).card


def without_practice(practice, out):
    shutil.copy(find_adapter("textworld").path, out)
    evaluate("alfworld", f"{out}.work/scores/round-000", generated=1, policy="random")
    return [Mark(0, 0, 0, 0, 1, 1)]


def run_commands(cli, block):
    for line in (line for line in block.splitlines() if not line.startswith(INSTALLS)):
        if not line.startswith("localagent "):
            subprocess.run(["bash", "-c", line], check=True, capture_output=True)
            continue
        words = [os.path.expanduser(word) for word in shlex.split(line, comments=True)[1:]]  # noqa: PTH111
        words = [match for word in words for match in ("*" in word and glob.glob(word)) or [word]]  # noqa: PTH207
        reply = cli(*words, *SMALLER.get(words[0], ()), "--json").json
        steps = reply.get("steps") if isinstance(reply, dict) else None
        assert not isinstance(steps, list) or all(step["well_formed"] for step in steps)
        assert "crash" not in (reply.get("outcomes", ()) if steps else ())


def read_toml(block):
    Path("block.toml").write_text(block)
    if "[[examples]]" in block:
        return parse_examples(block)
    return read_grid(Path("block.toml")) if "models" in block else recipe.read_recipe("block.toml")


@pytest.mark.parametrize("page", [*filter(blocks, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(cli, checkout, page, capsys):
    for language, block in blocks(page):
        if language == "sh":
            run_commands(cli, block)
        elif language == "toml":
            assert read_toml(block)
        else:
            exec(block, {})
            assert not capsys.readouterr().out.startswith("None")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def claims(text):
    """Each figure of a table under its row's and column's names, and each sentence with one."""
    text = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", text).replace("**", "")
    found = set()
    for block in text.strip().split("\n\n"):
        if not block.startswith("|"):
            sentences = re.split(r"(?<=\.) ", " ".join(block.split()))
            found |= {sentence for sentence in sentences if re.search(r"\d", sentence)}
            continue
        header, _, *rows = (re.split(r" *\| *", line)[1:-1] for line in block.splitlines())
        for name, *cells in rows:
            figures = (re.match(r"[\d.,/]+%?", cell) for cell in cells)
            found |= {(name, head, m[0]) for head, m in zip(header[1:], figures, strict=True) if m}
    return found


def test_swapped_figures_are_other_claims():
    page = "| Model | Right | Wrong |\n|---|---|---|\n| A | {} | {} [1, 2] |\n\nA won {}. B won {}."
    assert claims(page.format("**46%**", "17%", 3, 4)) == {
        ("A", "Right", "46%"), ("A", "Wrong", "17%"), "A won 3.", "B won 4."
    }  # fmt: skip
    assert not claims(page.format("46%", "17%", 3, 4)) & claims(page.format("17%", "46%", 4, 3))


def test_the_readmes_figures_are_those_of_the_results_page():
    section = re.search(r"(?s)## Results\n(.*?)\n## ", (ROOT / "README.md").read_text())[1]
    assert claims(section)
    assert claims(section) - claims((ROOT / "docs/results.md").read_text()) == set()
