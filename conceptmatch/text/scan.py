"""A text, or many joined, split into sentences and numbered words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from conceptmatch.kernels.compiled import byte_mask, i64, kernel, lowest_bit, offsets_of, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.text.sentences import sentence_spans
from conceptmatch.text.tokens import FILLER, Buffer, is_lower, to_buffer, token_spans
from conceptmatch.text.wordtable import Interner

_LF, _CR, _SPACE, _HYPHEN = b"\n\r -"
_line_feeds = byte_mask(b"\n")
_NO_BREAKS = np.zeros((0, 2), np.int64)


class Scan(NamedTuple):
    """All offsets are in bytes."""

    buffer: Buffer
    spans: Array
    words: Array
    """Per token, its row in the interner."""
    sentences: Array
    documents: Array
    """Where each joined text starts, and the last one ends."""
    breaks: Array
    """Per hyphen at a line's end that may break a word: the token before it, and the whole word's row."""
    text: str
    interner: Interner


@kernel
def _find_breaks(data: Array, size: int, breaks: Array) -> int:
    """Write where each such hyphen stands, and return their number."""
    count = 0
    for block in range(0, size, 64):
        feeds = _line_feeds(data, block)
        while feeds:
            at = after = block + i64(lowest_bit(feeds))
            feeds &= feeds - u64(1)
            while at > 0 and data[at] in (_LF, _CR, _SPACE, FILLER) and after - at < 5:
                at -= 1
            if at > 0 and data[at] == _HYPHEN and is_lower(data[at - 1]) and is_lower(data[after + 1]):
                breaks[count] = at
                count += 1
    return count


def _breaks(buffer: Buffer, spans: Array, interner: Interner) -> Array:
    places = np.empty(buffer.size // 4 + 1, np.uint32)
    if not (count := _find_breaks(buffer.data, buffer.size, places)):
        return _NO_BREAKS
    before, raw = np.searchsorted(spans[:, 1].copy(), places[:count]), buffer.data.data
    halves = np.column_stack([spans[before], spans[before + 1]]).tolist()
    words = [str(bytes(raw[a:b]) + raw[c:d], "utf-8", "surrogatepass") for a, b, c, d in halves]
    return np.column_stack([before, interner.add_words(words)])


def scan(
    text: str,
    tokenizer: str,
    interner: Interner,
    sentences: Array | None = None,
    documents: Array | None = None,
) -> Scan:
    """`sentences` are the caller's own, and `documents` the bounds of joined texts, both in code points."""
    buffer = to_buffer(text, tokenizer)
    spans = token_spans(buffer, tokenizer)
    documents = np.array([0, buffer.size]) if documents is None else buffer.to_bytes(documents)
    bounds = (
        sentence_spans(buffer, documents)
        if sentences is None
        else buffer.to_bytes(sentences).astype(np.uint32)
    )
    words = interner.add(buffer.data, spans)
    return Scan(buffer, spans, words, bounds, documents, _breaks(buffer, spans, interner), text, interner)


def scan_joined(texts: Sequence[str], tokenizer: str, interner: Interner, split: bool = True) -> Scan:
    """Scan texts as one, a line feed after each. Each is split into sentences alone, or else is one."""
    documents = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    sentences = None if split else np.stack([documents[:-1], documents[1:] - 1], axis=1)
    return scan("\n".join([*texts, ""]), tokenizer, interner, sentences, documents)
