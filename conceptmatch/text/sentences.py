"""A sentence splitter for biomedical text.

A sentence ends at a blank line, and at `.`, `!` or `?` before white space, unless the full stop belongs
to an abbreviation ("et al.", "Fig.") or an initial ("E. coli"). The next word may be in lower case, since
sentences begin with "mRNA" and "p53". A single line break ends nothing, since text is often wrapped.
"""

from functools import cache

import numpy as np

from conceptmatch.kernels.compiled import byte_mask, i64, inlined, kernel, load8, lowest_bit, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.runtime import resources
from conceptmatch.text.tokens import FILLER, Buffer, is_digit, is_space, is_upper, is_word_byte, to_buffer

_LF, _CR, _STOP = b"\n\r."
_marks = byte_mask(b".!?\n\r")
_CLOSERS = np.array([byte in b")]\"'" or byte == FILLER for byte in range(256)], np.uint8)


@cache
def _keys(name: str) -> Array:
    words = [word.encode() for word in resources.words(name)]
    return np.array([int.from_bytes(word, "little") for word in words if len(word) < 8], np.uint64)


@inlined
def _word_start(data: Array, end: int) -> int:
    while end > 0 and is_word_byte(data[end - 1]):
        end -= 1
    return end


@inlined
def _listed(data: Array, start: int, end: int, keys: Array) -> bool:
    """Whether a word, in lower case or Capitalised, is among the keys."""
    if not 0 < end - start < 8:
        return False
    key = load8(data, start) & (u64(1) << u64(8 * (end - start))) - u64(1) | u64(32)
    found = False
    for k in range(u64(len(keys))):
        found |= keys[k] == key
    return found


@inlined
def _is_final(data: Array, stop: int, following: int, abbreviations: Array, function_words: Array) -> bool:
    """Whether the full stop at `stop` ends a sentence, when the next word is at `following`."""
    start = _word_start(data, stop)
    if stop - start != 1 or is_digit(data[start]):
        return not _listed(data, start, stop, abbreviations)
    if not is_upper(data[following]) or start < 2 or data[start - 1] == _STOP or data[following + 1] == _STOP:
        return False
    # "with S. Typhimurium" has an initial, and "vitamin K. Cells" has none.
    before = start - 1
    if data[before] == 40 or data[before - 1] == _STOP:
        return False
    return not (is_upper(data[start]) and _listed(data, _word_start(data, before), before, function_words))


@inlined
def _split(data: Array, size: int, abbreviations: Array, function_words: Array, spans: Array) -> int:
    """Write sentences that together cover the first `size` bytes, and return their number."""
    count = start = at = 0
    while at < size:
        ahead = _marks(data, at)
        if not ahead:
            at += 64
            continue
        mark = gap = at + i64(lowest_bit(ahead))
        if mark >= size:
            break
        if data[mark] > _CR:
            gap += 1
            while gap < size and _CLOSERS[data[gap]]:
                gap += 1
        at, breaks = gap, 0
        while at < size and is_space(data[at]):
            breaks += data[at] == _LF or (data[at] == _CR and data[at + 1] != _LF)
            at += 1
        if at in (gap, size):
            continue
        if breaks < 2 and data[mark] <= _CR:
            continue
        if breaks > 1 or data[mark] != _STOP or _is_final(data, mark, at, abbreviations, function_words):
            spans[count, 0], spans[count, 1] = start, at
            count += 1
            start = at
    spans[count, 0], spans[count, 1] = start, size
    return count + 1


@kernel
def _split_each(
    data: Array, documents: Array, abbreviations: Array, function_words: Array, spans: Array
) -> int:
    count = 0
    for document in range(len(documents) - 1):
        start, first = documents[document], count
        count += _split(
            data[start:], documents[document + 1] - start, abbreviations, function_words, spans[first:]
        )
        for row in range(first, count):
            spans[row, 0], spans[row, 1] = spans[row, 0] + start, spans[row, 1] + start
    return count


def sentence_spans(buffer: Buffer, documents: Array | None = None) -> Array:
    """Each sentence's start and end in bytes, with the white space after it.

    `documents` has where each of several texts starts, and the last one ends. Each is split alone.
    """
    documents = np.array([0, buffer.size]) if documents is None else documents
    spans = np.empty((buffer.size // 2 + len(documents), 2), np.uint32)
    keys = _keys("abbreviations"), _keys("function-words")
    return spans[: _split_each(buffer.data, documents, *keys, spans)]


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Each sentence's start and end in code points, without white space at either end."""
    buffer = to_buffer(text, "unicode")
    spans = []
    for start, end in buffer.to_points(sentence_spans(buffer)).tolist():
        if sentence := text[start:end].lstrip():
            spans.append((end - len(sentence), end - len(sentence) + len(sentence.rstrip())))
    return spans


@kernel
def _token_ranges(spans: Array, sentences: Array, ranges: Array) -> None:
    """Write the tokens that lie wholly inside each sentence, which come ordered by start."""
    first = stop = 0
    for k in range(len(sentences)):
        start, end = sentences[k, 0], sentences[k, 1]
        first = stop if stop and spans[stop - 1, 0] < start else first
        while first < len(spans) and spans[u64(first), 0] < start:
            first += 1
        stop = first
        while stop < len(spans) and spans[u64(stop), 1] <= end:
            stop += 1
        ranges[k, 0], ranges[k, 1] = first, stop


def token_ranges(spans: Array, sentences: Array) -> Array:
    ranges = np.empty(sentences.shape, np.int64)
    _token_ranges(spans, sentences, ranges)
    return ranges
