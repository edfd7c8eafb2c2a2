"""Packets that the validators of phenopacket-tools would accept."""

import json
import random
import re
import warnings

import pytest

from conceptmatch import Annotator, ConceptMatchWarning, Ontology, write_annotations

PARENTS = {"tremor": None, "resting tremor": 0, "pill rolling": 1, "intention tremor": 0, "fever": None}
NAMES = list(PARENTS)


@pytest.fixture
def annotator(tmp_path):
    stanzas = (
        f"[Term]\nid: HP:{k}\nname: {name}\n" + f"is_a: HP:{parent}\n" * (parent is not None)
        for k, (name, parent) in enumerate(PARENTS.items())
    )
    (tmp_path / "hp.obo").write_text("ontology: hp\n" + "".join(stanzas))
    return Annotator(tmp_path / "hp.obo", preset="conceptmapper", case_match="ignore", assertions=True)


def packets(annotator, texts, tmp_path):
    results = [(str(k), found) for k, found in enumerate(annotator.annotate_many(texts))]
    write_annotations(results, tmp_path / "out.jsonl", format="phenopacket", ontology=annotator.ontology)
    return list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))


def features(packet):
    return {f["type"]["label"]: not f.get("excluded") for f in packet["phenotypicFeatures"]}


def test_what_is_redundant_or_uncertain_is_left_out(annotator, tmp_path):
    texts = [
        "Tremor since May. Pill rolling was seen.",
        "No tremor and no resting tremor.",
        "Tremor, but no resting tremor.",
        "Rule out fever. Tremor is unlikely.",
    ]
    assert list(map(features, packets(annotator, texts, tmp_path))) == [
        {"pill rolling": True},
        {"tremor": False},
        {"tremor": True, "resting tremor": False},
        {},
    ]


def test_a_conflict_is_reported_and_the_other_denials_stay(annotator, tmp_path):
    with pytest.warns(ConceptMatchWarning, match="1 conflict.*resting tremor conflicts with tremor"):
        [packet] = packets(annotator, ["No tremor. No intention tremor. A resting tremor."], tmp_path)
    assert features(packet) == {"intention tremor": False, "resting tremor": True}
    assert "conflicts with tremor (0, 3 to 9)" in packet["phenotypicFeatures"][1]["description"]


def test_no_packet_breaks_the_rule_of_ancestry(annotator, tmp_path):
    rng = random.Random(0)
    texts = [" ".join(f"{rng.choice(['No', 'Has'])} {n}." for n in rng.sample(NAMES, 4)) for _ in range(100)]
    with warnings.catch_warnings(action="ignore"):
        found = packets(annotator, texts, tmp_path)
    for packet in found:
        present = {f["type"]["id"]: not f.get("excluded") for f in packet["phenotypicFeatures"]}
        for id in present:
            for above in present.keys() & annotator.ontology.ancestors(id).keys() - {id}:
                assert present[above] and not present[id]


@pytest.mark.parametrize("iri", ["http://example.org/thesaurus/concept7", "http://example.org/agro#c_1a"])
def test_an_iri_becomes_a_curie_that_its_resource_restores(iri, tmp_path):
    [packet] = packets(Annotator(Ontology({iri: "pollen count"})), ["A pollen count."], tmp_path)
    prefix, local = re.split("[:_]", packet["phenotypicFeatures"][0]["type"]["id"])
    [resource] = packet["metaData"]["resources"]
    assert resource["namespacePrefix"] == prefix != "http" and resource["iriPrefix"] + local == iri
