"""Date arithmetic."""

import re
from datetime import date

from dateutil.relativedelta import relativedelta

from localagent.core.actions import Verb

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_OF_A_DATE = re.compile(r"(?i)(?<![a-z])(?:date|datetime|day|due|deadline|yyyy)(?![a-z])")


def today() -> str:
    """Gives today's date."""
    return _spelt(date.today())


def time_between(start: date, end: date) -> str:
    """Counts the days and whole years from one date to another."""
    return f"{(end - start).days} days, or {relativedelta(end, start).years} whole years"


def shift_date(day: date, days: int = 0, months: int = 0, years: int = 0) -> str:
    """Gives a later or earlier date, and its weekday."""
    return _spelt(day + relativedelta(days=days, months=months, years=years))


def _spelt(day: date) -> str:
    return f"{day.isoformat()}, a {_DAYS[day.weekday()]}"


def takes_a_date(verb: Verb) -> bool:
    """Whether a parameter has a date's type, or is named or described as one."""
    return bool(_OF_A_DATE.search(verb.schema or ""))
