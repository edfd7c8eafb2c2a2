"""Signs and brackets that belong to a token."""

import numpy as np

from conceptmatch.kernels.compiled import i64, inlined, kernel
from conceptmatch.kernels.strings import Array
from conceptmatch.text.tokens import FILLER, is_digit, is_space, is_upper, is_word_byte

_PLUS, _MINUS, _OPEN, _CLOSE, _ARROW, _STOP, _APOSTROPHE, _QUOTE = b"+-()>.'\""
# A sign after the token, as in "Ca2+" and "NAD(+)", or before it, as in "(-)-menthol".
PLUS, MINUS, LEADING_PLUS, LEADING_MINUS = 1, 2, 4, 8
ANY_SIGN = 15
# What else follows a token: a hyphen, a pause such as a comma or bracket, or a full stop.
HYPHEN, PAUSE, FULL_STOP = 16, 32, 64
# Or the bullet of a list, or the "'s" of a possessive that was taken out.
BULLET, POSSESSIVE = 128, 256
# Or the prime of "3'", or two, or a mark that no spelling of one term has: "P = 2", "e.g".
PRIME, PRIMES, APART = 512, 1024, 2048
_BULLETS = np.array([byte in b"-*+~>#" for byte in range(256)], np.uint8)
_MARKS = np.array([PAUSE * (b in b",;:()[]") | FULL_STOP * (b in b".?!") for b in range(256)], np.uint8)


@inlined
def _next(data: Array, at: int) -> int:
    at += 1
    while data[at] == FILLER:
        at += 1
    return at


@inlined
def _previous(data: Array, at: int) -> int:
    at -= 1
    while at > 0 and data[at] == FILLER:
        at -= 1
    return max(at, 0)


@inlined
def trailing_sign(data: Array, end: int) -> tuple[int, int]:
    """The sign after a token, and where it ends. A minus before a word is a hyphen."""
    bracketed = data[end] == _OPEN
    at = _next(data, end) if bracketed else end
    if data[at] != _PLUS and data[at] != _MINUS:
        return 0, end
    sign, after = PLUS if data[at] == _PLUS else MINUS, _next(data, at)
    if bracketed:
        return (sign, _next(data, after)) if data[after] == _CLOSE else (0, end)
    if sign == MINUS and (is_word_byte(data[after]) or data[after] in (_OPEN, _ARROW)):
        return 0, end
    return sign, after


@inlined
def leading_sign(data: Array, start: int) -> tuple[int, int]:
    """The sign before a token, and where it starts."""
    hyphen = _previous(data, start)
    if data[hyphen] != _MINUS:
        return 0, start
    close = _previous(data, hyphen)
    at = _previous(data, close)
    first = _previous(data, at)
    if data[close] != _CLOSE or data[first] != _OPEN or data[at] not in (_PLUS, _MINUS):
        return 0, start
    return LEADING_PLUS if data[at] == _PLUS else LEADING_MINUS, first


@inlined
def balanced(data: Array, start: int, end: int) -> tuple[int, int]:
    """A span with the adjacent bracket that it lacks, as in "iron(III)" and "(S)-nicotine"."""
    depth = lowest = 0
    for at in range(start, end):
        depth += int(data[at] == _OPEN) - int(data[at] == _CLOSE)
        lowest = min(lowest, depth)
    if lowest < 0 and data[_previous(data, start)] == _OPEN:
        start = _previous(data, start)
    if depth > lowest and data[end] == _CLOSE:
        end = _next(data, end)
    return start, end


@inlined
def punctuation(data: Array, end: int, following: int) -> int:
    """What stands between two tokens. Without a space it is no pause, as in "1,2-diol" and "Ca(2+)"."""
    marks, spaced, apart = 0, False, following == end + 1 and data[end] == _STOP
    for byte in data[end:following]:
        marks |= _MARKS[byte]
        spaced |= is_space(byte)
        apart |= 60 <= byte <= 62  # One of "<=>".
    return int(marks * spaced | HYPHEN * (data[end] == _MINUS) | APART * apart)


@inlined
def primes(data: Array, end: int) -> int:
    """Those after a number or a lone capital. A curly apostrophe has become a double quote."""
    if data[end] != _APOSTROPHE and data[end] != _QUOTE:
        return 0
    lone = is_upper(data[end - 1]) and not is_word_byte(data[end - 2])
    if not (lone or is_digit(data[end - 1])) or possessive_end(data, end) > end:
        return 0
    return PRIMES if data[_next(data, end)] in (_APOSTROPHE, _QUOTE) else PRIME


@inlined
def has_bullet(data: Array, end: int, following: int) -> bool:
    """Whether a mark starts a line between two tokens, or a sign such as "•" stands alone there."""
    new_line = False
    for at in range(end, following):
        alone = data[at] == 126 and data[at + 1] == FILLER and data[at - 1] == 32 == data[_next(data, at)]
        if alone or (new_line and _BULLETS[data[at]]):
            return True
        new_line = data[at] in (10, 13) or (new_line and is_space(data[at]))
    return False


@inlined
def possessive_end(data: Array, end: int) -> int:
    """The end of the "'s" after a token, or `end`. A curly apostrophe has become a double quote."""
    if data[end] == _APOSTROPHE or (data[end] == _QUOTE and data[end + 1] == FILLER):
        at = _next(data, end)
        if data[at] | 32 == 115 and not is_word_byte(data[at + 1]):
            return at + 1
    return end


@kernel
def read_signs(data: Array, spans: Array, signs: Array) -> None:
    for k in range(len(spans)):
        start, end = i64(spans[k, 0]), i64(spans[k, 1])
        following = i64(spans[k + 1, 0]) if k + 1 < len(spans) else end
        signs[k] = (
            BULLET * has_bullet(data, end, following)
            | trailing_sign(data, end)[0]
            | leading_sign(data, start)[0]
            | primes(data, end)
            | punctuation(data, end, following)
        )
