import csv
import shutil
from pathlib import Path

import pytest

from localagent import Attempt, Episode, Step
from localagent.core.benchmark import Task
from localagent.experiments.runfolder import Result, open_run
from localagent.experiments.spec import RunSpec

HOSTILE = '=1+1 </p><script>document.title="owned"</script><img src=x> \x1b[2J [bold]'


def write_run(name, answers, benchmark="hotpotqa", gold="Oslo", **settings):
    spec = RunSpec(benchmark, overrides=settings | {"rerank": False})
    with open_run(Path(name), spec.manifest(len(answers), "h")) as run:
        for number, answer in enumerate(answers):
            task = Task(str(number), HOSTILE, gold, groups={"kind": HOSTILE})
            steps = (Step(HOSTILE, "search[x]", f"Oslo {HOSTILE}", tokens_written=4),)
            attempt = Attempt(HOSTILE, steps=steps, answer=answer, stop_reason="finished")
            episode = Episode(task.id, (attempt,))
            run.add(Result(task, episode, spec.score(task, episode, spec.settings()), 1.0))


@pytest.fixture
def runs():
    write_run("first", ["Oslo", HOSTILE, "Rome", "Rome"])
    write_run("second", ["Rome", "Oslo", "Oslo", "Oslo"], strategy="act")
    return "first", "second"


def test_runs_are_compared_task_by_task(cli, runs):
    report = cli("report", *runs, "--json").json
    assert [run["metrics"]["em"] for run in report["runs"]] == [0.25, 0.75]
    (paired,) = report["comparisons"]
    assert (paired["gained"], paired["lost"], paired["difference"]) == (3, 1, 0.5)
    assert report["warnings"] == []


def test_a_differing_protocol_earns_a_warning(cli, runs):
    write_run("longer", ["Oslo"] * 4, max_steps=9)
    assert "max_steps (4 against 9)" in cli("report", "first", "longer").err


def test_a_baseline_earns_no_warning_about_the_prompt(cli):
    for name, flags in {"one": (), "two": ("--labels", "terse")}.items():
        game = ("alfworld", "--generated", 1, "--max-steps", 1, "--policy", "random")
        cli("eval", *game, *flags, "--out", name)
    assert cli("report", "one", "two", "--json").json["warnings"] == []


def test_fever_gets_a_confusion_table(cli):
    write_run("claims", ["SUPPORTS", "REFUTES", "REFUTES", None], "fever", "REFUTES")
    confusion = cli("report", "claims", "--json").json["runs"][0]["confusion"]
    assert confusion["REFUTES"] == {"SUPPORTS": 1, "REFUTES": 2, "NOT ENOUGH INFO": 0, "none": 1}


def test_text_stays_text_in_the_terminal_and_in_csv(cli, runs):
    shown = cli("report", *runs, "--csv", "runs.csv", "--episodes-csv", "tasks.csv").out
    assert "25.0 [4.6, 69.9]" in shown
    assert "[bold]" in shown
    assert "\x1b" not in shown
    with Path("tasks.csv").open(newline="") as tasks, Path("runs.csv").open(newline="") as table:
        assert list(csv.DictReader(tasks))[1]["answer"] == f"'{HOSTILE}"
        assert [row["em"] for row in csv.DictReader(table)] == ["0.25", "0.75"]


def test_the_page_draws_filters_and_runs_nothing_in_a_real_browser(cli, runs):
    browser_path = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser_path:
        pytest.skip("no Chromium on PATH")
    cli("report", *runs, "--html", "report.html")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser_path).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url := Path("report.html").resolve().as_uri())
        low, high = (bar.bounding_box()["width"] for bar in page.locator(".bar").all())
        assert high / low == pytest.approx(3, rel=0.01)

        shown = page.locator("details:visible")
        assert shown.count() == 8
        page.select_option("#outcome", "correct")
        assert shown.count() == 4
        page.select_option("#run", "first")
        shown.locator("summary").click()
        assert "<script>" in shown.locator(".thought").inner_text()
        assert (page.title(), page.locator("img").count()) == ("localagent report", 0)
        assert requests == [url]
