"""The teacher's reading of a goal or a recipe, as orders. The model reads them for itself."""

import re
from dataclasses import dataclass

from localagent.envs.textworld.memory import CUT

CUTS = tuple(CUT)
APPLIANCES = {"fry": "stove", "roast": "oven", "grill": "BBQ"}
_RESULTS = CUT | {"fry": "fried", "roast": "roasted", "grill": "grilled"}

_THING = r"the (?P<thing>(?:(?! the ).)+?)"
_OTHER = r"the (?P<other>.+?)"
_ROOM = r"(?: (?:in|within|inside) the .+?)?"
_KEY = rf"(?: with {_OTHER})?"
_PLACE = "(?:put|place|sit|rest|insert|deposit|drop|ditch|throw|toss)"
_FORMS = [
    (verb, re.compile(rf"(?i)\b{form}[.!]$"))
    for verb, form in (
        ("go", r"(?P<thing>north|east|south|west)"),
        ("unlock", rf"insert {_OTHER} into {_THING}{_ROOM}'s lock to unlock it"),
        ("lock", rf"{_PLACE} {_OTHER} into {_THING}{_ROOM} to lock it"),
        ("unlock", rf"unlock {_THING}{_ROOM}{_KEY}"),
        ("lock", rf"lock {_THING}{_ROOM}{_KEY}"),
        ("unlock", rf"{_THING}{_ROOM} is unlocked{_KEY}"),
        ("lock", rf"{_THING}{_ROOM} is locked{_KEY}"),
        ("open", rf"{_THING}{_ROOM} is (?:wide )?(?:open|opened|ajar)"),
        ("close", rf"{_THING}{_ROOM} is (?:closed|shut)"),
        ("open", rf"open {_THING}{_ROOM}"),
        ("close", rf"close {_THING}{_ROOM}"),
        ("take", rf"(?:take|retrieve|recover|pick.up|lift) {_THING} (?:from|in|that's in) the .+"),
        ("drop", rf"{_PLACE} {_THING} on the floor of {_OTHER}"),
        ("put", rf"{_PLACE} {_THING} on {_OTHER}{_ROOM}"),
        ("insert", rf"{_PLACE} {_THING} (?:into|inside) {_OTHER}{_ROOM}"),
        ("eat", rf"eat {_THING}"),
        ("put", r"missing a grilled (?P<thing>.+)"),
    )
]
_DIRECTION = re.compile(rf"(?m)^({'|'.join([*CUTS, *APPLIANCES])}) the (.+)")


@dataclass(frozen=True)
class Order:
    """`words` are the game's own. `other` is the key, the place or the tool.

    `result` is the condition in which it leaves a food.
    """

    words: str
    verb: str
    thing: str
    other: str = ""
    result: str = ""


def orders_in_goal(goal: list[str]) -> list[Order]:
    orders = []
    for number, sentence in enumerate(goal, 1):
        clause = sentence.rpartition(", ")[2]
        for verb, form in _FORMS:
            if found := form.search(clause):
                other = found.groupdict().get("other") or ("stove" if verb == "put" else "")
                orders.append(Order(f"{number} {sentence[:-1]}", verb, found["thing"], other))
                break
    return orders


def ingredients_in(recipe: str) -> dict[str, int]:
    """Each with the number of its line."""
    listed = recipe.partition("Ingredients:")[2].partition("Directions:")[0].strip().splitlines()
    return {line: number for number, line in enumerate(recipe.splitlines(), 1) if line in listed}


def orders_in_recipe(recipe: str) -> list[Order]:
    orders = []
    for number, line in enumerate(recipe.splitlines(), 1):
        if direction := _DIRECTION.fullmatch(line):
            verb, food = direction.groups()
            doing = (verb, food, "knife") if verb in CUTS else ("cook", food, APPLIANCES[verb])
            orders.append(Order(f"{number} {line}", *doing, _RESULTS[verb]))
        elif line == "prepare meal":
            orders.append(Order(f"{number} {line}", "prepare", "meal"))
    return [*orders, Order("enjoy", "eat", "meal")]
