import bz2
from pathlib import Path

import pytest
from dumps import DUMP, page

from localagent import LocalAgentError
from localagent.retrieval.formats.wikitext import read_wikitext
from localagent.retrieval.sentences import split_sentences
from localagent.retrieval.sources import read_pages
from localagent.retrieval.tally import Tally


def read(content):
    Path("dump").write_bytes(content)
    tally = Tally()
    return {page.title: page for page in read_pages([Path("dump")], tally)}, tally.counts


@pytest.mark.parametrize(
    "content",
    [
        DUMP.encode(),
        DUMP.encode("utf-16"),
        b"".join(map(bz2.compress, DUMP.encode().partition(b"</page>"))),
    ],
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
        ('<!DOCTYPE x [<!ENTITY a "b">]><mediawiki/>', "DOCTYPE"),
        (DUMP.removesuffix("</mediawiki>"), "cut short"),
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
        ("{{height|ft=6|in=2}}, {{US$|5000}}", "6 feet 2 inches, US$5,000"),
        ("{{val|3|e=8|u=m/s}} in {{birth year and age|1950}}", "3×10^8 m/s in 1950"),
        ("{|\n! Town !! Size\n|-\n| style=x | [[Oslo]] || 7\n|}", "Town: Oslo; Size: 7"),
        ("<nowiki>[[a]] <b></nowiki> &lt;3 &amp; <i>b</i>", "[[a]] <b> <3 & b"),
        ("One<ref>never closed. Two {{open", "Onenever closed. Two open"),
        ("A[[File:x.png|thumb|b]] c<!-- d -->[[Category:E]]\n== References ==\nf", "A c"),
    ],
)
def test_values_survive_and_markup_does_not(source, text):
    assert read_wikitext("T", source).text == text


def test_sections_and_links_are_kept():
    source = "{{about|[[X]]}}An [[oak_tree#Old|oak]].\n==Use==\n[[Wood]]s.\n==See also==\n[[Elm]]"
    page = read_wikitext("T", source)
    assert (page.sentences, page.sections) == (("An oak.", "Woods."), (("Use", 1),))
    assert page.links == (("oak", "oak tree"), ("Wood", "Wood"))
    assert (page.lead().text, page.lead().links) == ("An oak.", (("oak", "oak tree"),))


def test_a_wiki_has_its_own_names_for_namespaces_and_redirects():
    names = '<namespace key="6">Datei</namespace><namespace key="4">Projekt</namespace>'
    texts = {"Eiche": "Baum[[Datei:e.png|Bild]].", "Projekt:Hilfe": "Regeln."}
    old = "".join(f"<page><title>{k}</title><text>{v}</text></page>" for k, v in texts.items())
    moved = page("Quercus", "#WEITERLEITUNG [[Eiche]]", extra="<redirect />")
    pages, skipped = read(f"<mediawiki>{names}{old}{moved}</mediawiki>".encode())
    assert (pages["Eiche"].text, pages["Quercus"].redirect) == ("Baum.", "Eiche")
    assert skipped == {"not an article": 1}


@pytest.mark.parametrize("bad", ["<page><title>A & \x01</title></page>", "<page><title>Unclosed"])
def test_one_broken_page_costs_only_itself(bad):
    pages, skipped = read(DUMP.replace("<page>", bad + "<page>", 1).encode())
    assert list(pages) == ["Oak", "Quercus", "Ash"]
    assert skipped["not well-formed XML"] == 1


def test_abbreviations_do_not_end_a_sentence():
    text = "Dr. Li joined the U.S. Navy. J. R. Ray did not."
    assert split_sentences(text) == ("Dr. Li joined the U.S. Navy.", "J. R. Ray did not.")


def test_a_real_bulgarian_dump_has_one_article(data):
    tally = Tally()
    (article,) = read_pages(data.glob("dumps/bgwiki*"), tally)
    assert "календар" in article.text
    assert tally.counts == {"not an article": 2}
