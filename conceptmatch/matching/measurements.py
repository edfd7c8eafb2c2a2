"""Proposing a finding where the text says that a quantity is high or low: "potassium was low".

A kernel finds the phrases that are, whole, the name of a quantity. Few are, and Python reads around them.
"""

import numpy as np

from conceptmatch.kernels.columns import (
    BY_COORDINATION,
    BY_MEASUREMENT,
    COST,
    END,
    ENTRY,
    GAP_END,
    GAP_START,
    START,
    VIA,
)
from conceptmatch.kernels.compiled import i64, inlined, kernel, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import (
    CONCEPT,
    FATE,
    FIRST,
    FLAGS,
    HIDDEN,
    LAST,
    LISTED,
    TIER,
    WAYS_OFF,
    Tokens,
)
from conceptmatch.matching.index import Index, by_rule
from conceptmatch.matching.quantities import BREAK, HINT, PASSED, STRANGE, Quantities
from conceptmatch.runtime.bulk import building
from conceptmatch.text.directions import REACH, Verdict, direction_of, place_after
from conceptmatch.text.scan import Scan
from conceptmatch.text.tokens import FILLER, is_digit
from conceptmatch.text.wordtable import WordCodes

# More than any literal match costs, and less than any loose one.
_COST = LISTED * TIER + 15
_SPACE, _HYPHEN, _APOSTROPHE, _QUOTE, _STOP, _OPEN, _SQUARE, _SYMBOL = b" -'\".([~"


@inlined
def _is_listed(keys: Array, key: int) -> bool:
    low, high = i64(0), len(keys)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low < len(keys) and keys[low] == key


@inlined
def _number_code(data: Array, start: int, end: int) -> int:
    """A number is part of a name in "17-hydroxyprogesterone" and "IGF-1", and else ends one."""
    leads = data[end] == _HYPHEN and data[end + 1] | 32 >= 97 and data[end + 1] < 123
    trails = data[start - 1] == _HYPHEN and end - start < 3 and data[end] != _STOP and data[start - 2] > 57
    return PASSED if leads or trails else BREAK


@kernel
def _find_names(
    data: Array, spans: Array, words: Array, sentences: Array, codes: Array, keys: Array, out: Array
) -> int:
    """Write the sentence, and the first and the last token, of each name in a sentence that has a hint."""
    count = token = i64(0)
    for sentence in range(len(sentences)):
        while token < len(spans) and spans[u64(token), 0] < sentences[sentence, 0]:
            token += 1
        first, hinted = token, False
        while token < len(spans) and spans[u64(token), 1] <= sentences[sentence, 1]:
            start = i64(spans[u64(token), 0])
            # A range or a flag: "(135-145)", "(H)", or a symbol such as an arrow after a number.
            bracket = (data[start - 1] == _OPEN) | (data[start - 1] == _SQUARE)
            hinted |= codes[words[u64(token)]] == HINT
            hinted |= bracket & ((data[u64(start)] <= 57) | (spans[u64(token), 1] == start + 1))
            hinted |= data[u64(spans[u64(token), 1] + 1)] == _SYMBOL
            token += 1
        key, low, strange = i64(0), first, False
        for k in range(first, token if hinted else first):
            start, end, code = i64(spans[k, 0]), i64(spans[k, 1]), codes[words[k]]
            if code == STRANGE and is_digit(data[start]):
                code = _number_code(data, start, end)
            ends = code in (BREAK, HINT)
            key, strange = key + code * (code > PASSED), strange or code == STRANGE
            gap = i64(spans[k + 1, 0]) - end if k + 1 < token else 0
            joins = gap == 1 or (gap == 2 and data[end] == 13) or (1 < gap < 4 and data[end + 1] == FILLER)
            if ends or not (joins and data[end] in (_SPACE, _HYPHEN, _APOSTROPHE, _QUOTE)):
                if key and not strange and _is_listed(keys, key):
                    out[count, 0], out[count, 1], out[count, 2] = sentence, low, k - ends
                    count += 1
                key, low, strange = i64(0), k + 1, False
    return count


