"""The words and punctuation of a text, numbered as far as cues need them.

The text has one byte per code point, so offsets need no conversion. Bytes from 128 up are letters. As in
ASCII, a letter's capital differs from it in the bit 32 alone.
"""

from typing import NamedTuple

import numpy as np

from conceptmatch.kernels.compiled import byte_mask, i64, inlined, kernel, load8, lowest_bit, u64
from conceptmatch.kernels.strings import Array

# The columns of the tokens. `AHEAD` is left to their reader.
ID, FIRST, AFTER, AHEAD, COLUMNS = range(5)
# Ids from `WORD` up are words: first any that no cue holds, and then those of the cues.
(NOTHING, LINE, PARAGRAPH, STOP, ASK, COLON, DASH, OPEN, CLOSE, COMMA) = range(10)
(PERIOD, HYPHEN, QUERY, SLASH, PLUS, BULLET, WORD, NUMBER, YEAR) = range(10, 19)
# What stands in the text at the edge of a caller's sentence, and of a block.
CUT, EDGE = "\x1e", "\f"
# A line shorter than this was ended by its writer, and not by the margin.
FULL_LINE = 45

_SIGNS = {"\n\r" + CUT: LINE, EDGE: PARAGRAPH, ";!": STOP, "?": QUERY, ":=\t|": COLON, "-": DASH}
_SIGNS |= {"([": OPEN, ")]": CLOSE, ",": COMMA, ".": PERIOD, "/": SLASH, "+": PLUS, "\a": BULLET}
_SIGN_IDS = np.array([next((id for s, id in _SIGNS.items() if chr(b) in s), NOTHING) for b in range(256)])
_LETTERS = [byte for byte in range(256) if byte > 127 or chr(byte).isalnum()]
_IS_LETTER = np.isin(np.arange(256), _LETTERS)
_letters, _signs = byte_mask(_LETTERS), byte_mask("".join(_SIGNS).encode())


class Words(NamedTuple):
    """The words of the cues, in a hash table whose size is a power of two."""

    keys: Array
    ids: Array
    wraps: Array
    """Per id, whether a sentence goes on when a line ends with it."""
    dotted: Array
    """Per id, whether some cue has a period after it."""


@kernel
def narrow(points: Array, stand_ins: Array, data: Array) -> None:
    for at in range(len(points)):
        data[u64(at)] = stand_ins[u64(min(i64(points[u64(at)]), 0xFFFF))]


@inlined
def is_capital(byte: int) -> bool:
    return byte >= 64 and not byte & 32


@inlined
def is_small(byte: int) -> bool:
    return bool(byte >= 64 and byte & 32 and _IS_LETTER[byte])


@inlined
def key_of(data: Array, first: int, after: int) -> int:
    """A hash of a word's length and its first and last eight letters, in lower case."""
    size, lower = after - first, u64(0x2020202020202020)
    spare = u64(8 * max(8 - size, 0))
    head = (load8(data, first) | lower) << spare
    tail = (load8(data, max(first, after - 8)) | lower) << spare
    mixed = (head >> spare) * u64(0x9E3779B97F4A7C15) + tail * u64(0xC2B2AE3D27D4EB4F) + u64(size)
    return i64(mixed >> u64(1))


@kernel
def keys_of(data: Array, tokens: Array, keys: Array) -> None:
    for k in range(len(tokens)):
        keys[k] = key_of(data, i64(tokens[k, FIRST]), i64(tokens[k, AFTER]))


@inlined
def _word(words: Words, data: Array, first: int, after: int) -> int:
    key, last = key_of(data, first, after), len(words.keys) - 1
    slot = key >> 40 & last
    found = words.keys[u64(slot)]
    while (found != key) & (found != 0):
        slot = slot + 1 & last
        found = words.keys[u64(slot)]
    id = i64(words.ids[u64(slot)])
    if data[u64(first)] <= 57 and id == WORD:
        century = i64(data[first]) * 10 + data[first + 1] - 11 * 48
        return YEAR if after - first == 4 and 19 <= century <= 20 and data[after - 1] <= 57 else NUMBER
    return id


