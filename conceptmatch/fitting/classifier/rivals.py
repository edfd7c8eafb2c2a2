"""How a candidate stands among those that it overlaps, and the choice among them."""

import numpy as np

from conceptmatch.fitting.classifier.lookups import CONCEPT
from conceptmatch.fitting.classifier.tables import fragments, runs, totals
from conceptmatch.kernels.columns import END, START
from conceptmatch.kernels.compiled import group, kernel
from conceptmatch.kernels.strings import Array

SAME_CONCEPT, SAME_SPAN, AROUND, WITHIN, ACROSS = range(5)


@kernel
def _strongest(rows: Array, strengths: Array, out: Array) -> None:
    for one in range(len(rows)):
        for other in range(one + 1, len(rows)):
            if rows[other, START] >= rows[one, END]:
                break
            if rows[one, CONCEPT] == rows[other, CONCEPT]:
                mine = its = SAME_CONCEPT
            elif rows[one, START] == rows[other, START] and rows[one, END] == rows[other, END]:
                mine = its = SAME_SPAN
            elif rows[other, END] <= rows[one, END]:
                mine, its = WITHIN, AROUND
            elif rows[one, START] == rows[other, START]:
                mine, its = AROUND, WITHIN
            else:
                mine = its = ACROSS
            out[mine, one] = max(out[mine, one], strengths[other])
            out[its, other] = max(out[its, other], strengths[one])


def rivalry(rows: Array, pieces: Array, strengths: Array) -> list[Array]:
    """The strength, the strongest rival of each kind, the lead over them, and the concept's elsewhere."""
    rivals = np.zeros((ACROSS + 1, len(rows)))
    _strongest(rows, strengths, rivals)
    elsewhere = totals(pieces << 32 | rows[:, CONCEPT], strengths) - strengths
    return [strengths, rivals, strengths - rivals.max(axis=0), elsewhere]


def overlaps(rows: Array) -> tuple[Array, Array]:
    """Each two rows that share a character, both ways round. The rows are in order."""
    ones, others = runs(np.arange(len(rows)) + 1, rows[:, START].searchsorted(rows[:, END]))
    starts, ends = fragments(rows)
    shared = (starts[:, None, ones] < ends[None, :, others]) & (starts[None, :, others] < ends[:, None, ones])
    ones, others = (some[shared.any(axis=(0, 1))] for some in (ones, others))
    return np.append(ones, others), np.append(others, ones)


@kernel
def _take(order: Array, offsets: Array, barring: Array, taken: Array) -> None:
    for one in order:
        free = True
        for other in barring[offsets[one] : offsets[one + 1]]:
            free &= not taken[other]
        taken[one] = free


def choose(rows: Array, chances: Array, least: float, to_overlap: float) -> Array:
    """The likeliest first. One that overlaps another needs `to_overlap`, and a concept of its own."""
    likely = np.flatnonzero(chances >= least)
    rows, chances, taken = rows[likely], chances[likely], np.zeros(len(likely), bool)
    ones, others = overlaps(rows)
    barred = (chances[ones] < to_overlap) | (rows[ones, CONCEPT] == rows[others, CONCEPT])
    offsets, order = group(ones[barred], len(rows))
    _take(np.argsort(-chances, kind="stable"), offsets, others[barred][order], taken)
    return np.asarray(likely[taken])
