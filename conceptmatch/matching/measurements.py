"""Proposing a finding where the text says that a quantity is high or low: "potassium was low".

A kernel finds the phrases that are, whole, the name of a quantity. Few are, and Python reads around them.
"""

import numpy as np

from conceptmatch.entries.entries import by_rule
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
from conceptmatch.kernels.compiled import i64, inlined, inner, kernel, u64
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
from conceptmatch.matching.index import Index
from conceptmatch.matching.quantities import BIRTH, BREAK, HASHED, PASSED, SPECIMEN, Quantities
from conceptmatch.runtime.bulk import building
from conceptmatch.text.directions import RANGED, SAID_AFTER, SAID_BEFORE, SCALED, Sentence, Verdict
from conceptmatch.text.scan import Scan
from conceptmatch.text.tokens import FILLER, is_digit
from conceptmatch.text.wordtable import WordCodes

# More than any literal match costs, and less than any loose one.
_COST = LISTED * TIER + 15
_SPACE, _HYPHEN, _APOSTROPHE, _QUOTE, _STOP, _SYMBOL = b" -'\".~"
_OPENERS, _SPACERS = (np.array([byte in signs for byte in range(256)]) for signs in (b"([\t|", b"([ |"))
# The most tokens from a name to a hint before it, and to one after it.
_BEHIND, _AHEAD = 5, 24
# The columns of what the kernel finds: the sentence, the name's first and last token, its hints, and the last
# token before it that names a specimen, or -1.
_COLUMNS = 5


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


@inlined
def _hints_of(data: Array, spans: Array, token: int, code: int) -> int:
    """A range or a flag shows in "(135-145)" and "(H)", in a column, and in a symbol such as an arrow."""
    start, end = u64(spans[u64(token), 0]), u64(spans[u64(token), 1])
    opened = _OPENERS[data[i64(start) - 1]] | _SPACERS[data[i64(start) - 2]]
    ranged = (opened & ((data[start] <= 57) | (end == start + u64(1)))) | (data[end + u64(1)] == _SYMBOL)
    return code & (SAID_AFTER | RANGED | SCALED) | RANGED * i64(ranged)


@inner
def _describe(
    data: Array, spans: Array, words: Array, codes: Array, first: int, stop: int, row: Array
) -> None:
    """Fill in what the tokens of a sentence, from `first` to `stop`, say around a name."""
    hints, specimen = i64(0), i64(-1)
    for k in range(row[2] + 1, min(row[2] + _AHEAD, stop)):
        hints |= _hints_of(data, spans, k, codes[words[k]])
    for k in range(max(first, row[1] - 4 * _AHEAD), row[1]):
        code = codes[words[k]]
        hints |= SAID_BEFORE * (code & SAID_AFTER != 0 and k >= row[1] - _BEHIND)
        # "At birth" holds for the rest of its sentence, and "birth weight" does not.
        if code & BIRTH and k > first and codes[words[k - 1]] == BREAK:
            hints |= BIRTH * (data[spans[k, 1]] != _SPACE or codes[words[k + 1]] < HASHED)
        # In "cerebrospinal fluid", the first word tells which.
        if code & SPECIMEN and (specimen < 0 or specimen < k - 1):
            specimen = k
    row[3], row[4] = hints, specimen


@kernel
def _find_names(
    data: Array, spans: Array, words: Array, sentences: Array, codes: Array, keys: Array, out: Array
) -> int:
    """Write a row for each name in a sentence that has a hint, and return their number."""
    count = token = i64(0)
    for sentence in range(len(sentences)):
        while token < len(spans) and spans[u64(token), 0] < sentences[sentence, 0]:
            token += 1
        first, hints, high = token, i64(0), sentences[sentence, 1]
        while token < len(spans) and spans[u64(token), 1] <= high:
            hints |= _hints_of(data, spans, token, codes[words[u64(token)]])
            token += 1
        key, low, strange = i64(0), first, False
        for k in range(first, token if hints else first):
            start, end, code = i64(spans[u64(k), 0]), i64(spans[u64(k), 1]), codes[words[u64(k)]]
            if not code and is_digit(data[u64(start)]):
                code = _number_code(data, start, end)
            ends = code & BREAK != 0
            key, strange = key + (code & -HASHED), strange | (code & ~SPECIMEN == 0)
            gap = i64(spans[u64(k + 1), 0]) - end if k + 1 < token else 0
            joins = gap == 1 or (1 < gap < 4 and data[end + 1] == FILLER)
            if ends or not (joins and data[u64(end)] in (_SPACE, _HYPHEN, _APOSTROPHE, _QUOTE)):
                if key and not strange and _is_listed(keys, key):
                    out[count, 0], out[count, 1], out[count, 2] = sentence, low, k - ends
                    _describe(data, spans, words, codes, first, token, out[count])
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
        names = np.empty((len(spans), _COLUMNS), np.int64)
        codes, keys = self._codes.of(scan.interner), self._quantities.keys
        names = names[: _find_names(buffer.data, spans, scan.words, scan.sentences, codes, keys, names)]
        if not len(names):
            return earlier[:0]
        places = np.column_stack([scan.sentences[names[:, 0]], spans[names[:, 1], 0], spans[names[:, 2], 1]])
        rows, words, sentence = [], scan.interner.words(), Sentence(text, -1, -1)
        for (low, high, start, end), (_, first, last, hints, named) in zip(
            buffer.to_points(places).tolist(), names.tolist(), strict=True
        ):
            sentence = sentence if sentence.start == low else Sentence(text, low, high)
            if not (said := sentence.read(start, end, hints & ~BIRTH)) or not said[0].direction:
                continue
            verdict, context = said[0], said[1]._replace(at_birth=True) if hints & BIRTH else said[1]
            name, specimen = (
                words.take(scan.words[first : last + 1]),
                words.get(scan.words[named]) if named >= 0 else "",
            )
            if (entry := self._quantities.entry(name, specimen, context, verdict)) is not None:
                rows.append(_row(text, start, end, entry, verdict))
        if not rows:
            return earlier[:0]
        found = np.array(rows, np.int64)
        offsets = [START, END, GAP_START, GAP_END]
        found[:, offsets] = buffer.to_bytes(found[:, offsets])
        edges = np.searchsorted(tokens.spans[:, 0], found[:, [START, END]].astype(tokens.spans.dtype))
        found[:, [FIRST, LAST]] = np.clip(edges - [0, 1], 0, len(tokens.spans) - 1)
        literal = earlier[earlier[:, FATE] | earlier[:, VIA] == 0]
        return np.asarray(found[_is_new(found, literal, self._terms[:, CONCEPT])])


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