@inlined
def _period(data: Array, at: int, previous: Array) -> int:
    """A period ends a sentence, but not in "38.5", "b.i.d" or "E. coli"."""
    initial = previous[ID] >= WORD and previous[ID] != NUMBER and previous[FIRST] == at - 1
    if _IS_LETTER[data[at + 1]]:
        return NOTHING if initial or data[at + 1] <= 57 else PERIOD
    return NOTHING if initial and data[at + 1] == 32 and is_small(data[at + 2]) else PERIOD


@inlined
def _line_end(words: Words, data: Array, at: int, end: int, previous: int, length: int) -> int:
    """A blank line ends a paragraph. A line that was only wrapped ends nothing."""
    ahead = at + 1
    while ahead < end and (data[ahead] == 32 or data[ahead] == 9):
        ahead += 1
    byte = data[ahead]
    if ahead == end or byte == 10 or byte == 13:
        return PARAGRAPH
    if not _IS_LETTER[byte]:
        return LINE
    goes_on = length >= FULL_LINE and previous >= WORD and is_small(byte)
    return NOTHING if words.wraps[previous] or goes_on else LINE


@kernel
def tokenize(words: Words, data: Array, start: int, enough: int, end: int, tokens: Array) -> int:
    """Write the tokens of a stretch between two `PARAGRAPH`s, and return the row of the second.

    No letter stands at `end`. A run of line and paragraph ends is one token, and so is a run of colons.
    What follows a sentence that ends beyond `enough` may be left out.
    """
    tokens[0, ID], tokens[0, FIRST], tokens[0, AFTER] = PARAGRAPH, start, start
    count, line, inside = i64(1), start, u64(0)
    for block in range(start, end, 64):
        if block >= end:
            break
        letters = _letters(data, block)
        events = letters & ~(letters << u64(1) | inside) | _signs(data, block)
        inside = letters >> u64(63)
        if end - block < 64:
            events &= (u64(1) << u64(end - block)) - u64(1)
        while events:
            bit = u64(lowest_bit(events))
            events &= events - u64(1)
            at = block + i64(bit)
            if letters >> bit & u64(1):
                after = at + i64(lowest_bit(~(letters >> bit)))
                while _IS_LETTER[data[u64(after)]]:
                    after += 1
                id = _word(words, data, at, after)
            else:
                byte, after, previous = data[at], at + 1, i64(tokens[count - 1, ID])
                id, touches = i64(_SIGN_IDS[byte]), tokens[count - 1, AFTER] == at and previous >= WORD
                if id == PERIOD:
                    id = _period(data, at, tokens[count - 1])
                    if id == PERIOD and at >= enough and not words.dotted[previous]:
                        end, events = after, u64(0)
                elif id == DASH and touches and _IS_LETTER[data[after]]:
                    id = HYPHEN
                elif id == QUERY and touches:
                    id = ASK
                elif id == COLON:
                    idle = previous == COLON or at == line or (byte == 9 and previous < WORD)
                    id = NOTHING if idle else COLON
                elif byte == 13 and data[after] == 10:
                    id = NOTHING
                elif byte == 10 or byte == 13:
                    id, line = _line_end(words, data, at, end, previous, at - line), after
                if id == NOTHING:
                    continue
                if id <= PARAGRAPH and previous <= PARAGRAPH:
                    tokens[count - 1, ID] = max(id, previous)
                    continue
            row = u64(count)
            tokens[row, ID], tokens[row, FIRST], tokens[row, AFTER] = id, at, after
            count += 1
    count -= count > 1 and tokens[count - 1, ID] <= PARAGRAPH
    tokens[count, ID], tokens[count, FIRST], tokens[count, AFTER] = PARAGRAPH, end, end
    tokens[count + 1, ID] = NOTHING
    return count
