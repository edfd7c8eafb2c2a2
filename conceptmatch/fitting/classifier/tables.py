"""Whole-array operations that the classifier's steps share."""

import numpy as np

from conceptmatch.kernels.columns import END, GAP_END, GAP_START, START
from conceptmatch.kernels.strings import Array

# Keys are joined as `first * MIX + second`, which wraps round. It is odd, and its bits look random.
MIX = np.uint64(0x9E3779B97F4A7C15)
_BITS = 11


def find(keys: Array, wanted: Array) -> Array:
    """The place of each of `wanted` among the rising `keys`, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)


def runs(firsts: Array, stops: Array) -> tuple[Array, Array]:
    """Every number from each first to its stop, after the run that it belongs to."""
    sizes = np.maximum(stops - firsts, 0)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) + (firsts + sizes - sizes.cumsum())[owners]


def running(values: Array) -> Array:
    """The sum of the values before each, and of all."""
    sums = values.cumsum()
    return np.append(np.zeros(1, sums.dtype), sums)


def totals(keys: Array, values: Array) -> Array:
    """For each row, the sum of the values of all rows with its key."""
    _, same = np.unique(keys, return_inverse=True)
    return np.bincount(same, values)[same]


def highest(keys: Array, values: Array) -> Array:
    """For each row, the highest of the values, none below 0, of all rows with its key."""
    _, same = np.unique(keys, return_inverse=True)
    best = np.zeros(len(keys))
    np.maximum.at(best, same, values)
    return best[same]


def places_of(rows: Array) -> Array:
    """One number for the spans of each row of a table of matches, which rises with the start."""
    keys = rows[:, START].astype(np.uint64)
    for column in END, GAP_START, GAP_END:
        lengths = np.minimum(np.maximum(rows[:, column] - rows[:, START], 0), 2**_BITS - 1).view(np.uint64)
        keys = keys << _BITS | lengths
    return keys


def fragments(rows: Array) -> tuple[Array, Array]:
    """The start and end of each row's first fragment, and of its last."""
    gapped = rows[:, GAP_START] > 0
    starts = np.stack([rows[:, START], np.where(gapped, rows[:, GAP_END], rows[:, START])])
    return starts, np.stack([np.where(gapped, rows[:, GAP_START], rows[:, END]), rows[:, END]])


def within(starts: Array, ends: Array, regions: Array) -> Array:
    """Whether each span lies inside one of the regions."""
    regions = regions[np.argsort(regions[:, 0])]
    reach = np.maximum.accumulate(np.append(-1, regions[:, 1]))
    return np.asarray(ends <= reach[regions[:, 0].searchsorted(starts, "right")])
