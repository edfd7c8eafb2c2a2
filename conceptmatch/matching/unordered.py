"""The `contiguous` strategy, with tokens in any order.

A bag of tokens is keyed by the sum of their hashes, which a window can update token by token.
"""

import numpy as np

from conceptmatch.kernels.compiled import i64, inlined, kernel, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.accept import report
from conceptmatch.matching.arrays import Lexicon, Scratch, Tokens
from conceptmatch.matching.trie import Trie, empty_edges, mix, slot_of, with_entries


@kernel
def _insert(offsets: Array, ids: Array, longest: Array, edges: Array, ends: Array) -> None:
    nodes = 0
    for entry in range(len(ends)):
        size, key = offsets[entry + 1] - offsets[entry], u64(0)
        for k in range(offsets[entry], offsets[entry + 1]):
            key += mix(u64(ids[k]))
            longest[ids[k]] = max(longest[ids[k]], size)
        if size:
            slot = slot_of(edges, key)
            if not edges[slot, 1]:
                nodes += 1
                edges[slot, 0], edges[slot, 1] = key, nodes
            ends[entry] = edges[slot, 1]


def build(lexicon: Lexicon, vocabulary_size: int) -> Trie:
    """A trie one edge deep, whose `root` holds the length of the longest entry with each token."""
    longest, ends = np.zeros(vocabulary_size, np.int32), np.zeros(len(lexicon.terms), np.int32)
    edges = empty_edges(2 * int(np.count_nonzero(np.diff(lexicon.offsets))))
    _insert(lexicon.offsets, lexicon.ids, longest, edges, ends)
    return with_entries(longest, np.zeros(0, np.int64), edges, ends)


@inlined
def align(lexicon: Lexicon, tokens: Tokens, entry: int, first: int, length: int, path: Array) -> bool:
    """Confirm that a window holds just the entry's tokens, and put their positions in `path`."""
    offset = lexicon.offsets[entry]
    if lexicon.offsets[entry + 1] - offset != length:
        return False
    for k in range(length):
        path[k] = first + k
    for k in range(length):
        other = k
        while other < length and tokens.ids[path[other]] != lexicon.ids[offset + k]:
            other += 1
        if other == length:
            return False
        path[k], path[other] = path[other], path[k]
    return True


@kernel
def propose(
    lexicon: Lexicon, bags: Trie, tokens: Tokens, scratch: Scratch, find_all: bool, out: Array
) -> int:
    """As `contiguous.propose`, but a window matches an entry when the two are equal as multisets."""
    ids, path = tokens.ids, scratch.path
    count = i64(0)
    for sentence in range(len(tokens.sentences)):
        first, stop = tokens.sentences[sentence, 0], tokens.sentences[sentence, 1]
        while first < stop:
            length, step, key, most = 0, 1, u64(0), stop - first
            while length < most:
                most = min(most, bags.root[u64(ids[first + length])])
                if length < most:
                    key += mix(u64(ids[first + length]))
                    length += 1
            while length:
                node, before = i64(bags.edges[slot_of(bags.edges, key), 1]), count
                for k in range(bags.offsets[node], bags.offsets[node + 1]):
                    if align(lexicon, tokens, bags.entries[k], first, length, path):
                        count = report(
                            lexicon, tokens, bags.entries[k], path, first, first + length - 1, out, count
                        )
                if count > before and not find_all:
                    step = length
                    break
                length -= 1
                key -= mix(u64(ids[first + length]))
            first += step
    return count
