"""Entries keyed by their words' kin, in any order.

A word's kin is the root that stands for it and its synonyms, and linking words do not count. An entry's key
is the sum of its kin's hashes.
"""

from typing import Any, NamedTuple

import numpy as np

from conceptmatch.kernels.compiled import frozen, inlined, kernel, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.trie import mix, slot_of

# The kin of a linking word.
LINKING = -1
# The most words of an entry that count.
LONGEST = 6


class Loose(NamedTuple):
    kin: Array
    """Per row of the vocabulary that is a root of these entries, the root that stands for it; else 0."""
    roots: Array
    """Per token of the lexicon, or `LINKING`."""
    pairs: Array
    """A bit for each two kin that share an entry, and by chance for a few others."""
    edges: Array
    offsets: Array
    entries: Array


# What the kernels are handed where nothing is matched loosely.
_NONE = np.zeros(0, np.int32)
NOTHING = frozen(Loose(_NONE, _NONE, np.zeros(1, np.uint8), np.zeros((0, 2), np.uint64), _NONE, _NONE))


@inlined
def _pair(pairs: Array, one: Any, other: Any) -> Any:
    """The number of the bit of two hashes, in either order."""
    return (one * other) >> u64(32) & u64(8 * len(pairs) - 1)


@inlined
def pair_bit(pairs: Array, one: Any, other: Any) -> Any:
    """1 if the kin with these hashes may be words of one entry, else 0."""
    bit = _pair(pairs, one, other)
    return u64(pairs[bit >> u64(3)]) >> (bit & u64(7)) & u64(1)


@inlined
def hashed(kin: Any) -> Any:
    return mix(u64(kin)) | u64(1)


@kernel
def insert(offsets: Array, kin: Array, pairs: Array, edges: Array, ends: Array) -> None:
    """Key each run of `kin` that is not empty, and write its node."""
    nodes = 0
    for entry in range(len(ends)):
        key = u64(0)
        for k in range(offsets[entry], offsets[entry + 1]):
            key += mix(hashed(kin[k]))
            for other in range(offsets[entry], k):
                bit = _pair(pairs, hashed(kin[k]), hashed(kin[other]))
                pairs[bit >> u64(3)] |= 1 << (bit & u64(7))
        if key:
            slot = slot_of(edges, key)
            if not edges[slot, 1]:
                nodes += 1
                edges[slot, 0], edges[slot, 1] = key, nodes
            ends[entry] = edges[slot, 1]
