"""The rows that count, as three numbers each, so that ten million fit in memory in whatever order."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from conceptmatch.analysis.chunks import Chunk
from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.spreadsheets import from_text
from conceptmatch.kernels.strings import Array, Strings, encode

REPEATED = "repeated by another source"
_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True)
_TRUTH |= dict.fromkeys(("false", "f", "no", "n", "0", "0.0", ""), False)
_MIX = np.int64(0x1E3779B97F4A7C15)


def _distinct(cells: Sequence[str]) -> tuple[Array, list[str]]:
    """Each cell's place among the distinct ones, and those as they were meant."""
    codes, values = pd.factorize(np.array(cells, object))
    return codes, [from_text(value.strip()) for value in values.tolist()]


def _hashes(codes: Array, values: list[str]) -> Array:
    return np.asarray(np.fromiter(map(hash, values), np.int64, len(values))[codes])


def _numbered(hashes: Array) -> tuple[Array, Array]:
    """A number for each hash, in order of first appearance, and the row where each first appears."""
    order = np.argsort(hashes, kind="stable")
    hashes.sort()
    new = np.ones(len(hashes), bool)
    new[1:] = hashes[1:] != hashes[:-1]
    is_first = np.zeros(len(hashes), bool)
    is_first[order[new]] = True
    ranks = np.cumsum(is_first, dtype=np.int32)[order[new]] - 1
    numbers = np.empty(len(hashes), np.int32)
    numbers[order] = ranks[np.cumsum(new, dtype=np.int32) - 1]
    return numbers, np.flatnonzero(is_first)


class _Values:
    """The values of a column. A value takes its bytes and no object, since there may be millions."""

    def __init__(self) -> None:
        self._pool, self._ends = bytearray(), array("q", [0])

    def add(self, values: Sequence[str]) -> None:
        encoded = [encode(value) + b"\n" for value in values]
        self._ends.frombytes(
            (len(self._pool) + np.cumsum([len(one) for one in encoded], dtype=np.int64)).tobytes()
        )
        self._pool += b"".join(encoded)

    def strings(self) -> Strings:
        return Strings(np.frombuffer(self._pool, np.uint8), np.frombuffer(self._ends, np.int64))


class Mentions(NamedTuple):
    """Ordered by group and unit. A unit is a document or a sentence, within one group."""

    concepts: Array
    bounds: Array
    """Per unit, its first row in `concepts`; and the end."""
    groups: Array
    """Per unit."""
    ids: list[str]
    names: list[str]
    """Per concept, as the table has them."""
    values: list[Strings]
    places: Array
    """Per group, its row in the `values` of each column to count by."""
    rows: int
    left_out: dict[str, int]
    """The rows left out, each under the first reason that it has."""


def _truth(chunk: Chunk, column: str) -> Array:
    codes, values = _distinct(chunk.columns[column])
    for k, value in enumerate(values):
        if value.lower() not in _TRUTH:
            line = chunk.lines[int(np.argmax(codes == k))]
            raise ConceptMatchError(f"{chunk.name}, line {line}: {column} is {value!r}. Write true or false.")
    return np.asarray(np.array([_TRUTH[value.lower()] for value in values], bool)[codes])


def _refuse_blank(chunk: Chunk, column: str, codes: Array, values: list[str]) -> None:
    if "" in values:
        line = chunk.lines[int(np.argmax(codes == values.index("")))]
        raise ConceptMatchError(
            f"{chunk.name}, line {line}: the {column} is empty. Fill it in, or delete the row."
        )


