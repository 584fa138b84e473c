"""The actions `read` and `read_on`: a whole list, procedure or paragraph, word for word."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from localagent.core.episode import Support
from localagent.questions.search.extract import Extract
from localagent.questions.search.finding import Finder
from localagent.retrieval.formats.layout import ITEM
from localagent.retrieval.page import Page
from localagent.retrieval.passages import Passage, paragraph_starts, word_count
from localagent.retrieval.sections import whole_of
from localagent.retrieval.sentences import is_finished
from localagent.retrieval.store import Store

CANDIDATES, SHOWN = 20, 3
ROOM, WHOLE_SECTION, LEAST = 250, 150, 25
"""In words: what one step reads, a section that is given whole, and a paragraph that is enough."""
PAGE_WEIGHT, OPENING_BONUS = 6.0, 1.5
"""Added to the reranker's score, for the best page or section by BM25, and for its opening."""
GOES_ON = "which goes on"
_SHORT_ITEM, _LONGEST_ITEM = 12, 50


@dataclass(frozen=True)
class Bookmark:
    """The sentences from `start` to `stop` have been read. Those up to `end` belong with them."""

    page: Page
    start: int
    stop: int
    end: int

    def moved_on(self) -> "Bookmark":
        """A step further. Past its list or paragraph, the rest of the section follows."""
        end = self.end if self.stop < self.end else _section(self.page, self.stop).stop
        stop, words = self.stop, 0
        while stop < end and words < ROOM:
            stop, words = stop + 1, words + word_count(self.page.sentences[stop])
        return replace(self, stop=stop, end=end)

    @property
    def has_more(self) -> bool:
        return self.stop < len(self.page.sentences)

    def quoting(self, extract: Extract) -> Extract:
        page, is_cut = self.page, self.stop < self.end
        quotes = tuple(quote_at(page, place) for place in range(self.start, self.stop))
        starts = set(page.paragraphs)
        text = "".join(("\n" if q.sentence in starts else " ") + q.text for q in quotes).strip()
        remark, working = (GOES_ON, "The text goes on in its source.") if is_cut else ("", "")
        return replace(extract, text=text, quotes=quotes, remark=remark, working=working)


def excerpt(question: str, finder: Finder) -> tuple[Extract, Bookmark | None]:
    ranking = finder.ranking(finder.respelt(question), CANDIDATES)
    if not ranking.passages:
        return Extract(), None
    covering = partial(finder.coverage, ranking.question)  # It breaks ties, as with no reranker.

    def worth(passage: Passage) -> tuple[float, float]:
        bonus = PAGE_WEIGHT * ranking.pages.get(passage.title, 0)
        bonus += OPENING_BONUS * bool(finder.rerank and not passage.sentences[0].sentence)
        return ranking.passages[passage] + bonus, covering(passage.titled)

    passages = sorted(ranking.passages, key=worth, reverse=True)
    best, relevance = passages[0], finder.sentences(ranking, passages[:1])
    sentence = max(relevance, key=lambda one: (relevance[one], covering(one.text)))
    page, offset = whole_of(best.page, finder.store)
    span = _belonging(page, offset + sentence.sentence)
    bookmark = Bookmark(page, span.start, span.start, span.stop).moved_on()
    signs = {"match": ranking.passages[best], "coverage": covering(best.titled)}
    return bookmark.quoting(Extract(None, (), signs, passages[:SHOWN], "quote")), bookmark


def is_in_a_list(page: Page, sentence: int, store: Store) -> bool:
    """Whether it is an item, or introduces some."""
    if not page.laid_out:
        return False
    whole, offset = whole_of(page, store)
    return bool(_list_at(whole, offset + sentence))


def quote_at(page: Page, place: int) -> Support:
    return Support(page.title, place, page.sentences[place], page.source_of(place))


def _belonging(page: Page, sentence: int) -> range:
    """A short section, or else the list or the paragraph that the sentence is in."""
    section = _section(page, sentence)
    if page.heading_of(sentence) and _words(page, section) <= WHOLE_SECTION:
        return section
    own, *later = (one for one in _paragraphs(page, section) if one.stop > sentence)
    is_asking = page.sentences[own.stop - 1].endswith("?")
    if not is_asking and (listed := _list_at(page, sentence)):
        return listed
    # A question leads in to its answer. So, mostly, does a very short paragraph under a heading.
    leads_in = is_asking or page.heading_of(sentence) or not page.paragraphs
    for following in later if leads_in else ():
        is_enough = _words(page, own) >= LEAST or page.sentences[following.stop - 1].endswith("?")
        if is_enough and not page.sentences[own.stop - 1].endswith(("?", ":")):
            break
        own = range(own.start, max(own.stop, following.stop, _list_at(page, following.start).stop))
    return own


def _list_at(page: Page, sentence: int) -> range:
    """Two or more items, with any paragraph that introduces them. Empty if there are none.

    Numbered paragraphs as long as a contract's clauses are no list.
    """
    paragraphs = _paragraphs(page, _section(page, sentence))
    marked = set(page.items)
    are_items = [one.start in marked or _looks_like_an_item(page, one) for one in paragraphs] + [
        False
    ]
    first = bisect_right([one.start for one in paragraphs], sentence) - 1
    last = first = first + (not are_items[first])
    while first and are_items[first - 1]:
        first -= 1
    while are_items[last]:
        last += 1
    if last - first < 2:
        return range(0)
    items, before = range(paragraphs[first].start, paragraphs[last - 1].stop), paragraphs[first - 1]
    introduces = page.sentences[before.stop - 1].endswith(":") or _words(page, before) < LEAST
    whole = range(before.start, items.stop) if first and introduces else items
    is_a_list = _words(page, items) <= _LONGEST_ITEM * (last - first)
    return whole if is_a_list and sentence in whole else range(0)


def _looks_like_an_item(page: Page, paragraph: range) -> bool:
    text = page.sentences[paragraph.start]
    is_bare = len(paragraph) == 1 and not (is_finished(text) or text.endswith(":"))
    return bool(ITEM.match(text)) or (is_bare and word_count(text) <= _SHORT_ITEM)


def _paragraphs(page: Page, section: range) -> list[range]:
    starts = paragraph_starts(page)
    cuts = sorted({section.start, section.stop, *(one for one in starts if one in section)})
    return [range(*pair) for pair in pairwise(cuts)]


def _section(page: Page, sentence: int) -> range:
    cuts = [0, *(start for _, start in page.sections), len(page.sentences)]
    after = bisect_right(cuts, sentence)
    return range(cuts[after - 1], cuts[after])


def _words(page: Page, span: range) -> int:
    return sum(word_count(page.sentences[place]) for place in span)
