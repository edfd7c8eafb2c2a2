"""How a candidate stands among the others of its page."""

import numpy as np

from conceptmatch.kernels.compiled import kernel
from conceptmatch.kernels.strings import Array

SAME_CONCEPT, SAME_SPAN, AROUND, WITHIN, ACROSS = range(5)


@kernel
def _strongest(places: Array, order: Array, strengths: Array, out: Array) -> None:
    for rank in range(len(order)):
        one = order[rank]
        for later in range(rank + 1, len(order)):
            other = order[later]
            if places[other, 0] >= places[one, 1]:
                break
            if places[one, 2] == places[other, 2]:
                mine = its = SAME_CONCEPT
            elif places[one, 0] == places[other, 0] and places[one, 1] == places[other, 1]:
                mine = its = SAME_SPAN
            elif places[other, 1] <= places[one, 1]:
                mine, its = WITHIN, AROUND
            elif places[one, 0] == places[other, 0]:
                mine, its = AROUND, WITHIN
            else:
                mine = its = ACROSS
            out[one, mine] = max(out[one, mine], strengths[other])
            out[other, its] = max(out[other, its], strengths[one])


def rivalry(places: Array, strengths: Array) -> Array:
    """The strongest rival of each kind, the lead over them, and the concept's strength elsewhere.

    `places` has a start, an end and a concept for each candidate.
    """
    rivals = np.zeros((len(places), ACROSS + 1))
    _strongest(places, np.argsort(places[:, 0]), strengths, rivals)
    _, same = np.unique(places[:, 2], return_inverse=True)
    elsewhere = np.bincount(same, strengths)[same] - strengths
    return np.column_stack([strengths, rivals, strengths - rivals.max(axis=1), elsewhere])
