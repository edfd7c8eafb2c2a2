"""The ontology inside a saved index.

The section has runs of zlib blocks, each a JSON list of up to `_ROWS` concepts, notes or parts.
Version 1 has no parts, and its concepts have no kind.
"""

import json
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Any

import numpy as np
from isal import isal_zlib

from conceptmatch.errors import ConceptMatchWarning
from conceptmatch.io.container import Arrays, Contents, Section
from conceptmatch.kernels.strings import Strings
from conceptmatch.ontology.concept import Concept, Notes, Part, Release, Synonym

SECTION, VERSION = "ontology", 2
_ROWS = 4096


def pack(release: Release) -> Section:
    arrays = _packed("concepts", release.concepts) | _packed("notes", release.notes)
    return Section(VERSION, arrays | _packed("parts", release.parts))


def _block(rows: list[Any]) -> bytes:
    return isal_zlib.compress(json.dumps(rows, separators=(",", ":"), check_circular=False).encode())


def _joined(name: str, blocks: list[bytes]) -> Arrays:
    return {
        name: np.frombuffer(b"".join(blocks), np.uint8),
        f"{name}.offsets": np.cumsum([0, *map(len, blocks)], dtype=np.int64),
    }


def _packed(name: str, rows: Iterable[Any]) -> Arrays:
    rest, blocks = iter(rows), []
    while batch := list(islice(rest, _ROWS)):
        blocks.append(_block(batch))
    return _joined(name, blocks)


def _rows(name: str, arrays: Arrays) -> Iterator[Any]:
    for start, end in pairwise(arrays[f"{name}.offsets"].tolist()):
        yield from json.loads(isal_zlib.decompress(arrays[name][start:end].tobytes()))


class _Notes:
    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays

    def __iter__(self) -> Iterator[tuple[str, Notes]]:
        for id, (definition, xrefs, iri, alt_ids, replaced_by, links, *subsets) in _rows(
            "notes", self._arrays
        ):
            pairs = tuple(map(tuple, links))
            yield (
                id,
                Notes(
                    definition, tuple(xrefs), iri, tuple(alt_ids), tuple(replaced_by), pairs, tuple(*subsets)
                ),
            )


class Packer:
    """Collects notes in the section's form, for readers of vocabularies with millions of them."""

    def __init__(self) -> None:
        self._blocks: list[bytes] = []
        self._rows: list[tuple[str, Notes]] = []

    def add(self, id: str, notes: Notes) -> None:
        self._rows.append((id, notes))
        if len(self._rows) == _ROWS:
            self._blocks.append(_block(self._rows))
            self._rows = []

    def extend(self, rows: Iterable[tuple[str, Notes]]) -> None:
        for id, notes in rows:
            self.add(id, notes)

    def packed(self) -> Iterable[tuple[str, Notes]]:
        return _Notes(_joined("notes", [*self._blocks, _block(self._rows)]))


def unpack(contents: Contents, name: str) -> Release:
    """`name` says which index this is, should it lack the section."""
    title, version = (contents.description["ontology"][key] for key in ("name", "version"))
    if (section := contents.section(SECTION, VERSION)) is None:
        warnings.warn(
            f"{name} holds only the ids, names and synonyms that it matches: no hierarchy, definitions, "
            "cross-references or alternative ids. Build it again from its ontology to have those.",
            ConceptMatchWarning,
            stacklevel=2,
        )
        return Release(_from_labels(contents.arrays), title, version)
    relations = tuple(contents.description["ontology"].get("relations", ()))
    scopes: dict[str, str] = {}
    concepts = [
        Concept(
            id,
            label,
            tuple([Synonym(text, scopes.setdefault(scope, scope)) for text, scope in synonyms]),
            namespace,
            tuple(parents),
            obsolete,
            *kind,
        )
        for id, label, synonyms, namespace, parents, obsolete, *kind in _rows("concepts", section.arrays)
    ]
    parts = tuple(map(Part._make, _rows("parts", section.arrays))) if section.version > 1 else ()
    return Release(concepts, title, version, _Notes(section.arrays), relations=relations, parts=parts)


def _from_labels(arrays: Arrays) -> list[Concept]:
    ids, names, texts, scopes = (
        Strings(arrays[f"labels.{column}.pool"], arrays[f"labels.{column}.offsets"]).tolist()
        for column in ("ids", "names", "synonyms", "scopes")
    )
    synonyms: dict[int, dict[Synonym, None]] = {}
    shown = set()
    # The second column of the terms marks an entry that is never reported.
    for (concept, text, scope, *_), hidden in zip(
        arrays["labels.codes"].tolist(), arrays["lexicon.terms"][:, 1].tolist(), strict=True
    ):
        own = synonyms.setdefault(concept, {})
        if scopes[scope] not in ("name", "learned"):
            own[Synonym(texts[text], scopes[scope])] = None
        if not hidden:
            shown.add(concept)
    return [
        Concept(ids[n], names[n], tuple(own), obsolete=n not in shown)
        for n, own in synonyms.items()
        if ids[n]
    ]