class Measurements:
    """One thread's reader of measurements."""

    def __init__(self, index: Index) -> None:
        self._terms = terms = index.lexicon.terms
        if index.quantities is None:
            allowed = terms[:, FLAGS] >> WAYS_OFF & BY_MEASUREMENT == 0
            allowed &= ~by_rule(index.labels, "former_names")
            with building():
                index.quantities = Quantities(index.labels, allowed & (terms[:, HIDDEN] == 0))
        self._quantities: Quantities = index.quantities
        self._codes = WordCodes(self._quantities.codes_of, np.int64)

    def propose(self, scan: Scan, tokens: Tokens, earlier: Array) -> Array:
        """Rows of candidates. There is none where a literal one of `earlier` has the same concept already."""
        spans, buffer, text = scan.spans, scan.buffer, scan.text
        names = np.empty((len(spans), 3), np.int64)
        codes, keys = self._codes.of(scan.interner), self._quantities.keys
        names = names[: _find_names(buffer.data, spans, scan.words, scan.sentences, codes, keys, names)]
        if not len(names):
            return earlier[:0]
        places = np.column_stack([scan.sentences[names[:, 0]], spans[names[:, 1], 0], spans[names[:, 2], 1]])
        rows, last, words = [], None, scan.interner.words()
        for (low, high, start, end), (_, first, final) in zip(
            buffer.to_points(places).tolist(), names.tolist(), strict=True
        ):
            verdict = direction_of(text, (low, high), (start, end), last)
            last = verdict and (end, verdict)
            if verdict and verdict.direction:
                name, before = (
                    words.take(scan.words[first : final + 1]),
                    text[max(low, start - 2 * REACH) : start],
                )
                entry = self._quantities.entry(
                    name, before, place_after(text, end), verdict.direction, verdict.centile
                )
                if entry is not None:
                    rows.append(_row(text, start, end, entry, verdict))
        found = np.array(rows, np.int64).reshape(-1, FATE + 1)
        offsets = [START, END, GAP_START, GAP_END]
        found[:, offsets] = buffer.to_bytes(found[:, offsets])
        edges = np.searchsorted(tokens.spans[:, 0], found[:, [START, END]].astype(tokens.spans.dtype))
        found[:, [FIRST, LAST]] = np.clip(edges - [0, 1], 0, len(tokens.spans) - 1)
        return (
            found[_is_new(found, earlier[earlier[:, FATE] | earlier[:, VIA] == 0], self._terms[:, CONCEPT])]
            if rows
            else found
        )


def _row(text: str, start: int, end: int, entry: int, verdict: Verdict) -> list[int]:
    row = [0] * (FATE + 1)
    row[START], row[END], row[ENTRY] = min(start, verdict.start), max(end, verdict.end), entry
    row[VIA], row[COST] = BY_MEASUREMENT | BY_COORDINATION * verdict.listed, _COST
    if verdict.listed and verdict.start < start:
        row[GAP_START], row[GAP_END] = verdict.start + len(text[verdict.start : verdict.end].rstrip()), start
    elif verdict.listed:
        row[GAP_START], row[GAP_END] = end, verdict.start
    return row


def _is_new(found: Array, earlier: Array, concepts: Array) -> Array:
    """Per row, whether no earlier one of its concept overlaps it."""
    # With the concept in the high bits, one search finds the last that starts before a row's end.
    own, other = (concepts[rows[:, ENTRY]].astype(np.int64) << 32 for rows in (found, earlier))
    order = np.argsort(other + earlier[:, START])
    ends = np.append(-1, np.maximum.accumulate((other + earlier[:, END])[order]))
    return np.asarray(
        ends[np.searchsorted((other + earlier[:, START])[order], own + found[:, END])]
        <= own + found[:, START]
    )
