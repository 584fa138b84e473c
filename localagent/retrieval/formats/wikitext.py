"""Wikitext to a page of plain sentences.

It walks mwparserfromhell's tokens. Building that library's tree would take five times as long.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mwparserfromhell import parser
from mwparserfromhell.parser import tokenizer, tokens

from localagent.retrieval.formats.markup import (
    for_the_parser,
    restored,
    with_table_marks,
    without_tags,
)
from localagent.retrieval.formats.source import BACK_MATTER, MAX_PAGE, OVERSIZED, Unreadable
from localagent.retrieval.formats.templates import Position, expand, infobox_facts, is_silent
from localagent.retrieval.formats.wikitables import prose_and_rows
from localagent.retrieval.page import Page, assemble, clean
from localagent.retrieval.sentences import split_sentences

_TOKENIZER = parser.CTokenizer if parser.use_c else tokenizer.Tokenizer  # type: ignore[attr-defined]
_HEADING = re.compile(r"\n(={1,6})([^=\n][^\n]{0,400}?)={1,6}[ \t]*(?=\n)")
_CELL_START = re.compile(r'\|(?: *[\w-]+ ?= ?(?:"[^"]*"|\w+))*$')
_AFTER_BRACKET = re.compile(r"\([;,\s]+")
_LEFTOVERS = {
    "()": "", "]]": "", "[[": "", "}}": "", "{{": "", " , ": ", ", " . ": ". ", " ; ": "; ",
}  # fmt: skip
_DISAMBIGUATION = re.compile(
    r"\{\{ ?(?:disambig\w{0,9}|dab|hndis|geodis|[\w ]{1,30} disambiguation|begriffsklärung"
    r"|homonymie|desambiguación|неоднозначность|aimai)\s?[|}]",
    re.I,
)
_OTHER_WIKI = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*:\S")
_FILE = re.compile(
    r".+:.+\.(?:jpe?g|png|svg|gif|tiff?|web[mp]|og[gva]|mp[34]|wav|mid|pdf|djvu)", re.I
)
_FILES_AND_CATEGORIES = {"6", "14"}
_CATEGORY = (
    "category kategorie catégorie categoría categoria categorie kategori kategoria категория "
    "категорія 分类 分類 カテゴリ 분류 تصنيف"
)
_CANONICAL = {"file": "6", "image": "6"} | dict.fromkeys(_CATEGORY.split(), "14")
_OPENERS = {
    tokens.TemplateOpen, tokens.WikilinkOpen, tokens.ExternalLinkOpen, tokens.TagOpenOpen,
    tokens.ArgumentOpen,
}  # fmt: skip
_CLOSERS = {
    tokens.TemplateClose, tokens.WikilinkClose, tokens.ExternalLinkClose, tokens.TagCloseClose,
    tokens.TagCloseSelfclose, tokens.ArgumentClose,
}  # fmt: skip

Parts = list[tuple[str, type]]
"""The texts between a construct's marks, each with the kind of mark that ended it."""


@dataclass(frozen=True)
class Wiki:
    """`namespaces` maps the wiki's own lower-cased names to their numbers.

    A dump that lacks them may still say which `categories` a page is in.
    """

    namespaces: Mapping[str, str] = field(default_factory=dict)
    language: str = ""
    lead_only: bool = False
    categories: frozenset[str] = frozenset()


def read_wikitext(title: str, source: str, wiki: Wiki | None = None) -> Page:
    if len(source) > MAX_PAGE:
        raise Unreadable(OVERSIZED)
    wiki = wiki or Wiki()
    reader, sections = _Reader(wiki), []
    for heading, body in _sections(without_tags(source)):
        sentences: list[str] = []
        for text, is_a_row in prose_and_rows(with_table_marks(reader.text(body))):
            text = _finished(text)
            sentences += [clean(text)] if is_a_row else split_sentences(text, wiki.language)
        sections.append((_finished(reader.text(heading)), list(filter(None, sentences))))
        if wiki.lead_only and sentences:
            break
    if reader.facts:  # They come last, so that a page opens with its first sentence.
        sections.append(("Infobox", [clean(_finished(fact)) for fact in reader.facts]))
    links = [(restored(text), restored(target)) for text, target in dict.fromkeys(reader.links)]
    page = assemble(title, sections, links, wiki.language, bool(_DISAMBIGUATION.search(source)))
    return replace(page, laid_out=True, dropped=tuple(reader.dropped))


def redirect_target(source: str) -> str:
    return source.partition("[[")[2].partition("]]")[0].partition("|")[0]


def _sections(source: str) -> Iterator[tuple[str, str]]:
    lead, *rest = _HEADING.split(f"\n{source}\n")
    yield "", lead
    skipping = False
    for marks, heading, body in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        skipping = heading.strip().lower() in BACK_MATTER if len(marks) <= 2 else skipping
        if not skipping:
            yield heading, body


