"""Against the real corpus and the Java program's output."""

import json

import pytest

from benchmarks.corpora import CORPORA, ONTOLOGIES
from benchmarks.reference import cli as reference
from conceptmatch import Annotator
from conceptmatch.entries.build import build_entries
from conceptmatch.settings import AnnotatorSettings, presets
from conceptmatch.text import english, porter
from conceptmatch.text.sentences import split_sentences
from tests import plain

CRAFT = CORPORA["craft-2012"]
MIRRORED = [name for name in ONTOLOGIES if name != "NCBITaxon"]


def test_gold_counts_are_the_papers(craft_2012_documents):
    counts = [sum(len(d.mentions) for d in craft_2012_documents(name)) for name in ONTOLOGIES]
    assert counts == [5760, 8354, 4180, 16913, 21287, 8137, 7449, 15594]


@pytest.mark.parametrize("name", MIRRORED)
def test_a_spread_of_java_runs_is_reproduced(shared, craft_2012_documents, name):
    folder, ontology = shared / "reference", CRAFT.ontology(name)
    runs = [row for row in reference.read_table(folder / "conceptmapper/runs.tsv") if row["ontology"] == name]
    sentences = reference.read_sentences(folder)
    for run in runs[::5]:
        overrides = {"synonyms": run["synonyms"], **CRAFT.selection(name, ontology)}
        entries = build_entries(ontology, presets.resolve(AnnotatorSettings, "conceptmapper", overrides))
        assert len(entries) == int(run["entries"])
        assert reference.digest(run, ontology, craft_2012_documents(name), sentences) == run["sha256"], run


@pytest.mark.parametrize("preset", [None, "conceptmapper"])
def test_reported_kinds_of_fault(shared, preset):
    for line in (shared / "cases/matching.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        annotator = Annotator(case["terms"], preset=preset, tokenizer="unicode", **case["params"])
        assert [[a.start, a.end, a.id] for a in annotator.annotate(case["text"])] == case["expect"], case[
            "kind"
        ]


def test_porter_equals_nltk_on_craft_and_its_ontologies(craft_2012_documents):
    texts = [document.text for document in craft_2012_documents("CL")]
    for name in "CL", "GO_BP", "SO", "CHEBI", "PR":
        texts += [
            text for c in CRAFT.ontology(name).concepts for text in (c.name, *(s.text for s in c.synonyms))
        ]
    words = set(plain.TOKEN.findall("\n".join(texts)))
    words = sorted(words | {word.lower() for word in words})
    assert porter.stem_all(words) == [plain.PORTER.stem(word, to_lowercase=False) for word in words]


def test_our_reading_of_the_lemma_table_is_lemminflects(craft_2012_documents):
    import lemminflect

    words = {
        word
        for d in craft_2012_documents("CL")
        for word in d.text.split()
        if word.isalpha() and word.islower()
    }
    for word in words:
        if len(word) > 3 and (lemmas := lemminflect.getAllLemmas(word)):
            first = min(lemma for forms in lemmas.values() for lemma in forms)
            assert english.lemma(word) in (first, english._classical().get(word)), word


def test_the_splitter_agrees_with_the_gold_sentences(shared, craft_2012_documents):
    gold, ours = set(), set()
    sentences = reference.read_sentences(shared / "reference")
    for document in craft_2012_documents("CL"):
        last = max(end for _, end in sentences[document.id])
        gold |= {(document.id, end) for _, end in sentences[document.id]}
        ours |= {(document.id, end) for _, end in split_sentences(document.text) if end <= last}
    assert 2 * len(gold & ours) / (len(gold) + len(ours)) > 0.98
