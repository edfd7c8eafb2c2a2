"""A string that a concept shares with its ancestor means no more than that: "mice" is the genus Mus."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from conceptmatch.dictionary.entries import Entry
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import run_sums


def needlessly_specific(entries: Sequence[Entry], offsets: Array, ids: Array) -> list[int]:
    """The synonyms whose tokens are also those of an entry of an ancestor. `offsets` part `ids` by entry."""
    hashes = np.random.default_rng(0).integers(2**64, size=ids.max(initial=0) + 2, dtype=np.uint64)
    _, groups, sizes = np.unique(run_sums(hashes[ids], offsets), return_inverse=True, return_counts=True)
    shared = np.flatnonzero(sizes[groups] > 1)
    owners: dict[int, set[str]] = {}
    for number, group in zip(shared.tolist(), groups[shared].tolist(), strict=True):
        owners.setdefault(group, set()).add(entries[number].concept.id)
    parents = {entry.concept.id: entry.concept.parents for entry in entries}

    @cache
    def ancestors(id: str) -> set[str]:
        found, waiting = set(), list(parents[id])
        for other in waiting:
            if other not in found:
                found.add(other)
                waiting += parents.get(other, ())
        return found - {id}

    return [
        number
        for number, group in zip(shared.tolist(), groups[shared].tolist(), strict=True)
        if len(owners[group]) > 1
        and entries[number].scope not in ("name", "learned")
        and not owners[group].isdisjoint(ancestors(entries[number].concept.id))
    ]
