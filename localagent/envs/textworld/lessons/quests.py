"""Houses whose goal spells out what to do, in the sentences of TextWorld's grammar."""

import random
import re
from collections.abc import Callable

from localagent.envs.textworld.lessons.building import Builder
from localagent.envs.textworld.lessons.sketch import HANDS, House

_SLOT = re.compile(r"\([a-z|]+\)")
_SENTENCE_START = re.compile(r"(?<=[.!?] )[a-z]")


def quest(rng: random.Random) -> House:
    """A few walks and errands. One in ten states only its last step, so the player must search."""
    writer = _Writer(rng)
    for _ in range(rng.choice([0, 1, 1, 2, 2, 3])):
        writer.walk(doors=0.6)
    endings: list[Callable[[], object]]
    endings = [writer.fetch, writer.fetch, writer.deliver, writer.deliver, writer.secure]
    rng.choice(endings)()
    writer.furnish()
    return writer.finished(last_only=rng.random() < 0.1)


def trail(rng: random.Random) -> House:
    """A long walk through bare rooms, to something on the floor."""
    writer = _Writer(rng)
    for _ in range(rng.choice([4, 6, 8, 9, 10, 11, 14, 20])):
        writer.walk(doors=rng.choice([0, 0, 0.2]), back=0)
    writer.fetch()
    for _ in writer.sentences:
        writer.builder.attach()
    return writer.finished(last_only=False)


class _Writer:
    """Builds the house while it walks through it, so that every sentence can be obeyed."""

    def __init__(self, rng: random.Random) -> None:
        self.rng, self.builder = rng, Builder(rng)
        self.house, self.room = self.builder.house, self.builder.house.room
        self.sentences: list[tuple[str, str]] = []

    def walk(self, doors: float, back: float = 0.15) -> None:
        rng, builder, known = self.rng, self.builder, self.house.exits[self.room]
        free = builder.free_ways(self.room)
        way = rng.choice(list(known) if known and (not free or rng.random() < back) else free)
        if way not in known:
            rooms = self.room, builder.extend(self.room, way)
            if rng.random() < doors:
                label = self._label()
                door = builder.hang_door(rooms, builder.name("d", label), rng.random() < 0.85)
                self._open(door, label)
        self._say(f"go/{way}")
        self.room = known[way]

    def fetch(self, kind: str | None = None, label: str = "") -> str:
        rng, builder = self.rng, self.builder
        kind = kind or rng.choice("oofk")
        holder_kind = rng.choice(["", "s", "c"])
        holder = self.room
        if holder_kind:
            shut = holder_kind == "c" and rng.random() < 0.6
            own_label = self._label() if shut else ""
            holder = builder.thing(holder_kind, self.room, shut, own_label)
            self._open(holder, own_label)
        thing = builder.thing(kind, holder, label=label)
        self._say(f"take/{holder_kind}".rstrip("/"), o=thing, f=thing, k=thing, c=holder, s=holder)
        return thing

    def deliver(self) -> None:
        verb = self.rng.choice(["put", "put", "insert", "insert", "insert", "drop", "eat"])
        thing = self._holding("f" if verb == "eat" else self.rng.choice("oofk"))
        place = ""
        if verb in ("put", "insert"):
            shut = verb == "insert" and self.rng.random() < 0.5
            label = self._label() if shut else ""
            place = self.builder.thing("s" if verb == "put" else "c", self.room, shut, label)
            self._open(place, label)
        self._say(verb, o=thing, f=thing, k=thing, c=place, s=place)

    def secure(self) -> None:
        """Ends by opening, unlocking, closing or locking something."""
        rng, house, label = self.rng, self.house, self._label()
        verbs = rng.choice(
            [["unlock"], ["unlock", "open"], ["open"], ["close"], ["close", "lock"], ["lock"]]
        )
        key = self._holding("k", label) if "lock" in "".join(verbs) else ""
        closed = verbs[0] != "close"
        if self.builder.free_ways(self.room) and rng.random() < 0.4:
            rooms = self.builder.attach(to=[self.room])
            thing = self.builder.hang_door(rooms, self.builder.name("d", label), closed)
        else:
            thing = self.builder.thing("c", self.room, closed, label)
        house.keys[thing] = key
        house.locked |= {thing} if verbs[0] == "unlock" else set()
        for verb in verbs:
            self._say(verb, c=thing, d=thing, k=key)

    def furnish(self) -> None:
        rng, builder = self.rng, self.builder
        for _ in range(rng.randint(1, 3)):
            rooms = builder.attach()
            if rng.random() < 0.3:
                builder.hang_door(rooms, builder.name("d"), rng.random() < 0.6)
        for _ in range(rng.randint(2, 7)):
            kind, room = rng.choice("cs"), rng.choice(list(self.house.exits))
            fixture = builder.thing(kind, room, kind == "c" and rng.random() < 0.6)
            kind = rng.choice("ofk")
            label = self._label() if kind == "k" else ""
            builder.thing(kind, rng.choice([fixture, room, room, HANDS]), label=label)

    def finished(self, last_only: bool) -> House:
        if last_only or len(self.sentences) == 1:
            goal = f"#prologue_one_action# {self.sentences[-1][0]}"
        else:
            *earlier, (last, _) = self.sentences
            goal = f"#prologue# {' '.join(map(' '.join, earlier))} {last} #epilogue#"
        goal = " ".join(self.builder.expand(goal).split())
        self.house.goal = _SENTENCE_START.sub(lambda letter: letter[0].upper(), goal)
        return self.builder.shuffled()

    def _holding(self, kind: str, label: str = "") -> str:
        """Something that is carried from the start, or fetched and perhaps carried on."""
        if self.rng.random() < 0.35:
            return self.builder.thing(kind, HANDS, label=label)
        thing = self.fetch(kind, label)
        if self.rng.random() < 0.3:
            self.walk(doors=0.2, back=0.5)
        return thing

    def _open(self, thing: str, label: str) -> None:
        if thing not in self.house.closed:
            return
        if len(self.house.keys) < 2 and self.rng.random() < 0.4:
            self.house.keys[thing] = ""  # Counts at once, so that keys hide no more keys.
            carried = self.rng.random() < 0.5
            key = self.builder.thing("k", HANDS, label=label) if carried else self.fetch("k", label)
            self.house.keys[thing] = key
            self.house.locked.add(thing)
            self._say("unlock", c=thing, d=thing, k=key)
        self._say("open", c=thing, d=thing)

    def _label(self) -> str:
        return self.builder.expand("#clearancelevel#").strip() if self.rng.random() < 0.35 else ""

    def _say(self, rule: str, **names: str) -> None:
        """Add a sentence, and the words that would lead from it to the next."""
        names["r"] = self.room
        link = "#action_separator#" if rule.startswith("go") else f"#action_separator_{rule}#"
        sentence, leading = (
            _SLOT.sub(lambda slot: names[slot[0][1]], self.builder.expand(text))
            for text in (f"#{rule}#", link)
        )
        self.sentences.append((sentence, leading))
