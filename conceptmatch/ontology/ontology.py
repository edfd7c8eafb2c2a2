"""A collection of concepts with its hierarchy."""

import copy
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import Any

from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.io.files import ENCODING
from conceptmatch.ontology import iris, languages
from conceptmatch.ontology.concept import Concept, Details, Notes, Part, Release
from conceptmatch.ontology.ids import Resolver
from conceptmatch.ontology.joining import by_id, kept_apart, parts_of
from conceptmatch.ontology.notes import PackedNotes
from conceptmatch.ontology.readers.inputs import Columns, Options, VocabularyFile, warn
from conceptmatch.ontology.sources import read
from conceptmatch.runtime.bulk import building

# An `Ontology`, or whatever one is made from.
Source = Any
Names = str | Iterable[str]

_RRF = "MRCONSO.RRF or RXNCONSO.RRF"
# A place in MeSH's trees, or the letter of a whole category.
_TREE_NUMBER = re.compile(r"[A-Z](?:[0-9]{2}(?:\.[0-9]{3})*)?").fullmatch


class Ontology(Mapping[str, Concept]):
    """Concepts by id, in file order, obsolete ones included.

    `source` is a file, a release's folder, an OBO Foundry id such as `obo:cl`, a saved index,
    `{id: name or [names]}`, a set of words, a DataFrame, an obonet graph, or a list of these. A concept that
    stands in several is merged.

    `language` chooses among labels and synonyms. `columns` says what a table's columns hold, as in
    `{"name": "Drug", "synonyms": ["Brand", 4]}`. `sources` and `semantic_types` choose a part of the UMLS
    or RxNorm. See docs/vocabularies.md.
    """

    parts: tuple[Part, ...]
    """Each source's name and version, and the ids of its concepts."""
    relations: tuple[str, ...] = ("is_a",)
    """What `ancestors` and `descendants` follow unless told otherwise."""
    _language = ""
    """The one that was chosen, if its sources offered a choice."""

    def __init__(
        self,
        source: Source,
        *,
        encoding: str = ENCODING,
        language: str | None = None,
        relations: Names = (),
        columns: Columns | None = None,
        sources: Names = (),
        semantic_types: Names = (),
    ) -> None:
        listed = source if isinstance(source, list | tuple) and not isinstance(source, Release) else [source]
        given: dict[str, Any] = {
            "language": language,
            "columns": columns,
            "sources": sources,
            "semantic_types": semantic_types,
        }
        flags = next((part.keywords for part in listed if isinstance(part, VocabularyFile)), {})
        reading: dict[str, Any] = {"encoding": encoding} | flags
        options = _options(**reading | {key: value for key, value in given.items() if value})
        with building():
            releases = [_release(part, options) for part in listed]
            _check_heeded(options, releases, len(listed) == 1 and getattr(listed[0], "several", False))
            if any("language" in release.heeded for release in releases):
                self._language = options.language
            releases = kept_apart(languages.translated(releases, options.language))
            stated = list(chain.from_iterable(release.concepts for release in releases))
            self._concepts = by_id(zip(map(itemgetter(0), stated), stated, strict=True))
        self.name = " + ".join(dict.fromkeys(release.name for release in releases if release.name))
        self.version = " + ".join(release.version for release in releases if release.version)
        self.parts = tuple(part for release in releases for part in parts_of(release))
        self._packed_notes = PackedNotes()
        for release in releases:
            self._packed_notes.extend(release.notes)
        self.relations = (
            tuple(sorted({r for release in releases for r in release.relations})) or self.relations
        )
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

    @property
    def subsets(self) -> dict[str, tuple[str, ...]]:
        """The ids in each subset that the ontology marks, such as `goslim_generic`."""
        members: dict[str, list[str]] = {}
        for id, notes in self._notes.items():
            for subset in notes.subsets:
                members.setdefault(subset, []).append(id)
        return {subset: tuple(members[subset]) for subset in sorted(members)}

    @cached_property
    def with_filed_terms(self) -> set[str]:
        """The ids under which MeSH or a classification files narrower and related terms, which match too."""
        return {id for part in self.parts if part.files_terms for id in part.ids}

    def resolve(self, id: str) -> str | None:
        """The primary id for an alternative or replaced id, an IRI, or a bare id that only one prefix fits.

        It is None if no concept fits, or several do. An obsolete concept with no one successor is itself.
        """
        if (concept := self._concepts.get(id)) and not concept.obsolete:
            return id
        return self._resolver.resolve(str(id))

    def curie(self, id: str) -> str:
        """An id with its prefix, where a terminology's codes have none: `SNOMEDCT:386661006`."""
        return f"{self._prefixes[id]}:{id}" if id in self._prefixes else id

    def details(self, id: str) -> Details:
        """A concept's definition, cross-references and IRI. `id` is its own, or one that `resolve` knows."""
        if (primary := id if id in self else self.resolve(id)) is None:
            raise ConceptMatchError(f"{id!r} is no concept of {self.name or 'the ontology'}.")
        definition, xrefs, iri, alt_ids, replaced_by, *_ = self._notes.get(primary, Notes())
        iri = iri or iris.to_iri(self.curie(primary))
        return Details(primary, self[primary].name, definition, xrefs, iri, alt_ids, replaced_by)

    def ancestors(self, id: str, relations: Names = ()) -> dict[str, int]:
        """Each ancestor's shortest distance, the concept itself, even if unknown, at 0."""
        followed = self._checked(relations)
        return _reach(id, lambda child: self._above(child, followed))

    def descendants(self, id: str, relations: Names = ()) -> dict[str, int]:
        """Each descendant's shortest distance, the concept itself at 0."""
        children = self._children(self._checked(relations))
        return _reach(id, lambda parent: children.get(parent, ()))

    def branch(self, root: str, relations: Names = ()) -> set[str]:
        """The ids of a concept and its descendants, or of all at and under a MeSH tree number such as `C`."""
        if placed := self._at_tree_number(root.strip().upper().removeprefix("MESH:")):
            # A descriptor has other children in its other trees, so only what has no number is followed.
            children, numbered = self._children(self._checked(relations)), self._tree_numbers
            below = (child for id in placed for child in children.get(id, ()) if child not in numbered)
            return placed.union(*(self.descendants(child, relations) for child in set(below)))
        if (id := self.resolve(root)) is None:
            raise ConceptMatchError(f"The root {root!r} is no concept of {self.name or 'the ontology'}.")
        return set(self.descendants(id, relations))

    def _children(self, relations: tuple[str, ...]) -> dict[str, list[str]]:
        if (children := self._below.get(relations)) is None:
            children, plain = {}, relations == ("is_a",)
            with building():
                for child, concept in self._concepts.items():
                    for parent in concept.parents if plain else self._above(child, relations):
                        children.setdefault(parent, []).append(child)
            self._below[relations] = children
        return children

    def _at_tree_number(self, number: str) -> set[str]:
        if not _TREE_NUMBER(number):
            return set()
        return {id for id, own in self._tree_numbers.items() if any(one.startswith(number) for one in own)}

    @cached_property
    def _tree_numbers(self) -> dict[str, list[str]]:
        found = ((id, list(filter(_TREE_NUMBER, notes.alt_ids))) for id, notes in self._notes_of_ids.items())
        return {id: numbers for id, numbers in found if numbers and id.startswith("MESH:") and id in self}

    def _above(self, id: str, relations: tuple[str, ...]) -> tuple[str, ...]:
        parents = self[id].parents if id in self and "is_a" in relations else ()
        if relations == ("is_a",) or id not in self._notes:
            return parents
        return (*parents, *(target for relation, target in self._notes[id].links if relation in relations))

    def _checked(self, relations: Names) -> tuple[str, ...]:
        if not relations:
            return self.relations
        names = {iris.relation_name(name.strip()) for one in _strings(relations) for name in one.split(",")}
        for name in sorted(names - {"is_a"}):
            if name not in self._stated_relations:
                raise unknown("relation", name, ["is_a", *sorted(self._stated_relations)])
        return tuple(sorted(names))

    @cached_property
    def _prefixes(self) -> dict[str, str]:
        return {id: part.prefix for part in self.parts if part.prefix for id in part.ids}

    @cached_property
    def _stated_relations(self) -> set[str]:
        return {relation for notes in self._notes.values() for relation, _ in notes.links}

    @cached_property
    def _below(self) -> dict[tuple[str, ...], dict[str, list[str]]]:
        return {}

    @cached_property
    def _notes(self) -> dict[str, Notes]:
        with building():
            return by_id(self._packed_notes.read())

    @cached_property
    def _notes_of_ids(self) -> dict[str, Notes]:
        """Enough of the notes to resolve ids by, if all of them have not been read already."""
        with building():
            return vars(self).get("_notes") or by_id(self._packed_notes.read(only_of_ids=True))

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self._concepts, self._notes_of_ids, self._prefixes)


