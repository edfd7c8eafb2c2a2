"""From raw matches to results: ordered, unique, and in code points."""

import numpy as np

from conceptmatch.annotations import COST, DIRECT, END, ENTRY, GAP_END, GAP_START, START, VIA, WIDTH
from conceptmatch.compiled import inlined, kernel
from conceptmatch.matching.arrays import CONCEPT, HIDDEN
from conceptmatch.strings import Array

# The entry of a match that only says that its span is none of the dictionary's concepts.
NO_ENTRY = -1


@inlined
def _precedes(matches: Array, terms: Array, a: int, b: int) -> bool:
    for column in START, END:
        if matches[a, column] != matches[b, column]:
            return bool(matches[a, column] < matches[b, column])
    one, other = matches[a, ENTRY], matches[b, ENTRY]
    return bool(
        (terms[one, CONCEPT], matches[a, GAP_START], one)
        < (terms[other, CONCEPT], matches[b, GAP_START], other)
    )


@inlined
def _sort(matches: Array, terms: Array, order: Array, spare: Array) -> None:
    """A merge sort that leaves alone what is in order already, as nearly all matches are."""
    size, width = len(matches), 1
    for k in range(size):
        order[k] = k
    while width < size:
        for middle in range(width, size, 2 * width):
            low, right, high = middle, middle, min(middle + width, size)
            while low > middle - width and _precedes(matches, terms, order[middle], order[low - 1]):
                low -= 1
                spare[low] = order[low]
            left = low
            while left < middle:
                if right < high and _precedes(matches, terms, order[right], spare[left]):
                    order[low] = order[right]
                    right += 1
                else:
                    order[low] = spare[left]
                    left += 1
                low += 1
        width *= 2


@inlined
def _mark_nested(matches: Array, order: Array, nested: Array) -> None:
    """Mark each match inside a longer one, unless both are direct: the strategy has ruled on those."""
    reach_direct = reach_other = low = 0
    while low < len(order):
        high = low
        while high < len(order) and matches[order[high], START] == matches[order[low], START]:
            high += 1
        longest_direct = longest_other = 0
        for row in order[low:high]:
            reach = matches[row, GAP_START] or matches[row, END]
            if matches[row, VIA] == DIRECT:
                longest_direct = max(longest_direct, reach)
            else:
                longest_other = max(longest_other, reach + (matches[row, GAP_START] > 0))
        for row in order[low:high]:
            end = matches[row, END]
            nested[row] = end <= reach_other or end < longest_other
            if matches[row, VIA] != DIRECT:
                nested[row] |= end <= reach_direct or end < longest_direct
        reach_direct, reach_other, low = (
            max(reach_direct, longest_direct),
            max(reach_other, longest_other),
            high,
        )


@kernel
def _choose(matches: Array, terms: Array, drop_nested: bool, spare: Array, out: Array) -> int:
    """Copy out, in order, the cheapest matches of each span, one per concept, unless they are hidden."""
    order, nested = spare[0], spare[1]
    _sort(matches, terms, order, nested)
    if drop_nested:
        _mark_nested(matches, order, nested)
    count = low = 0
    while low < len(order):
        start, end = matches[order[low], START], matches[order[low], END]
        high, cheapest, concept, gap = low, matches[order[low], COST], -1, 0
        while high < len(order) and matches[order[high], START] == start and matches[order[high], END] == end:
            cheapest = min(cheapest, matches[order[high], COST])
            high += 1
        for row in order[low:high]:
            entry = matches[row, ENTRY]
            if matches[row, COST] > cheapest or entry == NO_ENTRY or terms[entry, HIDDEN]:
                continue
            if (drop_nested and nested[row]) or (terms[entry, CONCEPT], matches[row, GAP_START]) == (
                concept,
                gap,
            ):
                continue
            concept, gap = terms[entry, CONCEPT], matches[row, GAP_START]
            for column in range(WIDTH):
                out[count, column] = matches[row, column]
            count += 1
        low = high
    return count


@kernel
def _to_points(matches: Array, wide: Array) -> None:
    """Turn byte offsets into code points. The matches are ordered by start."""
    passed = 0
    for row in range(len(matches)):
        while passed < len(wide) and wide[passed] < matches[row, START]:
            passed += 1
        inside = passed
        for column in START, GAP_START, GAP_END, END:
            if matches[row, column]:
                while inside < len(wide) and wide[inside] < matches[row, column]:
                    inside += 1
                matches[row, column] -= inside


def finish(matches: Array, terms: Array, wide: Array, drop_nested: bool) -> Array:
    out = np.empty_like(matches)
    out = out[: _choose(matches, terms, drop_nested, np.empty((2, len(matches)), np.int64), out)]
    if len(wide):
        _to_points(out, wide)
    return out
