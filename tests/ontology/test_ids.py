"""Ids, details and relations, from a file and from a saved index alike."""

import pickle
from pathlib import Path

import pytest

from conceptmatch import Annotator, ConceptMatchError, ConceptMatchWarning, Ontology
from conceptmatch.io import container

STORED = Path(__file__).parents[1] / "stored"
TERMS = {
    "UBERON:1": "name: brain\nalt_id: UBERON:9\nalt_id: A:7\n"
    'def: "An \\"organ\\"." [A:1]\nxref: FMA:5 "Brain"',
    "UBERON:2": "name: cerebellum\nrelationship: part_of UBERON:1 ! brain\nalt_id: A:7\nalt_id: UBERON:8",
    "UBERON:3": "name: small cerebellum\nsubset: slim\nis_a: UBERON:2",
    "UBERON:4": "is_obsolete: true\nreplaced_by: UBERON:5",
    "UBERON:5": "is_obsolete: true\nreplaced_by: UBERON:9",
    "UBERON:6": "is_obsolete: true\nreplaced_by: UBERON:1\nreplaced_by: UBERON:2",
    "UBERON:8": "is_obsolete: true",
    "B:10": "is_obsolete: true\nreplaced_by: B:10",
    "OMIM:3": "name: other",
    "MESH:D003110": "name: colon cancer\nalt_id: OMIM:114500",
    "D008407": "name: mast cell",
    "7157": "name: TP53",
}
OBO = "".join(f"[Term]\nid: {id}\n{lines}\n\n" for id, lines in TERMS.items())
RESOLVED = {
    "UBERON:1": [
        *("UBERON:1", " uberon:1", "UBERON_1", "1", "UBERON:9", "UBERON:4"),
        *("http://purl.obolibrary.org/obo/UBERON_9", "https://identifiers.org/UBERON:1"),
    ],
    "UBERON:2": ["UBERON:8"],
    "UBERON:6": ["UBERON:6"],
    "B:10": ["B:10"],
    "MESH:D003110": ["D003110", "MSH:D003110", "114500", "http://id.nlm.nih.gov/mesh/2024/D003110"],
    "D008407": ["MESH:D008407"],
    None: ["3", "A:7", "CL:1", "OMIM:7157", "", "-1", "http://example.org/1"],
}


@pytest.fixture(params=["file", "index", "annotator", "pickle", "saved again"])
def ontology(request, read, tmp_path):
    ontology = read(OBO)
    Annotator(ontology, root="UBERON:3").save(path := tmp_path / "x.index")
    if request.param == "saved again":
        Annotator.load(path).save(path)
    return {
        "file": lambda: pickle.loads(pickle.dumps(ontology)),
        "annotator": lambda: Annotator.load(path).ontology,
        "pickle": lambda: pickle.loads(pickle.dumps(Annotator(ontology))).ontology,
    }.get(request.param, lambda: Ontology(path))()


def test_ids_details_and_hierarchy(ontology):
    for primary, spellings in RESOLVED.items():
        assert {id: ontology.resolve(id) for id in spellings} == dict.fromkeys(spellings, primary)
    assert ontology.details("UBERON:9")[:5] == (
        *("UBERON:1", "brain", 'An "organ".', ("FMA:5",), "http://purl.obolibrary.org/obo/UBERON_1"),
    )
    with pytest.raises(ConceptMatchError, match="'X:1' is no concept"):
        ontology.details("X:1")
    assert ontology.subsets == {"slim": ("UBERON:3",)}
    assert list(ontology.descendants("UBERON:1")) == ["UBERON:1"]
    assert ontology.ancestors("UBERON:3", ["is_a", "BFO:0000050"]) == {
        "UBERON:3": 0,
        "UBERON:2": 1,
        "UBERON:1": 2,
    }