def as_ontology(source: Source, *, language: str | None = None, relations: Names = ()) -> Ontology:
    """An `Ontology` has chosen its language already. With `relations`, a view of it follows those."""
    if not isinstance(source, Ontology):
        return Ontology(source, language=language, relations=relations)
    if source._language and (asked := languages.code(language or "en")) not in ("en", source._language):
        warn(f"{source.name} was read in the language {source._language}. Read it with language={asked!r}.")
    if (followed := source._checked(relations)) != source.relations:
        source = copy.copy(source)
        source.relations = followed
    ontology: Ontology = source
    return ontology


def release_of(ontology: Ontology) -> Release:
    return Release(
        list(ontology.concepts),
        ontology.name,
        ontology.version,
        ontology._packed_notes,
        relations=ontology.relations,
        parts=ontology.parts,
    )


def _strings(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _options(
    encoding: str,
    language: str = "en",
    columns: Columns | None = None,
    sources: Names = (),
    semantic_types: Names = (),
) -> Options:
    return Options(encoding, languages.code(language), columns, _strings(sources), _strings(semantic_types))


def _release(source: Any, options: Options) -> Release:
    if isinstance(source, Ontology):
        return release_of(source)
    return source if isinstance(source, Release) else read(source, options)


def _check_heeded(options: Options, releases: list[Release], one_of_several: bool) -> None:
    kinds = {"columns": "a table", "sources": _RRF, "semantic_types": _RRF}
    for option, kind in kinds.items():
        if getattr(options, option) and not any(option in release.heeded for release in releases):
            choice = f"A choice of {option.replace('_', ' ')} is for {kind}"
            if not one_of_several:
                raise ConceptMatchError(f"{choice}, and no vocabulary here is one.")
            warn(f"{choice}, so it is not applied to {releases[0].name}.")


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
