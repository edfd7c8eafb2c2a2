"""BioC. Its XML is written from the shape of its JSON."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from lxml import etree

from conceptmatch.annotations import Annotation
from conceptmatch.documents import Document, Section
from conceptmatch.formats.output.brat import entity_type
from conceptmatch.io import markup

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


def _node(document: Document, annotations: Sequence[Annotation]) -> Node:
    sections = list(document.sections) or [Section("text", 0, len(document.text))]
    for a in annotations:
        # A passage must hold its annotations, so passages that a match runs across become one.
        first = max(bisect_right(sections, a.start, key=lambda section: section.start) - 1, 0)
        if not sections[first].start <= a.start <= a.end <= sections[first].end:
            last = max(bisect_right(sections, a.end - 1, key=lambda section: section.start) - 1, first)
            start, end = min(sections[first].start, a.start), max(sections[last].end, a.end)
            sections[first : last + 1] = [Section(sections[first].kind, start, end)]
    passages: list[Node] = [
        {"infons": {"type": kind}, "offset": start, "text": document.text[start:end]}
        | {"sentences": [], "annotations": [], "relations": []}
        for kind, start, end in sections
    ]
    for n, a in enumerate(annotations, 1):
        passages[bisect_right(sections, a.start, key=lambda section: section.start) - 1][
            "annotations"
        ].append(
            {
                "id": str(n),
                "infons": {"type": entity_type(a.id), "identifier": a.id, "name": a.name},
                "text": a.text,
                "locations": [{"offset": start, "length": end - start} for start, end in a.spans],
            }
        )
    return {"id": document.id, "infons": {}, "passages": passages, "annotations": [], "relations": []}


def render_json(document: Document, annotations: Sequence[Annotation]) -> str:
    return json.dumps(_node(document, annotations), ensure_ascii=False)


def render_xml(document: Document, annotations: Sequence[Annotation]) -> str:
    def add(parent: markup.Element, tag: str, text: object, **attributes: str) -> None:
        etree.SubElement(parent, tag, attributes).text = markup.allowed(str(text))

    root = etree.Element("document")
    add(root, "id", document.id)
    for passage in _node(document, annotations)["passages"]:
        element = etree.SubElement(root, "passage")
        add(element, "infon", passage["infons"]["type"], key="type")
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
