"""From a scanned text to the tokens that are looked up, and the places where each search has work."""

import numpy as np

from conceptmatch.kernels.compiled import i64, inlined, kernel, u64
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
            token = STOP
        kept[0][count, 0], kept[0][count, 1] = spans[k, 0], spans[k, 1]
        kept[1][count], kept[2][count] = words[k], token
        count += u64(token != STOP)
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


@kernel
def _find_places(tokens: Tokens, seconds: Array, pairs: Array, out: Array) -> tuple[int, int, int, int, int]:
    """Each loop writes every token, and moves on only if it is a place. With no branch, its loads overlap."""
    ids, size = tokens.ids, u64(len(tokens.ids))
    starts = loose = conjunctions = brackets = symbols = u64(0)
    for at in range(size if len(seconds) else u64(0)):
        out[0, starts] = at
        starts += u64(seconds[u64(ids[at])] >> (ids[min(at + u64(1), size - u64(1))] & 63) & 1)
    before, head = u64(0), u64(0)
    # A choice by masks, where a condition would be compiled to a branch that is often mispredicted.
    for at in range(size if len(tokens.forms) else u64(0)):
        traits, kin = tokens.forms[tokens.words[at], TRAITS], tokens.forms[tokens.words[at], KIN]
        own = hashed(kin) & u64(0) - u64(kin > 0)
        out[1, loose], out[2, conjunctions], out[3, brackets], out[4, symbols] = before, at, at, at
        loose += (pair_bit(pairs, head, own) & own | u64(traits & QUALIFIER > 0)) & head
        linking = u64(0) - u64(kin == LINKING)
        head, before = head & linking | own, before & linking | at & ~linking
        conjunctions += u64(traits & CONJUNCTION > 0)
        brackets += u64(opens_a_bracket(tokens.data, i64(tokens.spans[at, 0])))
        symbols += u64(traits & (KNOWN | LOWER_WORD) != KNOWN | LOWER_WORD)
    return i64(starts), i64(loose), i64(conjunctions), i64(brackets), i64(symbols)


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