class _Gatherer:
    def __init__(self, unit: Sequence[str], by: Sequence[str], leave_out: Sequence[str]) -> None:
        self.unit, self.by, self.leave_out = unit, by, leave_out
        self.numbers: dict[str, int] = {}
        self.names: list[str] = []
        self.rows, self.left_out = 0, Counter[str]()
        # Per row that counts. A group's place is among those of all chunks, which may repeat each other's.
        self.concepts, self.units, self.places = array("i"), array("q"), array("i")
        self.groups, self.values = array("q"), [_Values() for _ in by]
        self._last: tuple[int, int] = (0, 0)

    def add(self, chunk: Chunk) -> None:
        columns = {key: _distinct(chunk.columns[key]) for key in dict.fromkeys(("id", *self.unit, *self.by))}
        for key in "id", self.unit[0]:
            _refuse_blank(chunk, key, *columns[key])
        concepts, units = self._concepts(chunk, *columns["id"]), self._joined(columns, self.unit)
        kept = np.ones(len(concepts), bool)
        reasons = {kind: _truth(chunk, kind) for kind in self.leave_out if kind in chunk.columns}
        if {"source", "start", "end"} <= chunk.columns.keys() and "source" not in self.by:
            reasons[REPEATED] = self._repeated(chunk, units * _MIX + concepts, np.any([*reasons.values()], 0))
        for reason, rows in reasons.items():
            self.left_out[reason] += int((kept & rows).sum())
            kept &= ~rows
        self.rows += len(kept)
        self.concepts.frombytes(concepts[kept].tobytes())
        if self.by:
            groups = self._joined(columns, self.by)
            places, firsts = _numbered(groups[kept])
            firsts = np.flatnonzero(kept)[firsts]
            self.places.frombytes((places + np.int32(len(self.groups))).tobytes())
            self.groups.frombytes(groups[firsts].tobytes())
            for key, values in zip(self.by, self.values, strict=True):
                codes, strings = columns[key]
                values.add([strings[code] for code in codes[firsts].tolist()])
        self.units.frombytes(units[kept].tobytes())

    def _concepts(self, chunk: Chunk, codes: Array, ids: list[str]) -> Array:
        if any(id not in self.numbers for id in ids):
            names = chunk.columns.get("name")
            for id, row in zip(ids, np.unique(codes, return_index=True)[1].tolist(), strict=True):
                if self.numbers.setdefault(id, len(self.names)) == len(self.names):
                    self.names.append(from_text(names[row].strip()) if names else "")
        return np.asarray(np.array([self.numbers[id] for id in ids], np.int32)[codes])

    @staticmethod
    def _joined(columns: dict[str, tuple[Array, list[str]]], keys: Sequence[str]) -> Array:
        hashes = _hashes(*columns[keys[0]])
        for key in keys[1:]:
            hashes = hashes * _MIX + _hashes(*columns[key])
        return hashes

    def _repeated(self, chunk: Chunk, keys: Array, gone: Array) -> Array:
        """The rows that say what the one before says, for another source."""
        place = zip(chunk.columns["start"], chunk.columns["end"], strict=True)
        keys = (keys * _MIX + np.fromiter(map(hash, place), np.int64, len(keys))) * 2 + gone
        sources = _hashes(*_distinct(chunk.columns["source"]))
        repeated = (keys == np.append(self._last[0], keys[:-1])) & (
            sources != np.append(self._last[1], sources[:-1])
        )
        self._last = int(keys[-1]), int(sources[-1])
        return np.asarray(repeated)

    def finish(self) -> Mentions:
        """Each array is let go as soon as it has served."""
        keys = _numbered(np.frombuffer(self.units, np.int64))[0].astype(np.int64)
        del self.units
        numbers, places = _numbered(np.frombuffer(self.groups, np.int64))
        del self.groups
        if self.by:
            keys |= numbers[np.frombuffer(self.places, np.int32)].astype(np.int64) << 32
        del self.places, numbers
        concepts = np.frombuffer(self.concepts, np.int32)[np.argsort(keys, kind="stable")]
        del self.concepts
        keys.sort(kind="stable")
        new = np.ones(len(keys) + 1, bool)
        new[1:-1] = keys[1:] != keys[:-1]
        keys >>= 32
        groups = keys.astype(np.int32)[new[:-1]]
        del keys
        values, left_out = [values.strings() for values in self.values], dict(+self.left_out)
        ids = list(self.numbers)
        return Mentions(
            concepts, np.flatnonzero(new), groups, ids, self.names, values, places, self.rows, left_out
        )


def gather(
    chunks: Iterable[Chunk], unit: Sequence[str], by: Sequence[str], leave_out: Sequence[str]
) -> Mentions:
    """`unit` are the columns that tell documents, or sentences, apart. They are known by a 64-bit hash."""
    gatherer = _Gatherer(unit, by, leave_out)
    for chunk in chunks:
        gatherer.add(chunk)
    return gatherer.finish()
