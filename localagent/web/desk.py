"""Where questions wait their turn. The models answer one at a time, in a thread of their own."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from localagent.agents.agent import Agent
from localagent.core.episode import Attempt, Step
from localagent.core.errors import LocalAgentError
from localagent.core.policy import Watcher
from localagent.questions.answer import Answer, Exchange
from localagent.questions.ask import ask
from localagent.retrieval.corpus import Corpus
from localagent.system.progress import Progress
from localagent.web.library import Library

MOST_QUESTIONS = 16
"""That are waiting or being answered."""
LONGEST_QUESTION = 2000
Load = Callable[[Corpus, bool, Progress], Agent]
"""Gives the agent for these pages, for claims or else for questions, and keeps it loaded."""
log = logging.getLogger("localagent")


class Busy(LocalAgentError):
    pass


class Stopped(Exception):
    pass


@dataclass(frozen=True)
class Question:
    text: str
    earlier: Sequence[Exchange] = ()
    indexes: Sequence[str] = ()
    claim: bool = False


class Ticket(Watcher):
    """One question's place. `on_step` is called from the models' thread."""

    answer: Future[Answer]

    def __init__(self, on_step: Callable[[Step], None]) -> None:
        self._on_step, self._is_stopped = on_step, False

    def stop(self) -> None:
        """A waiting question gives up its place at once, and a running one at its next word."""
        self._is_stopped = True
        self.answer.cancel()

    def wrote(self, thought: str, action: str) -> None:
        if self._is_stopped:
            raise Stopped

    def stepped(self, attempt: Attempt) -> None:
        self.wrote("", "")
        self._on_step(attempt.steps[-1])


class Desk:
    """`doing` says what keeps the models from being ready, and `fault` why they did not load."""

    def __init__(self, library: Library, load: Load) -> None:
        self._library, self._load = library, load
        self._thread, self._lock = ThreadPoolExecutor(1), threading.Lock()
        self._tickets: set[Ticket] = set()
        self._is_closed, self.doing, self.fault = False, "", ""

    @property
    def waiting(self) -> int:
        return len(self._tickets)

    def open(self) -> None:
        """Start to load the models, so that the first question need not wait for that."""
        self.doing = "Loading the models."
        self._thread.submit(self._agent, Corpus(None), False)

    def close(self) -> None:
        self._is_closed = True
        for ticket in [*self._tickets]:
            ticket.stop()
        self._thread.shutdown(cancel_futures=True)

    def submit(self, question: Question, on_step: Callable[[Step], None]) -> Ticket:
        if not question.text.strip():
            raise LocalAgentError("The question is empty. Write one.")
        if len(question.text) > LONGEST_QUESTION:
            raise LocalAgentError(
                f"The question is over {LONGEST_QUESTION:,} characters. Shorten it."
            )
        self._library.chosen(question.indexes)
        ticket = Ticket(on_step)
        with self._lock:
            if self.waiting >= MOST_QUESTIONS:
                raise Busy(
                    f"{MOST_QUESTIONS} questions are waiting already. Try again in a moment."
                )
            ticket.answer = self._thread.submit(self._answer, question, ticket)
            self._tickets.add(ticket)
        ticket.answer.add_done_callback(lambda _: self._tickets.discard(ticket))
        return ticket

    def _answer(self, question: Question, ticket: Ticket) -> Answer:
        corpus = self._library.corpus(question.indexes)
        agent = self._agent(corpus, question.claim)
        try:
            return ask(
                question.text,
                corpus,
                question.earlier,
                agent=agent,
                claim=question.claim,
                watcher=ticket,
            )
        finally:
            self.doing = ""

    def _agent(self, corpus: Corpus, claim: bool) -> Agent:
        try:
            agent, self.fault = self._load(corpus, claim, self._progress), ""
        except (LocalAgentError, OSError) as error:
            log.warning("%s", error)
            self.fault = str(error)
            raise
        finally:
            self.doing = ""
        return agent

    def _progress(self, label: str, done: int, total: int | None) -> None:
        if self._is_closed:  # Or Ctrl-C would wait for the whole download.
            raise Stopped
        amount = f"{done / total:.0%}" if total else f"{done:,}"
        self.doing = f"Fetching the models, which is needed only once. {label}: {amount}."
