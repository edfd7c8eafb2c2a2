"""Reading each short form that a document defines as its long form, and as nothing else."""

from typing import Any

import numpy as np

from conceptmatch.kernels.columns import BY_ABBREVIATION, COST, END, ENTRY, START, VIA
from conceptmatch.kernels.compiled import i64, inlined, inner, kernel, load8, u64
from conceptmatch.kernels.strings import Array, Strings
from conceptmatch.matching.accept import record
from conceptmatch.matching.arrays import (
    CONCEPT,
    DEFINED,
    KIN,
    LISTED,
    NO_ENTRY,
    TIER,
    TRAITS,
    UNKNOWN,
    Lexicon,
    Places,
    Scratch,
    Tokens,
)
from conceptmatch.matching.reading import seek
from conceptmatch.matching.splice import longest, report_path, separator, walk
from conceptmatch.matching.trie import Trie, mix
from conceptmatch.text.abbreviations import (
    LONG_FIRST,
    LONG_LAST,
    LONGEST,
    SHORT_FIRST,
    SHORT_LAST,
    read_definition,
    without_plural,
)
from conceptmatch.text.bits import CAPITALS, SYMBOL, TINY

# The most tokens before a short form that may belong to the same entry.
_LEAD = 3
# How many of a concept's entries, to each side of a short form, are searched for its long form.
_NEIGHBOURS = 500
_OPEN, _CLOSE, _S = b"()s"
_NEXT = 4  # The column that chains the definitions of one bucket.
_FILTER = 4096


def work_space(places: Places) -> tuple[Array, Array, Array]:
    """Room for the definitions, buckets that find them, and a mark for how their first tokens start."""
    most = len(places.brackets) + 1
    return np.empty((most, 5), np.int32), np.empty(2 * most, np.int32), np.zeros(_FILTER, np.uint8)


@inlined
def _mark(tokens: Tokens, at: Any) -> Any:
    """By a token's first eight bytes, without a final s."""
    start, end = i64(tokens.spans[u64(at), 0]), i64(tokens.spans[u64(at), 1])
    length = min(end - start - ((tokens.data[u64(end - 1)] == _S) & (end - start > 1)), 8)
    return (load8(tokens.data, start) << u64(64 - 8 * length)) * u64(0x9E3779B97F4A7C15) >> u64(52)


@inlined
def _bucket(tokens: Tokens, first: int, last: int, size: int) -> int:
    """By all the bytes of a short form in the singular."""
    start, key = i64(tokens.spans[first, 0]), u64(0)
    for at in range(start, without_plural(tokens.data, start, i64(tokens.spans[last, 1]))):
        key = mix(key + u64(tokens.data[at]))
    return i64((key >> u64(32)) % u64(size))


@inlined
def _spells(tokens: Tokens, at: int, stop: int, definition: Array) -> bool:
    """Whether a definition's short form stands at `at`, singular or plural."""
    data, spans, first = tokens.data, tokens.spans, definition[SHORT_FIRST]
    last = at + definition[SHORT_LAST] - first
    if last >= stop:
        return False
    one, other = i64(spans[first, 0]), i64(spans[at, 0])
    size = without_plural(data, one, i64(spans[definition[SHORT_LAST], 1])) - one
    if size != without_plural(data, other, i64(spans[last, 1])) - other:
        return False
    while size and data[one + size - 1] == data[other + size - 1]:
        size -= 1
    return bool(size == 0)


@inlined
def _begins_with(data: Array, start: int, words: Strings, row: int) -> bool:
    """Whether the text at `start` begins with a word of five letters or more, in any case."""
    offset, size = words.offsets[row], words.offsets[row + 1] - words.offsets[row] - 1
    same = 0
    while (
        same < size and start + same < len(data) and data[start + same] | 32 == words.pool[offset + same] | 32
    ):
        same += 1
    return bool(same == size >= 5)


@inlined
def _may_mean(lexicon: Lexicon, words: Strings, tokens: Tokens, entry: int, definition: Array) -> bool:
    """Whether a name of the concept has half a long form's words, or its start; or it has only symbols."""
    long_form = tokens.ids[definition[LONG_FIRST] : definition[LONG_LAST] + 1]
    start = i64(tokens.spans[definition[LONG_FIRST], 0])
    concept, low, named = lexicon.terms[entry, CONCEPT], entry, False
    short = lexicon.ids[lexicon.offsets[entry]]
    while low > max(entry - _NEIGHBOURS, 0) and lexicon.terms[low - 1, CONCEPT] == concept:
        low -= 1
    while low < min(entry + _NEIGHBOURS, len(lexicon.terms)) and lexicon.terms[low, CONCEPT] == concept:
        name = lexicon.ids[lexicon.offsets[low] : lexicon.offsets[low + 1]]
        shared = 0
        for token in name:
            if _begins_with(tokens.data, start, words, token):
                return True
            found = False
            for other in long_form:
                found |= other == token
            shared += found
        if 2 * shared >= len(long_form):
            return True
        for k in range(lexicon.offsets[low], lexicon.offsets[low + 1]):
            named |= not lexicon.forms[k, TRAITS] & (SYMBOL | CAPITALS | TINY) and lexicon.ids[k] != short
        low += 1
    return not named


