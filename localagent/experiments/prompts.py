"""A recorded attempt's prompt, made again with no model."""

from contextlib import suppress
from dataclasses import replace

from localagent.agents.prompt import build_prompt
from localagent.core.environment import Briefing
from localagent.core.episode import METHODS, Attempt
from localagent.core.errors import LocalAgentError
from localagent.core.language import Prompt
from localagent.core.settings import layered
from localagent.envs import WORLDS, world_named
from localagent.experiments.manifest import Manifest, prompts_hash


class _Boundless:
    context_size = 10**9

    def count(self, text: str | Prompt) -> int:
        return 0


class Prompts:
    """Nothing is left out for want of room, as it was if the model's context filled."""

    def __init__(self, manifest: Manifest) -> None:
        self._briefing = None
        with suppress(LocalAgentError):
            self._settings = layered(manifest.settings)
            briefing = _briefing(manifest)
            is_ours = manifest.inputs.model and manifest.options.get("tool_format") != "own"
            if is_ours and prompts_hash(briefing) == manifest.sha256["prompts"]:
                self._briefing = briefing

    def last(self, attempt: Attempt) -> Prompt | None:
        """For its last step. None if no model was prompted, or the text is not this release's."""
        if not (self._briefing and attempt.method in METHODS):
            return None
        before = replace(attempt, steps=attempt.steps[:-1])
        return build_prompt(before, self._briefing, self._settings, _Boundless())


def _briefing(manifest: Manifest) -> Briefing:
    if manifest.environment not in WORLDS:
        return Briefing()
    return world_named(manifest.environment).briefing(manifest.settings)
