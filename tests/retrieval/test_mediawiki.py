import bz2
from collections import Counter
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

from localagent import LocalAgentError
from localagent.retrieval.page import split_sentences
from localagent.retrieval.sources import read_pages
from localagent.retrieval.wikitext import read_wikitext


def page(title, text, namespace=0, extra=""):
    body = f"<text>{escape(text)}</text>" if text else "<text/>"
    return (
        f"<page><title>{title}</title><ns>{namespace}</ns>{extra}<revision>{body}</revision></page>"
    )


DUMP = (
    "<mediawiki>"
    + page("Blank", "")
    + page("Oak", "An '''oak''' is a [[tree|plant]].<ref>Book</ref> It is tall.")
    + page("Quercus", "#REDIRECT [[Oak#Names]]", extra='<redirect title="Oak"/>')
    + page("Talk:Oak", "Chatter.", namespace=1)
    + page("Ash", "Ash may be:\n* [[Ash (tree)]], a tree\n* [[Volcanic ash]]\n{{disambiguation}}")
    + "</mediawiki>"
)


def read(content):
    Path("dump").write_bytes(content)
    skipped = Counter()
    return {page.title: page for page in read_pages([Path("dump")], skipped)}, skipped


@pytest.mark.parametrize(
    "content", [DUMP.encode(), DUMP.encode("utf-16"), bz2.compress(DUMP.encode())]
)
def test_articles_redirects_and_disambiguation_pages_are_read(content):
    pages, skipped = read(content)
    assert pages["Oak"].sentences == ("An oak is a plant.", "It is tall.")
    assert pages["Quercus"].redirect == "Oak"
    assert pages["Ash"].candidates == ("Ash (tree)", "Volcanic ash")
    assert "Ash (tree), a tree" in pages["Ash"].sentences
    assert skipped == {"empty": 1, "not an article": 1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DUMP[:-30], "cut short"),
        ("<html></html>", "not a MediaWiki export"),
        ('<!DOCTYPE x [<!ENTITY a "b">]><mediawiki/>', "DOCTYPE"),
        ("<mediawiki>" + "<a>" * 100, "nests over 32"),
    ],
)
def test_a_bad_dump_is_refused(content, message):
    with pytest.raises(LocalAgentError, match=message):
        read(content.encode())


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("{{convert|52419|sqmi|km2}}", "52,419 square miles"),
        ("{{convert|5|to|7|mi|km|abbr=on}}", "5 to 7 miles"),
        ("{{convert|6|ft|2|in|cm}}", "6 feet 2 inches"),
        ("{{formatnum:1234567}}", "1,234,567"),
        ("{{birth date|1905|2|2|mf=y}}", "2 February 1905"),
        ("{{OldStyleDate|February 2|1905|January 20}}", "February 2 1905"),
        ("Text.{{Infobox person|birth_place=[[Oslo]]|image=a.jpg}}", "Text. birth place: Oslo"),
        ("A[[File:x.png|thumb|b]] c<!-- d -->[[Category:E]]\n== References ==\nf", "A c"),
    ],
)
def test_values_survive_and_markup_does_not(source, text):
    assert read_wikitext("T", source).text == text


def test_abbreviations_do_not_end_a_sentence():
    text = "Dr. Li joined the U.S. Navy. J. R. Ray did not."
    assert split_sentences(text) == ("Dr. Li joined the U.S. Navy.", "J. R. Ray did not.")


def test_a_real_bulgarian_dump_has_one_article(data):
    skipped = Counter()
    (article,) = read_pages(data.glob("dumps/bgwiki*"), skipped)
    assert "календар" in article.text
    assert skipped == {"not an article": 2}
