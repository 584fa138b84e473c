"""An episode on the terminal, as it is written."""

from dataclasses import asdict
from typing import Any

from localagent.agents.errands import Outcome
from localagent.cli.terminal import say
from localagent.core.episode import Attempt, Episode
from localagent.core.policy import Watcher

_LINES: tuple[tuple[str, dict[str, Any]], ...] = (
    ("Thought: ", {"fg": "cyan"}),
    ("Action: ", {"fg": "green", "bold": True}),
)


class Live(Watcher):
    """With `err`, it keeps off standard output."""

    def __init__(self, err: bool = False) -> None:
        self._err = err
        self._task: str | None = None
        self._shown = ["", ""]

    def started(self, attempt: Attempt) -> None:
        if attempt.task != self._task:
            say(attempt.task + "\n", err=self._err, bold=True)
        self._task = attempt.task

    def wrote(self, thought: str, action: str) -> None:
        for line, text in enumerate((thought, action)):
            shown, (label, style) = self._shown[line], _LINES[line]
            if not (text.startswith(shown) or shown.startswith(text)):  # Rewritten, or edited.
                say(f"\n{label}{text}", err=self._err, nl=False, **style)
                self._shown[line] = text
            elif len(text) > len(shown):
                follows_a_thought = line and self._shown[0]
                opening = "" if shown else f"\n{label}" if follows_a_thought else label
                say(opening + text[len(shown) :], err=self._err, nl=False, **style)
                self._shown[line] = text

    def stepped(self, attempt: Attempt) -> None:
        step = attempt.steps[-1]
        self.wrote(step.thought, step.action)
        say(err=self._err)
        self._shown = ["", ""]
        say(f"Observation: {step.observation}\n" if step.observation else "", err=self._err)


def episode_json(episode: Episode) -> dict[str, Any]:
    steps = [asdict(step) for step in episode.steps]
    return {"answer": episode.answer, "stop_reason": episode.stop_reason, "steps": steps}


def say_game_over(episode: Episode, err: bool = False) -> None:
    count = len(episode.steps)
    actions = "1 action" if count == 1 else f"{count} actions"
    score = f" Score: {episode.result.reward:.0%}." if episode.result.reward else ""
    if episode.won:
        text = f"Won in {actions}."
    elif episode.lost:
        text = f"Lost after {actions}.{score}"
    else:
        text = f"Not won: {episode.stop_reason} after {actions}.{score}"
    say(text, err=err, bold=True)


def say_what_changed(outcome: Outcome) -> None:
    """The end of a person's own goal, which nothing can score."""
    for words in outcome.done:
        say(f'The agent says that it has done "{words}".', bold=True)
    for sentence in outcome.left:
        say(f"Left undone: {sentence}", bold=True)
    say("Nothing checks its work, so read what changed.")
    say("\n".join(f"  {change}" for change in outcome.changes or ["Nothing changed."]))
