"""The vocabulary that OWL and OBO Graphs share, and IRIs as ids."""

import re

from conceptmatch.settings import SYNONYM_SCOPES

OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
SCOPES = {f"has{scope.title()}Synonym": scope for scope in SYNONYM_SCOPES}
# Classes that say how the file is built, and name no concept.
BUILT_IN = (OBO_IN_OWL, "http://www.w3.org/2002/07/owl#")

# The Foundry writes PREFIX:local as .../obo/PREFIX_local; EFO, Orphanet and others copy the last part.
_PREFIXED = re.compile(
    r"https?://purl\.obolibrary\.org/obo/(?:([A-Za-z]\w*)_([0-9]+)|([A-Za-z][^\W_]*)_([^/#]+))"
    r"|.*[/#]([A-Za-z]+)_([0-9]+)"
)


def to_id(iri: str) -> str:
    """`http://purl.obolibrary.org/obo/CL_0000540` is `CL:0000540`. An IRI of no such form is its own id."""
    match = _PREFIXED.fullmatch(iri)
    return ":".join(filter(None, match.groups())) if match else iri


def ontology_name(iri: str) -> str:
    return re.sub(r"\.(owl|json|obo)$", "", iri.rstrip("/#").rpartition("/")[2])


def ontology_version(iri: str) -> str:
    """The part of a Foundry version IRI that OBO files give as `data-version`."""
    match = re.fullmatch(r"https?://purl\.obolibrary\.org/obo/[^/]+/(.+)/[^/]+", iri)
    return match[1] if match else iri
