"""Plain functions, as a person might keep for their home. benchmarks/goals.py offers them."""

from datetime import date
from pathlib import Path

_RATES = {"EUR": 1.0, "USD": 1.25, "GBP": 0.8}
_SPENT = {"food": 212.4, "rent": 950.0, "travel": 87.6}
_PHONES = {"dentist": "555-0142", "plumber": "555-0178", "school": "555-0109"}


def convert(amount: float, source: str, target: str) -> float:
    """Convert money from one currency to another."""
    for code in (source, target):
        if code not in _RATES:
            raise ValueError(f"Unknown currency {code!r}. I know {', '.join(_RATES)}.")
    return round(amount / _RATES[source] * _RATES[target], 2)


def spending(category: str) -> float:
    """How many euros I spent this month in a category."""
    return _SPENT[category]


def phone_number(name: str) -> str:
    """Look up a number in my address book."""
    return _PHONES.get(name.lower()) or f"Not found. The book has: {', '.join(_PHONES)}"


def add_reminder(text: str, due: date) -> str:
    """Add a reminder for a day."""
    with Path("reminders.log").open("a") as log:
        log.write(f"{due} {text}\n")
    return "Added."
