"""Inline markup whose meaning plain text would lose. Wikitext and HTML share these rules."""

import re

STRUCK_TAGS = ("s", "del", "strike")
STRUCK = "(struck out: "
"""It opens text that is no longer true, and a bracket closes it."""
TRENDS = {
    "increase": "(rising) ",
    "decrease": "(falling) ",
    "loss": "(loss) ",
    "profit": "(profit) ",
}
"""What an arrow beside a figure says."""
_SIGNS = "0123456789+-\u2212"
_RAISED = str.maketrans(_SIGNS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_LOWERED = str.maketrans(_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₋")
_ORDINAL = re.compile(r"st|nd|rd|th|d|e|er|re|ère|ème|nde|me|lle|o|a|º|ª|TM|®|™|[*†‡]+|")
_CITATION_MARK = re.compile(r"(?:\[[^\[\]]{1,40}\])+")
_SIMPLE = re.compile(r"[+\-\u2212]?(?:[0-9.]+|\w)")
_PARTED = re.compile(r"(?:[,;:&/]|[^\W\dA-Z]{3}\.)$")
_FRACTION = re.compile(r"<sup>(\d+)</sup>(?:[/\u2044]|&frasl;)<sub>(\d+)</sub>")
_TEX_STYLE = re.compile(r"\{\\(?:display|text|script)style (.*)\}")
_VARIANTS = re.compile(r"-\{(?!\{)(?:([A-Z;-]{1,5})\|)?([^{}]{0,2000})\}-")
_VARIANT = re.compile(r"(?:^|;)\s*(?:zh|sr|kk|ku|gan|iu|uz|tg|shi)(?:-[a-zA-Z]+)?\s*:([^;]*)")


def raised(text: str, before: str) -> str:
    """A superscript that follows the character `before`: `10^6`, `km²` or `4th`."""
    text = text.strip()
    if _CITATION_MARK.fullmatch(text):
        return ""
    if _ORDINAL.fullmatch(text):
        return text
    if not before.isdigit() and not text.strip(_SIGNS):
        return text.translate(_RAISED)
    return f"^{text}" if _SIMPLE.fullmatch(text) else f"^({text})"


def lowered(text: str, before: str) -> str:
    """A subscript. `H2O` is how people search for it, but `101` in base 2 is not `1012`."""
    return text.translate(_LOWERED) if before.isdigit() else text


def formula(tex: str) -> str:
    tex = " ".join(tex.split())
    return styled[1] if (styled := _TEX_STYLE.fullmatch(tex)) else tex


def with_plain_fractions(markup: str) -> str:
    """`1<sup>1</sup>/<sub>2</sub>` is one and a half, and no power."""
    return _FRACTION.sub(r" \1/\2", markup) if "<sub>" in markup else markup


def listed(lines: list[str]) -> str:
    """Lines that share a cell or a field, with a comma wherever nothing else parts them."""
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if parts:
            parted = _PARTED.search(parts[-1][-4:]) or line[0] in "(,;&/"
            parts.append(" " if parted else ", ")
        parts.append(line)
    return "".join(parts)


def in_one_variant(text: str) -> str:
    """Wikis with several scripts write `-{zh-hans:A;zh-hant:B}-`. The first one is kept."""
    return _VARIANTS.sub(_first_variant, text) if "-{" in text else text


def _first_variant(match: re.Match[str]) -> str:
    if match[1] in ("H", "T", "-"):  # These only set a rule for the rest of the page.
        return ""
    return first[1].strip() if (first := _VARIANT.match(match[2])) else match[2]