@inlined
def _promote(out: Array, low: int, high: int) -> None:
    """Let what the document defines come before the dictionary's other readings of the span."""
    for row in range(low, min(high, len(out))):
        out[row, COST] -= TIER * (LISTED - DEFINED) * (out[row, COST] >= LISTED * TIER)


@inner
def _expand(
    lexicon: Lexicon,
    trie: Trie,
    tokens: Tokens,
    scratch: Scratch,
    definition: Array,
    at: int,
    sentence: Array,
    out: Array,
    count: int,
) -> int:
    """Record the longest entry that holds the whole long form in place of the short form at `at`."""
    long_first, short_first = i64(definition[LONG_FIRST]), i64(definition[SHORT_FIRST])
    last, long_stop = at + definition[SHORT_LAST] - short_first, i64(definition[LONG_LAST]) + 1
    pause = separator(tokens, last) if last + 1 < sentence[1] else -1
    defining = pause == _CLOSE and tokens.data[tokens.spans[at, 0] - 1] == _OPEN
    stop = sentence[1] if defining or not pause else last + 1
    first = at
    while first > max(sentence[0], at - _LEAD) and tokens.ids[first - 1] and not separator(tokens, first - 1):
        first -= 1
    for first in range(first, at + 1):  # noqa: B020
        least = at - first + long_stop - long_first
        length = walk(trie, tokens, scratch, 0, first, at)
        if length < at - first or walk(trie, tokens, scratch, length, long_first, long_stop) < least:
            continue
        size = longest(
            lexicon, trie, tokens, scratch, least, walk(trie, tokens, scratch, least, last + 1, stop)
        )
        if size:
            end, before = last + size - least, count
            resume = last + int(defining and end > last)
            count = report_path(
                lexicon,
                trie,
                tokens,
                scratch,
                size,
                (first, end, last, resume),
                i64(BY_ABBREVIATION),
                out,
                count,
            )
            if resume > last and at == short_first == long_stop:
                place = long_first, end, at - 1, resume
                count = report_path(
                    lexicon, trie, tokens, scratch, size, place, i64(BY_ABBREVIATION), out, count
                )
            _promote(out, before, count)
            break
    return count


@inner
def _judge(
    lexicon: Lexicon,
    trie: Trie,
    tokens: Tokens,
    scratch: Scratch,
    words: Strings,
    definition: Array,
    at: int,
    out: Array,
    count: int,
) -> int:
    """Of the entries that spell the short form itself, keep those that the long form bears out."""
    last = at + definition[SHORT_LAST] - definition[SHORT_FIRST]
    size, kept = last + 1 - at, count
    if walk(trie, tokens, scratch, 0, at, last + 1) < size:
        return count
    high = report_path(
        lexicon, trie, tokens, scratch, size, (at, last, last, last), i64(BY_ABBREVIATION), out, count
    )
    if high == count or high > len(out):
        return high
    for row in range(count, high):
        if _may_mean(lexicon, words, tokens, out[row, ENTRY], definition):
            for column in range(out.shape[1]):
                out[kept, column] = out[row, column]
            kept += 1
    _promote(out, count, kept)
    if kept == count:
        kept = record(
            lexicon, tokens, i64(NO_ENTRY), at, last, i64(LISTED * TIER - 1), i64(BY_ABBREVIATION), out, count
        )
    return kept


@inlined
def _first_from(candidates: Array, start: int) -> int:
    """The first of some candidates, which are ordered by start, that starts here or later."""
    low, high = 0, len(candidates)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if candidates[middle, START] < start else (low, middle)
    return low


