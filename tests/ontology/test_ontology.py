"""Ontologies in every format, and the way out to ConceptMapper."""

import gzip
import json
import random
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from lxml import etree

from conceptmatch import Annotator, ConceptMatchError, Ontology
from conceptmatch.ontology import Concept, Synonym

OBO = r"""format-version: 1.4
data-version: releases/2024-01-01
ontology: xo
default-namespace: cells

[Term]
id: XO:1
name: cell

[Term]
id: XO:2 ! a comment
name: β cell {source="x"}
def: "Has [brackets]: and colons." []
synonym: "insulin \"making\" cell" EXACT ABBREVIATION [PMID:1] {source="y"}
synonym: "islet cell" BROAD []
synonym: "B cell" []
is_a: XO:1 ! cell
relationship: part_of XO:3

[Term]
id: XO:3
name: old cell
namespace: other
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""
SYNONYMS = (
    Synonym('insulin "making" cell', "exact"),
    Synonym("islet cell", "broad"),
    Synonym("B cell", "related"),
)
CONCEPTS = [
    Concept("XO:1", "cell", (), "cells"),
    Concept("XO:2", "β cell", SYNONYMS, "cells", ("XO:1",)),
    Concept("XO:3", "old cell", (), "other", (), True),
]
PURL = "http://purl.obolibrary.org/obo/"
OWL = f"""<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [<!ENTITY obo "{PURL}"><!ENTITY owl "http://www.w3.org/2002/07/owl#">]>
<rdf:RDF xml:base="{PURL}xo.owl" xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="&owl;"
  xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:o="http://www.geneontology.org/formats/oboInOwl#">
<owl:Ontology rdf:about=""><owl:versionIRI rdf:resource="&obo;xo/releases/2024-01-01/xo.owl"/></owl:Ontology>
<owl:ObjectProperty rdf:about="&obo;BFO_0000050"><rdfs:label>part of</rdfs:label></owl:ObjectProperty>
<owl:Class rdf:about="XO_1" o:hasOBONamespace="cells"><rdfs:subClassOf rdf:resource="&owl;Thing"/>
  <rdfs:label xml:lang="de">Zelle</rdfs:label><rdfs:label xml:lang="en">cell</rdfs:label></owl:Class>
<owl:Class rdf:about="&obo;XO_2">
  <rdfs:label>β cell</rdfs:label><o:hasOBONamespace>cells</o:hasOBONamespace>
  <o:hasExactSynonym>insulin "making" cell</o:hasExactSynonym>
  <o:hasBroadSynonym>islet cell</o:hasBroadSynonym>
  <o:hasRelatedSynonym>B cell</o:hasRelatedSynonym>
  <rdfs:subClassOf><owl:Class rdf:about="&obo;XO_1"/></rdfs:subClassOf>
  <rdfs:subClassOf><owl:Restriction><owl:onProperty rdf:resource="&obo;BFO_0000050"/>
    <owl:someValuesFrom rdf:resource="&obo;XO_3"/></owl:Restriction>
  </rdfs:subClassOf>
</owl:Class>
<owl:Axiom><owl:annotatedSource rdf:resource="&obo;XO_2"/><rdfs:label>no concept</rdfs:label></owl:Axiom>
<rdf:Description rdf:about="&obo;XO_3"><rdf:type rdf:resource="&owl;Class"/><rdfs:label>old cell</rdfs:label>
  <o:hasOBONamespace>other</o:hasOBONamespace><owl:deprecated>true</owl:deprecated></rdf:Description>
