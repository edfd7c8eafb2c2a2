"""Building what `loose` searches, with the word synonyms that an ontology's own synonyms show."""

from collections import Counter

import numpy as np

from conceptmatch.kernels.compiled import frozen, group, offsets_of
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import CONCEPT, SIGN, TRAITS, Lexicon, row_of_token, run_sums
from conceptmatch.matching.loose import LINKING, LONGEST, Loose, insert
from conceptmatch.matching.signs import ANY_SIGN
from conceptmatch.matching.trie import empty_edges
from conceptmatch.text.bits import ACRONYM, FUNCTION, HOMOGRAPH, LINK, SYMBOL, TINY

# Two words are synonyms if so many concepts have names that differ in just these, and if that is at least
# this share of the places where they differ at all. "Left" and "right" take each other's place too, in other
# concepts.
_CONCEPTS, _SHARE = 3, 0.6
# And they must be these shares of all the concepts with the rarer word, and with the commoner.
_OF_RARE, _OF_COMMON = 0.2, 0.02
# A concept with more names for one thing than this has no word to teach.
_MOST_ALTERNATIVES = 6


def synonym_pairs(lexicon: Lexicon, roots: Array, teaching: Array) -> list[tuple[int, int]]:
    """Pairs of roots that take each other's place in the `teaching` entries, the best attested first."""
    entries = row_of_token(lexicon.offsets)
    hashes = np.random.default_rng(0).integers(2**64, size=roots.max() + 2, dtype=np.uint64)[roots]
    hashes[roots == LINKING] = 0
    rest = run_sums(hashes, lexicon.offsets)[entries] - hashes
    used = (
        teaching[entries]
        & (lexicon.forms[:, TRAITS] & (SYMBOL | FUNCTION) == 0)
        & (rest != 0)
        & (hashes != 0)
    )
    rest, words, concepts = rest[used], roots[used], lexicon.terms[entries[used], CONCEPT]
    order = np.lexsort((words, concepts, rest))
    rest, words, concepts = rest[order], words[order].astype(np.int64), concepts[order]
    seen = []
    for step in range(1, _MOST_ALTERNATIVES):
        same = (rest[step:] == rest[:-step]) & (concepts[step:] == concepts[:-step])
        same &= words[step:] != words[:-step]
        seen.append(np.stack([words[:-step][same], words[step:][same], concepts[step:][same]], axis=1))
    counts = Counter(triple[:2] for triple in set(map(tuple, np.concatenate(seen).tolist())))
    uses = np.bincount(np.unique(words << 32 | concepts) >> 32)
    offsets, order = group(words, int(roots.max()) + 1)

    def places(word: int) -> Array:
        return np.asarray(rest[order[offsets[word] : offsets[word + 1]]])

    pairs = []
    for (one, other), count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        if count < _CONCEPTS:
            break
        rare, common = sorted((one, other), key=lambda word: offsets[word + 1] - offsets[word])
        few, many = np.unique(places(rare)), places(common)
        shared = np.count_nonzero(many[np.searchsorted(many, few).clip(max=len(many) - 1)] == few)
        usual = count >= max(_OF_RARE * uses[rare], _OF_COMMON * uses[common])
        if usual and count >= _SHARE * shared:
            pairs.append((common, rare))
    return pairs


def _kin(pairs: list[tuple[int, int]], size: int) -> Array:
    """Each root joins one other at most, which itself joins none, so that no chain of synonyms drifts."""
    kin, heads = np.arange(size, dtype=np.int32), set()
    for head, other in pairs:
        if other in heads:
            head, other = other, head
        if kin[head] == head and kin[other] == other and other not in heads:
            kin[other] = head
            heads.add(head)
    return kin


def build(lexicon: Lexicon, roots: Array, usable: Array, pairs: list[tuple[int, int]], size: int) -> Loose:
    """`roots` is per token, `usable` per entry, and `size` that of the vocabulary."""
    traits, counted = lexicon.forms[:, TRAITS], roots != LINKING
    # Order is meaning where an entry has two numbers or a direction, as in "regulation of X by Y".
    ordered = (traits & (SYMBOL | ACRONYM) == SYMBOL) + 2 * (traits & (FUNCTION | LINK) == FUNCTION)
    ordered += 2 * (lexicon.forms[:, SIGN] & ANY_SIGN > 0)
    sizes = run_sums(counted, lexicon.offsets)
    usable = usable & (sizes > 1) & (sizes <= LONGEST) & (run_sums(ordered, lexicon.offsets) < 2)
    usable &= run_sums(counted & (traits & (SYMBOL | TINY | HOMOGRAPH) == 0), lexicon.offsets) > 1
    counted &= usable[row_of_token(lexicon.offsets)]
    kin = _kin(pairs, size)
    kin[~np.isin(kin, kin[roots[counted]])] = 0
    bits = np.zeros(1 << max(6, int(counted.sum()).bit_length() + 1), np.uint8)
    edges, ends = empty_edges(int(usable.sum())), np.zeros(len(usable), np.int32)
    insert(offsets_of(counted)[lexicon.offsets], kin[roots[counted]], bits, edges, ends)
    live = np.flatnonzero(ends).astype(np.int32)
    offsets, order = group(ends[live], int(ends.max(initial=0)) + 1)
    return frozen(Loose(kin, roots, bits, edges, offsets.astype(np.int32), live[order]))
