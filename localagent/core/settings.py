"""Every choice that shapes an episode, each aid among them, under one name apiece."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pkgutil import resolve_name
from typing import Annotated, Any, Literal, TypeVar

from annotated_types import Ge, Interval

from localagent.core.errors import LocalAgentError
from localagent.core.validate import from_table

MAX_SAMPLES = 64
RECORDS = (
    "localagent.core.environment:Shortening",
    "localagent.core.dialogue:Calling",
    "localagent.agents.prompt:Prompting",
    "localagent.agents.methods:Voting",
    "localagent.agents.reflexion:Retrying",
    "localagent.questions.settings:Searching",
    "localagent.questions.settings:Seeking",
)
"""The settings that belong to a strategy or a world, beyond those that every episode has."""
Positive = Annotated[int, Ge(1)]
Temperature = Annotated[float, Interval(ge=0, le=100)]
Chosen = Mapping[str, Any]
"""Settings by name, as a person, an adapter or a briefing gives them."""
Record = TypeVar("Record")


def setting(default: Any, about: str, metavar: str | None = None) -> Any:
    """A record's field that is also an option. `about` is what `--help` says of it."""
    return field(default=default, metadata={"help": about, "metavar": metavar})


@dataclass(frozen=True)
class Settings:
    """What every episode has. `others` holds what was chosen for the fields of `RECORDS`."""

    strategy: str = "react"
    seed: int = setting(0, "The seed for sampling, and for a generated task. [0]")
    max_steps: Positive = setting(20, "Stop an attempt after this many actions.")
    max_tokens: Positive | None = setting(None, "Stop an attempt after writing this many tokens.")
    max_seconds: Annotated[float, Ge(0)] | None = setting(
        None, "Stop an attempt after this many seconds."
    )
    loop_guard: bool = setting(True, "Keep the agent from going round in circles. [on]")
    repeats: bool = setting(True, "Let the agent take the same action twice in a row.")
    force_answer: bool = setting(True, "At a limit, make the agent answer. [on]")
    grammar: Literal["off", "syntax", "observed", "admissible"] = setting(
        "observed", "How strictly the model's actions are limited. [observed]"
    )
    temperature: Temperature = setting(0.0, "How randomly the model writes. [0]")
    thought_tokens: Positive = setting(96, "The length at which a thought is cut.")
    action_tokens: Positive = setting(64, "The length at which an action is cut.")
    others: Chosen = field(default_factory=dict)

    def of(self, record: type[Record]) -> Record:
        return record(**_part(record, self.others))

    def changed(self, **changes: Any) -> "Settings":
        return layered(self.by_name(), self.others, changes)

    def by_name(self, *records: type) -> dict[str, Any]:
        """Its own fields, and those of the records."""
        own = {name: getattr(self, name) for name in names_in(Settings)}
        return own | {k: v for record in records for k, v in asdict(self.of(record)).items()}


def all_records() -> list[type]:
    return [resolve_name(record) for record in RECORDS]


def names_in(*records: type) -> list[str]:
    return [one.name for record in records for one in fields(record) if one.name != "others"]


def layered(*layers: Chosen) -> Settings:
    """Checked settings from several sources, of which the last to name a field wins."""
    merged = {name: value for layer in layers for name, value in layer.items()}
    known = names_in(Settings, *all_records())
    if unknown := [name for name in merged if name not in known]:
        raise LocalAgentError(f"There is no setting {unknown[0]!r}. Known: {', '.join(known)}.")
    for record in (Settings, *all_records()):
        if part := _part(record, merged):
            from_table(record, part, "The list of settings")
    own = _part(Settings, merged)
    return Settings(**own, others={name: merged[name] for name in merged if name not in own})


def _part(record: type, chosen: Chosen) -> dict[str, Any]:
    return {name: chosen[name] for name in names_in(record) if name in chosen}


def derive_seed(*parts: object) -> int:
    """A seed that depends on `parts` alone, in every process and on every machine."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8], "big")
