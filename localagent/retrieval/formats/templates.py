"""What a Wikipedia template prints: by its name if it is a common one, or else by where it is."""

import re
from collections.abc import Mapping
from typing import Literal

from localagent.retrieval.formats.inline import TRENDS, listed
from localagent.retrieval.formats.markup import (
    BAR,
    BREAK,
    ITEM,
    LEVEL,
    LOWER,
    RAISE,
    TABLE,
    TABLE_END,
)
from localagent.retrieval.formats.tables import labelled
from localagent.retrieval.formats.values import value_of

Position = Literal["alone", "cell", "note", "text"]
"""On a line of its own, filling a table's cell, right after a stop or a comma, or among words."""

_EN, _EM = "\u2013", "\u2014"
# Names are looked up without their spaces or hyphens.
_SIGNS = {
    name: sign
    for names, sign in {
        "ndash endash dashen nsndns": _EN, "mdash emdash mdashb": _EM, "minus": "\u2212",
        "snd snds spnd sndash spndash spacedndash spacedendash dash": f" {_EN} ",
        "spacedmdash spacedemdash": f" {_EM} ", "times": "\u00d7", "plusmn plusminus pm ±": "±",
        "nbhyph hyphen": "-", "nbsp sp space spaces thinsp hairsp nnbsp pad ensp emsp": " ",
        "br break": BREAK, "· dot middot • bull *": ", ", "!": BAR, "!!": BAR * 2, "!-": f"{BAR}-",
        "(!": f"\n{TABLE}", "!) end send endbox": f"\n{TABLE_END}\n", "=": "=", "'": "'",
        "'s": "'s", "`": "'", "pipe": "&#124;", "colon": ":", "pi": "π", "deg degree": "°",
        "sharp": "♯", "flat": "♭",
        "'\"": "'\"", "\"'": "\"'", '"': '"', "eqm": "⇌", "co2": "CO2",
        "h2o": "H2O", "circa c. ca.": "c.", "fl. floruit": "fl.", "solarmass": "solar masses",
    }.items()
    for name in names.split()
} | TRENDS  # fmt: skip
_VERDICTS = {
    "won": "Won", "nom": "Nominated", "nominated": "Nominated", "yes": "Yes", "ya": "Yes",
    "y": "Yes", "tick": "Yes", "no": "No", "na": "No", "n": "No", "cross": "No", "n/a": "N/A",
    "gold1": "1", "silver2": "2", "bronze3": "3",
}  # fmt: skip
_FIRST_ARGUMENT = {
    "abbr", "flag", "flagcountry", "flagu", "flagathlete", "nihongo", "math", "mvar",
    "ill", "illm", "interlanguage link", "nts", "sic", "ipa", "vanchor", "tooltip",
    "url", "rws", "stn", "nowrap", "nobr", "small", "smaller", "big", "sc", "angbr", "nobold", "em",
    "strong", "center", "fb", "fbw", "ru", "cr", "bk", "ih", "flagioc", "flagioc2", "abbrlink",
}  # fmt: skip
_LAST_ARGUMENT = {
    "lang", "transl", "transliteration", "sort", "color", "colour", "font color", "resize",
    "script",
}  # fmt: skip
_LIST = re.compile(r"hlist|ubl|ubil|(?:ub|(?:un)?bulleted|ordered|plain|flat|collapsible) ?list")
_QUOTATION = re.compile(r"(?:c|r|b|block|poem|centered pull )? ?quot(?:e|ation)(?: box| frame)?")
_SHIP = re.compile(r"hm[acnz]{0,2}s|us(?:s|ns|cgc|at)|sms|rms|ss|mv|ins")
_SILENT = re.compile(
    r"cit(?:e|ation).*|sfn.*|harv.*|efn.*|ref.*|note.*|rp?|cn|fact|.* needed|clarify|dubious|when"
    r"|who|whom|by whom|which|where|why|how|vague|dead link|.*[ -]inline|failed verification"
    r"|webarchive|wayback|anchors?|ipac?-.*|flagdeco|respell|audio.*|listen|pronunciation|coord.*|legend.*"
    r"|colou?r ?box|hs|ntsh|hid|sortkey|main|main article|see also|further|details|about|for"
    r"|redirect.*|other uses.*|distinguish|portal.*|commons.*|clear.*|-"
    r"|inflation.*|age|shy|zwj|zwsp|wbr|.*:.*"
)
_MEDIA = re.compile(r"\.(?:jpe?g|png|svg|gif|tiff?|og[gva]|webm|pdf)$|^[0-9x]+ ?px$", re.I)
_OPTION = re.compile(r"#\w+|left|right|center|thumb|yes|no|on|off|y|n|[\d.]+(?:em|%)|[a-z-]+:\S+|")
_CODE = re.compile(r"[a-z]{2,3}(?:-[a-zA-Z]+)?")
_TEXT_KEYS = ("text", "quote", "content", "texte")
_NO_INFOBOX = re.compile(r"cit|navbox|sidebar|image|map\b|quote|listen|chart|gallery|links|col")
_FIELDS_OF_AN_INFOBOX = 5


