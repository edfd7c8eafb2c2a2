"""The page, in a real browser."""

import csv
import shutil
import zipfile

import pytest

from conceptmatch import load, read_gold
from conceptmatch.curation.sheets import read_corrections
from tests.service.conftest import MARKUP

playwright = pytest.importorskip("playwright.sync_api", reason="needs the test extra")
expect = playwright.expect

TEXT = f"😀 No chest pain. <b>Fever</b> and an ache.\nA nerve-like cell, {'and more text, ' * 3}an ache."


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    expect.set_options(timeout=60_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_tab(browser):
    context, problems = browser.new_context(), []

    def open_tab(url):
        tab = context.new_page()
        tab.on("pageerror", lambda message: problems.append(message))
        tab.on("console", lambda message: "Failed to load" in message.text or problems.append(message.text))
        tab.on("request", lambda request: url in request.url or problems.append(request.url))
        tab.goto(url)
        return tab

    yield open_tab
    context.close()
    assert not problems


@pytest.fixture
def tab(site, open_tab):
    return open_tab(site.url)


def paste(tab, text):
    tab.fill("#input", text)
    tab.click("#annotate")
    expect(tab.locator("#text")).to_have_text(text)
    expect(tab.locator("#counts")).to_contain_text("accepted")


def drop(tab, **files):
    """Each keyword is a file's name, with _ for its dot."""
    script = """files => {
        const dataTransfer = new DataTransfer();
        for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        dispatchEvent(new DragEvent("drop", {dataTransfer}));
    }"""
    expect(tab.locator("#kept")).to_contain_text("Decisions are saved in")
    tab.evaluate(script, [[name.replace("_", "."), list(data)] for name, data in files.items()])


def counts(tab, mentions, accepted, rejected):
    noun = "mention" if mentions == 1 else "mentions"
    expect(tab.locator("#counts")).to_have_text(
        f"{mentions} {noun}: {accepted} accepted, {rejected} rejected."
    )


def download(tab, format):
    tab.select_option("#format", format)
    with tab.expect_download() as saved:
        tab.click("#download")
    tab.focus("#text")
    return saved.value.path()


def table(tab):
    with download(tab, "csv").open(encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))


def change_to(tab, id, name):
    tab.keyboard.press("c")
    tab.get_by_label("Search concepts").fill(id)
    tab.keyboard.press("Enter")
    expect(tab.locator(".choice").first).to_contain_text(name)
    tab.keyboard.press("1")


def test_a_curators_round(tab):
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
    change_to(tab, "HP:1", "abnormality")
    expect(title).to_have_text("abnormality")

    tab.keyboard.type("/nerve-like cell\n")
    expect(tab.locator(".choice").first).to_contain_text("neuron")
    tab.locator("summary").first.click()
    expect(tab.locator("pre")).to_contain_text("XCL:2")
    tab.keyboard.press("1")
    expect(counts).to_have_text("7 mentions: 3 accepted, 1 rejected.")

    rows = table(tab)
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
            expect(tab.locator("#counts")).to_contain_text("1 mention:")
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


def test_a_changed_mention_is_one_concept_or_none(tab):
    paste(tab, "An ache.")
    for id, name in ("HP:1", "abnormality"), ("HP:3", "chest pain"):
        tab.keyboard.press("Escape")
        tab.click(".mention")
        change_to(tab, id, name)
        expect(tab.locator("#panel h2")).to_have_text(name)
    assert [row["id"] for row in table(tab)] == ["HP:3"]
    tab.click(".mention")
    expect(tab.locator("#panel h2")).to_have_text("chest pain")
    tab.keyboard.press("r")
    counts(tab, 1, 0, 1)
    assert [row["id"] for row in table(tab)] == [""]


def test_a_decision_under_a_rule_is_one_exception_and_a_double_click_is_one_decision(site, tab):
    paste(tab, "An ache, an ache and an ache. Pain, pain.")
    tab.keyboard.type("jera")
    counts(tab, 5, 1, 2)
    assert site.post("/api/annotate", json={"text": "ache"}).json() == {"annotations": []}
    tab.keyboard.press("j")
    expect(tab.locator(".current")).to_have_text("Pain")
    tab.get_by_role("button", name="Reject").hover()
    for clicks in 1, 2:  # The second click comes after the next mention's panel.
        tab.mouse.down(click_count=clicks)
        tab.mouse.up(click_count=clicks)
        expect(tab.locator(".current")).to_have_text("pain")
    tab.keyboard.press("k")
    expect(tab.locator(".current")).to_have_text("Pain")
    counts(tab, 5, 1, 3)


