"""Proposing an entry's words in another order or form: "hamartoma of the retina" for "retinal hamartoma"."""

from typing import Any

import numpy as np

from conceptmatch.kernels.columns import BY_ADJECTIVE, BY_ANY_ORDER, BY_LOOSE_WORDING, BY_WORD_SYNONYM
from conceptmatch.kernels.compiled import i64, inlined, inner, kernel, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.accept import REJECTED, record, tolerance
from conceptmatch.matching.arrays import FOLDED, KIN, RANK, ROOT, SIGN, SPELLING, TRAITS, Lexicon, Tokens
from conceptmatch.matching.kin import LINKING, LONGEST, Loose, hashed, pair_bit
from conceptmatch.matching.neighbours import traits_at
from conceptmatch.matching.reading import seek
from conceptmatch.matching.signs import PAUSE
from conceptmatch.matching.trie import mix, slot_of
from conceptmatch.text.bits import FUNCTION, LINK, LOOSE_LINK, MODIFIER, PARTICIPLE, PROCESS, QUALIFIER, STATE

# The most linking words in a row.
_LINKS = 3
# What a loose match costs beyond its entry, its flags and its entry's length.
_COST = 16
_JOINS = np.array([byte in b" \t\r\n-'\"sS\xff" for byte in range(256)], np.uint8)
_HYPHEN = ord("-")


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
    return not traits_at(tokens, last + 1) & (FUNCTION | LINK | QUALIFIER) and _joined(tokens, last, last + 1)


@inlined
def _modifies_next(tokens: Tokens, at: int) -> bool:
    """Whether a noun of the vocabulary follows a token, as in "prominent front teeth"."""
    if at + 1 == len(tokens.ids) or tokens.forms[tokens.words[at + 1], KIN] <= 0:
        return False
    return not traits_at(tokens, at + 1) & (FUNCTION | MODIFIER | QUALIFIER) and _joined(tokens, at, at + 1)


@inlined
def _links(lexicon: Lexicon, tokens: Tokens, entry: int, path: Array) -> int:
    """The flags for the links among the tokens of `path`. "Response of cells" is no "response to cells"."""
    offset, stop, via = lexicon.offsets[entry], lexicon.offsets[entry + 1], 0
    own_loose = shared_loose = linked = False
    for k in range(offset, stop):
        own_loose |= lexicon.forms[k, TRAITS] & LOOSE_LINK > 0
    for place in range(1, len(path)):
        for at in range(path[place - 1] + 1, path[place]):
            traits, shared = traits_at(tokens, at), False
            if not traits & LINK:
                via |= BY_LOOSE_WORDING * (traits & QUALIFIER > 0)
                continue  # Or else a conjunct in the gap.
            for k in range(offset, stop):
                shared |= lexicon.ids[k] == tokens.ids[at]
            linked, shared_loose = True, shared_loose or (shared and traits & LOOSE_LINK > 0)
            if offset + at - path[0] >= stop or tokens.ids[at] != lexicon.ids[offset + at - path[0]]:
                via |= BY_ANY_ORDER | BY_LOOSE_WORDING * (traits & LOOSE_LINK > 0 and not shared)
    return via | BY_LOOSE_WORDING * (linked and own_loose and not shared_loose)


@inlined
def _keeps_head(wanted: int, found: int, wanted_first: int, found_first: int) -> bool:
    """Whether two phrases without a link may end in other words, given the traits of each one's two ends.

    "Binding protein" is no "protein binding", nor "renal pelvis" a "pelvic kidney". But an adjective may
    follow its noun, and a state may become an adjective: "hypoplastic thumb" for "thumb hypoplasia", and
    back.
    """
    if found & MODIFIER:
        return True
    if wanted & STATE and found_first & (MODIFIER | PARTICIPLE) == MODIFIER:
        return True
    return found & STATE > 0 and wanted_first & (MODIFIER | PARTICIPLE) == MODIFIER


