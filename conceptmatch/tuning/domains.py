"""Telling a vocabulary of phenotypes or of diseases, and its branch that holds them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from conceptmatch.ontology import Concept, Ontology

_PHENOTYPES = "HP:0000118"
# What such vocabularies call the top of their diseases, the narrower first. The second is Orphanet's.
_TOPS = ("human disease", "clinical entity", "disease", "diseases", "disease or disorder", "disorder")
_PREFIXES = frozenset(["MONDO", "DOID", "ORDO", "ORPHA", "ORPHANET", "OMIM", "MIM"])
_NAMES_A_DISEASE = re.compile(
    r"(?i)(?:disease|disorder|syndrome|cancer|infection|itis|[a-z]{3}oma)s?\b"
).search
# An ontology may import as many concepts as it has of its own, so its branch need not be most of it.
_MUCH = 0.25


class Domain(NamedTuple):
    preset: str = ""
    root: str = ""
    """Empty if the branch is unknown, or is nearly everything."""


def recognise(ontology: Ontology, concepts: Sequence[Concept]) -> Domain:
    """What `concepts`, which are those of `ontology` that take part, are about."""
    ids = {concept.id for concept in concepts}

    def share(root: str) -> float:
        return len(ids & ontology.descendants(root).keys()) / len(ids)

    tops = [
        concept for concept in ontology.concepts if concept.name.lower() in _TOPS and not concept.obsolete
    ]
    tops.sort(key=lambda concept: _TOPS.index(concept.name.lower()))
    root, diseases = next(((top.id, part) for top in tops if (part := share(top.id)) >= _MUCH), ("", 0.0))
    if _PHENOTYPES in ontology and share(_PHENOTYPES) >= max(diseases, _MUCH):
        return Domain("hpo", _PHENOTYPES)
    by_id = sum(re.split("[:_]", id)[0].upper() in _PREFIXES for id in ids)
    by_name = sum(bool(_NAMES_A_DISEASE(concept.name)) for concept in concepts)
    if root or 2 * by_id > len(ids) or by_name >= _MUCH * len(ids):
        return Domain("disease", root if diseases < 0.99 else "")
    return Domain()
