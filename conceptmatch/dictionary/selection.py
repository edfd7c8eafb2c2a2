"""Which concepts take part."""

from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.ontology import Concept, Ontology
from conceptmatch.settings.parameters import Settings


def select(ontology: Ontology, settings: Settings) -> list[Concept]:
    """The concepts that `namespace`, `id_prefix`, `root` and `exclude_ids` let take part."""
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
        for root in settings.root:
            if root not in ontology:
                raise ConceptMatchError(
                    f"The root {root!r} is no concept of {ontology.name or 'the ontology'}."
                )
        below = {id for root in settings.root for id in ontology.descendants(root)}
        concepts = [concept for concept in concepts if concept.id in below]
    excluded = set(settings.exclude_ids)
    return [concept for concept in concepts if concept.id not in excluded]
