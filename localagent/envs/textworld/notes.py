"""Shorter text for any TextWorld game, and what a player would keep on paper.

`brief` keeps a room's things and exits, and numbers the goal's sentences. `notes` adds the rooms
that lie behind each exit, what is carried and what still lies here, each thing's condition,
numbers for the lines of a text, and where the things in a text or a failed action were seen.
On entering a room, it says which of its names the player was thinking of.
When the game says that something is missing, it lists what the player has put down.
Nothing here knows what the goal asks for, or what kind of game it is.
"""

import re
from collections.abc import Callable
from itertools import islice

from localagent.core.episode import Attempt, Step
from localagent.envs.textworld.memory import Event, KnownWorld
from localagent.envs.textworld.printed import POINTS, REFUSAL, SHORT, goal_of

ROOMS_RECALLED = 12
THINGS_RECALLED = 2
_SCORE = re.compile(r"\n?Score: \d+ of \d+\.$")


def compact(attempt: Attempt, level: str) -> list[str]:
    return noted(attempt, level, _full_note)


def noted(
    attempt: Attempt, level: str, write: Callable[[KnownWorld, Event, Step, str, bool], str]
) -> list[str]:
    memory, texts = KnownWorld(), []
    for step in (Step("", "", attempt.task), *attempt.steps):
        event = memory.read(step.action, text := step.observation)
        reply = POINTS.sub("", _SCORE.sub("", text))
        note = write(memory, event, step, reply, level != "brief")
        texts.append(f"{note} +1" if POINTS.search(text) else note)
    if memory.rooms:
        goal = (f"{number} {line}\n" for number, line in enumerate(goal_of(attempt.task), 1))
        texts[0] = "".join(goal) + texts[0]
    return texts


def _full_note(memory: KnownWorld, event: Event, step: Step, reply: str, recalls: bool) -> str:
    note, action = plain_note(memory, event, step, reply, recalls), step.action
    if event == "room" and not memory.here.exits:
        return f"{note}\nno exit"
    if not recalls:
        return note
    if event == "room" and (found := _found(memory, step.thought)):
        return f"{note}\nfound {', '.join(found)}"
    if event == "hands":
        carried = ", ".join(_as_it_is(memory, name) for name in memory.carried)
        return f"carrying {carried or 'nothing'}\nhere {_still_here(memory)}"
    if event == "done" and (name := _named_in(action)[0]) in memory.conditions:
        return _as_it_is(memory, name)
    if memory.finds_short(reply) and memory.left:
        return f"{SHORT} dropped {', '.join(memory.left)}"
    if event == "other" and REFUSAL.match(reply):
        return " ".join([note, *_whereabouts(memory, action)])
    if event == "other" and action.startswith("examine") and len(lines := note.splitlines()) > 1:
        return "\n".join(f"{n} {_with_condition(memory, line)}" for n, line in enumerate(lines, 1))
    return note


def plain_note(memory: KnownWorld, event: Event, step: Step, reply: str, recalls: bool) -> str:
    action = step.action
    if event == "room":
        room = memory.here
        things = ", ".join(_holder(memory, name) for name in room.holders)
        exits = "; ".join(_exit(memory, way, recalls) for way in room.exits)
        return "\n".join(filter(None, [f"{room.name}: {things}".rstrip(), exits]))
    if event == "opened":
        return _holder(memory, action.removeprefix("open "))
    if event == "hands" and (recalls or action == "inventory"):
        return f"carrying {', '.join(memory.carried) or 'nothing'}"
    if event == "other":
        return _with_places(memory, reply) if recalls and action.startswith("examine") else reply
    return "done"


def _as_it_is(memory: KnownWorld, name: str) -> str:
    return f"{name} ({' '.join(said)})" if (said := memory.conditions.get(name)) else name


def _with_condition(memory: KnownWorld, line: str) -> str:
    before, the, name = line.partition(" the ")
    return f"{before}{the}{_as_it_is(memory, name)}"


def _found(memory: KnownWorld, thought: str) -> list[str]:
    """This room and its things, as far as the player's last thought named them."""
    room = memory.here
    names = (room.name, *room.holders, *room.loose)
    return [
        name for name in names if re.search(rf"\b{re.escape(name)}(?:[;,]| in | is |$)", thought)
    ]


def _still_here(memory: KnownWorld) -> str:
    """The first things that lie here, or else the exits that are untried."""
    untried = (_exit(memory, way, recalls=True) for way in memory.untried(memory.here.name))
    return ", ".join(memory.lying[:THINGS_RECALLED]) or "; ".join(["nothing", *untried])


def _named_in(action: str) -> list[str]:
    return re.split(r" (?:with|on|into|from) ", action.partition(" ")[2])


def _holder(memory: KnownWorld, name: str) -> str:
    things = memory.here.holders[name]
    return name if things is None else f"{name} [{', '.join(things)}]"


def _exit(memory: KnownWorld, way: str, recalls: bool) -> str:
    """`north new behind oak door`, or `south hall?, attic`. A room with `?` has an untried exit."""
    words = [way]
    if recalls:
        nearest = islice(memory.directions().items(), ROOMS_RECALLED)
        rooms = [room for room, toward in nearest if toward == way]
        marked = ", ".join(f"{room}?" if memory.untried(room) else room for room in rooms)
        words.append("new" if way in memory.untried(memory.here.name) else marked)
    if (door := memory.here.doors.get(way)) in memory.here.closed_doors:
        words.append(f"behind {door}")
    return " ".join(filter(None, words))


def _whereabouts(memory: KnownWorld, action: str) -> list[str]:
    """Where the things that an action names were seen, if that was in another room."""
    names, places, here = _named_in(action), memory.places, memory.here.name
    return [f"{name} ({places[name]})" for name in names if places.get(name, here) != here]


def _with_places(memory: KnownWorld, text: str) -> str:
    """Where a line is just the name of a thing that has been seen, say where it was."""
    places = {
        name: "here" if room == memory.here.name else room for name, room in memory.places.items()
    } | dict.fromkeys(memory.carried, "carried")
    lines = text.splitlines()
    return "\n".join(f"{line} ({places[line]})" if line in places else line for line in lines)
