"""Questions in other languages, with the real multilingual reranker."""

from pathlib import Path

import pytest

from localagent.llm.catalogue import MULTILINGUAL_RERANKER, find_model
from localagent.llm.encoders import Reranker
from localagent.retrieval.languages import is_foreign

FILES = {
    "verein.md": "Der Verein wurde 1921 gegründet. "
    "Der Jahresbeitrag beträgt 60 Euro. Er ist im März fällig.",
    "tushuguan.md": "图书馆位于城东。图书馆每天早上九点开门。周一闭馆。",
    "club.md": "The chess club meets on Thursdays in the town hall.",
}


@pytest.fixture(scope="session")
def multilingual_path(reranker_path):
    return find_model(MULTILINGUAL_RERANKER)


@pytest.fixture
def folder(aiso_pulled):
    Path("files").mkdir()
    for name, text in FILES.items():
        Path("files", name).write_text(text)
    return "--corpus", "files", "--reader", "flan-t5-base"


@pytest.mark.parametrize("text", ["who sang we will rock you", "Zoë's café\x00\ud800", "", "42"])
def test_english_and_scraps_are_not_foreign(text):
    assert not is_foreign(text)


def test_it_scores_as_transformers_does(multilingual_path):
    passages = ["Die Miete für die Garage beträgt 85 Euro im Monat.", "The rent is due on the 5th."]
    scores = Reranker(multilingual_path)("Wie hoch ist die Miete?", passages)
    assert scores == pytest.approx([-1.25, -3.55], abs=0.1)


def test_a_mixed_folder_answers_each_question_in_its_language(cli, multilingual_path, folder, home):
    (home / "models" / multilingual_path.name).symlink_to(multilingual_path)
    wanted = {
        "Wie hoch ist der Jahresbeitrag?": "Der Jahresbeitrag beträgt 60 Euro.",
        "图书馆几点开门？": "图书馆每天早上九点开门。",
        "Wer ist der Trainer der Mannschaft?": None,
        "Where does the chess club meet?": "the town hall",
    }
    answers = {
        question: cli("ask", question, *folder, "--json").json["answer"] for question in wanted
    }
    assert answers.pop("Where does the chess club meet?") in wanted.popitem()[1]
    assert answers == wanted


def test_offline_without_the_reranker_it_names_what_to_fetch(cli, folder):
    refused = cli("ask", "Wie hoch ist der Jahresbeitrag?", *folder)
    assert (refused.status, MULTILINGUAL_RERANKER in refused.err) == (1, True)
