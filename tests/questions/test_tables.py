"""The action `table`, on files as people save them."""

import re
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from readers import SURE, play

from localagent.core.episode import Reply
from localagent.questions.search.computing import likeliest_table
from localagent.questions.tables.cells import amount
from localagent.questions.tables.conditions import Reach
from localagent.questions.tables.query import parsed, spelling
from localagent.retrieval.corpus import Corpus

ORDERS = """date,item,shop,price
2025-03-02,rope,Hales,12.50
2025-03-19,lamp,Brico,40.00
2025-04-01,nails,Hales,3.25
2025-04-27,saw,Brico Plus,28.00
2026-03-05,glue,Hales,6.10
"""
ASKED = "What about Hales, Brico or the lamp in March 2025, April or 2026, at over 10?"


def saved(text, name="orders.csv"):
    Path(name).write_text(text)
    return name


def computed(question, text, *actions, name="orders.csv"):
    steps = [one if "[" in one else f"table[{one}]" for one in actions]
    return play(question, saved(text, name), [*steps, f"finish[#{len(steps)}]"], abstain=False)[0]


def observed(question, text, query):
    return computed(question, text, query).episode.steps[0].observation


@pytest.mark.parametrize(
    ("query", "result"),
    [
        ("count", "5"),
        ("count different shop", "3"),
        ("total price where shop = Hales", "21.85"),
        ("total price where shop = Brico", "40.00"),
        ("total price where shop = Hales and date = March 2025", "12.50"),
        ("total price where shop = Hales or shop = Brico and price > 10", "52.50"),
        ("average price where date = April", "15.62"),
        ("count where date >= April and date < 2026", "2"),
        ("count where shop != Hales", "2"),
        ("largest price", "40.00"),
        ("smallest date", "2025-03-02"),
        ("list item with smallest price", "nails"),
        ("list shop with largest total price where date = April", "Brico Plus"),
        ("list item where shop = Hales", "rope, nails, glue"),
        ("last item", "glue"),
        ("next item where item = lamp", "nails"),
        ("commonest shop", "Hales"),
    ],
)
def test_a_query_gives_its_result(query, result):
    question = f"Which item: {query.partition('where')[2]}?"
    assert computed(question, ORDERS, query).text == result


def test_a_total_that_ignores_part_of_the_question_is_refused():
    seen = observed("What went to Hales in April?", ORDERS, "total price where shop = Hales")
    assert seen == "#1 nothing, since it leaves out April"


def test_a_count_of_one_row_is_refused_if_the_question_asks_for_that_rows_figure():
    towns = "town,voters\nEly,900\nWells,700\n"
    seen = observed("How many voters has Ely?", towns, "count where town = Ely")
    assert seen == "#1 nothing, since it counts one row, and leaves out voters"
    assert observed("How often is Ely listed?", towns, "count where town = Ely") == "#1 1"


def test_the_answer_says_what_was_computed_and_cites_its_rows():
    query = "total price where shop = Hales and date = March"
    answer = computed("How much went to hales in March?", ORDERS, query)
    assert answer.episode.result.task.splitlines()[1:] == [
        "Table: date, item, shop, price",
        "Named: shop = Hales; date = March",
    ]
    assert (answer.text, answer.working) == (
        "18.60",
        "In orders: total price where shop is Hales and date is in March, over 2 of 5 rows.",
    )
    assert [Path(quote.source).name for quote in answer.quotes] == ["orders.csv:2", "orders.csv:6"]


@pytest.mark.parametrize(
    "query",
    [
        "total cost",
        "total item",
        "count where shop = Wickham",
        "count where price > 99",
        "median price",
    ],
)
def test_only_columns_and_values_that_exist_are_well_formed(query):
    answer, _ = play(ASKED, saved(ORDERS), [f"table[{query}]"])
    assert not answer.episode.steps[0].well_formed


@pytest.mark.parametrize(
    ("cells", "total"),
    [
        (["1.200,50", "3,25", "10"], "1213.75"),
        (["$1,200.50", "($0.50)", "-$100"], "$1100.00"),
        (["12.50-", "20.00", "n/a"], "7.50"),
        (["1 200 €", "300 €", ""], "1500 €"),
        (["1:45", "0:30", "10:05"], "12:20"),
        (["1.5 million", "250,000", "0"], "1750000.0"),
    ],
)
def test_amounts_are_read_as_their_column_writes_them(cells, total):
    text = "name;amount\n" + "".join(f"row {n};{cell}\n" for n, cell in enumerate(cells))
    assert computed("What is the total amount?", text, "total amount").text == total


