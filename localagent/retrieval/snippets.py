"""What a list of search results shows of each hit."""

from dataclasses import replace

from localagent.core.episode import Support
from localagent.retrieval.corpus import Corpus, Hit
from localagent.retrieval.passages import passages_of

_LONGEST = 1000


def named_by(query: str, corpus: Corpus) -> set[str]:
    """The titles that the query names, or seems to misspell."""
    return {page.title for page in [*corpus.suggest(query), corpus.page(query)] if page}


def snippet(hit: Hit, is_named: bool) -> Support:
    """The opening of a page that the query names, and else the passage with the best sentence."""
    best, passages = hit.sentences[0], passages_of(hit.page)
    if is_named and len(hit.text) <= _LONGEST:
        return replace(best, text=hit.text.removeprefix(f"{hit.page.heading_of(best.sentence)}: "))
    holding = (
        p
        for p in passages
        for s in p.sentences
        if s.sentence == best.sentence and s.text in best.text
    )
    return replace(best, text=next(holding, passages[0]).text)
