"""What a release offered keeps working, and what it stored keeps opening.

Nothing in `stored/` is ever rewritten: a new format version adds files beside the old.
"""

import hashlib
import json
from pathlib import Path

import pytest

from benchmarks.corpora import CORPORA
from conceptmatch import Annotator, Ontology, load
from conceptmatch.settings import AnnotatorSettings

STORED = Path(__file__).with_name("stored")
SAMPLE = CORPORA["sample"]
ONTOLOGY = SAMPLE.ontology_path("CL")
SAMPLE_ONTOLOGIES = "CHEBI", "CL", "GO_BP", "GO_CC", "GO_MF", "NCBITaxon", "PR", "SO"
OPEN = {
    "index-1.index": Annotator.load,
    "index-1-skip-any.index": Annotator.load,
    "index-1-any-order.index": Annotator.load,
    "fitted-1.index": Annotator.load,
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
    assert annotator.learned == Annotator(ONTOLOGY, learned=STORED / "learned-1.csv").learned != ()
    assert [annotator.settings[name] for name in ("stemmer", "common_words", "any_order")] == [
        "plural",
        "wary",
        False,
    ]
    assert annotator.ontology_name == "sample-CL"


def test_a_numbered_preset_opens_and_conceptmapper_finds_what_it_found():
    ontology = Ontology([SAMPLE.ontology_path(name) for name in SAMPLE_ONTOLOGIES])
    expected = json.loads((STORED / "presets-1.json").read_bytes())
    assert all(found(Annotator(ontology, preset=preset))[0] for preset in expected)
    assert found(Annotator(ontology, preset="conceptmapper")) == expected["conceptmapper"]


def test_a_preset_that_names_folded_switches_opens(tmp_path):
    old = 'extends = "hpo-1"\nany_order = false\nswap_of = true\nlist_items = false\ncommon_words = "guard"'
    (tmp_path / "old.toml").write_text(old)
    assert (
        Annotator(ONTOLOGY, preset=tmp_path / "old.toml").settings
        == Annotator(ONTOLOGY, preset="hpo").settings
    )


def test_the_settings_that_tune_stored_stay_exact():
    settings = Annotator(ONTOLOGY, preset=STORED / "results-1/sample-CL/conceptmapper/best-f1.toml").settings
    faithful = Annotator(ONTOLOGY, preset="conceptmapper").settings
    assert {name for name in settings if settings[name] != faithful[name]} <= AnnotatorSettings.grid().keys()


TEXT = "Heel: quite pale.\nA stiff neck was noted.\nWe saw red spots today.\nNary a bent chin was noted."


@pytest.mark.parametrize(
    ("version", "stiff", "lessons", "heel", "chin"),
    [
        (1, [], 136, 0.8352, 0.8373),
        (2, [("X:stiff-neck", "", pytest.approx(0.8793, abs=1e-3), False)], 135, 0.8743, 0.8629),
    ],
)
def test_an_index_with_its_ontology_classifier_corrections_and_cues_is_whole(
    version, stiff, lessons, heel, chin
):
    annotator = Annotator.load(STORED / f"whole-{version}.index")
    assert [(a.id, a.rule, a.score, a.assertion.negated) for a in annotator.annotate(TEXT)] == [
        ("X:pale-heel", "classifier", pytest.approx(heel, abs=1e-3), False),
        *stiff,
        ("X:rash", "", None, False),
        ("X:bent-chin", "", pytest.approx(chin, abs=1e-3), True),
    ]
    assert annotator.details(annotator.resolve("X:spots"))[:4] == ("X:rash", "rash", "Red skin.", ("Y:1",))
    assert annotator.ontology.ancestors("X:rash") == {"X:rash": 0, "X:sign": 1}
    assert (annotator.ontology_version, len(annotator.learned)) == ("2020-01-01", lessons)


def test_a_classifier_opens_beside_its_table():
    annotator = Annotator(Ontology(STORED / "whole-2.index"), learned=STORED / "classifier-2.csv")
    assert annotator.annotate(TEXT)[0].score == pytest.approx(0.8743, abs=1e-3)


def test_an_index_of_genes_still_chooses_by_species():
    annotator = Annotator.load(STORED / "index-2-genes.index")
    found = annotator.annotate_many(["In mice, p53 fell.", "Human p53 and BRCA1/2."])
    assert [[a.id.removeprefix("NCBIGene:") for a in own] for own in found] == [
        ["22059"],
        ["7157", "672", "675"],
    ]


def test_the_decisions_that_the_service_stored_are_obeyed():
    terms = {"X:rash": "rash", "X:stiff-neck": "stiff neck"}
    system = load(terms, corrections=STORED / "corrections-1-served.csv")
    assert [(a.text, a.id) for a in system.annotate("A stiff neck, red spots")] == [("red spots", "X:rash")]
