"""Gold that only lists each patient's ids."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from conceptmatch import Annotator, ConceptMatchError, ConceptMatchWarning, compare, evaluate, fit, tune
from conceptmatch.cli import commands

TERMS = {"HP:1": "fever", "HP:2": "cough", "HP:3": "seizure", "HP:4": "short stature"}
NOTES = """id,patient,text
n1,P1,"Fever, and more fever. No cough."
n2,P1,Her mother has seizures.
n3,P2,Cough and seizures.
n4,P3,Possible fever.
"""
LIST = "patient,id\nP1,HP:1\nP1,HP:4\nP2,HP:3\nP3,\n"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("gold").mkdir()
    Path("gold/notes.csv").write_text(NOTES)
    Path("gold/list.csv").write_text(LIST)
    Path("terms.csv").write_text("id,name\n" + "".join(f"{id},{name}\n" for id, name in TERMS.items()))


def counts(result):
    return result.tp, result.fp, result.fn


@pytest.mark.parametrize(
    "table",
    [
        LIST,
        'Patient;HPO IDs\nP1;"HP:1; HP:4"\nP2;HP:3\n;\nP3;\n',
        'Findings of 2024\n\npatient,phenotypes\nP1,"Fever (HP:1), Short stature (HP:4)"\nP2,HP:3\nP3,none\n',
        "patient,hpo_id,excluded\nP1,HP:1|HP:4,\nP1,HP:2,yes\nP2,HP:3,no\nP3,,\n",
    ],
)
def test_a_patient_s_affirmed_ids_count_once(table):
    Path("gold/list.csv").write_text(table)
    for gold in "gold", ["gold/list.csv", "gold/notes.csv"]:
        result = evaluate(gold, Annotator(TERMS, assertions=True))
        assert (result.metric, *counts(result)) == ("document", 2, 1, 1)
        assert list(result.by_document.index) == ["P1", "P2", "P3"]


def test_systems_are_compared_and_ids_alone_will_do():
    ids = {"P1": ["HP:1"], "P2": ["HP:3"], "P3": []}
    scores = compare(
        "gold", {"plain": Annotator(TERMS, assertions=False), "ids": ids, "table": "gold/list.csv"}
    ).scores
    assert scores[["tp", "fp"]].to_numpy().tolist() == [[2, 4], [2, 0], [3, 0]]


@pytest.mark.parametrize("out", ["o.tsv", "o.jsonl", "o.xml -f bioc-xml", "o.txt -f pubtator", "o -f brat"])
def test_saved_predictions_count_only_where_affirmed(out):
    Path("by-note.csv").write_text("document,id\nn1,HP:1\nn2,\nn3,HP:3\nn4,\n")
    CliRunner().invoke(commands, f"annotate -d terms.csv gold/notes.csv --assertions -o {out}")
    done = CliRunner().invoke(commands, f"evaluate --gold by-note.csv --predicted {out.split()[0]}")
    assert done.stdout.split()[:8] == ["metric", "document", "tp", "2", "fp", "1", "fn", "0"]


def test_a_kept_column_gathers_a_patient_s_predictions():
    CliRunner().invoke(
        commands, "annotate -d terms.csv gold/notes.csv --assertions --keep-column patient -o o.csv"
    )
    assert counts(evaluate("gold/list.csv", "o.csv")) == (2, 1, 1)


def test_notes_with_no_list_are_named():
    Path("gold/list.csv").write_text("patient,id\nP1,HP:1\n")
    with pytest.warns(ConceptMatchWarning, match="not scored: P2, P3"):
        assert counts(evaluate("gold", Annotator(TERMS, assertions=True))) == (1, 0, 0)


def test_tune_scores_as_evaluate_does():
    table = tune(TERMS, "gold", grid={"stemmer": ["none", "porter"]}, case_match="ignore", out="out", jobs=1)
    for row in table.itertuples():
        same = Annotator(
            TERMS, preset="conceptmapper", stemmer=row.stemmer, case_match="ignore", assertions=True
        )
        assert counts(row) == counts(evaluate("gold", same))
    assert table.tp.tolist() == [1, 2]
    page = Path("out/report.html").read_text()
    assert "assertions=True" in page and "not found" in page


def test_what_needs_offsets_or_texts_says_so():
    with pytest.raises(ConceptMatchError, match="needs offsets"):
        evaluate("gold", Annotator(TERMS), metric="strict")
    with pytest.raises(ConceptMatchError, match="Give the notes as gold too"):
        evaluate("gold/list.csv", Annotator(TERMS))
    with pytest.raises(ConceptMatchError, match="learning needs"):
        fit(TERMS, "gold")
