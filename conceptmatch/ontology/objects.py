"""Ontologies given as Python objects: obonet graphs and plain mappings."""

from collections.abc import Iterable, Mapping
from typing import Any

from conceptmatch.errors import ConceptMatchError
from conceptmatch.ontology.concept import Concept, Release, Synonym
from conceptmatch.ontology.obo import concept_from_tags


def from_graph(graph: Any) -> Release:
    """An obonet graph, whose nodes hold their stanzas' values still escaped."""
    header = graph.graph
    default = header.get("default-namespace", "")
    namespace = default[0] if isinstance(default, list) else default
    concepts = []
    for id, data in graph.nodes(data=True):
        tags = [("id", str(id))]
        for tag, values in data.items():
            tags += [(tag, str(value)) for value in (values if isinstance(values, list) else [values])]
        tags += [("is_a", parent) for parent, kinds in graph[id].items() if "is_a" in kinds]
        concepts.append(concept_from_tags(tags, namespace))
    return Release(concepts, header.get("ontology", ""), header.get("data-version") or header.get("date", ""))


def from_mapping(terms: Mapping[str, str | Iterable[str]]) -> Release:
    """`{id: name}` or `{id: [name, synonym, ...]}`; the synonyms are exact."""
    concepts = []
    for id, value in terms.items():
        names = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        if not all(isinstance(string, str) for string in (id, *names)):
            raise ConceptMatchError(f"Terms are {{id: name or [names]}}, all strings, not {id!r}: {value!r}.")
        if isinstance(value, set | frozenset):
            names.sort()
        name, *others = names or [""]
        concepts.append(Concept(id, name, tuple(Synonym(other, "exact") for other in others)))
    return Release(concepts)
