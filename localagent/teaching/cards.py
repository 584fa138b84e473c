"""What a taught adapter records of how it must be run."""

from dataclasses import asdict

from localagent.agents.prompt import PROMPT_FORMAT, Prompting
from localagent.core.environment import Shortening
from localagent.core.settings import Chosen, Settings
from localagent.llm.adapter import Base, Card
from localagent.llm.model import LlamaModel
from localagent.teaching.recipe import Recipe


def card_for(
    recipe: Recipe, base: LlamaModel, environment: str, settings: Settings, carried: Chosen
) -> Card:
    named = settings.by_name(Prompting, Shortening)
    return Card(
        base=Base(name=recipe.base, fingerprint=base.header.fingerprint),
        prompt_format=PROMPT_FORMAT,
        environment=environment,
        notes_version=named["notes_version"],
        settings={name: named[name] for name in ("compaction", "labels", "strategy")} | {**carried},
        recipe=asdict(recipe),
    )
