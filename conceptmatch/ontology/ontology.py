"""A collection of concepts with its hierarchy."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import Any

from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.io.files import ENCODING
from conceptmatch.ontology import iris, sources
from conceptmatch.ontology.concept import Concept, Details, Notes, Release
from conceptmatch.ontology.ids import Resolver
from conceptmatch.runtime.bulk import building

# A path, an `Ontology`, `{id: name or [names]}`, an obonet graph, or a list of these.
Source = Any
Relations = str | Iterable[str]


class Ontology(Mapping[str, Concept]):
    """Concepts by id, in file order, obsolete ones included.

    `source` is a path, an OBO Foundry id such as `obo:cl`, `{id: name or [names]}`, an obonet graph, or a
    list of these. A concept that stands in several sources is merged.
    """

    relations: tuple[str, ...] = ("is_a",)
    """What `ancestors` and `descendants` follow unless told otherwise."""
    _unread_notes: tuple[Iterable[tuple[str, Notes]], ...] = ()

    def __init__(
        self,
        source: Source,
        *,
        encoding: str = ENCODING,
        language: str | None = None,
        relations: Relations = (),
    ) -> None:
        parts = source if isinstance(source, list | tuple) and not isinstance(source, Release) else [source]
        self._concepts: dict[str, Concept] = {}
        with building():
            releases = [_release(part, encoding) for part in parts]
            for release in releases:
                for concept in release.concepts:
                    earlier = self._concepts.get(concept.id)
                    self._concepts[concept.id] = earlier.merged(concept) if earlier else concept
        self.name = " + ".join(release.name for release in releases if release.name)
        self.version = " + ".join(release.version for release in releases if release.version)
        self._unread_notes = tuple(release.notes for release in releases)
        self.relations = self._checked(relations)

    def __getitem__(self, id: str) -> Concept:
        return self._concepts[id]

    def __contains__(self, id: object) -> bool:
        return id in self._concepts

    def __iter__(self) -> Iterator[str]:
        return iter(self._concepts)

    def __len__(self) -> int:
        return len(self._concepts)

    def __repr__(self) -> str:
        return f"<Ontology {' '.join(filter(None, (self.name, self.version)))}: {len(self):,} concepts>"

    @property
    def concepts(self) -> Iterable[Concept]:
        return self._concepts.values()

    @property
    def namespaces(self) -> list[str]:
        return sorted({concept.namespace for concept in self.concepts} - {""})

    def resolve(self, id: str) -> str | None:
        """The primary id for an alternative or replaced id, an IRI, or a bare id that only one prefix fits.

        It is None if no concept fits, or several do. An obsolete concept with no one successor is itself.
        """
        if (concept := self._concepts.get(id)) and not concept.obsolete:
            return id
        return self._resolver.resolve(id)

    def details(self, id: str) -> Details:
        """A concept's definition, cross-references and IRI. `id` is its own, or one that `resolve` knows."""
        if (primary := id if id in self else self.resolve(id)) is None:
            raise ConceptMatchError(f"{id!r} is no concept of {self.name or 'the ontology'}.")
        definition, xrefs, iri, alt_ids, replaced_by, _ = self._notes.get(primary, Notes())
        iri = iri or iris.to_iri(primary)
        return Details(primary, self[primary].name, definition, xrefs, iri, alt_ids, replaced_by)

    def ancestors(self, id: str, relations: Relations = ()) -> dict[str, int]:
        """Each ancestor's shortest distance, the concept itself, even if unknown, at 0."""
        followed = self._checked(relations)
        return _reach(id, lambda child: self._above(child, followed))

    def descendants(self, id: str, relations: Relations = ()) -> dict[str, int]:
        """Each descendant's shortest distance, the concept itself at 0."""
        followed = self._checked(relations)
        if (children := self._below.get(followed)) is None:
            children = {}
            with building():
                for child in self:
                    for parent in self._above(child, followed):
                        children.setdefault(parent, []).append(child)
            self._below[followed] = children
        return _reach(id, lambda parent: children.get(parent, ()))

    def _above(self, id: str, relations: tuple[str, ...]) -> tuple[str, ...]:
        parents = self[id].parents if id in self and "is_a" in relations else ()
        if relations == ("is_a",) or id not in self._notes:
            return parents
        return (*parents, *(target for relation, target in self._notes[id].links if relation in relations))

    def _checked(self, relations: Relations) -> tuple[str, ...]:
        if not relations:
            return self.relations
        given = [relations] if isinstance(relations, str) else relations
        names = {iris.relation_name(name.strip()) for one in given for name in one.split(",")}
        for name in sorted(names - {"is_a"}):
            if name not in self._stated_relations:
                raise unknown("relation", name, ["is_a", *sorted(self._stated_relations)])
        return tuple(sorted(names))

    @cached_property
    def _stated_relations(self) -> set[str]:
        return {relation for notes in self._notes.values() for relation, _ in notes.links}

    @cached_property
    def _below(self) -> dict[tuple[str, ...], dict[str, list[str]]]:
        return {}

    @cached_property
    def _notes(self) -> dict[str, Notes]:
        found: dict[str, Notes] = {}
        with building():
            for id, notes in chain.from_iterable(self._unread_notes):
                found[id] = found[id].merged(notes) if id in found else notes
        return found

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self._concepts, self._notes)


class _Joined:
    """The notes of several sources."""

    def __init__(self, parts: Iterable[Iterable[tuple[str, Notes]]]) -> None:
        self._parts = parts

    def __iter__(self) -> Iterator[tuple[str, Notes]]:
        return chain.from_iterable(self._parts)


def as_ontology(source: Source, *, language: str | None = None, relations: Relations = ()) -> Ontology:
    """An `Ontology` has chosen its language already. With `relations`, a view of it follows those."""
    if not isinstance(source, Ontology):
        return Ontology(source, language=language, relations=relations)
    if (followed := source._checked(relations)) != source.relations:
        source = copy.copy(source)
        source.relations = followed
    ontology: Ontology = source
    return ontology


def release_of(ontology: Ontology) -> Release:
    notes = _Joined(ontology._unread_notes)
    return Release(list(ontology.concepts), ontology.name, ontology.version, notes)


def _release(source: Any, encoding: str) -> Release:
    if isinstance(source, Ontology):
        return release_of(source)
    return source if isinstance(source, Release) else sources.read(source, encoding)


def _reach(origin: str, neighbours: Callable[[str], Iterable[str]]) -> dict[str, int]:
    """Breadth first, so that neither depth nor cycles matter."""
    distances = {origin: 0}
    queue = [origin]
    for id in queue:
        for neighbour in neighbours(id):
            if neighbour not in distances:
                distances[neighbour] = distances[id] + 1
                queue.append(neighbour)
    return distances
