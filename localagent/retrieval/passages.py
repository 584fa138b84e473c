"""The part of a page that bears on a question, and the links in it."""

from collections.abc import Iterator
from dataclasses import dataclass

from localagent.retrieval.corpus import Corpus
from localagent.retrieval.index import MAX_NAME_WORDS
from localagent.retrieval.page import WORD, Page, plain_words

SENTENCES, OPENING = 10, 2


@dataclass(frozen=True)
class Link:
    """`text` lies in the passage's sentence number `sentence`, from character `start`."""

    text: str
    target: str
    sentence: int
    start: int


def passage(page: Page, question: str, corpus: Corpus) -> dict[int, str]:
    """Sentences by their place in the page: its opening, and those that best match the question."""
    sentences = {place: text for place, text in enumerate(page.sentences) if text}
    if len(sentences) <= SENTENCES:
        return sentences
    store = corpus.store
    asked = set(store.terms(question)) - set(store.terms(page.title))
    held = {place: sorted(asked.intersection(store.terms(s))) for place, s in sentences.items()}
    # A word that is all over this page says little about which sentence is meant.
    spread = {term: sum(term in terms for terms in held.values()) for term in asked}

    def match(place: int) -> float:
        return sum(store.rarity(term) / (1 + spread[term] / 10) for term in held[place])

    places = list(sentences)
    best = sorted(places[OPENING:], key=match, reverse=True)[: SENTENCES - OPENING]
    return {place: sentences[place] for place in sorted(places[:OPENING] + best)}


def links(page: Page, sentences: dict[int, str], corpus: Corpus) -> list[Link]:
    """The page's own links in these sentences. If it has none, mentions of other pages' names."""
    found = []
    for place, sentence in sentences.items():
        for text, start, target in (_anchors if page.links else _mentions)(page, sentence, corpus):
            if target != page.title:
                found.append(Link(text, target, place, start))
    return found


def _anchors(page: Page, sentence: str, corpus: Corpus) -> Iterator[tuple[str, int, str]]:
    for text, title in page.links:
        if (start := sentence.find(text)) >= 0 and (target := corpus.page(title)):
            yield text, start, target.title


def _mentions(page: Page, sentence: str, corpus: Corpus) -> Iterator[tuple[str, int, str]]:
    """The longest name at each word that is not in lower case."""
    words, covered = list(WORD.finditer(sentence)), 0
    keys = [" ".join(plain_words(word[0])) for word in words]
    for first, word in enumerate(words):
        if word[0].islower():
            continue
        for stop in range(min(first + MAX_NAME_WORDS, len(words)), max(first, covered), -1):
            if named := corpus.store.named(" ".join(keys[first:stop])):
                text, covered = sentence[word.start() : words[stop - 1].end()], stop
                yield from ((text, word.start(), target.title) for target in named)
                break