def _finished(text: str) -> str:
    text = _AFTER_BRACKET.sub("(", text)
    for leftover, tidy in _LEFTOVERS.items():
        text = text.replace(leftover, tidy)
    return restored(text)


class _Reader:
    def __init__(self, wiki: Wiki) -> None:
        self._namespaces, self._categories = {**wiki.namespaces, **_CANONICAL}, wiki.categories
        self.facts: list[str] = []
        self.links: list[tuple[str, str]] = []
        self.dropped: list[str] = []

    def text(self, source: str) -> str:
        """With each link and template replaced by what it prints."""
        outer: list[tuple[Parts, list[str], int, int]] = []
        parts: Parts = []
        pieces: list[str] = []
        found = _TOKENIZER().tokenize(for_the_parser(source) + "\n", 0, True)
        for number, token in enumerate(found):
            kind = type(token)
            if kind is tokens.Text:
                pieces.append(token["text"])
            elif kind in _OPENERS:
                outer.append((parts, pieces, len(self.links), len(self.facts)))
                parts, pieces = [], []
            elif outer:
                parts.append(("".join(pieces), kind))
                pieces = []
                if kind in _CLOSERS:
                    closed, (parts, pieces, links, facts) = parts, outer.pop()
                    if kind is tokens.WikilinkClose and ":" not in closed[0][0]:
                        printed = self._article_link(closed)  # The commonest case, made quick.
                    else:
                        around = _Around(pieces, found[number + 1 : number + 3], bool(outer))
                        printed = self._printed(closed, around)
                    if printed:
                        pieces.append(printed)
                    elif facts == len(self.facts):
                        del self.links[links:]  # They were in a caption, a citation or the like.
        return "".join(pieces)

    def _printed(self, parts: Parts, around: "_Around") -> str:
        kind = parts[-1][1]
        if kind is tokens.WikilinkClose:
            return self._prefixed_link(parts, around)
        if kind is tokens.TemplateClose:
            return around.kept_apart(self._template(parts, around))
        return parts[1][0] if kind is tokens.ExternalLinkClose and parts[1:] else ""

    def _article_link(self, parts: Parts) -> str:
        target = parts[0][0].strip()
        label = (parts[1][0] if len(parts) > 1 else "") or target
        self.links.append((label, target))
        return label

    def _prefixed_link(self, parts: Parts, around: "_Around") -> str:
        target, label = parts[0][0].strip(), parts[1][0] if parts[1:] else ""
        prefix, _, name = target.partition(":")
        namespace = self._namespaces.get(prefix.lower())
        if namespace in _FILES_AND_CATEGORIES or (_OTHER_WIKI.match(target) and not label):
            return ""
        # A wiki has more names for its files and categories than its dump lists.
        filed = name.strip() in self._categories or _FILE.fullmatch(target)
        if prefix and (filed or (name[:1].strip() and around.position == "alone")):
            return ""
        if namespace or not prefix or prefix.islower():  # It leads out of the articles.
            return label or target.lstrip(":")
        return self._article_link(parts)

    def _template(self, parts: Parts, around: "_Around") -> str:
        name, printed = " ".join(parts[0][0].replace("_", " ").split()), ""
        if not is_silent(name):
            arguments, named, key = [], {}, None
            for text, mark in parts[1:]:
                if mark is tokens.TemplateParamEquals:
                    key = text.strip()
                elif key is None or key.isdigit():
                    arguments.append(text.strip(" \n"))
                    key = None
                else:
                    named[key], key = text, None
            if facts := infobox_facts(name, named):
                self.facts += facts
                return ""
            printed = expand(name, arguments, named, around.position)
        if not printed:
            self.dropped.append(restored(name.partition(":")[0].lower())[:80])
        return printed


@dataclass(slots=True)
class _Around:
    """What lies on each side of a link or a template: the text so far, and the next tokens."""

    before: list[str]
    after: list[Any]
    nested: bool

    @property
    def position(self) -> Position:
        left = "".join(piece[-200:] for piece in self.before[-4:]).rpartition("\n")[2]
        right, line_ends, _ = self._next_text.partition("\n")
        if left[-1:] in (".", ",", ";") or left[-2:] == '."':
            return "note"
        left, right = left.strip(), right.strip()
        before_a_link = not line_ends and tokens.WikilinkOpen in map(type, self.after)
        if self.nested or (right and not right.startswith("||")) or (left and before_a_link):
            return "text"
        if not left:
            return "alone"
        return "cell" if _CELL_START.search(left) else "text"

    def kept_apart(self, printed: str) -> str:
        """Whatever a template is, it must not make one number of two."""
        left = self.before[-1][-1:] if self.before else ""
        if left.isdigit() and (printed or self._next_text)[:1].isdigit():
            printed = f" {printed}"
        return (
            f"{printed} " if printed[-1:].isdigit() and self._next_text[:1].isdigit() else printed
        )

    @property
    def _next_text(self) -> str:
        return self.after[0]["text"] if self.after and type(self.after[0]) is tokens.Text else ""
