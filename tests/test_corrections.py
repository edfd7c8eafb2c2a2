"""A curator's decisions hold for any system, and come back from a spreadsheet."""

import pickle
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

from conceptmatch import Annotator, ConceptMatchError, ConceptMatchWarning, fit, load
from conceptmatch.cli import commands
from conceptmatch.curation.sheets import Sheet, read_sheet, write_sheet
from conceptmatch.documents import Document, Mention

STORED = Path(__file__).with_name("stored")
TERMS = {"X:1": "cell", "X:2": "neuron", "X:3": ["Wiskott", "WAS"], "X:4": "lymphocyte"}
TEXT = "A cell. A cell. No neurons or nerve-like\nthings. WAS was in CD4+ lymphocytes."
CORRECTED = [(10, "X:1"), (19, "X:4"), (30, "X:2"), (60, "X:4"), (65, "X:4")]


def call(*arguments):
    done = CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def found(system, text=TEXT):
    assert list(system.annotate_many(["", text]))[1] == system.annotate(text)
    return [(a.start, a.id) for a in system.annotate(text)]


@pytest.fixture
def table(tmp_path):
    def table(*rows, header="verdict,scope,text,id,new_id"):
        (tmp_path / "c.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
        return tmp_path / "c.csv"

    return table


@pytest.mark.parametrize("suffix", [".xlsx", ".csv", ".tsv"])
def test_a_review_sheet_comes_back(tmp_path, monkeypatch, suffix):
    monkeypatch.chdir(tmp_path)
    Annotator(TERMS).save("x.index")
    Path("note.txt").write_text(TEXT, encoding="utf-8")
    annotate, sheet = ["annotate", "-d", "x.index", "note.txt"], Path(f"review{suffix}")
    call(*annotate, "--review", sheet)
    call(*annotate, "-o", "out/", "--corrections", sheet)
    headings, rows = read_sheet(sheet)
    assert [cells["sentence"] for _, cells in rows[:2]] == ["A cell."] * 2
    verdicts = [
        {"verdict": "Reject"},
        {},
        {"new_id": "X:4"},
        {"verdict": "no, everywhere"},
        {"verdict": "OK"},
    ]
    filled = [cells | verdict for (_, cells), verdict in zip(rows, verdicts, strict=True)]
    filled.append({"verdict": "add", "document": "note", "text": "nerve-like things", "id": "X:2"})
    filled.append({"verdict": "add", "scope": "everywhere", "text": "CD4+", "id": "X:4"})
    if suffix == ".xlsx":
        book = openpyxl.load_workbook(sheet)
        for number, cells in enumerate(filled, 2):
            for column, key in enumerate(headings, 1):
                book.active.cell(number, column).value = cells.get(key)
        book.save(sheet)
    else:
        write_sheet(sheet, Sheet(headings, list(enumerate(filled))))
    call(*annotate, "-o", "out/", "--corrections", sheet)
    lines = Path("out/note.tsv").read_text(encoding="utf-8").split("\nnote\t")[1:]
    assert [(int(line.split()[0]), line.split()[2]) for line in lines] == CORRECTED
    with pytest.raises(ConceptMatchError, match="--force"):
        call(*annotate, "--review", sheet)


def test_the_stored_table_holds_for_any_system():
    stored = STORED / "corrections-1.csv"
    for how in {}, {"assertions": True}, {"independent": True, "assertions": True}:
        system = load([TERMS], corrections=stored, **how)
        assert found(system) == found(pickle.loads(pickle.dumps(system))) == CORRECTED
    assert [(a.assertion.negated, a.source, a.name) for a in system.annotate(TEXT)][1] == (
        True,
        "1",
        "lymphocyte",
    )
    assert [a.start for a in system.annotate(TEXT, [(0, 15)])] == [10]
    assert (2, "X:1") not in found(load(TERMS, system="ncbo", corrections=stored))
    # The same text, saved in another way, and then another text.
    assert found(system, "\ufeff" + TEXT.replace(". ", ".\r\n") + "\n")[0] == (12, "X:1")
    assert found(system, TEXT + " More.")[:3] == [(2, "X:1"), (10, "X:1"), (19, "X:2")]


def test_everywhere_means_the_same_words(table):
    rows = "reject,everywhere,Lymphocytes,", "reject,everywhere,cell,X:1", "add,everywhere,B cell,X:4"
    system = load(TERMS, corrections=table(*rows, "add,everywhere,ALL,X:4", "X:1,everywhere,neuron,X:2"))
    text = "Cell, cells, b\n cell, club cell, all ALL neuron lymphocytes"
    assert found(system, text) == [(6, "X:1"), (13, "X:4"), (37, "X:4"), (41, "X:1")]
    assert found(system, "B\n cell") == [(0, "X:4")]
    assert found(load(TERMS, corrections=table(rows[1], "accept,everywhere,cell,X:1")), "cell") == [
        (0, "X:1")
    ]


def test_fit_obeys_whatever_the_gold_says(tmp_path):
    gold = [
        Document(str(n), TEXT, (Mention("X:1", ((2, 6),)), Mention("X:3", ((49, 52),)))) for n in range(3)
    ]
    fitted = fit(TERMS, gold, corrections=STORED / "corrections-1.csv")
    fitted.save(tmp_path / "x.index")
    for annotator in fitted, load(tmp_path / "x.index"), pickle.loads(pickle.dumps(fitted)):
        assert set(found(annotator)) == set(CORRECTED) - {(10, "X:1")}
        assert found(annotator, "WAS and CD4+") == [(8, "X:4")]
    assert found(load(STORED / "corrected-1.index"), "WAS and CD4+") == [(8, "X:4")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("maybe,everywhere,cell,X:1", "the verdict must be"),
        ("reject,often,cell,X:1", "the scope must be"),
        ("reject,,cell,X:1", "which mention"),
        ("change,everywhere,cell,X:1", "changing 'cell' needs"),
        ("accept,everywhere,cell,X:1,X:2", "a new_id goes with"),
        ("add,everywhere,cell,", "to add 'cell'"),
    ],
)
def test_a_bad_row_is_named(table, row, cause):
    with pytest.raises(ConceptMatchError, match=f"c.csv, row 2: {cause}"):
        load(TERMS, corrections=table(row))


def test_an_unknown_concept_and_a_newer_format_are_told_of(table):
    with pytest.warns(ConceptMatchWarning, match="Y:9 in .*row 2"):
        assert found(load(TERMS, corrections=table("add,everywhere,thing,Y:9")), "thing") == []
    with pytest.raises(ConceptMatchError, match="newer"):
        load(TERMS, corrections=table("reject,cell,X:1,2", header="verdict,text,id,format_version"))
