"""From raw matches to results: ordered, unique, and in code points."""

import numpy as np

from conceptmatch.kernels.columns import (
    BY_ABBREVIATION,
    BY_TYPO,
    COST,
    DIRECT,
    END,
    ENTRY,
    GAP_END,
    GAP_START,
    START,
    VIA,
    WIDTH,
)
from conceptmatch.kernels.compiled import inlined, kernel
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import (
    CLOSEST,
    CONCEPT,
    DEFINED,
    FLAGS,
    HIDDEN,
    SUPPORT,
    TIER,
    UNSURE,
    VETO,
    Lexicon,
    Scratch,
)
from conceptmatch.text.scan import Scan

# The entry of a match that only says that its span is none of the dictionary's concepts.
NO_ENTRY = -1
_NEVER = 2**62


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
    reach_direct = reach_other = resume = finish = low = 0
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
            if matches[row, VIA] == DIRECT:
                nested[row] |= resume <= matches[row, START] and end <= finish
            else:
                nested[row] |= end <= reach_direct or end < longest_direct
                if matches[row, GAP_START]:
                    resume, finish = matches[row, GAP_END], end
        reach_direct, reach_other, low = (
            max(reach_direct, longest_direct),
            max(reach_other, longest_other),
            high,
        )


@inlined
def _copy(matches: Array, row: int, out: Array, count: int) -> int:
    for column in range(WIDTH):
        out[count, column] = matches[row, column]
    return count + 1


@inlined
def _veto(matches: Array, terms: Array, rows: Array, veto: int) -> None:
    """Rule out the matches of a veto's concept on its span, but for those that were learned more closely."""
    concept, tier = terms[matches[veto, ENTRY], CONCEPT], matches[veto, COST] // TIER
    for row in rows:
        if terms[matches[row, ENTRY], CONCEPT] == concept and matches[row, COST] // TIER >= tier:
            matches[row, COST] = _NEVER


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
        high, cheapest, concept = low, _NEVER - 1, -1
        while high < len(order) and matches[order[high], START] == start and matches[order[high], END] == end:
            high += 1
        for row in order[low:high]:
            if matches[row, ENTRY] != NO_ENTRY and terms[matches[row, ENTRY], HIDDEN] == VETO:
                _veto(matches, terms, order[low:high], row)
        for row in order[low:high]:
            cheapest = min(cheapest, matches[row, COST])
        for row in order[low:high]:
            entry = matches[row, ENTRY]
            if matches[row, COST] > cheapest or entry == NO_ENTRY or terms[entry, HIDDEN]:
                continue
            if (drop_nested and nested[row]) or terms[entry, CONCEPT] == concept:
                continue
            concept = terms[entry, CONCEPT]
            count = _copy(matches, row, out, count)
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


@kernel
def _prefer_attested(matches: Array, terms: Array, documents: Array, attested: Array, out: Array) -> int:
    """Of the concepts that share a span, copy those that have one to themselves in the same document, if any.

    `attested` is false for every concept, before and after.
    """
    count = first = 0
    for document in range(1, len(documents)):
        stop = first
        while stop < len(matches) and matches[stop, START] < documents[document]:
            stop += 1
        for choosing in False, True:
            low = first
            while low < stop:
                high, any_attested = low, False
                while high < stop and (matches[high, START], matches[high, END]) == (
                    matches[low, START],
                    matches[low, END],
                ):
                    any_attested |= attested[terms[matches[high, ENTRY], CONCEPT]]
                    high += 1
                for row in range(low, high):
                    concept = terms[matches[row, ENTRY], CONCEPT]
                    attested[concept] |= high == low + 1
                    # Two readings that were both learned are both meant.
                    if choosing and (
                        attested[concept] or not any_attested or matches[row, COST] < DEFINED * TIER
                    ):
                        count = _copy(matches, row, out, count)
                low = high
        for row in range(first, stop):
            attested[terms[matches[row, ENTRY], CONCEPT]] = False
        first = stop
    return count


@kernel
def _keep_supported(matches: Array, terms: Array, documents: Array, attested: Array, out: Array) -> int:
    """Copy all but the unsure matches of concepts that their document names in no other way."""
    count = first = 0
    for document in range(1, len(documents)):
        stop = first
        while stop < len(matches) and matches[stop, START] < documents[document]:
            term = terms[matches[stop, ENTRY]]
            attested[term[CONCEPT]] |= not term[FLAGS] & UNSURE or matches[stop, VIA] == BY_ABBREVIATION
            stop += 1
        for row in range(first, stop):
            if attested[terms[matches[row, ENTRY], CONCEPT]]:
                count = _copy(matches, row, out, count)
        for row in range(first, stop):
            attested[terms[matches[row, ENTRY], CONCEPT]] = False
        first = stop
    return count


def _mark_typos(matches: Array, typos: Array) -> None:
    start, gap, resume, end = (
        np.searchsorted(typos, matches[:, k]) for k in (START, GAP_START, GAP_END, END)
    )
    matches[end - start > resume - gap, VIA] |= BY_TYPO


def finish(
    matches: Array,
    lexicon: Lexicon,
    scan: Scan,
    scratch: Scratch,
    drop_nested: bool,
    fill_gaps: bool,
    typos: Array,
) -> Array:
    """`typos` has where each word starts that was read as another."""
    if fill_gaps:
        # Of "stem cell (SC) niche", "SC ... niche" goes, and "stem cell ... niche" hides what is inside it.
        defining = (matches[:, VIA] == BY_ABBREVIATION) & (matches[:, GAP_START] > 0)
        inside = defining & np.isin(scan.buffer.data[matches[:, GAP_START]], list(b")]"))
        matches[defining, GAP_START : GAP_END + 1] = 0
        matches = matches[~inside]
    out = np.empty_like(matches)
    out = out[: _choose(matches, lexicon.terms, drop_nested, np.empty((2, len(matches)), np.int64), out)]
    for check, keep in (SUPPORT, _keep_supported), (CLOSEST, _prefer_attested):
        if lexicon.checks & check:
            chosen, out = out, np.empty_like(out)
            out = out[: keep(chosen, lexicon.terms, scan.documents, scratch.attested, out)]
    if len(typos):
        _mark_typos(out, typos)
    if fill_gaps:
        out[:, GAP_START : GAP_END + 1] = 0
    if len(scan.buffer.wide):
        _to_points(out, scan.buffer.wide)
    return out
