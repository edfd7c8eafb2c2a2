"""Genes, chemicals, species and cell lines with their real vocabularies, on the documents to develop on."""

import json
import re
from functools import cache

import pytest

from benchmarks.corpora import CORPORA
from benchmarks.english.cli import rate, reference
from conceptmatch import Annotator, Ontology, evaluate
from conceptmatch.evaluation.ids import resolve_ids
from conceptmatch.ontology.concept import Release

pytestmark = pytest.mark.filterwarnings("ignore::conceptmatch.ConceptMatchWarning")

HUMAN = "Homo_sapiens.gene_info.gz"
# The files of each corpus's vocabulary, and the least F1 by mention and by document.
FLOORS = {
    "bc2gn": ([HUMAN], 0.69, 0.70),
    "biored-gene": ([HUMAN, "Mus_musculus.gene_info.gz"], 0.63, 0.66),
    "biored-chemical": (["MeSH-chemicals.tsv.gz"], 0.76, 0.70),
    "s800": (["NCBITaxon-2013.obo.gz"], 0.73, 0.84),
    "bioid": (["Cellosaurus-55.tsv.gz"], 0.775, 0.81),
}
CASES = {"genes": "bc2gn", "NCBITaxon": "s800", "Cellosaurus": "bioid"}
BINOMIAL = re.compile("[A-Z][a-z]+ [a-z]+").fullmatch
PIECES = re.compile(r"[a-z]+|\d+").findall


def reachable(ontology, texts):
    """The concepts that these texts have the words for, which take a tenth of the time to build."""
    words = set(PIECES(" ".join(texts).lower()))
    words |= {word[:-1] for word in words} | {word[1:] for word in words}

    def occurs(string):
        pieces = PIECES(string.lower())
        return words.issuperset(pieces[bool(BINOMIAL(string)) :])

    kept = {c.id for c in ontology.concepts if occurs(c.name) or any(occurs(s.text) for s in c.synonyms)}
    waiting = list(kept)
    for id in waiting:
        parents = {parent for parent in ontology[id].parents if parent in ontology} - kept
        kept |= parents
        waiting += parents
    return Ontology(Release([c for c in ontology.concepts if c.id in kept], ontology.name))


@pytest.fixture(scope="module")
def cases(shared):
    return list(map(json.loads, (shared / "cases/names.jsonl").read_text(encoding="utf-8").splitlines()))


@pytest.fixture(scope="module")
def built(shared, cases):
    @cache
    def build(name):
        corpus, ontology = CORPORA[name], Ontology([shared / "stand-ins" / f for f in FLOORS[name][0]])
        gold = resolve_ids(corpus.documents(corpus.ontologies[0]), ontology).documents
        texts = [*(document.text for document in gold), *(case["text"] for case in cases), *reference()]
        # Which cell lines are well known is told from all the others.
        return gold, ontology if name == "bioid" else reachable(ontology, texts)

    @cache
    def annotator(name, preset):
        return build(name)[0], Annotator(build(name)[1], preset=preset)

    return annotator


@pytest.mark.parametrize("name", FLOORS)
def test_a_preset_keeps_its_floors(built, name):
    gold, annotator = built(name, CORPORA[name].preset)
    found = {document.id: annotator.annotate(document.text) for document in gold}
    assert evaluate(gold, found).f1 >= FLOORS[name][1]
    assert evaluate(gold, found, metric="document").f1 >= FLOORS[name][2]


def test_the_reported_names(built, cases):
    for case in cases:
        found = {a.id for a in built(CASES[case["vocabulary"]], None)[1].annotate(case["text"])}
        assert found >= case["present"].keys(), case["text"]
        assert not (found if case["absent"] == "all" else found & case["absent"].keys()), case["text"]


@pytest.mark.parametrize("name", CASES.values())
def test_plain_english_has_few_matches(built, name):
    assert rate(built(name, None)[1], reference())[0] < 7


def test_the_benchmark_of_plain_english(run, tmp_path):
    (tmp_path / "terms.csv").write_text("id,name\nX:1,yam\n")
    (tmp_path / "text.txt").write_text("a yam is here")
    done = run("terms.csv", "--text", "text.txt", module="benchmarks.english")
    assert done.stdout.splitlines()[1] == "terms.csv\t2500.0\tyam (1)"
