"""The concepts that share a document or a sentence, other than by sharing its words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from conceptmatch.analysis import tallies
from conceptmatch.analysis.mentions import Mentions
from conceptmatch.analysis.tallies import Block, packed, unpacked
from conceptmatch.kernels.compiled import kernel, offsets_of
from conceptmatch.kernels.strings import Array


class Pairs(NamedTuple):
    groups: Array
    first: Array
    second: Array
    both: Array
    with_first: Array
    with_second: Array
    npmi: Array
    first_row: Array
    second_row: Array
    """A mention of each, in the first unit that has both."""


class _Cells(NamedTuple):
    """Each unit with each target that it mentions, in order."""

    units: Array
    targets: Array
    rows: Array
    """One mention; if there is any, one that lies within no other."""
    nested: Array
    """The pairs of cells, `packed`, of which one has no mention outside those of the other."""

    def part(self, cells: slice, nested: Array) -> "_Cells":
        return _Cells(self.units[cells], self.targets[cells], self.rows[cells], nested)


def _within(mentions: Mentions, block: Block, gapped: Array) -> Any:
    """A sparse matrix with a 1 for each row, and each on whose words it lies, itself included."""
    texts = packed(block.units, mentions.documents[block.rows])
    starts, ends = mentions.starts[block.rows], mentions.ends[block.rows]
    has_gap = gapped[mentions.wordings[block.rows]]
    rows = np.arange(len(starts))
    inner, outer = [rows], [rows]
    # Rows are in order of start, so those that overlap one follow it.
    a, b = rows[starts >= 0], rows[starts >= 0] + 1
    while a.size:
        a, b = a[b < len(rows)], b[b < len(rows)]
        overlap = (texts[a] == texts[b]) & (starts[b] < ends[a])
        a, b = a[overlap], b[overlap]
        for one, other in (a, b), (b, a):
            inside = (starts[other] <= starts[one]) & (ends[one] <= ends[other])
            # "B cells" lies in the gap of "T ... cells", and not on its words.
            inside &= ~has_gap[other] | has_gap[one] & (starts[other] == starts[one])
            inner.append(one[inside])
            outer.append(other[inside])
        b = b + 1
    places = np.concatenate(inner), np.concatenate(outer)
    return sparse.csr_array((np.ones(len(places[0]), np.int32), places), (len(rows), len(rows)))


def _cells(mentions: Mentions, block: Block, gapped: Array) -> _Cells:
    keys, cells, sizes = np.unique(block.keys(), return_inverse=True, return_counts=True)
    rows = np.repeat(np.arange(len(block.units)), np.diff(block.targets.indptr))
    within = _within(mentions, block, gapped)
    is_nested = (np.diff(within.indptr) > 1)[rows]
    examples = rows[np.lexsort((is_nested, cells))[offsets_of(sizes)[:-1]]] + block.rows.start
    # For each cell and target, how many of the cell's mentions lie within a mention of that target.
    shape = len(keys), len(block.units)
    may_nest = is_nested | (np.diff(block.targets.indptr) > 1)[rows]
    own = sparse.csr_array((np.ones(may_nest.sum(), np.int32), (cells[may_nest], rows[may_nest])), shape)
    covered = (own @ (within @ block.targets).astype(bool).astype(np.int32)).tocoo()
    is_whole = covered.data == sizes[covered.row]
    inner = covered.row[is_whole]
    outer = np.searchsorted(keys, packed(keys[inner] >> 32, covered.col[is_whole]))
    nested = np.unique(packed(np.minimum(inner, outer), np.maximum(inner, outer))[inner != outer])
    units, targets = unpacked(keys)
    return _Cells(units.astype(np.int32), targets.astype(np.int32), examples.astype(np.int32), nested)


def _whole_groups(mentions: Mentions, targets: Any) -> Iterator[_Cells]:
    gapped = np.array([" ... " in words for words in mentions.words], bool)
    held: list[_Cells] = []
    size = 0
    for block in tallies.blocks(mentions, targets):
        cells = _cells(mentions, block, gapped)
        held.append(cells._replace(nested=cells.nested + (size << 32 | size)))
        size += len(cells.units)
        following = mentions.groups[block.units[-1] :][:2]
        if (
            len(following) < 2
            or following[0] != following[1]
            or following[0] != mentions.groups[block.units[0]]
        ):
            whole = _Cells._make(map(np.concatenate, zip(*held, strict=True)))
            # The last group may go on in the next block.
            goes_on = len(following) == 2 and following[0] == following[1]
            done = int(np.searchsorted(mentions.groups[whole.units], following[0])) if goes_on else size
            cut = int(np.searchsorted(whole.nested, done << 32))
            rest = whole.nested[cut:] - (done << 32 | done)
            held, size = [whole.part(slice(done, None), rest)], size - done
            yield whole.part(slice(done), whole.nested[:cut])


@kernel
def _count(
    units: Array, targets: Array, nested: Array, holders: Array, bounds: Array, slots: Array, found: Array
) -> int:
    """Fill a row of `found` for each pair: its first two cells, and its count. Return how many there are.

    `bounds` cuts the cells `holders` into those of one group and target. `slots` has a -1 for each target.
    """
    size = 0
    for k in range(len(bounds) - 1):
        first = size
        for cell in holders[bounds[k] : bounds[k + 1]]:
            skip = np.searchsorted(nested, cell << 32)
            other = cell + 1
            while other < len(units) and units[other] == units[cell]:
                if skip < len(nested) and nested[skip] == cell << 32 | other:
                    skip += 1
                elif slots[targets[other]] < 0:
                    slots[targets[other]] = size
                    found[size, 0], found[size, 1], found[size, 2] = cell, other, 1
                    size += 1
                else:
                    found[slots[targets[other]], 2] += 1
                other += 1
        for row in range(first, size):
            slots[targets[found[row, 1]]] = -1
    return size


def pairs(mentions: Mentions, targets: Any, related: Any, least: int) -> Iterator[Pairs]:
    """The pairs that at least `least` units of a group hold, but for those that `related` marks."""
    slots, sizes = np.full(targets.shape[1], -1), np.bincount(mentions.groups)
    for cells in _whole_groups(mentions, targets):
        if not cells.units.size:
            continue
        keys = packed(mentions.groups[cells.units], cells.targets)
        holders = np.argsort(keys, kind="stable")
        keys, alone = np.unique(keys, return_counts=True)
        bounds = offsets_of(alone)
        widths = np.bincount(cells.units - cells.units[0])[cells.units[holders] - cells.units[0]]
        most = offsets_of(np.minimum(np.add.reduceat(widths, bounds[:-1]), len(slots)))
        del widths
        for low, high in tallies.runs(most, tallies.BLOCK):
            found = np.empty((most[high] - most[low], 3), np.int64)
            size = _count(
                cells.units, cells.targets, cells.nested, holders, bounds[low : high + 1], slots, found
            )
            one, other, both = found[:size].T
            groups, a, b = mentions.groups[cells.units[one]], cells.targets[one], cells.targets[other]
            kept = both >= least
            if related is not None and kept.any():
                kept[kept] = related[a[kept], b[kept]] == 0
            order = np.flatnonzero(kept)[np.lexsort((b[kept], a[kept], groups[kept]))]
            groups, a, b, both, one, other = (column[order] for column in (groups, a, b, both, one, other))
            with_a, with_b = (alone[np.searchsorted(keys, packed(groups, target))] for target in (a, b))
            npmi = _npmi(both, with_a, with_b, sizes[groups])
            yield Pairs(groups, a, b, both, with_a, with_b, npmi, cells.rows[one], cells.rows[other])


def _npmi(both: Array, with_a: Array, with_b: Array, total: Array) -> Array:
    with np.errstate(invalid="ignore", divide="ignore"):
        npmi = np.log(both / with_a * total / with_b) / np.log(total / both)
    return np.asarray(np.where(both == total, 1.0, npmi).round(4) + 0.0)  # The sum turns -0.0 into 0.0.
