"""Shorter household text. Reading costs more than writing, so this is the main lever on speed.

`brief` drops the filler and keeps every name. `notes` also lists the places not yet searched,
at the moments when a searcher must pick a new kind of place. `recall` adds, once something
has been taken, where the things that the task names were seen.
"""

from collections.abc import Iterable

from localagent.core.episode import Attempt
from localagent.envs.games.survey import Survey, kind_of, names_in, number_of

_OUTCOMES = {
    "closed": "closed",
    "clean": "cleaned",
    "heat": "heated",
    "cool": "cooled",
    "put": "done",
}


def compact(attempt: Attempt, level: str) -> list[str]:
    survey = Survey.of(attempt.task)
    room = ", ".join(_ranges(kind, numbers) for kind, numbers in _by_kind(survey.places).items())
    texts = [f"{room}\n{survey.task}" if room and survey.task else attempt.task]
    for step in attempt.steps:
        known = set(survey.contents)
        event = survey.read(step.action, step.observation)
        if event == "seen":
            kinds = _by_kind(names_in(step.observation)).items()
            text = " ".join(f"{kind} {' '.join(map(str, ns))}" for kind, ns in kinds) or "empty"
        elif event == "taken":
            text = f"holding {survey.holding}"
        else:
            text = _OUTCOMES.get(event, step.observation)
        turn = _at_a_turn(survey, event, revisit=survey.at in known)
        if turn and level != "brief":
            text += f"\nunsearched: {_unsearched(survey)}"
        if level == "recall":
            seen, hands_changed = _sightings(survey), event in ("taken", "put")
            if (turn and hands_changed) or (seen and survey.holding):
                text += f"\nseen: {seen or 'nothing'}"
        texts.append(text)
    return texts


def _at_a_turn(survey: Survey, event: str, revisit: bool) -> bool:
    if not survey.at or (survey.holding and "lamp" not in survey.task):
        return False
    if event != "seen":
        return event in ("taken", "put")
    kind, number = kind_of(survey.at), number_of(survey.at)
    return revisit or not any(
        kind_of(p) == kind and number_of(p) < number for p in survey.unsearched
    )


def _unsearched(survey: Survey) -> str:
    """An untouched kind goes by its name alone; a kind that was begun shows what is left."""
    everything = _by_kind(survey.places)
    return (
        " ".join(
            kind if numbers == everything[kind] else _ranges(kind, numbers)
            for kind, numbers in _by_kind(survey.unsearched).items()
        )
        or "nothing"
    )


def _sightings(survey: Survey) -> str:
    """Leaves out the kind in hand, and the place where something was just put down."""
    named = set(survey.task.rstrip(".").split()) - {kind_of(survey.holding or "")}
    found = {
        f"{kind} here" if place == survey.at else f"{kind} at {place}": None
        for place, names in survey.contents.items()
        for kind in _by_kind(names)
        if kind in named and (survey.holding or place != survey.at)
    }
    return ", ".join(found)


def _by_kind(names: Iterable[str]) -> dict[str, list[int]]:
    kinds: dict[str, list[int]] = {}
    for name in names:
        kinds.setdefault(kind_of(name), []).append(number_of(name))
    return {kind: sorted(numbers) for kind, numbers in kinds.items()}


def _ranges(kind: str, numbers: list[int]) -> str:
    """`cabinet 1-3 5` for cabinets 1, 2, 3 and 5."""
    firsts = [number for number in numbers if number - 1 not in numbers]
    lasts = [number for number in numbers if number + 1 not in numbers]
    spans = [str(a) if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True)]
    return f"{kind} {' '.join(spans)}"
