"""A template goal, reworded as a person might type it. The wordings are model-written."""

import random
from functools import cache
from typing import Any

from localagent.system.files import bundled, read_toml


def reword(
    product: str, options: dict[str, str], cap: float, reported: bool, rng: random.Random
) -> str:
    """Goals that are `reported` have wordings of their own, which no lesson uses."""
    ways = _wordings("report" if reported else "train")
    phrases = [
        rng.choice(ways["options"]).format(name=name, value=_as_typed(value, ways, rng))
        for name, value in options.items()
    ]
    request: str = rng.choice(ways["requests" if options else "plain_requests"])
    return request.format(
        product=product,
        options=rng.choice(ways["joiners"]).join(phrases),
        price=rng.choice(ways["prices"]).format(cap=f"{cap:.0f}"),
    )


def _as_typed(value: str, ways: dict[str, Any], rng: random.Random) -> str:
    spellings = [value, value, value.title(), value.replace(" | ", "/").replace("-", " ")]
    return rng.choice([*spellings, *ways["values"].get(value, [])])


@cache
def _wordings(use: str) -> dict[str, Any]:
    return read_toml(bundled("environments", f"shop/wordings-{use}.toml"), "list of wordings")
