"""The action `table`: which table a question is about, and a query's result with its rows."""

from localagent.questions.search.extract import Extract
from localagent.questions.tables.conditions import Reach
from localagent.questions.tables.query import ON_AMOUNTS, parsed
from localagent.questions.tables.table import MOST_ROWS, Table, is_a_row, table_with
from localagent.retrieval.formats.sheets import ROWS_A_PAGE
from localagent.retrieval.page import Page
from localagent.retrieval.passages import Passage, passages_of, shortlist
from localagent.retrieval.sections import whole_of
from localagent.retrieval.store import Store

_PAGES = 3
_ROWS_A_SECTION = 5
"""At least, as a rule. It bounds what is read of a file that has too many rows."""


def likeliest_table(question: str, store: Store) -> Table | None:
    """That of BM25's best passage, if that passage is mostly rows."""
    pages = store.ranked(question, _PAGES, broad=True)
    if not pages and (only := store.only_page()):
        passages = passages_of(only)[:1]
    elif any(page.laid_out and any(map(is_a_row, page.sentences)) for _, page in pages):
        passages = shortlist(store, question, pages)[:1]
    else:
        return None
    for passage in passages:
        rows = [
            one.sentence for one in passage.sentences if is_a_row(_whole(passage, one.sentence))
        ]
        if passage.page.laid_out and 2 * len(rows) >= len(passage.sentences):
            return table_at(passage, rows[-1], store)
    return None


def table_at(passage: Passage, sentence: int, store: Store) -> Table | None:
    return table_with(_whole(passage, sentence), _all_parts(passage.page, store))


def computed(words: str, reach: Reach) -> Extract:
    """A ValueError says why there is no result."""
    query, table = parsed(words, reach), reach.table
    picked = query.picked(table)
    result = query.computed(table, picked)
    # A few words that a cell merely holds are often there by chance. A whole value seldom is.
    named = [one.value for one in reach.named if one.column.dates or one.value in one.column.cells]
    unused = [value for value in (*named, *reach.stated) if value.lower() not in words.lower()]
    if unused and query.operation in ON_AMOUNTS:
        raise ValueError(f"it leaves out {unused[0]}")
    # "How many" may ask for a number in one row, and then a count of the rows gives 1.
    is_a_count = query.operation.startswith("count")
    signs = {"is_a_count": is_a_count, "counts_one": is_a_count and result.text == "1"}
    untested = [column.name for column in reach.figures if column.name not in words]
    if signs["counts_one"] and untested:
        raise ValueError(f"it counts one row, and leaves out {untested[0]}")
    title = table.rows[0].title
    working = f"In {title}: {query.in_words}, over {len(picked)} of {len(table.rows)} rows."
    quotes = tuple(table.rows[row] for row in result.rows)
    return Extract(result.text, quotes, signs, form="computed", working=working, value=result.value)


def _whole(passage: Passage, sentence: int) -> str:
    """A passage has only a piece of a very long row."""
    return passage.page.sentences[sentence]


def _all_parts(page: Page, store: Store) -> list[Page]:
    """A long CSV file is several pages. A total over only some of them would be wrong."""
    whole, _ = whole_of(page, store)
    if whole.section:
        return []
    is_csv = ".csv" in whole.file_name.lower() or ".tsv" in whole.file_name.lower()
    is_a_part = len(whole.sentences) >= ROWS_A_PAGE // 2 or " (part " in whole.title
    if is_csv and is_a_part:
        return store.in_file(whole.source, MOST_ROWS // _ROWS_A_SECTION) if whole.source else []
    return [whole]
