"""GA4GH phenopackets, schema 2, in their JSON form: what the documents of each patient say of them."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any, NamedTuple

from conceptmatch.annotations import Annotation
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.formats.output.brat import cues
from conceptmatch.formats.output.columns import iri_of
from conceptmatch.formats.output.shape import Result
from conceptmatch.ontology import Ontology
from conceptmatch.version import __version__

Node = dict[str, Any]

_OBO = "http://purl.obolibrary.org/obo/"
# phenopacket-tools wants one colon or underscore in an id.
_CURIE = re.compile(r"[^:_/]+:[^:_/][^:_]*")
_LAST_PART = re.compile(r"[^/#:_=]+$")


class Resource(NamedTuple):
    id: str
    name: str
    url: str
    version: str
    namespacePrefix: str
    iriPrefix: str


class Term(NamedTuple):
    """A concept as a packet names it."""

    curie: str
    name: str
    resource: Resource
    ancestors: frozenset[str]
    """Their ids, without its own."""


class Finding(NamedTuple):
    id: str
    excluded: bool
    description: str


class Notes(NamedTuple):
    """What some documents say."""

    findings: list[tuple[str, list[Finding]]]
    """Each document's patient and findings."""
    terms: dict[str, Term]
    resources: list[Resource]
    """Those of the vocabularies, for a packet with no finding."""


def notes_of(results: Sequence[Result], patient: str | None, ontologies: Sequence[Ontology]) -> Notes:
    """`patient` is the field that names a document's patient. Without one, its id does."""
    firsts = [id for ontology in ontologies for id in islice(ontology, 1)]
    notes = Notes([], {}, [_term(id, "", ontologies).resource for id in firsts])
    for document, found in results:
        subject = dict(document.fields).get(patient, "").strip() if patient else document.id
        if patient and not subject:
            raise ConceptMatchError(f"No patient is named in the field {patient!r} of {document.id}.")
        # The schema has no mark for doubt, and a feature that is not excluded is present.
        stated = [a for a in found if {"uncertain", "hypothetical", "other_person"}.isdisjoint(cues(a))]
        notes.findings.append((subject, [_finding(a, document.id) for a in stated]))
        for a in stated:
            if a.id not in notes.terms:
                notes.terms[a.id] = _term(a.id, a.name, ontologies)
    return notes


def _finding(a: Annotation, document: str) -> Finding:
    said = cues(a)
    remarks = [f"{kind}: {cue}" for kind, cue in said.items()] + [f"source: {a.source}"] * bool(a.source)
    return Finding(
        a.id, "negated" in said, "; ".join([f"{a.text} ({document}, {a.start} to {a.end})", *remarks])
    )


def _term(id: str, name: str, ontologies: Sequence[Ontology]) -> Term:
    ontology = next((ontology for ontology in ontologies if id in ontology), None)
    title, iri = ontology.name if ontology else "", iri_of(id, ontologies)
    curie = ontology.curie(id) if ontology else id
    prefix, _, local = curie.partition(":")
    if not _CURIE.fullmatch(curie):
        # An IRI is shortened at its last separator, and its resource says how to lengthen it again.
        last = _LAST_PART.search(iri)
        local = last[0] if last else re.sub("[:_]", "-", id)
        words = re.findall(r"[A-Za-z][A-Za-z0-9]+", iri.removesuffix(local) if last else title)
        prefix = words[-1] if words else "terms"
    start = iri.removesuffix(local) if iri.endswith(local) else ""
    url = f"{_OBO}{prefix.lower()}.owl" if start.startswith(_OBO) else start
    version = (ontology and ontology.version) or "unknown"
    resource = Resource(prefix.lower(), title or prefix, url, version, prefix, start)
    return Term(
        f"{prefix}:{local}", name, resource, frozenset(ontology.ancestors(id) if ontology else ()) - {id}
    )


def _features(findings: dict[str, Finding], terms: dict[str, Term], conflicts: list[str]) -> list[Finding]:
    """The most specific of what is present, and the most general of what is excluded and implied by none."""
    implied = {above for id, one in findings.items() if not one.excluded for above in terms[id].ancestors}
    denied = {id for id, one in findings.items() if one.excluded}
    excluded = denied - implied
    features = []
    for id, one in findings.items():
        if id in implied or (one.excluded and excluded & terms[id].ancestors):
            continue
        denials = [] if one.excluded else sorted(denied & terms[id].ancestors)
        remarks = [f"conflicts with {findings[ancestor].description}" for ancestor in denials]
        conflicts += (f"{terms[id].name} {remark}" for remark in remarks)
        features.append(one._replace(description="; ".join([one.description, *remarks])))
    return features


def _resources(terms: Iterable[Term]) -> list[Resource]:
    found: dict[str, Resource] = {}
    for term in terms:
        first = found.setdefault(term.resource.namespacePrefix, term.resource)
        if first.iriPrefix != term.resource.iriPrefix:
            raise ConceptMatchError(
                f"In a phenopacket, {first.namespacePrefix}: would stand for both {first.iriPrefix!r} and "
                f"{term.resource.iriPrefix!r}. Give the concepts ids with prefixes, or use one vocabulary."
            )
    return sorted(found.values())


def packets(parts: Iterable[Notes]) -> Iterator[Node]:
    """One for each patient, once all the documents are read."""
    patients: dict[str, dict[str, Finding]] = {}
    terms: dict[str, Term] = {}
    vocabularies: list[Resource] = []
    for notes in parts:
        terms |= notes.terms
        vocabularies = notes.resources
        for patient, findings in notes.findings:
            best = patients.setdefault(patient, {})
            for finding in findings:
                # A finding that is present at one time may be absent at another.
                if finding.excluded < best.setdefault(finding.id, finding).excluded:
                    best[finding.id] = finding
    conflicts: list[str] = []
    chosen = {patient: _features(best, terms, conflicts) for patient, best in patients.items()}
    if conflicts:
        warnings.warn(
            f"In {len(conflicts):,} conflict(s), a finding is present and a more general one is denied. The "
            f"packets keep the finding, and its description names the denial: {'; '.join(conflicts[:3])}.",
            ConceptMatchWarning,
            stacklevel=2,
        )
    created = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    for patient, features in chosen.items():
        # The schema wants a resource even where nothing was found.
        resources = _resources(terms[one.id] for one in features) or dict.fromkeys(vocabularies)
        yield {
            "id": patient,
            "subject": {"id": patient},
            "phenotypicFeatures": [
                {
                    "description": one.description,
                    "type": {"id": terms[one.id].curie, "label": terms[one.id].name},
                }
                | ({"excluded": True} if one.excluded else {})
                for one in features
            ],
            "metaData": {
                "created": created,
                "createdBy": f"conceptmatch {__version__}",
                "resources": [resource._asdict() for resource in resources],
                "phenopacketSchemaVersion": "2.0",
            },
        }
