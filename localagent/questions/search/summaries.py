"""The action `summarise`: the most telling sentence of each section of a named page."""

import math
from collections import Counter
from itertools import pairwise

from rapidfuzz import fuzz

from localagent.questions.search.excerpts import quote_at
from localagent.questions.search.extract import Extract
from localagent.retrieval.page import Page, name_key, plain_words, stem, title_key
from localagent.retrieval.passages import word_count
from localagent.retrieval.sections import whole_of
from localagent.retrieval.sentences import is_finished
from localagent.retrieval.store import Store

FEWEST_PARTS, MOST_PARTS, SENTENCES_A_PART = 3, 8, 12
"""A page with too few headings is also cut into even parts."""
_PAGES, _CLOSE = 12, 85
_SHORTEST, _LONGEST = 6, 50


def summary(name: str, store: Store) -> Extract:
    if not (page := _named(name, store)) or not page.sentences:
        return Extract()
    words = [Counter(store.terms(sentence)) for sentence in page.sentences]
    spread = Counter(word for sentence in words for word in sentence)
    rarity = {word: math.log((len(words) + 1) / count) for word, count in spread.items()}

    def most_telling(part: range) -> int:
        """A whole sentence of usual length, early in its part, which shares that part's words."""
        here = Counter(word for place in part for word in words[place])

        def worth(place: int) -> tuple[bool, float]:
            text = page.sentences[place]
            shared = sum(rarity[word] * math.log(here[word] + 0.5) for word in words[place])
            density = shared / math.sqrt(words[place].total() + 1)
            is_usual = (
                is_finished(text.replace(":", ".")) and _SHORTEST <= word_count(text) <= _LONGEST
            )
            return is_usual, density / math.sqrt(1 + place - part.start)

        return max(part, key=worth)

    quotes = tuple(quote_at(page, most_telling(part)) for part in _parts(page))
    lines = (": ".join(filter(None, [page.heading_of(q.sentence), q.text])) for q in quotes)
    working = f"One sentence from each part of {page.file_name or page.title}."
    return Extract("\n".join(lines), quotes, form="quote", working=working)


def _named(name: str, store: Store) -> Page | None:
    """Its title or its file's name must hold the name's words, or nearly."""
    wanted = " ".join(plain_words(stem(name)))
    titled = [page for page in store.titled(title_key(name)) if page.sentences]
    ranked = [whole_of(page, store)[0] for _, page in store.ranked(wanted, _PAGES, broad=True)]

    def likeness(page: Page) -> tuple[float, float]:
        names = name_key(page.title), " ".join(plain_words(stem(page.file_name)))
        # A person's file is often called by part of its name. An article is not.
        partly = [fuzz.token_set_ratio(wanted, " ".join(names))] if page.file_name else []
        wholly = max(fuzz.ratio(wanted, one) for one in names)
        return max([wholly, *partly]), wholly

    best = max([*titled, *ranked], key=likeness, default=None)
    return best if best and likeness(best)[0] >= _CLOSE else store.only_page()


def _parts(page: Page) -> list[range]:
    size = len(page.sentences)
    cuts = {0, size, *(start for _, start in page.sections)}
    if len(cuts) <= FEWEST_PARTS:
        count = min(MOST_PARTS, max(FEWEST_PARTS, size // SENTENCES_A_PART))
        cuts |= {size * number // count for number in range(count)}
    return [range(*pair) for pair in pairwise(sorted(cuts))]
