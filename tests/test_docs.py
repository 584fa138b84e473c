"""The docs' examples. The 135M model stands in for the larger ones, for two steps."""

import os
import re
import shlex
import shutil
import sys
from functools import partial
from pathlib import Path

import pytest
from support import ROOT

from localagent import Agent
from localagent.cli.main import cli as group

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def commands(text):
    lines = (line for line in text.splitlines() if line.startswith("localagent "))
    return [shlex.split(line, comments=True)[1:] for line in lines]


@pytest.fixture
def checkout(pulled, home, model_path, monkeypatch):
    for folder in ("docs", "corpora"):
        shutil.copytree(ROOT / folder, folder)
    for name in ("qwen3-4b", "smollm2-360m"):
        (home / "models" / f"{name}.gguf").symlink_to(model_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("block", blocks(ROOT / "docs/tools.md", "sh"), ids=lambda b: b[11:40])
def test_the_tool_commands_run(cli, checkout, block):
    for command in commands(block):
        short = ("--max-steps", 2, "--shots", 0, "--thought-tokens", 4, "--action-tokens", 16)
        result = cli(*command, *(() if command[0] == "replay" else short), "--json")
        assert result.status == 0, result.err
        steps = result.json.get("steps")
        assert not isinstance(steps, list) or all(step["well_formed"] for step in steps)


@pytest.mark.parametrize(
    "code",
    [code for name in ("tools", "api") for code in blocks(ROOT / f"docs/{name}.md", "python")],
    ids=lambda code: code.splitlines()[0][23:],
)
def test_the_python_runs(checkout, code, monkeypatch, capsys):
    short = partial(Agent, max_steps=2, shots=0, thought_tokens=4, action_tokens=16)
    monkeypatch.setattr("localagent.Agent", short)
    exec(code, {})
    assert not capsys.readouterr().out.startswith("None")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_parses_and_every_link_leads_somewhere(page):
    for name, *arguments in commands("".join(blocks(page, "sh"))):
        group.commands[name].make_context(name, arguments)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
