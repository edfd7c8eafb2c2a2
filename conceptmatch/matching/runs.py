"""Sums over the runs of tokens that entries are."""

import numpy as np

from conceptmatch.kernels.strings import Array


def row_of_token(offsets: Array) -> Array:
    """For each token of the runs, the number of its run."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def run_sums(values: Array, offsets: Array) -> Array:
    """The sum of each run of unsigned numbers, which may wrap around."""
    sums = np.zeros(len(values) + 1, np.result_type(values, np.uint32))
    np.cumsum(values, dtype=sums.dtype, out=sums[1:])
    return np.diff(sums[offsets])


def random_hashes(count: int) -> Array:
    """The same for every run, on any machine. The sum of a run's stands for its tokens in any order."""
    hashes = np.arange(1, count + 1, dtype=np.uint64)
    for factor in 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:
        hashes *= np.uint64(factor)
        hashes ^= hashes >> np.uint64(31)
    return hashes


def distinct(values: Array) -> Array:
    """As `np.unique`, which takes several times as long on integers."""
    ordered = np.sort(values)
    return np.asarray(ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]])
