from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write_rows

from localagent import LocalAgentError
from localagent.retrieval.corpus import Corpus
from localagent.retrieval.index import build_index
from localagent.retrieval.sources import read_pages


def indexed(source, out):
    build_index(read_pages([source], Counter()), out, Counter())
    return Corpus(out)


@pytest.fixture(params=["index", "memory"])
def corpus_of(request):
    def build(*rows):
        source = write_rows("rows.jsonl", rows)
        return indexed(source, Path("index")) if request.param == "index" else Corpus(source)

    return build


@pytest.fixture(scope="module")
def index(sample, tmp_path_factory):
    return indexed(sample, tmp_path_factory.mktemp("built") / "index")


@pytest.mark.parametrize("query", ["Marie Curie", "marie_curie", " MARIA SKŁODOWSKA "])
def test_an_exact_title_or_redirect_comes_first(index, query):
    assert index.search(query)[0].page.title == "Marie Curie"


def test_a_hit_shows_the_passage_that_matches(index):
    assert index.search("Shelley buried")[0].text.endswith("buried in Bournemouth.")


@given(st.text() | st.sampled_from(["Ray's song", "Star Wars: Ray", "a AND (", "\ud800", "*"]))
def test_any_text_is_a_query(index, text):
    assert "Warsaw" in [hit.page.title for hit in index.search(f"Warsaw Vistula {text}")]


@pytest.mark.parametrize("size", [1, 2, 4])
def test_a_common_term_still_ranks_in_a_tiny_corpus(corpus_of, size):
    texts = ["fox " * (n + 1) + "den " * (4 - n) for n in range(size)]
    hits = corpus_of(*({"title": f"P{n}", "text": t} for n, t in enumerate(texts))).search("fox")
    assert [hit.page.title for hit in hits] == [f"P{n}" for n in reversed(range(size))]
    assert hits[-1].score > 0


def test_redirects_are_followed_and_cycles_end(corpus_of):
    links = {"A": "B", "B": "Home", "X": "Y", "Y": "X", "Lost": "Nowhere"}
    rows = [{"title": title, "redirect": target} for title, target in links.items()]
    corpus = corpus_of({"title": "Home", "text": "Here."}, *rows)
    assert corpus.page("a").title == "Home"
    assert corpus.page("X") is corpus.page("Lost") is None


def test_ties_in_an_index_break_by_title():
    rows = [{"title": f"T{n:03}", "text": "same words"} for n in reversed(range(200))]
    corpus = indexed(write_rows("rows", rows), Path("index"))
    assert [hit.page.title for hit in corpus.search("words", 2)] == ["T000", "T001"]


def test_hotpotqa_paragraphs_are_pooled_and_fever_signs_restored(corpus_of):
    lines = "0\tIt is `` hot '' -LRB- very -RRB- .\tlink\n1\t"
    corpus = corpus_of(
        {"question": "q1", "context": [["Oak", ["One.", " Two."]]]},
        {"question": "q2", "context": {"title": ["Oak", "Elm"], "sentences": [["One."], ["Elm."]]}},
        {"id": "Heat_-LRB-film-RRB-", "text": "", "lines": lines},
    )
    assert (corpus.page("Oak").text, corpus.page("Elm").text) == ("One. Two.", "Elm.")
    assert corpus.page("Heat (film)").sentences == ('It is "hot" (very).',)


def test_a_failed_build_keeps_the_previous_index(sample):
    before = indexed(sample, Path("index")).sha256
    Path("bad").write_text('{"title": "A", "text": "a"}\n{"title": ')
    with pytest.raises(LocalAgentError, match="Line 2"):
        indexed(Path("bad"), Path("index"))
    assert Corpus("index").sha256 == before
    assert sorted(path.name for path in Path().iterdir()) == ["bad", "index"]


def test_a_folder_of_other_things_is_never_replaced(sample):
    Path("notes").mkdir()
    Path("notes/mine").touch()
    with pytest.raises(LocalAgentError, match="is not an index"):
        indexed(sample, Path("notes"))


def test_a_later_format_asks_for_an_upgrade(sample):
    indexed(sample, Path("index"))
    Path("index/index.json").write_text('{"format": 2}')
    with pytest.raises(LocalAgentError, match="Upgrade localagent"):
        Corpus("index")


def test_the_english_dump_from_the_command_line(cli, data):
    card = cli("index", *data.glob("dumps/enwiki*"), "--out", "en", "--json").json
    assert card["redirects"] >= 99
    assert cli("search", "AynRand", "--index", "en", "--json").json[0]["title"] == "Ayn Rand"
    alabama = cli("search", "Alabama", "--index", "en", "--full", "--json").json[0]["text"]
    assert "52,419 square miles" in alabama
    assert "2,413 feet" in alabama
    passage = cli("search", "Alabama square miles", "--index", "en", "--json").json[0]["text"]
    assert "square miles" in passage
