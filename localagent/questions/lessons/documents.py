"""The planner's second stage: quotes, summaries, tables, other languages and conversations.

The first stage's lessons are mixed in, so that they are not forgotten.
"""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from localagent.core.environment import GIVE_UP, Environment
from localagent.core.lesson import Lesson
from localagent.questions.calculator import Calculator
from localagent.questions.lessons.conversations import follow_up
from localagent.questions.lessons.invented import Inventor
from localagent.questions.lessons.ledgers import ledger, pieces
from localagent.questions.lessons.queries import queries_for, subtracted_cells
from localagent.questions.lessons.rehearsal import acted, planned
from localagent.questions.lessons.sources import Sources, names_in
from localagent.questions.lessons.staging import Cue, staged
from localagent.questions.lessons.teacher import asked_whole, literal
from localagent.questions.search.computing import computed
from localagent.questions.search.excerpts import GOES_ON
from localagent.questions.search.extract import Extract
from localagent.questions.search.facts import AS_ASKED
from localagent.questions.search.reading import FROM_A_LIST, FROM_A_ROW
from localagent.questions.tables.conditions import Reach
from localagent.questions.tables.query import parsed, spelling
from localagent.questions.tables.table import Table, is_a_row, table_with
from localagent.retrieval.formats.layout import document_page
from localagent.retrieval.formats.sheets import sheet_lines
from localagent.retrieval.page import clean

_WANTS_A_PASSAGE = re.compile(
    r"(?i)^(why|explain|describe|tell me (more )?about|how (do|can|should|would) (i|you|we)\b"
    r"|how to|how do(es)? .* work\b)"
)
_TEMPTING = re.compile(
    r"(?i)how (many|much|long)|percent|\brate\b|duration|similar|between|than|\bor\b|mean|average"
    r"|number of|\bage\b|days|years|^what (is|are) (an? |the )?[\w-]+( \w+)?\?"
)
_PLURAL = re.compile(r"(?i)(what|which|who) (are|were|\w+[^s ]s (?!is|was))")
_THOUGHTS = {
    "count": "I count.", "total": "I add up.", "average": "I average.", "list": "I look it up.",
}  # fmt: skip
_WHOLE, _QUOTE, _DONE = "One search should do.", "I need a whole passage.", "That answers it."
_GIVING_UP = Cue("I found nothing.", GIVE_UP)
_LONGEST_TABLE = 260
"""In characters, as the planner is shown it. Wider ones teach little for their cost."""


def at_home(seed: int, data: Path) -> Environment:
    """`data` holds the files that docs/teaching.md lists for the planner."""
    return _drawn(seed, data, 0)


def drilling(seed: int, data: Path) -> Environment:
    """With more of people's own tables, and of the first stage's plans."""
    return _drawn(seed, data, 1)


def settling(seed: int, data: Path) -> Environment:
    """With many questions on documents that need neither a plan nor a whole passage."""
    return _drawn(seed, data, 2)


def balancing(seed: int, data: Path) -> Environment:
    """With enough of every kind that none is traded for another."""
    return _drawn(seed, data, 3)


def _drawn(seed: int, data: Path, mixture: int) -> Lesson:
    rng, maker = random.Random(seed), _Maker(random.Random(seed), Sources(data), mixture > 0)
    shares: dict[Callable[[], Lesson | None], tuple[float, ...]] = {
        maker.published_table: (29, 20, 7, 30), maker.ledger: (13, 36, 15, 29),
        maker.report: (3, 1, 1, 2), maker.passage: (8, 3, 7, 3.5), maker.listed: (3, 1.5, 2, 1),
        maker.summary: (2, 0.5, 0.5, 0.5), maker.rate: (2, 2, 1, 3),
        maker.foreign: (1.5, 0.5, 0.5, 0.5), maker.personal: (3, 2.5, 1, 1.5),
        maker.earlier: (17, 26, 24, 14), maker.plain: (0, 0, 37, 11),
        lambda: follow_up(maker.rng, maker.sources): (18.5, 7, 4, 4),
    }  # fmt: skip
    (make,) = rng.choices([*shares], [share[mixture] for share in shares.values()])
    while not (lesson := make()):
        continue
    return lesson


