"""From what the user asked for, to the model, the adapter and the settings that will run."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from localagent.agents.examples import parse_examples
from localagent.agents.planner import PLAN_STEPS
from localagent.agents.prompt import PROMPT_FORMAT
from localagent.agents.strategies import STRATEGIES, strategy_named
from localagent.core.environment import Briefing
from localagent.core.errors import LocalAgentError
from localagent.core.settings import Settings, layered
from localagent.core.world import World
from localagent.llm.adapter import Adapter, find_adapter, siblings
from localagent.llm.catalogue import QUESTION_MODEL, find_model
from localagent.llm.spec import ModelSpec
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
    adapter = _suited_adapter(asked.adapter, strategy)
    base = adapter.card.base.name if adapter and adapter.card else None
    spec = replace(asked, model=asked.model or base or (world.model if world else QUESTION_MODEL))
    model = spec.back_end.find(spec.model, offline, progress)
    if adapter and not spec.back_end.fits(model, adapter):
        fitting = (other for other in siblings(adapter) if spec.back_end.fits(model, other))
        adapter = next(fitting, adapter)
    if world and world.adapter and not (adapter or asked.adapter):
        default = find_adapter(world.adapter)
        adapter = default if spec.back_end.fits(model, default) else None
    for helper in adapter.card.needs if adapter and adapter.card else ():
        find_model(helper, offline, progress)
    if world and world.untaught and not (asked.model or asked.adapter):
        log.warning("%s", world.untaught)
    return replace(spec, model=model, adapter=str(adapter.path.absolute()) if adapter else None)


def _suited_adapter(name: str | None, strategy: str | None) -> Adapter | None:
    wanted = strategy_named(strategy)
    name = wanted.adapter if name is None else name
    adapter = None if name is None or name == "none" else find_adapter(name)
    taught = taught_strategy(adapter)
    if strategy and strategy != taught:
        if strategy_named(taught).adapter:
            fault = f"is for --strategy {taught} alone"
            raise LocalAgentError(f"--adapter {name} {fault}. Leave out --adapter.")
        if wanted.adapter:
            fault = f"holds none of {strategy.upper()}'s trained parts"
            raise LocalAgentError(f"--adapter {name} {fault}. Leave out --adapter.")
    return adapter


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
    """Like `layered`, and the strategy has its say."""
    settings = layered(*layers)
    strategy_named(settings.strategy).check(settings)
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


def settings_for(
    briefing: Briefing, adapter: Adapter | None, overrides: dict[str, Any], plan: bool = False
) -> Settings:
    """The caller's settings, over those the adapter was taught with, over the environment's."""
    overrides = {"max_steps": PLAN_STEPS} | overrides if plan else overrides
    chosen = _taught_settings(adapter, briefing) | overrides
    if plan or not briefing.focused or not strategy_named(chosen.get("strategy")).acts:
        chosen["search"] = "plain"
    settings = checked(briefing.under(layered(briefing.defaults, chosen)).defaults, chosen)
    briefing.notes(settings.notes_version)  # Refuses a version from a later release.
    return settings


def _taught_settings(adapter: Adapter | None, briefing: Briefing) -> dict[str, Any]:
    if adapter is None or (card := adapter.card) is None:
        return {}
    check_format(card.prompt_format, PROMPT_FORMAT, f"The prompt of {adapter.path}")
    worlds = (card.environment, *card.also, *strategy_named(taught_strategy(adapter)).worlds)
    if briefing.name not in worlds and briefing.family not in worlds:
        raise LocalAgentError(
            f"The adapter {adapter.path.name} was taught for {card.environment} tasks, "
            f"and this is a {briefing.name} task. Leave out --adapter."
        )
    return {"search": "plain", "notes_version": card.notes_version} | card.settings
