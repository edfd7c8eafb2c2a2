"""The clinical terminologies, HGNC and Cellosaurus, as their publishers ship them."""

import random
import warnings
from contextlib import suppress

import pytest

from conceptmatch import Annotator, ConceptMatchError, ConceptMatchWarning, Ontology
from conceptmatch.ontology.sources import files_of
from tests.formats.test_fuzz import damaged
from tests.ontology import releases
from tests.ontology import test_publishers as publishers
from tests.ontology.conftest import strings
from tests.ontology.releases import unpack

pytestmark = pytest.mark.usefixtures("read")  # It makes an error of any warning that is not expected.


def obsolete(ontology):
    return [concept.id for concept in ontology.concepts if concept.obsolete]


def parents(ontology):
    return {concept.id: concept.parents for concept in ontology.concepts if concept.parents}


@pytest.mark.parametrize(
    "start",
    [
        "..",
        "",
        "Snapshot",
        "Snapshot/Terminology",
        releases.DESCRIPTIONS,
        "Snapshot/Terminology/sct2_Concept_Snapshot_INT_20250101.txt",
    ],
)
def test_snomed_from_any_of_its_folders_and_files(tmp_path, start):
    ontology = Ontology((unpack(releases.SNOMED, tmp_path / "release") / start).resolve())
    assert strings(ontology) == {
        "101": ["Gravel color fever", "Pebble fever", "Gravel colour fever"],
        "102": ['"Hot" foot of 5" width'],
        "103": ["Stone fever"],
    }
    assert (ontology.name, ontology.version, ontology.namespaces) == ("SNOMED CT", "20250101", ["disorder"])
    assert (obsolete(ontology), parents(ontology)) == (["103"], {"102": ("101",)})
    assert {ontology.resolve(id) for id in ("103", "SCTID:101", "http://snomed.info/id/101")} == {"101"}
    assert (ontology.details("101").definition, ontology.curie("101")) == ("A fever.", "SNOMEDCT:101")


def test_snomed_in_another_language_in_full_and_incomplete(tmp_path, read):
    folder = unpack(releases.SNOMED, tmp_path / "release")
    assert strings(Ontology(folder, language="de"))["101"] == ["Kieselfieber"]
    full = Ontology(folder / "Full")
    assert (strings(full), obsolete(full)) == ({"101": ["Pebble fever"]}, [])
    assert any("cRefset_Language" in path.name for path in files_of(folder / releases.DESCRIPTIONS))
    alone = releases.SNOMED[releases.DESCRIPTIONS]
    with pytest.warns(ConceptMatchWarning, match="no sct2_Concept file"):
        assert strings(read(alone))["101"] == ["Pebble fever", "Gravel colour fever", "Gravel color fever"]
    with pytest.warns(ConceptMatchWarning, match="no sct2_Concept file"):
        assert "101" in read(alone.replace("Id", "_id").replace("Time", " Time"))
    with pytest.raises(ConceptMatchError, match="spreadsheet rounds"):
        read(alone.replace(releases.SYNONYM, "9E+17"))
    with pytest.raises(ConceptMatchError, match="Name its sct2_Description"):
        read(releases.rf2("definitionStatusId", "101,2020,1,1"))


def test_omop(tmp_path):
    ontology = Ontology(unpack(releases.OMOP, tmp_path))
    assert strings(ontology) == {"101": ["Fever", "Pyrexia; high"], "102": ['"Hot foot'], "103": ['Ague 5"']}
    assert (obsolete(ontology), parents(ontology)) == (["103"], {"102": ("101",)})
    assert (ontology.resolve("103"), ontology.details("101").xrefs) == ("101", ("Toy:F1",))
    assert strings(Ontology(tmp_path / "CONCEPT.csv", language="es"))["101"] == ["Fever", "Fiebre"]
    with pytest.raises(ConceptMatchError, match=r"name CONCEPT\.csv"):
        Ontology(tmp_path / "CONCEPT_SYNONYM.csv")


@pytest.mark.parametrize("start", ["", "LoincTable", "LoincTable/Loinc.csv"])
def test_loinc(tmp_path, start):
    source = unpack(releases.LOINC, tmp_path) / start
    ontology = Ontology(source)
    assert strings(ontology)["1-1"] == ["Pollen count, air", "Pollen ct"]
    assert (obsolete(ontology), ontology.resolve("LOINC:2-2")) == (["2-2"], "1-1")
    assert ontology.branch("LP1-1") == {"LP1-1", "1-1"}
    assert "Pollen" in strings(Ontology(source, columns={"synonyms": "COMPONENT"}))["1-1"]


