"""Dates and quantities, as English pages write them."""

import re
from dataclasses import dataclass
from decimal import Decimal

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = (
    r"(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(\d\d?)(?:st|nd|rd|th)?\b"
_ISO_DATE = re.compile(r"\b(\d{4})-(\d\d)-(\d\d)\b")
_YEAR = re.compile(
    r"(?i)(?<![\d.])(?:(\d{1,4})\s*(BCE?|AD|CE)\b|(?:AD\s*)?(\d{3,4})\b|AD\s*(\d\d?))"
)
DAY_AND_MONTH = re.compile(rf"(?i)\b(?:{_DAY}\s+(?:of\s+)?{_MONTH}|{_MONTH}(?:\s+{_DAY})?)")
_DATE = re.compile(rf"{DAY_AND_MONTH.pattern},?\s+(?P<year>\d{{3,4}})\b")
_YEAR_OF_AN_ERA = re.compile(r"\d\s*(?:BCE?|AD|CE)\b")
_RATE = r" (?:an?|per|each|every) [^\W\d]+| each\b|/[^\W\d]+"

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
NUMBER_WORDS = {word: n for n, word in enumerate(_ONES)} | {
    w: 10 * n for n, w in enumerate(_TENS, 2)
}
SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_NUMBER = re.compile(
    r"(?i)(?P<digits>(?:(?<![\w)])[-\u2212])?(?:\d{1,3}(?:[,\u00a0\u202f]\d{3})+|\d+|(?=\.\d))(?:\.\d+)?)"
    rf"|\b(?P<words>(?:{'|'.join(_TENS)})[- ](?:{'|'.join(_ONES[1:10])})"
    rf"|{'|'.join(NUMBER_WORDS)})\b"
)
_SCALE = re.compile(rf"(?i)\s*({'|'.join(SCALES)})\b")
_UNITS = {
    "km2|km²|sq km|square kilomet(?:re|er)s?": ("area", "1000000"),
    "sq mi|square miles?": ("area", "2589988.11"),
    "ha|hectares?": ("area", "10000"),
    "acres?": ("area", "4046.856"),
    "km|kilomet(?:re|er)s?": ("length", "1000"),
    "mi|miles?": ("length", "1609.344"),
    "m|met(?:re|er)s?": ("length", "1"),
    "cm|centimet(?:re|er)s?": ("length", "0.01"),
    "ft|feet|foot": ("length", "0.3048"),
    "kg|kilograms?": ("mass", "1"),
    "lbs?": ("mass", "0.45359237"),
    "t|tonnes?": ("mass", "1000"),
}


@dataclass(frozen=True)
class Day:
    """A year before the common era is 0 or less, so that years subtract rightly."""

    year: int
    month: int | None = None
    day: int | None = None

    def parts_shared_with(self, other: "Day") -> tuple[int, ...]:
        """Its year, month and day, for as far as both are known."""
        pairs = zip((self.month, self.day), (other.month, other.day), strict=True)
        return (self.year, *(own for own, others in pairs if own and others))


def month_number(name: str) -> int:
    return _MONTHS.index(name[:3].lower()) + 1


def day_in(text: str) -> Day:
    if iso := _ISO_DATE.search(text):
        return Day(*map(int, iso.groups()))
    if not (year := _YEAR.search(text)):
        raise ValueError(f"{text} is not a date")
    number = int(year[1] or year[3] or year[4])
    number = 1 - number if (year[2] or "").upper().startswith("B") else number
    if not (within := DAY_AND_MONTH.search(text[: year.start()])):
        return Day(number)
    day, month = within[1] or within[4], within[2] or within[3]
    return Day(number, month_number(month), int(day) if day else None)


def whole_date(year: str, sentence: str) -> str:
    """A bare year, with the day and month that stand before it. An age depends on them."""
    dates = _DATE.finditer(sentence)
    return next((date[0] for date in dates if date["year"] == year), year)


def with_its_rate(text: str, sentence: str) -> str:
    """`40 euros` is no total if the sentence goes on with `a day`."""
    rate = re.search(rf"{re.escape(text)}(?: [a-z]+s)?(?:{_RATE})", sentence)
    return rate[0] if rate and re.search(r"\d", text) and not _YEAR.fullmatch(text) else text


@dataclass(frozen=True)
class Quantity:
    """`unit` is what it measures, and the size of one in metres, square metres or kilograms."""

    value: Decimal
    unit: tuple[str, str] | None = None

    def in_the_unit_of(self, other: "Quantity") -> Decimal:
        if self.unit and other.unit and self.unit[0] == other.unit[0]:
            return self.value * Decimal(self.unit[1]) / Decimal(other.unit[1])
        return self.value


def quantities_in(text: str) -> list[Quantity]:
    found = []
    for number in _NUMBER.finditer(text):
        if number["digits"]:
            value = Decimal(re.sub(r"[^\d.-]", "", number["digits"].replace("\u2212", "-")))
        elif number["words"]:
            value = Decimal(
                sum(NUMBER_WORDS[word] for word in re.split("[- ]", number["words"].lower()))
            )
        else:
            continue
        rest = text[number.end() :]
        if scale := _SCALE.match(rest):
            value, rest = value.scaleb(SCALES[scale[1].lower()]), rest[scale.end() :]
        units = (
            unit for name, unit in _UNITS.items() if re.match(rf"[\s-]*(?:{name})(?!\w)", rest)
        )
        found.append(Quantity(value, next(units, None)))
    return found


def quantity_in(text: str) -> Quantity:
    """The first. A date stands for its year, and not for its day."""
    if _DATE.match(text) or _YEAR_OF_AN_ERA.search(text):
        return Quantity(Decimal(day_in(text).year))
    if not (found := quantities_in(text)):
        raise ValueError(f"{text} is not a number")
    return found[0]
