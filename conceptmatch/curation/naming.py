"""From the ids that a curator wrote to the concepts of the vocabularies in use."""

import re
import warnings
from bisect import bisect_left
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from conceptmatch.curation.sheets import Correction
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.ontology import Ontology

_PREFIXED = re.compile(r"([A-Za-z][\w.-]*):\S+")
_SHOWN = 5


def own_ids(systems: Iterable[object]) -> set[str]:
    """What systems may report beside their vocabularies' current concepts."""
    ids: set[str] = set()
    for system in systems:
        ids.update(lesson.id for lesson in getattr(system, "learned", ()))
        if getattr(system, "settings", {}).get("match_obsolete") and hasattr(system, "ontology"):
            ids.update(concept.id for concept in system.ontology.concepts if concept.obsolete)
    return ids


def _reported(systems: Mapping[str, Any], id: str) -> tuple[str, str] | None:
    """The name and the source of a concept that one of these dictionaries has entries for."""
    for source, system in systems.items():
        if index := getattr(system, "_index", None):
            ids = index.labels.ids
            if (row := bisect_left(range(ids.size), id, key=ids.get)) < ids.size and ids.get(row) == id:
                return index.labels.names.get(row), source
    return None


def named_for(corrections: Sequence[Correction], systems: Mapping[str, Any]) -> list[Correction]:
    """`named`, with the vocabularies of these systems.

    Unpacking a large one costs far more than a run, and verdicts on what was found do not need it.
    """
    reported = [None if one.new_id or not one.id else _reported(systems, one.id) for one in corrections]
    if all(reported):
        rows = zip(corrections, filter(None, reported), strict=True)
        return [one._replace(name=name or one.text, source=source) for one, (name, source) in rows]
    ontologies = {name: getattr(system, "ontology", None) for name, system in systems.items()}
    known = {name: ontology for name, ontology in ontologies.items() if ontology is not None}
    return named(corrections, known, own_ids(systems.values()))


def named(
    corrections: Iterable[Correction],
    ontologies: Mapping[str, Ontology],
    own: Container[str] = (),
    warn: bool = True,
) -> list[Correction]:
    """Each with the vocabulary's ids, and its concept's name and source.

    A row applies whole or is an error. One table may serve several vocabularies, so a row that is wholly
    about another one is only named in a warning. An id in `own` is taken as it stands.
    """
    if not ontologies:
        return [one._replace(name=one.new_text or one.text) for one in corrections]
    concepts = _Concepts(ontologies, own)
    known, errors, foreign, replaced = [], [], [], []
    for one in corrections:
        ids = [id for id in (one.id, one.new_id) if id]
        found = {id: concept for id in ids if (concept := concepts.find(id))}
        # The page writes no mistyped id, so its row was made with another vocabulary.
        if ids and not found and (one.decided or all(map(concepts.is_foreign, ids))):
            foreign.append(f"{one.where} ({ids[-1]})")
            known += [one] * (not one.keep and not one.changes)
            continue
        if unknown := [id for id in ids if id not in found]:
            errors.append(
                f"{one.where}: {unknown[0]!r} is no concept of {concepts.title}. Correct the id, or add "
                "its vocabulary."
            )
            continue
        id, name, source, obsolete = found[ids[-1]] if ids else ("", "", "", False)
        if obsolete and (one.changes or (one.keep and one.adds)):
            successors = " or ".join(ontologies[source].details(id).replaced_by)
            errors.append(
                f"{one.where}: {id} ({name}) is obsolete. Give {successors or 'a current concept'} "
                "in its place, or delete the row."
            )
            continue
        replaced += [
            f"{one.where} ({old} by {new[0]})" for old, new in found.items() if concepts.is_old(old, new[0])
        ]
        own_id = found[one.id][0] if one.id else ""
        known.append(one._replace(id=own_id, new_id=one.new_id and id, name=name or one.text, source=source))
    if errors:
        raise ConceptMatchError(_some(errors, "\n"))
    for rows, problem in (
        (foreign, "about no vocabulary in use, and left out"),
        (replaced, "about an obsolete concept, which is replaced"),
    ):
        if rows and warn:
            message = f"{len(rows):,} correction(s) are {problem}: {_some(rows, '; ')}."
            warnings.warn(message, ConceptMatchWarning, stacklevel=2)
    return known


def _some(parts: Sequence[str], separator: str) -> str:
    more = [f"and {len(parts) - _SHOWN:,} more"] * (len(parts) > _SHOWN)
    return separator.join([*parts[:_SHOWN], *more])


class _Concepts:
    def __init__(self, ontologies: Mapping[str, Ontology], own: Container[str]) -> None:
        self._ontologies, self._own = ontologies, own
        self._prefixes: set[str] = set()
        self.title = ", ".join(name or one.name or "the vocabulary" for name, one in ontologies.items())

    def find(self, given: str) -> tuple[str, str, str, bool] | None:
        """The id, name and source of the first vocabulary's concept, and whether it is obsolete."""
        as_it_stands = given in self._own
        for source, ontology in self._ontologies.items():
            if (id := given if as_it_stands else ontology.resolve(given)) and id in ontology:
                return id, ontology[id].name, source, ontology[id].obsolete and not as_it_stands
        return (given, "", next(iter(self._ontologies)), False) if as_it_stands else None

    def is_old(self, given: str, id: str) -> bool:
        return given != id and any(given in one and one[given].obsolete for one in self._ontologies.values())

    def is_foreign(self, id: str) -> bool:
        """Whether an id has a prefix that no concept here has."""
        if not self._prefixes:
            self._prefixes = {id.partition(":")[0].lower() for one in self._ontologies.values() for id in one}
        return bool((match := _PREFIXED.fullmatch(id)) and match[1].lower() not in self._prefixes)
