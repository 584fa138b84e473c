"""The planner's actions. It never sees a page: each step gives a few words, with a number."""

from dataclasses import dataclass, replace
from functools import cached_property

from localagent.core.actions import Parameter, Verb
from localagent.core.answers import canonical, holds
from localagent.core.environment import Observation
from localagent.core.episode import Attempt
from localagent.questions.calculator import SPELLING, Calculator
from localagent.questions.confidence import LIKELY, Signs, signs_of_a_chain, weighed
from localagent.questions.search.computing import computed, likeliest_table, table_at
from localagent.questions.search.excerpts import Bookmark, excerpt
from localagent.questions.search.extract import Extract
from localagent.questions.search.reading import FROM_A_ROW, Reader
from localagent.questions.search.summaries import summary
from localagent.questions.tables.conditions import Reach
from localagent.questions.tables.query import spelling

AS_ASKED = "the question"
"""It stands for the question, which a small planner could not copy from another language."""
_SEARCH = Verb("search[{question}]", "gives the answer to one simple question, in a few words")
_CHECK = Verb("search[{claim}]", "gives the verdict of the pages on a claim")
_CALCULATE = Verb(
    "calculate[{expression}]",
    "works on numbered results, as in: #1 * 3; sqrt(#1); years from #1 to #2 (or months, days, "
    "to today); earliest of NAME = #1; NAME = #2 (or latest, largest, smallest); "
    "earlier #1 than #2 (or later, larger, smaller); same #1 and #2; both #1 and #2",
    (Parameter("expression", pattern=SPELLING),),
)
_READ = Verb("read[{question}]", "quotes the whole list, procedure or explanation that answers it")
_READ_ON = Verb("read_on", "adds the text that follows the last quote")
_SUMMARISE = Verb("summarise[{name}]", "quotes a sentence from each section of a file or a page")
_TABLE = Verb(
    "table[{query}]",
    "works on the table, if one is shown, as in: count; total COLUMN (or average, largest, "
    "smallest, list, first, last); list COLUMN with largest COLUMN. "
    "To pick rows, add: where COLUMN = VALUE and COLUMN > NUMBER",
    (Parameter("query", observed=()),),
)
_GLIMPSE, _LEAST_LOG_PROBABILITY = 32, -4.0


@dataclass(frozen=True)
class Result:
    """What a step gave. All but a calculation have an `extract`. `rests_on` numbers the results
    that it used."""

    number: int
    text: str | None
    is_sure: bool = False
    extract: Extract | None = None
    rests_on: frozenset[int] = frozenset()
    is_a_choice: bool = False

    @property
    def name(self) -> str | None:
        """What the planner finishes with. A text that may be long goes by its number."""
        is_short = not self.extract or self.extract.form == "words"
        return self.text if is_short or not self.text else f"#{self.number}"

    @property
    def value(self) -> str | None:
        """For the calculator. A whole quote, or a list of cells, is not one value."""
        return self.extract.value if self.extract and self.extract.form != "words" else self.text

    @property
    def shown(self) -> str:
        said, extract = self.text or "nothing", self.extract or Extract()
        if self.text and extract.form != "words":
            glimpse = " ".join(said.split()).encode()[:_GLIMPSE].decode(errors="ignore")
            said = glimpse if glimpse == said else f"{glimpse.rpartition(' ')[0] or glimpse}..."
            said = f'"{said}"' if extract.form == "quote" else said
        doubt = "maybe " if self.text and not self.is_sure else ""
        return ", ".join(filter(None, [f"#{self.number} {doubt}{said}", extract.remark]))


