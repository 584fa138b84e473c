"""The adapter between a game engine and the loop, for ALFWorld's games and TextWorld's alike."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Protocol

from localagent.core.actions import SLOT, Action, Parameter, Verb
from localagent.core.environment import Observation


class GameEngine(Protocol):
    @property
    def commands(self) -> Collection[str]:
        """The valid commands."""

    @property
    def over(self) -> bool: ...

    @property
    def score(self) -> float:
        """From 0 to 1. Only a win gives 1."""

    def reset(self) -> str: ...

    def step(self, command: str) -> str: ...


class Witness(Protocol):
    """Tells from the printed text alone which actions have failed."""

    def futile_after(self, action: str, text: str) -> tuple[str, ...]: ...


class TextGame(ABC):
    """Its verbs are the game's command templates, filled with the names printed so far."""

    def __init__(self, engine: GameEngine, templates: Iterable[str], name_pattern: str) -> None:
        self._engine, self._templates, self._pattern = engine, sorted(set(templates)), name_pattern
        self._seen: dict[str, tuple[str, ...]] = {}

    @abstractmethod
    def _names(self, text: str, opening: bool) -> Mapping[str, Iterable[str]]:
        """The names in a text, under each slot that they may fill."""

    @abstractmethod
    def _new_witness(self, opening: str) -> Witness: ...

    def reset(self) -> Observation:
        self._seen = {slot: () for template in self._templates for slot in SLOT.findall(template)}
        opening = self._engine.reset()
        self._witness = self._new_witness(opening)
        return self._observe(opening, opening=True)

    def step(self, action: Action) -> Observation:
        seen = self._observe(self._engine.step(action.text), opening=False)
        return replace(seen, futile=self._witness.futile_after(action.text, seen.text))

    def _observe(self, text: str, opening: bool) -> Observation:
        for slot, names in self._names(text, opening).items():
            self._seen[slot] = tuple(dict.fromkeys([*self._seen.get(slot, ()), *names]))
        parameters = tuple(
            Parameter(slot, pattern=self._pattern, observed=names)
            for slot, names in self._seen.items()
        )
        verbs = tuple(Verb(template, parameters=parameters) for template in self._templates)
        engine = self._engine
        admissible = tuple(sorted(engine.commands))
        return Observation(text, verbs, admissible, done=engine.over, reward=engine.score)
