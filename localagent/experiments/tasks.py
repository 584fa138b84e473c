"""The tasks of each benchmark, read from its files."""

import hashlib
import logging
from ast import literal_eval
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from localagent.core.errors import LocalAgentError
from localagent.core.files import sha256_of
from localagent.core.records import Record, read_records
from localagent.envs.games.gamefile import GAME_FILE, counts, read_game
from localagent.envs.games.generator import generate
from localagent.envs.wikipedia.environment import VERDICTS
from localagent.retrieval.formats.rows import fever_title
from localagent.retrieval.page import clean

SPLIT_SIZES = {"train": 3553, "valid_train": 200, "valid_seen": 140, "valid_unseen": 134}
_KINDS = {
    "pick_and_place_simple": "put",
    "look_at_obj_in_light": "examine",
    "pick_clean_then_place_in_recep": "clean",
    "pick_heat_then_place_in_recep": "heat",
    "pick_cool_then_place_in_recep": "cool",
    "pick_two_obj_and_place": "put-two",
}
_ROOMS = {"": "kitchen", "2": "livingroom", "3": "bedroom", "4": "bathroom"}
_TRUTH = TypeAdapter(bool)
log = logging.getLogger("localagent")


@dataclass(frozen=True)
class Task:
    """A question or claim (`text`), a game file (`game`, under the data folder), or the arguments
    of a `generated` game. Any one list in `evidence` holds all the pages that an answer needs,
    and `facts` the page and place of each supporting sentence. `answers` lists every accepted
    one, and `gold` is then the first. Run folders hash the repr."""

    id: str
    text: str = ""
    gold: str | None = None
    evidence: list[list[str]] = field(default_factory=list)
    game: str | None = None
    generated: dict[str, Any] | None = None
    groups: dict[str, str] = field(default_factory=dict)
    facts: list[list[Any]] = field(default_factory=list, repr=False)
    answers: list[str] = field(default_factory=list, repr=False)
    page_is_present: bool | None = field(default=None, repr=False)

    @property
    def labels(self) -> list[str]:
        return self.answers or [self.gold or ""]


def generated_task(kind: str | None, seed: int, wording: str) -> tuple[Task, str]:
    """The task, and the text of its problem."""
    made = generate(kind, seed, wording)
    arguments = {"task": made.kind, "seed": seed, "wording": wording}
    groups = {"kind": made.kind, "room": made.room}
    return Task(made.game.name, generated=arguments, groups=groups), made.game.problem


def generated_tasks(count: int, first_seed: int, wording: str) -> tuple[list[Task], str]:
    """The tasks, and a hash that changes if the generator does."""
    made = [generated_task(None, seed, wording) for seed in range(first_seed, first_seed + count)]
    text = wording + "".join(problem for _, problem in made)
    return [task for task, _ in made], hashlib.sha256(text.encode()).hexdigest()


def split_folder(data: Path, split: str | None) -> Path:
    """The folder of one split. A folder that holds several must be told which."""
    if not data.exists():
        raise LocalAgentError(
            f"There is no data at {data}. Fetch the games with `localagent pull alfworld`, "
            "or use --generated N."
        )
    nearby = [data, *data.glob("*/"), *data.glob("json*/*/")]
    found = {path.name: path for path in nearby if path.name in SPLIT_SIZES}
    if split in found or (split is None and len(found) <= 1):
        return found[split] if split else next(iter(found.values()), data)
    raise LocalAgentError(
        f"{data} holds these splits: {', '.join(sorted(found)) or 'none'}. Choose one with --split."
    )


def game_tasks(folder: Path) -> tuple[list[Task], str]:
    """The games that the official benchmark counts, and a hash of them."""
    tasks, digest = [], hashlib.sha256()
    for path in [folder] if folder.is_file() else sorted(folder.rglob(GAME_FILE)):
        try:
            if not counts(path, read_game(path)):
                continue
        except LocalAgentError as error:  # It stays in, and fails, so the score is not flattered.
            log.warning("%s", error)
        words = path.absolute().parent.parent.name.split("-")
        kind, plan = words[0], words[-1]  # A floor plan's hundreds digit gives its kind of room.
        room = _ROOMS.get(plan[:-2], "other") if plan.isdigit() else "other"
        name = path.relative_to(folder).as_posix()
        groups = {"kind": _KINDS.get(kind, "other"), "room": room}
        tasks.append(Task(name.removesuffix(f"/{GAME_FILE}"), game=name, groups=groups))
        digest.update(f"{name} {sha256_of(path)}".encode())
    if not tasks:
        raise LocalAgentError(
            f"{folder} holds no solvable {GAME_FILE} file. Fetch the games with "
            "`localagent pull alfworld`, or use --generated N."
        )
    if SPLIT_SIZES.get(folder.name, len(tasks)) != len(tasks):
        log.warning(
            "%s has %d games that count, and the official split has %d. Scores will not compare.",
            folder, len(tasks), SPLIT_SIZES[folder.name],
        )  # fmt: skip
    return tasks, digest.hexdigest()


