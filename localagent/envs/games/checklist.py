"""Shorter cooking text.

`brief` keeps a room's name, useful things and exits, and the recipe's lines. `notes` adds what a
player would keep on paper: the lines not yet crossed off, and which way things lie on the map.
"""

from localagent.core.episode import Attempt
from localagent.envs.games.house import HERE, House, things_in


def compact(attempt: Attempt, level: str) -> list[str]:
    house, texts = House(), []
    for action, text in [("", attempt.task), *((s.action, s.observation) for s in attempt.steps)]:
        event = house.read(action, text)
        lines = [_brief(house, event, text), *([] if level == "brief" else _notes(house))]
        texts.append("\n".join(lines))
    return texts


def _brief(house: House, event: str, text: str) -> str:
    if event == "room":
        things = ", ".join(things_in(text.rpartition(" =-")[2]))
        exits = ", ".join(_exit(house, way) for way in house.exits[house.room])
        return "; ".join(filter(None, [house.room, things, exits]))
    if event == "recipe":
        return f"recipe: {_directions(house, house.ingredients)}"
    if event in ("carrying", "revealed"):
        return ", ".join(name for name in things_in(text) if name != "fridge") or "nothing"
    return "done" if event == "done" else text.partition("\nScore: ")[0]


def _notes(house: House) -> list[str]:
    if house.prepared:
        return ["to do: eat meal"]
    if sought := house.missing:
        notes = [f"need: {_whereabouts(house, sought)}"]
    else:
        left = list(dict.fromkeys(food for _, food in house.to_do))
        sought = ["BBQ"] * any(verb == "grill" for verb, _ in house.to_do)
        sought += ["kitchen"] * (house.room != "kitchen")
        notes = [f"to do: {_directions(house, left) or 'prepare meal'}"]
        notes += [_whereabouts(house, sought)] if sought else []
    if not all(map(house.way_to, sought)):
        if house.missing and house.fridge_is_shut:
            notes.append("fridge shut")
        elif way := house.way_onward():
            notes.append(f"unexplored {_exit(house, way)}")
    return notes


def _directions(house: House, foods: list[str]) -> str:
    """`chop fry carrot` for two lines about the carrot."""
    return ", ".join(
        " ".join([*(verb for verb, about in house.to_do if about == food), food]) for food in foods
    )


def _whereabouts(house: House, names: list[str]) -> str:
    """Nearest first: what is here, then what is elsewhere, then what has not been seen."""
    ways = [(name, house.way_to(name)) for name in names]
    ways.sort(key=lambda found: (found[1] != HERE, found[1] is None))
    return ", ".join(f"{name} {_exit(house, way) if way else 'unseen'}" for name, way in ways)


def _exit(house: House, way: str) -> str:
    return f"{way} behind {door}" if (door := house.shut_door(way)) else way
