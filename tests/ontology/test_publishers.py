"""Vocabularies in their publishers' own formats. The records are invented."""

import csv
import gzip
import io
import tarfile

import pytest

from conceptmatch import Annotator, ConceptMatchError, ConceptMatchWarning, Ontology, load
from conceptmatch.cli import commands
from tests.ontology.conftest import strings

CTD = """# The Comparative Toxicogenomics Database
# Report created: Tue Jun 06 2017
# Fields:
# DiseaseName\tDiseaseID\tAltDiseaseIDs\tDefinition\tParentIDs\tTreeNumbers\tSynonyms
#
Neoplasms\tMESH:D1\t\t\t\tC04\t
Colon Cancer\tMESH:D2\tDO:DOID:2|OMIM:114500\t"Big" tumours.\tMESH:D1\tC04.1\tCANCER; COLON|CRC
"""


def mesh_record(kind, ui, name, more):
    stem = "Descriptor" if kind == "Descriptor" else "SupplementalRecord"
    return (
        f"<{kind}Record><{stem}UI>{ui}</{stem}UI><{stem}Name><String>{name}</String></{stem}Name>{more}"
        "<PharmacologicalActionList><PharmacologicalAction><DescriptorReferredTo>"
        "<DescriptorUI>D9</DescriptorUI>"
        "<DescriptorName><String>Other</String></DescriptorName></DescriptorReferredTo></PharmacologicalAction>"
        f'</PharmacologicalActionList><ConceptList><Concept PreferredConceptYN="Y"><ScopeNote>Of {name}.\n'
        f"</ScopeNote><TermList><Term><String>{name}</String></Term><Term><String>{name}s</String></Term>"
        f"</TermList></Concept></ConceptList></{kind}Record>"
    )


def atom(cui, text, source="MSH", language="ENG", preferred=False, suppress="N"):
    status = "P|L1|PF|S1|Y" if preferred else "S|L1|VO|S1|N"
    return f"{cui}|{language}|{status}|A1||||{source}|PT|D1|{text}|0|{suppress}||\n"


UMLS = {
    "MRCONSO.RRF": atom("C0000001", "DM", "NCI")
    + atom("C0000001", "Diabetes", preferred=True)
    + atom("C0000001", "old", suppress="O")
    + atom("C0000001", "Diabète", "MSHFRE", "FRE")
    + atom("C0000002", '"Metformin'),
    "MRSTY.RRF": "C0000001|T047|B2|Disease or Syndrome|AT1||\n"
    "C0000002|T121|A1|Pharmacologic Substance|AT2||\n",
    "MRDEF.RRF": "C0000001|A1|AT3||MSH|Sweet.|N||\n",
    "MRREL.RRF": "C0000001|A1|AUI|PAR|C0000003|A2|AUI||R1||MSH|MSH|||N||\n",
    "MRCUI.RRF": "C0000009|2020AA|SY|||C0000001|Y|\n",
}
DUMP = {
    name: "".join("\t|\t".join(row.split(",")) + "\t|\n" for row in rows)
    for name, rows in {
        "names.dmp": [
            *("1,root,,scientific name", "9606,Homo sapiens L. 1758,,authority"),
            *("9606,human,,genbank common name", "9606,Homo sapiens,,scientific name"),
        ],
        "nodes.dmp": ["1,1,no rank,,8,0", "9606,1,species,HS,5,1"],
        "merged.dmp": ["63221,9606"],
    }.items()
}
GENES = (
    "#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdbXrefs\tchromosome\tmap_location\tdescription\t"
    "type_of_gene\tSymbol_from_nomenclature_authority\tFull_name_from_nomenclature_authority\t"
    "Nomenclature_status\tOther_designations\tModification_date\tFeature_type\n"
    "9606\t7157\tTP53\t-\tLFS1|P53\tMIM:191170|HGNC:HGNC:11998\t17\t17p\ttumor protein p53\tprotein-coding\t"
    "TP53\ttumor protein p53\tO\tantigen NY-CO-13\t20240101\t-\n"
    "9606\t1\tNEWENTRY" + "\t-" * 13 + "\n"
)
SKOS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix : <http://example.org/> .
:all a skos:ConceptScheme ; skos:prefLabel "Foods"@en .
:food a skos:Concept ; skos:prefLabel "food"@en-GB, "aliment"@fr ; skos:narrower :bread ; skos:notation "F1" .
:bread a skos:Concept ; skos:prefLabel "pain"@fr, "bread"@en ; skos:altLabel "miche"@fr ;
  xl:altLabel [ xl:literalForm "loaf"@en ] ; skos:definition "Cuit."@fr, "Baked."@en .
