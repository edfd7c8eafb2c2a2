"""From a scanned text to the tokens that are looked up."""

import numpy as np

from conceptmatch.kernels.compiled import i64, kernel, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import STOP
from conceptmatch.matching.signs import possessive_end


@kernel
def _token_ids(data: Array, spans: Array, words: Array, word_ids: Array, clitic: int, ids: Array) -> bool:
    bits = 0
    for k in range(u64(len(words))):
        token = word_ids[words[k]]
        if token == clitic and k and possessive_end(data, i64(spans[i64(k) - 1, 1])) == spans[k, 1]:
            token = STOP
        ids[k] = token
        bits |= token
    return bits == STOP


def token_ids(data: Array, spans: Array, words: Array, word_ids: Array, clitic: int) -> tuple[Array, bool]:
    """Each token's id, which is `STOP` for the `clitic` of a possessive too, and whether any is that."""
    ids = np.empty(len(words), np.int32)
    return ids, _token_ids(data, spans, words, word_ids, clitic, ids)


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
