"""WebShop's reward for a purchase. docs/shop.md says where it departs from the original."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from localagent.envs.shop.goals import Goal
from localagent.envs.shop.products import Product
from localagent.system.files import bundled, read_toml

_ALIKE_ABOVE = 85


def reward(goal: Goal, bought: Product, chosen: Iterable[str]) -> float:
    texts = [text.lower() for text in (bought.title, " ".join(bought.features), bought.description)]
    attributes = sum(
        _is_among(wanted, bought.attributes) or any(wanted in text for text in texts)
        for wanted in goal.attributes
    )
    colours = [_plain_colour(value) for value in chosen]
    options = sum(_is_among(wanted, colours) for wanted in _wanted_options(goal))
    met = attributes + options + (bought.price <= goal.cap)
    return type_factor(goal.product, bought) * met / (len(goal.attributes) + len(goal.options) + 1)


def _wanted_options(goal: Goal) -> list[str]:
    """WebShop compares with a template goal's `(name, value)` pair, written out. So a bought value
    passes if its words are all in the pair, and `x-large` does not pass for `large`."""
    if not goal.names:
        return [_plain_colour(value) for value in goal.options]
    colours = _word_lists()["colours"]
    pairs = zip(goal.names, goal.options, strict=True)
    return [next((colour for colour in colours if colour in pair), str(pair)) for pair in pairs]


def likely_nouns(title: str) -> list[str]:
    """Stands in for a tagger: product titles are mostly nouns, but for a few common words."""
    words = re.findall(r"[^\W\d_]{2,}", title.lower())
    return [word for word in words if word not in _word_lists()["not_nouns"]]


def type_factor(
    target: Product, bought: Product, nouns: Callable[[str], list[str]] = likely_nouns
) -> float:
    """How far the two are the same kind of thing."""
    wanted = nouns(target.title)
    share = len({*wanted} & {*nouns(bought.title)}) / len(wanted) if wanted else 0.2
    if target.id == bought.id:  # Repeated words could otherwise mark a product down against itself.
        return 1.0
    if share < 0.1:
        return 0.1 if share else 0.0
    related = target.query == bought.query or len({*target.categories} & {*bought.categories}) >= 2
    return 1.0 if related or share > 0.2 else 0.5


def _is_among(wanted: str, offered: Iterable[str]) -> bool:
    from rapidfuzz import fuzz, utils

    return any(
        wanted == text
        or round(fuzz.token_set_ratio(wanted, text, processor=utils.default_process)) > _ALIKE_ABOVE
        for text in offered
    )


def _plain_colour(value: str) -> str:
    return next((colour for colour in _word_lists()["colours"] if colour in value), value)


@cache
def _word_lists() -> dict[str, list[str]]:
    tables = read_toml(bundled("environments", "shop/words.toml"), "word list")
    return {name: words.split() for name, words in tables.items()}