class _Maker:
    """Each method makes a lesson of one kind, or None if what it drew does not suit."""

    def __init__(self, rng: random.Random, sources: Sources, drill: bool) -> None:
        self.rng, self.sources, self._drill = rng, sources, drill
        self._inventor = Inventor(rng, names_in(sources))

    def earlier(self) -> Lesson | None:
        """A real Wikipedia has tables too, which must not put the planner off its plan."""
        plan, claim = planned(self.rng, self.sources)
        if _WANTS_A_PASSAGE.match(plan.question):
            return None
        return acted(
            plan, claim, self.rng, self.sources, None if claim else self._stray(plan.question)
        )

    def plain(self) -> Lesson | None:
        """Half of them have words that could pass for a sum, a span of time or a comparison."""
        rng = self.rng
        name = rng.choice(["squad2_dev"] * 7 + ["tatqa", "cast_rewrites", "cast_rewrites"])
        rows, is_tempting = self.sources.rows(name), rng.random() < 0.5
        for row in rng.sample(rows, min(len(rows), 100)):
            asked = rng.choice(row["turns"])["rewrite"] if "turns" in row else row["question"]
            question = literal(clean(asked))
            is_plain = row.get("kind", "span") == "span" and not _WANTS_A_PASSAGE.match(question)
            if is_plain and (_TEMPTING.search(question) or not is_tempting):
                break
        else:
            return None
        label = (row.get("answers") or [self._inventor.name("thing")])[0]
        answer = " ".join(literal(clean(label)).split()[:5])
        if rng.random() < 0.15 and not _PLURAL.match(question):
            found = Extract(answer, remark=FROM_A_LIST)
            return staged(question, [Cue(_WHOLE, f"search[{question}]", found), _end(answer)])
        return acted(
            asked_whole(question, answer), False, rng, self.sources, self._stray(question, 0.05)
        )

    def published_table(self) -> Lesson | None:
        row = self.rng.choice(self.sources.rows("wtq"))
        question = literal(clean(row["question"]))
        if not (reach := _reach(question, _published_tables(self.sources)[row["table"]])):
            return None
        if queries := queries_for(question, row["items"], reach):
            return self._computing(question, reach, [*map(str, queries)])
        return self._declining(question, reach) if self.rng.random() < 0.14 else None

    def ledger(self) -> Lesson | None:
        made = ledger(self.rng)
        question = self._typed(made.question)
        if not (reach := _reach(question, made.rows)):
            return None
        if self.rng.random() < 0.04 and made.query and made.query.startswith(("total", "count")):
            return self._declining(question, reach, is_shown=False)
        if not made.query:
            return self._declining(question, reach)
        if self._drill and self.rng.random() < 0.15:
            return self._computing(question, reach, [made.query], is_met=True, errs=True)
        return self._computing(question, reach, [made.query], is_met=self.rng.random() < 0.12)

    def report(self) -> Lesson | None:
        """TAT-QA's questions on the text beside a table, or on its cells."""
        row = self.rng.choice(self.sources.rows("tatqa"))
        question = literal(clean(row["question"]))
        lines = [line for line in row["text"].splitlines() if re.match(r"\|(?!---)", line)]
        table = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
        if row["kind"] not in ("span", "arithmetic") or not (reach := _reach(question, table)):
            return None
        if row["kind"] == "arithmetic":
            if queries := subtracted_cells(row["derivation"], reach):
                return self._computing(question, reach, [*map(str, queries)], "#1 - #2")
            return self._declining(question, reach) if self.rng.random() < 0.3 else None
        if _WANTS_A_PASSAGE.match(question):
            return staged(question, self._quoting(question), reach)
        answer = " ".join(literal(clean(row["answers"][0])).split()[:6])
        is_a_cell = any(answer in cells for cells in table)
        found = Extract(answer, remark=FROM_A_ROW if is_a_cell else "")
        return staged(question, [Cue(_WHOLE, f"search[{question}]", found), _end(answer)], reach)

    def passage(self) -> Lesson:
        if self.rng.random() < 0.35:
            question = self.rng.choice(_explanations(self.sources))
        else:
            question = self._typed(self._filled("passages"))
        return staged(question, self._quoting(question), self._stray(question))

    def listed(self) -> Lesson:
        """Only the search shows that there is a list. A question for one thing needs no more."""
        wants_all, is_listed = self.rng.random() < 0.6, self.rng.random() < 0.8
        question = self._typed(self._filled("plural" if wants_all else "personal"))
        item, is_sure = (
            self._inventor.name("thing"),
            self.rng.random() < 0.7 or not (wants_all and is_listed),
        )
        found = Extract(item, remark=FROM_A_LIST if is_listed else "")
        cues = [Cue(_WHOLE, f"search[{question}]", found, is_sure)]
        if wants_all and is_listed:
            return staged(question, [*cues, *self._quoting(question, 1)], self._stray(question))
        return staged(question, [*cues, _end(item)])

    def personal(self) -> Lesson:
        """A plain fact, though a table matches the question's words."""
        question, answer = self._typed(self._filled("personal")), self._inventor.date()
        cues = [Cue(_WHOLE, f"search[{question}]", Extract(answer)), _end(answer)]
        return staged(question, cues, self._stray(question, 0.6))

    def summary(self) -> Lesson:
        rng = self.rng
        name = rng.choice([self._filled("files")] * 3 + [self._inventor.name("work")])
        question = self._typed(rng.choice(pieces()["summaries"]).format(name))
        wanted = re.sub(r"^(the|my|our) ", "", name)
        asking = f"summarise[{wanted.lower() if question.islower() else wanted}]"
        if rng.random() < 0.12:
            cues = [Cue("I summarise it.", asking, Extract()), *self._quoting(question, 1)]
            return staged(question, cues)
        return staged(
            question,
            [Cue("I summarise it.", asking, self._quote()), _end("#1")],
            self._stray(question),
        )

    def rate(self) -> Lesson:
        """A price that turns out to be for each unit is multiplied, if the whole is wanted."""
        rng = self.rng
        thing, unit = rng.choice(pieces()["rates"])
        price = rng.choice(["${}", "£{}", "{} dollars", "{} francs", "€{}"]).format(
            rng.randint(3, 400)
        )
        shape = rng.choice(["whole"] * 3 + ["stated"] * 2 + ["each", "flat"])
        count = rng.randint(2, 14)
        frame = rng.choice(pieces()["prices"]["whole" if shape == "flat" else shape])
        question = self._typed(frame.format(thing=thing, unit=unit, count=count))
        price += "" if shape == "flat" else rng.choice([" a {}", " per {}", "/{}"]).format(unit)
        cues = [
            Cue(
                _WHOLE,
                f"search[{question}]",
                Extract(price),
                rng.random() < 0.7 or shape in ("each", "flat"),
            )
        ]
        if shape in ("each", "flat"):
            return staged(question, [*cues, _end(price)])
        if shape == "whole":
            found = Extract(rng.choice([f"{count}", f"{count} {unit}s"]))
            asking = f"search[How many {unit}s is {thing} for?]"
            cues.append(Cue(f"That is for one {unit}.", asking, found, rng.random() < 0.7))
        factor = "#2" if shape == "whole" else count
        total = count * int(re.findall(r"\d+", price)[0])
        product = Cue("Now the arithmetic.", f"calculate[#1 * {factor}]")
        return staged(question, [*cues, product, _end(str(total))], self._stray(question))

    def foreign(self) -> Lesson:
        rng = self.rng
        chinese = rng.choice(self.sources.rows("cmrc"))
        question, sentence = rng.choice(
            [*pieces()["foreign"], *[(chinese["question"], chinese["text"])] * 9]
        )
        found = Extract(sentence if rng.random() < 0.9 else None, form="quote")
        cue = Cue("It is not in English.", f"search[{AS_ASKED}]", found, rng.random() < 0.7)
        return staged(clean(question), [cue, _end("#1") if found.text else _GIVING_UP])

    def _computing(
        self,
        question: str,
        reach: Reach,
        queries: list[str],
        difference: str = "abs(#1 - #2)",
        is_met: bool = False,
        errs: bool = False,
    ) -> Lesson | None:
        """If it `errs`, it searches though the table was shown, and must still compute."""
        row = Extract(self._a_cell(reach), remark=FROM_A_ROW)
        search = Cue(_WHOLE, f"search[{question}]", row, self.rng.random() < 0.5, reach)
        cues = [replace(search, meets=None, is_a_mistake=True) if errs else search] * is_met
        shown = None if is_met and not errs else reach
        values = []
        for text in queries:
            if not re.fullmatch(spelling(reach), text):
                return None
            query = parsed(text, reach)
            wanted = (query.extreme or query.operation).split()[0]
            thought = _THOUGHTS.get(wanted, f"I need the {wanted}.")
            cues.append(Cue(thought, f"table[{text}]"))
            try:
                values.append(computed(text, reach).value)
            except ValueError:
                cues.append(_GIVING_UP)
                return staged(question, cues, shown) if self.rng.random() < 0.3 else None
        if len(queries) == 2:
            result = Calculator(question, values)(difference)
            cues += [Cue("Now the arithmetic.", f"calculate[{difference}]"), _end(result)]
        else:
            cues.append(_end(f"#{len(cues)}"))
        return staged(question, cues, shown)

    def _declining(self, question: str, reach: Reach, is_shown: bool = True) -> Lesson:
        row = Extract(self._a_cell(reach), remark=FROM_A_ROW)
        search = Cue(_WHOLE, f"search[{question}]", row, self.rng.random() < 0.5)
        return staged(
            question, [search, Cue("One row cannot tell.", GIVE_UP)], reach if is_shown else None
        )

    def _quoting(self, question: str, before: int = 0) -> list[Cue]:
        rng, is_sure = self.rng, self.rng.random() < 0.7
        if rng.random() < 0.05:
            return [Cue(_QUOTE, f"read[{question}]", Extract()), _GIVING_UP]
        more, quote = rng.choice([0, 0, 0, 0, 0, 1, 1, 2]), self._quote()
        parts = [*[replace(quote, remark=GOES_ON)] * more, quote]
        cues = [Cue(_QUOTE, f"read[{question}]", parts[0], is_sure)]
        cues += [Cue("There is more.", "read_on", part, is_sure) for part in parts[1:]]
        return [*cues, _end(f"#{before + len(cues)}")]

    def _quote(self) -> Extract:
        return Extract(self.rng.choice(self.sources.rows("boolq"))["text"], form="quote")

    def _a_cell(self, reach: Reach) -> str:
        cells = [cell for column in reach.table.columns.values() for cell in column.cells if cell]
        return " ".join(literal(self.rng.choice(cells)).split()[:4])

    def _stray(self, question: str, chance: float = 0.12) -> Reach | None:
        if self.rng.random() >= chance:
            return None
        published = self.rng.choice([*_published_tables(self.sources).values()])
        return _reach(question, ledger(self.rng).rows if self.rng.random() < 0.6 else published)

    def _filled(self, kind: str) -> str:
        words = {name: self.rng.choice(some) for name, some in pieces()["words"].items()}
        names = {kind: self._inventor.name(kind) for kind in ("person", "place", "event", "group")}
        return str(self.rng.choice(pieces()[kind])).format(**words, **names)

    def _typed(self, question: str) -> str:
        question = question[0].upper() + question[1:]
        return question.lower().rstrip("?.") if self.rng.random() < 0.35 else question


