"""Queries for published questions on tables, which come with only their answers.

Words of the question suggest some queries, and the simplest one that gives the answer is taught.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product

from localagent.core.answers import canonical
from localagent.questions.tables.cells import amount
from localagent.questions.tables.conditions import Condition, Reach
from localagent.questions.tables.query import Query, spelling
from localagent.questions.tables.table import Column
from localagent.retrieval.ranking import terms
from localagent.retrieval.store import FILLING

Where = tuple[tuple[Condition, ...], ...]
_HOW_MANY = r"how many|number of|\bcount\b|total|amount of"
_CUES = {
    "count": _HOW_MANY,
    "count different": "different|unique|distinct",
    "total": "total|combined|sum |altogether|together|how many|how much|in all",
    "average": "average",
    "largest": "(?<!at )most|highest|largest|greatest|top|best|longest|maximum|biggest|tallest"
    "|latest|newest|youngest|heaviest|slowest|worst|more|higher|larger|greater|longer|taller|later",
    "smallest": "(?<!at )least|lowest|smallest|fewest|shortest|minimum|earliest|oldest|fastest|best"
    "|top|highest|first place|less|fewer|lower|smaller|earlier|older|faster",
    "first": "first|top|earliest",
    "last": "last|latest|recent|bottom|final",
    "next": "after|next|below|follow|under|behind|succe",
    "previous": "before|previous|above|prior|preced|ahead",
    "commonest": "most|common|often",
    "list": "",
}
_COMPARED = {
    ">": "(?<!no )(more|greater|higher|larger|longer|taller|later)\\b|over|above|after|exceed",
    "<": "(?<!no )(less|fewer|lower|smaller|shorter|earlier)\\b|under|below|before|prior",
    ">=": "at least|or (more|higher|above|greater|later|over)|since|between|from",
    "<=": "at most|no more than|or (less|fewer|lower|below|better|earlier)|top \\w+|between| to ",
}
_NEGATION = r"other than|besides|\bnot\b|n't|except|apart from|aside from"
_DIFFERENCE = r"difference|how (many|much) (\w+ )?(more|less|fewer|longer|higher|larger|taller)"


def queries_for(question: str, items: Sequence[str], reach: Reach) -> list[Query]:
    """One that gives the answer, or two whose difference does, or none."""
    question, asked = question.lower(), set(terms(question)) - FILLING
    wanted, pattern = sorted(map(_key, items)), re.compile(spelling(reach))
    if re.search(_DIFFERENCE, question):
        return _two_look_ups(reach, asked, items[0])
    if re.search(r"\bsame\b|consecutive|in a row", question):  # Only luck would get these right.
        return []
    right = []
    for where in _wheres(question, reach, asked):
        picked = Query("", where=where).picked(reach.table)
        for query in _operations(question, reach, where) if picked else ():
            with suppress(ValueError):
                text = query.computed(reach.table, picked).text
                parts = text.split(", ") if len(items) > 1 else [text]
                is_right = sorted(map(_key, parts)) == wanted
                if is_right and _is_sound(query, len(picked)) and pattern.fullmatch(str(query)):
                    right.append(query)
    return sorted(right, key=lambda query: -_worth(query, reach, asked))[:1]


def subtracted_cells(derivation: str, reach: Reach) -> list[Query]:
    """The two look-ups for a derivation such as `1,420 - 1,391`, or none."""
    cells = {
        _key(column.cells[row]): Query("list", column, where=((condition,),))
        for condition in reversed(reach.named)
        for row in condition.rows()
        for column in reach.table.columns.values()
        if len(condition.rows()) == 1 and column.amounts and column.amounts[row]
    }
    keys = [_key(part.strip()) for part in derivation.split("-")]
    return [cells[key] for key in keys] if len(keys) == 2 and cells.keys() >= {*keys} else []


def _key(text: str) -> str:
    number = amount(text)
    return f"{number.value.normalize():f}" if number else canonical(text)


def _is_named(column: Column | None, asked: set[str]) -> float:
    words = set(terms(column.name)) - FILLING if column else set()
    return len(words & asked) / len(words) if words else 0.0


def _wheres(question: str, reach: Reach, asked: set[str]) -> Iterator[Where]:
    singles, columns = list(reach.named), reach.table.columns.values()
    for comparison, cue in _COMPARED.items():
        for column in columns if re.search(cue, question) else ():
            values = [one for one in reach.values_of(column)[0] if one != "0"]
            is_timed = (
                column.dates or "year" in column.name.lower() or column is next(iter(columns))
            )
            if is_timed or _is_named(column, asked):
                singles += [Condition(column, comparison, value) for value in values[:2]]
    if re.search(_NEGATION, question):
        singles += [replace(one, comparison="!=") for one in reach.named]
    for column in columns:
        if column.amounts and _is_named(column, asked):
            spelt = [one for one in reach.numbers[:-1] if one not in question]
            singles += [Condition(column, "=", one) for one in spelt]
            singles += [Condition(column, "=", "0")] if re.search(r"\bno\b|any", question) else []
        if re.search(r"\b(w[io]ns?|victor|los[est]|tied?|draw|home|away)", question):
            kinds = reach.kinds.get(column.name, ())
            singles += [Condition(column, "=", one) for one in kinds if one[0] in "WLTDHA"]
    yield ()
    yield from (((one,),) for one in singles)
    for one, other in combinations(singles[:12], 2):
        if one.column is other.column and one.comparison == other.comparison == "=":
            yield ((one, other),)
        elif one.column is other.column and "=" in (one.comparison, other.comparison):
            continue
        elif one.value != other.value:
            yield (one,), (other,)


def _operations(question: str, reach: Reach, where: Where) -> Iterator[Query]:
    columns = reach.table.columns.values()
    ordered = [one for one in columns if one.amounts or one.dates]
    cued = [operation for operation, cue in _CUES.items() if re.search(cue, question)]
    for operation in cued:
        if operation == "count":
            yield Query(operation, where=where)
        elif operation in ("total", "average"):
            yield from (Query(operation, one, where=where) for one in columns if one.amounts)
        elif operation in ("largest", "smallest"):
            yield from (Query(operation, one, where=where) for one in ordered)
            for column, by in product(columns, ordered):
                yield from [Query("list", column, operation, by, where)] if column is not by else []
        else:
            yield from (Query(operation, one, where=where) for one in columns)


def _is_sound(query: Query, picked: int) -> bool:
    """Not one that is right only because a single row is left, or that repeats the question."""
    conditions = [one for group in query.where for one in group]
    if query.operation in ("next", "previous"):
        return len(conditions) == 1 and conditions[0].comparison == "="
    if query.operation == "list" and not query.by:
        return bool(conditions) and all(
            one.column is not query.column or one.comparison != "=" for one in conditions
        )
    return picked > 1 or query.operation == "count"


def _worth(query: Query, reach: Reach, asked: set[str]) -> float:
    conditions = [one for group in query.where for one in group]
    used = {one.value for one in conditions} & {
        one.value for one in reach.named if not one.value.islower() or one.value in one.column.cells
    }
    named = sum(_is_named(one, asked) for one in (query.column, query.by))
    named += 0.5 * sum(_is_named(one.column, asked) for one in conditions)
    unnamed = bool(query.by) and not _is_named(query.by, asked)
    cued = query.operation not in ("list", "count")
    is_a_look_up = query.operation == "list" and named
    return (
        1.5 * len(used)
        - 0.6 * len(conditions)
        + named
        - unnamed
        + 0.3 * (cued or bool(is_a_look_up))
    )


def _two_look_ups(reach: Reach, asked: set[str], answer: str) -> list[Query]:
    columns = sorted(reach.table.columns.values(), key=lambda one: -_is_named(one, asked))
    for column, pair in product(columns, combinations(reach.named, 2)):
        rows = [sorted(condition.rows()) for condition in pair]
        if column.amounts and all(len(some) == 1 for some in rows):
            one, other = (column.amounts[row] for (row,) in rows)
            if one and other and _key(str(abs(one.value - other.value))) == _key(answer):
                return [Query("list", column, where=((condition,),)) for condition in pair]
    return []
