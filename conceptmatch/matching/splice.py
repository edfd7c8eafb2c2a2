"""Looking up tokens that are not adjacent in the text, for abbreviations and coordination."""

from conceptmatch.kernels.columns import BY_COORDINATION, GAP_END, GAP_START, START, VIA
from conceptmatch.kernels.compiled import i64, inlined, inner, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.accept import REJECTED, cost_of, record
from conceptmatch.matching.arrays import KIN, Lexicon, Scratch, Tokens
from conceptmatch.matching.kin import LINKING, LONGEST, Loose
from conceptmatch.matching.loose import node_of, report_node
from conceptmatch.matching.signs import possessive_end
from conceptmatch.matching.trie import Trie, child


@inlined
def walk(trie: Trie, tokens: Tokens, scratch: Scratch, length: int, start: int, stop: int) -> int:
    """Lengthen the path by the tokens from `start` to `stop`, as far as the trie goes."""
    for at in range(start, stop):
        node = child(trie, scratch.nodes[length - 1] if length else 0, tokens.ids[at])
        if not node:
            break
        scratch.path[length], scratch.nodes[length] = at, node
        length += 1
    return length


@inner
def longest(lexicon: Lexicon, trie: Trie, tokens: Tokens, scratch: Scratch, least: int, length: int) -> int:
    """The greatest length, from `least` up, at which the path matches an entry; or 0."""
    path = scratch.path
    for size in range(length, least - 1, -1):
        node = scratch.nodes[size - 1]
        for entry in trie.entries[trie.offsets[node] : trie.offsets[node + 1]]:
            if cost_of(lexicon, tokens, i64(entry), path, path[0], path[size - 1]) != REJECTED:
                return size
    return 0


@inner
def report_path(
    lexicon: Lexicon,
    trie: Trie,
    tokens: Tokens,
    scratch: Scratch,
    size: int,
    place: tuple[int, int, int, int],
    via: int,
    out: Array,
    count: int,
) -> int:
    """Record the entries at the end of the path.

    `place` is the match's first and last token, and the two that its gap lies between (equal if none).
    """
    first, last, before_gap, after_gap = place
    node = scratch.nodes[size - 1]
    for entry in trie.entries[trie.offsets[node] : trie.offsets[node + 1]]:
        cost = cost_of(lexicon, tokens, i64(entry), scratch.path, first, last)
        if cost != REJECTED:
            count = record(lexicon, tokens, i64(entry), first, last, cost, via, out, count)
            if count <= len(out) and before_gap < after_gap:
                out[count - 1, START] = tokens.spans[first, 0]  # Brackets in the gap need no partner.
                out[count - 1, GAP_START] = tokens.spans[before_gap, 1]
                out[count - 1, GAP_END] = tokens.spans[after_gap, 0]
    return count


@inner
def report_loosely(
    lexicon: Lexicon,
    loose: Loose,
    tokens: Tokens,
    path: Array,
    place: tuple[int, int, int, int],
    allowed: int,
    out: Array,
    count: int,
) -> int:
    """Record the entries that the tokens on both sides of a conjunct match loosely. `place` is as above."""
    first, last, before_gap, after_gap = place
    length, before = 0, count
    for at in range(first, last + 1):
        if (at <= before_gap or at >= after_gap) and tokens.forms[tokens.words[at], KIN] != LINKING:
            if length == LONGEST:
                return count
            path[length] = at
            length += 1
    node = node_of(loose, tokens, path, length) if length > 1 and path[0] == first else 0
    if node and path[length - 1] == last:
        linked = before_gap - first + last - after_gap + 2 > length
        count = report_node(lexicon, loose, tokens, node, path[:length], linked, allowed, out, count)
    for row in range(before, min(count, len(out))):
        out[row, VIA] |= BY_COORDINATION
        out[row, START] = tokens.spans[first, 0]
        out[row, GAP_START], out[row, GAP_END] = tokens.spans[before_gap, 1], tokens.spans[after_gap, 0]
    return count


@inlined
def separator(tokens: Tokens, after: int) -> int:
    """The punctuation between a token and the next: 0 for spaces and signs, its byte if one, else -1."""
    end, following = i64(tokens.spans[u64(after), 1]), i64(tokens.spans[u64(after + 1), 0])
    if following == end + 1 and tokens.data[u64(end)] == 32:
        return 0
    return _punctuation(tokens.data, end, following)


@inner
def _punctuation(data: Array, end: int, following: int) -> int:
    found = 0
    resume = possessive_end(data, end)
    for at in range(resume if resume <= following else end, following):
        byte = data[at]
        if 32 < byte < 128 and byte not in (43, 45):
            found = -1 if found else i64(byte)
    return found