def test_relations_decide_what_roots_exclusions_and_ancestors_follow(read, tmp_path):
    def found(source, **parameters):
        return [a.id for a in Annotator(source, **parameters).annotate("brain, cerebellum, TP53")]

    ontology, both = read(OBO), ["is_a", "part_of"]
    assert found(ontology, root="UBERON:9") == ["UBERON:1"]
    assert found(ontology, root="UBERON:1", relations=both) == ["UBERON:1", "UBERON:2"]
    assert found(read(OBO, relations=both), root="UBERON:1") == ["UBERON:1", "UBERON:2"]
    assert found(ontology, exclude_root="UBERON:1") == ["UBERON:2", "7157"]
    assert found(ontology, exclude_root="UBERON:1", relations="is_a,part_of") == ["7157"]
    Annotator(ontology, relations=both).save(tmp_path / "index")
    assert "UBERON:1" in Annotator.load(tmp_path / "index").ontology.ancestors("UBERON:3")
    assert "UBERON:1" in Ontology(tmp_path / "index").ancestors("UBERON:3")
    assert "UBERON:1" not in ontology.ancestors("UBERON:3")


def test_an_index_without_the_section_gives_what_it_holds_and_says_so():
    annotator = Annotator.load(STORED / "index-1.index")
    for opened in annotator, pickle.loads(pickle.dumps(annotator)):
        with pytest.warns(ConceptMatchWarning, match="no hierarchy, definitions"):
            ontology = opened.ontology
        (match,) = opened.annotate("a neuron")
        assert opened.resolve(match.id.partition(":")[2]) == match.id
        assert ontology[match.id].name == opened.details(match.id).name == "neuron"


def test_the_stored_section_opens_and_a_newer_one_only_costs_the_ontology(tmp_path):
    ontology = Ontology(STORED / "index-1-ontology-1.index")
    assert (ontology.resolve("UBERON:4"), ontology.details("UBERON:1").xrefs) == ("UBERON:1", ("FMA:5",))
    assert len(ontology.ancestors("UBERON:3", ["is_a", "part_of"])) == 3
    contents = container.read(STORED / "index-1-ontology-1.index")
    sections = {"ontology": container.Section(99, {}), "unheard of": contents.sections["ontology"]}
    container.write(tmp_path / "index", contents._replace(sections=sections))
    annotator = Annotator.load(tmp_path / "index")
    assert [a.id for a in annotator.annotate("brain")] == ["UBERON:1"]
    with pytest.raises(ConceptMatchError, match=r"format 99.*Upgrade"):
        annotator.resolve("UBERON:1")


def test_parts_tell_which_source_a_concept_came_from_in_an_index_too(tmp_path):
    (tmp_path / "own.csv").write_text("id,name\nA:1,apple\nB:1,pear\n")
    (tmp_path / "b.obo").write_text("ontology: bee\ndata-version: 7\n\n[Term]\nid: B:1\nname: pear\n")
    joined = Ontology([Ontology([tmp_path / "own.csv", tmp_path / "b.obo"]), {"C:1": "plum"}])
    expected = [("own", "", ["A:1", "B:1"], True), ("bee", "7", ["B:1"], False), ("", "", ["C:1"], False)]
    assert [part[:4] for part in joined.parts] == expected
    Annotator(joined).save(tmp_path / "index")
    assert Ontology(tmp_path / "index").parts == joined.parts


def test_the_stored_section_of_version_2_opens_whole():
    ontology = Ontology(STORED / "index-1-ontology-2.index")
    assert [(part.name, part.prefix) for part in ontology.parts] == [
        ("ncbitaxon", ""),
        ("ICD-10-en", "ICD10"),
    ]
    assert (ontology["NCBITaxon:2"].kind, ontology.details("NCBITaxon:3").definition) == (
        "species",
        'A "pebble".',
    )
    assert (ontology.resolve("Z980"), "NCBITaxon:1" in ontology.ancestors("NCBITaxon:2", "lives_on")) == (
        "Z98.0",
        True,
    )
