"""Wikipedia as AISO sees it: a search by words, a search by meaning, links, and an answer."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from localagent.agents.loop import finishing
from localagent.core.actions import Action, Verb
from localagent.core.environment import FINISH, Observation
from localagent.core.errors import LocalAgentError
from localagent.core.settings import Settings
from localagent.llm.catalogue import EMBEDDER, find_model
from localagent.retrieval.corpus import Corpus
from localagent.retrieval.page import Page
from localagent.retrieval.passages import passage
from localagent.retrieval.shortlist import Passage, within
from localagent.retrieval.vectors import Embed, graph_class
from localagent.system.progress import Progress

PAGES_A_SEARCH, DEPTH = 3, 40
_USUAL_PASSAGES = 8
_SEARCH = Verb("search[{words}]", "shows the next pages that hold these words")
_DENSE = Verb("dense[{text}]", "shows the next pages that are close in meaning")
_LINK = Verb("link[{title}]", "shows that page")


class SeekerEnvironment:
    """No search shows a page twice, so a repeated one moves down its ranking.

    Of a long page it shows as many `passages` as the settings say, or else ten single sentences.
    """

    def __init__(self, wikipedia: Any, settings: Settings) -> None:
        if not isinstance(getattr(wikipedia, "corpus", None), Corpus):
            raise LocalAgentError("The strategy aiso needs a Wikipedia task. Use react or act.")
        self.text: str = wikipedia.text
        self.corpus: Corpus = wikipedia.corpus
        opening = wikipedia.reset()
        (finish,) = finishing(opening).verbs
        self.verdicts = [choice for slot in finish.parameters for choice in slot.choices or ()]
        verbs = (_SEARCH, *([_DENSE] if self.corpus.store.embedder else []), _LINK, finish)
        self._opening = Observation(opening.text, verbs)
        self._passages, self._broad = settings.passages, settings.broad
        self._ranking, self.excerpt = cache(self._rank), cache(self._excerpt)
        self.passages = cache(self._best_passages)
        self._shown: set[str] = set()

    def reset(self) -> Observation:
        self._shown = set()
        return self._opening

    def step(self, action: Action) -> Observation:
        argument = action.arguments[0].strip()
        if action.verb == FINISH:
            return Observation("", done=True, answer=argument)
        pages = self.upcoming(action.verb, argument)[:PAGES_A_SEARCH]
        titles = tuple(page.title for page in pages)
        self._shown.update(titles)
        lines = [f"({page.title}) {' '.join(self.excerpt(page).values())}" for page in pages]
        return Observation("\n".join(lines) or "Nothing more.", self._opening.verbs, sources=titles)

    def upcoming(self, verb: str, argument: str) -> list[Page]:
        """What this action, repeated, would show."""
        return [page for page in self._ranking(verb, argument) if page.title not in self._shown]

    def _excerpt(self, page: Page) -> dict[int, str]:
        """Sentences by their place in the page. The opening is always among them."""
        if self._passages is None:
            return passage(page, self.text, self.corpus)
        places = {sentence.sentence for one in self.passages(page) for sentence in one.sentences}
        return {place: page.sentences[place] for place in sorted(places)}

    def _best_passages(self, page: Page) -> list[Passage]:
        return within(self.corpus.store, self.text, page)[: self._passages or _USUAL_PASSAGES]

    def _rank(self, verb: str, argument: str) -> list[Page]:
        store = self.corpus.store
        if verb == "link":
            pages = [page] if (page := self.corpus.page(argument)) else []
        elif verb == "dense":
            pages = store.nearest(argument, _embedder(find_model(store.embedder or ""), 1), DEPTH)
        else:
            pages = [page for _, page in store.ranked(argument, DEPTH, broad=self._broad)]
        return pages


def default_embedder(progress: Progress) -> tuple[str, Embed]:
    """What `build_index` needs to make a dense index. It fails now if anything is missing."""
    graph_class()
    return EMBEDDER, _embedder(find_model(EMBEDDER, progress=progress), None)


@lru_cache(maxsize=1)
def _embedder(path: Path, threads: int | None) -> Embed:
    from localagent.llm.encoders import Embedder

    return Embedder(path, threads)
