"""A goal to reach with tools. Whatever goes wrong in a tool becomes an observation."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from localagent.core.actions import Action, Verb, call_verb, keyword_arguments, parse_action
from localagent.core.approval import Preview
from localagent.core.dialogue import GOAL
from localagent.core.environment import FINISH, GIVE_UP, Briefing, Observation
from localagent.core.episode import Attempt
from localagent.core.errors import LocalAgentError
from localagent.core.language import Helpers
from localagent.core.settings import Chosen
from localagent.envs.tools import finding
from localagent.envs.tools.addresses import Server, servers_in
from localagent.envs.tools.dates import shift_date, takes_a_date, time_between, today
from localagent.envs.tools.functions import from_function, name_of
from localagent.envs.tools.links import links_in
from localagent.envs.tools.schemas import plain
from localagent.envs.tools.servers import server_tools
from localagent.envs.tools.timeouts import TimedOut, within
from localagent.envs.tools.tool import Tool
from localagent.envs.tools.workspace import Workspace
from localagent.questions.environment import Wikipedia
from localagent.retrieval.corpus import Corpus, Paths
from localagent.system.briefings import bundled_briefing

LONGEST_OUTPUT = 4000
FINISHING = call_verb(
    FINISH,
    "Ends the task with the answer.",
    {"properties": {"answer": {"type": "string", "minLength": 1}}, "required": ["answer"]},
)
ASK = "ask_user"
NO_ANSWER = "An error's text is no answer. Mend the call, or say in a sentence what went wrong."
_OURS = (FINISH, GIVE_UP)
_AN_ERROR = re.compile(r"\s*\w*(?:Error|Exception): ")


class Toolbox:
    """A goal, with `tools` (typed functions), those of `mcp` servers, and the built-in ones.

    `corpus` adds search and lookup, and `workspace` the file tools. `skip` names tools to leave
    out. A tool gets `seconds` for a call. `ask` answers the agent's questions to the user.
    With `mcp`, use it in a `with` block, or `close()` it.
    """

    def __init__(
        self,
        goal: str,
        tools: Iterable[Callable[..., Any]] = (),
        *,
        mcp: Iterable[str] = (),
        corpus: Corpus | Paths | None = None,
        workspace: str | Path | None = None,
        skip: Collection[str] = (),
        seconds: float = 60,
        ask: Callable[[str], str] | None = None,
    ) -> None:
        if not goal.strip():
            raise LocalAgentError("The goal is empty. Write one.")
        if not seconds > 0:
            raise LocalAgentError(f"A tool's time is {seconds} seconds. It must be over 0.")
        self.briefing = tools_briefing()
        self.pages = None if corpus is None else Wikipedia(goal, corpus)
        self._seconds = seconds
        found = [from_function(f) for f in tools if name_of(f) not in skip]
        named = [mcp] if isinstance(mcp, str) else mcp
        self.servers = [server for given in named for server in servers_in(str(given))]
        with ExitStack() as servers:
            served = [(s, servers.enter_context(server_tools(s, skip))) for s in self.servers]
            found += [one for one in _told_apart(served, found) if one.verb.name not in skip]
            self.tools = _by_name(found)
            self._dated = any(takes_a_date(one.verb) for one in found)
            for one in self._built_in(workspace, ask):  # A person's own tool wins its name.
                if one.verb.name not in skip:
                    self.tools.setdefault(one.verb.name, one)
            self._running = servers.pop_all()
        self._all = finding.fitted([one.verb for one in self.tools.values()])
        self._given = self._all[: len(found)]
        self.context = finding.context_for(self._all)
        """A wider context for the model, if the tools need one."""
        self.pursue(goal)

    def pursue(self, goal: str, earlier: Sequence[str] = ()) -> None:
        """Take up another goal, with the servers still running. `earlier` lines come before it."""
        self.task_id = "\n".join([*earlier, GOAL + goal.strip()])
        self.pages = self.pages and Wikipedia(goal, self.pages.corpus)
        self._first = self._all
        if finding.too_many(self._all):
            finder = replace(from_function(self._finder()), repeatable=True)
            self.tools[finder.verb.name] = finder
            matches = finding.matching(goal, self._given, finding.FIRST_OFFER)
            self._first = [*matches, *self._all[len(self._given) :], finder.verb]
        self._offered = list(self._first)

    @property
    def verbs(self) -> tuple[Verb, ...]:
        return (*self._offered, FINISHING)

    def prepare(self, chosen: Chosen, helpers: Helpers) -> Chosen:
        """Its pages are searched as a question's are. The model reads the passages itself."""
        return self.pages.prepare({**chosen, "search": "focused"}, helpers) if self.pages else {}

    def conclude(self, attempt: Attempt) -> Attempt:
        return self.pages.quoted(attempt) if self.pages else attempt

    def reset(self) -> Observation:
        if self.pages:
            self.pages.reset()
        self._offered = list(self._first)
        # The date goes with the goal, so that the cached reading of the tools outlives the day.
        day = f"Today is {today()}.\n" if self._dated else ""
        return Observation(day + self.task_id, self.verbs)

    def step(self, action: Action) -> Observation:
        if action.verb == FINISH:
            answer = _text(keyword_arguments(action, FINISHING)["answer"])
            if _AN_ERROR.match(answer):
                return Observation(NO_ANSWER, self.verbs)
            return Observation("", done=True, answer=answer)
        chosen = self.tools[action.verb]
        seconds, arguments = chosen.seconds or self._seconds, keyword_arguments(action, chosen.verb)
        try:
            seen: Observation = within(seconds, lambda: _observed(chosen.run(arguments)))
        except TimedOut:
            seen = Observation(f"Error: no result in {seconds:g} seconds. It may be partly done.")
        except (Exception, SystemExit) as error:
            if action.verb == ASK and isinstance(error, EOFError):  # The person pressed Ctrl-D.
                raise
            seen = _observed(f"Error: {_cause(error)}")
        return replace(seen, verbs=self.verbs)

    def preview(self, action: str) -> Preview | None:
        """What a proposed call would run with. None if it is not a tool's call."""
        call = parse_action(action, self.verbs)
        if not (call and (chosen := self.tools.get(call.verb))):
            return None
        arguments = keyword_arguments(call, chosen.verb)
        with suppress(Exception):  # Values that do not fit are shown as they were written.
            arguments = chosen.settle(arguments)
        return Preview(arguments, links_in(arguments, chosen.folder))

    def close(self) -> None:
        """Stop the MCP servers."""
        self._running.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self, verb: str, words: str) -> Observation:
        assert self.pages
        return self.pages.step(Action("", verb, (words,)))

    def _finder(self) -> Callable[..., Any]:
        def find_tools(words: str) -> str:
            """Finds more tools, from a few words about what you need to do."""
            others = [verb for verb in self._all if verb not in self._offered]
            found = finding.matching(words, others, finding.ONE_FINDING)
            self._offered += found
            return "\n".join(map(finding.listed, found)) or "No other tool matches those words."

        return find_tools

    def _built_in(
        self, workspace: str | Path | None, ask: Callable[[str], str] | None
    ) -> list[Tool]:
        from localagent.system.arithmetic import calculate

        pure: list[Callable[..., Any]] = [calculate, time_between, shift_date]
        changing: list[Callable[..., Any]] = [today]
        if self.pages:
            pure[:0] = _reading(self._read)
        if workspace is not None:
            files = Workspace(Path(workspace))
            changing += [files.list_files, files.read_file, files.write_file]
        repeatable = [replace(from_function(function), repeatable=True) for function in pure]
        folder = Path(workspace or ".").resolve()
        others = [replace(from_function(function), folder=folder) for function in changing]
        return [*repeatable, *others, *([_asking(ask)] if ask else [])]


