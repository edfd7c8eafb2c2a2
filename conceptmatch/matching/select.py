"""Choosing among the candidates, once: by overlap, by what the document supports, and by cost."""

from typing import NamedTuple

import numpy as np

from conceptmatch.kernels.columns import (
    BY_ABBREVIATION,
    BY_COORDINATION,
    BY_SIGN,
    BY_TYPO,
    COST,
    END,
    ENTRY,
    GAP_END,
    GAP_START,
    START,
    VIA,
    WIDTH,
)
from conceptmatch.kernels.compiled import i64, inlined, inner, kernel
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import (
    CLOSEST,
    CONCEPT,
    DEFINED,
    FATE,
    FLAGS,
    HIDDEN,
    KEEPS_GAPS,
    NO_ENTRY,
    SUPPORT,
    TIER,
    UNSURE,
    VETO,
    Lexicon,
)
from conceptmatch.matching.fates import fate
from conceptmatch.text.scan import Scan

OVERLAPPED = fate(20, "it overlaps a match that starts earlier, is longer or is spelled as its entry is")
NESTED = fate(21, "it lies inside a longer match")
UNSUPPORTED = fate(22, "it needs another name of its concept in the same document")
SUPPRESSED = fate(23, "a learned row suppresses it, or its concept is obsolete")
OUTBID = fate(24, "another reading of the same words is closer, was learned, or is defined in the document")
UNATTESTED = fate(25, "the document names a rival for the same words unambiguously")
REPEATED = fate(26, "another entry of its concept matches the same words")
# A match that needs only these has the words of its entry, in their order.
_LITERAL = BY_SIGN | BY_TYPO
_SPLICED = BY_ABBREVIATION | BY_COORDINATION
_CLOSE, _SQUARE_CLOSE = b")]"


class Policy(NamedTuple):
    nested: bool
    """Whether nested and crossing matches are reported too."""
    settled: bool
    """Whether the strategy has ruled on the overlaps of its own matches, as ConceptMapper's do."""
    fill_gaps: bool
    leaves_rivals: bool = False
    """Whether to stop before choosing among the readings of each span."""


@inlined
def _precedes(rows: Array, terms: Array, a: int, b: int) -> bool:
    for column in START, END:
        if rows[a, column] != rows[b, column]:
            return bool(rows[a, column] < rows[b, column])
    one, other = rows[a, ENTRY], rows[b, ENTRY]
    return bool(
        (terms[one, CONCEPT], rows[a, GAP_START], one) < (terms[other, CONCEPT], rows[b, GAP_START], other)
    )


@inner
def _sort(rows: Array, terms: Array, order: Array, spare: Array) -> None:
    """A merge sort that leaves alone what is in order already, as nearly all candidates are."""
    size, width = len(rows), 1
    for k in range(size):
        order[k] = k
    while width < size:
        for middle in range(width, size, 2 * width):
            low, right, high = middle, middle, min(middle + width, size)
            while low > middle - width and _precedes(rows, terms, order[middle], order[low - 1]):
                low -= 1
                spare[low] = order[low]
            left = low
            while left < middle:
                if right < high and _precedes(rows, terms, order[right], spare[left]):
                    order[low] = order[right]
                    right += 1
                else:
                    order[low] = spare[left]
                    left += 1
                low += 1
        width *= 2


@inner
def run_end(rows: Array, low: int, same_end: bool) -> int:
    """The end of the run of rows that start as the row `low` does and, if asked for, end as it does too."""
    high = low + 1
    while high < len(rows) and rows[high, START] == rows[low, START]:
        if same_end and rows[high, END] != rows[low, END]:
            break
        high += 1
    return high


@inlined
def _is_literal(rows: Array, k: int) -> bool:
    return not rows[k, VIA] & ~_LITERAL


@inlined
def _cuts_a_literal(rows: Array, k: int) -> bool:
    """Whether a literal candidate starts inside this one, and ends after it."""
    for other in range(k + 1, len(rows)):
        if rows[other, START] >= rows[k, END]:
            break
        crosses = rows[other, START] > rows[k, START] and rows[other, END] > rows[k, END]
        if crosses and _is_literal(rows, other) and not rows[other, FATE]:
            return True
    return False


