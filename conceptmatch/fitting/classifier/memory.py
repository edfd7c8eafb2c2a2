"""What is kept of the gold: where spans lie, which strings meant what, and how often."""

from typing import NamedTuple

import numpy as np

from conceptmatch.fitting.classifier.tables import MIX
from conceptmatch.kernels.strings import Array, Strings

# The chains find whole mentions, and the two fragments of those with a gap.
WHOLE, FIRST, SECOND = range(3)
# What is counted: a string in any use, as a mention, and as one of a concept; a concept, and one on a line
# with some heading.
KINDS = OCCURRENCES, MENTIONS, READINGS, CONCEPT, UNDER_HEADING = range(5)


def keys_of(kind: int, strings: Array, concepts: Array, headings: Array) -> Array:
    """The key of each count, from the keys of strings, ids and headings."""
    parts = [strings], [strings], [strings, concepts], [concepts], [headings, concepts]
    keys = np.full(len(strings), kind, np.uint64)
    for part in parts[kind]:
        keys = keys * MIX + part
    return keys


class Memory(NamedTuple):
    chains: Array
    """The weights, by bucket, chain and tag. Gold with few gaps gives only the first chain."""
    keys: Array
    counts: Array
    """For each key, in rising order: the places, and the documents."""
    texts: Strings
    ids: Strings
    """The distinct mentions, with their abbreviations spelled out."""

    def tally(self, kind: int, strings: Array, concepts: Array, headings: Array) -> Array:
        keys = keys_of(kind, strings, concepts, headings)
        rows = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return np.where((self.keys[rows] == keys)[:, None], self.counts[rows], 0)