"""
FOOD, BREAD = "http://example.org/food", "http://example.org/bread"


def test_ctd(read):
    resaved = io.StringIO()
    rows = [line.split("\t") for line in CTD.splitlines()]
    csv.writer(resaved, delimiter=";", quoting=csv.QUOTE_ALL).writerows(rows)
    commas = CTD.replace("\t", ",").replace('"Big" tumours.', '"""Big"" tumours."')
    for content in CTD, commas, resaved.getvalue():
        ontology = read(gzip.compress(content.encode()))
        assert strings(ontology)["MESH:D2"] == ["Colon Cancer", "CANCER; COLON", "CRC"]
        assert ontology.ancestors(ontology.resolve("114500")) == {"MESH:D2": 0, "MESH:D1": 1}
        assert ontology.details("D2")[2:4] == ('"Big" tumours.', ("DOID:2", "OMIM:114500"))
    genes = read("# GeneSymbol\tGeneName\tGeneID\tAltGeneIDs\tSynonyms\nTP53\ttumor protein\t7157\t22\tp53\n")
    assert strings(genes) == {genes.resolve("22"): ["TP53", "tumor protein", "p53"]}
    with pytest.raises(ConceptMatchError, match="associations"):
        read("# ChemicalName\tChemicalID\tDiseaseName\tDiseaseID\na\tD1\tb\tD2\n")


def test_medic_as_published(shared):
    ontology = Ontology(next(shared.glob("mirror/*/CTDquerier/*/CTD_diseases.tsv.gz")))
    assert (len(ontology), ontology.resolve("D003110")) == (11_865, "MESH:D003110")


def test_mesh(read):
    tree = "<TreeNumberList><TreeNumber>{}</TreeNumber></TreeNumberList>".format
    mapped = (
        "<HeadingMappedToList><HeadingMappedTo><DescriptorReferredTo><DescriptorUI>*D2</DescriptorUI>"
        "</DescriptorReferredTo></HeadingMappedTo></HeadingMappedToList>"
    )
    records = mesh_record("Descriptor", "D2", "Cyst", tree("C04.1")) + mesh_record(
        "Descriptor", "D1", "Tumor", tree("C04")
    )
    rare = mesh_record("Supplemental", "C1", "Rare cyst", mapped)
    supplement = f"<SupplementalRecordSet>{rare}</SupplementalRecordSet>"
    ontology = Ontology([read(f"<DescriptorRecordSet>{records}</DescriptorRecordSet>"), read(supplement)])
    assert strings(ontology)["MESH:D2"] == ["Cyst", "Cysts"]
    assert list(ontology.descendants(ontology.resolve("C04"))) == ["MESH:D1", "MESH:D2", "MESH:C1"]
    assert ontology.details("D2").definition == "Of Cyst."


def test_umls(read, tmp_path):
    conso, diabetes = UMLS["MRCONSO.RRF"], "UMLS:C0000001"
    assert strings(read(conso)) == {diabetes: ["Diabetes", "DM"], "UMLS:C0000002": ['"Metformin']}
    assert strings(read(conso, sources="nci")) == {diabetes: ["DM"]}
    assert strings(read(conso, language="fr")) == {diabetes: ["Diabète"]}
    with pytest.raises(ConceptMatchError, match=r"needs MRSTY\.RRF"):
        read(conso, semantic_types="T047")
    for name, content in UMLS.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    for wanted in "T047", ["disease or syndrome"]:
        ontology = Ontology(tmp_path, semantic_types=wanted)
        assert list(ontology) == [ontology.resolve("C0000009")]
    assert ontology.details(diabetes)[2:4] == ("Sweet.", ("NCI:D1", "MSH:D1"))
    assert ontology[diabetes][3:5] == ("Disease or Syndrome", ("UMLS:C0000003",))
    assert [a.id for a in load(tmp_path).annotate("diabetes")] == [diabetes]
    for options, message in (
        ({"sources": "MESH"}, "Choose from: MSH, MSHFRE, NCI"),
        ({"semantic_types": "T999"}, r"T047 \(Disease"),
        ({"language": "de"}, "have: en, fr"),
    ):
        with pytest.raises(ConceptMatchError, match=message):
            Ontology(tmp_path, **options)


