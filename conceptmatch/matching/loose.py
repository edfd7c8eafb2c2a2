"""Finding an entry's words in another order or form: "hamartoma of the retina" for "retinal hamartoma".

Each word counts as its kin, the root that stands for it and its synonyms, and linking words do not count. An
entry is keyed by the sum of its kin's hashes, which a window updates word by word.
"""

from typing import Any, NamedTuple

import numpy as np

from conceptmatch.kernels.columns import BY_ADJECTIVE, BY_ANY_ORDER, BY_WORD_SYNONYM, END, START, VIA
from conceptmatch.kernels.compiled import frozen, i64, inlined, inner, kernel, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.accept import REJECTED, first_from, record, tolerance
from conceptmatch.matching.arrays import FOLDED, KIN, RANK, ROOT, SIGN, SPELLING, TRAITS, Lexicon, Tokens
from conceptmatch.matching.context import traits_at
from conceptmatch.matching.signs import PAUSE
from conceptmatch.matching.trie import mix, slot_of
from conceptmatch.text.bits import FUNCTION, LINK, MODIFIER, PARTICIPLE

# The kin of a linking word.
LINKING = -1
# The most words of an entry that count, and the most linking words in a row.
LONGEST, _LINKS = 6, 3
# What a loose match costs beyond its entry, its flags and its entry's length.
_COST = 16
_JOINS = np.array([byte in b" \t\r\n-'\"sS\xff" for byte in range(256)], np.uint8)
_HYPHEN = ord("-")


class Loose(NamedTuple):
    kin: Array
    """Per row of the vocabulary that is a root of these entries, the root that stands for it; else 0."""
    roots: Array
    """Per token of the lexicon, or `LINKING`."""
    pairs: Array
    """A bit for each two kin that share an entry, and by chance for a few others."""
    edges: Array
    offsets: Array
    entries: Array


# What the kernels are handed where nothing is matched loosely.
_NONE = np.zeros(0, np.int32)
NOTHING = frozen(Loose(_NONE, _NONE, np.zeros(0, np.uint8), np.zeros((0, 2), np.uint64), _NONE, _NONE))


@inlined
def _pair(pairs: Array, one: Any, other: Any) -> Any:
    """The number of the bit of two hashes, in either order."""
    return (one * other) >> u64(32) & u64(8 * len(pairs) - 1)


@inlined
def hashed(kin: Any) -> Any:
    return mix(u64(kin)) | u64(1)


@kernel
def insert(offsets: Array, kin: Array, pairs: Array, edges: Array, ends: Array) -> None:
    """Key each run of `kin` that is not empty, and write its node."""
    nodes = 0
    for entry in range(len(ends)):
        key = u64(0)
        for k in range(offsets[entry], offsets[entry + 1]):
            key += mix(hashed(kin[k]))
            for other in range(offsets[entry], k):
                bit = _pair(pairs, hashed(kin[k]), hashed(kin[other]))
                pairs[bit >> u64(3)] |= 1 << (bit & u64(7))
        if key:
            slot = slot_of(edges, key)
            if not edges[slot, 1]:
                nodes += 1
                edges[slot, 0], edges[slot, 1] = key, nodes
            ends[entry] = edges[slot, 1]


@inlined
def _joined(tokens: Tokens, first: int, last: int) -> bool:
    """Whether only spaces, hyphens and possessives stand between these tokens."""
    for token in range(first, last):
        end, following = i64(tokens.spans[token, 1]), i64(tokens.spans[token + 1, 0])
        for at in range(end, following):
            dash = tokens.data[at] == _HYPHEN and at > end
            if dash or not _JOINS[tokens.data[at]]:
                return False
    return True


@inlined
def goes_on(tokens: Tokens, last: int, stop: int) -> bool:
    """Whether a token belongs to the next, as in "small nasal bridge", which is no small nose."""
    if last + 1 == stop or not traits_at(tokens, last) & MODIFIER:
        return False
    return not traits_at(tokens, last + 1) & (FUNCTION | LINK) and _joined(tokens, last, last + 1)


@inlined
def _clashes(direct: Array, start: int, end: int, may_cross: bool) -> bool:
    """Whether a span is that of a direct match, or crosses one. Those are ordered by start."""
    low = first_from(direct, end)
    for row in range(low - 1, max(low - 32, -1), -1):
        left, right = direct[row, START], direct[row, END]
        crosses = left < start < right < end or start < left < end < right
        if (left == start and right == end) or (crosses and not may_cross):
            return True
    return False


