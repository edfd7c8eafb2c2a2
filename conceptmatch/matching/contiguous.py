"""The `contiguous` strategy, with tokens in the entry's order."""

from conceptmatch.kernels.compiled import i64, kernel, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.accept import report
from conceptmatch.matching.arrays import Lexicon, Scratch, Tokens
from conceptmatch.matching.trie import Trie, child


@kernel
def search(lexicon: Lexicon, trie: Trie, tokens: Tokens, scratch: Scratch, find_all: bool, out: Array) -> int:
    """Report every entry of the longest length that matches at each position, or of every length."""
    ids, path, nodes = tokens.ids, scratch.path, scratch.nodes
    count = i64(0)
    for sentence in range(len(tokens.sentences)):
        first, stop = tokens.sentences[sentence, 0], tokens.sentences[sentence, 1]
        while first < stop:
            while (
                first + 1 < stop and not trie.seconds[u64(ids[u64(first)])] >> (ids[u64(first + 1)] & 63) & 1
            ):
                first += 1
            node = child(trie, 0, ids[u64(first)])
            length, step = 0, 1
            while node:
                path[length], nodes[length] = first + length, node
                length += 1
                node = child(trie, node, ids[first + length]) if first + length < stop else 0
            while length:
                node, before = nodes[length - 1], count
                for k in range(trie.offsets[node], trie.offsets[node + 1]):
                    count = report(
                        lexicon, tokens, trie.entries[k], path, first, first + length - 1, out, count
                    )
                if count > before and not find_all:
                    step = length
                    break
                length -= 1
            first += step
    return count
