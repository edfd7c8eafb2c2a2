"""OBO Graphs JSON."""

from typing import Any

from conceptmatch.errors import ConceptMatchError
from conceptmatch.ontology import iris
from conceptmatch.ontology.concept import Release
from conceptmatch.ontology.readers import rdf
from conceptmatch.ontology.readers.inputs import Input

_IS_A = ("is_a", "subClassOf", "rdfs:subClassOf", f"{rdf.RDFS}subClassOf")
_PREFIXES = {
    "oboInOwl": iris.OBO_IN_OWL,
    "oio": iris.OBO_IN_OWL,
    "IAO": "http://purl.obolibrary.org/obo/IAO_",
}


def from_json(data: Any, file: Input) -> Release:
    try:
        graphs = [data] if "nodes" in data else data["graphs"]
        title = iris.ontology_name(graphs[0].get("id") or "")
        version = iris.ontology_version((graphs[0].get("meta") or {}).get("version") or "")
        statements = rdf.Graph()
        for graph in graphs:
            _add(graph, statements)
        return statements.release(file)._replace(name=title, version=version)
    except (LookupError, TypeError, AttributeError):
        raise ConceptMatchError(
            f'{file.name} is not an ontology: OBO Graphs JSON has "graphs" of "nodes" with "id" and "lbl".'
        ) from None


def _add(graph: dict[str, Any], statements: rdf.Graph) -> None:
    add, nodes, edges = statements.add, graph.get("nodes") or (), graph.get("edges") or ()
    axioms = graph.get("logicalDefinitionAxioms") or ()
    links = [(edge["sub"], edge["pred"], edge["obj"]) for edge in edges]
    for axiom in axioms:
        defined = axiom["definedClassId"]
        links += [(defined, "is_a", genus) for genus in axiom.get("genusIds") or ()]
        links += [
            (defined, r["propertyId"], r["fillerId"]) for r in filter(None, axiom.get("restrictions") or ())
        ]
    children = {subject for subject, relation, _ in links if relation in _IS_A}
    # Where the nodes have types, one without is a synonym type or the like, unless it has a parent.
    untyped = "" if any("type" in node for node in nodes) else "CLASS"
    for node in nodes:
        iri, meta = node["id"], node.get("meta") or {}
        kind = node.get("type", "CLASS" if iri in children else untyped)
        add(iri, "type", f"{rdf.OWL}Class" if kind == "CLASS" else "other")
        add(iri, "label", node.get("lbl") or "")
        add(iri, "definition", (meta.get("definition") or {}).get("val") or "")
        add(iri, "deprecated", "true" * (meta.get("deprecated") is True))
        for synonym in meta.get("synonyms") or ():
            add(iri, iris.SCOPES.get(_local(synonym.get("pred", "")), "related"), synonym.get("val") or "")
        for subset in meta.get("subsets") or ():
            add(iri, "subset", subset)
        for xref in meta.get("xrefs") or ():
            add(iri, "xref", xref.get("val") or "")
        for value in meta.get("basicPropertyValues") or ():
            if meaning := _meaning(value.get("pred", "")):
                add(iri, meaning, value.get("val") or "")
    for subject, relation, target in links:
        if relation not in _IS_A:
            restriction = f"{rdf.BLANK}{relation} {target}"
            if restriction not in statements.facts:
                add(restriction, "property", relation)
                add(restriction, "some", target)
            target = restriction
        add(subject, "parent", target)


def _meaning(predicate: str) -> str | None:
    prefix, _, local = predicate.replace("#", ":").partition(":")
    spellings = predicate, _PREFIXES.get(prefix, "") + local, iris.OBO_IN_OWL + _local(predicate)
    return next(filter(None, map(rdf.MEANINGS.get, spellings)), None)


def _local(predicate: str) -> str:
    return predicate.rpartition("#")[2].rpartition(":")[2]