@inlined
def _inherit(
    lexicon: Lexicon, tokens: Tokens, loose: Array, definition: Array, at: int, out: Array, count: int
) -> int:
    """Give the short form at `at` the readings that `loose`, ordered by start, has for its long form."""
    start, end = tokens.spans[definition[LONG_FIRST], 0], tokens.spans[definition[LONG_LAST], 1]
    last, before = at + definition[SHORT_LAST] - definition[SHORT_FIRST], count
    for row in range(_first_from(loose, i64(start)), len(loose)):
        if loose[row, START] > start:
            break
        if loose[row, END] == end:
            via = BY_ABBREVIATION | loose[row, VIA]
            count = record(lexicon, tokens, loose[row, ENTRY], at, last, loose[row, COST], via, out, count)
    _promote(out, before, count)
    return count


@inner
def _definition_at(tokens: Tokens, at: int, stop: int, definitions: Array, buckets: Array) -> int:
    """The latest definition whose short form stands at `at`, or -1."""
    found, last = -1, at
    while last < stop and tokens.spans[last, 1] <= tokens.spans[at, 0] + LONGEST + 1:
        number = buckets[_bucket(tokens, at, last, len(buckets))]
        while number >= 0 and not _spells(tokens, at, stop, definitions[number]):
            number = definitions[number, _NEXT]
        found, last = max(found, number), last + 1
    return found


@inlined
def _read_all(
    tokens: Tokens, sentences: Array, brackets: Array, number: int, definitions: Array
) -> tuple[int, int]:
    """Write the definitions of these sentences. Returns their count, and the `number` of the next bracket."""
    found = 0
    for sentence in range(len(sentences)):
        floor, stop = sentences[sentence, 0], sentences[sentence, 1]
        number = seek(brackets, number, floor)
        while number < len(brackets) and brackets[number] < stop and found < len(definitions):
            first, number = i64(brackets[number]), number + 1
            found += read_definition(tokens.data, tokens.spans, floor, first, stop, definitions[found])
    return found, number


@inlined
def _may_match(tokens: Tokens, definition: Array) -> bool:
    """Whether the vocabulary has a short form's first token, or all the words of its long form."""
    known = True
    for at in range(definition[LONG_FIRST], definition[LONG_LAST] + 1):
        known &= tokens.ids[at] != UNKNOWN or tokens.forms[tokens.words[at], KIN] != 0
    return bool(known or tokens.ids[definition[SHORT_FIRST]] != UNKNOWN)


@inlined
def _file(tokens: Tokens, definitions: Array, buckets: Array, marks: Array) -> None:
    """Put the first definition of each short form in its bucket."""
    for slot in range(len(buckets)):
        buckets[slot] = -1
    for number in range(len(definitions)):
        first, last = i64(definitions[number, SHORT_FIRST]), i64(definitions[number, SHORT_LAST])
        if _definition_at(tokens, first, len(tokens.ids), definitions, buckets) < 0:
            slot = _bucket(tokens, first, last, len(buckets))
            definitions[number, _NEXT], buckets[slot] = buckets[slot], number
            marks[_mark(tokens, first)] |= _may_match(tokens, definitions[number])


@kernel
def propose(
    lexicon: Lexicon,
    trie: Trie,
    tokens: Tokens,
    scratch: Scratch,
    brackets: Array,
    symbols: Array,
    words: Strings,
    documents: Array,
    loose: Array,
    space: tuple[Array, Array, Array],
    out: Array,
) -> int:
    """Record what short forms stand for. `documents` has the number of each one's first sentence."""
    count = bracket = symbol = i64(0)
    for document in range(len(documents) - 1):
        sentences = tokens.sentences[documents[document] : documents[document + 1]]
        found, bracket = _read_all(tokens, sentences, brackets, bracket, space[0])
        definitions, buckets, marks = space[0][:found], space[1][: 2 * found], space[2]
        _file(tokens, definitions, buckets, marks)
        for k in range(len(sentences) if found else 0):
            sentence = sentences[k]
            symbol = seek(symbols, symbol, sentence[0])
            while symbol < len(symbols) and symbols[u64(symbol)] < sentence[1]:
                at, symbol = i64(symbols[u64(symbol)]), symbol + 1
                number = (
                    _definition_at(tokens, at, sentence[1], definitions, buckets)
                    if marks[_mark(tokens, at)]
                    else -1
                )
                if number < 0:
                    continue
                before, definition = count, definitions[number]
                count = _expand(lexicon, trie, tokens, scratch, definition, at, sentence, out, count)
                if count == before:
                    count = _inherit(lexicon, tokens, loose, definition, at, out, count)
                if count == before:
                    count = _judge(lexicon, trie, tokens, scratch, words, definition, at, out, count)
        for number in range(found):
            marks[_mark(tokens, i64(definitions[number, SHORT_FIRST]))] = 0
    return count
