"""What a release offered keeps working, and what it stored keeps opening.

Nothing in `stored/` is ever rewritten: a new format version adds files beside the old.
"""

import hashlib
import json
from pathlib import Path

import pytest

from benchmarks.corpora import CORPORA
from conceptmatch import Annotator, Ontology, load

STORED = Path(__file__).with_name("stored")
SAMPLE = CORPORA["sample"]
ONTOLOGY = SAMPLE.ontology_path("CL")
SAMPLE_ONTOLOGIES = "CHEBI", "CL", "GO_BP", "GO_CC", "GO_MF", "NCBITaxon", "PR", "SO"
OPEN = {
    "index-1.index": Annotator.load,
    "index-1-skip-any.index": Annotator.load,
    "index-1-any-order.index": Annotator.load,
    "fitted-1.index": Annotator.load,
    "learned-1.csv": lambda path: Annotator(ONTOLOGY, preset="general-1", learned=path),
    "preset-1.toml": lambda path: Annotator(ONTOLOGY, preset=path),
}


def found(annotator):
    """The number of annotations in the sample, and a hash of all that they say."""
    lines = [
        f"{document.id} {a.spans} {a.id} {a.name}|{a.synonym}|{a.scope}|{a.rule}"
        for document in SAMPLE.documents("CL")
        for a in annotator.annotate(document.text)
    ]
    return [len(lines), hashlib.sha256("\n".join(lines).encode()).hexdigest()]


@pytest.mark.parametrize("name", OPEN)
def test_a_stored_file_opens_and_finds_the_same(name):
    expected = json.loads((STORED / "found.json").read_text(encoding="utf-8"))[name]
    assert found(OPEN[name](STORED / name)) == expected


def test_a_stored_index_is_whole():
    annotator = Annotator.load(STORED / "fitted-1.index")
    assert annotator.learned == OPEN["learned-1.csv"](STORED / "learned-1.csv").learned != ()
    assert annotator.settings == Annotator(ONTOLOGY, preset="general-1").settings
    assert annotator.ontology_name == "sample-CL"


def test_the_first_release_s_presets_find_what_they_found():
    """The record was made by that release. The sample's ids are invented, so no preset may choose by them."""
    ontology = Ontology([SAMPLE.ontology_path(name) for name in SAMPLE_ONTOLOGIES])
    expected = json.loads((STORED / "presets-1.json").read_bytes())
    assert {
        preset: found(Annotator(ontology, preset=preset, id_prefix=(), namespace=())) for preset in expected
    } == expected


def test_an_index_with_its_ontology_classifier_corrections_and_cues_is_whole():
    annotator = Annotator.load(STORED / "whole-1.index")
    text = "Heel: quite pale.\nA stiff neck was noted.\nWe saw red spots today.\nNary a bent chin was noted."
    assert [(a.id, a.rule, a.score, a.assertion.negated) for a in annotator.annotate(text)] == [
        ("X:pale-heel", "classifier", pytest.approx(0.8352, abs=1e-3), False),
        ("X:rash", "", None, False),
        ("X:bent-chin", "", pytest.approx(0.8373, abs=1e-3), True),
    ]
    assert annotator.details(annotator.resolve("X:spots"))[:4] == ("X:rash", "rash", "Red skin.", ("Y:1",))
    assert annotator.ontology.ancestors("X:rash") == {"X:rash": 0, "X:sign": 1}
    assert (annotator.ontology_version, len(annotator.learned)) == ("2020-01-01", 136)


def test_the_decisions_that_the_service_stored_are_obeyed():
    terms = {"X:rash": "rash", "X:stiff-neck": "stiff neck"}
    system = load(terms, corrections=STORED / "corrections-1-served.csv")
    assert [(a.text, a.id) for a in system.annotate("A stiff neck, red spots")] == [("red spots", "X:rash")]
