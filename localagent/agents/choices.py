"""From what the user asked for, to the model, the adapter and the settings that will run."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from localagent.agents.examples import parse_examples
from localagent.agents.plans import PLAN_STEPS
from localagent.agents.prompt import PROMPT_FORMAT
from localagent.agents.strategies import STRATEGIES, strategy_named
from localagent.core.environment import Briefing
from localagent.core.errors import LocalAgentError
from localagent.core.settings import Chosen, Settings, layered
from localagent.core.world import World
from localagent.llm.adapter import Adapter, find_adapter
from localagent.llm.catalogue import CHAT_MODEL, find_model
from localagent.llm.spec import ModelSpec
from localagent.stored.notes import notes_of
from localagent.system.files import check_format, read_text
from localagent.system.progress import Progress, quietly
from localagent.system.user_code import absolute, is_reference, load_function, reference_to

log = logging.getLogger("localagent")


def choose_model(
    asked: ModelSpec,
    strategy: str | None,
    world: World | None = None,
    offline: bool = False,
    progress: Progress = quietly,
) -> ModelSpec:
    """Fill in the defaults, and fetch the model. An adapter that is named alone picks its base."""
    named = _suited_adapters(asked.adapter, strategy)
    base = named[0].card.base.name if named and named[0].card else None
    is_prompted = world is None or (world.answers and asked.adapter == "none")
    usual = world.model if world and not is_prompted else CHAT_MODEL
    spec = replace(asked, model=asked.model or base or usual)
    model = spec.back_end.find(spec.model, offline, progress)
    default = [find_adapter(world.adapter)] if world and world.adapter and not asked.adapter else []
    fitting = [adapter for adapter in named or default if spec.back_end.fits(model, adapter)]
    adapter = next(iter(fitting or named), None)  # One that is named must fit, or be refused.
    for helper in adapter.card.needs if adapter and adapter.card else ():
        find_model(helper, offline, progress)
    if world and world.untaught and not (asked.model or asked.adapter):
        log.warning("%s", world.untaught)
    return replace(spec, model=model, adapter=str(adapter.path.absolute()) if adapter else None)


def _suited_adapters(name: str | None, strategy: str | None) -> list[Adapter]:
    """The one that is named, or else the strategy's own."""
    trained = strategy_named(strategy).trained
    if name is None:
        return [find_adapter(own) for own in trained.adapters] if trained else []
    adapter = None if name == "none" else find_adapter(name)
    taught = taught_strategy(adapter)
    if strategy and strategy != taught:
        if strategy_named(taught).trained:
            fault = f"is for --strategy {taught} alone"
            raise LocalAgentError(f"--adapter {name} {fault}. Leave out --adapter.")
        if trained:
            fault = f"holds none of {strategy.upper()}'s trained parts"
            raise LocalAgentError(f"--adapter {name} {fault}. Leave out --adapter.")
    return [adapter] if adapter else []


def taught_strategy(adapter: Adapter | None) -> str | None:
    """An adapter may come from anyone, so it cannot name code to run."""
    taught = adapter.card.settings.get("strategy") if adapter and adapter.card else None
    if adapter and taught not in (None, *STRATEGIES):
        raise LocalAgentError(
            f"{adapter.path} was taught for the strategy {taught!r}, which this release lacks. "
            "Upgrade localagent."
        )
    return taught


def checked(*layers: Mapping[str, Any]) -> Settings:
    """Like `layered`, and the strategy must exist."""
    settings = layered(*layers)
    strategy_named(settings.strategy)
    return settings


def with_own_strategy(given: Mapping[str, Any]) -> dict[str, Any]:
    """A user's strategy, as a function or a reference, is loaded and given its full name."""
    strategy = given.get("strategy")
    if callable(strategy):
        return {**given, "strategy": reference_to(strategy)}
    if isinstance(strategy, str) and is_reference(strategy):
        load_function(strategy := absolute(strategy), Path())
        return {**given, "strategy": strategy}
    return dict(given)


def with_files_read(given: Mapping[str, Any]) -> dict[str, Any]:
    """Settings from a command or a grid, where `instructions` and `examples` name files."""
    settings = with_own_strategy(given)
    checked(settings)
    if (path := settings.get("instructions")) is not None:
        settings["instructions"] = read_text(Path(path), "instructions file")
    if (path := settings.get("examples")) is not None:
        settings["examples"] = "" if path == "none" else read_text(Path(path), "examples file")
        parse_examples(settings["examples"], path)
    return settings


def chosen_settings(
    briefing: Briefing, adapter: Adapter | None, overrides: Chosen, plan: bool = False
) -> dict[str, Any]:
    """The caller's settings, over those that the adapter was taught with."""
    planning = {"max_steps": PLAN_STEPS} if plan else {}
    return {**_taught_settings(adapter, briefing), **planning, **overrides}


def _taught_settings(adapter: Adapter | None, briefing: Briefing) -> dict[str, Any]:
    if adapter is None or (card := adapter.card) is None:
        return {}
    check_format(card.prompt_format, PROMPT_FORMAT, f"The prompt of {adapter.path}")
    if {briefing.name, briefing.family}.isdisjoint([card.environment, *card.also]):
        raise LocalAgentError(
            f"The adapter {adapter.path.name} was taught for {card.environment} tasks, "
            f"and this is a {briefing.name} task. Leave out --adapter."
        )
    notes_of(briefing, card.notes_version)  # Refuses a version from a later release.
    as_taught = {"own_format": False} if briefing.takes_calls else {}
    return {"notes_version": card.notes_version} | as_taught | card.settings
