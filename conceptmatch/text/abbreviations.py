"""Abbreviations that a text defines, as in "embryonic stem (ES)", after Schwartz and Hearst 2003."""

from conceptmatch.kernels.compiled import i64, inlined, kernel, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.text.tokens import is_digit, is_space, is_upper, is_word_byte

_OPEN, _CLOSE, _COMMA, _SEMICOLON, _S = b"(),;s"
_LONGEST = 12
# The columns of a table of definitions: token numbers, the last ones inclusive.
SHORT_FIRST, SHORT_LAST, LONG_FIRST = range(3)


@inlined
def without_plural(data: Array, start: int, end: int) -> int:
    """The end of a short form without the s of "ESCs"."""
    return end - int(end - start > 2 and data[end - 1] == _S and is_upper(data[end - 2]))


@inlined
def _short_form_end(data: Array, spans: Array, first: int, stop: int) -> int:
    """The last token of the short form that opens a bracket, or -1.

    It has no space, and fills the bracket unless it has two capitals: "(Smith, 2004)" defines nothing.
    """
    start, last = i64(spans[first, 0]), first
    while last + 1 < stop and data[spans[last, 1]] == 45 and spans[last + 1, 0] - spans[last, 1] < 4:
        if is_space(data[spans[last + 1, 0] - 1]) and data[spans[last + 1, 0] - 1] < 128:
            break
        last += 1
    end = i64(spans[last, 1])
    capitals = letters = 0
    for byte in data[start:end]:
        capitals += is_upper(byte)
        letters += 97 <= byte | 32 <= 122
    closed = data[end] == _CLOSE or (
        data[end] in (_COMMA, _SEMICOLON) and capitals > 1 and not is_digit(data[end + 2])
    )
    return last if closed and letters > 1 and end - start <= _LONGEST else -1


@inlined
def _long_form_start(data: Array, start: int, end: int, floor: int, at: int) -> int:
    """Match a short form's letters and digits right to left, the first at a word's start; or -1."""
    for k in range(end - 1, start - 1, -1):
        if data[k] < 128 and is_word_byte(data[k]):
            at -= 1
            while at >= floor and (
                data[at] | 32 != data[k] | 32 or (k == start and is_word_byte(data[at - 1]))
            ):
                at -= 1
            if at < floor:
                return -1
    return at


@kernel
def find_definitions(data: Array, spans: Array, sentences: Array, definitions: Array) -> int:
    """Write the definitions in these sentences, which are ranges of tokens, and return their number."""
    count = 0
    for sentence in range(len(sentences)):
        floor, stop = sentences[sentence, 0], sentences[sentence, 1]
        for first in range(floor + 1, stop):
            start = i64(spans[u64(first), 0])
            if data[u64(start - 1)] != _OPEN or not 1 < start - spans[first - 1, 1] <= 4:
                continue
            last = _short_form_end(data, spans, first, stop)
            if last < 0 or count == len(definitions):
                continue
            end = without_plural(data, start, i64(spans[last, 1]))
            long_first = max(floor, first - min(end - start + 5, 2 * (end - start)))
            long_end = i64(spans[first - 1, 1])
            long_start = _long_form_start(data, start, end, i64(spans[long_first, 0]), long_end)
            if long_start >= 0 and long_end - long_start > end - start + 1:
                while spans[long_first, 1] <= long_start:
                    long_first += 1
                # One short word holds the letters of "Neurons (NeuN)" by chance.
                if long_first == first - 1 and long_end - long_start < 2 * (end - start):
                    continue
                definitions[count, SHORT_FIRST], definitions[count, SHORT_LAST] = first, last
                definitions[count, LONG_FIRST] = long_first
                count += 1
    return count