</rdf:RDF>"""
NODES = [
    {
        "id": PURL + c.id.replace(":", "_"),
        "lbl": c.name,
        "type": "CLASS",
        "meta": {
            "deprecated": c.obsolete,
            "synonyms": [{"pred": f"has{s.scope.title()}Synonym", "val": s.text} for s in c.synonyms],
            "basicPropertyValues": [{"pred": "oboInOwl#hasOBONamespace", "val": c.namespace}],
        },
    }
    for c in CONCEPTS
]
EDGES = [
    {"sub": f"{PURL}XO_2", "pred": p, "obj": PURL + o} for p, o in [("is_a", "XO_1"), ("part_of", "XO_3")]
]
GRAPH = {"id": f"{PURL}xo.owl", "meta": {"version": f"{PURL}xo/releases/2024-01-01/xo.owl"}}
JSON = json.dumps({"graphs": [GRAPH | {"nodes": NODES, "edges": EDGES}]}, indent=1)
TABLE = """Our terms;;;;;;;
ID;Label;Synonyms;Broad synonym;related_synonyms;Parent;Namespace;Obsolete
XO:1; cell ;;;;;cells;FALSE
;;;;;;;
XO:2;β cell;"insulin ""making"" cell";islet cell;B cell;XO:1;cells
XO:3;old cell;;;;;other;TRUE
"""
FILES = {"xo.obo": OBO, "xo.owl": OWL, "xo.json": JSON, "xo.csv": TABLE}


def unordered(ontology):
    return {
        c.id: c._replace(synonyms=sorted(c.synonyms), parents=sorted(c.parents)) for c in ontology.concepts
    }


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_concepts_however_it_is_saved(read, tmp_path, name):
    content = FILES[name]
    with zipfile.ZipFile(tmp_path / "packed", "w") as archive:
        archive.writestr(name, content)
    for saved in content, "\ufeff" + content.replace("\n", "\r\n"), gzip.compress(content.encode()):
        assert list(read(saved).concepts) == CONCEPTS
    assert list(Ontology(tmp_path / "packed").concepts) == CONCEPTS
    assert list(read(content.encode("utf-16"), encoding="utf-16").concepts) == CONCEPTS
    ontology = read(content, name)
    assert name == "xo.csv" or ontology.descendants("XO:3", ["part of"]) == {"XO:3": 0, "XO:2": 1}
    assert (ontology.name, ontology.version) == ("xo", "" if name == "xo.csv" else "releases/2024-01-01")


def test_every_format_and_an_index_give_the_same_annotations(read, tmp_path):
    annotators = [
        Annotator(read(content), preset="conceptmapper", synonyms="all") for content in FILES.values()
    ]
    annotators[0].save(tmp_path / "index")
    first, *others = (
        a.annotate("β cells, B cells, old cells.") for a in [*annotators, Annotator.load(tmp_path / "index")]
    )
    assert [a.id for a in first] == ["XO:2", "XO:2"]
    assert others == [first] * 4
    assert list(Ontology(tmp_path / "index").concepts) == CONCEPTS


def test_obo_1_0_tags_and_escapes(read):
    terms = r"""format-version: 1.0
