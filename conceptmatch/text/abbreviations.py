"""Abbreviations that a text defines, as in "embryonic stem (ES)", after Schwartz and Hearst 2003."""

import numpy as np

from conceptmatch.kernels.compiled import i64, inlined, inner, kernel
from conceptmatch.kernels.strings import Array
from conceptmatch.text.sentences import sentence_spans, token_ranges
from conceptmatch.text.tokens import is_lower, is_space, is_upper, is_word_byte, to_buffer, token_spans

_OPEN, _CLOSE, _SQUARE, _SQUARE_CLOSE, _COMMA, _SEMICOLON, _HYPHEN, _SLASH, _S = b"()[],;-/s"
LONGEST = 12
# The columns of a table of definitions: token numbers, the last ones inclusive.
SHORT_FIRST, SHORT_LAST, LONG_FIRST, LONG_LAST = range(4)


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
    while last + 1 < stop and spans[last + 1, 0] - spans[last, 1] < 4 and last - first < LONGEST:
        if data[spans[last, 1]] not in (_HYPHEN, _SLASH):
            break
        if is_space(data[spans[last + 1, 0] - 1]) and data[spans[last + 1, 0] - 1] < 128:
            break
        last += 1
    end = i64(spans[last, 1])
    if end - start > LONGEST:
        return -1
    capitals = letters = 0
    for at in range(start, end):
        capitals += is_upper(data[at])
        letters += 97 <= data[at] | 32 <= 122
    closed = data[end] == _CLOSE or (data[end] in (_SQUARE_CLOSE, _COMMA, _SEMICOLON) and capitals > 1)
    return last if closed and letters > 1 else -1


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


@inlined
def _initials(data: Array, spans: Array, start: int, end: int, floor: int, last: int) -> int:
    """The first of the tokens up to `last` whose initials are a short form's letters, in any order; or -1.

    A small word between them need give none, as in "syndrome of Down (DS)".
    """
    wanted = 0  # A bit for each byte of the short form that is still to be found.
    for at in range(start, end):
        wanted |= is_word_byte(data[at]) << at - start
    for token in range(last, floor - 1, -1):
        initial, at = data[spans[token, 0]], start
        while at < end and not (wanted >> at - start & 1 and data[at] | 32 == initial | 32):
            at += 1
        if at == end and (token == last or not is_lower(initial) or spans[token, 1] - spans[token, 0] > 3):
            break
        wanted &= ~(1 << at - start)
        if not wanted:
            return token
    return -1


@inner
def _long_form(data: Array, spans: Array, start: int, end: int, floor: int, last: int) -> int:
    """The first token of the long form that ends with the token `last`, or -1."""
    end = without_plural(data, start, end)
    first = max(floor, last + 1 - min(end - start + 5, 2 * (end - start)))
    by_initials = _initials(data, spans, start, end, first, last)
    if last + 1 - by_initials == end - start and by_initials >= 0:
        return by_initials
    long_end = i64(spans[last, 1])
    long_start = _long_form_start(data, start, end, i64(spans[first, 0]), long_end)
    if long_start < 0 or long_end - long_start <= end - start + 1:
        return by_initials
    while spans[first, 1] <= long_start:
        first += 1
    # One short word holds the letters of "Neurons (NeuN)" by chance.
    return -1 if first == last and long_end - long_start < 2 * (end - start) else first


@inner
def _in_brackets(data: Array, spans: Array, floor: int, first: int, stop: int, definition: Array) -> bool:
    """Read "CF (cystic fibrosis)" or "(cystic fibrosis, CF)", given the first token in the brackets."""
    last = first
    while last + 1 < min(stop, first + 2 * LONGEST) and data[spans[last, 1]] not in (
        _CLOSE,
        _SQUARE_CLOSE,
        _COMMA,
        _SEMICOLON,
    ):
        last += 1
    short_first = short_last = first - 1
    while short_first > max(floor, first - 4) and data[spans[short_first, 0] - 1] == _HYPHEN:
        short_first -= 1
    for _ in range(2):
        start, end = i64(spans[short_first, 0]), i64(spans[short_last, 1])
        capitals = 0
        for at in range(start, min(end, start + LONGEST)):
            capitals += is_upper(data[at])
        if (
            capitals > 1
            and end - start <= LONGEST
            and _long_form(data, spans, start, end, first, last) == first
        ):
            definition[SHORT_FIRST], definition[SHORT_LAST] = short_first, short_last
            definition[LONG_FIRST], definition[LONG_LAST] = first, last
            return True
        if last + 1 == stop or data[spans[last, 1]] not in (_COMMA, _SEMICOLON):
            break
        short_first, short_last = last + 1, _short_form_end(data, spans, last + 1, stop)
        if short_last < 0:
            break
    return False


@inlined
def opens_a_bracket(data: Array, start: int) -> bool:
    """Whether a token that starts here may begin a definition."""
    return bool((data[start - 1] == _OPEN) | (data[start - 1] == _SQUARE))


@inner
def read_definition(data: Array, spans: Array, floor: int, first: int, stop: int, row: Array) -> bool:
    """Whether the bracket before the token `first` defines, in the sentence from `floor` to `stop`."""
    start = i64(spans[first, 0])
    if first == floor or not 1 < start - spans[first - 1, 1] <= 8:
        return False
    last = _short_form_end(data, spans, first, stop)
    row[SHORT_FIRST], row[SHORT_LAST], row[LONG_FIRST], row[LONG_LAST] = first, last, -1, first - 1
    if last >= 0:
        row[LONG_FIRST] = _long_form(data, spans, start, i64(spans[last, 1]), floor, first - 1)
    return bool(row[LONG_FIRST] >= 0 or _in_brackets(data, spans, floor, first, stop, row))


@kernel
def find_definitions(data: Array, spans: Array, sentences: Array, definitions: Array) -> int:
    """Write the definitions in these sentences, which are ranges of tokens, and return their number."""
    count = 0
    for sentence in range(len(sentences)):
        floor, stop = sentences[sentence, 0], sentences[sentence, 1]
        for first in range(floor, stop):
            if count < len(definitions) and opens_a_bracket(data, i64(spans[first, 0])):
                count += read_definition(data, spans, floor, first, stop, definitions[count])
    return count


def definitions_in(text: str) -> list[tuple[str, str]]:
    """Each short form that a text defines, with its long form, in the text's order."""
    buffer = to_buffer(text, "unicode")
    spans = token_spans(buffer, "unicode")
    rows = np.empty((len(spans) // 2 + 1, 4), np.int32)
    rows = rows[: find_definitions(buffer.data, spans, token_ranges(spans, sentence_spans(buffer)), rows)]
    edges = buffer.to_points(spans[rows, [0, 1, 0, 1]]).tolist()
    return [(text[a:b], text[c:d]) for a, b, c, d in edges]