class Facts:
    def __init__(self, text: str, claim: bool, reader: Reader) -> None:
        self._text, self.claim, self.reader = text, claim, reader
        self._store, self._has_tables = reader.finder.store, reader.finder.settings.tables
        self.reset()

    def reset(self) -> None:
        self.results: list[Result] = []
        self._readings: dict[str, Extract] = {}
        """The surest for each question, since a wider reading may be the worse."""
        self._bookmark: tuple[Extract, Bookmark] | None = None
        self._met: Reach | None = None
        """A table that a search has come upon."""
        self.reader.reset()

    @cached_property
    def likeliest(self) -> Reach | None:
        """The table that is shown with the question."""
        is_wanted = self._has_tables and not self.claim
        table = likeliest_table(self._text, self._store) if is_wanted else None
        return Reach(self._text, table) if table else None

    @property
    def verbs(self) -> tuple[Verb, ...]:
        if self.claim:
            return (_CHECK,)
        table, reach = _TABLE, self._met or self.likeliest
        if reach:
            table = replace(table, parameters=(Parameter("query", pattern=spelling(reach)),))
        return _SEARCH, _CALCULATE, _READ, *[_READ_ON] * self.can_read_on, _SUMMARISE, table

    @property
    def can_read_on(self) -> bool:
        return bool(self._bookmark and self._bookmark[1].has_more)

    @property
    def answers(self) -> tuple[str, ...]:
        """What the planner may finish with."""
        return tuple(dict.fromkeys(result.name for result in self.results if result.name))

    def in_full(self, answer: str) -> str:
        return next((r.text for r in self.results if r.text and r.name == answer), answer)

    def act(self, verb: str, words: str) -> Observation:
        words, met = self._text if words == AS_ASKED else words, self._met
        try:
            result = self._result(verb, words)
        except ValueError as fault:
            self.results.append(result := Result(len(self.results) + 1, None))
            return Observation(f"{result.shown}, since {fault}")
        self.results.append(result)
        table = f"\n{self._met.shown}" if self._met and self._met is not met else ""
        if not (extract := result.extract):
            return Observation(result.shown)
        passages = tuple(passage.sentences for passage in extract.passages)
        query = words if verb in ("search", "read", "summarise") else None
        return Observation(result.shown + table, query=query, passages=passages)

    def weigh(self, attempt: Attempt) -> Attempt:
        """An answer's quotes and its confidence are those of the steps that it rests on."""
        if not (result := self.result_for(attempt.answer or "")):
            return replace(attempt, support=(), confidence=0.0)
        extracts = self._extracts(result)
        quotes = dict.fromkeys(quote for one in extracts.values() for quote in one.quotes)
        signs = self.signs(result, attempt)
        # A summary, or a calculation on the question's own numbers, leaves nothing to misread.
        confidence = round(weighed(signs), 3) if signs else None if extracts else 1.0
        working = " ".join(one.working for one in extracts.values() if one.working)
        return replace(attempt, support=tuple(quotes), confidence=confidence, working=working)

    def result_for(self, answer: str) -> Result | None:
        """Of those that gave it, the one at the end of the longest chain, and then the last."""
        given = [r for r in self.results if r.text and canonical(r.text) == canonical(answer)]
        return max(given, key=lambda one: (len(one.rests_on), one.number), default=None)

    def signs(self, result: Result, attempt: Attempt) -> Signs:
        each = [_signs(one, number, attempt) for number, one in self._extracts(result).items()]
        if result.extract and not result.rests_on:
            return each[0]
        chances = [weighed(signs) for signs in each if signs]
        return signs_of_a_chain(chances, result.is_a_choice) if chances else {}

    def _extracts(self, result: Result) -> dict[int, Extract]:
        used = [*(self.results[number - 1] for number in sorted(result.rests_on)), result]
        return {one.number: one.extract for one in used if one.extract}

    def _result(self, verb: str, words: str) -> Result:
        if verb == "calculate":
            return self._calculate(words)
        if verb == "search":
            return self._look_up(words)
        extract = self._taken(verb, words)
        is_sure = extract.form == "computed" or _chance_of(extract) >= LIKELY
        return Result(len(self.results) + 1, extract.text, is_sure, extract)

    def _taken(self, verb: str, words: str) -> Extract:
        if verb == "summarise":
            return summary(words, self._store)
        if verb == "table":
            if not (reach := self._met or self.likeliest):
                raise ValueError("no table is shown")
            return computed(words, reach)
        if verb == "read_on" and self._bookmark:
            extract, bookmark = self._bookmark
            self._bookmark = extract, bookmark.moved_on()
            return self._bookmark[1].quoting(extract)
        extract, found = excerpt(words, self.reader.finder)
        self._bookmark = (extract, found) if found else None
        return extract

    def _look_up(self, words: str) -> Result:
        """Asked the whole question after some steps, the reader is also shown what they found."""
        found = [o for o in self.results if o.text and o.extract and o.extract.form == "words"]
        is_whole = canonical(words) == canonical(self._text)
        known = [one.extract.quote for one in found if is_whole and one.is_sure and one.extract]
        extract = self.reader.extract(words, self.claim, [quote for quote in known if quote])
        earlier = self._readings.get(canonical(words), extract)
        extract = self._readings[canonical(words)] = max(extract, earlier, key=_chance_of)
        if extract.remark == FROM_A_ROW and self._has_tables:
            self._meet(extract)
        # A name that the question lacks came from an earlier result.
        named = {
            o.text: o
            for o in found
            if holds(words, o.text or "") and not holds(self._text, o.text or "")
        }
        is_sure = _chance_of(extract) >= LIKELY
        return Result(
            len(self.results) + 1, extract.text, is_sure, extract, self._behind([*named.values()])
        )

    def _meet(self, extract: Extract) -> None:
        (row,), shown = extract.quotes, self._met or self.likeliest
        passage = next(one for one in extract.passages if row in one.sentences)
        table = table_at(passage, row.sentence, self._store)
        if table and not (shown and shown.table.rows[0] == table.rows[0]):
            self._met = Reach(self._text, table)

    def _calculate(self, expression: str) -> Result:
        calculator = Calculator(self._text, [one.value for one in self.results])
        text = calculator(expression)
        used = [self.results[number - 1] for number in calculator.used]
        is_a_choice = text in ("yes", "no") or " = " in expression
        return Result(len(self.results) + 1, text, True, None, self._behind(used), is_a_choice)

    def _behind(self, used: list[Result]) -> frozenset[int]:
        return frozenset(number for one in used for number in (one.number, *one.rests_on))


def _signs(extract: Extract, number: int, attempt: Attempt) -> Signs:
    """A table's result is exact. Its query is not, so the planner's own doubt counts."""
    if extract.form != "computed":
        return extract.signs
    step = [step for step in attempt.steps if step.well_formed and step.refusal is None][number - 1]
    return {**extract.signs, "query": max(step.log_probability, _LEAST_LOG_PROBABILITY)}


def _chance_of(extract: Extract) -> float:
    return 0.0 if not extract.text else weighed(extract.signs) if extract.signs else 1.0
