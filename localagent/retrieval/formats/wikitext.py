"""Wikitext to a page of plain sentences.

It walks mwparserfromhell's tokens. Building that library's tree would take five times as long.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from mwparserfromhell import parser
from mwparserfromhell.parser import tokenizer, tokens

from localagent.retrieval.formats.markup import for_the_parser, restored, without_tags
from localagent.retrieval.formats.source import BACK_MATTER, MAX_PAGE, OVERSIZED, Unreadable
from localagent.retrieval.formats.templates import expand, infobox_facts
from localagent.retrieval.page import Page, assemble, clean, split_sentences

_TOKENIZER = parser.CTokenizer if parser.use_c else tokenizer.Tokenizer  # type: ignore[attr-defined]
_HEADING = re.compile(r"\n(={1,6})([^=\n][^\n]{0,400}?)={1,6}[ \t]*(?=\n)")
_LEFTOVERS = re.compile(r"\([;,\s]*\)| (?=[,.;] )|\]\]|\[\[|\}\}|\{\{")
_AFTER_BRACKET = re.compile(r"\([;,\s]+")
_DISAMBIGUATION = re.compile(
    r"\{\{ ?(?:disambig\w{0,9}|dab|hndis|geodis|[\w ]{1,30} disambiguation|begriffsklärung"
    r"|homonymie|desambiguación|неоднозначность|aimai)\s?[|}]",
    re.I,
)
_OTHER_WIKI = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*:\S")
_FILES_AND_CATEGORIES = {"6", "14"}
_CANONICAL = {"file": "6", "image": "6", "category": "14"}
_OPENERS = {
    tokens.TemplateOpen, tokens.WikilinkOpen, tokens.ExternalLinkOpen, tokens.TagOpenOpen,
    tokens.ArgumentOpen,
}  # fmt: skip

Parts = list[tuple[str, type]]
"""The texts between a construct's marks, each with the kind of mark that ended it."""


@dataclass(frozen=True)
class Wiki:
    """`namespaces` maps the wiki's own lower-cased names to their numbers."""

    namespaces: Mapping[str, str] = field(default_factory=dict)
    language: str = ""
    lead_only: bool = False


def read_wikitext(title: str, source: str, wiki: Wiki | None = None) -> Page:
    if len(source) > MAX_PAGE:
        raise Unreadable(OVERSIZED)
    wiki = wiki or Wiki()
    reader, sections = _Reader(wiki), []
    for heading, body in _sections(without_tags(source)):
        sections.append((reader.text(heading), split_sentences(reader.text(body))))
        if wiki.lead_only and sections[-1][1]:
            break
    if reader.facts:  # They come last, so that a page opens with its first sentence.
        sections.append(("Infobox", tuple(clean(restored(fact)) for fact in reader.facts)))
    links = [(restored(text), restored(target)) for text, target in reader.links]
    return assemble(title, sections, links, wiki.language, bool(_DISAMBIGUATION.search(source)))


def _sections(source: str) -> Iterator[tuple[str, str]]:
    lead, *rest = _HEADING.split(f"\n{source}\n")
    yield "", lead
    skipping = False
    for marks, heading, body in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        skipping = heading.strip().lower() in BACK_MATTER if len(marks) <= 2 else skipping
        if not skipping:
            yield heading, body


class _Reader:
    def __init__(self, wiki: Wiki) -> None:
        self._namespaces = {**wiki.namespaces, **_CANONICAL}
        self.facts: list[str] = []
        self.links: list[tuple[str, str]] = []
        self._closers: dict[type, Any] = {
            tokens.TemplateClose: self._template,
            tokens.WikilinkClose: self._link,
            tokens.ExternalLinkClose: lambda parts: parts[1][0] if parts[1:] else "",
            tokens.TagCloseClose: _table_part,
            tokens.TagCloseSelfclose: _table_part,
            tokens.ArgumentClose: lambda parts: "",
        }

    def text(self, source: str) -> str:
        outer: list[tuple[Parts, list[str], int, int]] = []
        parts: Parts = []
        pieces: list[str] = []
        for token in _TOKENIZER().tokenize(for_the_parser(source), 0, True):
            kind = type(token)
            if kind is tokens.Text:
                pieces.append(token["text"])
            elif kind in _OPENERS:
                outer.append((parts, pieces, len(self.links), len(self.facts)))
                parts, pieces = [], []
            elif outer:
                parts.append(("".join(pieces), kind))
                pieces = []
                if closer := self._closers.get(kind):
                    printed = closer(parts)
                    parts, pieces, links, facts = outer.pop()
                    pieces.append(printed)
                    if not printed and facts == len(self.facts):
                        del self.links[links:]  # They were in a caption, a citation or the like.
        return restored(_LEFTOVERS.sub("", _AFTER_BRACKET.sub("(", "".join(pieces))))

    def _link(self, parts: Parts) -> str:
        target, label = parts[0][0].strip(), parts[1][0] if parts[1:] else ""
        prefix, colon, _ = target.partition(":")
        if colon:
            namespace = self._namespaces.get(prefix.lower())
            if namespace in _FILES_AND_CATEGORIES or (_OTHER_WIKI.match(target) and not label):
                return ""
            if namespace or not prefix or prefix.islower():  # It leads out of the articles.
                return label or target.lstrip(":")
        self.links.append((label or target, target))
        return label or target

    def _template(self, parts: Parts) -> str:
        name = " ".join(parts[0][0].replace("_", " ").split()).lower()
        arguments, named, key = [], {}, None
        for text, mark in parts[1:]:
            if mark is tokens.TemplateParamEquals:
                key = text.strip()
            elif key is None or key in ("1", "2", "3"):
                arguments.append(text.strip())
                key = None
            else:
                named[key], key = text, None
        if facts := infobox_facts(name, named):
            self.facts += facts
            return ""
        return expand(name, arguments, named)


def _table_part(parts: Parts) -> str:
    inner = next((text for text, mark in parts if mark is tokens.TagOpenClose), "")
    if parts[0][0] in ("td", "th"):
        cell = " ".join(inner.split()).removeprefix("+ ")
        return f"{cell}; " if cell else ""
    return "\n" + f"{inner}\n".replace("; \n", "\n")
