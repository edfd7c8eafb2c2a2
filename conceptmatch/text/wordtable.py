"""A hash table that numbers distinct words, in flat arrays."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from conceptmatch.kernels.compiled import i64, inlined, inner, kernel, load8, u64
from conceptmatch.kernels.strings import PADDING, Array, Strings

# Per length, the bits that overwrite whatever follows a word in its two 8-byte loads. No word holds the
# byte 0xFF, so two words of under 16 bytes are equal exactly when their loads are.
_BEYOND = np.array([np.frombuffer(bytes(n) + b"\xff" * (16 - n), np.uint64) for n in range(17)])
_MIX = u64(0x9E3779B97F4A7C15)


class WordTable(NamedTuple):
    """Row 0 holds no word, so that 0 can mean "absent" everywhere."""

    slots: Array
    keys: Array
    pool: Array
    offsets: Array

    @property
    def words(self) -> Strings:
        return Strings(self.pool, self.offsets)


@inlined
def _same(table: WordTable, row: Any, data: Array, start: int, length: int) -> bool:
    stored = table.offsets[row]
    if table.offsets[row + 1] - stored - 1 != length:
        return False
    at = 16
    while at < length and table.pool[stored + at] == data[start + at]:
        at += 1
    return at >= length


@inlined
def _keys(data: Array, start: int, length: int) -> tuple[Any, Any]:
    short = u64(min(length, 16))
    return load8(data, start) | _BEYOND[short, 0], load8(data, start + 8) | _BEYOND[short, 1]


@inlined
def _home(table: WordTable, head: Any, tail: Any) -> Any:
    mixed = head * _MIX ^ tail
    return (mixed ^ mixed >> u64(32)) * _MIX >> u64(32) & u64(len(table.slots) - 1)


@inner
def locate(table: WordTable, data: Array, start: int, length: int) -> Any:
    """The slot that holds a word, or else the free one for it."""
    head, tail = _keys(data, start, length)
    rest = tail
    for at in range(start + 16, start + length):
        rest = rest * _MIX ^ data[at]
    slot = _home(table, head, rest)
    while table.slots[slot]:
        row = table.slots[slot]
        same = table.keys[row, 0] == head and table.keys[row, 1] == tail
        if same and (length < 16 or _same(table, row, data, start, length)):
            break
        slot = slot + u64(1) & u64(len(table.slots) - 1)
    return slot


@kernel
def _add(table: WordTable, size: Array, data: Array, spans: Array, rows: Array, done: int) -> int:
    """Write the row of each span from `done` on, adding new words. Stops where the table is full."""
    # Most words are short and sit in their home slot. Finding those takes no branch, so loads overlap.
    for k in range(u64(done), u64(len(spans))):
        start = i64(spans[k, 0])
        length = i64(spans[k, 1]) - start
        head, tail = _keys(data, start, length)
        row = table.slots[_home(table, head, tail)]
        rows[k] = row * ((table.keys[row, 0] == head) & (table.keys[row, 1] == tail) & (length < 16))
    for k in range(u64(done), u64(len(spans))):
        if rows[k]:
            continue
        start = i64(spans[k, 0])
        length = i64(spans[k, 1]) - start
        slot = locate(table, data, start, length)
        if not table.slots[slot]:
            new = size[0]
            at = table.offsets[new]
            if new == len(table.keys) or at + length + PADDING >= len(table.pool):
                return int(i64(k))
            for n in range(length):
                table.pool[at + n] = data[start + n]
            table.pool[at + length] = 10
            table.offsets[new + 1] = at + length + 1
            table.keys[new, 0], table.keys[new, 1] = _keys(data, start, length)
            table.slots[slot] = new
            size[0] += 1
        rows[k] = table.slots[slot]
    return len(spans)


@kernel
def _find(table: WordTable, data: Array, offsets: Array, rows: Array) -> None:
    for k in range(len(rows)):
        rows[k] = table.slots[locate(table, data, offsets[k], offsets[k + 1] - offsets[k] - 1)]


def find(table: WordTable, words: list[str]) -> Array:
    """The row of each word, or 0."""
    rows = np.empty(len(words), np.int32)
    _find(table, *Strings.of(words), rows)
    return rows


class Interner:
    """A table that grows."""

    def __init__(self, capacity: int = 2**12) -> None:
        self._size = np.ones(1, np.int64)
        self._table = self._empty(capacity, 12 * capacity)

    @staticmethod
    def _empty(rows: int, pool_size: int) -> WordTable:
        slots = np.zeros(1 << (3 * rows).bit_length(), np.uint32)
        table = WordTable(
            slots, np.zeros((rows, 2), np.uint64), np.zeros(pool_size, np.uint8), np.zeros(rows + 1, np.int64)
        )
        table.pool[0], table.offsets[1] = 10, 1
        return table

    def __len__(self) -> int:
        return int(self._size[0])

    @property
    def pool_size(self) -> int:
        return len(self._table.pool)

    def add(self, data: Array, spans: Array) -> Array:
        """The row of the word under each span."""
        rows = np.empty(len(spans), np.uint32)
        done = 0
        while (done := _add(self._table, self._size, data, spans, rows, done)) < len(spans):
            old, size = self.words(1), np.ones(1, np.int64)
            needed = int(old.offsets[-1]) + int(spans[done, 1] - spans[done, 0]) + PADDING
            table = self._empty(max(2 * len(self), len(self._table.keys)), max(2 * needed, self.pool_size))
            _add(table, size, old.pool, old.spans(), np.empty(old.size, np.uint32), 0)
            self._table = table
        return rows

    def add_words(self, words: list[str]) -> Array:
        strings = Strings.of(words)
        return self.add(strings.pool.copy(), strings.spans()).astype(np.int32)

    def words(self, first: int = 0) -> Strings:
        return Strings(self._table.pool, self._table.offsets[first : len(self) + 1])

    def table(self) -> WordTable:
        """The table as it stands, without its spare room."""
        slots, keys, pool, offsets = self._table
        return WordTable(
            slots, keys[: len(self)], pool[: offsets[len(self)] + PADDING], offsets[: len(self) + 1]
        )


class WordCodes:
    """A number for each word of the interner that was last met, made once for each. It is one thread's."""

    def __init__(self, make: Callable[[Strings], Array], dtype: type) -> None:
        self._make, self._known = make, 0
        self._codes: Array = np.zeros(0, dtype)
        self._interner: Interner | None = None

    def of(self, interner: Interner) -> Array:
        if interner is not self._interner:
            self._interner, self._known = interner, 0
        if self._known < (size := len(interner)):
            if size > len(self._codes):
                self._codes = np.resize(self._codes, 2 * size)
            self._codes[self._known : size] = self._make(interner.words(self._known))
            self._known = size
        return self._codes
