"""OWL in RDF/XML, streamed. Only named classes, their labels, synonyms and named parents are kept."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from conceptmatch.io import markup
from conceptmatch.ontology import iris
from conceptmatch.ontology.concept import Concept, Release, Synonym

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_RDFS = "{http://www.w3.org/2000/01/rdf-schema#}"
_OWL = "{http://www.w3.org/2002/07/owl#}"
_SKOS = "{http://www.w3.org/2004/02/skos/core#}"
_OBO = f"{{{iris.OBO_IN_OWL}}}"
_XML = "{http://www.w3.org/XML/1998/namespace}"

# What each property that matters says of its subject.
_MEANINGS = {f"{_OBO}{name}": scope for name, scope in iris.SCOPES.items()} | {
    f"{_SKOS}altLabel": "exact",
    f"{_SKOS}prefLabel": "preferred",
    f"{_RDFS}label": "label",
    f"{_RDFS}subClassOf": "parent",
    f"{_RDF}type": "type",
    f"{_OBO}hasOBONamespace": "namespace",
    f"{_OWL}deprecated": "deprecated",
    f"{_OWL}versionIRI": "version",
    f"{_OWL}versionInfo": "version info",
}
_CLASSES = {f"{_OWL[1:-1]}Class", f"{_RDFS[1:-1]}Class", f"{_OWL[1:-1]}DeprecatedClass"}

Fact = tuple[str, str]


def read(stream: io.BufferedReader, name: str) -> Release:
    facts: dict[str, list[Fact]] = {}
    abbreviates = re.search(rb"xmlns[^=]*=\s*.&", stream.peek(1).replace(b"\0", b""))
    for node in markup.elements(stream, name):
        if abbreviates:
            _spell_out_namespaces(node)
        for subject, fact in _facts(node, name):
            facts.setdefault(subject, []).append(fact)
    concepts, title, version = [], "", ""
    for subject, known in facts.items():
        types = _values(known, "type")
        if f"{_OWL[1:-1]}Ontology" in types and not title:
            title = iris.ontology_name(subject)
            version = iris.ontology_version([*_values(known, "version", "version info"), ""][0])
        elif _CLASSES.intersection(types) and not subject.startswith(iris.BUILT_IN):
            concepts.append(_concept(subject, known))
    return Release([concept for concept in concepts if concept.name or concept.synonyms], title, version)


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


def _values(facts: list[Fact], *meanings: str) -> list[str]:
    return list(dict.fromkeys(value for wanted in meanings for meaning, value in facts if meaning == wanted))


def _concept(iri: str, facts: list[Fact]) -> Concept:
    name, *others = _values(facts, "label", "preferred") or _values(facts, "foreign")[:1] or [""]
    synonyms = [Synonym(other, "exact") for other in others]
    synonyms += [Synonym(value, meaning) for meaning, value in facts if meaning in iris.SCOPES.values()]
    parents = _values(facts, "parent")
    return Concept(
        iris.to_id(iri),
        name,
        tuple(dict.fromkeys(synonyms)),
        [*_values(facts, "namespace"), ""][0],
        tuple(iris.to_id(parent) for parent in parents if not parent.startswith(iris.BUILT_IN)),
        bool({"true", "1"}.intersection(_values(facts, "deprecated")))
        or f"{iris.OBO_IN_OWL}ObsoleteClass" in parents
        or f"{_OWL[1:-1]}DeprecatedClass" in _values(facts, "type"),
    )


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


def _facts(top: markup.Element, name: str) -> Iterator[tuple[str, Fact]]:
    """RDF/XML alternates nodes and properties, and a node may be described inside another's property."""
    nodes = [top] if isinstance(top.tag, str) else []
    for node in nodes:
        nodes += [nested for child in node for nested in child if isinstance(nested.tag, str)]
        if (subject := _iri(node, "about")) is None:
            continue
        yield subject, ("type", node.tag[1:].replace("}", ""))
        for attribute, literal in node.items():
            if attribute in _MEANINGS:
                yield subject, (_MEANINGS[str(attribute)], str(literal).strip())
        for member in node.iterfind(f"{_OWL}equivalentClass/*/{_OWL}intersectionOf/*"):
            if genus := _iri(member, "about"):
                yield subject, ("parent", genus)
        for child in node:
            if (meaning := _MEANINGS.get(child.tag)) and (value := _value(child, name)):
                language = (child.get(f"{_XML}lang") or "en").lower()
                foreign = meaning in ("label", "preferred") and language.partition("-")[0] != "en"
                yield subject, ("foreign" if foreign else meaning, value)


def _value(element: markup.Element, name: str) -> str | None:
    nested = next(element.iterchildren("*"), None)
    if nested is None or element.get(f"{_RDF}parseType") == "Literal":
        return _iri(element, "resource") or markup.text_of(element, name).strip()
    if nested.tag == f"{_OBO}Synonym":  # As Foundry ontologies were written until 2011.
        return markup.text_of(nested.find(f"{_RDFS}label"), name).strip()
    return _iri(nested, "about")