def test_the_taxonomy(read, tmp_path):
    with pytest.warns(ConceptMatchWarning, match=r"no nodes\.dmp"):
        read(DUMP["names.dmp"])
    with tarfile.open(tmp_path / "taxdump.tar.gz", "w:gz") as archive:
        for name, content in DUMP.items():
            (tmp_path / name).write_text(content)
            archive.add(tmp_path / name, name)
    both = [tmp_path / "nodes.dmp", tmp_path / "names.dmp"]
    for source in tmp_path / "names.dmp", tmp_path, tmp_path / "taxdump.tar.gz", both:
        ontology = Ontology(source)
        assert strings(ontology) == {"NCBITaxon:1": ["root"], "NCBITaxon:9606": ["Homo sapiens", "human"]}
        assert ontology[ontology.resolve("63221")][3:5] == ("species", ("NCBITaxon:1",))


def test_a_release_that_a_spreadsheet_saved_is_refused(read):
    for content in *list(DUMP.values())[:2], UMLS["MRCONSO.RRF"].replace("|", "\t"):
        with pytest.raises(ConceptMatchError, match=r"no names beside its ids.*give the original"):
            read(content.replace("\t", ","))


def test_some_columns_of_gene_info(read):
    table = "tax_id\tOrg_name\tGeneID\tSymbol\tAliases\t\n9606\tHomo sapiens\t7157\tTP53\tLFS1, P53\t\n"
    assert strings(read(table)) == {"NCBIGene:7157": ["TP53", "LFS1", "P53"]}
    assert list(read(table, columns={"id": "Symbol", "name": "Aliases", "ignore": [1, 2, 3]})) == ["TP53"]


@pytest.mark.parametrize(
    "content",
    [
        GENES,
        GENES * 2,
        "Our genes\n\n" + GENES.replace("\t", ";").replace("GeneID", "GENE ID"),
        "\n".join(",".join(line.split("\t")[::-1]) for line in GENES.splitlines()),
        "#Format: " + GENES[1:].replace("\t", " ", 15),
    ],
    ids=["published", "joined", "titled", "reordered", "older"],
)
def test_gene_info(read, content):
    ontology = read(content)
    assert strings(ontology) == {
        "NCBIGene:7157": ["TP53", "LFS1", "P53", "tumor protein p53", "antigen NY-CO-13"]
    }
    assert ontology.details("7157").xrefs == ("MIM:191170", "HGNC:11998")
    assert ontology.namespaces == ["9606"]


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (UMLS["MRCONSO.RRF"][:-20], 5),
        (DUMP["names.dmp"][:-9], 4),
        (GENES[:-12], 3),
        (CTD + "Lung", 8),
        (SKOS[:-9], 7),
    ],
    ids=["umls", "names", "genes", "ctd", "turtle"],
)
def test_a_file_cut_short_is_refused(read, content, line):
    with pytest.raises(ConceptMatchError, match=f"terms(, line {line})?: .*cut short"):
        read(content)


@pytest.mark.parametrize("syntax", ["turtle", "xml", "pretty-xml"])
def test_skos_follows_the_language(read, syntax):
    rdflib = pytest.importorskip("rdflib", reason="needs the rdf extra")
    content = SKOS if syntax == "turtle" else rdflib.Graph().parse(data=SKOS).serialize(format=syntax)
    english, french = read(content), read(content, language="French")
    assert strings(english) == {FOOD: ["food"], BREAD: ["bread", "loaf"]}
    assert strings(french) == {FOOD: ["aliment"], BREAD: ["pain", "miche"]}
    assert [o.details("bread").definition for o in (english, french)] == ["Baked.", "Cuit."]
    assert list(english.descendants(english.resolve("F1"))) == [FOOD, BREAD]
    with pytest.warns(ConceptMatchWarning, match="no names in the language de.*has: en, fr"):
        read(content, language="de")
    with pytest.warns(ConceptMatchWarning, match="was read in the language en"):
        Annotator(english, language="fr")