def _end(answer: str) -> Cue:
    return Cue(_DONE, f"finish[{answer}]")


def _reach(question: str, rows: Sequence[list[str]]) -> Reach | None:
    reach = Reach(question, table) if (table := _as_indexed(tuple(map(tuple, rows)))) else None
    return reach if reach and len(reach.shown) <= _LONGEST_TABLE else None


@cache
def _as_indexed(rows: tuple[tuple[str, ...], ...]) -> Table | None:
    page = document_page("table.csv", "", [*sheet_lines(enumerate(map(list, rows), 1))])
    row = next(filter(is_a_row, page.sentences), None)
    return table_with(row, [page]) if row else None


@cache
def _published_tables(sources: Sources) -> dict[str, list[list[str]]]:
    return {row["table"]: row["rows"] for row in sources.rows("wtq_tables")}


@cache
def _explanations(sources: Sources) -> list[str]:
    """What people really asked, of the kinds that want a passage."""
    asked = [
        row["question"] for name in ("nq_more", "nq_unanswerable") for row in sources.rows(name)
    ]
    asked += [turn["rewrite"] for row in sources.rows("cast_rewrites") for turn in row["turns"]]
    asked += [row["question"] for row in sources.rows("squad2_dev")[::4]]
    return [literal(clean(question)) for question in asked if _WANTS_A_PASSAGE.match(question)]
