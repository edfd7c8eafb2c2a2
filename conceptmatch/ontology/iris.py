"""The vocabulary that OWL and OBO Graphs share, and IRIs as ids."""

import re
from collections import Counter
from collections.abc import Iterable

from conceptmatch.settings import SYNONYM_SCOPES

OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
NCIT = "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#"
SCOPES = {f"has{scope.title()}Synonym": scope for scope in SYNONYM_SCOPES}
# Classes that say how the file is built, and name no concept.
BUILT_IN = (OBO_IN_OWL, "http://www.w3.org/2002/07/owl#")

# The Foundry writes PREFIX:local as .../obo/PREFIX_local; EFO, Orphanet and others copy the last part.
_PREFIXED = re.compile(
    r"https?://purl\.obolibrary\.org/obo/(?:([A-Za-z]\w*)_([0-9]+)|([A-Za-z][^\W_]*)_([^/#]+))"
    r"|.*[/#]([A-Za-z]+)_([0-9]+)"
)

_OBO_PURL = "http://purl.obolibrary.org/obo/"
# Where publishers outside the Foundry put their concepts.
_HOMES = {
    "MESH": "http://id.nlm.nih.gov/mesh/",
    "OMIM": "https://omim.org/entry/",
    "NCBIGene": "https://www.ncbi.nlm.nih.gov/gene/",
    "EFO": "http://www.ebi.ac.uk/efo/EFO_",
    "Orphanet": "http://www.orpha.net/ORDO/Orphanet_",
    "AGROVOC": "http://aims.fao.org/aos/agrovoc/c_",
    "HGNC": "http://identifiers.org/hgnc/",
    "SNOMEDCT": "http://snomed.info/id/",
    "LOINC": "https://loinc.org/",
    "OMOP": "https://athena.ohdsi.org/search-terms/terms/",
    **{
        name: f"http://purl.bioontology.org/ontology/{name}/"
        for name in ("RXNORM", "ICD10", "ICD10CM", "ICD10PCS")
    },
}
# Id spaces whose IRIs do not end in PREFIX_number.
_IRREGULAR = {_HOMES["AGROVOC"]: "AGROVOC", _HOMES["Orphanet"]: "Orphanet", NCIT: "NCIT"}
_IRREGULAR_ID = re.compile(f"({'|'.join(map(re.escape, _IRREGULAR))})([A-Za-z]?[0-9a-f]+)").fullmatch
# The Foundry's most used id spaces, which are taken for its own in any source.
_FOUNDRY = re.compile(
    "BFO|BTO|CHEBI|CL|CLO|DOID|ECO|EMAPA|ENVO|FBbt|FOODON|GO|HP|IAO|MA|MAXO|MI|MOD|MONDO|MOP|MP|NCBITaxon|NCIT"
    "|OBA|OBI|PATO|PO|PR|PW|RO|SO|SYMP|UBERON|UO|VO|WBbt|XAO|ZFA|ZP"
).fullmatch
# Relations that files use without declaring them.
_RELATIONS = {
    "BFO:0000050": "part_of",
    "BFO:0000051": "has_part",
    "BFO:0000066": "occurs_in",
    "RO:0000087": "has_role",
    "RO:0002202": "develops_from",
    "RO:0002211": "regulates",
    "RO:0002212": "negatively_regulates",
    "RO:0002213": "positively_regulates",
}


def to_id(iri: str) -> str:
    """`http://purl.obolibrary.org/obo/CL_0000540` is `CL:0000540`. An IRI of no such form is its own id."""
    if irregular := _IRREGULAR_ID(iri):
        return f"{_IRREGULAR[irregular[1]]}:{irregular[2]}"
    match = _PREFIXED.fullmatch(iri)
    return ":".join(filter(None, match.groups())) if match else iri


def shortened(iris: Iterable[str]) -> dict[str, str]:
    """Each IRI's id. Those that would share one keep their whole IRI, but for the Foundry's own."""
    ids = {iri: to_id(iri) for iri in iris}
    # What starts like an IRI that has a short id gets one too, though the rest be no number.
    stems = {iri.rpartition("_")[0]: id.partition(":")[0] for iri, id in ids.items() if id != iri}
    for iri in [iri for iri, id in ids.items() if id == iri]:
        stem, _, local = iri.rpartition("_")
        if stem and stem in stems and local.isalnum():
            ids[iri] = f"{stems[stem]}:{local}"
    claims = Counter(ids.values())
    return {iri: id if claims[id] == 1 or iri.startswith(_OBO_PURL) else iri for iri, id in ids.items()}


def at_home(iri: str) -> str:
    """The inverse of `to_iri` outside the Foundry, or ""."""
    homes = (f"{prefix}:{iri[len(home) :]}" for prefix, home in _HOMES.items() if iri.startswith(home))
    return next((id for id in homes if "/" not in id), "")


def to_iri(id: str, foundry: bool = False) -> str:
    """The IRI that an id stands for, or "" if that is not known. `foundry` says that it is an OBO id."""
    prefix, _, local = id.partition(":")
    if local.startswith("//"):
        return id
    if local and prefix in _HOMES:
        return _HOMES[prefix] + local
    return f"{_OBO_PURL}{prefix}_{local}" if local and (foundry or _FOUNDRY(prefix)) else ""


def relation_name(relation: str, label: str = "") -> str:
    """One spelling, such as `part_of`, for a relation's id, IRI or label."""
    id = to_id(relation)
    name = _RELATIONS.get(id) or (label if label and ":" in id else re.split("[/#]", id)[-1])
    return name if ":" in name else re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", name.strip()).lower()


def ontology_name(iri: str) -> str:
    if f"{iri.rstrip('#')}#" == NCIT:
        return "ncit"
    return re.sub(r"\.(owl|json|obo)$", "", iri.rstrip("/#").rpartition("/")[2])


def ontology_version(iri: str) -> str:
    """The part of a Foundry version IRI that OBO files give as `data-version`."""
    match = re.fullmatch(r"https?://purl\.obolibrary\.org/obo/[^/]+/(.+)/[^/]+", iri)
    return match[1] if match else iri
