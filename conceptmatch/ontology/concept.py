"""Concepts, as every reader returns them."""

from collections.abc import Iterable
from itertools import chain, repeat
from typing import NamedTuple


class Synonym(NamedTuple):
    text: str
    scope: str
    """`exact`, `narrow`, `broad` or `related`."""


def synonyms_of(texts: Iterable[str], scope: str = "exact") -> tuple[Synonym, ...]:
    """Without a call of Python for each, which would double the time of reading a large vocabulary."""
    return tuple(map(tuple.__new__, repeat(Synonym), zip(texts, repeat(scope))))


class Concept(NamedTuple):
    id: str
    name: str
    synonyms: tuple[Synonym, ...] = ()
    namespace: str = ""
    parents: tuple[str, ...] = ()
    obsolete: bool = False
    kind: str = ""
    """A taxon's rank or a gene's type, as NCBI spells them: `species`, `pseudo`."""

    def merged(self, *others: "Concept") -> "Concept":
        """This concept together with further statements of it, whose names become synonyms."""
        name = next((concept.name for concept in (self, *others) if concept.name), "")
        synonyms, parents = list(self.synonyms), list(self.parents)
        for other in others:
            synonyms += [Synonym(other.name, "exact")] * (other.name not in ("", name)) + list(other.synonyms)
            parents += other.parents
        return Concept(
            self.id,
            name,
            tuple(dict.fromkeys(synonyms)),
            next((concept.namespace for concept in (self, *others) if concept.namespace), ""),
            tuple(dict.fromkeys(parents)),
            any(concept.obsolete for concept in (self, *others)),
            next((concept.kind for concept in (self, *others) if concept.kind), ""),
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
    subsets: tuple[str, ...] = ()

    def merged(self, *others: "Notes") -> "Notes":
        return Notes._make(
            next(filter(None, values), "")
            if isinstance(values[0], str)
            else tuple(dict.fromkeys(chain(*values)))
            for values in zip(self, *others, strict=True)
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


class Part(NamedTuple):
    """One of the sources of an `Ontology`."""

    name: str
    """A known terminology's own, or what the file calls itself, or the file's name. An object has none."""
    version: str
    ids: list[str]
    """Its concepts, in file order. One that it states twice stands twice."""
    is_term_list: bool = False
    """Whether it is a table or a word list of the user's."""
    prefix: str = ""
    """What makes CURIEs of its ids, if they are bare codes: `SNOMEDCT`."""
    files_terms: bool = False
    """Whether its synonyms of every scope are terms that it files under their concept, as MeSH does."""


class Release(NamedTuple):
    """What a reader found: concepts in file order, and what the source calls itself."""

    concepts: list[Concept]
    name: str = ""
    version: str = ""
    notes: Iterable[tuple[str, Notes]] = ()
    """By id. It can be pickled, and gone through more than once."""
    translation: str = ""
    """The language, if these are only the translated strings of another source's concepts."""
    relations: tuple[str, ...] = ()
    """Those that its hierarchy follows, if they were chosen already."""
    heeded: tuple[str, ...] = ()
    """Which of the options that only some formats take were applied."""
    parts: tuple[Part, ...] = ()
    """Its sources, if it was an `Ontology` before."""
    is_term_list: bool = False
    prefix: str = ""
    files_terms: bool = False
