"""Boosted trees as flat arrays, and the choice among the candidates that they score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from conceptmatch.fitting.classifier.candidates import Candidate
from conceptmatch.kernels.compiled import kernel, u64
from conceptmatch.kernels.strings import Array

COLUMN, LEFT, RIGHT = range(3)


@kernel
def _add_trees(roots: Array, nodes: Array, values: Array, rows: Array, sums: Array) -> None:
    for row in range(len(rows)):
        for root in roots:
            node = u64(root)
            while nodes[node, LEFT]:
                node = u64(nodes[node, LEFT + (rows[row, u64(nodes[node, COLUMN])] > values[node])])
            sums[row] += values[node]


class Forest(NamedTuple):
    roots: Array
    nodes: Array
    """A column of the evidence, and the two children; a leaf has none."""
    values: Array
    """The most that goes left; for a leaf, what it adds to the log-odds."""

    def chances(self, rows: Array) -> Array:
        sums = np.zeros(len(rows))
        _add_trees(*self, rows, sums)
        return np.asarray(1 / (1 + np.exp(-sums)))


def overlap(one: Candidate, other: Candidate) -> bool:
    return any(a < d and c < b for a, b in one.spans for c, d in other.spans)


def choose(candidates: Sequence[Candidate], chances: Array, least: float, to_overlap: float) -> list[int]:
    """The likeliest first. One that overlaps another needs `to_overlap`, and a concept of its own."""
    likely = np.flatnonzero(chances >= least)
    chosen: list[int] = []
    taken: dict[int, list[Candidate]] = {}  # By each stretch of 64 characters that they touch.
    for k in likely[np.argsort(-chances[likely], kind="stable")].tolist():
        one = candidates[k]
        stretches = range(one.spans[0][0] // 64, one.spans[-1][1] // 64 + 1)
        rivals = {other.id for s in stretches for other in taken.get(s, ()) if overlap(one, other)}
        if not rivals or (chances[k] >= to_overlap and one.id not in rivals):
            chosen.append(k)
            for stretch in stretches:
                taken.setdefault(stretch, []).append(one)
    return chosen
