"""Wikitext to a page of plain sentences."""

import re
from typing import Any

import mwparserfromhell
from mwparserfromhell import nodes

from localagent.retrieval.page import Page, clean, split_sentences
from localagent.retrieval.templates import expand

# Cutting these first saves the parser most of its work. No pattern scans past a second opening.
_NOISE = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<ref\b[^<>]*/>|<ref\b[^<>]*>(?:(?!<ref\b).)*?</ref\s*>|'{2,}|__[A-Z]+__",
    re.DOTALL,
)
_LEFTOVERS = re.compile(r"\(\s*[;,\s]*\)|(?<=\()[;,\s]+| (?=[,.;] )")
_BACK_MATTER = {"references", "external links", "see also", "further reading", "notes", "footnotes"}
_HIDDEN_TAGS = {"ref", "references", "gallery", "imagemap", "timeline", "score", "graph", "style"}
_DISAMBIGUATION = re.compile(
    r"\{\{\s*(?:disambig\w*|dab|hndis|geodis|[\w ]+ disambiguation)\s*[|}]", re.I
)
_MEDIA = re.compile(r"\.(?:jpe?g|png|svg|gif|tiff?|og[gva]|webm|pdf)$", re.I)
_OTHER_WIKI = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*:\S")


def read_wikitext(title: str, source: str, namespaces: frozenset[str] = frozenset()) -> Page:
    """`namespaces` are the wiki's own lower-cased names for files and categories."""
    reader = _Reader(namespaces | {"file", "image", "category"})
    body = _LEFTOVERS.sub("", reader.text(mwparserfromhell.parse(_NOISE.sub("", source))))
    # The infobox comes last, so that a page opens with its first sentence.
    sentences = (*split_sentences(body), *reader.facts)
    ambiguous = title.endswith("(disambiguation)") or _DISAMBIGUATION.search(source)
    return Page(
        title, sentences, candidates=tuple(dict.fromkeys(reader.links)) if ambiguous else ()
    )


class _Reader:
    def __init__(self, hidden: frozenset[str]) -> None:
        self.hidden = hidden
        self.facts: list[str] = []
        self.links: list[str] = []

    def text(self, code: Any) -> str:
        pieces, skipping = [], False
        for node in code.nodes if code is not None else ():
            if isinstance(node, nodes.Heading):
                name = str(node.title).strip().lower()
                skipping = name in _BACK_MATTER if node.level <= 2 else skipping
                pieces.append("\n")
            elif not skipping:
                pieces.append(self._node(node))
        return "".join(pieces)

    def _node(self, node: Any) -> str:
        if isinstance(node, nodes.Text):
            return str(node.value)
        if isinstance(node, nodes.Wikilink):
            return self._link(node)
        if isinstance(node, nodes.Template):
            return self._template(node)
        if isinstance(node, nodes.Tag):
            return self._tag(node)
        if isinstance(node, nodes.ExternalLink):
            return self.text(node.title)
        return str(node.normalize()) if isinstance(node, nodes.HTMLEntity) else ""

    def _link(self, link: Any) -> str:
        target = self.text(link.title).strip()
        prefix, colon, _ = target.partition(":")
        if (colon and prefix.lower() in self.hidden) or (
            _OTHER_WIKI.match(target) and not link.text
        ):
            return ""
        if name := clean(target.partition("#")[0]):
            self.links.append(name)
        return self.text(link.text) or target.lstrip(":")

    def _template(self, template: Any) -> str:
        name = clean(self.text(template.name)).replace("_", " ").lower()
        if not name.startswith("infobox"):
            return expand(
                name, [self.text(p.value).strip() for p in template.params if not p.showkey]
            )
        for field in template.params:
            value = clean(self.text(field.value))
            if field.showkey and value and not _MEDIA.search(value):
                self.facts.append(f"{clean(str(field.name).replace('_', ' '))}: {value}")
        return ""

    def _tag(self, tag: Any) -> str:
        name = str(tag.tag).lower()
        if name in _HIDDEN_TAGS:
            return ""
        inner = self.text(tag.contents)
        if name in ("td", "th"):
            return f"{clean(inner)}; " if inner.strip() else ""
        if name in ("tr", "table"):
            return f"\n{inner.rstrip('; ')}\n"
        return " " if name == "br" else inner
