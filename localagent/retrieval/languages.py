"""Whether a text is in another language than English, which is all that some parts know."""

from collections.abc import Sequence

import pycld2

from localagent.retrieval.passages import Passage

_LIKE_ENGLISH = ("en", "sco", "un")
"""Some English questions pass for Scots. `un` is for too little text to tell."""
_JUDGED, _LONGEST = 3, 2000


def is_foreign(text: str) -> bool:
    printable = "".join(filter(str.isprintable, text[:_LONGEST]))
    is_reliable, _, ((_, code, _, _), *_) = pycld2.detect(printable, isPlainText=True)
    return bool(is_reliable) and code not in _LIKE_ENGLISH


def are_foreign(question: str, passages: Sequence[Passage]) -> bool:
    """A folder may mix languages. An encyclopedia does not, so its passages are judged together."""
    best = passages[:_JUDGED]
    documents = [one.text for one in best if one.page.file_name]
    together = " ".join([question, *(one.text for one in best)])
    return bool(best) and any(map(is_foreign, [question, together, *documents]))