def test_pasted_texts_stay_apart_and_undo_stays_in_its_text(site, tab, tmp_path):
    paste(tab, "An ache.")
    tab.keyboard.type("jr")
    counts(tab, 1, 0, 1)
    tab.click("#new")
    paste(tab, "A neuron.")
    tab.keyboard.press("u")
    expect(tab.locator("#status")).to_have_text("Nothing to undo here.")
    assert len(read_corrections(site.corrections)) == 1
    zipfile.ZipFile(download(tab, "brat")).extractall(tmp_path / "brat")
    brat = {document.id: document.mentions for document in read_gold(tmp_path / "brat")}
    assert sorted(map(len, brat.values())) == [0, 1]
    for format in "csv", "xlsx":
        shutil.copy(download(tab, format), path := tmp_path / f"gold.{format}")
        assert {document.id: document.mentions for document in read_gold(path)} == brat
    tab.keyboard.type("pu")
    counts(tab, 1, 0, 0)


def test_typed_work_is_kept_or_asked_about(tab):
    tab.fill("#input", "My note on pain.")
    drop(tab, a_txt=b"A neuron")
    expect(tab.locator("#position")).to_have_text("1 of 2")
    tab.keyboard.press("n")
    expect(tab.locator("#text")).to_have_text("My note on pain.")
    questions = []
    tab.on("dialog", lambda dialog: [questions.append(dialog.message), dialog.dismiss()])
    tab.click("#close-all")
    tab.click("#new")
    tab.fill("#input", "Another.")
    tab.click("#cancel")
    drop(tab, a_txt=b"Another neuron")
    expect(tab.locator("#status")).to_contain_text("1 document had the id of another")
    expect(tab.locator("#position")).to_have_text("3 of 4")
    assert len(questions) == 2


def test_decisions_outlast_an_edit_of_other_words(tab):
    paste(tab, "An ache, a fever and a neuron, with pain.")
    tab.keyboard.type("jrar")
    counts(tab, 4, 1, 2)
    tab.click("#edit")
    paste(tab, "Today, an ache, a high fever and a hepatocyte, with pain.")
    counts(tab, 4, 1, 1)
    expect(tab.locator("#status")).to_have_text("2 decisions kept, and 1 dropped, whose words changed.")
    expect(tab.locator(".rejected")).to_have_text("ache")


def test_a_status_and_a_boundary_reach_every_download_and_annotate(site, sources, tab, tmp_path):
    paste(tab, text := "No sharp pain. A high fever.")
    tab.keyboard.type("j-hb")
    tab.get_by_label("The right words").fill("sharp pain")
    tab.keyboard.press("Enter")
    expect(tab.locator(".current")).to_have_text("sharp pain")
    expect(tab.get_by_label("historical")).to_be_checked()
    tab.keyboard.type("/high fever\nb")
    expect(tab.locator(".current")).to_have_text("high fever")
    tab.get_by_label("uncertain").click()
    expect(tab.locator("[data-before=uncertain]")).to_have_text("high fever")
    kinds = "negated", "uncertain", "historical"
    expected = [("sharp pain", ["historical"]), ("high fever", ["uncertain"])]
    assert [(row["text"], [kind for kind in kinds if row[kind] == "true"]) for row in table(tab)] == expected
    found = load(sources, independent=True, corrections=download(tab, "corrections")).annotate(text)
    assert [(a.text, [kind for kind in kinds if getattr(a.assertion, kind)]) for a in found] == expected
    brat = zipfile.ZipFile(download(tab, "brat"))
    written = [
        brat.read(brat.namelist()[0]),
        *(download(tab, f"bioc-{f}").read_bytes() for f in ("xml", "json")),
    ]
    for data in written:
        assert b"corrected" in data and b"historical" in data and b"high fever" in data