def test_a_variable_in_turtle_is_refused(read):
    pytest.importorskip("rdflib", reason="needs the rdf extra")
    with pytest.raises(ConceptMatchError, match="not valid Turtle"):
        read(SKOS.replace(":all", "?all"))


def test_the_language_of_a_flag_or_a_preset_chooses_the_names(tmp_path, monkeypatch):
    pytest.importorskip("rdflib", reason="needs the rdf extra")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "food.ttl").write_text(SKOS)
    (tmp_path / "fr.toml").write_text('language = "fr"')
    for flag in "--language=fr", "--preset=fr.toml":
        commands.main(["build", "-d", "food.ttl", flag, "-o", "index"], standalone_mode=False)
        assert [a.text for a in load("index").annotate("bread, miche")] == ["miche"]


def test_owl_synonyms_languages_and_ids(read):
    owl = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2002/07/owl#"
      xmlns:s="http://www.w3.org/2000/01/rdf-schema#" xmlns:obo="http://purl.obolibrary.org/obo/">
    <Class rdf:about="http://a.org#Type_1"><s:label>bread</s:label><obo:IAO_0000118>loaf</obo:IAO_0000118>
      <obo:IAO_0000118 xml:lang="fr">pain</obo:IAO_0000118></Class>
    <Class rdf:about="http://b.org#Type_1" xml:lang="fr"><s:label>chat</s:label></Class>
    <Class rdf:about="http://a.org/X_2"><obo:IAO_0100001 rdf:resource="http://a.org#Type_1"/></Class></rdf:RDF>"""
    with pytest.warns(ConceptMatchWarning, match=r"1 concept\(s\) have no name in the language en"):
        ontology = read(owl)
    assert strings(ontology) == {"http://a.org#Type_1": ["bread", "loaf"], "http://b.org#Type_1": [""]}
    assert ontology.resolve("X:2") == "http://a.org#Type_1"


def test_a_translation_replaces_the_strings_and_keeps_the_rest(read, tmp_path):
    files = {
        "hp.obo": '[Term]\nid: HP:1\nname: Pain\nsynonym: "Ache" EXACT []\ndef: "Hurts." []\nis_a: HP:2\n'
        "[Term]\nid: HP:2\nname: All\n",
        "fr.tsv": "translation_language\tsubject_id\tpredicate_id\ttranslation_value\ttranslation_status\n"
        "fr\tHP:1\trdfs:label\tDouleur\tOFFICIAL\nfr\tHP:1\tIAO:0000115\tFait mal.\tCANDIDATE\n"
        "fr\tHP:2\trdfs:label\tAll\tNOT_TRANSLATED\n",
        "more.tsv": "subject_id\ttranslation_value\nID\tAL oboInOwl:hasExactSynonym@fr\nHP:1\tAlgie\n",
        "own.csv": "id,name\nHP:1,Bobo\n",
    }
    for name, content in files.items():
        read(content, name)
    paths = [tmp_path / name for name in files]
    with pytest.warns(ConceptMatchWarning, match=r"1 concept\(s\) have no name in the language fr"):
        french = Ontology(paths, language="fr")
    assert strings(french) == {"HP:1": ["Douleur", "Algie", "Bobo"], "HP:2": [""]}
    assert (french.details("HP:1").definition, french["HP:1"].parents) == ("Fait mal.", ("HP:2",))
    with pytest.warns(ConceptMatchWarning, match="Choose it with language fr"):
        assert strings(Ontology(paths[:2]))["HP:1"] == ["Pain", "Ache"]
    assert strings(Ontology(paths[1])) == {"HP:1": ["Douleur"]}
