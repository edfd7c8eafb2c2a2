"""The page, in a real browser."""

import csv
import shutil

import pytest

from conceptmatch.curation.sheets import read_corrections
from tests.service.conftest import MARKUP

playwright = pytest.importorskip("playwright.sync_api", reason="needs the test extra")
expect = playwright.expect

TEXT = f"😀 No chest pain. <b>Fever</b> and an ache.\nA nerve-like cell, {'and more text, ' * 3}an ache."


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    expect.set_options(timeout=120_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_tab(browser):
    context, problems = browser.new_context(), []

    def open_tab(url):
        tab = context.new_page()
        for event in "pageerror", "dialog":
            tab.on(event, lambda message: problems.append(message))
        tab.on("console", lambda message: "401" in message.text or problems.append(message.text))
        tab.on("request", lambda request: url in request.url or problems.append(request.url))
        tab.goto(url)
        return tab

    yield open_tab
    context.close()
    assert not problems


def test_a_curators_round(site, open_tab):
    tab = open_tab(site.url)
    counts, title = tab.locator("#counts"), tab.locator("#panel h2")
    tab.fill("#input", TEXT)
    tab.reload()
    expect(tab.locator("#input")).to_have_value(TEXT)
    tab.check("#nested")
    tab.click("#annotate")
    expect(counts).to_have_text("6 mentions: 0 accepted, 0 rejected.")
    assert tab.text_content("#text") == TEXT
    expect(tab.locator("[data-before=negated]")).to_have_text("chest ")

    # A click goes through the mentions that share a word.
    for name in "pain", "chest pain", "pain":
        tab.click(".mention >> text=pain")
        expect(title).to_have_text(name)
    for words in "An unpleasant feeling <img", "ache", "abnormality", "It matches its name", "negated":
        expect(tab.locator("#panel")).to_contain_text(words)
    tab.keyboard.press("r")
    expect(title).to_have_text(MARKUP)
    tab.keyboard.type("aer")
    expect(counts).to_have_text("6 mentions: 1 accepted, 3 rejected.")
    tab.reload()
    expect(counts).to_have_text("6 mentions: 1 accepted, 3 rejected.")
    tab.keyboard.press("u")
    expect(counts).to_have_text("6 mentions: 1 accepted, 1 rejected.")

    expect(title).to_have_text("pain")
    tab.keyboard.press("c")
    tab.get_by_label("Search concepts").fill("HP:1")
    tab.keyboard.press("Enter")
    expect(tab.locator(".choice").first).to_contain_text("abnormality")
    tab.keyboard.press("1")
    expect(title).to_have_text("abnormality")

    tab.keyboard.type("/nerve-like cell\n")
    expect(tab.locator(".choice").first).to_contain_text("neuron")
    tab.locator("summary").first.click()
    expect(tab.locator("pre")).to_contain_text("XCL:2 (neuron) did not match")
    tab.keyboard.press("1")
    expect(counts).to_have_text("8 mentions: 3 accepted, 2 rejected.")

    with tab.expect_download() as saved:
        tab.click("#download")
    with saved.value.path().open(encoding="utf-8-sig") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["id"] for row in rows] == ["HP:3", "HP:4", "HP:1", "XCL:2", "XCL:1", "HP:2"]
    assert all(TEXT[int(row["start"]) : int(row["end"])] == row["text"] for row in rows)
    tab.get_by_label("hp", exact=True).uncheck()
    expect(counts).to_have_text("2 mentions: 1 accepted, 0 rejected.")
    assert tab.locator("img, b").count() == 0


def test_a_token_a_dropped_file_the_mouse_and_two_tabs(serving, tmp_path, open_tab):
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(6e6)], "huge.txt"));
        dataTransfer.items.add(new File([text], "note.txt"));
        dispatchEvent(new DragEvent("drop", {dataTransfer}));
    }"""
    with serving(tmp_path / "c.csv", token="s3cret") as site:
        tabs = [open_tab(site.url) for _ in range(2)]
        for tab, text in zip(tabs, ["😀 pain\r\npians", "A neuron"], strict=True):
            tab.fill("#token", "s3cret")
            tab.keyboard.press("Enter")
            expect(tab.locator("#input")).to_be_visible()
            tab.evaluate(drop, text)
            expect(tab.locator("#counts")).to_contain_text("1 mentions")
            expect(tab.locator("#error")).to_contain_text("huge.txt is over the limit")
        for tab in tabs:
            tab.keyboard.type("jr")
            expect(tab.locator("#counts")).to_contain_text("1 rejected")
        box = tabs[0].locator("#text").bounding_box()
        tabs[0].mouse.dblclick(box["x"] + 15, box["y"] + 45)
        expect(tabs[0].locator("#panel h2")).to_have_text("“pians”")
    assert [(one.text, one.keep) for one in read_corrections(site.corrections)] == [
        ("pain", 0),
        ("neuron", 0),
    ]
