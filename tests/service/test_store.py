"""The file of decisions: nothing that a person put in it is lost, and no wait for it is endless."""

import sys
from datetime import datetime

import openpyxl
import pytest
from openpyxl.chart import BarChart
from openpyxl.comments import Comment

from conceptmatch import ConceptMatchError
from conceptmatch.curation.sheets import read_corrections

ROW = {"verdict": "reject", "scope": "everywhere", "text": "=ache", "id": "HP:2", "name": "pain"}


@pytest.fixture
def open_store(site):
    from conceptmatch.service.store import Store

    return lambda path, *earlier: Store(path, site.engine.vocabularies, earlier)


def said(path):
    return [(one.text, one.keep, one.matches_only) for one in read_corrections(path)]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_delimited_text_changes_only_in_its_header_and_our_lines(open_store, tmp_path, separator):
    own = 'Round 1\n\nText,ID,Verdict,My note\npain,HP:2,yes,=1+1\n\nache,HP:2,,"ask\nher"'.replace(
        ",", separator
    )
    (path := tmp_path / "mine.csv").write_text(own)
    store = open_store(path)
    first = store.add([ROW])
    store.add([ROW | {"text": "fever", "id": "HP:4"}])
    assert said(path) == [("pain", True, True), ("=ache", False, False), ("fever", False, False)]
    assert store.remove(first) and not store.remove(first)
    *lines, _ = path.read_text().splitlines()
    assert lines[2].split(separator)[4:] == ["name", "decided", "format_version"]
    assert lines[:2] + lines[3:] == own.splitlines()[:2] + own.splitlines()[3:]


def workbook(path, change=lambda sheet: None):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in ["Round 1"], ["verdict", "scope", "text", "id", "check", "when", "weight"]:
        sheet.append(row)
    sheet.append(["accept", "matches", "pain", "HP:2", "=LEN(C3)", datetime(2024, 3, 5), 0.5])
    sheet["A3"].comment = Comment("ask the clinician", "me")
    book.create_sheet("Notes")["A1"] = "=COUNTA(Sheet!A:A)"
    change(sheet)
    book.save(path)
    return path


@pytest.mark.filterwarnings("ignore:.*read the sheet")
def test_a_workbook_keeps_its_title_formulas_comments_and_types(open_store, tmp_path):
    store = open_store(path := workbook(tmp_path / "mine.xlsx"))
    first = store.add([ROW | {"text": "fever", "id": "HP:4"}])
    store.add([ROW])
    assert store.remove(first) and said(path) == [("pain", True, True), ("=ache", False, False)]
    book = openpyxl.load_workbook(path)
    sheet = book.worksheets[0]
    assert [sheet[at].value for at in ("A1", "E3", "F3", "G3")] == [
        "Round 1",
        "=LEN(C3)",
        datetime(2024, 3, 5),
        0.5,
    ]
    assert (sheet["A3"].comment.text, sheet["C5"].data_type) == ("ask the clinician", "s")
    assert book["Notes"]["A1"].value == "=COUNTA(Sheet!A:A)"


@pytest.mark.filterwarnings("ignore:.*read the sheet")
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda sheet: sheet.add_chart(BarChart()), "a chart"),
        (lambda sheet: sheet.cell(3, 1, "=A1"), "a formula"),
    ],
)
def test_a_workbook_that_would_lose_something_is_refused_at_the_start(open_store, tmp_path, change, cause):
    with pytest.raises(ConceptMatchError, match=f"mine.xlsx has {cause}"):
        open_store(workbook(tmp_path / "mine.xlsx", change))


@pytest.mark.filterwarnings("ignore:.*read the sheet")
def test_an_earlier_table_is_obeyed_and_left_alone(open_store, tmp_path):
    saved = (path := workbook(tmp_path / "mine.xlsx", lambda sheet: sheet.add_chart(BarChart()))).read_bytes()
    store = open_store(tmp_path / "new.csv", path)
    assert store.current().verdicts("pain") == {"HP:2": True}
    store.add([ROW | {"text": "pain"}])
    assert (store.current().verdicts("pain"), path.read_bytes()) == ({"HP:2": False}, saved)


@pytest.mark.parametrize("name", ["new.csv", "new.tsv", "deep/new.xlsx"])
def test_a_missing_table_is_made(open_store, tmp_path, name):
    open_store(tmp_path / name).add([ROW])
    assert said(tmp_path / name) == [("=ache", False, False)]


def test_a_table_that_was_spoiled_is_neither_obeyed_nor_changed(site):
    site.corrections.write_text(spoiled := "verdict,text,id\nperhaps,pain,HP:2\n")
    assert "row 2" in site.post("/api/annotate", json={"text": "pain"}).json()["errors"][0]
    with pytest.raises(ConceptMatchError, match="row 2"):
        site.engine.store.add([ROW])
    assert site.corrections.read_text() == spoiled


@pytest.mark.skipif(sys.platform == "win32", reason="needs flock")
def test_a_lock_is_not_waited_for_without_end(open_store, tmp_path, monkeypatch):
    import fcntl

    monkeypatch.setattr("conceptmatch.service.store.LOCK_SECONDS", 0.05)
    store = open_store(tmp_path / "c.csv")
    with store.path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        with pytest.raises(ConceptMatchError, match="another program has locked"):
            store.add([ROW])