def test_rxnorm(tmp_path):
    ontology = Ontology(unpack(releases.RXNORM, tmp_path))
    assert strings(ontology)["1"] == ["pebblamine", "PEBBLAMINE BASE", "pebblAMINE"]
    assert (obsolete(ontology), parents(ontology), ontology.resolve("7")) == (["3"], {"101": ("1",)}, "1")
    assert (ontology["2"].namespace, ontology.branch("1", "tradename_of")) == ("BN", {"1", "2"})
    with pytest.raises(ConceptMatchError, match=r"name RXNCONSO\.RRF"):
        Ontology(tmp_path / "rrf/RXNREL.RRF")


def test_joined_terminologies_keep_their_codes_apart(tmp_path):
    snomed, rxnorm = unpack(releases.SNOMED, tmp_path / "a"), unpack(releases.RXNORM, tmp_path / "b")
    joined = Ontology([Ontology(snomed), rxnorm])
    assert (joined["SNOMEDCT:101"].name, joined["RXNORM:101"].name) == (
        "Gravel color fever",
        "pebblamine pill",
    )
    assert (joined.resolve("101"), joined.resolve("103")) == (None, "SNOMEDCT:101")
    assert parents(joined) == {"SNOMEDCT:102": ("SNOMEDCT:101",), "RXNORM:101": ("RXNORM:1",)}
    assert strings(Ontology([snomed, {"102": "warm foot"}]))["102"][-1] == "warm foot"
    unpack(releases.OMOP, tmp_path / "b/rrf")
    with pytest.raises(ConceptMatchError, match="several vocabularies"):
        Ontology(tmp_path / "b")


def test_icd_10_cm(read):
    ontology = read(releases.ORDER)
    assert strings(ontology) == {
        "Z98": ["Pebble fever"],
        "Z98.0XXA": ["Pebble fever, first visit", "Pebble fvr, init"],
    }
    assert (parents(ontology), ontology.resolve("z980xxa")) == ({"Z98.0XXA": ("Z98",)}, "Z98.0XXA")
    assert list(read("Z980    Rash\nZ981    Coma\nZ99     Ague\n")) == ["Z98.0", "Z98.1", "Z99"]
    assert list(read(releases.ORDER.replace("Z98", "001"))) == ["001", "0010XXA"]
    with pytest.raises(ConceptMatchError, match="line 2"):
        read(releases.ORDER[:-40])


def test_claml(read):
    ontology = read(releases.CLAML)
    assert strings(ontology) == {
        "Z90-Z99": ["Fevers"],
        "Z98": ["Pebble fever", "Gravel ague"],
        "Z99": ["Fever of the foot"],
        "Z98.0": ["Pebble fever, With rash"],
    }
    assert (list(ontology.ancestors("Z98.0")), ontology.curie("Z98")) == (
        ["Z98.0", "Z98", "Z90-Z99"],
        "ICD10:Z98",
    )
    found = Annotator(ontology).annotate("Gravel ague, or pebble fever with rash.")
    assert [(a.id, a.scope) for a in found] == [("Z98", "narrow"), ("Z98.0", "name")]


@pytest.mark.parametrize("content", [releases.FHIR, releases.FHIR_XML], ids=["json", "xml"])
def test_fhir(read, content):
    ontology = read(content)
    assert strings(ontology) == {
        "f": ["Fever", "Pyrexia"],
        "p": ["Pebble fever"],
        "g": ["Gravel fever"],
        "a": ["Ague"],
    }
    assert (obsolete(ontology), parents(ontology)) == (["a"], {"p": ("f",), "g": ("p",)})
    assert (ontology.name, ontology.details("p").iri) == ("Fevers", "http://example.org/fevers#p")


def test_fhir_in_another_language_and_other_resources(read):
    with pytest.warns(ConceptMatchWarning, match="2 concept.s. have no name"):
        assert read(releases.FHIR, language="de")["f"].name == "Fieber"
    with pytest.raises(ConceptMatchError, match="is a FHIR ValueSet"):
        read('{"resourceType": "ValueSet"}')
    with pytest.raises(ConceptMatchError, match="lists no concepts"):
        read('{"resourceType": "CodeSystem", "content": "not-present"}')


