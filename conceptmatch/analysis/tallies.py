"""The count of each concept, a bounded block of rows at a time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from conceptmatch.analysis.mentions import Mentions
from conceptmatch.kernels.strings import Array

# About the most numbers that a block has.
BLOCK = 2**19


class Tally(NamedTuple):
    groups: Array
    targets: Array
    mentions: Array
    units: Array


def packed(high: Array, low: Array) -> Array:
    """Two columns as one, which sorts as they do."""
    return np.asarray(high.astype(np.int64) << 32 | low)


def unpacked(keys: Array) -> tuple[Array, Array]:
    return keys >> 32, keys & 0xFFFFFFFF


def runs(totals: Array, size: int) -> Iterator[tuple[int, int]]:
    """Ranges of items that cost about `size` together. `totals` has the cost before each, and after all."""
    low = 0
    while low < len(totals) - 1:
        high = max(int(np.searchsorted(totals, totals[low] + size, "right")) - 1, low + 1)
        yield low, high
        low = high


class Block(NamedTuple):
    """Some whole units. A cell is a unit with a target that it mentions."""

    rows: slice
    units: Array
    """Per row."""
    targets: Any
    """A sparse matrix with a 1 for each row's targets."""

    def keys(self) -> Array:
        """The cell of each 1 of `targets`, as its `packed` unit and target."""
        return packed(np.repeat(self.units, np.diff(self.targets.indptr)), self.targets.indices)


def blocks(mentions: Mentions, targets: Any) -> Iterator[Block]:
    """`targets` is a sparse matrix with a row for each wording."""
    bounds, sample = mentions.bounds, np.diff(targets.indptr)[mentions.wordings[::64]]
    fan_out = max(int(sample.sum()) // max(len(sample), 1), 1)
    for low, high in runs(bounds, max(BLOCK // fan_out, 1)):
        rows = slice(bounds[low], bounds[high])
        units = np.repeat(np.arange(low, high), np.diff(bounds[low : high + 1]))
        yield Block(rows, units, targets[mentions.wordings[rows]])


def tallies(mentions: Mentions, targets: Any) -> Iterator[Tally]:
    """Whole groups, in order. Within one, the targets that most units mention come first."""

    def finished(keys: Array, counts: Array, units: Array) -> Tally:
        order = np.lexsort((-counts, -units, keys >> 32))
        return Tally(*unpacked(keys[order]), counts[order], units[order])

    keys = counts = units = np.zeros(0, np.int64)
    for block in blocks(mentions, targets):
        cells, sizes = np.unique(block.keys(), return_counts=True)
        unit, target = unpacked(cells)
        keys, places = np.unique(np.append(keys, packed(mentions.groups[unit], target)), return_inverse=True)
        counts = np.bincount(places, np.append(counts, sizes)).astype(np.int64)
        units = np.bincount(places, np.append(units, np.ones(len(cells)))).astype(np.int64)
        # The last group may go on in the next block.
        done = int(np.searchsorted(keys >> 32, mentions.groups[block.units[-1]]))
        yield finished(keys[:done], counts[:done], units[:done])
        keys, counts, units = keys[done:], counts[done:], units[done:]
    yield finished(keys, counts, units)
