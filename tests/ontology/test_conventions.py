"""What particular publishers mean by what they write in OBO, OWL, MeSH XML and Babelon."""

import pytest

from conceptmatch import Annotator, ConceptMatchError, ConceptMatchWarning, Ontology
from tests.ontology.conftest import strings

OBO, ORDO = "http://purl.obolibrary.org/obo/", "http://www.orpha.net/ORDO/Orphanet_"
NCIT = "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#"


def owl(*classes):
    """Each class is its IRI, its label, and further properties."""
    described = "".join(
        f'<owl:Class rdf:about="{iri}"><rdfs:label>{label}</rdfs:label>{more}</owl:Class>'
        for iri, label, more in classes
    )
    return (
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        'xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:owl="http://www.w3.org/2002/07/owl#" '
        f'xmlns:skos="http://www.w3.org/2004/02/skos/core#" xmlns:t="{OBO}ncbitaxon#" xmlns="{NCIT}">'
        f"{described}</rdf:RDF>"
    )


def under(iri):
    return f'<rdfs:subClassOf rdf:resource="{iri}"/>'


@pytest.mark.parametrize(
    "content",
    [
        "[Term]\nid: NCBITaxon:2\nname: a\nis_a: NCBITaxon:1\n"
        "property_value: has_rank NCBITaxon:species_group\n",
        '[Term]\nid: NCBITaxon:2\nname: a\nsynonym: "b" EXACT []\n'
        "property_value: TAXRANK:1000000 TAXRANK:0000010\n",
        owl((f"{OBO}NCBITaxon_2", "a", f'<t:has_rank rdf:resource="{OBO}NCBITaxon_species_group"/>')),
        "2\t|\ta\t|\t\t|\tscientific name\t|\n",
    ],
    ids=["obo", "taxrank", "owl", "dump"],
)
def test_a_rank_is_the_kind_in_every_form_and_in_an_index(read, tmp_path, content):
    (tmp_path / "nodes.dmp").write_text("2\t|\t1\t|\tspecies group\t|\n")
    Annotator([read(content), {"X:1": "pebble"}]).save(tmp_path / "index")
    assert Ontology(tmp_path / "index")["NCBITaxon:2"].kind == "species group"


def test_a_genes_species_and_type(read):
    gene = read("tax_id\tGeneID\tSymbol\tSynonyms\ttype_of_gene\n10090\t3\tA2mp1\t-\tpseudo\n")["NCBIGene:3"]
    assert (gene.namespace, gene.kind) == ("10090", "pseudo")


def descriptor(ui, numbers, concepts=""):
    tree = "".join(f"<TreeNumber>{number}</TreeNumber>" for number in numbers.split())
    return (
        f"<DescriptorRecord><DescriptorUI>{ui}</DescriptorUI><DescriptorName><String>Of {ui}</String>"
        f"</DescriptorName><TreeNumberList>{tree}</TreeNumberList><ConceptList>{concepts}</ConceptList>"
        "</DescriptorRecord>"
    )


def test_a_tree_number_takes_only_its_own_tree(read):
    records = descriptor("D1", "C01 F03") + descriptor("D2", "C01.100") + descriptor("D3", "F03.100.200")
    mesh = read(f"<DescriptorRecordSet>{records}{descriptor('D4', 'F03.100')}</DescriptorRecordSet>")
    mesh = Ontology([mesh, read("id,name,parents\nMESH:C1,rare,MESH:D2\n")])
    assert mesh.branch("C") == mesh.branch("c01") == {"MESH:D1", "MESH:D2", "MESH:C1"}
    assert (mesh.branch("F03.100"), len(mesh.branch("D1"))) == ({"MESH:D3", "MESH:D4"}, 5)
    with pytest.raises(ConceptMatchError, match="'G' is no concept"):
        mesh.branch("G")


@pytest.mark.parametrize("preset", [None, "conceptmapper"])
def test_mesh_entry_terms_have_scopes_and_all_match(read, preset):
    relations = "".join(
        f'<ConceptRelation RelationName="{name}"><Concept1UI>M0</Concept1UI><Concept2UI>M{k}</Concept2UI>'
        "</ConceptRelation>"
        for k, name in enumerate(("NRW", "BRD", "REL"), 1)
    )
    terms = ["Pebble Fever", "Gravel Fever", "Stone Fever", "Sand Fever"]
    concepts = "".join(
        f'<Concept PreferredConceptYN="{"N" if k else "Y"}"><ConceptUI>M{k}</ConceptUI><ConceptRelationList>'
        f"{relations}</ConceptRelationList><TermList><Term><String>{term}</String></Term></TermList></Concept>"
        for k, term in enumerate(terms)
    )
    mesh = read(f"<DescriptorRecordSet>{descriptor('D1', 'C01', concepts)}</DescriptorRecordSet>")
    found = Annotator(mesh, preset=preset, root="C").annotate(". ".join(terms))
    assert [a.scope for a in found] == ["exact", "narrow", "broad", "related"]


