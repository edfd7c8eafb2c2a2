"""Counts of concepts and of their pairs, by products of sparse matrices, a bounded block at a time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from conceptmatch.analysis.mentions import Mentions
from conceptmatch.kernels.strings import Array

# About the most cells that a block's product has.
BLOCK = 2**19


class Tally(NamedTuple):
    groups: Array
    targets: Array
    mentions: Array
    units: Array


class Pairs(NamedTuple):
    groups: Array
    first: Array
    second: Array
    both: Array
    with_first: Array
    with_second: Array
    npmi: Array


def _runs(totals: Array) -> Iterator[tuple[int, int]]:
    """Ranges of items that cost about `BLOCK` together. `totals` has the cost before each, and after all."""
    low = 0
    while low < len(totals) - 1:
        high = max(int(np.searchsorted(totals, totals[low] + BLOCK, "right")) - 1, low + 1)
        yield low, high
        low = high


def _blocks(mentions: Mentions, targets: Any) -> Iterator[tuple[Array, Any]]:
    """For some units at a time: their groups, and the mentions of each target in each."""
    fan_out = (
        max(int(np.diff(targets.indptr)[mentions.concepts[::64]].mean()), 1) if mentions.groups.size else 1
    )
    step, low, bounds = max(BLOCK // fan_out, 1), 0, mentions.bounds
    while low < len(mentions.groups):
        high = max(int(np.searchsorted(bounds, bounds[low] + step, "right")) - 1, low + 1)
        concepts = mentions.concepts[bounds[low] : bounds[high]]
        cells = (
            np.ones(len(concepts), np.int32),
            concepts,
            (bounds[low : high + 1] - bounds[low]).astype(np.int32),
        )
        yield mentions.groups[low:high], sparse.csr_array(cells, (high - low, targets.shape[0])) @ targets
        low = high


def _summed(keys: Array, mentions: Array, units: Array) -> tuple[Array, Array, Array]:
    distinct, places = np.unique(keys, return_inverse=True)
    return (
        distinct,
        np.bincount(places, mentions).astype(np.int64),
        np.bincount(places, units).astype(np.int64),
    )


def tallies(mentions: Mentions, targets: Any) -> Iterator[Tally]:
    """Whole groups, in order. Within one, the targets that most units mention come first."""

    def finished(keys: Array, counts: Array, units: Array) -> Tally:
        order = np.lexsort((-counts, -units, keys >> 32))
        return Tally(keys[order] >> 32, keys[order] & 0xFFFFFFFF, counts[order], units[order])

    keys = counts = units = np.zeros(0, np.int64)
    for groups, block in _blocks(mentions, targets):
        new = np.repeat(groups.astype(np.int64) << 32, np.diff(block.indptr)) | block.indices
        keys, counts, units = _summed(
            np.append(keys, new), np.append(counts, block.data), np.append(units, np.ones(len(new)))
        )
        # The last group may go on in the next block.
        done = int(np.searchsorted(keys, int(groups[-1]) << 32))
        yield finished(keys[:done], counts[:done], units[:done])
        keys, counts, units = keys[done:], counts[done:], units[done:]
    yield finished(keys, counts, units)


def _presence(mentions: Mentions, targets: Any) -> Iterator[tuple[Array, Any]]:
    """As `_blocks`, but of whole groups, and with 1 for any number of mentions."""
    held: list[tuple[Array, Any]] = []

    def joined() -> tuple[Array, Any]:
        parts = list(held)
        held.clear()
        return np.concatenate([groups for groups, _ in parts]), sparse.vstack([b for _, b in parts], "csr")

    for groups, block in _blocks(mentions, targets):
        block = block.astype(bool)
        if done := int(np.searchsorted(groups, groups[-1])):
            held.append((groups[:done], block[:done]))
            yield joined()
        held.append((groups[done:], block[done:]))
    if held:
        yield joined()


def pairs(mentions: Mentions, targets: Any, related: Any, least: int) -> Iterator[Pairs]:
    """The pairs that at least `least` units of a group hold, but for those that `related` marks."""
    for groups, present in _presence(mentions, targets):
        # Each group has columns of its own, so that no pair spans two.
        if groups[0] == groups[-1]:
            keys, columns = int(groups[0]) << 32 | np.arange(targets.shape[1]), present.indices
        else:
            cells = np.repeat(groups.astype(np.int64) << 32, np.diff(present.indptr)) | present.indices
            keys, columns = np.unique(cells, return_inverse=True)
            del cells
        ones = np.ones(len(columns), np.int32)
        units = sparse.csr_array(
            (ones, columns.astype(np.int32, copy=False), present.indptr), (len(groups), len(keys))
        )
        holders = units.T.tocsr()
        alone, sizes = np.diff(holders.indptr), np.bincount(groups - groups[0])
        costs = np.minimum(holders @ np.diff(units.indptr).astype(np.int64), targets.shape[1])
        for low, high in _runs(np.append(0, np.cumsum(costs))):
            product = (holders[low:high] @ units).tocoo()
            a, b = product.row + low, product.col
            kept = (a < b) & (product.data >= least)
            if related is not None and kept.any():
                kept[kept] = related[keys[a[kept]] & 0xFFFFFFFF, keys[b[kept]] & 0xFFFFFFFF] == 0
            a, b, both = a[kept], b[kept], product.data[kept].astype(np.int64)
            order = np.lexsort((b, a))
            a, b, both = a[order], b[order], both[order]
            total = sizes[(keys[a] >> 32) - groups[0]]
            with np.errstate(invalid="ignore", divide="ignore"):
                npmi = np.log(both / alone[a] * total / alone[b]) / np.log(total / both)
            npmi = np.where(both == total, 1.0, npmi).round(4) + 0.0
            yield Pairs(
                keys[a] >> 32, keys[a] & 0xFFFFFFFF, keys[b] & 0xFFFFFFFF, both, alone[a], alone[b], npmi
            )