@inner
def _leftmost_longest(rows: Array, settled: bool) -> None:
    """Of the candidates that are one run of words, take the longest at the left, and go on after it."""
    low = taken = i64(0)
    while low < len(rows):
        high, longest = run_end(rows, low, False), 0
        for k in range(high - 1, low - 1, -1):
            if rows[k, FATE] or rows[k, VIA] & _SPLICED:
                continue
            literal = _is_literal(rows, k)
            hidden = rows[k, START] < taken or rows[k, END] < longest
            if (hidden and not (settled and literal)) or (not literal and _cuts_a_literal(rows, k)):
                rows[k, FATE] = NESTED if rows[k, END] <= max(taken, longest) else OVERLAPPED
            else:
                longest = max(longest, rows[k, END])
        low, taken = high, max(taken, longest)


@inner
def _drop_nested(rows: Array) -> None:
    """Drop what lies inside one fragment of another. Two literal candidates have been ruled on already."""
    reach_literal = reach_other = resume = finish = low = i64(0)
    while low < len(rows):
        high, longest_literal, longest_other = run_end(rows, low, False), 0, 0
        for k in range(low, high):
            if not rows[k, FATE] and not rows[k, VIA] & ~BY_TYPO:
                longest_literal = max(longest_literal, rows[k, END])
            elif not rows[k, FATE]:
                longest_other = max(
                    longest_other, rows[k, GAP_START] + 1 if rows[k, GAP_START] else rows[k, END]
                )
        for k in range(low, high):
            if rows[k, FATE]:
                continue
            end = rows[k, END]
            nested = end <= reach_other or end < longest_other
            if not rows[k, VIA] & ~BY_TYPO:
                nested |= resume <= rows[k, START] and end <= finish
            else:
                nested |= end <= reach_literal or end < longest_literal
                if rows[k, GAP_START]:
                    resume, finish = rows[k, GAP_END], end
            rows[k, FATE] = NESTED * nested
        reach_literal, reach_other = max(reach_literal, longest_literal), max(reach_other, longest_other)
        low = high


@inner
def _keep_cheapest(rows: Array, terms: Array, only_vetoes: bool) -> None:
    """Of the rivals for each span, keep the cheapest, one per concept. A hidden one wins and is not shown."""
    low = i64(0)
    while low < len(rows):
        high, cheapest, concept = run_end(rows, low, True), 2**62, -1
        for veto in range(low, high):
            entry = rows[veto, ENTRY]
            # A veto rules out its concept on this span, unless that was learned more closely.
            for k in range(low, high if entry != NO_ENTRY and terms[entry, HIDDEN] == VETO else low):
                same = rows[k, ENTRY] != NO_ENTRY and terms[rows[k, ENTRY], CONCEPT] == terms[entry, CONCEPT]
                if same and rows[k, COST] // TIER >= rows[veto, COST] // TIER and not rows[k, FATE]:
                    rows[k, FATE] = SUPPRESSED
        for k in range(low, high):
            cheapest = cheapest if rows[k, FATE] else min(cheapest, rows[k, COST])
        for k in range(low, high):
            entry = rows[k, ENTRY]
            if rows[k, FATE] or only_vetoes:
                continue
            if rows[k, COST] > cheapest:
                rows[k, FATE] = OUTBID
            elif entry == NO_ENTRY or terms[entry, HIDDEN]:
                rows[k, FATE] = SUPPRESSED
            elif terms[entry, CONCEPT] == concept:
                rows[k, FATE] = REPEATED
            else:
                concept = terms[entry, CONCEPT]
        low = high


@inlined
def _forget(rows: Array, terms: Array, attested: Array) -> None:
    for k in range(len(rows)):
        attested[terms[rows[k, ENTRY], CONCEPT]] = False


@inner
def _keep_supported(rows: Array, terms: Array, attested: Array) -> None:
    """Drop the unsure matches of the concepts that one document's `rows` name in no other way."""
    for k in range(len(rows)):
        sure = not terms[rows[k, ENTRY], FLAGS] & UNSURE or rows[k, VIA] & BY_ABBREVIATION
        if sure and not rows[k, FATE]:
            attested[terms[rows[k, ENTRY], CONCEPT]] = True
    for k in range(len(rows)):
        if not rows[k, FATE] and not attested[terms[rows[k, ENTRY], CONCEPT]]:
            rows[k, FATE] = UNSUPPORTED
    _forget(rows, terms, attested)


