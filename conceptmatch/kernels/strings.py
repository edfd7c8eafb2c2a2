"""Many strings in two flat arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

Array = np.ndarray[Any, Any]

# Kernels load up to 64 bytes at a time, so every buffer ends with this many spare ones.
PADDING = 64
# Finding where strings end takes ten bytes a character, so it is done for this many at a time.
_AT_ONCE = 2**15


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def decode(data: Array) -> str:
    return str(data.data, "utf-8", "surrogatepass")


class Strings(NamedTuple):
    """UTF-8 strings end to end, each followed by a line feed."""

    pool: Array
    offsets: Array

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        offsets, pieces = np.zeros(len(strings) + 1, np.int64), []
        for first in range(0, len(strings), _AT_ONCE):
            some = strings[first : first + _AT_ONCE]
            pieces.append(piece := encode("\n".join([*some, ""])))
            ends = np.cumsum(np.fromiter(map(len, some), np.int64, len(some)) + 1)
            if len(piece) != ends[-1]:
                ends = np.flatnonzero((np.frombuffer(piece, np.uint8) & 0xC0) != 0x80)[ends - 1] + 1
            offsets[first + 1 : first + 1 + len(some)] = offsets[first] + ends
        pool = np.frombuffer(b"".join([*pieces, b" " * PADDING]), np.uint8)
        return cls(pool, offsets)

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def get(self, row: int) -> str:
        start, stop = self.offsets.item(row), self.offsets.item(row + 1)
        return self.pool[start : stop - 1].tobytes().decode("utf-8", "surrogatepass")

    def take(self, rows: Array) -> list[str]:
        return [self.get(row) for row in rows.tolist()]

    def tolist(self) -> list[str]:
        lines = decode(self.pool[self.offsets[0] : self.offsets[-1]]).split("\n")[:-1]
        return lines if len(lines) == self.size else self.take(np.arange(self.size))

    def spans(self) -> Array:
        return np.stack([self.offsets[:-1], self.offsets[1:] - 1], axis=1).astype(np.uint32)
