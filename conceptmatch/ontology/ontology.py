"""A collection of concepts with its `is_a` hierarchy."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from conceptmatch.io.files import ENCODING
from conceptmatch.ontology import sources
from conceptmatch.ontology.concept import Concept, Release
from conceptmatch.runtime.bulk import building

# A path, an `Ontology`, `{id: name or [names]}`, an obonet graph, or a list of these.
Source = Any


class Ontology(Mapping[str, Concept]):
    """Concepts by id, in file order, obsolete ones included.

    `source` is a path, an OBO Foundry id such as `obo:cl`, `{id: name or [names]}`, an obonet graph, or a
    list of these. A concept that stands in several sources is merged.
    """

    def __init__(self, source: Source, *, encoding: str = ENCODING) -> None:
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

    def ancestors(self, id: str) -> dict[str, int]:
        """Each ancestor's shortest `is_a` distance, the concept itself, even if unknown, at 0."""
        return _reach(id, lambda child: self[child].parents if child in self else ())

    def descendants(self, id: str) -> dict[str, int]:
        """Each descendant's shortest `is_a` distance, the concept itself at 0."""
        return _reach(id, lambda parent: self._children.get(parent, ()))

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {}
        for concept in self.concepts:
            for parent in concept.parents:
                children.setdefault(parent, []).append(concept.id)
        return children


def as_ontology(source: Source) -> Ontology:
    return source if isinstance(source, Ontology) else Ontology(source)


def _release(source: Any, encoding: str) -> Release:
    if isinstance(source, Ontology):
        return Release(list(source.concepts), source.name, source.version)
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
