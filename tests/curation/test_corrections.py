"""A curator's decisions hold for any system, and come back from a spreadsheet."""

import pickle
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

from conceptmatch import Annotator, ConceptMatchError, ConceptMatchWarning, fit, load
from conceptmatch.cli import commands
from conceptmatch.curation.places import Places
from conceptmatch.curation.sheets import read_sheet
from conceptmatch.documents import Document, Mention
from conceptmatch.io.tables import write_rows

STORED = Path(__file__).parents[1] / "stored"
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
    rows = read_sheet(sheet)
    headings = list(rows[0][1])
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
        write_rows(sheet, dict.fromkeys(headings, str), [list(map(cells.get, headings)) for cells in filled])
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
        ("change,everywhere,cell,X:1,X:22", "'X:22' is no concept"),
        ("change,everywhere,cell,X:1,Y:2", "'Y:2' is no concept"),
        ("change,everywhere,cell,X:11,X:2", "'X:11' is no concept"),
        ("reject,everywhere,cell,X:11", "'X:11' is no concept"),
        ("add,everywhere,thing,neuron", "'neuron' is no concept"),
        ("add,everywhere,thing,x:11", "'x:11' is no concept"),
        ("reject here,everywhere,cell,X:1", "the scope must be"),
    ],
)
def test_a_bad_row_is_named(table, row, cause):
    with pytest.raises(ConceptMatchError, match=f"c.csv, row 2: {cause}"):
        load(TERMS, corrections=table(row))


def test_another_vocabulary_s_row_and_a_newer_format_are_told_of(table):
    for row in "add,everywhere,thing,Y:9", "reject,everywhere,thing,Y:9", "change,everywhere,thing,Y:1,Y:9":
        with pytest.warns(ConceptMatchWarning, match=r"row 2 \(Y:9\)"):
            assert found(load(TERMS, corrections=table(row)), "thing") == []
    with pytest.raises(ConceptMatchError, match="newer"):
        load(TERMS, corrections=table("reject,cell,X:1,3", header="verdict,text,id,format_version"))


def test_an_obsolete_concept_is_never_reported_unsaid(table, tmp_path):
    terms = ["X:1\nname: cell", "X:2\nname: neuron", "X:3\nname: obsolete relay\nis_obsolete: true"]
    terms.append("X:4\nname: obsolete nerve\nis_obsolete: true\nreplaced_by: X:2")
    (obo := tmp_path / "x.obo").write_text("".join(f"[Term]\nid: {term}\n\n" for term in terms))
    for row in "change,everywhere,cell,X:1,X:3", "add,everywhere,relay,X:3", "accept,everywhere,relay,X:3":
        with pytest.raises(ConceptMatchError, match=r"row 2: X:3 \(obsolete relay\) is obsolete"):
            load(obo, corrections=table(row))
    with pytest.warns(ConceptMatchWarning, match=r"row 2 \(X:4 by X:2\)"):
        assert found(load(obo, corrections=table("change,everywhere,cell,X:1,X:4")), "cell") == [(0, "X:2")]
    assert found(load(obo, corrections=table("reject,everywhere,relay,X:3")), "cell") == [(0, "X:1")]
    rejecting = load(obo, preset="conceptmapper", corrections=table("reject,everywhere,obsolete nerve,X:4"))
    assert found(rejecting, "obsolete nerve") == []


def test_a_verdict_on_matches_adds_none(table):
    terms, text = TERMS | {"X:5": "T cell"}, "A T cell and a cell"
    for row, expected in {
        "accept,matches,cell,X:1": [(2, "X:5"), (15, "X:1")],
        "change,matches,cell,X:1,X:2": [(2, "X:5"), (15, "X:2")],
        "accept,everywhere,cell,X:1": [(2, "X:5"), (4, "X:1"), (15, "X:1")],
    }.items():
        assert found(load(terms, corrections=table(row)), text) == expected
    bare = table("no,cell,X:1", header="verdict,text,id")
    assert found(load(terms, corrections=bare), text) == [(2, "X:5")]


