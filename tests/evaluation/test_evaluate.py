import json
import warnings

import pandas as pd
import pytest

from benchmarks.corpora import CORPORA
from conceptmatch import Annotator, ConceptMatchError, ConceptMatchWarning, Document, Mention, evaluate
from conceptmatch.evaluation.causes import find_errors, found_by_length
from tests.gold import SAMPLE, lay_out

CELLS = SAMPLE.ontology("CL")
CELL, NEURON, MOTOR_NEURON, FIBROBLAST = "XCL:1", "XCL:2", "XCL:3", "XCL:15"


def documents(*mentions, id="a"):
    return [Document(id, "x" * 60, tuple(Mention.of(concept, spans) for concept, *spans in mentions))]


def counts(result):
    return result.tp, result.fp, result.fn


def test_strict_wants_the_id_and_every_fragment_and_counts_repeats_once():
    gold = documents((CELL, (0, 4)), (NEURON, (10, 12), (20, 24)), ("UNKNOWN:1", (30, 34)))
    found = documents(
        (CELL, (0, 4)), (CELL, (0, 4)), (NEURON, (10, 24)), ("UNKNOWN:1", (30, 34)), (NEURON, (0, 4))
    )
    result = evaluate(gold, found, ontology=CELLS)
    assert counts(result) == (2, 2, 1)
    assert (result.precision, result.recall, result.f1) == pytest.approx((1 / 2, 2 / 3, 4 / 7))
    assert result.by_concept.loc[NEURON, ["name", "tp", "fp", "fn"]].tolist() == ["neuron", 0, 2, 1]
    assert result.by_document.loc["a", "tp"] == 2


def test_overlap_pairs_one_to_one_and_needs_a_shared_character():
    gold = documents((CELL, (0, 10)), (CELL, (20, 22), (30, 32)), (CELL, (40, 44)))
    found = documents((CELL, (0, 3)), (CELL, (5, 12)), (CELL, (24, 28)), (CELL, (44, 48)))
    assert counts(evaluate(gold, found, metric="overlap")) == (1, 3, 2)


def test_partial_credit_worked_by_hand():
    # Shared ancestors are neuron (0.65 + 1) and cell (0.65² + 0.65); motor neuron adds 1 to the whole.
    alike = (1.65 + 1.0725) / (1.65 + 1.0725 + 1)
    gold = documents((MOTOR_NEURON, (0, 10)), (MOTOR_NEURON, (20, 30)))
    found = documents((NEURON, (0, 10)), (NEURON, (26, 30)), (MOTOR_NEURON, (40, 44)))
    assert evaluate(gold, found, metric="hierarchy", ontology=CELLS).tp == pytest.approx(alike)
    result = evaluate(gold, found, metric="shared-task", ontology=CELLS)
    assert counts(result) == pytest.approx((1.4 * alike, 3 - 1.4 * alike, 2 - 1.4 * alike))
    assert result.ser == pytest.approx((2 - 1.4 * alike + 1) / 2)
    assert result.by_concept[["tp", "fp", "fn"]].sum().tolist() == pytest.approx(counts(result))


def test_shared_task_drops_unknown_ids_aloud_or_keeps_them():
    gold = documents((CELL, (0, 4)), ("NEW:1", (10, 14)))
    with pytest.warns(ConceptMatchWarning, match="NEW:1"):
        assert evaluate(gold, gold, metric="shared-task", ontology=CELLS).tp == 1
    assert evaluate(gold, gold, metric="shared-task", ontology=CELLS, keep_unknown_ids=True).tp == 2


@pytest.mark.parametrize("name", ["CL", "SO", "GO_MF"])
def test_shared_task_gives_the_official_scores(shared, name):
    corpus, folder = CORPORA["craft-4"], shared / "reference" / "biobert" / name
    official = pd.read_csv(folder / "official-scores.tsv", sep="\t", index_col=0)
    with warnings.catch_warnings(action="ignore", category=ConceptMatchWarning):
        result = evaluate(
            corpus.documents(name, "test"), folder, metric="shared-task", ontology=corpus.ontology(name)
        )
    expected = official.loc[
        "TOTAL", ["SER", "F1-score", "precision", "recall", "ref-count", "prediction-count"]
    ].tolist()
    ours = (
        result.ser,
        result.f1,
        result.precision,
        result.recall,
        result.tp + result.fn,
        result.tp + result.fp,
    )
    assert [round(value, 4) for value in ours] == expected


