"""Verbs say what can be done; an action is one verb with its arguments."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from localagent.core.errors import LocalAgentError

SLOT = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Parameter:
    """What may fill a verb's slot. With no limit given, one line of free text.

    `choices` and `pattern` are syntax: they bind at every grammar level but `off`.
    `observed` lists the names printed so far, and binds from the `observed` level up.
    """

    name: str
    choices: tuple[str, ...] | None = None
    pattern: str | None = None
    observed: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if self.choices is not None and not self.choices:
            raise LocalAgentError(
                f"Parameter {self.name!r} has no choices. Give it one, or leave its verb out."
            )
        for choice in (*(self.choices or ()), *(self.observed or ())):
            if not choice or "\n" in choice:
                raise LocalAgentError(
                    f"Parameter {self.name!r} offers {choice!r}. A choice must be one line of text."
                )


@dataclass(frozen=True)
class Verb:
    """A command form, such as `take {object} from {place}` or `search[{query}]`."""

    template: str
    description: str = ""
    parameters: tuple[Parameter, ...] = ()

    @property
    def name(self) -> str:
        """The words before the first slot."""
        return self.template.partition("{")[0].rstrip(" [(")

    @property
    def usage(self) -> str:
        return SLOT.sub(r"<\1>", self.template)

    @property
    def parts(self) -> list[str | Parameter]:
        """The template in order, as literal text and parameters."""
        known = {parameter.name: parameter for parameter in self.parameters}
        return [
            known.get(piece) or Parameter(piece) if position % 2 else piece
            for position, piece in enumerate(SLOT.split(self.template))
            if piece
        ]


@dataclass(frozen=True)
class Action:
    text: str
    verb: str
    arguments: tuple[str, ...] = ()


def parse_action(text: str, verbs: Iterable[Verb]) -> Action | None:
    """The action that `text` spells, or None if it is malformed."""
    for verb in verbs:
        if match := _matcher(verb).fullmatch(text):
            slots = [value for name, value in match.groupdict().items() if name.startswith("slot")]
            return Action(text, verb.name, tuple(slots))
    return None


@lru_cache(maxsize=256)
def _matcher(verb: Verb) -> re.Pattern[str]:
    pieces = []
    for position, part in enumerate(verb.parts):
        if isinstance(part, str):
            pieces.append(re.escape(part))
        else:
            choices = "|".join(map(re.escape, part.choices or ()))
            pieces.append(f"(?P<slot{position}>{choices or part.pattern or '.+?'})")
    return re.compile("".join(pieces))
