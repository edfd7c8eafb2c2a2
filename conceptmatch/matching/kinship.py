"""Building what `loose` searches, with the word synonyms that an ontology's own synonyms show."""

from collections import Counter

import numpy as np

from conceptmatch.kernels.compiled import frozen, group, offsets_of
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import CONCEPT, SIGN, TRAITS, Lexicon
from conceptmatch.matching.kin import LINKING, LONGEST, Loose, insert
from conceptmatch.matching.runs import distinct, random_hashes, row_of_token, run_sums
from conceptmatch.matching.signs import ANY_SIGN, HYPHEN
from conceptmatch.matching.trie import empty_edges
from conceptmatch.text.bits import ACRONYM, CAPITALS, FUNCTION, HOMOGRAPH, LINK, QUALIFIER, SYMBOL, TINY

# Two words are synonyms if so many concepts have names that differ in just these, and if that is at least
# this share of the places where they differ at all. "Left" and "right" take each other's place too, in other
# concepts.
_CONCEPTS, _SHARE = 3, 0.6
# And they must be these shares of all the concepts with the rarer word, and with the commoner.
_OF_RARE, _OF_COMMON = 0.2, 0.02
# A concept with more names for one thing than this has no word to teach.
_MOST_ALTERNATIVES = 6


def exchanges(rest: Array, words: Array, concepts: Array) -> Counter[tuple[int, int]]:
    """For each pair of words, how many concepts have two names that differ in just these.

    The arrays have a place per token, with a concept's together. `rest` is a hash of the name's other words.
    """
    order = np.argsort(rest, kind="stable")
    rest, words, concepts = rest[order], words[order], concepts[order]
    seen: set[tuple[int, int, int]] = set()
    for step in range(1, _MOST_ALTERNATIVES):
        same = (rest[step:] == rest[:-step]) & (concepts[step:] == concepts[:-step])
        same &= words[step:] != words[:-step]
        low, high = np.sort([words[:-step][same], words[step:][same]], axis=0).tolist()
        seen.update(zip(low, high, concepts[step:][same].tolist(), strict=True))
    return Counter((low, high) for low, high, _ in seen)


def synonym_pairs(lexicon: Lexicon, roots: Array, teaching: Array) -> list[tuple[int, int]]:
    """Pairs of roots that take each other's place in the `teaching` entries, the best attested first."""
    taught = np.repeat(teaching, np.diff(lexicon.offsets))
    offsets, words = offsets_of(np.diff(lexicon.offsets)[teaching]), roots[taught]
    hashes = random_hashes(int(roots.max()) + 2)[words] * (words != LINKING)
    entries = row_of_token(offsets)
    rest = run_sums(hashes, offsets)[entries] - hashes
    used = (lexicon.forms[taught, TRAITS] & (SYMBOL | FUNCTION) == 0) & (rest != 0) & (hashes != 0)
    rest, words, concepts = rest[used], words[used], lexicon.terms[teaching, CONCEPT][entries[used]]
    uses = np.bincount(distinct(words.astype(np.int64) << 32 | concepts) >> 32)
    counts = exchanges(rest, words, concepts)
    offsets, order = group(words, int(roots.max()) + 1)

    def places(word: int) -> Array:
        return np.sort(rest[order[offsets[word] : offsets[word + 1]]])

    pairs = []
    attested = [(-count, pair) for pair, count in counts.items() if count >= _CONCEPTS]
    for _, pair in sorted(attested):
        count, (rare, common) = counts[pair], sorted(pair, key=lambda word: offsets[word + 1] - offsets[word])
        if count >= max(_OF_RARE * uses[rare], _OF_COMMON * uses[common]):
            few, many = distinct(places(rare)), places(common)
            shared = np.count_nonzero(many[np.searchsorted(many, few).clip(max=len(many) - 1)] == few)
            pairs += [(common, rare)] * bool(count >= _SHARE * shared)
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
    traits, counted = lexicon.forms[:, TRAITS].copy(), roots != LINKING
    # Order is meaning where an entry has two numbers or a direction, as in "regulation of X by Y".
    ordered = (traits & (SYMBOL | ACRONYM) == SYMBOL).view(np.uint8)
    ordered[1:] &= ~(
        ordered[:-1] & (lexicon.forms[:-1, SIGN] == HYPHEN)
    )  # A range, as in "2-3 toes", is one.
    ordered[(traits & (FUNCTION | LINK) == FUNCTION) | (lexicon.forms[:, SIGN] & ANY_SIGN > 0)] = 2
    ordered[traits & (LINK | QUALIFIER) == LINK | QUALIFIER] = 2  # "Mildly raised" is not just "raised".
    # A single letter or a number is no word: "G protein" is not "protein G".
    whole = counted & (
        (traits & (SYMBOL | TINY | HOMOGRAPH) == 0) | (traits & (SYMBOL | CAPITALS) == SYMBOL | CAPITALS)
    )
    usable = usable & (run_sums(counted, lexicon.offsets) <= LONGEST) & (run_sums(whole, lexicon.offsets) > 1)
    usable &= run_sums(ordered, lexicon.offsets) < 2
    counted &= np.repeat(usable, np.diff(lexicon.offsets))
    kin = _kin(pairs, size)
    used = np.zeros(size, bool)
    used[kin[roots[counted]]] = True
    kin[~used[kin]] = 0
    bits = np.zeros(1 << max(6, int(counted.sum()).bit_length() + 1), np.uint8)
    edges, ends = empty_edges(int(usable.sum())), np.zeros(len(usable), np.int32)
    insert(offsets_of(counted)[lexicon.offsets], kin[roots[counted]], bits, edges, ends)
    live = np.flatnonzero(ends).astype(np.int32)
    offsets, order = group(ends[live], int(ends.max(initial=0)) + 1)
    return frozen(Loose(kin, roots, bits, edges, offsets.astype(np.int32), live[order]))