@inner
def _compare(lexicon: Lexicon, loose: Loose, tokens: Tokens, entry: int, path: Array, linked: bool) -> int:
    """The flags that say how the tokens of `path`, `linked` or side by side, differ from an entry."""
    offset, stop, length = lexicon.offsets[entry], lexicon.offsets[entry + 1], len(path)
    via = taken = words = 0
    # The places of the entry's head in the text, and of the text's head in the entry.
    head = other_head = 0
    nouns = past_link = verbal = literal = False
    for k in range(offset, stop):
        linked |= loose.roots[k] == LINKING or lexicon.forms[k, SIGN] & PAUSE > 0
        if loose.roots[k] == LINKING:
            past_link = True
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
        same_root = found[ROOT] == loose.roots[k]
        if same_root and differs > tolerance(wanted[TRAITS], i64(found[TRAITS]), False, False, False):
            return REJECTED
        if at - path[0] != k - offset:
            via |= BY_ANY_ORDER
        if tokens.ids[at] != lexicon.ids[k]:
            via |= BY_ADJECTIVE if same_root else BY_WORD_SYNONYM
            # "Cell fate" is no "fat cell", though behind a link "shortening of" stands for "short".
            states = wanted[TRAITS] & found[TRAITS] & STATE
            nouns |= same_root and not states and not (wanted[TRAITS] | found[TRAITS]) & MODIFIER
        literal |= tokens.ids[at] == lexicon.ids[k]
        if not past_link:
            verbal = wanted[TRAITS] & PROCESS > 0 and same_root and tokens.ids[at] != lexicon.ids[k]
        if place == length - 1 and not same_root and _modifies_next(tokens, at):
            return REJECTED
        head, other_head = at, k if place == length - 1 else other_head
    wanted_head, found_head = i64(lexicon.forms[stop - 1, TRAITS]), traits_at(tokens, path[length - 1])
    # A thing is not what its verb does: "cells plated" holds no "cell plate".
    if traits_at(tokens, head) & PARTICIPLE and not wanted_head & (STATE | MODIFIER):
        return REJECTED
    moved = other_head != stop - 1 and not _keeps_head(
        wanted_head, found_head, i64(lexicon.forms[other_head, TRAITS]), traits_at(tokens, head)
    )
    if not linked and (nouns or moved):
        return REJECTED
    # In an article, "active cells" are no "cell activation". In a note, a "deviated toe" is its deviation.
    # Nor do an article's "cells form" a "cellular anabolism", with a synonym and no word of the entry's own.
    reworded = via & BY_WORD_SYNONYM > 0 and not literal
    via |= _links(lexicon, tokens, entry, path) | BY_LOOSE_WORDING * (verbal or reworded)
    # With no difference, the direct lookup has passed this entry over for a reason.
    return via if via and words == length else REJECTED


@inlined
def share_an_entry(loose: Loose, one: Any, other: Any) -> bool:
    """Whether two kin may be words of one entry."""
    return bool(one > 0 and other > 0 and pair_bit(loose.pairs, hashed(one), hashed(other)))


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
        via = _compare(lexicon, loose, tokens, entry, path, linked)
        if via != REJECTED and not via & ~allowed:
            size = lexicon.offsets[entry + 1] - lexicon.offsets[entry]
            cost = i64(lexicon.terms[entry, RANK]) + _COST + via + size
            count = record(lexicon, tokens, i64(entry), path[0], path[len(path) - 1], cost, via, out, count)
    return count


@inner
def _windows(
    lexicon: Lexicon,
    loose: Loose,
    tokens: Tokens,
    place: tuple[int, int, int],
    allowed: int,
    path: Array,
    out: Array,
    count: int,
) -> tuple[int, bool]:
    """Record the windows from one token on. Returns the new count, and whether a qualifier was met.

    `place` is that token, its sentence's stop, and the traits of the words to pass over beside links.
    """
    first, stop, passed = place
    head, length, last, qualified = tokens.forms[tokens.words[first], KIN], i64(1), first, False
    path[0] = first
    for at in range(first + 1, stop):
        word = tokens.forms[tokens.words[u64(at)]]
        if at - last > _LINKS + 1 or length == LONGEST:
            break
        if word[KIN] == LINKING or word[TRAITS] & passed:
            qualified |= word[KIN] != LINKING
            continue
        qualified |= word[TRAITS] & QUALIFIER > 0
        if not share_an_entry(loose, head, word[KIN]):
            break
        path[length], length, last = at, length + 1, at
        node = node_of(loose, tokens, path, length) if qualified or not passed else 0
        if node and _joined(tokens, first, last) and not goes_on(tokens, last, stop):
            linked = False
            for between in range(first, last):
                linked |= tokens.forms[tokens.words[between], KIN] == LINKING
            count = report_node(lexicon, loose, tokens, node, path[:length], linked, allowed, out, count)
    return count, qualified


@kernel
def propose(
    lexicon: Lexicon, loose: Loose, tokens: Tokens, starts: Array, allowed: int, path: Array, out: Array
) -> int:
    """Record every window that differs from an entry only as `allowed`."""
    count = number = i64(0)
    for sentence in range(len(tokens.sentences)):
        number, stop = seek(starts, number, tokens.sentences[sentence, 0]), tokens.sentences[sentence, 1]
        while number < len(starts) and starts[number] < stop:
            first, number, before = i64(starts[number]), number + 1, count
            count, qualified = _windows(
                lexicon, loose, tokens, (first, stop, i64(0)), allowed, path, out, count
            )
            if qualified and allowed & BY_LOOSE_WORDING and count == before:
                place = first, stop, i64(QUALIFIER)
                count, _ = _windows(lexicon, loose, tokens, place, allowed, path, out, count)
    return count
