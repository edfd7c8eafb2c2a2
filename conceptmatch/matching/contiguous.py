"""The `contiguous` strategy, with tokens in the entry's order."""

from conceptmatch.kernels.compiled import i64, kernel, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.accept import report
from conceptmatch.matching.arrays import Lexicon, Scratch, Tokens
from conceptmatch.matching.reading import seek
from conceptmatch.matching.trie import Trie, child


@kernel
def propose(
    lexicon: Lexicon, trie: Trie, tokens: Tokens, starts: Array, scratch: Scratch, every: bool, out: Array
) -> int:
    """Record the entries of `every` length at each start, or as ConceptMapper the longest, and skip it."""
    ids, path, nodes = tokens.ids, scratch.path, scratch.nodes
    count = number = i64(0)
    for sentence in range(len(tokens.sentences)):
        number, stop = seek(starts, number, tokens.sentences[sentence, 0]), tokens.sentences[sentence, 1]
        while number < len(starts) and starts[u64(number)] < stop:
            first, number = i64(starts[u64(number)]), number + 1
            node, length = child(trie, 0, ids[u64(first)]), 0
            while node:
                path[length], nodes[length] = first + length, node
                length += 1
                node = child(trie, node, ids[first + length]) if first + length < stop else 0
            for size in range(length, 0, -1):
                node, before = nodes[size - 1], count
                for k in range(trie.offsets[node], trie.offsets[node + 1]):
                    count = report(
                        lexicon, tokens, trie.entries[k], path, first, first + size - 1, out, count
                    )
                if count > before and not every:
                    number = seek(starts, number, first + size)
                    break
    return count
