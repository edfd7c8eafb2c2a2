"""A hash map of integers, and the trie of token ids that is built on it."""

from typing import Any, NamedTuple

import numpy as np

from conceptmatch.kernels.compiled import frozen, group, i64, inlined, kernel, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import Lexicon


class Trie(NamedTuple):
    """Node 0 is no node. Each node lists the entries that end there, in entry order."""

    root: Array
    """The node of each first token."""
    seconds: Array
    """Per first token, bit `id % 64` of each token that may come next; all bits if none needs to."""
    edges: Array
    """Open addressing: rows of key and node."""
    offsets: Array
    entries: Array


@inlined
def mix(key: Any) -> Any:
    key = (key ^ key >> u64(31)) * u64(0x9E3779B97F4A7C15)
    return (key ^ key >> u64(29)) * u64(0xC2B2AE3D27D4EB4F)


@inlined
def slot_of(edges: Array, key: Any) -> Any:
    """The row that holds a key, or else the free one for it."""
    mask = u64(len(edges) - 1)
    slot = mix(key) >> u64(32) & mask
    while edges[slot, 1] and edges[slot, 0] != key:
        slot = slot + u64(1) & mask
    return slot


@inlined
def child(trie: Trie, node: Any, token: Any) -> Any:
    """The node after one more token; from node 0, the first token's."""
    if not node or not token:
        return i64(trie.root[u64(token)])
    return i64(trie.edges[slot_of(trie.edges, u64(node) << u64(32) | u64(token)), 1])


def empty_edges(count: int) -> Array:
    return np.zeros((1 << (count * 3 // 2 + 1).bit_length(), 2), np.uint64)


def with_entries(root: Array, seconds: Array, edges: Array, ends: Array) -> Trie:
    """Finish a trie, given each entry's node."""
    live = np.flatnonzero(ends).astype(np.int32)
    offsets, order = group(ends[live], int(ends.max(initial=0)) + 1)
    return frozen(Trie(root, seconds, edges, offsets.astype(np.int32), live[order]))


@kernel
def _insert(offsets: Array, ids: Array, root: Array, seconds: Array, edges: Array, ends: Array) -> bool:
    """False if `edges` gets over two thirds full."""
    nodes = used = 0
    for entry in range(len(ends)):
        node = 0
        for k in range(offsets[entry], offsets[entry + 1]):
            if node == 0:
                if not root[ids[k]]:
                    nodes += 1
                    root[ids[k]] = nodes
                node = i64(root[ids[k]])
                seconds[ids[k]] |= 1 << (ids[k + 1] & 63) if k + 1 < offsets[entry + 1] else -1
            else:
                key = u64(node) << u64(32) | u64(ids[k])
                slot = slot_of(edges, key)
                if not edges[slot, 1]:
                    nodes += 1
                    edges[slot, 0], edges[slot, 1] = key, nodes
                    used += 1
                    if 3 * used > 2 * len(edges):
                        return False
                node = i64(edges[slot, 1])
        ends[entry] = node
    return True


def build(lexicon: Lexicon, vocabulary_size: int) -> Trie:
    root, ends = np.zeros(vocabulary_size, np.int32), np.zeros(len(lexicon.terms), np.int32)
    seconds = np.zeros(vocabulary_size, np.int64)
    # Entries share their beginnings, so the table starts at a third of what they could need.
    edges = empty_edges(len(lexicon.ids) // 3 + 4)
    while not _insert(lexicon.offsets, lexicon.ids, root, seconds, edges, ends):
        root[:], edges = 0, empty_edges(len(edges))
    return with_entries(root, seconds, edges, ends)