def question_tasks(path: Path, claims: bool) -> tuple[list[Task], str]:
    """HotpotQA's questions, FEVER's claims or a user's own, and a hash of what they say."""
    keys = (("claim", "question"), ("label", "answer")) if claims else (("question",), ("answer",))
    tasks = []
    for number, (where, row) in enumerate(read_records(path, "task file", keys[0]), 1):
        text, answers = _cell(row, keys[0], where), [] if claims else _answers(row, where)
        gold = answers[0] if answers else _cell(row, keys[1], where)
        if claims and (gold := gold.upper().replace("_", " ")) not in VERDICTS:
            raise LocalAgentError(f"{where} has the label {gold!r}. Use: {', '.join(VERDICTS)}.")
        try:
            facts = [] if claims else _hotpotqa_facts(row)
            pages = [sorted({title for title, _ in facts})] if facts else []
            evidence = _fever_evidence(row) if claims else pages
        except (TypeError, ValueError, KeyError, AttributeError):
            raise LocalAgentError(f"{where} has malformed evidence. Mend or remove it.") from None
        name = next((row[key] for key in ("_id", "id") if row.get(key) not in (None, "")), number)
        groups = {"kind": row["type"]} if isinstance(row.get("type"), str) and row["type"] else {}
        task = Task(clean(str(name)), text, gold, evidence, groups=groups, facts=facts)
        present = None if claims else _page_is_present(row, where)
        tasks.append(replace(task, answers=answers, page_is_present=present))
    if not tasks:
        raise LocalAgentError(f"{path} holds no task. Give it a row with a {keys[0][0]}.")
    name, uses = Counter(task.id for task in tasks).most_common(1)[0]
    if uses > 1:
        raise LocalAgentError(f"{path} uses the id {name!r} {uses} times. Make each id unique.")
    extras = [(t.answers, t.page_is_present) for t in tasks]
    given = any(answers or present is not None for answers, present in extras)
    return tasks, hashlib.sha256(repr((tasks, extras) if given else tasks).encode()).hexdigest()


def _answers(row: Record, where: str) -> list[str]:
    """A list, which a spreadsheet's cell holds as JSON or as Python prints it, or a single one."""
    given = row.get("answers") or (row["answer"] if isinstance(row.get("answer"), list) else [])
    if isinstance(given, str) and given.lstrip().startswith("["):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            given = literal_eval(given.strip())
    answers = given if isinstance(given, list) else [given]
    if not all(isinstance(answer, str | int | float) for answer in answers):
        raise LocalAgentError(f"{where} has malformed answers. Give a list of texts.")
    return [text for answer in answers if (text := clean(str(answer)))]


def _page_is_present(row: Record, where: str) -> bool | None:
    given = row.get("page_is_present")
    if given is None or given == "":
        return None
    try:
        return _TRUTH.validate_python(given.strip() if isinstance(given, str) else given)
    except ValidationError:
        raise LocalAgentError(
            f"{where} has page_is_present {given!r}. Use true or false."
        ) from None


def _cell(row: Record, names: tuple[str, ...], where: str) -> str:
    for name in names:
        if isinstance(row.get(name), str | int | float) and (text := clean(str(row[name]))):
            return text
    raise LocalAgentError(f"{where} has no {names[0]}. Add one, or remove the row.")


def _hotpotqa_facts(row: Record) -> list[list[Any]]:
    facts = row.get("supporting_facts")
    if not facts or isinstance(facts, str):
        return []
    if isinstance(facts, dict):
        facts = zip_longest(facts["title"], facts.get("sent_id", ()))
    return [[clean(title), place] for title, place in facts]


def _fever_evidence(row: Record) -> list[list[str]]:
    groups = [group for group in row.get("evidence") or [] if isinstance(group, list)]
    sets = {
        tuple(sorted({fever_title(page) for _, _, page, _ in group if page})) for group in groups
    }
    return [list(pages) for pages in sorted(sets) if pages]
