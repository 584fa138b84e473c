"""A column's cells as numbers or as dates. How they are written is judged by the whole column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from localagent.questions.values import DAY_AND_MONTH, SCALES, month_number

_SIGN = "[-\u2212\u2013]"
_AMOUNT = re.compile(
    rf"(?P<minus>{_SIGN} ?|\()?[+~#=T]?(?P<before>(?:[A-Z]{{0,2}}[$£€¥₹]|[A-Z]{{3}} ) ?)?"
    rf"(?P<late_minus>{_SIGN})?"
    r"(?P<digits>\d+(?:[.,:]\d+|[ '\u2019]\d{3}(?!\d))*|\.\d+)(?P<after>.*)"
)
_DECIMAL_COMMA = re.compile(r"\d,\d\d?(?![\d.,])|\.\d{3}[.,]\d")
_REMARK = re.compile(r"\s*(?:[(\[].*|[*†‡)]+|st|nd|rd|th|\.)$")
_ISO_DATE = re.compile(r"\b(\d{4})[-/](\d\d)[-/](\d\d)(?!\d)")
_SHORT_DATE = re.compile(r"\b(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")
_LONGEST_DATE, _LONGEST_UNIT = 40, 20


@dataclass(frozen=True)
class Amount:
    """`before` and `after` are its currency or unit. The value of a time is in its last part."""

    value: Decimal
    before: str = ""
    after: str = ""
    is_a_time: bool = False

    @property
    def unit(self) -> str:
        return f"{self.before}{self.after}".strip().lower().removesuffix("s")


class Date(NamedTuple):
    """A part that is not known is 0."""

    year: int = 0
    month: int = 0
    day: int = 0


def amounts(cells: Sequence[str]) -> list[Amount | None]:
    has_decimal_comma = any(map(_DECIMAL_COMMA.search, cells))
    known = {cell: amount(cell, has_decimal_comma) for cell in set(cells)}
    return [known[cell] for cell in cells]


def amount(text: str, has_decimal_comma: bool = False) -> Amount | None:
    if not (found := _AMOUNT.fullmatch(text)):
        return None
    digits = re.sub("[ '\u2019.]" if has_decimal_comma else "[ '\u2019,]", "", found["digits"])
    parts, after = digits.replace(",", ".").split(":"), _REMARK.sub("", found["after"])
    is_something_else = len(after) > _LONGEST_UNIT or re.search(r"\d", after)
    if is_something_else or any(part.count(".") > 1 for part in parts):
        return None
    value = Decimal(0)
    for part in parts:
        value = 60 * value + Decimal(part)
    scale, _, rest = after.strip().partition(" ")
    if scale.lower() in SCALES:
        value, after = value * 10 ** SCALES[scale.lower()], f" {rest}".rstrip()
    # A bank may write `12.50-`, but `1990-` is a span of years.
    is_a_debit = re.fullmatch(_SIGN, after) and re.search("[.,]", found["digits"])
    is_negative = found["minus"] or found["late_minus"] or is_a_debit
    after = re.sub(f"^{_SIGN}$", "", after)
    return Amount(-value if is_negative else value, found["before"] or "", after, len(parts) > 1)


def dates(cells: Sequence[str]) -> list[Date | None]:
    """If no cell shows whether `03/04/2025` is in March or in April, only its year is known."""
    short = [found for cell in set(cells) if (found := _SHORT_DATE.search(cell))]
    day_first = any(int(found[1]) > 12 or found[2] == "." for found in short)
    month_first = any(int(found[3]) > 12 for found in short)
    month_at = 0 if day_first == month_first else 3 if day_first else 1
    known = {cell: _date(cell, month_at) for cell in set(cells)}
    return [known[cell] for cell in cells]


def period(text: str) -> Date | None:
    """A year, a month or a day, as a question names it."""
    return Date(int(text)) if _YEAR.fullmatch(text) else _date(text, 0)


def _date(text: str, month_at: int) -> Date | None:
    if len(text) > _LONGEST_DATE:
        return None
    if iso := _ISO_DATE.search(text):
        return Date(*map(int, iso.groups()))
    if short := _SHORT_DATE.search(text):
        year = int(short[4]) + (0 if short[4][2:] else 2000 if int(short[4]) < 69 else 1900)
        return (
            Date(year, int(short[month_at]), int(short[4 - month_at])) if month_at else Date(year)
        )
    if not (named := DAY_AND_MONTH.search(re.sub(r"(?<=\w)-(?=\w)", " ", text))):
        return None
    stated = _YEAR.search(text)
    day = named[1] or named[4] or 0
    return Date(int(stated[0]) if stated else 0, month_number(named[2] or named[3]), int(day))
