"""Numbered names that share their stem: "BRCA1/2" holds "BRCA ... 2", and "CDKN2A/B" holds "CDKN2 ... B"."""

from conceptmatch.kernels.columns import BY_COORDINATION, END, ENTRY, GAP_END, GAP_START, START
from conceptmatch.kernels.compiled import i64, inlined, kernel
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.accept import record
from conceptmatch.matching.arrays import FATE, FIRST, LAST, RANK, Lexicon, Tokens
from conceptmatch.matching.names.hints import PROPER, Hints
from conceptmatch.matching.trie import Trie, child
from conceptmatch.text.tokens import is_digit

_SLASH = ord("/")


@inlined
def _goes_on(tokens: Tokens, at: int, digits: bool) -> bool:
    """Whether a slash follows a token, and then a small number or else one letter."""
    end = i64(tokens.spans[at, 1])
    if tokens.data[end] != _SLASH or at + 1 == len(tokens.ids) or tokens.spans[at + 1, 0] != end + 1:
        return False
    return bool(is_digit(tokens.data[end + 1]) == digits and tokens.spans[at + 1, 1] - end < 3 + digits)


@kernel
def propose(lexicon: Lexicon, trie: Trie, hints: Hints, tokens: Tokens, found: Array, out: Array) -> int:
    """Record the siblings of the names in `found`, through their entries that have the number apart."""
    count, done = i64(0), i64(-1)
    for k in range(len(found)):
        entry, first, last, end = found[k, ENTRY], found[k, FIRST], found[k, LAST], found[k, END]
        digits = bool(is_digit(tokens.data[end - 1]))
        if last == done or found[k, FATE] or not _goes_on(tokens, last, digits):
            continue
        node, stem_end = i64(0), i64(tokens.spans[last - (first < last), 1])
        if first == last and hints.heads[entry]:
            node = i64(child(trie, 0, hints.heads[entry]))
            stem_end -= 1 + (digits and is_digit(tokens.data[end - 2]))
        elif first + 1 == last and digits and hints.flags[entry] & PROPER:
            node = i64(child(trie, 0, tokens.ids[first]))
        at = last
        while node and _goes_on(tokens, at, digits):
            at, done = at + 1, last
            leaf = child(trie, node, tokens.ids[at])
            for place in range(trie.offsets[leaf], trie.offsets[leaf + 1] if leaf else 0):
                sibling = i64(trie.entries[place])
                cost = i64(lexicon.terms[sibling, RANK])
                count = record(lexicon, tokens, sibling, first, at, cost, i64(BY_COORDINATION), out, count)
                if count <= len(out):
                    out[count - 1, START] = found[k, START]
                    out[count - 1, GAP_START], out[count - 1, GAP_END] = stem_end, tokens.spans[at, 0]
    return count