def infobox_facts(name: str, fields: Mapping[str, str]) -> list[str]:
    """An infobox's fields as `key: value`. Under another name, it is known by a field a line."""
    if not name.lower().startswith("infobox") and (
        len(fields) < _FIELDS_OF_AN_INFOBOX
        or sum("\n" in value for value in fields.values()) < _FIELDS_OF_AN_INFOBOX
        or _NO_INFOBOX.search(name.lower())
    ):
        return []
    values = {key.replace("_", " "): _as_a_list([value]) for key, value in fields.items()}
    return [
        f"{key}: {value}" for key, value in values.items() if value and not _MEDIA.search(value)
    ]


def is_silent(name: str) -> bool:
    """Citations, notes to editors and the like. They print nothing that belongs to the sentence."""
    return bool(_SILENT.fullmatch(name.lower())) and not name.lower().startswith("formatnum:")


def expand(written: str, arguments: list[str], named: Mapping[str, str], at: Position) -> str:
    """The text of a template, from its name as `written` and its arguments."""
    name = written.lower()
    if value := value_of(name, arguments, named):
        return value
    if sign := _SIGNS.get(name if len(name) < 3 else name.replace(" ", "").replace("-", "")):
        return f"{sign} {arguments[0]}" if arguments and sign in ("c.", "fl.", "±") else sign
    text = next((named[key].strip() for key in _TEXT_KEYS if key in named), None)
    if _QUOTATION.fullmatch(name):
        authors = (named.get("author", ""), *arguments[1:2], named.get("source", ""))
        author = next((one.strip() for one in authors if not _is_an_option(one.strip())), "")
        quoted = (text or "".join(arguments[:1])).strip('"')
        return f'\n{author}{author and ": "}"{quoted}"\n' if quoted else ""
    if name == "sortname" and not arguments:
        return f"{named.get('first', '').strip()} {named.get('last', '').strip()}"
    if name.endswith(" player") and at == "alone":  # A row of a squad.
        return labelled(list(named), [value.strip() for value in named.values()])
    if name == "flagicon" and arguments:
        return arguments[0] if at == "cell" else f"[{arguments[0]}] "
    if name in _VERDICTS:
        return "".join(arguments[:1]) or (
            f"Place {named['place']}" if "place" in named else _VERDICTS[name]
        )
    if arguments and text is None and (known := _from_arguments(name, arguments)):
        return known
    return text or _unknown(written, arguments, named, at)


def _from_arguments(name: str, arguments: list[str]) -> str | None:
    if name in _FIRST_ARGUMENT or name.startswith("lang-"):
        return arguments[0]
    if name == "music":
        return "/".join(arguments[1:]) if arguments[0] == "time" else _SIGNS.get(arguments[0])
    if name == "marriage":
        years = _EN.join(filter(None, arguments[1:3]))
        return f"{arguments[0]} (married {years})" if years else arguments[0]
    if medal := re.fullmatch("medal ?(gold|silver|bronze)", name):
        return f"{medal[1].title()} medal: {', '.join(filter(None, arguments))}"
    if name in _LAST_ARGUMENT:
        return arguments[-1]
    if name in ("sup", "sub"):
        return f"{RAISE if name == 'sup' else LOWER}{arguments[0]}{LEVEL}"
    if _LIST.fullmatch(name):
        return _as_a_list(arguments)
    if _SHIP.fullmatch(name):
        return f"{name.upper()} {arguments[0]}"
    if name in ("oldstyledate", "sortname", "ship"):
        return " ".join(arguments[:2])
    if name == "langx":
        return "".join(arguments[1:2])
    return "".join(arguments) if name in ("chem", "chem2") else None


def _unknown(name: str, arguments: list[str], named: Mapping[str, str], at: Position) -> str:
    """Among words, a template's plain arguments are nearly always words of the sentence.

    Alone, it is a banner, and only a list in it is kept. After a full stop it is a footnote.
    """
    if at == "alone":
        lists = [text for text in (*arguments, *named.values()) if ITEM in text]
        return "" if re.search("nav|sidebar", name, re.I) else "\n".join(lists)
    if at == "note":
        return ""
    if not arguments:
        is_a_country = len(name) == 3 and name.isupper()
        return name if is_a_country or (at == "cell" and not named) else ""
    if len(arguments) > 1 and _CODE.fullmatch(arguments[0]):  # It names a language.
        arguments = arguments[1:]
    words = [text for text in arguments if not _is_an_option(text)]
    if sum(word.isdigit() for word in words) > 1 and not name.isupper():  # It calculates.
        return ""
    if len(words) > 2 and len(words[-1]) == 1:  # It picks a style.
        words.pop()
    return " ".join([name, *words] if name.isupper() and words else words)  # As in `ISBN 123`.


def _is_an_option(argument: str) -> bool:
    return bool(_OPTION.fullmatch(argument) or _MEDIA.search(argument))


def _as_a_list(texts: list[str]) -> str:
    lines = "\n".join(texts).replace(BREAK, "\n").replace(ITEM, "").split("\n")
    return listed([line.lstrip("* ") for line in lines])
