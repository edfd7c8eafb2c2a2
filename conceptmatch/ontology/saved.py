"""The ontology inside a saved index.

The section has runs of zlib blocks: JSON lists of concepts and of parts, and the blocks of `PackedNotes`.
Version 1 has no parts, its concepts have no kind, and all of its notes are JSON lists.
"""

import json
import warnings
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from isal import isal_zlib

from conceptmatch.errors import ConceptMatchWarning
from conceptmatch.io.container import Arrays, Contents, Section
from conceptmatch.kernels.strings import Strings
from conceptmatch.ontology.concept import Concept, Part, Release, Synonym
from conceptmatch.ontology.notes import ROWS, PackedNotes, block_of

SECTION, VERSION = "ontology", 2


def pack(release: Release) -> Section:
    arrays = _joined("concepts", _blocks_of(release.concepts)) | _joined("parts", _blocks_of(release.parts))
    return Section(VERSION, arrays | _joined("notes", PackedNotes(release.notes).blocks))


def _blocks_of(rows: Sequence[Any]) -> list[bytes]:
    return [block_of(rows[start : start + ROWS]) for start in range(0, len(rows), ROWS)]


def _joined(name: str, blocks: list[bytes]) -> Arrays:
    return {
        name: np.frombuffer(b"".join(blocks), np.uint8),
        f"{name}.offsets": np.cumsum([0, *map(len, blocks)], dtype=np.int64),
    }


def _blocks(name: str, arrays: Arrays) -> Iterator[Any]:
    return (arrays[name][start:end] for start, end in pairwise(arrays[f"{name}.offsets"].tolist()))


def _rows(name: str, arrays: Arrays) -> Iterator[Any]:
    for block in _blocks(name, arrays):
        yield from json.loads(isal_zlib.decompress(block))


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
    notes = PackedNotes(blocks=_blocks("notes", section.arrays))
    return Release(concepts, title, version, notes, relations=relations, parts=parts)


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
