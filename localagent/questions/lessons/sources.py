"""The public files that lessons are drawn from. Each is read once."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from localagent.questions.lessons.teacher import literal
from localagent.retrieval.page import unqualified
from localagent.system.rows import Record, read_records


@dataclass(frozen=True)
class Sources:
    folder: Path

    def rows(self, name: str) -> list[Record]:
        return _rows(self.folder / f"{name}.jsonl.xz")


@cache
def _rows(path: Path) -> list[Record]:
    return [row for _, row in read_records(path, "training file", ("question",))]


@cache
def names_in(sources: Sources) -> dict[str, list[str]]:
    """Real people, works and places, from the facts of 2WikiMultihopQA."""
    facts = [fact for row in sources.rows("2wiki_train") for fact in row["evidences"]]
    kinds = {
        "person": [
            value
            for _, relation, value in facts
            if relation in ("director", "performer", "spouse", "composer")
        ],
        "work": [
            unqualified(subject)
            for subject, relation, _ in facts
            if relation in ("director", "performer")
        ],
        "place": [
            value
            for _, relation, value in facts
            if relation.startswith("place of") or relation == "country"
        ],
    }
    return {kind: sorted(set(map(literal, names))) for kind, names in kinds.items()}
