"""A corner shop's tools."""

from pathlib import Path
from typing import Literal

from localagent import tool

PRICES = {"apple": 0.4, "bread": 2.1, "milk": 1.25}


def price_of(item: Literal["apple", "bread", "milk"]) -> float:
    """Gives the price of one item."""
    return PRICES[item]


@tool(side_effects=True)
def order(item: Literal["apple", "bread", "milk"], count: int = 1) -> str:
    """Orders more of an item."""
    with Path("orders.txt").open("a") as orders:
        orders.write(f"{count} {item}\n")
    return "Ordered."
