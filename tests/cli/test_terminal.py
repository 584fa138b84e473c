"""Questions asked in a real terminal. The bell's one verb leaves the real model no choice."""

from pathlib import Path

import pytest
from support import COMMAND

pexpect = pytest.importorskip("pexpect")
BELL = """
from pathlib import Path
from localagent import Observation, Parameter, Verb

class Bell:
    def __init__(self, seed):
        pass

    def reset(self):
        slot = Parameter("which", ("front", "back"), observed=("front",))
        return Observation("Ring.", (Verb("ring {which}", "", (slot,), side_effects=True),))

    def step(self, action):
        Path("rung").write_text(action.text)
        return Observation("Ding.", done=True, reward=1)
"""


@pytest.fixture
def terminal(pulled):
    Path("bell.py").write_text(BELL)
    options = "play bell.py:Bell --model smollm2-135m --strategy act --max-steps 1"
    child = pexpect.spawn(
        COMMAND[0], [*COMMAND[1:], *options.split()], encoding="utf-8", timeout=120
    )
    child.sendline("y")  # Typed before the question, so it must not count.
    child.expect(r"wants to run:\s+ring front.*Approve\? .*: ")
    yield child
    child.close()


def ending(child):
    child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus, Path("rung").read_text() if Path("rung").exists() else None


def test_approve(terminal):
    terminal.sendline("y")
    assert ending(terminal) == (0, "ring front")


def test_edit_until_it_is_an_action(terminal):
    for typed, then in [(" twice", "not an action.*Approve"), ("\x7f" * 5 + "back", "Ding")]:
        terminal.sendline("e")
        terminal.expect("in its place:.*ring front")
        terminal.sendline(typed)
        terminal.expect(then)
    assert ending(terminal) == (0, "ring back")


def test_refuse_with_a_reason(terminal):
    terminal.sendline("n")
    terminal.expect("Why")
    terminal.sendline("The baby is asleep.")
    terminal.expect("Observation: Refused, and not done. The baby is asleep.")
    assert ending(terminal) == (0, None)


def test_ctrl_c(terminal):
    terminal.sendintr()
    assert ending(terminal) == (1, None)
    assert "Traceback" not in terminal.before


@pytest.mark.parametrize(("reply", "kept"), [("", "old"), ("y", "new")])
def test_index_asks_before_it_replaces_other_sources(cli, reply, kept):
    for name in ("old", "new"):
        Path(f"{name}.md").write_text("A note.")
    cli("index", "old.md", "--out", "index")
    arguments = [*COMMAND[1:], "index", "new.md", "--out", "index"]
    child = pexpect.spawn(COMMAND[0], arguments, encoding="utf-8", timeout=60)
    child.expect(r"1 articles from \S+old.md.*Replace it\?")
    child.sendline(reply)
    ending(child)
    assert cli("search", "note", "--index", "index", "--json").json[0]["title"] == kept
