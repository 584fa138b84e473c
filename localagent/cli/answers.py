"""A question on the terminal: a line a step, and then the answer with its quotes."""

from collections.abc import Sequence
from typing import Any

from localagent.cli.live import episode_json
from localagent.cli.terminal import say
from localagent.core.episode import Attempt, Support
from localagent.core.policy import Watcher
from localagent.questions.answer import Answer

PASSAGES_SHOWN, QUOTES_SHOWN = 3, 12
_LONGEST_RESULT, _LONGEST_GUESS = 100, 400
_WHY_NO_ANSWER = {
    "gave_up": "the agent did not find one",
    "unsupported": "the agent is not sure enough of what it found",
}


class StepLines(Watcher):
    """With `err`, it keeps off standard output."""

    def __init__(self, err: bool = False) -> None:
        self._err, self._task = err, ""

    def started(self, attempt: Attempt) -> None:
        if attempt.task != self._task:
            question, _, table = attempt.task.partition("\n")
            say(question, err=self._err, bold=True)
            for line in table.splitlines():
                say(f"  {line}", err=self._err, dim=True)
        self._task = attempt.task

    def stepped(self, attempt: Attempt) -> None:
        step = attempt.steps[-1]
        result = " ".join(step.observation.split())
        if step.sources and len(result) > _LONGEST_RESULT:
            result = f"read {'; '.join(step.sources)}"
        say(f"  {step.thought} " if step.thought else "  ", err=self._err, nl=False, fg="cyan")
        say(step.action, err=self._err, nl=False, fg="green")
        say(f" -> {result}" if result else "", err=self._err)


def answer_json(answer: Answer) -> dict[str, Any]:
    return episode_json(answer.episode) | answer.to_json()


def say_cited_answer(answer: Answer, err: bool = False) -> None:
    reason = answer.episode.stop_reason or ""
    sureness = "" if answer.confidence is None else f"Confidence: {answer.confidence:.0%}"
    if answer.text is None:
        say(f"No answer: {_WHY_NO_ANSWER.get(reason, reason)}.", err=err, bold=True)
    else:
        forced = "" if reason == "finished" else f" (forced: {reason})"
        if answer.is_verbatim:
            say(f"Answer{forced}:", err=err, bold=True)
            _say_verbatim(answer.text, answer.quotes, err)
        else:
            say(f"Answer: {answer.text}{forced}", err=err, bold=True)
    if answer.working:
        say(answer.working, err=err)
    if answer.guess:
        say(f"Unverified guess: {_shortened(answer.guess)}", err=err, fg="yellow")
    if sureness:
        say(f"{sureness} for the guess" if answer.guess else sureness, err=err, dim=True)
    if answer.passages and not answer.quotes:
        say("The closest passages:", err=err)
    shown = () if answer.is_verbatim else answer.quotes or answer.passages[:PASSAGES_SHOWN]
    for quote in shown[:QUOTES_SHOWN]:
        _say_quote(quote, err)
    if len(shown) > QUOTES_SHOWN:
        say(f"  and {len(shown) - QUOTES_SHOWN:,} more, which --json lists", err=err)
    if answer.searches and not (answer.passages or answer.quotes):
        say(f"Nothing matched: {'; '.join(answer.searches)}", err=err)


def _say_verbatim(text: str, quotes: Sequence[Support], err: bool) -> None:
    """One source for a run of sentences, and one each for those of a summary."""
    lines = text.split("\n")
    is_one_run = quotes[-1].sentence - quotes[0].sentence < len(quotes)
    for number, line in enumerate(lines):
        say(f"  {line}", err=err)
        if not is_one_run and len(lines) == len(quotes):
            say(f"    {quotes[number].source or quotes[number].title}", err=err, dim=True)
    if is_one_run or len(lines) != len(quotes):
        say(f"    ({quotes[0].title}) {quotes[0].source or ''}".rstrip(), err=err, dim=True)


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_GUESS else f"{line[:_LONGEST_GUESS]}..."


def _say_quote(quote: Support, err: bool) -> None:
    say(f'  "{quote.text}" ({quote.title})', err=err)
    if quote.source:
        say(f"    {quote.source}", err=err, dim=True)
