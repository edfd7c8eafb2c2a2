"""Which taxa are species or lie below one."""

import re

from conceptmatch.ontology import Concept, Ontology

_BINOMIAL = re.compile(r"(?:Candidatus |x )?['\[]?[A-Z][a-z]+\]? (?:x )?[a-z][a-z-]+(?:$|[ .'])").match
_VIRUS = re.compile(r"(?i)(?:virus|viroid|phage)\b").search
_GROUP = re.compile(
    r"(?i)^(?:unclassified|environmental)\b|\b(?:(?:sub|super)?group|complex|clade|cluster|lineage"
    r"|(?:sub)?division|sensu lato|sedis|samples|viruses|phages)$"
).search


def _is_named_as_species(concept: Concept) -> bool:
    name = concept.name
    return " " in name and bool(_BINOMIAL(name) or _VIRUS(name)) and not _GROUP(name)


def species_and_below(ontology: Ontology) -> set[str]:
    """By rank or, in a taxonomy that has none, by the form of the name."""
    ranked = any(concept.kind == "species" for concept in ontology.concepts)
    parents = {parent for concept in ontology.concepts for parent in concept.parents}
    if ranked:
        found = {concept.id for concept in ontology.concepts if concept.kind == "species"}
    else:
        found = {
            c.id
            for c in ontology.concepts
            if _is_named_as_species(c) or (c.id not in parents and " " in c.name and not _GROUP(c.name))
        }
        # Whatever its name, what holds a genus is no species.
        genera = (id for id in parents if id in ontology and ontology[id].name.isalpha())
        found.difference_update(*map(ontology.ancestors, genera))
    return found.union(*map(ontology.descendants, found & parents))
