"""Notes, compressed until somebody asks for them, in memory and in a saved index alike.

They are a run of zlib blocks, each of which its first character tells:

- `[`: a JSON list of ids with their notes.
- `{`: the JSON of an OBO file's `Declarations`, which hold for the blocks of stanzas after it.
- Otherwise: whole stanzas of that file. Few runs need them, and parsing them takes longer than the concepts.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from isal import isal_zlib

from conceptmatch.ontology.concept import Notes
from conceptmatch.ontology.readers.stanzas import Declarations

ROWS = 4096


def block_of(value: Any) -> bytes:
    return isal_zlib.compress(json.dumps(value, separators=(",", ":"), check_circular=False).encode(), 1)


class PackedNotes:
    """Ids with their notes. An id may come several times."""

    def __init__(self, rows: Iterable[tuple[str, Notes]] = (), blocks: Iterable[Any] = ()) -> None:
        self._blocks = list(blocks)
        self._rows: list[tuple[str, Notes]] = []
        self.extend(rows)

    @property
    def blocks(self) -> list[Any]:
        self._close_block()
        return self._blocks

    def _close_block(self) -> None:
        if self._rows:
            self._blocks.append(block_of(self._rows))
            self._rows = []

    def add(self, id: str, notes: Notes) -> None:
        self._rows.append((id, notes))
        if len(self._rows) == ROWS:
            self._close_block()

    def extend(self, rows: Iterable[tuple[str, Notes]]) -> None:
        if isinstance(rows, PackedNotes):
            self.blocks.extend(rows.blocks)
        else:
            for id, notes in rows:
                self.add(id, notes)

    def __iter__(self) -> Iterator[tuple[str, Notes]]:
        return self.read()

    def read(self, only_of_ids: bool = False) -> Iterator[tuple[str, Notes]]:
        """With `only_of_ids`, notes that tell of no other id or IRI of a concept may be left out."""
        declarations = Declarations({}, {})
        for block in self.blocks:
            text = isal_zlib.decompress(block).decode()
            if text.startswith("["):
                yield from ((id, _notes(*fields)) for id, fields in json.loads(text))
            elif text.startswith("{"):
                declarations = Declarations(**json.loads(text))
            else:
                yield from declarations.notes(text, only_of_ids)


def _notes(
    definition: str, xrefs: Any, iri: str, alt_ids: Any, replaced_by: Any, links: Any, subsets: Any = ()
) -> Notes:
    pairs = tuple(map(tuple, links))
    return Notes(definition, tuple(xrefs), iri, tuple(alt_ids), tuple(replaced_by), pairs, tuple(subsets))
