"""What each preset and each rule must score, on the documents to develop on."""

import pytest

from benchmarks.ablation.rules import Tally
from benchmarks.corpora import CORPORA
from conceptmatch import Annotator, evaluate
from conceptmatch.evaluation.ids import resolve_ids

pytestmark = pytest.mark.filterwarnings("ignore::conceptmatch.ConceptMatchWarning")

HPO = "HP-2025-01-16.obo.gz"
# The corpus, the file that stands in for its vocabulary, and the least F1 with no preset named.
FLOORS = {
    ("craft-4", "CL", None): 0.75,
    ("craft-2012", "GO_BP", None): 0.41,
    ("craft-2012", "GO_MF", None): 0.57,
    ("craft-2012", "SO", None): 0.635,
    ("craft-2012", "CHEBI", None): 0.63,
    ("craft-2012", "PR", None): 0.80,
    ("ncbi-disease", "MEDIC", None): 0.70,
    ("bc8", "HPO", HPO): 0.63,
}
# The vocabularies that are quick to build once more.
SMALL = [key for key in FLOORS if key[1] in ("SO", "MEDIC", "HPO")]
# Fewer matches say little of a rule.
ENOUGH = 50


@pytest.fixture(scope="module")
def measured(shared):
    scores, tally = {}, Tally()
    for key in FLOORS:
        corpus, (_, name, stand_in) = CORPORA[key[0]], key
        ontology = corpus.ontology(name, stand_in and shared / "stand-ins" / stand_in)
        gold = resolve_ids(corpus.documents(name), ontology).documents
        parameters = {k: v for k, v in corpus.selection(name, ontology).items() if v} | corpus.conventions
        for preset in [None, "general"] + ["high-precision"] * (key in SMALL):
            annotator = Annotator(ontology, preset=preset, assertions=False, **parameters)
            found = {document.id: annotator.annotate(document.text) for document in gold}
            scores[key, preset] = evaluate(gold, found)
            if preset is None:
                tally.add(gold, found)
    return scores, tally.rows()


@pytest.mark.parametrize("key", FLOORS, ids=lambda key: "-".join(key[:2]))
def test_a_recognised_preset_keeps_its_floor_and_beats_general(measured, key):
    scores, _ = measured
    assert scores[key, None].f1 >= FLOORS[key]
    assert scores[key, None].f1 > scores[key, "general"].f1


def test_high_precision_is_more_precise_than_the_default(measured):
    scores, _ = measured
    for key in SMALL:
        assert scores[key, "high-precision"].precision > scores[key, None].precision, key


def test_every_rule_is_right_six_times_in_ten(measured):
    rules = {row["rule"]: row["precision"] for row in measured[1] if row["matches"] >= ENOUGH}
    assert {"derivations", "any_order", "adjective_forms", "word_synonyms", "abbreviations"} <= rules.keys()
    assert {rule: precision for rule, precision in rules.items() if precision < 0.6} == {}
