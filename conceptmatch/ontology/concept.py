"""Concepts, as every reader returns them."""

from collections.abc import Iterable
from typing import NamedTuple


class Synonym(NamedTuple):
    text: str
    scope: str
    """`exact`, `narrow`, `broad` or `related`."""


class Concept(NamedTuple):
    id: str
    name: str
    synonyms: tuple[Synonym, ...] = ()
    namespace: str = ""
    parents: tuple[str, ...] = ()
    obsolete: bool = False

    def merged(self, other: "Concept") -> "Concept":
        """This concept together with a second statement of it, whose name becomes a synonym."""
        renamed = (Synonym(other.name, "exact"),) if self.name and other.name not in ("", self.name) else ()
        return Concept(
            self.id,
            self.name or other.name,
            tuple(dict.fromkeys(self.synonyms + renamed + other.synonyms)),
            self.namespace or other.namespace,
            tuple(dict.fromkeys(self.parents + other.parents)),
            self.obsolete or other.obsolete,
        )


class Notes(NamedTuple):
    """What a source says of a concept that lookup does not need."""

    definition: str = ""
    xrefs: tuple[str, ...] = ()
    iri: str = ""
    alt_ids: tuple[str, ...] = ()
    replaced_by: tuple[str, ...] = ()
    links: tuple[tuple[str, str], ...] = ()
    """Its relations other than `is_a`, such as `("part_of", "UBERON:0000955")`."""

    def merged(self, other: "Notes") -> "Notes":
        return Notes._make(
            (own or more) if isinstance(own, str) else tuple(dict.fromkeys((*own, *more)))
            for own, more in zip(self, other, strict=True)
        )


class Details(NamedTuple):
    """What `Ontology.details` tells. Whatever the vocabulary does not state is empty."""

    id: str
    name: str
    definition: str
    xrefs: tuple[str, ...]
    iri: str
    alt_ids: tuple[str, ...]
    replaced_by: tuple[str, ...]


class Release(NamedTuple):
    """What a reader found: concepts in file order, and what the source calls itself."""

    concepts: list[Concept]
    name: str = ""
    version: str = ""
    notes: Iterable[tuple[str, Notes]] = ()
    """By id. It can be pickled and gone through more than once, and may put off its work until then."""
    translation: str = ""
    """The language, if these are only the translated strings of another source's concepts."""
