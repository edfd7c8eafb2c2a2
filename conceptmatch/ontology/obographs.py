"""OBO Graphs JSON."""

import json
from typing import Any, TextIO

from conceptmatch.errors import ConceptMatchError
from conceptmatch.ontology import iris
from conceptmatch.ontology.concept import Concept, Release, Synonym

_IS_A = ("is_a", "subClassOf", "rdfs:subClassOf", "http://www.w3.org/2000/01/rdf-schema#subClassOf")


def read(stream: TextIO, name: str) -> Release:
    source = stream.read()
    try:
        data = json.loads(source)
    except (ValueError, RecursionError) as error:
        raise ConceptMatchError(
            f"{name}, line {getattr(error, 'lineno', 1)}: this is not valid JSON "
            f"({getattr(error, 'msg', 'too deep or too long')}). Is the file cut short?"
        ) from None
    try:
        graphs = [data] if "nodes" in data else data["graphs"]
        version = (graphs[0].get("meta") or {}).get("version") or ""
        return Release(
            [concept for graph in graphs for concept in _concepts(graph)],
            iris.ontology_name(graphs[0].get("id") or ""),
            iris.ontology_version(version),
        )
    except (LookupError, TypeError, AttributeError):
        raise ConceptMatchError(
            f'{name} is not an ontology: OBO Graphs JSON has "graphs" of "nodes" with an "id" and a "lbl".'
        ) from None


def _concepts(graph: dict[str, Any]) -> list[Concept]:
    parents: dict[str, list[str]] = {}
    for edge in graph.get("edges") or ():
        if edge["pred"] in _IS_A and not edge["obj"].startswith(iris.BUILT_IN):
            parents.setdefault(edge["sub"], []).append(iris.to_id(edge["obj"]))
    for axiom in graph.get("logicalDefinitionAxioms") or ():
        parents.setdefault(axiom["definedClassId"], []).extend(map(iris.to_id, axiom.get("genusIds") or ()))
    nodes, concepts = graph.get("nodes") or (), []
    # Where the nodes have types, one without is a synonym type or the like, unless it has a parent.
    untyped = "" if any("type" in node for node in nodes) else "CLASS"
    for node in nodes:
        meta = node.get("meta") or {}
        synonyms = tuple(
            Synonym(synonym["val"].strip(), iris.SCOPES.get(_local(synonym.get("pred", "")), "related"))
            for synonym in meta.get("synonyms") or ()
            if synonym.get("val")
        )
        name = (node.get("lbl") or "").strip()
        kind = node.get("type", "CLASS" if node["id"] in parents else untyped)
        if kind == "CLASS" and (name or synonyms) and not node["id"].startswith(iris.BUILT_IN):
            values = {
                _local(v.get("pred", "")): v.get("val", "") for v in meta.get("basicPropertyValues") or ()
            }
            namespace, obsolete = values.get("hasOBONamespace", "").strip(), meta.get("deprecated") is True
            above = tuple(dict.fromkeys(parents.get(node["id"], ())))
            concepts.append(Concept(iris.to_id(node["id"]), name, synonyms, namespace, above, obsolete))
    return concepts


def _local(predicate: str) -> str:
    return predicate.rpartition("#")[2].rpartition(":")[2]
