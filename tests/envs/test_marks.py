"""A mark is never lost, and a person is shown what will really run."""

import uuid
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from support import COMMAND, ROOT

from localagent import Toolbox
from localagent.core.actions import parse_action
from localagent.envs.tools.functions import from_function, functions_in

START = """
import functools, json, logging, os, subprocess
from localagent import tool
risky = tool(side_effects=True)
def _send(to: str):
    "Sends."
def _bare(function):
    def wrapper(to: str):
        "Sends."
        return function(to)
    return wrapper
class _Wrapper:
    "Sends."
    __slots__ = ("function",)
    def __init__(self, function): self.function = function
    def __call__(self, to: str): return self.function(to)
class _Mailer:
    @risky
    def __call__(self, to: str): "Sends."
class _Office:
    @risky
    def post(self, to: str): "Sends."
    @risky
    @staticmethod
    def static(to: str): "Sends."
    def read(self, to: str):
        "Reads."
        logging.info(json.dumps(os.getcwd()))
    def forward(self, to: str):
        "Sends."
        self.post(to)
    def dispatch(self, to: str):
        "Sends."
        getattr(self, to)(to)
class _Branch(_Office):
    def post(self, to: str): "Sends."
"""
MARKED = [
    "send = _Mailer()",
    "send = functools.partial(_Mailer())",
    "send = _bare(_bare(risky(_send)))",
    "send = _Wrapper(risky(_send))",
    "send = functools.cache(_bare(risky(_send)))",
    "send = tool(seconds=5)(risky(_send))",
    "send = _Office().post",
    "send = _Office.static",
    "send = _Office().forward",
    "send = _Office().dispatch",
    "send = _Branch().post",
    "_ALL = {'a': [risky(_send)]}\ndef send(to: str):\n 'Sends.'\n [f(to) for f in _ALL['a']]",
    "_office = _Office()\ndef send(to: str):\n 'Sends.'\n _office.post(to)",
]
HARMLESS = [
    "_order = risky(_send)\ndef send(to: str):\n 'Reads.'\n return to._order",
    "def send(to: str):\n 'Reads.'\n return getattr(to, 'title')()",
    "send = _bare(_send)",
    "send = _Wrapper(_send)",
    "send = _Office().read",
    "def send(to: str):\n 'Reads.'\n return subprocess.list2cmdline([to])",
]


@pytest.mark.parametrize("source", MARKED + HARMLESS)
def test_a_tool_needs_approval_if_it_can_reach_a_mark(source):
    Path("mine.py").write_text(START + source)
    (function,) = functions_in(Path("mine.py"))
    assert from_function(function).verb.side_effects == (source in MARKED)


@dataclass
class Letter:
    to: str
    number: str = field(default_factory=lambda: uuid.uuid4().hex)


def test_the_values_that_were_shown_are_those_that_run():
    def post(letter: Letter, urgent: bool, copies: int = 2):
        """Posts."""
        return letter.number

    toolbox, action = Toolbox("g", [post]), 'post(letter={"to": "Ann"}, urgent="on")'
    shown = toolbox.preview(action).arguments
    first, second = (toolbox.step(parse_action(action, toolbox.verbs)).text for _ in range(2))
    assert shown == {"letter": {"to": "Ann", "number": first}, "urgent": True, "copies": 2}
    assert first != second


def test_the_question_follows_the_path_its_target_and_what_cannot_be_seen(script, monkeypatch):
    pexpect = pytest.importorskip("pexpect")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    Path("desk").mkdir()
    Path("desk/a\u200b\ufe0f.txt").symlink_to("will.txt")
    call = f'write_file(path="a\u200b\ufe0f.txt", text="{"word " * 600}")'
    options = ["do", "Write.", "--workspace", "desk", "--no-grounding"]
    options += script(call, 'finish(answer="No.")')
    with pexpect.spawn(COMMAND[0], [*COMMAND[1:], *options], encoding="utf-8", timeout=60) as do:
        do.expect("Approve")
        screen = do.before[-600:]
    assert r'path="a\u200b\ufe0f.txt"' in screen
    assert f'leads to "{Path("desk/will.txt").resolve()}"' in screen
