"""Ontologies given as Python objects: obonet graphs and plain mappings."""

import io
from collections.abc import Iterable, Mapping
from typing import Any

from conceptmatch.errors import ConceptMatchError
from conceptmatch.ontology import obo
from conceptmatch.ontology.concept import Concept, Release, Synonym


def from_graph(graph: Any) -> Release:
    """An obonet graph, whose nodes hold their stanzas' values still escaped."""
    header = dict(graph.graph)
    typedefs = header.pop("typedefs", ())
    stanzas = [_lines(header), *(f"[Typedef]\n{_lines(typedef)}" for typedef in typedefs)]
    for id, data in graph.nodes(data=True):
        edges = [(kind, target) for target, kinds in graph[id].items() for kind in kinds]
        stated = {
            "is_a": [target for kind, target in edges if kind == "is_a"],
            "relationship": [f"{kind} {target}" for kind, target in edges if kind != "is_a"],
        }
        stanzas.append(f"[Term]\nid: {id}\n{_lines(data)}{_lines(stated)}")
    return obo.parse(io.StringIO("".join(stanzas)), "The graph")


def _lines(tags: Mapping[str, Any]) -> str:
    return "".join(
        f"{tag}: {value}".replace("\n", "\\n") + "\n"
        for tag, values in tags.items()
        for value in (values if isinstance(values, list) else [values])
    )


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
