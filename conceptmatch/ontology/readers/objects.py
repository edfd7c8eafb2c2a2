"""Ontologies given as Python objects: obonet graphs, data frames and plain mappings."""

import io
from collections.abc import Iterable, Mapping
from typing import Any

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.cells import as_string
from conceptmatch.io.spreadsheets import Table
from conceptmatch.io.tables import delimited_text
from conceptmatch.ontology.concept import Concept, Release, synonyms_of
from conceptmatch.ontology.readers import obo, termlist
from conceptmatch.ontology.readers.inputs import Options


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


def from_frame(frame: Any, options: Options) -> Release:
    """A pandas or polars DataFrame, or a Series, read as the table that it would be saved as."""
    frame = frame if hasattr(frame, "columns") else frame.to_frame()
    if hasattr(frame, "itertuples"):
        frame = frame.reset_index() if any(frame.index.names) else frame
        rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    else:
        rows = frame.iter_rows()
    header = [frame.columns] if any(isinstance(heading, str) for heading in frame.columns) else []
    text = delimited_text([*header, *(map(_cell, row) for row in rows)], "\t")
    table = Table(io.BytesIO(text.encode(errors="replace")), "The DataFrame")
    return termlist.from_table(table, options.columns)


def _cell(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple | set | frozenset):
        items = [as_string(item) for item in value]
        return repr(items if isinstance(value, list | tuple) else sorted(items))
    return as_string(value)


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
        concepts.append(Concept(id, name, synonyms_of(others)))
    return Release(concepts)
