"""Asking the person at the terminal. Nothing else, least of all a tool's output, is listened to."""

import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from localagent.cli.terminal import inert, say
from localagent.core.actions import parse_action
from localagent.core.approval import Approval, Approver, Proposal, only_harmless


def approval_arguments(options: dict[str, Any]) -> dict[str, Any]:
    """What `Agent.run` needs, from the command's options."""
    every_step = options["approve"] == "all"
    return {"approver": _person(options["yes"], options["allow"]), "approve_all": every_step}


def questioner() -> Callable[[str], str] | None:
    """A way for the agent to ask the person something, if they are at a terminal."""

    def ask(question: str) -> str:
        say(f"\nThe agent asks: {question}", err=True, fg="yellow", bold=True)
        return _line("Your answer: ")

    return ask if _at_a_terminal() else None


def _at_a_terminal() -> bool:
    return bool(sys.stdin and not sys.stdin.closed and sys.stdin.isatty() and sys.stderr.isatty())


def _person(yes: bool, allowed: Collection[str]) -> Approver:
    def decide(proposal: Proposal) -> Approval:
        if yes or proposal.verb in allowed:
            return Approval(True)
        if _at_a_terminal():
            return _ask(proposal)
        say(
            f"\nNo terminal to ask at. --allow {proposal.verb} or --yes would approve this.",
            err=True,
        )
        return Approval(False, only_harmless(proposal).reason)

    return decide


def _ask(proposal: Proposal) -> Approval:
    with suppress(ImportError):  # Keys pressed before the question are no answer to it.
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
    say(f"\nThe agent wants to run:\n  {proposal.action}", err=True, fg="yellow", bold=True)
    while True:
        reply = _line("Approve? [y]es, [e]dit or [n]o: ").lower()
        if reply in ("y", "yes"):
            return Approval(True)
        if reply in ("n", "no"):
            return Approval(False, _line("Why? The agent will read this: "))
        if reply in ("e", "edit"):
            edited = _line("Run this in its place:\n", inert(proposal.action))
            if parse_action(edited, proposal.verbs):
                return Approval(True, action=edited)
            usages = "\n  ".join(verb.usage for verb in proposal.verbs)
            say(f"That is not an action. The forms are:\n  {usages}", err=True)


def _line(prompt: str, draft: str = "") -> str:
    """Ctrl-C and Ctrl-D end the command, with the action not taken."""
    say(prompt, err=True, nl=False)
    if not (draft and sys.stdout.isatty()):
        if not (line := sys.stdin.readline()):
            raise EOFError
        return line.strip()
    try:
        import readline
    except ImportError:
        return input().strip()
    readline.set_startup_hook(lambda: readline.insert_text(draft))
    try:
        return input().strip()
    finally:
        readline.set_startup_hook(None)