@inner
def _prefer_attested(rows: Array, terms: Array, attested: Array) -> None:
    """Of the concepts that share a span, keep those that have one to themselves in the document, if any."""
    for choosing in False, True:
        low = i64(0)
        while low < len(rows):
            high, standing, any_attested = run_end(rows, low, True), 0, False
            for k in range(low, high):
                standing += not rows[k, FATE]
                any_attested |= not rows[k, FATE] and attested[terms[rows[k, ENTRY], CONCEPT]]
            for k in range(low, high):
                concept = terms[rows[k, ENTRY], CONCEPT]
                attested[concept] |= standing == 1 and not rows[k, FATE]
                # Two readings that were both learned are both meant.
                beaten = (
                    choosing and any_attested and not attested[concept] and rows[k, COST] >= DEFINED * TIER
                )
                if beaten and not rows[k, FATE]:
                    rows[k, FATE] = UNATTESTED
            low = high
    _forget(rows, terms, attested)


@inner
def _fill_definitions(rows: Array, terms: Array, data: Array) -> None:
    """Of "stem cell (SC) niche", "SC ... niche" goes, and "stem cell ... niche" hides what is inside it."""
    for k in range(len(rows)):
        gapped = rows[k, VIA] == BY_ABBREVIATION and rows[k, GAP_START] > 0 and not rows[k, FATE]
        if gapped and not terms[rows[k, ENTRY], FLAGS] & KEEPS_GAPS:
            rows[k, FATE] = NESTED * (data[rows[k, GAP_START]] in (_CLOSE, _SQUARE_CLOSE))
            rows[k, GAP_START] = rows[k, GAP_END] = 0


@kernel
def _select(
    candidates: Array,
    terms: Array,
    checks: int,
    policy: Policy,
    data: Array,
    documents: Array,
    attested: Array,
    spare: Array,
    rows: Array,
) -> None:
    """Copy the candidates to `rows` in order, and write their fates. `attested` is false before and after."""
    _sort(candidates, terms, spare[0], spare[1])
    for k in range(len(rows)):
        for column in range(rows.shape[1]):
            rows[k, column] = candidates[spare[0, k], column]
    if policy.fill_gaps:
        _fill_definitions(rows, terms, data)
    if not policy.nested and checks:
        _leftmost_longest(rows, policy.settled)
        _drop_nested(rows)
    _keep_cheapest(rows, terms, policy.leaves_rivals)
    first = 0
    for document in range(1, len(documents) if checks and not policy.leaves_rivals else 0):
        stop = first
        while stop < len(rows) and rows[stop, START] < documents[document]:
            stop += 1
        if checks & SUPPORT:
            _keep_supported(rows[first:stop], terms, attested)
        if checks & CLOSEST:
            _prefer_attested(rows[first:stop], terms, attested)
        first = stop


def select(candidates: Array, lexicon: Lexicon, scan: Scan, policy: Policy, attested: Array) -> Array:
    """The candidates by start, end and id, each with its fate."""
    rows, spare = np.empty_like(candidates), np.empty((2, len(candidates)), np.int64)
    _select(
        candidates,
        lexicon.terms,
        lexicon.checks,
        policy,
        scan.buffer.data,
        scan.documents,
        attested,
        spare,
        rows,
    )
    return rows


@kernel
def _finish(rows: Array, terms: Array, fill_gaps: bool, wide: Array, out: Array) -> int:
    count = passed = 0
    for k in range(len(rows)):
        if rows[k, FATE]:
            continue
        for column in range(WIDTH):
            out[count, column] = rows[k, column]
        if fill_gaps and not terms[rows[k, ENTRY], FLAGS] & KEEPS_GAPS:
            out[count, GAP_START] = out[count, GAP_END] = 0
        while passed < len(wide) and wide[passed] < rows[k, START]:
            passed += 1
        inside = passed
        for column in START, GAP_START, GAP_END, END:
            if out[count, column]:
                while inside < len(wide) and wide[inside] < out[count, column]:
                    inside += 1
                out[count, column] -= inside
        count += 1
    return count


def results(rows: Array, lexicon: Lexicon, scan: Scan, fill_gaps: bool) -> Array:
    """The selected rows that stand, as a table of matches, with offsets in code points."""
    out = np.empty((len(rows), WIDTH), np.int64)
    return out[: _finish(rows, lexicon.terms, fill_gaps, scan.buffer.wide, out)].copy()
