"""A FHIR CodeSystem, as JSON or XML."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io import markup
from conceptmatch.ontology import iris, languages
from conceptmatch.ontology.concept import Concept, Notes, Release, synonyms_of
from conceptmatch.ontology.readers.inputs import Input

Resource = dict[str, Any]

_KNOWN = {
    "http://snomed.info/sct": ("SNOMED CT", "SNOMEDCT"),
    "http://loinc.org": ("LOINC", "LOINC"),
    "http://www.nlm.nih.gov/research/umls/rxnorm": ("RxNorm", "RXNORM"),
    "http://hl7.org/fhir/sid/icd-10": ("ICD-10", "ICD10"),
    "http://hl7.org/fhir/sid/icd-10-cm": ("ICD-10-CM", "ICD10CM"),
}
_REPEATED = ("concept", "designation", "property")
_MEANINGS = {
    "subsumedBy": "parent",
    "Specializes": "parent",
    "Generalizes": "child",
    "replacedby": "replacedBy",
}


def read_xml(file: Input) -> Release:
    resource: Resource = {"resourceType": "CodeSystem"}
    for element in markup.elements(file.stream, file.name):
        _add(resource, element)
    return from_resource(resource, file)


def _add(resource: Resource, element: markup.Element) -> None:
    """Put an element where JSON would have it."""
    pending = [(resource, element)]
    for holder, node in pending:
        key, value = markup.local_name(node), node.get("value")
        inner: Resource = {}
        if value is None:
            pending += [(inner, child) for child in node]
        if key in _REPEATED:
            holder.setdefault(key, []).append(inner)
        else:
            holder[key] = inner if value is None else value


def from_resource(resource: Resource, file: Input) -> Release:
    if resource["resourceType"] != "CodeSystem":
        raise ConceptMatchError(
            f"{file.name} is a FHIR {resource['resourceType']}, and only a CodeSystem is a vocabulary. "
            "Save the CodeSystem in a file of its own."
        )
    if not resource.get("concept"):
        raise ConceptMatchError(
            f"{file.name} is a CodeSystem that lists no concepts. Give the publisher's own files."
        )
    try:
        return _release(resource, file)
    except (LookupError, TypeError, AttributeError):
        raise ConceptMatchError(
            f'{file.name} is no valid CodeSystem: its "concept" is a list, and each has a "code".'
        ) from None


def _nested(resource: Resource) -> list[tuple[Resource, str]]:
    """Every concept in file order, with the code of the one that holds it."""
    found, pending = [], [(entry, "") for entry in reversed(resource["concept"])]
    while pending:
        entry, holder = pending.pop()
        found.append((entry, holder))
        pending += [(child, _code(entry)) for child in reversed(entry.get("concept") or ())]
    return found


def _code(entry: Resource) -> str:
    if not (code := entry["code"].strip()):
        raise LookupError
    return str(code)


def _strings(entry: Resource, language: str) -> Iterator[tuple[str, str]]:
    """The display and the designations, each with its language."""
    if display := (entry.get("display") or "").strip():
        yield language, display
    for designation in entry.get("designation") or ():
        text, use = designation.get("value", "").strip(), (designation.get("use") or {}).get("code")
        if use == "900000000000003001":  # A fully specified name ends with its semantic tag.
            text = re.sub(r" \([^()]+\)$", "", text)
        if text and use != "definition":
            yield languages.code(designation.get("language", language)), text


def _properties(entry: Resource, meanings: dict[str, str]) -> Iterator[tuple[str, str]]:
    for stated in entry.get("property") or ():
        value = next((value for key, value in stated.items() if key.startswith("value")), "")
        code = stated.get("code", "")
        yield (
            meanings.get(code, code),
            str(value.get("code", "") if isinstance(value, dict) else value).strip(),
        )


def _release(resource: Resource, file: Input) -> Release:
    entries, language = _nested(resource), languages.code(resource.get("language", ""))
    tags = Counter(tag for entry, _ in entries for tag, _ in _strings(entry, language))
    spoken = languages.choose(file.options.language, tags, file.name)
    meanings = _MEANINGS | {
        declared["code"]: declared["uri"].rpartition("#")[2]
        for declared in resource.get("property") or ()
        if "/fhir/concept-properties#" in declared.get("uri", "")
    }
    url = resource.get("url", "").strip()
    title = resource.get("title") or resource.get("name") or ""
    own_prefix = re.sub(r"\W+", "_", resource.get("name") or iris.ontology_name(url) or file.path.stem)
    title, prefix = _KNOWN.get(url, (title.strip(), own_prefix))
    parents: dict[str, dict[str, None]] = {}
    concepts, notes = [], []
    for entry, holder in entries:
        code, stated = _code(entry), list(_properties(entry, meanings))
        above = [holder, *(value for meaning, value in stated if meaning == "parent")]
        parents.setdefault(code, {}).update(dict.fromkeys(filter(None, above)))
        for child in (value for meaning, value in stated if meaning == "child"):
            parents.setdefault(child, {})[code] = None
        name, *others = dict.fromkeys(text for tag, text in _strings(entry, language) if tag in spoken) or [
            ""
        ]
        facts = {(meaning, value.lower()) for meaning, value in stated}
        obsolete = bool(facts & {("inactive", "true"), ("status", "retired"), ("status", "inactive")})
        concepts.append(Concept(code, name, synonyms_of(others), obsolete=obsolete))
        successors = tuple(value for meaning, value in stated if meaning == "replacedBy")
        iri = f"{url}#{quote(code)}" if url and url not in _KNOWN else ""
        notes.append((code, Notes((entry.get("definition") or "").strip(), iri=iri, replaced_by=successors)))
    languages.report_nameless(sum(not c.name and not c.obsolete for c in concepts), max(spoken), file.name)
    concepts = [concept._replace(parents=tuple(parents[concept.id])) for concept in concepts]
    heeded = ("language",) * bool(tags.keys() - spoken)
    return Release(concepts, title, str(resource.get("version", "")), notes, heeded=heeded, prefix=prefix)
