"""Reading what TextWorld prints: a room's things and exits, and a goal's sentences."""

import re
from dataclasses import dataclass, field

FLOOR = "floor"
OPPOSITE = {"north": "south", "east": "west", "south": "north", "west": "east"}
TITLE = re.compile(r"(?m)^-= (.+) =-$")
POINTS = re.compile(r"\n?Your score has just gone up by .*")
SHORT = "You still miss something."
REQUIRED = re.compile(r"The recipe requires ([^.]+)")
"""TextWorld's other wording, for an ingredient that is missing or is not ready."""
REFUSAL = re.compile(
    r"(?:\(.*\)\n)?(?:You (?:can't|cannot|have to|need|already|haven't|still miss|aren't)|Can only "
    r"|You're carrying too|That(?:'s| doesn't| isn't| can't)|I only understood|Which do you mean"
    r"|The .+ (?:is closed|is already|isn't)|The recipe requires |Something still needs )"
)

_WAY = "|".join(OPPOSITE)
_DOOR = re.compile(rf"\b(open|closed) ([\w' -]+?) leading ({_WAY})")
_EXIT = re.compile(rf"\b(?:exit to the|going|leading) ({_WAY})\b")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_ARTICLE = re.compile(r"^(?:an? pair of (?!pants$|headphones$)|(?:an?|some|the) )")
_CONDITION = re.compile(
    r"^(?:(?:closed|locked|open|opened|raw|burned|fried|grilled|roasted|chopped|diced|sliced"
    r"|\w+ looking) )+"
)
_LIST = r"(?P<things>[^.!]+?)(?:, so there's that)?"
_HOLDER = r"(?P<holder>[^.!]+?)"
_CONTENTS = [
    re.compile(pattern)
    for pattern in (
        rf"On the {_HOLDER},? you (?:can )?(?:see|make out) {_LIST}[.!]",
        rf"(?:You see|There (?:is|are)) {_LIST} on the {_HOLDER}(?:, so there's that)?[.!]",
        rf"The {_HOLDER} contains {_LIST}[.!]",
    )
]
_EMPTY = re.compile(r"The ([^.!]+?) is empty[,!]")
_FIXTURE = re.compile(
    r"\b[Aa]n? ([\w'-]+(?: [\w'-]+){0,6}?)(?: is)?"
    r"(?: here| in the (?:room|corner)| nearby| close by| right there by you)?[,.!?]"
)
# What the room descriptions mention in passing.
_SCENERY = re.compile(
    r"\b(?:smell|noise|wall|thing|gleam|corner|note of|picture|coincidence|letdown|day|object"
    r"|room|great pairing|bad bump|deal|fire|pit|shame|TextWorld|exit|secret button|second)$"
    r"|\b(?:an?|you|it|that|this|empty|in|on|to|with|but|and)\b"
)


@dataclass
class Room:
    """`holders` gives what each fixture, or the floor, was seen to hold. None if nothing was said.

    `doors` gives the door in each exit that has one.
    """

    name: str
    holders: dict[str, list[str] | None] = field(default_factory=dict)
    exits: list[str] = field(default_factory=list)
    doors: dict[str, str] = field(default_factory=dict)
    closed_doors: set[str] = field(default_factory=set)

    @property
    def loose(self) -> list[str]:
        return [name for names in self.holders.values() for name in names or ()]


def read_room(text: str) -> Room | None:
    if not (title := TITLE.search(text)):
        return None
    room = Room(title[1].lower())
    _greeting, *lines = text[title.end() :].strip().splitlines() or [""]
    for sentence in (sentence for line in lines for sentence in sentences(line)):
        if way := _EXIT.search(sentence):
            room.exits.append(way[1])
        elif listed := next(filter(None, (form.match(sentence) for form in _CONTENTS)), None):
            room.holders[bare(listed["holder"])] = names_in(listed["things"])
        elif empty := _EMPTY.match(sentence):
            room.holders[empty[1]] = []
        elif sentence == "Empty!" and room.holders:
            room.holders[next(reversed(room.holders))] = []
        else:
            for name in map(bare, _FIXTURE.findall(sentence)):
                if not _SCENERY.search(name):
                    room.holders.setdefault(name, None)
    room.exits = [way for way in OPPOSITE if way in room.exits]
    for state, door, way_out in _DOOR.findall(text):
        room.doors[way_out] = door
        room.closed_doors |= {door} if state == "closed" else set()
    return room


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(" ".join(text.split())) if sentence]


def goal_of(opening: str) -> list[str]:
    """The sentences that come before the first room."""
    return sentences(TITLE.split(opening)[0])


def names_in(listing: str) -> list[str]:
    """`a raw egg, some salt and a knife` gives egg, salt and knife."""
    return [bare(phrase) for phrase in re.split(r", and |, | and ", listing)]


def bare(phrase: str) -> str:
    """A thing's name, without its article or its present condition."""
    return _CONDITION.sub("", _ARTICLE.sub("", phrase.strip()))
