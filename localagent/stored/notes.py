"""The notes that older adapters learnt. None of them may ever change."""

from pkgutil import resolve_name

from localagent.core.environment import Briefing, Notes
from localagent.core.errors import LocalAgentError

_FROZEN = {
    ("household", 1): "localagent.stored.household_notes:compact",
    ("shop", 1): "localagent.stored.shop_notes:compact",
    ("cooking", 1): "localagent.stored.cooking_notes:compact",
    ("cooking", 2): "localagent.stored.textworld_notes:compact",
    ("textworld", 2): "localagent.stored.textworld_notes:compact",
}


def notes_of(briefing: Briefing, version: int) -> Notes | None:
    """None if the world had no notes then."""
    if version > briefing.notes_version:
        raise LocalAgentError(
            f"This release has no version {version} of the {briefing.name} notes. "
            "Upgrade localagent."
        )
    if version == briefing.notes_version:
        return briefing.compact
    frozen = _FROZEN.get((briefing.name, version))
    return resolve_name(frozen) if frozen else None
