"""The two skip-any strategies.

Each entry is reached through its rarest token, once per sentence, and only those whose tokens are all in
the sentence are filed. A sentence longer than the look-ahead is taken in blocks, which keeps time linear.
"""

from typing import NamedTuple

import numpy as np

from conceptmatch.kernels.compiled import frozen, group, i64, inlined, kernel, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.accept import REJECTED, cost_of, record
from conceptmatch.matching.arrays import ABSENT, Lexicon, Scratch, Tokens


class Anchors(NamedTuple):
    """Per token, the entries whose rarest token it is."""

    offsets: Array
    entries: Array
    partners: Array
    """Beside each of `entries`, its second rarest token, which turns most of them away."""


class Mode(NamedTuple):
    any_first: bool
    """Whether any token of an entry may start a match (`order_independent`), or only its first."""
    find_all: bool
    overlap: bool
    lookahead: int


@kernel
def _choose_anchors(offsets: Array, ids: Array, frequency: Array, rarest: Array, partners: Array) -> None:
    for entry in range(len(rarest)):
        best = second = 0
        for token in ids[offsets[entry] : offsets[entry + 1]]:
            if not best or frequency[token] < frequency[best]:
                best, second = token, best
            elif token != best and (not second or frequency[token] < frequency[second]):
                second = token
        rarest[entry], partners[entry] = best, second or best


def build(lexicon: Lexicon, vocabulary_size: int) -> Anchors:
    rarest, partners = np.zeros((2, len(lexicon.terms)), np.int32)
    frequency = np.bincount(lexicon.ids, minlength=vocabulary_size)
    _choose_anchors(lexicon.offsets, lexicon.ids, frequency, rarest, partners)
    live = np.flatnonzero(rarest).astype(np.int32)
    offsets, order = group(rarest[live], vocabulary_size)
    return frozen(Anchors(offsets.astype(np.int32), live[order], partners[live[order]]))


@inlined
def _qualifies(lexicon: Lexicon, entry: int, upcoming: Array, limit: int) -> bool:
    k, end = u64(lexicon.offsets[entry]), u64(lexicon.offsets[entry + 1])
    while k < end and upcoming[u64(lexicon.ids[k])] < limit:
        k += u64(1)
    return bool(k == end)


@inlined
def _file(lexicon: Lexicon, anchors: Anchors, present: Array, scratch: Scratch, any_first: bool) -> int:
    """Link each entry whose tokens are all present to the tokens that may start it."""
    upcoming, filed, links = scratch.upcoming, scratch.filed, scratch.links
    used = 0
    for anchor in present:
        for k in range(u64(anchors.offsets[anchor]), u64(anchors.offsets[anchor + 1])):
            if upcoming[u64(anchors.partners[k])] == ABSENT:
                continue
            entry = anchors.entries[k]
            if _qualifies(lexicon, entry, upcoming, ABSENT):
                offset = lexicon.offsets[entry]
                for token in lexicon.ids[offset : lexicon.offsets[entry + 1] if any_first else offset + 1]:
                    if not filed[token] or links[filed[token], 0] != entry:
                        used += 1
                        links[used, 0], links[used, 1] = entry, filed[token]
                        filed[token] = used
    return used


@inlined
def _walk(lexicon: Lexicon, entry: int, scratch: Scratch, following: Array) -> int:
    """The position by which the entry's tokens are used up, with their multiplicity, or `ABSENT`."""
    wanted = lexicon.ids[lexicon.offsets[entry] : lexicon.offsets[entry + 1]]
    upcoming, path = scratch.upcoming, scratch.path
    last = 0
    for k in range(len(wanted)):
        path[k] = upcoming[wanted[k]]
        last = max(last, path[k])
        if path[k] != ABSENT:
            upcoming[wanted[k]] = following[path[k]]
    for k in range(len(wanted) - 1, -1, -1):
        upcoming[wanted[k]] = path[k]
    return last


@kernel
def propose(
    lexicon: Lexicon, anchors: Anchors, tokens: Tokens, scratch: Scratch, mode: Mode, spare: Array, out: Array
) -> int:
    """ConceptMapper's skip-any lookup. `spare` has two rows as long as the text."""
    ids, upcoming, filed, links = tokens.ids, scratch.upcoming, scratch.filed, scratch.links
    following, present = spare[0], spare[1]
    count = i64(0)
    for sentence in range(len(tokens.sentences)):
        resume, stop = tokens.sentences[sentence, 0], tokens.sentences[sentence, 1]
        for block in range(resume, stop, mode.lookahead):
            distinct = 0
            for at in range(min(block + 2 * mode.lookahead, stop) - 1, block - 1, -1):
                token = u64(ids[u64(at)])
                present[u64(distinct)] = token
                distinct += upcoming[token] == ABSENT
                following[u64(at)], upcoming[token] = upcoming[token], at
            any_filed = _file(lexicon, anchors, present[:distinct], scratch, mode.any_first)
            for at in range(block, min(block + mode.lookahead, stop) if any_filed else block):
                token = u64(ids[u64(at)])
                link = filed[token] if at >= resume else 0
                limit = min(at + mode.lookahead, stop)
                best, best_size, best_last, best_cost = -1, 0, 0, 0
                while link:
                    entry, link = links[link, 0], links[link, 1]
                    size = lexicon.offsets[entry + 1] - lexicon.offsets[entry]
                    if size < best_size or (size == best_size and entry > best and not lexicon.checks):
                        continue
                    if not _qualifies(lexicon, entry, upcoming, limit):
                        continue
                    last = _walk(lexicon, entry, scratch, following)
                    cost = cost_of(lexicon, tokens, i64(entry), scratch.path, at, last) if last < limit else 0
                    if cost == REJECTED:
                        continue
                    if not mode.find_all:
                        if size > best_size or (cost, entry) < (best_cost, best):
                            best, best_size, best_last, best_cost = entry, size, last, cost
                    elif last < limit:
                        count = record(lexicon, tokens, i64(entry), at, last, cost, i64(0), out, count)
                if best >= 0:
                    if best_last < limit:
                        count = record(
                            lexicon, tokens, i64(best), at, best_last, best_cost, i64(0), out, count
                        )
                    if not mode.overlap:
                        resume = min(best_last + 1, limit)
                upcoming[token] = following[u64(at)]
            for token in present[:distinct]:
                upcoming[token], filed[token] = ABSENT, 0
    return count
