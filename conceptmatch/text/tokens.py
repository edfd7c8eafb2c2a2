"""Token boundaries, found in UTF-8 bytes."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from conceptmatch.errors import ConceptMatchError
from conceptmatch.kernels.cache import stored_arrays
from conceptmatch.kernels.compiled import byte_mask, i64, inlined, kernel, lowest_bit, u64
from conceptmatch.kernels.strings import PADDING, Array, encode

# Follows the ASCII stand-in of a wider character, to keep offsets. UTF-8 never holds this byte.
FILLER = 0xFF
# The soft hyphen and the joiners guide typesetting, and do not end a word.
INVISIBLE = "\u00ad\u200c\u200d\u2060"
_conceptmapper_delimiters = byte_mask(b" \t\n\r\f/-*&@(){}|[]><\\'`\":;,$%+.?!")
_unicode_delimiters = byte_mask([*(byte for byte in range(0x80) if not chr(byte).isalnum()), FILLER])
_wide_bytes = byte_mask(range(0x80, 0x100))
_NO_OFFSETS = np.zeros(0, np.uint32)


class Buffer(NamedTuple):
    """A text as bytes, padded with spaces."""

    data: Array
    size: int
    wide: Array
    """The offsets of the bytes that continue a character; what byte and code point offsets differ by."""

    def to_bytes(self, points: Array) -> Array:
        before = self.wide - np.arange(len(self.wide))
        return np.asarray(points + np.searchsorted(before, points, side="right"))

    def to_points(self, offsets: Array) -> Array:
        return np.asarray(offsets - np.searchsorted(self.wide, offsets))


@cache
def _stand_ins(tokenizer: str) -> Array:
    """Per code point, the ASCII byte that takes its place; 0 if it can be part of a token."""
    if tokenizer != "unicode":
        return np.zeros(0x110000, np.uint8)
    return stored_arrays(_unicode_stand_ins, unicodedata.unidata_version.encode())[0]


def _unicode_stand_ins() -> list[Array]:
    by_category = {"Zs": " ", "Zl": "\n", "Zp": "\n", "Pd": "-", "Pi": '"', "Pf": '"'}
    table = np.full(0x110000, ord("~"), np.uint8)
    # The other planes hold nothing but private and unassigned code points.
    for plane in range(0x40000), range(0xE0000, 0xE1000):
        categories = list(map(unicodedata.category, map(chr, plane)))
        byte = {c: 0 if c[0] in "LMN" else ord(by_category.get(c, "~")) for c in set(categories)}
        table[plane.start : plane.stop] = [byte[category] for category in categories]
    for characters, stand_in in (
        ("−⁻₋", "-"),
        ("⁺₊＋", "+"),
        ("′", "'"),
        ("（", "("),
        ("）", ")"),
        ("，；：。\u2029", ";"),
        (INVISIBLE, "\0"),
    ):
        table[[ord(character) for character in characters]] = ord(stand_in)
    return [table]


@kernel
def _narrow(data: Array, size: int, stand_ins: Array, wide: Array) -> int:
    """Put stand-ins in place of wide characters, and list and count the continuation bytes."""
    count = at = 0
    while at < size:
        ahead = _wide_bytes(data, at)
        if not ahead:
            at += 64
            continue
        at += i64(lowest_bit(ahead))
        lead = i64(data[at])
        length = 2 + (lead >= 0xE0) + (lead >= 0xF0)
        point = lead & (0x7F >> length)
        for k in range(at + 1, at + length):
            point = point << 6 | data[k] & 0x3F
            wide[count] = k
            count += 1
        if stand_ins[point]:
            data[at] = stand_ins[point]
            for k in range(at + 1, at + length):
                data[k] = FILLER
        at += length
    return count


@kernel
def _find_edges(data: Array, size: int, unicode: bool, edges: Array) -> int:
    """Write each token's start and end, and return the number of tokens."""
    count, outside = u64(0), u64(1)
    for block in range(0, size + 1, 64):
        delimiters = _unicode_delimiters(data, block) if unicode else _conceptmapper_delimiters(data, block)
        changes = delimiters ^ (delimiters << u64(1) | outside)
        outside = delimiters >> u64(63)
        while changes:
            edges[count] = block + i64(lowest_bit(changes))
            count += u64(1)
            changes &= changes - u64(1)
    return int(count >> u64(1))


@inlined
def is_word_byte(byte: int) -> bool:
    return 97 <= byte | 32 <= 122 or 48 <= byte <= 57 or 0x80 <= byte < FILLER


@inlined
def is_upper(byte: int) -> bool:
    return 65 <= byte <= 90


@inlined
def is_lower(byte: int) -> bool:
    return 97 <= byte <= 122


@inlined
def is_digit(byte: int) -> bool:
    return 48 <= byte <= 57


@inlined
def is_space(byte: int) -> bool:
    return byte == 32 or 9 <= byte <= 13 or byte == FILLER


def to_buffer(text: str, tokenizer: str) -> Buffer:
    raw = bytearray(encode(text))
    size = len(raw)
    if size >= 2**31:
        raise ConceptMatchError("One text, or all entries together, cannot be over 2 GB. Split it.")
    raw += b" " * PADDING
    data = np.frombuffer(raw, np.uint8)
    if size == len(text):
        return Buffer(data, size, _NO_OFFSETS)
    wide = np.empty(size - len(text), np.uint32)
    _narrow(data, size, _stand_ins(tokenizer), wide)
    return Buffer(data, size, wide)


def token_spans(buffer: Buffer, tokenizer: str) -> Array:
    """Each token's start and end, in bytes."""
    edges = np.empty(buffer.size + 2, np.uint32)
    count = _find_edges(buffer.data, buffer.size, tokenizer == "unicode", edges)
    return edges[: 2 * count].reshape(count, 2)


def tokenize(text: str, tokenizer: str = "unicode") -> Array:
    """Each token's start and end, in code points."""
    buffer = to_buffer(text, tokenizer)
    return buffer.to_points(token_spans(buffer, tokenizer))