def _asking(ask: Callable[[str], str]) -> Tool:
    def ask_user(question: str) -> str:
        """Asks the user for a value that a tool needs and the goal does not give."""
        return ask(question) or "The user gave no answer."

    return replace(from_function(ask_user), seconds=math.inf)


def _reading(read: Callable[[str, str], Observation]) -> list[Callable[..., Any]]:
    def search(title: str) -> Any:
        """Opens the encyclopedia's page about a person, place or thing."""
        return read("search", title)

    def lookup(words: str) -> Any:
        """Gives the next sentence of the open page that holds the words."""
        return read("lookup", words)

    return [search, lookup]


def _told_apart(served: list[tuple[Server, list[Tool]]], own: list[Tool]) -> Iterator[Tool]:
    """A server's tool whose name is taken gets that server's name before its own."""
    names = Counter([*_OURS, *(one.verb.name for one in own)])
    names.update(one.verb.name for _, tools in served for one in tools)
    prefixes = Counter(plain(server.prefix) for server, _ in served)
    for number, (server, tools) in enumerate(served, 1):
        prefix = plain(server.prefix)
        prefix += str(number) if prefixes[prefix] > 1 else ""
        for one in tools:
            verb = replace(one.verb, template=f"{prefix}_{one.verb.template}")
            yield replace(one, verb=verb) if names[one.verb.name] > 1 else one


def _by_name(tools: list[Tool]) -> dict[str, Tool]:
    named: dict[str, Tool] = {}
    for one in tools:
        if (name := one.verb.name) in named or name in _OURS:
            raise LocalAgentError(f"There are two tools called {name}. Rename one, or --skip it.")
        named[name] = one
    return named


def _observed(result: Any) -> Observation:
    """Only what a tool shows is taken from it, so none can end the task or add a verb."""
    seen = result if isinstance(result, Observation) else Observation(_text(result))
    text, extra = seen.text[:LONGEST_OUTPUT], len(seen.text) - LONGEST_OUTPUT
    text = text.encode(errors="replace").decode() or "Done, with no output."
    notice = f" [{extra:,} more characters cut]" if extra > 0 else ""
    return Observation(
        text + notice, sources=seen.sources, query=seen.query, passages=seen.passages
    )


def _text(value: Any) -> str:
    if isinstance(value, dict | list | tuple | bool):
        try:
            return json.dumps(value, ensure_ascii=False, default=str)
        except (TypeError, ValueError):
            pass
    return "" if value is None else str(value)


def _cause(error: BaseException) -> str:
    from pydantic import ValidationError

    if isinstance(error, ValidationError):
        return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
    is_plain = type(error) in (ValueError, LocalAgentError)
    return str(error) if is_plain else f"{type(error).__name__}: {error}"


@cache
def tools_briefing() -> Briefing:
    return bundled_briefing(
        "tools",
        settings={"max_steps": 10, "action_tokens": 256, "repeats": False},
        takes_calls=True,
    )
