"""How `do` and `chat` behave around a tool: errors, dates, questions and earlier goals."""

import io
from datetime import date
from pathlib import Path

import pytest
from support import COMMAND, LOADED, ROOT, ScriptedModel

from localagent import Agent, Toolbox

TOOLS = '''
from localagent import tool

@tool(side_effects=True)
def remind(text: str, due: str) -> str:
    """Sets a reminder."""
    return f"Set for {due}."
'''


def test_an_errors_text_is_never_the_answer():
    def rate(currency: str) -> float:
        """Gives an exchange rate."""
        return {"EUR": 1.1}[currency]

    wrong = ['rate(currency="euros")', """finish(answer="Error: KeyError: 'euros'")"""]
    model = ScriptedModel([*wrong, 'rate(currency="EUR")', 'finish(answer="1.1")'])
    episode = Agent(model, grounding=False).run(Toolbox("What is a euro worth?", [rate]))
    assert (episode.answer, "Mend the call" in episode.steps[1].observation) == ("1.1", True)


def test_the_date_comes_with_the_goal_only_where_a_tool_takes_one():
    def book(on: date) -> str:
        """Books a table."""

    def update(candidate: str) -> str:
        """Updates a record."""

    assert date.today().isoformat() in Toolbox("Book for tomorrow.", [book]).reset().text
    assert Toolbox("Update it.", [update]).reset().text == "Goal: Update it."


def test_a_chat_searches_and_acts_with_approval_and_remembers(cli, script, sample, monkeypatch):
    Path("mine.py").write_text(TOOLS)
    monkeypatch.setattr("sys.stdin", io.StringIO("Who wrote Frankenstein?\nRemind me of her.\n"))
    model = script(
        'search(title="Frankenstein")', 'finish(answer="Mary Shelley")',
        'remind(text="Shelley", due="noon")', 'finish(answer="I may not.")',
    )  # fmt: skip
    first, second = cli("chat", "--tools", "mine.py", "--corpus", sample, *model, "--json").json
    assert (first["answer"], first["citations"][0]["title"]) == ("Mary Shelley", "Frankenstein")
    assert second["steps"][0]["observation"].startswith("Refused")
    assert "(Mary Shelley)\nGoal: Remind me of her." in LOADED[-1].prompts[-1].task
    assert "ask_user" not in LOADED[-1].prompts[-1].system


def test_in_a_terminal_the_agent_can_ask_and_go_on(script, monkeypatch):
    pexpect = pytest.importorskip("pexpect")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    model = script('ask_user(question="For when?")', 'finish(answer="Done.")')
    with pexpect.spawn(COMMAND[0], [*COMMAND[1:], "do", "Remind me.", *model], timeout=60) as do:
        do.expect("The agent asks: For when")
        do.sendline("at noon")
        do.expect("(?s)at noon.*at noon.*Done")
        do.expect(pexpect.EOF)
    assert do.exitstatus == 0
