"""BioC. Its XML is written from the shape of its JSON."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

from lxml import etree

from conceptmatch.annotations import Annotation
from conceptmatch.documents import Document, Section
from conceptmatch.formats.output.brat import entity_type
from conceptmatch.formats.output.columns import Batch, values_of
from conceptmatch.formats.output.shape import DEFAULT, Result, Shape
from conceptmatch.io import markup
from conceptmatch.io.tables import to_json
from conceptmatch.ontology import Ontology

Node = dict[str, Any]

XML_HEAD = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n<collection>\n'
    '<source>conceptmatch</source><date/><key/><infon key="offsets">code points</infon>\n'
)
XML_TAIL = "</collection>\n"
JSON_HEAD = (
    '{"source": "conceptmatch", "date": "", "key": "", "infons": {"offsets": "code points"}, "documents": [\n'
)
JSON_TAIL = "\n]}\n"


def nodes(results: Sequence[Result], shape: Shape, ontologies: Sequence[Ontology]) -> Iterator[Node]:
    """Each document. What a table would have in further columns is in infons, where it is not empty."""
    columns = Batch(results, ontologies).columns(shape._replace(kept=()))
    further = {name: values_of(column) for name, column in columns.items() if name not in DEFAULT}
    infons = (
        {
            name: cell if isinstance(cell, str) else to_json(cell)
            for name, cell in zip(further, row, strict=True)
            if cell not in ("", None)
        }
        for row in zip(*further.values(), strict=True)
    )
    return (_node(document, list(found), infons) for document, found in results)


def _node(document: Document, annotations: Sequence[Annotation], infons: Iterator[dict[str, str]]) -> Node:
    sections = list(document.sections) or [Section("text", 0, len(document.text))]
    for a in annotations:
        # A passage must hold its annotations, so passages that a match runs across become one.
        first = max(bisect_right(sections, a.start, key=lambda section: section.start) - 1, 0)
        if not sections[first].start <= a.start <= a.end <= sections[first].end:
            last = max(bisect_right(sections, a.end - 1, key=lambda section: section.start) - 1, first)
            start, end = min(sections[first].start, a.start), max(sections[last].end, a.end)
            sections[first : last + 1] = [Section(sections[first].kind, start, end)]
    passages: list[Node] = [
        {"infons": {"type": kind} | _part(document, start), "offset": start, "text": document.text[start:end]}
        | {"sentences": [], "annotations": [], "relations": []}
        for kind, start, end in sections
    ]
    for n, a in enumerate(annotations, 1):
        passages[bisect_right(sections, a.start, key=lambda section: section.start) - 1][
            "annotations"
        ].append(
            {
                "id": str(n),
                "infons": {"type": entity_type(a.id), "identifier": a.id, "name": a.name} | next(infons, {}),
                # The bioc package holds this against all that lies between the first and the last location.
                "text": document.text[a.start : a.end],
                "locations": [{"offset": start, "length": end - start} for start, end in a.spans],
            }
        )
    return {
        "id": document.id,
        "infons": dict(document.fields),
        "passages": passages,
        "annotations": [],
        "relations": [],
    }


def _part(document: Document, offset: int) -> dict[str, str]:
    """The part of an article, such as its methods, under NCBI's name for it."""
    return {"section_type": document.section_at(offset).upper()} if document.parts else {}


def to_xml(document: Node) -> str:
    def add(parent: markup.Element, tag: str, text: object, **attributes: str) -> None:
        etree.SubElement(parent, tag, attributes).text = markup.allowed(str(text))

    root = etree.Element("document")
    add(root, "id", document["id"])
    for key, value in document["infons"].items():
        add(root, "infon", value, key=markup.allowed(key))
    for passage in document["passages"]:
        element = etree.SubElement(root, "passage")
        for key, value in passage["infons"].items():
            add(element, "infon", value, key=key)
        add(element, "offset", passage["offset"])
        add(element, "text", passage["text"])
        for annotation in passage["annotations"]:
            child = etree.SubElement(element, "annotation", id=annotation["id"])
            for key, value in annotation["infons"].items():
                add(child, "infon", value, key=key)
            for location in annotation["locations"]:
                etree.SubElement(child, "location", {key: str(value) for key, value in location.items()})
            add(child, "text", annotation["text"])
    return etree.tostring(root, encoding="unicode", pretty_print=True)
