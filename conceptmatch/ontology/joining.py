"""Joining several sources into one ontology."""

from collections.abc import Iterable
from operator import itemgetter
from typing import Any, TypeVar

from conceptmatch.ontology.concept import Concept, Notes, Part, Release
from conceptmatch.ontology.notes import PackedNotes

_Merging = TypeVar("_Merging", Concept, Notes)


def parts_of(release: Release) -> tuple[Part, ...]:
    if release.parts or not release.concepts:
        return release.parts
    ids = list(map(itemgetter(0), release.concepts))
    return (
        Part(release.name, release.version, ids, release.is_term_list, release.prefix, release.files_terms),
    )


def kept_apart(releases: list[Release]) -> list[Release]:
    """Two terminologies may use one code for two things, so those that are joined get their prefixes."""
    stated = {part.prefix for release in releases for part in release.parts}
    if len(stated.union(release.prefix for release in releases) - {""}) < 2:
        return releases
    return [_prefixed(release._replace(parts=parts_of(release))) for release in releases]


def by_id(rows: Iterable[tuple[str, _Merging]]) -> dict[str, _Merging]:
    """Concepts or notes, with all the statements of one id merged."""
    found: dict[str, _Merging] = {}
    further: dict[str, list[Any]] = {}
    for id, row in rows:
        if found.setdefault(id, row) is not row:
            further.setdefault(id, []).append(row)
    found.update((id, found[id].merged(*others)) for id, others in further.items())
    return found


def _prefixed(release: Release) -> Release:
    """The release with CURIEs in place of its parts' bare codes."""
    curies = {id: f"{part.prefix}:{id}" for part in release.parts if part.prefix for id in part.ids}
    if not curies:
        return release

    def each(ids: Iterable[str]) -> tuple[str, ...]:
        return tuple([curies.get(id, id) for id in ids])

    concepts = [c._replace(id=curies.get(c.id, c.id), parents=each(c.parents)) for c in release.concepts]
    notes = PackedNotes()
    for id, note in release.notes:
        links = tuple((relation, curies.get(target, target)) for relation, target in note.links)
        notes.add(curies.get(id, id), note._replace(replaced_by=each(note.replaced_by), links=links))
    parts = tuple(part._replace(ids=list(each(part.ids)), prefix="") for part in release.parts)
    return release._replace(concepts=concepts, notes=notes, parts=parts, prefix="")
