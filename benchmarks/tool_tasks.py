"""Fifty model-written tasks for a made-up hardware shop, with their tools and answers.

Every tool takes one string, because LangChain's ReAct agent can pass nothing else.
"""

import re

from localagent.envs.tools import calculator

ITEMS = {  # Price, stock and supplier.
    "hammer": (17, 64, "Norbeck"), "ladder": (85, 13, "Altavia"), "bucket": (6, 142, "Pellico"),
    "drill": (129, 27, "Norbeck"), "shovel": (23, 58, "Dunmere"), "torch": (14, 91, "Quillon"),
    "padlock": (9, 236, "Altavia"), "rope": (12, 77, "Dunmere"), "saw": (31, 45, "Quillon"),
    "broom": (11, 103, "Pellico"),
}  # fmt: skip
CITIES = {
    "Norbeck": "Bergen",
    "Altavia": "Turin",
    "Pellico": "Porto",
    "Dunmere": "Cork",
    "Quillon": "Lyon",
}
ORDERS = {"4417": "ladder", "5820": "torch", "6093": "rope", "7261": "drill", "8345": "broom"}


def _find(table, key):
    for name, value in table.items():
        if str(key).strip(" \"'\n").lower() in (name.lower(), name.lower() + "s"):
            return value
    raise ValueError(f"There is no {key!r}.")


def price_of(item: str) -> int:
    """Gives the price of an item.

    Args:
        item: The item's name.
    """
    return _find(ITEMS, item)[0]


def stock_of(item: str) -> int:
    """Gives how many of an item are in stock.

    Args:
        item: The item's name.
    """
    return _find(ITEMS, item)[1]


def supplier_of(item: str) -> str:
    """Gives the supplier of an item.

    Args:
        item: The item's name.
    """
    return _find(ITEMS, item)[2]


def city_of(supplier: str) -> str:
    """Gives the city of a supplier.

    Args:
        supplier: The supplier's name.
    """
    return _find(CITIES, supplier)


def item_in(order: str) -> str:
    """Gives the item in an order.

    Args:
        order: The order's number.
    """
    return _find(ORDERS, order)


def calculate(expression: str) -> str:
    """Does arithmetic.

    Args:
        expression: Numbers and operators.
    """
    return calculator.calculate(expression.strip(" \"'\n"))


TOOLS = [price_of, stock_of, supplier_of, city_of, item_in, calculate]


def _tasks():
    """Five of each of ten kinds, in turn: five kinds need one call, four two, and one three."""
    names, sums = list(ITEMS), ["387 * 46", "9114 / 7", "23 ** 3", "5821 - 2947", "764 + 859 * 3"]
    for n, ((order, ordered), (supplier, city)) in enumerate(
        zip(ORDERS.items(), CITIES.items(), strict=True)
    ):
        one, other, count = names[n], names[n + 5], 13 + 4 * n
        yield f"What is the price of a {one}?", price_of(one)
        yield f"How many {other}s are in stock?", stock_of(other)
        yield f"In which city is the supplier {supplier}?", city
        yield f"Which item is in order {order}?", ordered
        yield f"What is {sums[n]}?", calculate(sums[n])
        yield f"What do {count} {other}s cost?", count * price_of(other)
        yield f"In which city is the supplier of the {one}?", city_of(supplier_of(one))
        yield f"What is the price of the item in order {order}?", price_of(ordered)
        yield (
            f"If we sell {n + 7} of the {one}s in stock, how many are left?",
            stock_of(one) - n - 7,
        )
        yield f"What do a {one} and a {other} cost together?", price_of(one) + price_of(other)


TASKS = [(goal, str(answer)) for goal, answer in _tasks()]


def solved(reply, answer):
    """A reply of at most 40 words that holds the answer as a whole word or number."""
    words = re.findall(r"\d+(?:\.\d+)?|[a-z]+", re.sub(r"(?<=\d),|\.0+\b", "", str(reply).lower()))
    return len(words) <= 40 and answer.lower() in words
