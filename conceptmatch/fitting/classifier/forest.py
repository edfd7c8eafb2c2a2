"""Boosted trees as flat arrays, scored for many candidates at once after Lucchese et al. 2015 (QuickScorer).

A tree's leaves are the bits of one number, from the left. Each test that fails clears the leaves on its left,
and the lowest bit that remains is the leaf reached. Nothing branches, so a test runs on a vector of values.
"""

from typing import Any, NamedTuple

import numpy as np

from conceptmatch.errors import ConceptMatchError
from conceptmatch.kernels.compiled import kernel, lowest_bit, u64
from conceptmatch.kernels.strings import Array

COLUMN, LEFT, RIGHT = range(3)
MOST_LEAVES = 32
_BLOCK = 1024
_u32: Any = np.uint32


class Forest(NamedTuple):
    """As it is stored."""

    roots: Array
    nodes: Array
    """A measure of the evidence, and the two children; a leaf has none."""
    values: Array
    """The most that goes left; for a leaf, what it adds to the log-odds."""


class _Tests(NamedTuple):
    offsets: Array
    measures: Array
    limits: Array
    masks: Array
    leaves: Array


@kernel
def _add_trees(tests: _Tests, evidence: Array, alive: Array, sums: Array) -> None:
    for first in range(0, len(sums), _BLOCK):
        own = sums[first : first + _BLOCK]
        for tree in range(len(tests.leaves)):
            alive[:] = 2**MOST_LEAVES - 1
            for test in range(tests.offsets[tree], tests.offsets[tree + 1]):
                values, limit, mask = (
                    evidence[tests.measures[test]][first:],
                    tests.limits[test],
                    tests.masks[test],
                )
                for row in range(u64(len(own))):
                    alive[row] &= _u32(mask | _u32(0 - (values[row] <= limit)))
            for row in range(u64(len(own))):
                own[row] += tests.leaves[tree, u64(lowest_bit(alive[row]))]


class Scorer:
    def __init__(self, forest: Forest) -> None:
        nodes, values = forest.nodes.tolist(), forest.values
        leaves, offsets = np.zeros((len(forest.roots), MOST_LEAVES)), [0]
        tests: list[int] = []
        masks: list[int] = []

        def number_leaves(tree: int, node: int, first: int) -> int:
            if not nodes[node][LEFT]:
                leaves[tree, first] = values[node]
                return first + 1
            middle = number_leaves(tree, nodes[node][LEFT], first)
            tests.append(node)
            masks.append(2**MOST_LEAVES - 1 - (2**middle - 2**first))
            return number_leaves(tree, nodes[node][RIGHT], middle)

        for tree, root in enumerate(forest.roots.tolist()):
            number_leaves(tree, root, 0)
            offsets.append(len(tests))
        limits = values[tests].astype(np.float32)
        limits = np.where(limits > values[tests], np.nextafter(limits, np.float32(-np.inf)), limits)
        measures = forest.nodes[tests, COLUMN]
        self._tests = _Tests(np.array(offsets), measures, limits, np.array(masks, np.uint32), leaves)
        self._width = int(measures.max(initial=0)) + 1

    def chances(self, evidence: Array) -> Array:
        """`evidence` has a row per measure."""
        if len(evidence) < self._width:  # The kernel checks no bounds.
            raise ConceptMatchError("The classifier is damaged. Copy it again, or fit again.")
        sums = np.zeros(evidence.shape[1])
        _add_trees(self._tests, np.ascontiguousarray(evidence), np.empty(_BLOCK, np.uint32), sums)
        return np.asarray(1 / (1 + np.exp(-sums)))
