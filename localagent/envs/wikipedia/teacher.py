"""An oracle for ReAct on questions. It knows the gold pages and the answer.

It searches only for words that the student can see, and answers only once it has seen the answer.
Otherwise the student would learn to make things up.
"""

from localagent.core.answers import holds
from localagent.core.benchmark import Task
from localagent.core.episode import Attempt
from localagent.core.policy import Decision, Options
from localagent.retrieval.corpus import Corpus
from localagent.retrieval.page import Page, plain_words, title_key, unqualified


class Oracle:
    def __init__(self, task: Task, corpus: Corpus) -> None:
        self._question, self._answer = task.text, task.gold or ""
        self._pages = [page for title in task.evidence[0] if (page := corpus.page(title))]
        self._pages.sort(key=lambda page: not holds(page.text, self._answer))
        self._compares = self._answer in ("yes", "no") or (
            task.groups.get("kind") == "comparison" and holds(task.text, self._answer)
        )

    def __call__(self, attempt: Attempt, options: Options) -> Decision | None:
        if not attempt.steps:
            query = self._question.rstrip("? ").replace("[", "(").replace("]", ")")
            return Decision("I search with the question.", f"search[{query}]")
        met = {title for step in attempt.steps for title in step.sources}
        if self._compares:
            unread = [page for page in self._pages if page.title not in met]
            return self._open(unread, attempt) if unread else self._finish("I can compare them.")
        for page in self._pages:
            if any(holds(text, self._answer) for text in _shown_of(page, attempt)):
                return self._finish(f"{unqualified(page.title)} has the answer.")
        return self._look_up(attempt) or self._open(self._pages, attempt)

    def _finish(self, thought: str) -> Decision:
        return Decision(thought, f"finish[{self._answer}]")

    def _open(self, pages: list[Page], attempt: Attempt) -> Decision | None:
        seen = " ".join([self._question, *(step.observation for step in attempt.steps)])
        taken = [step.action for step in attempt.steps]
        for page in pages:
            name = page.title if holds(seen, page.title) else unqualified(page.title)
            if (
                holds(seen, name)
                and f"search[{name}]" not in taken
                and page.title != _open_title(attempt)
            ):
                return Decision(f"I need more on {unqualified(name)}.", f"search[{name}]")
        return None

    def _look_up(self, attempt: Attempt) -> Decision | None:
        """If the open page holds the answer, by the question's word that reaches it soonest."""
        page = self._pages[0]
        wanted = next((s for s in page.sentences if holds(s, self._answer)), None)
        if page.title != _open_title(attempt) or wanted is None:
            return None
        earlier = [title_key(s) for s in page.sentences[: page.sentences.index(wanted)]]
        words = [w for w in plain_words(self._question) if len(w) > 3 and holds(wanted, w)]
        word = min(words, key=lambda w: (sum(w in s for s in earlier), -len(w)), default=None)
        return Decision("The open page should say.", f"lookup[{word}]") if word else None


def _open_title(attempt: Attempt) -> str | None:
    searches = [step for step in attempt.steps if step.action.startswith("search") and step.sources]
    return searches[-1].sources[0] if searches else None


def _shown_of(page: Page, attempt: Attempt) -> list[str]:
    seen = " ".join(step.observation for step in attempt.steps if page.title in step.sources)
    return [text for text in (page.title, *page.sentences) if text and text in seen]
