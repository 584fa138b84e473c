"""What common Wikipedia templates print. Any other template prints nothing."""

import calendar
import re

_UNITS = {
    "sqmi": "square miles", "km2": "square kilometres", "m2": "square metres", "ha": "hectares",
    "sqft": "square feet", "acre": "acres", "mi": "miles", "km": "kilometres", "m": "metres",
    "ft": "feet", "in": "inches", "lb": "pounds", "C": "°C", "F": "°F",
}  # fmt: skip
_RANGES = ("-", "\u2013", "to", "and", "or", "by", "x", "to(-)", "+/-")
_SIGNS = {
    "ndash": "\u2013", "mdash": "\u2014", "snd": " \u2013 ", "spaced ndash": " \u2013 ",
    "nbsp": " ", "!": "|", "=": "=", "'": "'", "'s": "'s", "·": ", ",
}  # fmt: skip
_FIRST_ARGUMENT = {
    "nowrap", "nobr", "small", "smaller", "big", "abbr", "flag", "flagcountry", "nihongo", "quote",
    "math", "mvar", "sc", "angbr", "ill", "nts", "val", "sic", "ipa", "vanchor",
}  # fmt: skip
_LAST_ARGUMENT = {"lang", "transl", "sort"}
_LISTS = {"hlist", "ubl", "unbulleted list", "plainlist", "flatlist"}
_DATE = re.compile(r"(birth|death|start|end|film) date( and age)?|dob|bda|dts|date|as of")
_NUMBER = re.compile(r"[-\u2212]?[0-9][0-9,.]*")


def expand(name: str, arguments: list[str]) -> str:
    """The text of a template, from its lower-cased name and its unnamed arguments."""
    if name.startswith("formatnum:"):
        return _grouped(name.partition(":")[2].strip())
    if name in _SIGNS or not arguments:
        return _SIGNS.get(name, "")
    if name in ("convert", "cvt"):
        return _quantity(arguments)
    if _DATE.fullmatch(name):
        return ("As of " if name == "as of" else "") + _date(arguments)
    if name in _FIRST_ARGUMENT or name.startswith("lang-"):
        return arguments[0]
    if name in _LISTS:
        return ", ".join(line.strip() for a in arguments for line in a.splitlines() if line.strip())
    if name in ("circa", "c."):
        return f"c. {arguments[0]}"
    if name == "frac":
        return " ".join([*arguments[:-2], "/".join(["1", *arguments][-2:])])
    if name == "oldstyledate":
        return " ".join(arguments[:2])
    if name == "chem":
        return "".join(arguments)
    return arguments[-1] if name in _LAST_ARGUMENT else ""


def _quantity(arguments: list[str]) -> str:
    """The value as written, such as `5 to 7 miles` or `6 feet 2 inches`, without its conversion."""
    words: list[str] = []
    for value, unit in zip(arguments[::2], arguments[1::2], strict=False):
        if words and not _NUMBER.fullmatch(value):
            break
        words += [_grouped(value), "to" if unit in _RANGES[:2] else _UNITS.get(unit, unit)]
        if unit not in (*_RANGES, "ft", "st", "lb"):
            break
    return " ".join(words) or arguments[0]


def _grouped(number: str) -> str:
    whole, point, fraction = number.partition(".")
    return f"{int(whole):,}{point}{fraction}" if re.fullmatch(r"[0-9]{4,30}", whole) else number


def _date(arguments: list[str]) -> str:
    year, month, day = [*arguments, "", ""][:3]
    if re.fullmatch(r"0?[1-9]|1[0-2]", month):
        month = calendar.month_name[int(month)]
    return " ".join(part for part in (day.lstrip("0"), month, year) if part)
