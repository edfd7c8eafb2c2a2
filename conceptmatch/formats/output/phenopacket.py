"""GA4GH phenopackets, schema 2, in their JSON form: what the documents of each patient say of them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any, NamedTuple

from conceptmatch.annotations import Annotation
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.output.brat import cues
from conceptmatch.formats.output.columns import iri_of
from conceptmatch.formats.output.shape import Result
from conceptmatch.ontology import Ontology
from conceptmatch.version import __version__

Node = dict[str, Any]

# Of a concept's mentions, the first of the lowest rank speaks for all.
_PRESENT, _EXCLUDED, _UNCERTAIN = range(3)
_OBO = "http://purl.obolibrary.org/obo/"


class Resource(NamedTuple):
    id: str
    name: str
    url: str
    version: str
    namespacePrefix: str
    iriPrefix: str


class Finding(NamedTuple):
    rank: int
    id: str
    name: str
    description: str


class Notes(NamedTuple):
    """What some documents say."""

    findings: list[tuple[str, list[Finding]]]
    """Each document's patient and findings."""
    resources: dict[str, Resource]


def notes_of(results: Sequence[Result], patient: str | None, ontologies: Sequence[Ontology]) -> Notes:
    """`patient` is the field that names a document's patient. Without one, its id does."""
    firsts = [id for ontology in ontologies for id in islice(ontology, 1)]
    notes = Notes([], {_prefix(id): _resource(id, ontologies) for id in firsts})
    for document, found in results:
        findings = [
            _finding(a, document.id)
            for a in found
            if not (a.assertion and (a.assertion.other_person or a.assertion.hypothetical))
        ]
        subject = dict(document.fields).get(patient, "").strip() if patient else document.id
        if patient and not subject:
            raise ConceptMatchError(f"No patient is named in the field {patient!r} of {document.id}.")
        notes.findings.append((subject, findings))
        for finding in findings:
            if (prefix := _prefix(finding.id)) not in notes.resources:
                notes.resources[prefix] = _resource(finding.id, ontologies)
    return notes


def _finding(a: Annotation, document: str) -> Finding:
    said = cues(a)
    remarks = [f"{kind}: {cue}" for kind, cue in said.items()] + [f"source: {a.source}"] * bool(a.source)
    rank = _EXCLUDED if "negated" in said else _UNCERTAIN if "uncertain" in said else _PRESENT
    return Finding(rank, a.id, a.name, "; ".join([f"{a.text} ({document}, {a.start} to {a.end})", *remarks]))


def _prefix(id: str) -> str:
    return id.partition(":")[0] if ":" in id else ""


def _resource(id: str, ontologies: Sequence[Ontology]) -> Resource:
    prefix, iri = _prefix(id), iri_of(id, ontologies)
    local = id.removeprefix(f"{prefix}:")
    start = iri.removesuffix(local) if iri.endswith(local) else ""
    ontology = next((ontology for ontology in ontologies if id in ontology), None)
    name = (ontology.name if ontology else "") or prefix or "terms"
    url = f"{_OBO}{prefix.lower()}.owl" if start.startswith(_OBO) else start
    return Resource(
        prefix.lower() or name, name, url, (ontology and ontology.version) or "unknown", prefix, start
    )


def packets(parts: Iterable[Notes]) -> Iterator[Node]:
    """One for each patient, once all the documents are read."""
    patients: dict[str, dict[str, Finding]] = {}
    resources: dict[str, Resource] = {}
    for notes in parts:
        resources = notes.resources | resources
        for patient, findings in notes.findings:
            best = patients.setdefault(patient, {})
            for finding in findings:
                if finding.rank < best.setdefault(finding.id, finding).rank:
                    best[finding.id] = finding
    created = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    for patient, best in patients.items():
        # The schema wants a resource even where nothing was found.
        prefixes = sorted({_prefix(id) for id in best} or resources)
        yield {
            "id": patient,
            "subject": {"id": patient},
            "phenotypicFeatures": [
                {"description": finding.description, "type": {"id": finding.id, "label": finding.name}}
                | ({"excluded": True} if finding.rank == _EXCLUDED else {})
                for finding in best.values()
            ],
            "metaData": {
                "created": created,
                "createdBy": f"conceptmatch {__version__}",
                "resources": [resources[prefix]._asdict() for prefix in prefixes],
                "phenopacketSchemaVersion": "2.0",
            },
        }
