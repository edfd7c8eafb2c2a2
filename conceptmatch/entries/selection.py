"""Which concepts take part."""

from conceptmatch.entries.ranks import species_and_below
from conceptmatch.errors import unknown
from conceptmatch.ontology import Concept, Ontology, as_ontology
from conceptmatch.settings.parameters import Settings


def select(ontology: Ontology, settings: Settings) -> list[Concept]:
    """The concepts that `namespace`, `id_prefix`, `root` and the exclusions let take part."""
    ontology = as_ontology(ontology, relations=settings.relations)
    concepts = list(ontology.concepts)
    if settings.namespace:
        for namespace in sorted(set(settings.namespace) - set(ontology.namespaces)):
            raise unknown("namespace", namespace, ontology.namespaces)
        concepts = [concept for concept in concepts if concept.namespace in settings.namespace]
    if settings.id_prefix:
        prefixes = tuple(prefix if ":" in prefix else f"{prefix}:" for prefix in settings.id_prefix)
        for prefix in prefixes:
            if not any(id.startswith(prefix) for id in ontology):
                raise unknown("id_prefix", prefix, sorted({id.split(":")[0] for id in ontology if ":" in id}))
        concepts = [concept for concept in concepts if concept.id.startswith(prefixes)]
    if settings.root:
        below = _branches(ontology, settings.root)
        concepts = [concept for concept in concepts if concept.id in below]
    if settings.species_only:
        species = species_and_below(ontology)
        concepts = [concept for concept in concepts if concept.id in species]
    excluded = _branches(ontology, settings.exclude_root) - _branches(ontology, settings.spare_root)
    excluded.update(id if id in ontology else ontology.resolve(id) or id for id in settings.exclude_ids)
    return [concept for concept in concepts if concept.id not in excluded]


def _branches(ontology: Ontology, roots: tuple[str, ...]) -> set[str]:
    return {id for root in roots for id in ontology.branch(root)}