def test_hgnc_in_both_forms(tmp_path, read):
    for ontology in Ontology(unpack(releases.HGNC, tmp_path / "set")), read(releases.HGNC_CUSTOM):
        assert strings(ontology) == {
            "HGNC:1": ["PEBL1", "pebble 1, long", "PB9", "GRVL", "stone; big", "rock, small", "C9orf9"],
            "HGNC:2": ["OLD1"],
        }
        assert (ontology.name, ontology["HGNC:1"].kind, ontology.namespaces) == ("HGNC", "pseudo", ["9606"])
        assert (obsolete(ontology), ontology.resolve("HGNC:2")) == (["HGNC:2"], "HGNC:1")
    with pytest.warns(ConceptMatchWarning, match="not used.*'panel'"):
        assert strings(read("hgnc_id,symbol,panel\n5,A1BG,liver\n")) == {"HGNC:5": ["A1BG"]}


@pytest.mark.parametrize("content", [releases.CELLOSAURUS, releases.CELLOSAURUS_OBO], ids=["text", "obo"])
def test_cellosaurus(read, content):
    ontology = read(content)
    assert (ontology.name, ontology.version) == ("Cellosaurus", "55.0")
    assert ontology["CVCL_9001"][1:4] == ("PB-1", (("PB1", "exact"), ("Pebble, clone 1", "exact")), "")
    assert (ontology.details("CVCL_9002").xrefs, list(ontology.subsets)) == (
        ("NCBI_TaxID:9606",),
        ["Cancer_cell_line"],
    )
    assert "CVCL_9000" in ontology.ancestors("CVCL_9001", "derived_from")


def test_the_publishers_own_files(shared):
    folder = shared / "samples/vocabularies"
    genes = Ontology(folder / "hgnc_complete_set.special.tsv")
    assert strings(genes)["HGNC:31"][::4] == ["ABCA11P", "ABCA11"]
    assert Ontology(folder / "claml.xml").branch("DEMO") == {"DEMO", "AGE", "GEN"}
    assert len(Ontology(folder / "CodeSystem-v3-ContextControl.json").branch("_ContextControlAdditive")) == 3
    assert ("A23187", "narrow") in Ontology(folder / "desc-samples.xml.gz")["MESH:D000001"].synonyms
    assert "NCIT:C121567" in Ontology(folder / "ncit_25.08d.owl.gz").branch("C134533")
    assert "Harninkontinenz" in strings(Ontology(folder / "hp-de.synonyms.tsv.gz"))["HP:0000020"]
    assert "HP:0000003" not in Ontology(folder / "hp-nl.synonyms.tsv.gz")


TREE = "<TreeNumberList><TreeNumber>C04.1</TreeNumber></TreeNumberList>"
FOLDERS = releases.RELEASES | {"umls": publishers.UMLS, "taxonomy": publishers.DUMP}
FILES = releases.FILES | {
    "ctd": publishers.CTD,
    "gene_info": publishers.GENES,
    "mesh": f"<DescriptorRecordSet>{publishers.mesh_record('Descriptor', 'D2', 'Cyst', TREE)}"
    "</DescriptorRecordSet>",
    "babelon": "translation_language\tsubject_id\tpredicate_id\ttranslation_value\n"
    "en\tHP:1\trdfs:label\tPain\nen\tHP:1\toboInOwl:hasExactSynonym\tAche|Hurt\n",
}


@pytest.mark.parametrize("name", [*FOLDERS, *FILES])
def test_damage_gives_a_result_or_a_message(tmp_path, name):
    files = FOLDERS.get(name) or {"file": FILES[name]}
    source = unpack(files, tmp_path) / ("" if name in FOLDERS else "file")
    read = []
    for seed in range(80):
        path = tmp_path / random.Random(seed).choice(list(files))
        path.write_bytes(damaged(original := path.read_bytes(), seed))
        with suppress(ConceptMatchError), warnings.catch_warnings(action="ignore"):
            ontology = Ontology(source)
            for c in ontology.concepts:
                read += [
                    c.id,
                    c.name,
                    c.namespace,
                    *c.parents,
                    *sum(c.synonyms, ()),
                    *ontology.details(c.id)[:3],
                ]
            assert ontology.resolve("absent:1") is None
        path.write_bytes(original)
    assert read
    assert all(isinstance(string, str) for string in read)
