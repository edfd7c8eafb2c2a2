"""Token boundaries, found in UTF-8 bytes."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from conceptmatch.compiled import i64, inlined, kernel, load8, u64
from conceptmatch.errors import ConceptMatchError
from conceptmatch.strings import PADDING, Array, encode

# Follows the ASCII stand-in of a wider character, to keep offsets. UTF-8 never holds this byte.
FILLER = 0xFF
_CONCEPTMAPPER_DELIMITERS = b" \t\n\r\f/-*&@(){}|[]><\\'`\":;,$%+.?!"
_HIGH_BITS = u64(0x8080808080808080)
_WORD_BYTES = {
    "unicode": np.array([chr(b).isalnum() if b < 0x80 else b != FILLER for b in range(256)], np.uint8),
    "conceptmapper": np.array([b not in _CONCEPTMAPPER_DELIMITERS for b in range(256)], np.uint8),
}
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
    by_category = {"Zs": " ", "Zl": "\n", "Zp": "\n", "Pd": "-", "Pi": '"', "Pf": '"'}
    table = np.full(0x110000, ord("~"), np.uint8)
    # The other planes hold nothing but private and unassigned code points.
    for plane in range(0x40000), range(0xE0000, 0xE1000):
        categories = list(map(unicodedata.category, map(chr, plane)))
        byte = {c: 0 if c[0] in "LMN" else ord(by_category.get(c, "~")) for c in set(categories)}
        table[plane.start : plane.stop] = [byte[category] for category in categories]
    for characters, stand_in in ("−⁻₋", "-"), ("⁺₊＋", "+"), ("（", "("), ("）", ")"), ("\x85", "\n"):
        table[[ord(character) for character in characters]] = ord(stand_in)
    return table


@kernel
def _narrow(data: Array, size: int, stand_ins: Array, wide: Array) -> int:
    """Put stand-ins in place of wide characters, and list and count the continuation bytes."""
    count = at = 0
    while at < size:
        if not load8(data, at) & _HIGH_BITS:
            at += 8
            continue
        while data[at] < 0x80:
            at += 1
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
def _find_edges(data: Array, size: int, word_bytes: Array, edges: Array) -> int:
    """Write each token's start and end, without a branch, and return the number of tokens."""
    count = inside = u64(0)
    for at in range(u64(size + 1)):
        now = u64(word_bytes[data[at]])
        edges[count] = at
        count += now ^ inside
        inside = now
    return int(count >> u64(1))


@inlined
def is_word_byte(byte: int) -> bool:
    return 97 <= byte | 32 <= 122 or 48 <= byte <= 57 or 0x80 <= byte < FILLER


@inlined
def is_upper(byte: int) -> bool:
    return 65 <= byte <= 90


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
    count = _find_edges(buffer.data, buffer.size, _WORD_BYTES[tokenizer], edges)
    return edges[: 2 * count].reshape(count, 2)


def tokenize(text: str, tokenizer: str = "unicode") -> Array:
    """Each token's start and end, in code points."""
    buffer = to_buffer(text, tokenizer)
    return buffer.to_points(token_spans(buffer, tokenizer))
