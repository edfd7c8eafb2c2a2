"""OWL and SKOS in RDF/XML, streamed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from sys import intern
from typing import Any
from urllib.parse import urljoin

from conceptmatch.io import markup
from conceptmatch.ontology import iris
from conceptmatch.ontology.concept import Release
from conceptmatch.ontology.readers import rdf
from conceptmatch.ontology.readers.inputs import Input

_RDF = f"{{{rdf.RDF}}}"
_XML = "{http://www.w3.org/XML/1998/namespace}"
_AXIOM = f"{{{rdf.OWL}}}Axiom"
# As Foundry ontologies were written until 2011: a node that holds only a label.
_WRAPPERS = {f"{{{iris.OBO_IN_OWL}}}{kind}" for kind in ("Synonym", "Definition", "DbXref")}


def read(file: Input) -> Release:
    graph, numbers = rdf.Graph(), count()
    abbreviates = re.search(rb"xmlns[^=]*=\s*.&", file.head.replace(b"\0", b""))
    for node in markup.elements(file.stream, file.name):
        if abbreviates:
            _spell_out_namespaces(node)
        if isinstance(node.tag, str) and node.tag != _AXIOM:
            _describe(node, graph, numbers, file.name)
    return graph.release(file)


def _spell_out_namespaces(node: Any) -> None:
    """Older editors abbreviate IRIs as entities. The parser reads those in all attributes but `xmlns`."""
    dtd = node.getroottree().docinfo.internalDTD
    known = {f"&{entity.name};": entity.content or "" for entity in dtd.entities()} if dtd is not None else {}

    def spelled(tag: str) -> str:
        return re.sub(r"&[^;]+;", lambda match: known.get(match[0], match[0]), tag)

    with suppress(ValueError):  # What is no IRI cannot be one that matters here.
        for element in node.iter("*"):
            element.tag = spelled(element.tag)
            element.attrib.update({spelled(key): value for key, value in element.items() if "&" in key})


def _iri(element: markup.Element, attribute: str) -> str | None:
    value = element.get(_RDF + attribute)
    if value is None and attribute == "about" and (local := element.get(f"{_RDF}ID")):
        value = f"#{local}"
    if value is None or ":" in value:
        return value
    bases = (holder.get(f"{_XML}base") for holder in (element, *element.iterancestors()))
    try:
        return urljoin(next(filter(None, bases), ""), value)
    except ValueError:
        return value


def _plain(tag: Any) -> str:
    return tag[1:].replace("}", "") if isinstance(tag, str) else ""


def _describe(top: markup.Element, graph: rdf.Graph, numbers: Iterator[int], name: str) -> None:
    """RDF/XML alternates nodes and properties, and a node may be described inside another's property."""

    def identity(node: markup.Element, attribute: str) -> str:
        iri = _iri(node, attribute)
        return f"{rdf.BLANK}{node.get(f'{_RDF}nodeID') or next(numbers)}" if iri is None else iri

    outermost = next(top.iterancestors(), top).get(f"{_XML}lang", "")
    nodes = [(top, identity(top, "about"), outermost)]
    for node, subject, language in nodes:
        language = node.get(f"{_XML}lang", language)
        if node.tag != f"{_RDF}Description":
            graph.add(subject, "type", _plain(node.tag))
        for attribute, literal in node.items():
            if meaning := rdf.MEANINGS.get(_plain(attribute)):
                graph.add(subject, meaning, str(literal), language)
        for child in node:
            meaning, kind = rdf.MEANINGS.get(_plain(child.tag)), child.get(f"{_RDF}parseType")
            tag = child.get(f"{_XML}lang", language)
            inner = [] if kind == "Literal" or not len(child) else list(child.iterchildren("*"))
            if inner and inner[0].tag in _WRAPPERS:
                values = [markup.text_of(inner[0].find(f"{{{rdf.RDFS}}}label"), name)]
            elif inner:
                nested = [(n, identity(n, "about"), tag) for n in ([child] if kind == "Resource" else inner)]
                nodes += nested
                values = [iri for _, iri, _ in nested]
            elif not meaning:
                if child.text and subject not in graph.unread:
                    graph.unread[subject] = intern(_plain(child.tag))
                continue
            elif child.get(f"{_RDF}resource") is not None or child.get(f"{_RDF}nodeID"):
                values = [identity(child, "resource")]
            else:
                values = [markup.text_of(child, name)]
            for value in values if meaning else ():
                graph.add(subject, meaning or "", value, tag)