@pytest.mark.parametrize("space", ["", "idspace: efo http://www.ebi.ac.uk/efo/\n"])
def test_efo_has_the_ids_of_its_owl(read, space):
    efo = read(
        f"{space}\n[Term]\nid: efo:EFO_1\nname: a\n\n[Term]\nid: efo:EFO_2\nname: b\nis_a: efo:EFO_1\n\n"
        "[Term]\nid: efo:EFO_3\nis_obsolete: true\nreplaced_by: http://www.ebi.ac.uk/efo/EFO_2\n\n"
        "[Term]\nid: own:part_4\nname: c\n"
    )
    assert (efo.branch("EFO:1"), efo.resolve("efo:EFO_3")) == ({"EFO:1", "EFO:2"}, "EFO:2")
    assert (efo.details("EFO:2").iri, "own:part_4" in efo) == ("http://www.ebi.ac.uk/efo/EFO_2", True)


def test_what_ordo_and_ncit_retired_is_obsolete(read):
    moved = (
        f'<rdfs:subClassOf><owl:Restriction><owl:onProperty rdf:resource="{ORDO}C056"/>'
        f'<owl:someValuesFrom rdf:resource="{ORDO}2"/></owl:Restriction></rdfs:subClassOf>'
    )
    ontology = read(
        owl(
            (f"{ORDO}1", "old", under(f"{ORDO}C044") + moved),
            (f"{ORDO}2", "new", ""),
            (f"{ORDO}3", "below", under(f"{ORDO}1")),
            (f"{NCIT}C1", "retired", "<P310>Retired_Concept</P310>"),
            (f"{NCIT}C2", "live", "<P207>C0000002</P207>"),
        )
    )
    assert [c.id for c in ontology.concepts if not c.obsolete] == ["Orphanet:2", "NCIT:C2"]
    assert (ontology.resolve("ORPHA:1"), ontology.details("C2").xrefs) == ("Orphanet:2", ("UMLS:C0000002",))


def test_a_thesaurus_has_one_style_of_id_and_the_text_of_its_definitions(read):
    text = '<skos:definition><rdf:Description rdf:about="http://x.org/d"><rdf:value>Said.</rdf:value>'
    ontology = read(
        owl(
            ("http://x.org/c_1", "a", f"{text}</rdf:Description></skos:definition>"),
            ("http://x.org/c_9f", "b", '<skos:definition rdf:resource="http://x.org/absent"/>'),
        )
    )
    assert {id: ontology.details(id).definition for id in ontology} == {"c:1": "Said.", "c:9f": ""}


def test_classes_without_a_label_are_counted_unless_only_declared(read):
    with pytest.warns(ConceptMatchWarning, match=r"1 class\(es\).*#Name holds their names"):
        read(
            owl(
                ("http://x.org/a", "a", ""),
                ("http://x.org/b", "", "<Name>b</Name>"),
                ("http://x.org/c", "", ""),
            )
        )


def test_translated_synonyms_are_split_and_the_untranslated_left_out(read):
    start = "subject_id\ttranslation_value\tcomment\nID\tAL oboInOwl:hasExactSynonym@de SPLIT=|\t\n"
    assert strings(read(f"{start}HP:1\ta| b\t\nHP:1\tc\tNOT_TRANSLATED\n")) == {"HP:1": ["", "a", "b"]}
    assert not read(start)


def test_mesh_as_rdf_is_refused_by_name(read):
    with pytest.raises(ConceptMatchError, match="Download MeSH as XML"):
        read("<http://id.nlm.nih.gov/mesh/D1> a <http://id.nlm.nih.gov/mesh/vocab#TopicalDescriptor> .\n")


def test_a_long_chain_of_replacements_is_followed_once(read):
    steps = "".join(
        f"[Term]\nid: X:{k}\nis_obsolete: true\nreplaced_by: X:{k + 1}\n\n" for k in range(20_000)
    )
    ontology = read(f"{steps}[Term]\nid: X:20000\nname: last\n")
    assert set(map(ontology.resolve, ontology)) == {"X:20000"}


def test_a_translation_is_no_part_of_its_own(read, tmp_path):
    (tmp_path / "hp.obo").write_text("[Term]\nid: HP:1\nname: tremor\n")
    (tmp_path / "de.tsv").write_text(
        "subject_id\ttranslation_value\nID\tAL rdfs:label@de\nHP:1\tZittern\nHP:2\tFieber\n"
    )
    joined = Ontology([tmp_path / "hp.obo", tmp_path / "de.tsv"], language="de")
    assert [(part.name, part.ids) for part in joined.parts] == [("hp", ["HP:1", "HP:2"])]
    assert strings(joined) == {"HP:1": ["Zittern"], "HP:2": ["Fieber"]}
