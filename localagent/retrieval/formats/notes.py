"""A person's own Markdown or text file, as one page."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import count
from urllib.parse import quote

from localagent.retrieval.formats.source import MAX_PAGE, OVERSIZED, Items, Job, Skipped, Source
from localagent.retrieval.page import Page, clean

_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_STATED_TITLE = re.compile(r"""^title:[ \t]*["']?([^\n]{1,300}?)["']?[ \t]*\n""", re.I | re.M)
_TOP_HEADING = re.compile(r"\s*(?:# ([^\n]{1,300}?)(?: #+)?|([^\n]{1,300})\n={3,})[ \t]*(?:\n|$)")
_WIKI_LINK = re.compile(r"\[\[([^\[\]|\n]+)(?:\|([^\[\]\n]+))?\]\]")


def read_note(source: Source) -> Items:
    """The title is the front matter's, or the top heading, or else the file's name."""
    text = source.text.read(MAX_PAGE + 1).lstrip()
    if len(text) > MAX_PAGE:
        yield Skipped(OVERSIZED, source.name)
        return
    text, path, title, facts = unicodedata.normalize("NFC", text), source.plain_name, "", ""
    if front := _FRONT_MATTER.match(text):
        stated = _STATED_TITLE.search(front[1])
        title, text = stated[1] if stated else "", text[front.end() :]
        facts = _STATED_TITLE.sub("", front[1]).replace("\n", "\n\n")
    if (top := _TOP_HEADING.match(text)) and title in ("", top[1] or top[2]):
        title, text = top[1] or top[2], text[top.end() :]
    title = clean(unicodedata.normalize("NFC", title or path.stem))
    # Notes often share a title, and none may be lost.
    taken, place = source.reading.note_titles, clean(f"{path.parent.name}/{path.name}".lstrip("/"))
    if title in taken:
        choices = (f"{title} ({place}{f', {n}' if n > 1 else ''})" for n in count(1))
        title = next(choice for choice in choices if choice not in taken)
    taken.add(title)
    yield Job(source.name, len(text), _pages, (title, f"{text}\n\n{facts}"))


def _pages(title: str, text: str) -> Iterator[Page]:
    from markdown_it import MarkdownIt

    from localagent.retrieval.formats.webpage import read_html

    text = _WIKI_LINK.sub(lambda link: f"[{link[2] or link[1]}]({quote(link[1], '#')})", text)
    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    page = read_html(title, markdown.render(text), wiki=False)
    headings = tuple(heading for heading, _ in page.sections)
    yield page if page.sentences else Page(title, headings)
