"""The Wikipedia templates that print a number, a quantity or a date."""

import calendar
import re
from collections.abc import Mapping

_UNITS = {
    "sqmi": "square miles", "km2": "square kilometres", "m2": "square metres", "ha": "hectares",
    "sqft": "square feet", "acre": "acres", "mi": "miles", "km": "kilometres", "m": "metres",
    "ft": "feet", "in": "inches", "lb": "pounds", "C": "°C", "F": "°F",
}  # fmt: skip
_MULTIPLES = {"e3": "thousand", "e6": "million", "e9": "billion", "e12": "trillion"}
_MULTIPLE = re.compile(f"({'|'.join(_MULTIPLES)})(.+)")
_RANGES = ("-", "\u2013", "to(-)", "to", "and", "and(-)", "or", "by", "x", "\u00d7", "+/-", "±")
_DATE = re.compile(
    r"(birth|death|start|end|film)[ -](date|year)( and age)?|dob|dod|bda|dda|dts|date|as of"
)
_NUMBER = re.compile(r"[-\u2212]?[0-9][0-9,.]*")
_CURRENCIES = {
    "us$": "US$", "usd": "US$", "a$": "A$", "gbp": "£", "eur": "€", "inr": "₹", "£": "£", "€": "€",
    "¥": "¥", "₹": "₹", "ca$": "CA$", "nz$": "NZ$",
}  # fmt: skip
_MEASURES = {"height": ("m", "cm", "ft", "in"), "duration": ("h", "m", "s")}
_POWER = "\u00d710^"


def value_of(name: str, arguments: list[str], named: Mapping[str, str]) -> str | None:
    """From a template's lower-cased name. None if it is not one of these."""
    if name in _MEASURES:
        units = {"h": "h", "m": "min", "s": "s"} if name == "duration" else _UNITS
        given = [unit for unit in _MEASURES[name] if named.get(unit, "").strip()]
        return " ".join(f"{named[unit].strip()} {units.get(unit, unit)}" for unit in given)
    if name.startswith("formatnum:"):
        return _grouped(name.partition(":")[2].strip())
    if _DATE.fullmatch(name):
        parts = arguments or [named.get(part, "").strip() for part in ("year", "month", "day")]
        date = parts[0] if "year" in name or "-" in name else _date(parts)
        return f"As of {date}" if name == "as of" else date
    if not arguments:
        return None
    if name in ("convert", "cvt"):
        # With only its converted number shown, the text goes on with the other unit.
        return "(number left out)" if "number" in named.get("disp", "") else _quantity(arguments)
    if name in ("sqrt", "radic"):
        degree = "".join(arguments[1:2])
        return (
            f"{_bracketed(arguments[0])}^(1/{degree})" if degree else f"√{_bracketed(arguments[0])}"
        )
    if name == "overline" and arguments[0].isdigit():
        return f"{arguments[0] * 3}..."
    if name in ("percentage", "pct") and len(arguments) > 1:
        return f"{arguments[0]} of {arguments[1]}"
    if name == "reign":
        return "reigned " + "\u2013".join(arguments[:2])
    if name in _CURRENCIES:
        return _CURRENCIES[name] + _grouped(arguments[0])
    if name == "val":
        return _measured(arguments, named)
    if name in ("e", "x10^", "10^"):
        return ("10^" if name == "10^" else _POWER) + arguments[0]
    if name in ("frac", "sfrac", "fraction"):
        return " ".join([*arguments[:-2], "/".join(map(_bracketed, ["1", *arguments][-2:]))])
    return None


def _bracketed(term: str) -> str:
    return f"({term})" if re.search(r".[ +\u2212-]", term) else term


def _measured(arguments: list[str], named: Mapping[str, str]) -> str:
    value, doubt = [*arguments, ""][:2]
    value += f"±{doubt}" if len(arguments) == 2 and doubt[:1].isdigit() else ""
    power = _POWER + named["e"].strip() if "e" in named else ""
    unit, per = (named.get(key) or named.get(f"{key}l", "") for key in ("u", "up"))
    return f"{value}{power} {unit.strip()}{'/' if per else ''}{per}".strip()


def _quantity(arguments: list[str]) -> str:
    """The value as written, such as `5 to 7 miles` or `6 feet 2 inches`, without its conversion."""
    words: list[str] = []
    for value, unit in zip(arguments[::2], arguments[1::2], strict=False):
        if words and not _NUMBER.fullmatch(value):
            break
        words += [_grouped(value), "to" if unit in _RANGES[:3] else _unit(unit)]
        if unit not in (*_RANGES, "ft", "st", "lb"):
            break
    return " ".join(words) or arguments[0]


def _unit(code: str) -> str:
    if many := _MULTIPLE.fullmatch(code):
        return f"{_MULTIPLES[many[1]]} {_UNITS.get(many[2], many[2])}"
    return _UNITS.get(code, code.removesuffix("(-)"))


def _grouped(number: str) -> str:
    whole, point, fraction = number.partition(".")
    return f"{int(whole):,}{point}{fraction}" if re.fullmatch(r"[0-9]{4,30}", whole) else number


def _date(parts: list[str]) -> str:
    year, month, day = [*parts, "", ""][:3]
    if re.fullmatch(r"0?[1-9]|1[0-2]", month):
        month = calendar.month_name[int(month)]
    return " ".join(part for part in (day.lstrip("0"), month, year) if part)