date: 25:05:2007 09:56
[Term]
id: X:1
name: 1\,2-diol\: \{a\} 5! ! comment
exact_synonym: "a\Wb" []
narrow_synonym: "c" []
synonym: "d" [X:1]
"""
    ontology = read(terms)
    synonyms = Synonym("a b", "exact"), Synonym("c", "narrow"), Synonym("d", "related")
    assert ontology["X:1"] == Concept("X:1", "1,2-diol: {a} 5!", synonyms)
    assert ontology.version == "25:05:2007 09:56"


@pytest.mark.parametrize("flavour", ["xml", "pretty-xml", "turtle", "nt"])
def test_owl_as_rdflib_writes_it(read, flavour):
    rdflib = pytest.importorskip("rdflib", reason="needs the test extra")
    written = rdflib.Graph().parse(data=OWL, format="xml").serialize(format=flavour)
    ontology = read(written, f"xo.{flavour}")
    assert unordered(ontology) == unordered(read(OBO))
    assert ontology.ancestors("XO:2", "part_of") == {"XO:2": 0, "XO:3": 1}


def test_an_obonet_graph(read, tmp_path):
    obonet = pytest.importorskip("obonet", reason="needs the test extra")
    expected = read(OBO, "xo.obo")
    assert unordered(Ontology(obonet.read_obo(tmp_path / "xo.obo", ignore_obsolete=False))) == unordered(
        expected
    )


@pytest.mark.parametrize("name", ["CL", "SO"])
def test_obo_agrees_with_obonet_on_craft(shared, tmp_path, name):
    obonet = pytest.importorskip("obonet", reason="needs the test extra")
    (path,) = shared.glob(f"mirror/*/CRAFT/*/concept-annotation/{name}/{name}/{name}.obo.zip")
    with zipfile.ZipFile(path) as archive:
        graph = obonet.read_obo(archive.extract(f"{name}.obo", tmp_path), ignore_obsolete=False)
    ours = Ontology(path)
    nodes = {id: data for id, data in graph.nodes(data=True) if data}
    assert set(ours) == set(nodes)
    for id, data in nodes.items():
        assert ours[id].name == data.get("name", "").replace("\\", "")
        genera = [term for term in data.get("intersection_of", ()) if " " not in term]
        assert set(ours[id].parents) == {*data.get("is_a", ()), *genera}
        assert len(ours[id].synonyms) == len(data.get("synonym", ()))


@pytest.mark.parametrize("pair", ["basic.obo", "nucleus.obo", "obsoletion_example.obo", "ro.owl"])
def test_public_samples_agree_with_their_json(shared, pair):
    path = shared / "samples/obographs" / pair
    ours, theirs = Ontology(path), Ontology(path.with_suffix(".json"))
    assert unordered(ours) == unordered(theirs)
    assert {k: set(v) for k, v in ours.subsets.items()} == {k: set(v) for k, v in theirs.subsets.items()}
    for id in ours:
        one, other = ours.details(id), theirs.details(id)
        assert (one.definition, one.iri, set(one.xrefs)) == (other.definition, other.iri, set(other.xrefs))
        assert ours.resolve(id) == theirs.resolve(id)


def test_term_lists(read):
    listed = read("id\tname\tsynonym\tsynonym\talias\nX:1\t2,3-diol\tt(9;22); b\tc\td\nX:1\te\n")["X:1"]
    assert [listed.name, *(s.text for s in listed.synonyms)] == ["2,3-diol", "t(9;22)", "b", "c", "d", "e"]
    assert [c[:2] for c in read("X:1\tcell\nX:2\tneuron\n").concepts] == [("X:1", "cell"), ("X:2", "neuron")]
    assert read('id, name\n007, "a, b"\n')["007"].name == "a, b"


def test_conceptmapper_matches_variants_only(read):
    tokens = """<synonym><token canonical="United States"><variant base="USA"/></token>
    <token id="X:1" canonical="Britain"><variant base="the UK"/><variant base="Britain"/></token></synonym>"""
    found = Annotator(read(tokens), preset="conceptmapper").annotate("United States, USA, the UK")
    assert [(a.text, a.id) for a in found] == [("USA", "United States"), ("the UK", "X:1")]
    assert found[1].name == "Britain"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "is empty"),
        ("Mast cells are cells.\n", "is not an ontology"),
        ("<!DOCTYPE html><html><p>Not found", "web page"),
        ("Prefix(owl:=<x>)\n", "not as RDF/XML"),
        ("<collection/>", "is not an ontology"),
        ('{"documents": []}', "is not an ontology"),
        (JSON[:300], r"line \d+: this is not valid JSON"),
        (OWL[:900], r"line \d+: this is not well-formed"),
        (OBO[: OBO.index("making")], "line 14"),
        (OBO.replace("id: XO:3\n", ""), "line 20: This term has no id"),
        (gzip.compress(OBO.encode())[:-20], "truncated"),
        (TABLE.replace("XO:3", ""), "line 6: each row needs an id"),
        ("X:1,cell\nX:2,2,3-diol\n", "line 2: 3 cells"),
        (TABLE.encode("utf-16"), "--encoding"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_named(read, content, message):
    with pytest.raises(ConceptMatchError, match=f"terms.*{message}"):
        read(content)


def test_a_foundry_id_is_fetched_once(tmp_path, monkeypatch):
    monkeypatch.setenv("CONCEPTMATCH_OBO_MIRROR", str(tmp_path))
    monkeypatch.setenv("CONCEPTMATCH_CACHE", str(tmp_path / "cache"))
    for id, name, content in ("obo:XO", "xo.obo", OBO), ("obo:yo", "yo.owl", OWL):
        (tmp_path / name).write_bytes(content.encode())
        assert list(Ontology(id).concepts) == CONCEPTS
        (tmp_path / name).unlink()
        assert list(Ontology(id).concepts) == CONCEPTS
    with pytest.raises(ConceptMatchError, match="Check the id obo:zo"):
        Ontology("obo:zo")
    with pytest.raises(ConceptMatchError, match="no OBO Foundry id"):
        Ontology("obo:../xo")


@pytest.mark.parametrize(
    ("body", "promised", "message"),
    [(OBO.encode(), 9999, "broke off"), (b"<html>Log in", 12, "xo.obo.*web page")],
)
def test_a_broken_download_never_enters_the_cache(tmp_path, monkeypatch, body, promised, message):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(promised))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("CONCEPTMATCH_OBO_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("CONCEPTMATCH_CACHE", str(tmp_path))
        with pytest.raises(ConceptMatchError, match=message):
            Ontology("obo:xo")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_export_reads_back(read, run, tmp_path):
    read(OBO, "xo.obo")
    exported = read(run("export", "-d", "xo.obo", "--preset", "conceptmapper", "--namespace", "cells").stdout)
    assert list(exported.concepts) == [Concept("XO:1", "cell"), Concept("XO:2", "β cell", SYNONYMS[:1])]
    assert "also an input" in run("export", "-d", "xo.obo", "-o", "xo.obo", ok=False).stderr


@pytest.mark.parametrize("name", ["CL", "SO"])
def test_export_equals_the_dictionary_that_java_read(shared, run, tmp_path, name):
    from benchmarks.corpora import CORPORA

    def tokens(path):
        return [
            (dict(t.attrib), [v.get("base") for v in t])
            for t in etree.fromstring(gzip.decompress(path.read_bytes()))
        ]

    source = CORPORA["craft-2012"].ontology_path(name)
    run("export", "-d", source, "--preset", "conceptmapper", "--synonyms", "all", "-o", "out.xml.gz")
    assert tokens(tmp_path / "out.xml.gz") == tokens(shared / f"reference/conceptmapper/{name}.all.xml.gz")


def test_the_public_conceptmapper_sample(shared):
    annotator = Annotator(shared / "samples/conceptmapper-dictionary.xml", preset="conceptmapper")
    assert [a.id for a in annotator.annotate("The Big Apple; urinary bladder")] == [
        "New York City",
        "bladder, nos",
    ]


def test_a_definitions_genus_is_a_parent_in_owl_too(tmp_path):
    (tmp_path / "x.owl").write_text(
        """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
          xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:owl="http://www.w3.org/2002/07/owl#">
        <owl:Class rdf:about="http://purl.obolibrary.org/obo/X_2"><rdfs:label>rod</rdfs:label>
          <owl:equivalentClass><owl:Class><owl:intersectionOf rdf:parseType="Collection">
            <rdf:Description rdf:about="http://purl.obolibrary.org/obo/X_1"/><owl:Restriction/>
          </owl:intersectionOf></owl:Class></owl:equivalentClass>
        </owl:Class></rdf:RDF>"""
    )
    assert Ontology(tmp_path / "x.owl")["X:2"].parents == ("X:1",)


def test_obo_remarks_conditions_and_continued_lines(read):
    ontology = read(
        '[Term]\nid: X:1!first\nname: mast \\\ncell\ndef: "A long \\\ndefinition." []\nis_a: X:2! cell\n'
        'is_a: X:3 {gci_relation="part_of", gci_filler="NCBITaxon:7955"} ! b\nis_a: X:4 {source="a"} ! gci_\n'
        'relationship: part_of X:5 {gci_relation="part_of", gci_filler="X:9"}\nrelationship: RO:1 X:6!c\n'
        "\n[Typedef]\nid: RO:1\nname: lies near\n"
    )
    assert ontology["X:1"] == Concept("X:1", "mast cell", parents=("X:2", "X:4"))
    assert ontology.details("X:1").definition == "A long definition."
    assert list(ontology.ancestors("X:1", "lies_near")) == ["X:1", "X:6"]
    with pytest.raises(ConceptMatchError, match=r"Unknown relation 'part_of'.*is_a, lies_near"):
        ontology.ancestors("X:1", "part_of")


def test_obo_gives_the_same_however_its_lines_are_ordered_and_spaced(read):
    chance = random.Random(1)
    stanzas = [
        [
            f"id: X:{n}",
            f"name: β {n}",
            "namespace: a",
            f'synonym: "s {n}" EXACT []',
            "is_a: X:0 ! a",
            "xref: Y:1",
        ]
        for n in range(12_000)  # Enough for several blocks.
    ]
    plain = "".join("\n".join(["[Term]", *lines, "\n"]) for lines in stanzas)
    loose = "".join(
        " [term] \n"
        + "".join(
            line.replace(": ", chance.choice([":", " : ", ":\t"]), 1)
            + chance.choice(["\n", " \n", "\n\n! c\n"])
            for line in chance.sample(lines, len(lines))
        )
        for lines in stanzas[:300]
    )
    first, second = read(plain), read(loose)
    assert len(first) == len(stanzas)
    assert list(second.concepts) == list(first.concepts)[:300]
    assert [second.details(id) for id in second] == [first.details(id) for id in second]
    with pytest.raises(ConceptMatchError, match=f"line {plain.count(chr(10)) + 3}: expected"):
        read(plain + "[Term]\nid: X:a\nnam")
