import json

import pandas as pd
import pytest

from conceptmatch import Annotator, ConceptMatchError, ConceptMatchWarning, NcboAnnotator, count, load
from conceptmatch.formats import writing

TERMS = {"HP:1": "fever", "HP:2": "cough"}
NOTES = pd.DataFrame(
    {
        "id": ["007", "008", "009"],
        "note": ["Fever. No cough.", None, "β cough"],
        "age": pd.array([3, 4, None], "Int64"),
    },
    index=[5, 5, 2],
)


@pytest.mark.parametrize("system", [Annotator, NcboAnnotator])
def test_a_frame_keeps_its_labels_and_columns(system, monkeypatch):
    monkeypatch.setattr(writing, "BATCH_CHARS", 400)
    found = system(TERMS, **({"assertions": False} if system is Annotator else {})).annotate_frame(
        NOTES, "note"
    )
    assert list(found) == ["document", "start", "end", "id", "name", "text", "spans", "input_id", "age"]
    assert found[["document", "start", "id", "text", "input_id"]].to_numpy().tolist() == [
        [5, 0, "HP:1", "Fever", "007"],
        [5, 10, "HP:2", "cough", "007"],
        [2, 2, "HP:2", "cough", "009"],
    ]
    assert found["age"].equals(pd.Series([3, 3, None], dtype="Int64"))


@pytest.mark.parametrize("options", [{}, {"system": "ncbo"}, {"independent": True}])
def test_options_and_an_empty_frame(options):
    annotator = load([TERMS], assertions=True, **options)
    options = {"id_column": "id", "keep_column": [], "columns": ["sentence"]}
    found = annotator.annotate_frame(NOTES, "note", **options)
    assert found.loc[found["negated"], ["document", "sentence"]].to_numpy().tolist() == [["007", "No cough."]]
    assert "age" not in found
    assert annotator.annotate_frame(NOTES[:0], "note", **options).dtypes.equals(found.dtypes)


@pytest.mark.parametrize(
    ("frame", "column", "message"),
    [
        (NOTES, "text", "Choose from: id, note, age"),
        (NOTES, "age", "Row 5 of the column 'age' holds 3"),
        (NOTES[["note", "note"]], "note", "several columns"),
    ],
)
def test_a_wrong_column_is_named(frame, column, message):
    with pytest.raises(ConceptMatchError, match=message):
        Annotator(TERMS).annotate_frame(frame, column)


def test_polars_gives_what_pandas_does():
    pl = pytest.importorskip("polars")
    annotator, notes = Annotator(TERMS, assertions=True), pl.from_pandas(NOTES)
    found = annotator.annotate_frame(notes, "note", columns="score")
    expected = annotator.annotate_frame(NOTES.reset_index(drop=True), "note", columns="score")
    assert found.equals(pl.from_pandas(expected)) and found["age"].dtype == pl.Int64
    assert annotator.annotate_frame(notes.lazy().head(0), "note", columns="score").schema == found.schema
    assert count(found).equals(count(expected))


def test_rows_of_one_id_are_kept_apart():
    notes = pd.DataFrame({"patient": [7, 7], "note": ["Fever", "Cough"]})
    with pytest.warns(ConceptMatchWarning, match="7@row-1"):
        found = Annotator(TERMS).annotate_frame(notes, "note", id_column="patient")
    assert found[["document", "patient"]].to_numpy().tolist() == [["7", 7], ["7@row-1", 7]]


@pytest.mark.parametrize("options", [{}, {"assertions": True}, {"system": "ncbo"}, {"independent": True}])
def test_a_missing_text_has_no_annotations(options):
    system, texts = load([TERMS], **options), [None, float("nan"), pd.NA, "fever"]
    assert (
        list(map(len, system.annotate_many(texts)))
        == [len(system.annotate(t)) for t in texts]
        == [0, 0, 0, 1]
    )


def test_an_annotation_as_a_dict():
    plain = Annotator(TERMS, assertions=True).annotate("No fever")[0].to_dict()
    assert json.loads(json.dumps(plain)) == plain
    assert (plain["id"], plain["spans"], plain["negated"]) == ("HP:1", [[3, 8]], True)
