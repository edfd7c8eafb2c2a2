"""Columns of strings that are slices of one buffer, and lines made of them with no object per cell."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from conceptmatch.kernels.compiled import kernel, offsets_of, u64
from conceptmatch.kernels.strings import Array, Strings, encode

_QUOTE = ord('"')
_LONGEST_ESCAPE = 6


class Cells(NamedTuple):
    """UTF-8 strings, each of which is `pool[start:end]`."""

    pool: Array
    starts: Array
    ends: Array

    @classmethod
    def take(cls, strings: Strings, rows: Array) -> "Cells":
        offsets = strings.offsets
        return cls(strings.pool, offsets[rows].astype(np.int64), offsets[rows + 1].astype(np.int64) - 1)

    @classmethod
    def coded(cls, values: Sequence[str], codes: Array) -> "Cells":
        return cls.take(Strings.of(values), codes)

    @classmethod
    def numbers(cls, values: Array) -> "Cells":
        """Whole numbers from 0 up, in decimal."""
        width = len(str(values.max(initial=0)))
        digits, ends = np.empty((len(values), width), np.uint8), np.arange(1, len(values) + 1) * width
        starts = ends - 1
        for place in reversed(range(width)):
            higher = values // 10
            digits[:, place] = values - 10 * higher + ord("0")
            starts -= higher > 0
            values = higher
        return cls(digits.ravel(), starts, ends)

    def tolist(self) -> list[str]:
        pool = self.pool.data
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [str(pool[start:end], "utf-8", "surrogatepass") for start, end in spans]

    def select(self, rows: Array) -> "Cells":
        return Cells(self.pool, self.starts[rows], self.ends[rows])

    def packed(self) -> tuple[Array, Array]:
        """The strings end to end, and their offsets."""
        return join([Field(b"", self)]), offsets_of(self.ends - self.starts)

    def replace(self, rows: Array, strings: Sequence[str]) -> "Cells":
        """These cells, with other strings in a few rows."""
        if not len(rows):
            return self
        (pool, offsets), new = self.packed(), Cells.coded(strings, np.arange(len(rows)))
        starts, ends = offsets[:-1].copy(), offsets[1:].copy()
        starts[rows], ends[rows] = new.starts + len(pool), new.ends + len(pool)
        return Cells(np.concatenate([pool, new.pool]), starts, ends)


class Passages:
    """Texts from which cells are cut at offsets in code points."""

    def __init__(self, texts: Sequence[str], owners: Array) -> None:
        """`owners` has the number of the text that each cell comes from."""
        sizes = np.fromiter(map(len, texts), np.int64, len(texts))
        self._firsts, self._sizes = offsets_of(sizes)[owners], sizes[owners]
        self._pool = np.frombuffer(b"".join(map(encode, texts)), np.uint8)
        # For each byte that continues a character, the offset of the next character.
        continuations = np.flatnonzero(self._pool.view(np.int8) < -64)
        self._continued = continuations - np.arange(len(continuations))

    def cut(self, starts: Array, ends: Array) -> Cells:
        # Kernels check no bounds, and anyone can make annotations.
        starts = np.minimum(np.maximum(starts, 0), self._sizes)
        points = np.stack([starts, np.minimum(np.maximum(ends, starts), self._sizes)]) + self._firsts
        return Cells(self._pool, *points + np.searchsorted(self._continued, points, "right"))


class Quoting(NamedTuple):
    """How a format spells a string. One that needs any escape, or holds a separator, is put in quotes."""

    escapes: Array
    lengths: Array
    forces_quotes: Array
    always: bool

    @classmethod
    def of(cls, escapes: dict[str, str], always: bool) -> "Quoting":
        table = np.zeros((256, _LONGEST_ESCAPE), np.uint8)
        table[:, 0] = range(256)
        lengths, forces_quotes = np.ones(256, np.uint8), np.zeros(256, np.uint8)
        for character, escape in escapes.items():
            table[ord(character), : len(escape)] = list(escape.encode())
            lengths[ord(character)], forces_quotes[ord(character)] = len(escape), 1
        return cls(table, lengths, forces_quotes, always)


TSV, CSV = (Quoting.of({'"': '""', "\r": "\r", "\n": "\n", mark: mark}, False) for mark in "\t,")
JSON = Quoting.of({c: json.dumps(c)[1:-1] for c in ['"', "\\", *map(chr, range(32))]}, True)


class Field(NamedTuple):
    """A column's part in each line: a fixed prefix, and then its cell."""

    prefix: bytes
    cells: Cells
    quoting: Quoting | None = None
    optional: bool = False
    """Whether the prefix is left out before an empty cell."""


@kernel
def _measure(
    pool: Array, starts: Array, ends: Array, lengths: Array, forces: Array, always: bool, sizes: Array
) -> None:
    """Write the size of each cell as it will be spelled. It is larger just where it is put in quotes."""
    for row in range(u64(len(starts))):
        size, quoted = 0, 0
        for k in range(u64(starts[row]), u64(ends[row])):
            size += lengths[pool[k]]
            quoted |= forces[pool[k]]
        sizes[row] = size + 2 * (always or quoted != 0)


@kernel
def _copy(
    pool: Array,
    starts: Array,
    ends: Array,
    sizes: Array,
    prefix: Array,
    optional: bool,
    escapes: Array,
    lengths: Array,
    out: Array,
    cursors: Array,
) -> None:
    """Add a field to each line, at the line's cursor, which moves on."""
    one = u64(1)
    for row in range(u64(len(starts))):
        at, start, end = u64(cursors[row]), u64(starts[row]), u64(ends[row])
        if optional and start == end:
            continue
        for k in range(u64(len(prefix))):
            out[at + k] = prefix[k]
        at += u64(len(prefix))
        cursors[row] = at + u64(sizes[row])
        if u64(sizes[row]) == end - start:
            for k in range(end - start):
                out[at + k] = pool[start + k]
            continue
        out[at] = _QUOTE
        for k in range(start, end):
            for n in range(u64(lengths[pool[k]])):
                at += one
                out[at] = escapes[pool[k], n]
        out[at + one] = _QUOTE


def join(fields: Sequence[Field], ending: bytes = b"") -> Array:
    """The bytes of a line for each row."""
    nothing = np.zeros(len(fields[0].cells.starts), np.int64)
    fields = [*fields, Field(ending, Cells(np.zeros(0, np.uint8), nothing, nothing))]
    widths, measured = nothing.copy(), []
    for prefix, (pool, starts, ends), quoting, optional in fields:
        pool, sizes = pool.view(), ends - starts
        pool.flags.writeable = False  # As those of an index are, so that one compiled kernel serves all.
        if quoting:
            _measure(pool, starts, ends, quoting.lengths, quoting.forces_quotes, quoting.always, sizes)
        widths += (sizes + len(prefix)) * (ends > starts) if optional else sizes + len(prefix)
        escapes, lengths, *_ = quoting or TSV
        measured.append(
            (pool, starts, ends, sizes, np.frombuffer(prefix, np.uint8), optional, escapes, lengths)
        )
    cursors = offsets_of(widths)
    out = np.empty(cursors[-1], np.uint8)
    for arguments in measured:
        _copy(*arguments, out, cursors)
    return out