@pytest.mark.parametrize(
    "cells", [["$5", "€7", "$9"], ["5", "7 or 8", "9"], ["2 kg", "300 g", "1 kg"]]
)
def test_a_total_that_would_mislead_is_refused(cells):
    text = "name,amount\n" + "".join(f"row {n},{cell}\n" for n, cell in enumerate(cells))
    assert observed("Total amount?", text, "total amount").startswith("#1 nothing, since")


@pytest.mark.parametrize("last", [",Total,,89.85", ",Altogether,,89.85", "Subtotal,,,50.00"])
def test_a_row_of_totals_is_not_counted_again(last):
    assert computed("Total price?", f"{ORDERS}{last}\n", "total price").text == "89.85"


def test_a_payee_called_total_is_counted():
    assert (
        computed("Total price?", f"{ORDERS}2026-04-01,Total,Total,10.15\n", "total price").text
        == "100.00"
    )


@pytest.mark.parametrize(
    ("days", "result"),
    [
        (["03/04/2025", "25/03/2025", "03/03/2025"], "#1 2"),
        (["03/04/2025", "03/25/2025", "03/03/2025"], "#1 3"),
        (["03.04.2025", "05.03.2025", "4 Mar 2025"], "#1 2"),
        (["03/04/2025", "05/03/2025", "03/03/2025"], "#1 nothing, since no row matches"),
    ],
)
def test_a_month_is_picked_only_if_the_column_shows_how_it_writes_dates(days, result):
    text = "date,item\n" + "".join(f"{day},rope\n" for day in days)
    assert observed("How many items in March?", text, "count where date = March") == result


def test_last_month_is_named_by_its_date():
    month = date.today() - timedelta(date.today().day)
    text = f"{ORDERS}{month},oil,Hales,7.00\n"
    query = f"largest date where date = {month:%B %Y}"
    assert computed("Which item came last month?", text, query).text == str(month)


def test_a_long_file_is_added_up_whole():
    text = "item,price\n" + "".join(f"thing number {n},{n}\n" for n in range(1, 1301))
    answer = computed("What is the total price?", text, "total price")
    assert (answer.text, len(answer.quotes)) == (str(1300 * 1301 // 2), 1300)


def test_like_tables_under_several_headings_are_one_and_another_table_is_apart():
    def table(heading, *rows):
        return f"## {heading}\n\n| {rows[0]} |\n|---|---|\n" + "".join(
            f"| {r} |\n" for r in rows[1:]
        )

    tables = [
        table("Spring", "task | hours", "digging | 2", "sowing | 3"),
        table("Autumn", "task | hours", "digging | 4", "raking | 1"),
        table("Tools", "tool | weight", "spade | 9", "rake | 8"),
    ]
    text = "\n".join(["# Garden\n", *tables])
    for query, hours in (("total hours", "10"), ("total hours where section = Autumn", "5")):
        assert computed(query, text, query, name="garden.md").text == hours


def test_the_calculator_takes_a_cell_as_its_table_means_it():
    text = "item;2025;2024\nprofit;(3,5);1,5\nsales;20,0;18,0\n"
    steps = [f"table[list {year} where item = profit]" for year in (2025, 2024)]
    actions = [*steps, "calculate[#1 - #2]", "finish[-5]"]
    answer, _ = play("How did profit change?", saved(text), actions, abstain=False)
    assert (answer.text, len(answer.quotes)) == ("-5", 1)


def test_a_search_says_when_its_answer_is_only_one_row():
    actions = "search[price of the lamp]", "give_up"
    answer, _ = play(
        "What was the price of the lamp?", saved(ORDERS), actions, [Reply("40.00", SURE)]
    )
    assert answer.episode.steps[0].observation.endswith("40.00, from one row")


def test_no_table_is_shown_if_the_setting_is_off():
    answer, _ = play(ASKED, saved(ORDERS), [], tables=False)
    assert answer.episode.result.task == f"Question: {ASKED}"


@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from(["{:,}", "{}", "£{:,}", "{} km"]))
def test_any_amount_is_read_back(value, form):
    assert amount(form.format(value)).value == value


@given(st.data())
def test_whatever_the_grammar_allows_has_a_result_or_a_reason(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "awkward.csv"
    if not path.exists():
        headings = "date,total price,shop or item [x],a/b (c)"
        path.write_text(
            ORDERS.replace("date,item,shop,price", headings).replace("Brico,", "Hales and Brico,")
        )
    reach = Reach(ASKED, likeliest_table(ASKED, Corpus(path).store))
    text = data.draw(st.from_regex(re.compile(spelling(reach)), fullmatch=True))
    query = parsed(text, reach)
    assert str(query) == text
    try:
        result = query.computed(reach.table, query.picked(reach.table))
    except ValueError as reason:
        assert str(reason).startswith("no ")
    else:
        assert result.text and result.rows
