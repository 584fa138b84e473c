"""Every example in the docs, page by page and in order, at a small size.

The 135M model stands in for the 3B one, FLAN-T5 base for large, small files for the downloads, and
two steps for an episode. A recipe is cut to one short round.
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
from support import ROOT, hotpotqa_file, write_rows

from localagent import Agent
from localagent.agents.examples import parse_examples
from localagent.envs.household.generator import generate
from localagent.experiments.grid import read_grid
from localagent.system.datasets import dataset_path
from localagent.system.files import bundled
from localagent.teaching import recipe

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SHORT = {"max_steps": 2, "shots": 0, "thought_tokens": 4, "action_tokens": 16}
FLAGS = [text for key, value in SHORT.items() for text in (f"--{key.replace('_', '-')}", value)]
SMALLER = dict.fromkeys(("ask", "check", "chat", "do", "play"), FLAGS) | {
    "eval": [*FLAGS, "--limit", 1]
}
INSTALLS = ("make ", "source ", ".venv/bin/pip ")
"""These made the environment that the tests run in."""


def blocks(page):
    return re.findall(r"```(sh|python|toml)\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.fixture
def checkout(aiso_pulled, home, model_path, larger_model_path, monkeypatch):
    for folder in ("docs", "corpora"):
        shutil.copytree(ROOT / folder, folder)
    for name, path in (("smollm3-3b", model_path), ("smollm2-360m", larger_model_path)):
        (home / "models" / f"{name}.gguf").symlink_to(path)
    (home / "models/flan-t5-large.gguf").symlink_to(home / "models/flan-t5-base.gguf")
    for folder in (home / "data", "DATA/hotpotqa", "DATA/fever", "path/to", Path.home() / "notes"):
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
    (Path.home() / "notes/oak.md").write_text("# Oak\nA tree.")
    Path("path/to/game.tw-pddl").write_text(json.dumps(generate("put", 0).game.to_json()))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
    monkeypatch.setattr("localagent.Agent", partial(Agent, **SHORT))
    for module in ("course", "recipe"):
        monkeypatch.setattr(f"localagent.teaching.{module}.recipe_table", cut_short)


def cut_short(name, whole=recipe.recipe_table):
    table, path = whole(name)
    own = {"questions": ["hotpotqa/train.json"], "pages": [], "limits": {}}
    if "rounds" in table:
        first = table["rounds"][0] | (own if "questions" in table["rounds"][0] else {})
        return table | {"rounds": [first if "runs" in first else first | {"tasks": 1}]}, path
    return table | own | {"claims": [], "calibration": [], "reader_questions": 2}, path


def run_commands(cli, block):
    for line in (line for line in block.splitlines() if not line.startswith(INSTALLS)):
        if not line.startswith("localagent "):
            subprocess.run(["bash", "-c", line], check=True, capture_output=True)
            continue
        words = [os.path.expanduser(word) for word in shlex.split(line, comments=True)[1:]]  # noqa: PTH111
        words = [match for word in words for match in ("*" in word and glob.glob(word)) or [word]]  # noqa: PTH207
        if words[0] == "teach":
            pytest.importorskip("peft")
        # A goal is read in the first thought, which must not be cut short.
        smaller = ("--max-steps", 2) if "--goal" in words else SMALLER.get(words[0], ())
        reply = cli(*words, *smaller, "--json").json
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


def test_the_readmes_figures_are_those_of_the_results_page():
    def figures(text):
        return {float(n.replace(",", "")) for n in re.findall(r"\d(?:[\d,]*\d)?(?:\.\d+)?", text)}

    section = re.search(r"(?s)## Results\n(.*?)\n## ", (ROOT / "README.md").read_text())[1]
    results = (ROOT / "docs/results.md").read_text()
    assert figures(section) <= figures(results)
    headlines = [
        figures(" ".join(re.findall(r"\*\*(.+?)\*\*", text))) for text in (section, results)
    ]
    assert headlines[0] and headlines[0] <= headlines[1]
