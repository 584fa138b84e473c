"""The page, in Chromium."""

import shutil
import threading
from pathlib import Path

import pytest
from serving import TOKEN, serving, until

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
pytestmark = pytest.mark.full
HOTEL = "Which hotel is ours?"


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no Chromium on PATH")
    expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """No test may make it fail, or fetch from anywhere but its server."""
    page, faults = browser.new_context().new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    yield page
    page.context.close()
    assert faults == []


def visit(page, served):
    page.goto(f"{served.url}/?token={TOKEN}")


def send(page, text):
    expect(page.locator("#send")).to_be_visible()
    page.fill("#text", text)
    page.keyboard.press("Enter")


def test_by_keyboard_alone_a_quote_opens_at_its_marked_sentence(page, served):
    visit(page, served)
    page.keyboard.type(f"{HOTEL}\n")
    expect(page.locator(".answer")).to_have_text("Oak")
    expect(page.locator(".sureness")).to_contain_text("Confidence")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text("Our hotel is the Oak.")
    expect(page.locator("mark")).to_be_in_viewport()
    answer, evidence = (page.locator(one).bounding_box() for one in (".answer", "#evidence"))
    assert answer["x"] + answer["width"] <= evidence["x"]
    page.get_by_role("button", name="Earlier text").click()
    expect(page.locator("#page-text")).to_contain_text("Day 100 was")
    page.keyboard.press("Escape")
    expect(page.locator("#evidence")).to_be_hidden()
    expect(page.locator(".quote")).to_be_focused()


def test_steps_appear_as_they_are_taken_and_a_reply_can_be_stopped(page, served):
    served.planner.gate.clear()
    visit(page, served)
    send(page, HOTEL)
    expect(page.locator(".steps li")).to_contain_text(f"search[{HOTEL}] → #1 Oak")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".turn")).to_contain_text("Stopped.")
    until(lambda: not served.desk.waiting)
    expect(page.locator("#text")).to_have_value(HOTEL)


def test_procedures_claims_searches_and_no_answer(page, served):
    visit(page, served)
    last = page.locator(".turn").last
    send(page, "What about vinegar?")
    expect(last).to_contain_text("No answer was found.")
    expect(last).to_contain_text("The closest passages:")
    send(page, "How do I descale a kettle?")
    expect(last.locator(".quote span")).to_have_text(
        "To descale a kettle:\n1. Add vinegar.\n2. Boil it."
    )
    expect(last).to_contain_text("Understood as")
    page.get_by_text("Check a claim").click()
    send(page, "Our hotel is the Oak.")
    expect(last.locator(".answer")).to_have_text("Supported")
    page.get_by_text("Search", exact=True).click()
    send(page, "twopage")
    last.locator(".quote").first.click()
    link = page.get_by_role("link", name="Open the PDF at page 1").get_attribute("href")
    assert link.endswith("#page=1")
    assert served.call(link, headers={}).content.startswith(b"%PDF")


def test_a_documents_text_stays_text(page, served):
    visit(page, served)
    send(page, "Which ferry is <b>mine</b>?")
    page.locator(".quote").click()
    expect(page.locator("mark")).to_contain_text("<img src=x onerror=alert(1)>")
    assert page.locator("img, b").count() == 0


def test_a_conversation_outlives_the_page_and_the_server_until_it_is_deleted(page, files):
    with serving() as served:
        visit(page, served)
        send(page, HOTEL)
        expect(page.locator("#conversations li")).to_have_count(1)
        page.reload()
        expect(page.locator(".answer")).to_have_text("Oak")
    expect(page.locator("#notice")).to_contain_text("The server does not answer")
    with serving() as served:
        visit(page, served)
        page.get_by_role("button", name=HOTEL, exact=True).click()
        expect(page.locator(".answer")).to_have_text("Oak")
        page.on("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name=f"Delete: {HOTEL}").click()
        expect(page.locator("#conversations li, .turn")).to_have_count(0)
        assert served.call("/api/conversations").json() == []


def test_indexes_are_described_and_can_be_left_out(page, served, files, cli):
    Path("work.txt").write_text("For the fair, our hotel is the Ritz.")
    cli("index", "work.txt")
    (files / "new.txt").write_text("Something new.")
    visit(page, served)
    notes = page.locator(".index", has_text="notes")
    expect(notes).to_contain_text("4 pages, as of")
    expect(notes).to_contain_text("1 file changed since")
    expect(notes.locator("details")).to_contain_text(".env")
    notes.get_by_role("checkbox").uncheck()
    send(page, HOTEL)
    expect(page.locator(".answer")).to_have_text("Ritz")


def test_it_says_what_to_do_with_no_index_and_while_a_model_downloads(page, cli):
    fetched = threading.Event()

    def download(progress):
        progress("model.safetensors", 1, 4)
        fetched.wait(60)

    with serving(before_loading=download) as served:
        visit(page, served)
        expect(page.locator("#notice")).to_contain_text("run: localagent index FOLDER")
        expect(page.locator("#notice")).to_contain_text("model.safetensors: 25%")
        Path("work.txt").write_text("Our hotel is the Ritz.")
        cli("index", "work.txt")
        fetched.set()
        expect(page.locator("#notice")).to_be_hidden()


def test_it_fits_a_phone_in_light_and_dark(page, served):
    page.set_viewport_size({"width": 340, "height": 640})
    visit(page, served)
    send(page, "Which ferry is mine? " + "x" * 200)
    backgrounds = set()
    for scheme, button in (("light", ".quote"), ("dark", "#close"), ("dark", "#show-side")):
        page.emulate_media(color_scheme=scheme)
        page.locator(button).click()
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert len(backgrounds) == 2
    expect(page.locator("#conversations li")).to_be_in_viewport()