def decided(table, text, *rows, **how):
    """The mentions after some rows, each of which is about the first place of its words."""
    places, lines = Places(text), []
    for row in rows:
        start = text.index(words := row.split(",")[1])
        lines.append(f"{places.of([(start, start + len(words))])},{row}")
    header = "place,verdict,text,id,new_id,new_text,new_status"
    system = load(TERMS, corrections=table(*lines, header=header), **how)
    assert list(system.annotate_many([text])) == [system.annotate(text)]
    return system.annotate(text)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["change,cell,X:1,X:2", "change,cell,X:1,X:4"], [("cell", "X:4")]),
        (["change,cell,X:1,X:2", "change,cell,X:2,X:4"], [("cell", "X:4")]),
        (["change,cell,X:1,X:2", "change,cell,X:2,X:1"], [("cell", "X:1")]),
        (["change,cell,X:1,X:2", "accept,cell,X:1"], [("cell", "X:1")]),
        (["change,cell,X:1,X:2", "reject,cell,X:1"], []),
        (["change,cell,X:1,X:2", "reject,cell,X:2"], []),
        (["change,cell,X:1,X:2", "reject everywhere,cell,X:2"], []),
        (["change matches,cell,X:1,X:2", "accept,cell,X:1"], [("cell", "X:1")]),
        (["change,cell,X:1,X:2,nerve cell"], [("nerve\ncell", "X:2")]),
        (["change,cell,X:1,,cell body", "change,cell body,X:1,,cell"], [("cell", "X:1")]),
        (["change matches,cell,X:1,,CELL BODY"], [("cell body", "X:1")]),
        (["change everywhere,cell,X:1,X:2,cell wall"], [("cell", "X:1")]),
        (["add,body,X:4", "change matches,body,X:4,X:2"], [("cell", "X:1"), ("body", "X:2")]),
    ],
)
def test_the_last_word_on_a_mention_holds(table, rows, expected):
    mentions = decided(table, "A nerve\ncell body.", *rows)
    assert [(a.text, a.id, a.name) for a in mentions] == [(*one, TERMS[one[1]]) for one in expected]


def test_a_boundary_that_is_not_there_is_an_error(table):
    with pytest.raises(ConceptMatchError, match="row 2: the document does not have the new_text"):
        decided(table, "A cell, and a body.", "change,cell,X:1,,a body")


def test_a_status_switches_assertions_on_and_outlasts_other_decisions(table):
    def statuses(*rows, **how):
        mentions = decided(table, "No cell bodies. A neuron.", *rows, **how)
        return [
            {k: v for k, v in a.assertion._asdict().items() if v and k.endswith("_cue")} for a in mentions
        ]

    no, past = {"negated_cue": "no"}, {"historical_cue": "corrected"}
    assert statuses(",cell,X:1,,,Affirmed") == [{}, {}]
    assert statuses(",cell,X:1,,,negated and historical", independent=False) == [no | past, {}]
    assert statuses("accept matches,neuron,X:2,,,other person") == [no, {"other_person_cue": "corrected"}]
    for later in (
        "accept,cell,X:1",
        "change,cell,X:1,X:4",
        ",cell,X:1,,cell bodies",
        "change matches,cell,X:1,,cell bodies",
    ):
        assert statuses(",cell,X:1,,,historical", later) == [past, {}]
    for row, cause in (
        (",cell,X:1,,,negative", "new_status must be"),
        ("reject,cell,X:1,,,negated", "a rejected"),
    ):
        with pytest.raises(ConceptMatchError, match=f"row 2: {cause}"):
            statuses(row)


def test_a_flag_edited_in_a_review_sheet_is_a_status(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Annotator(TERMS).save("x.index")
    Path("note.txt").write_text("No cell. No neuron. A lymphocyte.")
    call("annotate", "-d", "x.index", "note.txt", "--assertions", "--review", "r.xlsx")
    book = openpyxl.load_workbook("r.xlsx")
    column = [cell.value for cell in book.active[1]].index("negated")
    book.active[2][column].value, book.active[4][column].value = False, True
    book.save("r.xlsx")
    header, *rows = (
        line.split("\t")
        for line in call("annotate", "-d", "x.index", "note.txt", "--corrections", "r.xlsx").splitlines()
    )
    assert [row[header.index("negated")] for row in rows] == ["false", "true", "true"]


def test_the_stored_table_of_statuses_and_boundaries_holds_in_an_index_too(tmp_path):
    stored, gold = STORED / "corrections-2.csv", [Document("a", "A neuron.", (Mention("X:2", ((2, 8),)),))]
    fit(TERMS, gold, corrections=stored).save(tmp_path / "x.index")
    systems = [
        load(TERMS, corrections=stored),
        load([tmp_path / "x.index"], independent=True, assertions=True),
    ]
    for system in *systems, load(STORED / "corrected-2.index", assertions=True):
        assert [(a.text, a.id, a.assertion.affirmed) for a in system.annotate(TEXT)] == [
            ("cell", "X:4", False),
            ("cell", "X:4", True),
            ("neurons", "X:2", True),
            ("WAS", "X:3", True),
            ("CD4+ lymphocytes", "X:4", True),
        ]


def test_verdicts_on_what_was_found_unpack_no_ontology(tmp_path):
    Annotator({"X:2": "neuron", "X:10": "cell"}).save(tmp_path / "x.index")
    (tmp_path / "c.csv").write_text(
        "verdict,scope,text,id\nreject,matches,cell,X:10\nadd,everywhere,nerve,X:2\n"
    )
    system = load(tmp_path / "x.index", corrections=tmp_path / "c.csv")
    assert [(a.text, a.name) for a in system.annotate("A cell and a nerve.")] == [("nerve", "neuron")]
    assert "ontology" not in vars(system.system._kept)