def test_documents_on_one_side_are_reported():
    gold = documents((CELL, (0, 4))) + documents((CELL, (0, 4)), id="b")
    found = documents((CELL, (0, 4))) + documents((CELL, (0, 4)), id="c")
    with pytest.warns(ConceptMatchWarning) as caught:
        result = evaluate(gold, found)
    assert [str(warning.message)[-2] for warning in caught] == ["b", "c"]
    assert (counts(result), result.only_in_gold, result.only_in_predicted) == ((1, 0, 1), ("b",), ("c",))


def test_sides_that_do_not_belong_together():
    gold = documents(("CL_1", (0, 4)))
    with pytest.raises(ConceptMatchError, match=r"No document is on both sides.*'a'.*'b'"):
        evaluate(gold, documents(id="b"))
    with pytest.raises(ConceptMatchError, match=r"No gold id is in the ontology.*CL_1.*XCL:1"):
        evaluate(gold, gold, ontology=CELLS)
    with pytest.warns(ConceptMatchWarning, match=r"CL_1.*XCL:1"):
        evaluate(gold, documents((CELL, (0, 4))))
    with pytest.warns(ConceptMatchWarning, match="text differs"):
        evaluate(gold, [Document("a", "another text")])
    with pytest.raises(ConceptMatchError, match="needs the ontology"):
        evaluate(gold, gold, metric="hierarchy")
    with pytest.raises(ConceptMatchError, match="strict, overlap"):
        evaluate(gold, gold, metric="loose")


def test_command_scores_files_as_the_function_scores_a_system(run, tmp_path):
    lay_out(tmp_path)
    annotator, gold = Annotator(CELLS, preset="conceptmapper"), SAMPLE.documents("CL")
    rows = [
        json.dumps({"document": d.id, "start": a.start, "end": a.end, "id": a.id})
        for d in gold
        for a in annotator.annotate(d.text)
    ]
    (tmp_path / "found.jsonl").write_text("\n".join(rows))
    arguments = "evaluate", "--gold", "gold", "--predicted", "found.jsonl", "--by", "concept"
    printed, expected = json.loads(run(*arguments, "--json").stdout), evaluate(gold, annotator)
    assert (printed["tp"], printed["fp"], printed["fn"], printed["f1"]) == (*counts(expected), expected.f1)
    assert sum(row["tp"] for row in printed["by_concept"]) == expected.tp > 0
    assert f"{expected.f1:.4f}" in run(*arguments).stdout


@pytest.mark.parametrize(
    ("text", "gold", "settings", "expected"),
    [
        (
            "motor and sensory neurons",
            [(MOTOR_NEURON, (0, 5), (18, 25))],
            {"exclude": ["neuron", "sensory neuron"]},
            [(True, "discontinuous")],
        ),
        ("young neurons", [(NEURON, (0, 13))], {}, [(False, "wrong boundary"), (True, "wrong boundary")]),
        (
            "neurons",
            [(MOTOR_NEURON, (0, 7))],
            {},
            [(False, "ancestor or descendant"), (True, "ancestor or descendant")],
        ),
        ("neurons", [(FIBROBLAST, (0, 7))], {}, [(False, "ambiguous string"), (True, "ambiguous string")]),
        ("a steel rod", [], {"synonyms": "all"}, [(False, "loose synonym")]),
        ("glia", [("XCL:5", (0, 4))], {}, [(True, "loose synonym")]),
        ("perikaryon", [(NEURON, (0, 10))], {}, [(True, "no entry")]),
        ("NEURON", [(NEURON, (0, 6))], {}, [(True, "entry not matched")]),
        ("a prison cell", [], {}, [(False, "not in the gold")]),
    ],
)
def test_error_causes(text, gold, settings, expected):
    document = Document("a", text, documents(*gold)[0].mentions)
    found = Annotator(CELLS, preset="conceptmapper", **settings).annotate(text)
    assert [(error.missed, error.cause) for error in find_errors(CELLS, [document], [found])] == expected


def test_errors_add_up_to_the_strict_counts():
    annotator, gold = Annotator(CELLS, preset="conceptmapper", synonyms="all"), SAMPLE.documents("CL")
    errors = find_errors(CELLS, gold, [annotator.annotate(d.text) for d in gold])
    tp, fp, fn = counts(evaluate(gold, annotator))
    assert (sum(not e.missed for e in errors), sum(e.missed for e in errors)) == (fp, fn)
    assert list(map(sum, zip(*found_by_length(CELLS, gold, errors).values(), strict=True))) == [tp, tp + fn]
