"""The end of a question: an answer with its quotes, or what was searched in vain."""

import re
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from localagent.cli.live import episode_json, say_answer
from localagent.cli.terminal import say
from localagent.core.episode import Episode

_SEARCH = re.compile(r"(?:search|lookup|dense|link)\[(.+)\]")
Reply = Callable[[Callable[[str], None]], None]
"""Writes a reply, and tells its argument how much there is so far."""


def answer_json(episode: Episode) -> dict[str, Any]:
    support = episode.result.support
    return episode_json(episode) | {
        "citations": [{"title": s.title, "quote": s.text, "source": s.source} for s in support],
        "searches": _searches(episode),
        "sources": episode.sources,
        "support": [asdict(sentence) for sentence in support],
    }


def say_cited_answer(episode: Episode, err: bool = False, reply: Reply | None = None) -> None:
    say_answer(episode, err)
    if reply:
        _say_as_written(reply, err)
    for sentence in episode.result.support:
        say(f'  "{sentence.text}" ({sentence.title})', err=err)
        if sentence.source:
            say(f"    {sentence.source}", err=err, dim=True)
    searched = any(step.observation and step.refusal is None for step in episode.steps)
    if searched and not episode.result.support:
        say(f"Searched for: {'; '.join(_searches(episode)) or 'the question itself'}", err=err)
        say(f"Pages read: {'; '.join(episode.sources) or 'none'}", err=err)


def _say_as_written(reply: Reply, err: bool) -> None:
    shown = ""

    def extend(text: str) -> None:
        nonlocal shown
        if text.startswith(shown):
            say(text[len(shown) :], err=err, nl=False)
            shown = text

    reply(extend)
    if shown:
        say(err=err)


def _searches(episode: Episode) -> list[str]:
    found = (_SEARCH.fullmatch(step.action) for step in episode.steps if step.refusal is None)
    return list(dict.fromkeys(match[1] for match in found if match))
