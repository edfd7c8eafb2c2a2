"""From a scanned text to the tokens that are looked up, and the places where each search has work."""

from typing import Any

import numpy as np

from conceptmatch.kernels.compiled import i64, inlined, kernel, lowest_bit, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import KIN, STOP, TRAITS, UNKNOWN, Places, Tokens
from conceptmatch.matching.kin import LINKING, hashed, pair_bit
from conceptmatch.matching.signs import possessive_end
from conceptmatch.text.abbreviations import opens_a_bracket
from conceptmatch.text.bits import CONJUNCTION, KNOWN, LOWER_WORD, QUALIFIER
from conceptmatch.text.scan import Scan
from conceptmatch.text.sentences import token_ranges


@kernel
def _keep(
    data: Array, spans: Array, words: Array, word_ids: Array, clitic: int, kept: tuple[Array, Array, Array]
) -> int:
    """Copy the span, word and id of each token that is no stop word, nor the `clitic` of a possessive."""
    count = u64(0)
    for k in range(u64(len(words))):
        token = word_ids[words[k]]
        if token == clitic and k and possessive_end(data, i64(spans[i64(k) - 1, 1])) == spans[k, 1]:
            continue
        if token != STOP:
            kept[0][count, 0], kept[0][count, 1] = spans[k, 0], spans[k, 1]
            kept[1][count], kept[2][count] = words[k], token
            count += u64(1)
    return i64(count)


def without_stop_words(
    data: Array, spans: Array, words: Array, word_ids: Array, clitic: int
) -> tuple[Array, Array, Array]:
    """The spans, words and ids of the tokens that count."""
    kept = np.empty_like(spans), np.empty_like(words), np.empty(len(words), np.int32)
    count = _keep(data, spans, words, word_ids, clitic, kept)
    return kept[0][:count], kept[1][:count], kept[2][:count]


def _mended(scan: Scan, word_ids: Array, forms: Array) -> tuple[Array, Array]:
    """A word that a line's end breaks is one token, if the vocabulary or the language knows it whole."""
    tokens, whole = scan.breaks.T
    known = (word_ids[whole] != UNKNOWN) | (forms[whole, TRAITS] & KNOWN > 0)
    tokens, spans, words = tokens[known], scan.spans.copy(), scan.words.copy()
    spans[tokens, 1], words[tokens] = spans[tokens + 1, 1], whole[known]
    return np.delete(spans, tokens + 1, axis=0), np.delete(words, tokens + 1)


def tokens_of(scan: Scan, word_ids: Array, forms: Array, clitic: int, mend: bool) -> Tokens:
    own = _mended(scan, word_ids, forms) if mend and len(scan.breaks) else (scan.spans, scan.words)
    spans, words, ids = without_stop_words(scan.buffer.data, *own, word_ids, clitic)
    return Tokens(scan.buffer.data, spans, ids, words, forms, token_ranges(spans, scan.sentences))


@inlined
def _append(places: Array, count: int, block: int, bits: Any) -> int:
    while bits:
        places[count] = block + i64(lowest_bit(bits))
        bits, count = bits & bits - u64(1), count + 1
    return count


@kernel
def _find_places(tokens: Tokens, seconds: Array, pairs: Array, out: Array) -> tuple[int, int, int, int, int]:
    """Set a bit for each place among 64 tokens. With no branch and no store, the loads of a loop overlap."""
    ids, words, forms, size = tokens.ids, tokens.words, tokens.forms, len(tokens.ids)
    starts = loose = conjunctions = brackets = symbols = i64(0)
    head = u64(0)
    for block in range(0, size, 64):
        first, stop = u64(block), u64(min(block + 64, size))
        bits = u64(0)
        for at in range(first, stop if len(seconds) else first):
            following = ids[min(at + u64(1), u64(size - 1))]
            bits |= u64(seconds[u64(ids[at])] >> (following & 63) & 1) << at - first
        starts = _append(out[0], starts, block, bits)
        if not len(forms):
            continue
        bits = u64(0)
        for at in range(first, stop):
            traits, kin = forms[words[at], TRAITS], forms[words[at], KIN]
            # A choice by masks, where a condition would be compiled to a branch that is often mispredicted.
            own, linking = hashed(kin) & u64(0) - u64(kin > 0), u64(0) - u64(kin == LINKING)
            bits |= ((pair_bit(pairs, head, own) & own | u64(traits & QUALIFIER > 0)) & head) << at - first
            head = head & linking | own
        loose = _append(out[1], loose, block, bits)
        joining = opening = unusual = u64(0)
        for at in range(first, stop):
            traits = forms[words[at], TRAITS]
            joining |= u64(traits & CONJUNCTION > 0) << at - first
            opening |= u64(opens_a_bracket(tokens.data, i64(tokens.spans[at, 0]))) << at - first
            unusual |= u64(traits & (KNOWN | LOWER_WORD) != KNOWN | LOWER_WORD) << at - first
        conjunctions = _append(out[2], conjunctions, block, joining)
        brackets = _append(out[3], brackets, block, opening)
        symbols = _append(out[4], symbols, block, unusual)
    # A loose match starts at the word that counts before the one that was noted.
    for k in range(loose):
        out[1, k] -= 1
        while forms[words[out[1, k]], KIN] == LINKING:
            out[1, k] -= 1
    return starts, loose, conjunctions, brackets, symbols


def places_in(tokens: Tokens, seconds: Array, pairs: Array) -> Places:
    """`seconds` is the trie's filter, and `pairs` that of the loose search."""
    out = np.empty((len(Places._fields), len(tokens.ids) + 1), np.int32)
    sizes = _find_places(tokens, seconds, pairs, out)
    return Places._make(row[:size] for row, size in zip(out, sizes, strict=True))


@inlined
def seek(places: Array, near: int, token: int) -> int:
    """The number of the first place at or after a token. It may go back, as sentences may overlap."""
    while near > 0 and places[u64(near - 1)] >= token:
        near -= 1
    while near < len(places) and places[u64(near)] < token:
        near += 1
    return near
