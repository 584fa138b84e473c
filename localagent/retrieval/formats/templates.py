"""What common Wikipedia templates print. Any other template prints nothing."""

import calendar
import re
from collections.abc import Mapping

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
    "math", "mvar", "sc", "angbr", "ill", "nts", "sic", "ipa", "vanchor", "nobold", "sup", "sub",
    "em", "strong", "center", "blockquote", "marriage", "tooltip", "url",
}  # fmt: skip
_LAST_ARGUMENT = {"lang", "transl", "sort"}
_LISTS = {"hlist", "ubl", "unbulleted list", "plainlist", "flatlist", "collapsible list"}
_DATE = re.compile(r"(birth|death|start|end|film)[ -](date|year)( and age)?|dob|bda|dts|date|as of")
_NUMBER = re.compile(r"[-\u2212]?[0-9][0-9,.]*")
_CURRENCIES = {"us$": "US$", "usd": "US$", "a$": "A$", "gbp": "£", "eur": "€", "inr": "₹"}
_MEASURES = {"height": ("m", "cm", "ft", "in"), "duration": ("h", "m", "s")}
_MEDIA = re.compile(r"\.(?:jpe?g|png|svg|gif|tiff?|og[gva]|webm|pdf)$|^[0-9x]+ ?px$", re.I)
_NO_INFOBOX = re.compile(r"cit|navbox|sidebar|image|map\b|quote|listen|chart|gallery|links")
_FIELDS_OF_AN_INFOBOX = 5


def infobox_facts(name: str, fields: Mapping[str, str]) -> list[str]:
    """An infobox's fields as `key: value`. Under another name, it is known by a field a line."""
    if not name.startswith("infobox") and (
        len(fields) < _FIELDS_OF_AN_INFOBOX
        or sum("\n" in value for value in fields.values()) < _FIELDS_OF_AN_INFOBOX
        or _NO_INFOBOX.search(name)
    ):
        return []
    values = {key.replace("_", " "): _listed([value]) for key, value in fields.items()}
    return [
        f"{key}: {value}" for key, value in values.items() if value and not _MEDIA.search(value)
    ]


def expand(name: str, arguments: list[str], named: Mapping[str, str]) -> str:
    """The text of a template, from its lower-cased name and its arguments."""
    if name in _MEASURES:
        units = {"h": "h", "m": "min", "s": "s"} if name == "duration" else _UNITS
        given = [unit for unit in _MEASURES[name] if named.get(unit, "").strip()]
        return " ".join(f"{named[unit].strip()} {units.get(unit, unit)}" for unit in given)
    if name.startswith("formatnum:"):
        return _grouped(name.partition(":")[2].strip())
    if name in _SIGNS or not arguments:
        return _SIGNS.get(name, "")
    if name in ("convert", "cvt"):
        return _quantity(arguments)
    if _DATE.fullmatch(name):
        date = arguments[0] if "year" in name or "-" in name else _date(arguments)
        return f"As of {date}" if name == "as of" else date
    if name in _FIRST_ARGUMENT or name.startswith("lang-"):
        return arguments[0]
    if name in _LISTS:
        return _listed(arguments)
    if name in _CURRENCIES:
        return _CURRENCIES[name] + _grouped(arguments[0])
    if name == "val":
        power = f"e{named['e'].strip()}" if "e" in named else ""
        return f"{arguments[0]}{power} {named.get('u') or named.get('ul', '')}".strip()
    if name == "e":
        return f"e{arguments[0]}"
    if name in ("circa", "c."):
        return f"c. {arguments[0]}"
    if name in ("frac", "sfrac"):
        return " ".join([*arguments[:-2], "/".join(["1", *arguments][-2:])])
    if name in ("oldstyledate", "sortname"):
        return " ".join(arguments[:2])
    if name == "chem":
        return "".join(arguments)
    return arguments[-1] if name in _LAST_ARGUMENT else ""


def _listed(texts: list[str]) -> str:
    return ", ".join(line.strip() for text in texts for line in text.splitlines() if line.strip())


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