def test_files_that_cannot_be_read_get_a_total_and_advice_for_the_page(tab):
    problem = tab.locator("#problem")
    drop(tab, scan_png=b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    expect(problem).to_contain_text("scan.png is an image")
    drop(tab, old_txt="Caf\xe9".encode("cp1252"))
    expect(problem).to_contain_text("Save it as UTF-8")
    assert "--" not in problem.text_content() and "codec" not in problem.text_content()
    drop(tab, visits_csv=b"Export,\nMRN,Visit\n007,No pain\n")
    tab.select_option("#text-column", "Visit")
    tab.select_option("#id-column", "MRN")
    assert "--" not in problem.text_content()
    tab.click("text=Read the table")
    expect(tab.locator("#documents")).to_have_text("007")
    drop(tab, half_csv=b"id,text\n" + b"".join(b"%d,pain%s\n" % (n, b",more" * (n % 2)) for n in range(50)))
    expect(tab.locator("#status")).to_contain_text("half.csv: 25 of 50 skipped.")


def test_a_failed_request_says_so_and_can_be_tried_again(site, tab):
    tab.route("**/api/review", lambda route: route.abort(), times=1)
    tab.fill("#input", "An ache.")
    tab.click("#annotate")
    expect(tab.locator("#counts")).to_have_text("The mentions could not be fetched.")
    tab.keyboard.press("j")
    tab.click("#retry")
    counts(tab, 1, 0, 0)
    expect(tab.locator("#error")).to_be_hidden()
    tab.route("**/api/corrections", lambda route: route.fulfill(status=502), times=1)
    tab.keyboard.type("jr")
    expect(tab.locator("#problem")).to_contain_text("502")
    tab.click("#retry")
    counts(tab, 1, 0, 1)
    assert len(read_corrections(site.corrections)) == 1


def test_details_give_the_definition_and_ancestors_are_no_chain(tab):
    paste(tab, "We saw chest pain (CP) twice. Later the CP was gone.")
    tab.locator(".mention").last.click()
    tab.click("summary")
    expect(tab.locator("pre")).to_contain_text("The text defines it: “chest pain (CP)”")
    expect(tab.locator("#panel")).to_contain_text("ParentspainFurther ancestorsabnormality")
    assert "did not match" not in tab.text_content("#panel")


def test_a_phone_has_room_for_the_text_and_a_word_can_be_copied(tab):
    tab.set_viewport_size({"width": 375, "height": 667})
    tab.context.grant_permissions(["clipboard-read"])
    paste(tab, "Sharp pain.")
    box = tab.locator("#text").bounding_box()
    tab.mouse.dblclick(box["x"] + 15, box["y"] + 15)
    expect(tab.locator("#panel h2")).to_have_text("“Sharp”")
    tab.keyboard.press("ControlOrMeta+c")
    assert tab.evaluate("navigator.clipboard.readText()") == "Sharp"
    assert box["height"] > 480 and tab.locator("#text").bounding_box()["height"] > 300
    assert tab.evaluate("document.documentElement.scrollWidth") == 375


def test_a_corpus_has_positions_progress_and_an_overview(site, tab):
    drop(tab, notes_csv=b"id,text\na,An ache and a neuron\nb,No ache\nc,Nothing\nd,Aches and fever\n")
    position, progress = tab.locator("#position"), tab.locator("#progress")
    expect(position).to_have_text("1 of 4")
    tab.keyboard.press("o")
    expect(tab.locator(".concept").first).to_contain_text("painHP:2 · 3 mentions in 3 documents")
    expect(tab.locator(".context")).to_have_text(["An ache and a neurona", "No acheb"])
    tab.keyboard.press("r")
    expect(tab.locator(".concept").first).to_contain_text("1 mention in 1 document2acherejected")
    expect(tab.locator("#documents option")).to_have_text(["a", "✓ b", "c", "d"])
    assert site.post("/api/annotate", json={"text": "An ache"}).json() == {"annotations": []}
    expect(tab.locator("#panel h2")).to_have_text("“Aches”")
    tab.click(".context")
    expect(position).to_have_text("4 of 4")
    expect(tab.locator("#text .current")).to_have_text("Aches")
    tab.keyboard.type("pdd")
    counts(tab, 2, 2, 0)
    tab.reload()
    expect(progress).to_have_text("3 done")
    tab.keyboard.type("uou")
    expect(progress).to_have_text("1 done")
    assert not read_corrections(site.corrections)
