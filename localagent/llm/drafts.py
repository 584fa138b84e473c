"""Guessing the next tokens by copying from the context.

Agents repeat names, queries and turns of phrase. A guess is checked in one batch, which costs far
less than writing its tokens one by one. The model still picks every token.
"""

from collections.abc import Sequence

import numpy as np

SHORTEST_MATCH, LONGEST_MATCH = 2, 12


def draft(tokens: Sequence[int]) -> list[int]:
    """What followed the latest of the longest earlier matches of the last tokens.

    It is as long as the match, since each wrong token costs a CPU a third of a step.
    """
    known = np.asarray(tokens)
    ends, matched = np.arange(len(known) - 1), 0
    while matched < min(LONGEST_MATCH, len(known)):
        longer = ends[(ends >= matched) & (known[ends - matched] == known[-1 - matched])]
        if not len(longer):
            break
        ends, matched = longer, matched + 1
    if matched < SHORTEST_MATCH:
        return []
    return list(tokens[ends[-1] + 1 :][:matched])