@inner
def _compare(
    lexicon: Lexicon, loose: Loose, tokens: Tokens, entry: int, path: Array, length: int, linked: bool
) -> int:
    """The flags that say how the tokens of `path`, `linked` or side by side, differ from an entry."""
    via = taken = words = 0
    head = nouns = False
    offset, size = lexicon.offsets[entry], lexicon.offsets[entry + 1] - lexicon.offsets[entry]
    for k in range(offset, offset + size):
        linked |= loose.roots[k] == LINKING or lexicon.forms[k, SIGN] & PAUSE > 0
        if loose.roots[k] == LINKING:
            continue
        place = 0
        while place < length and (
            taken >> place & 1 or tokens.forms[tokens.words[path[place]], KIN] != loose.kin[loose.roots[k]]
        ):
            place += 1
        if place == length:
            return REJECTED
        taken, words, at = taken | 1 << place, words + 1, path[place]
        wanted, found = lexicon.forms[k], tokens.forms[tokens.words[at]]
        differs = int(wanted[SPELLING] != found[SPELLING]) + int(wanted[FOLDED] != found[FOLDED])
        if found[ROOT] == loose.roots[k] and differs > tolerance(
            wanted[TRAITS], i64(found[TRAITS]), False, False, False
        ):
            return REJECTED
        if at - path[0] != k - offset:
            via |= BY_ANY_ORDER
        either = wanted[TRAITS] | found[TRAITS]
        nouns |= tokens.ids[at] != lexicon.ids[k] and found[ROOT] == loose.roots[k] and not either & MODIFIER
        if place == length - 1:
            head = (
                k - offset == size - 1
                or (either & MODIFIER > 0 and not either & PARTICIPLE)
                or found[TRAITS] & MODIFIER > 0
            )
        if place == 0 and k - offset == size - 1 and found[TRAITS] & (MODIFIER | PARTICIPLE) == MODIFIER:
            linked |= tokens.ids[at] != lexicon.ids[k]
        if tokens.ids[at] != lexicon.ids[k]:
            via |= BY_ADJECTIVE if found[ROOT] == loose.roots[k] else BY_WORD_SYNONYM
    for at in range(path[0], path[length - 1]):
        traits = tokens.forms[tokens.words[at], TRAITS]
        if traits & LINK and not (
            at - path[0] < size and tokens.ids[at] == lexicon.ids[offset + at - path[0]]
        ):
            via |= BY_ANY_ORDER
    # "Binding protein" is no "protein binding". Another word may come last only behind a link, or where an
    # adjective follows or takes the place of its noun, as in "hypoplastic thumb" for "thumb hypoplasia".
    # Nor is "cell fate" a "fat cell", though behind a link "shortening of" stands for "short".
    if not linked and (nouns or not head):
        return REJECTED
    # With no difference, the direct lookup has passed this entry over for a reason.
    return via if via and words == length else REJECTED


@inlined
def share_an_entry(loose: Loose, one: Any, other: Any) -> bool:
    """Whether two kin may be words of one entry."""
    bit = _pair(loose.pairs, hashed(one), hashed(other))
    return bool(one > 0 and other > 0 and loose.pairs[bit >> u64(3)] >> (bit & u64(7)) & u64(1))


@inner
def node_of(loose: Loose, tokens: Tokens, path: Array, length: int) -> int:
    """The node of the entries that have just the kin of `path`, or 0."""
    key = u64(0)
    for k in range(length):
        key += mix(hashed(tokens.forms[tokens.words[path[k]], KIN]))
    return i64(loose.edges[slot_of(loose.edges, key), 1])


@inner
def report_node(
    lexicon: Lexicon,
    loose: Loose,
    tokens: Tokens,
    node: int,
    path: Array,
    linked: bool,
    allowed: int,
    out: Array,
    count: int,
) -> int:
    """Record a node's entries from which the tokens of `path` differ only as `allowed`."""
    for entry in loose.entries[loose.offsets[node] : loose.offsets[node + 1]]:
        via = _compare(lexicon, loose, tokens, entry, path, len(path), linked)
        if via != REJECTED and not via & ~allowed:
            size = lexicon.offsets[entry + 1] - lexicon.offsets[entry]
            cost = i64(lexicon.terms[entry, RANK]) + _COST + via + size
            count = record(lexicon, tokens, i64(entry), path[0], path[len(path) - 1], cost, out, count)
            if count <= len(out):
                out[count - 1, VIA] = via
    return count


@inlined
def _find_starts(pairs: Array, words: Array, forms: Array, first: int, stop: int, starts: Array) -> int:
    """Write the tokens that share an entry with the next that counts. With no branch, its loads overlap."""
    count, before, head = u64(0), u64(0), u64(0)
    for at in range(u64(first), u64(stop)):
        kin = forms[words[at], KIN]
        own = hashed(kin) * u64(kin > 0)
        bit = _pair(pairs, head, own)
        starts[count] = before
        count += u64(pairs[bit >> u64(3)]) >> (bit & u64(7)) & head & own & u64(1)
        head, before = head if kin == LINKING else own, before if kin == LINKING else at
    return i64(count)


@kernel
def search(
    lexicon: Lexicon,
    loose: Loose,
    tokens: Tokens,
    allowed: int,
    find_all: bool,
    path: Array,
    starts: Array,
    direct: Array,
    out: Array,
) -> int:
    """Record the longest window at each position, or all, that differs from an entry only as `allowed`."""
    count = i64(0)
    for sentence in range(len(tokens.sentences)):
        resume, stop = tokens.sentences[sentence, 0], tokens.sentences[sentence, 1]
        for number in range(_find_starts(loose.pairs, tokens.words, tokens.forms, resume, stop, starts)):
            first = i64(starts[number])
            if first < resume:
                continue
            head, length, at, last = tokens.forms[tokens.words[first], KIN], i64(1), first + 1, first
            while at < stop and length < LONGEST and at - last <= _LINKS + 1:
                kin = tokens.forms[tokens.words[u64(at)], KIN]
                if kin != LINKING:
                    if not share_an_entry(loose, head, kin):
                        break
                    path[length], length, last = at, length + 1, at
                at += 1
            path[0] = first
            while length > 1:
                node, last, before = node_of(loose, tokens, path, length), path[length - 1], count
                start, end = i64(tokens.spans[first, 0]), i64(tokens.spans[last, 1])
                whole = node > 0 and _joined(tokens, first, last) and not goes_on(tokens, last, stop)
                if whole and not _clashes(direct, start, end, find_all):
                    linked = last - first >= length
                    count = report_node(
                        lexicon, loose, tokens, node, path[:length], linked, allowed, out, count
                    )
                if count > before and not find_all:
                    resume = last + 1
                    break
                length -= 1
    return count
