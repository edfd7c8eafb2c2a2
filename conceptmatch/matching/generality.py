"""A string that a concept shares with its ancestor means no more than that: "mice" is the genus Mus."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from conceptmatch.entries.entries import Entry
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.runs import random_hashes, run_sums


def needlessly_specific(entries: Sequence[Entry], concepts: Array, offsets: Array, ids: Array) -> list[int]:
    """The synonyms whose tokens are also those of an entry of an ancestor. `offsets` part `ids` by entry."""
    keys = run_sums(random_hashes(ids.max(initial=0) + 2)[ids], offsets)
    order = np.argsort(keys)
    ordered = keys[order]
    disputed = ordered[1:][(ordered[1:] == ordered[:-1]) & (np.diff(concepts[order]) != 0)]
    shared = np.flatnonzero(np.isin(keys, disputed))
    pairs = list(zip(shared.tolist(), keys[shared].tolist(), strict=True))
    owners: dict[int, set[str]] = {}
    for number, key in pairs:
        owners.setdefault(key, set()).add(entries[number].concept.id)
    firsts = np.flatnonzero(np.diff(concepts, prepend=-1)).tolist() if pairs else []
    parents = {entries[number].concept.id: entries[number].concept.parents for number in firsts}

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
        for number, key in pairs
        if entries[number].scope not in ("name", "learned")
        and not owners[key].isdisjoint(ancestors(entries[number].concept.id))
    ]
