"""Abbreviations that a text defines, as in "embryonic stem (ES)", after Schwartz and Hearst 2003."""

from conceptmatch.kernels.compiled import i64, inlined, inner, kernel, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.text.tokens import is_digit, is_space, is_upper, is_word_byte

_OPEN, _CLOSE, _SQUARE, _SQUARE_CLOSE, _COMMA, _SEMICOLON, _HYPHEN, _SLASH, _S = b"()[],;-/s"
LONGEST = 12
# The columns of a table of definitions: token numbers, the last ones inclusive.
SHORT_FIRST, SHORT_LAST, LONG_FIRST, LONG_LAST = range(4)


@inlined
def without_plural(data: Array, start: int, end: int) -> int:
    """The end of a short form without the s of "ESCs"."""
    return end - int(end - start > 2 and data[end - 1] == _S and is_upper(data[end - 2]))


@inlined
def _short_form_end(data: Array, spans: Array, first: int, stop: int, more: bool) -> int:
    """The last token of the short form that opens a bracket, or -1.

    It has no space, and fills the bracket unless it has two capitals: "(Smith, 2004)" defines nothing.
    """
    start, last = i64(spans[first, 0]), first
    while last + 1 < stop and spans[last + 1, 0] - spans[last, 1] < 4 and last - first < LONGEST:
        if data[spans[last, 1]] != _HYPHEN and not (more and data[spans[last, 1]] == _SLASH):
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
    closed = data[end] == _CLOSE or (more and data[end] == _SQUARE_CLOSE and capitals > 1)
    closed |= data[end] in (_COMMA, _SEMICOLON) and capitals > 1 and (more or not is_digit(data[end + 2]))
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
    """The first of the tokens up to `last` whose initials are a short form's letters, in any order; or -1."""
    first, letters = last + 1, 0
    for at in range(start, end):
        if is_word_byte(data[at]):
            first, letters = first - 1, letters + (i64(data[at] | 32) + 99) ** 7
    for token in range(max(first, floor), last + 1):
        letters -= (i64(data[spans[token, 0]] | 32) + 99) ** 7
    return first if first >= floor and not letters else -1


@inner
def _long_form(data: Array, spans: Array, start: int, end: int, floor: int, last: int, more: bool) -> int:
    """The first token of the long form that ends with the token `last`, or -1."""
    end = without_plural(data, start, end)
    first = max(floor, last + 1 - min(end - start + 5, 2 * (end - start)))
    by_initials = _initials(data, spans, start, end, first, last) if more else -1
    if by_initials >= 0:
        return by_initials
    long_end = i64(spans[last, 1])
    long_start = _long_form_start(data, start, end, i64(spans[first, 0]), long_end)
    if long_start < 0 or long_end - long_start <= end - start + 1:
        return -1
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
            and _long_form(data, spans, start, end, first, last, True) == first
        ):
            definition[SHORT_FIRST], definition[SHORT_LAST] = short_first, short_last
            definition[LONG_FIRST], definition[LONG_LAST] = first, last
            return True
        if last + 1 == stop or data[spans[last, 1]] not in (_COMMA, _SEMICOLON):
            break
        short_first, short_last = last + 1, _short_form_end(data, spans, last + 1, stop, True)
        if short_last < 0:
            break
    return False


@inlined
def write_definitions(data: Array, spans: Array, sentences: Array, more: bool, definitions: Array) -> int:
    """Write the definitions in these sentences, which are ranges of tokens, and return their number.

    `more` adds the forms of `more_definitions`.
    """
    count = 0
    for sentence in range(len(sentences)):
        floor, stop = sentences[sentence, 0], sentences[sentence, 1]
        for first in range(floor + 1, stop):
            start = i64(spans[u64(first), 0])
            opening = data[u64(start - 1)]
            if opening != _OPEN and not (more and opening == _SQUARE):
                continue
            if not 1 < start - spans[first - 1, 1] <= 4 + 4 * more or count == len(definitions):
                continue
            last, row = _short_form_end(data, spans, first, stop, more), definitions[count]
            row[SHORT_FIRST], row[SHORT_LAST], row[LONG_FIRST], row[LONG_LAST] = first, last, -1, first - 1
            if last >= 0:
                row[LONG_FIRST] = _long_form(data, spans, start, i64(spans[last, 1]), floor, first - 1, more)
            count += row[LONG_FIRST] >= 0 or (more and _in_brackets(data, spans, floor, first, stop, row))
    return count


@kernel
def find_definitions(data: Array, spans: Array, sentences: Array, definitions: Array) -> int:
    return write_definitions(data, spans, sentences, False, definitions)
