"""Rejecting a candidate for what stands around it. A rule is a reason, a function and a branch."""

import numpy as np

from conceptmatch.kernels.columns import BY_TYPO, ENTRY, GAP_END, GAP_START, VIA
from conceptmatch.kernels.compiled import i64, inlined, kernel
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import (
    FATE,
    FIRST,
    FLAGS,
    IN_CAPITALS,
    LAST,
    LISTED,
    NO_ENTRY,
    PAUSES,
    PER_ENTRY,
    RANK,
    TIER,
    TRAITS,
    UNKNOWN,
    WAYS_OFF,
    Lexicon,
    Tokens,
)
from conceptmatch.matching.fates import fate
from conceptmatch.matching.neighbours import in_capitals, traits_at
from conceptmatch.text.bits import ACRONYM, CAPITALS, FUNCTION, GREEK, KNOWN, SYMBOL, TYPO
from conceptmatch.text.tokens import FILLER, is_digit, is_space, is_upper, is_word_byte

_LF, _CR, _SPACE, _HYPHEN, _COLON, _SLASH, _STOP, _AT, _W, _A = b"\n\r -:/.@wa"
_IN_ADDRESSES = np.array([byte in b"/.@=?&#~_-:%" for byte in range(256)], np.uint8)
_LONGEST_ADDRESS = 300

SWITCHED_OFF = fate(1, "its vocabulary's preset does not use that rule")
NUMBERED = fate(2, 'a hyphen joins it to a number or a code, as in "IL-6" or "NCI-H460"')
ORDINARY = fate(3, 'its capitals are an ordinary word here, as in "hepatitis a year ago"')
IN_ADDRESS = fate(4, "it is part of a web or mail address")
AFTER_GREEK = fate(5, "a Greek letter before it makes it the symbol of another thing")
ENDS_A_NAME = fate(6, 'its first letter ends another name, as in "HEK293-T cells"')


@inlined
def _is_numbered(tokens: Tokens, last: int) -> bool:
    end = i64(tokens.spans[last, 1])
    return bool(tokens.data[end] == _HYPHEN and is_digit(tokens.data[end + 1]))


@inlined
def _heads_a_code(tokens: Tokens, at: int) -> bool:
    """Whether a hyphen joins a token to a code, as in "NCI-H460", and not to a name, as in "SHH-GLI1"."""
    data, end = tokens.data, i64(tokens.spans[at, 1])
    if data[end] != _HYPHEN or at + 1 == len(tokens.ids) or tokens.spans[at + 1, 0] - end > 3:
        return False
    start = stop = i64(tokens.spans[at + 1, 0])
    while is_upper(data[stop]):
        stop += 1
    numbered = is_digit(data[stop]) or (data[stop] == _HYPHEN and is_digit(data[stop + 1]))
    known = stop - start > 2 and tokens.ids[at + 1] != UNKNOWN
    return bool(numbered and data[start - 1] != _SPACE and not known)


@inlined
def _is_article(tokens: Tokens, at: int) -> bool:
    """Whether a token is an "a" that a content word follows, as it does not the "a" of "vitamin a and d"."""
    start, end = i64(tokens.spans[at, 0]), i64(tokens.spans[at, 1])
    if end - start > 1 or tokens.data[start] != _A or at + 1 == len(tokens.ids):
        return False
    spaced = tokens.data[end] in (_SPACE, _LF, _CR) and tokens.spans[at + 1, 0] - end < 3
    return bool(spaced and not traits_at(tokens, at + 1) & FUNCTION)


@inlined
def _in_address(data: Array, start: int, end: int) -> bool:
    """Whether the run of characters without a space that holds a token has "://", "www." or an "@"."""
    if not (_IN_ADDRESSES[data[start - 1]] or data[end] in (_AT, _COLON)):
        return False
    at = end
    while at > max(0, end - _LONGEST_ADDRESS) and not is_space(data[at - 1]):
        at -= 1
    while at < end + 1:
        scheme = data[at] == _COLON and data[at + 1] == data[at + 2] == _SLASH
        web = data[at] == data[at + 1] == data[at + 2] == _W and data[at + 3] == _STOP
        if scheme or web or (data[at] == _AT and _has_domain(data, at + 1)):
            return True
        at += 1
    return False


@inlined
def _has_domain(data: Array, at: int) -> bool:
    """Whether a name, a full stop and a letter follow, as they do not in "Au@SiO2"."""
    while is_word_byte(data[at]) or data[at] == _HYPHEN:
        at += 1
    return bool(data[at] == _STOP and is_word_byte(data[at + 1]))


@inlined
def _joined_to_previous(tokens: Tokens, first: int) -> bool:
    """Whether just a hyphen stands before a token."""
    if first == 0:
        return False
    end, start = i64(tokens.spans[first - 1, 1]), i64(tokens.spans[first, 0])
    return bool(tokens.data[end] == _HYPHEN and (start == end + 1 or tokens.data[start - 1] == FILLER))


@inlined
def _after_greek(tokens: Tokens, first: int) -> bool:
    """ "α-SMA" is no SMA, but "TGF-β-SMAD3" still has SMAD3."""
    return traits_at(tokens, first - 1) & GREEK > 0 and not _joined_to_previous(tokens, first - 1)


@inlined
def _ends_a_name(tokens: Tokens, first: int) -> bool:
    """A word before the hyphen, as in "anti-T cell", is no name."""
    letter = tokens.spans[first, 1] - tokens.spans[first, 0] == 1
    return bool(letter and traits_at(tokens, first - 1) & (SYMBOL | KNOWN) == SYMBOL)


@inlined
def _fate_of(lexicon: Lexicon, tokens: Tokens, entry: int, first: int, last: int, via: int) -> int:
    checks, offset, stop = lexicon.checks, lexicon.offsets[entry], lexicon.offsets[entry + 1]
    ending, alone = lexicon.forms[stop - 1, TRAITS], stop - offset == 1
    if lexicon.terms[entry, FLAGS] >> WAYS_OFF & via:
        return SWITCHED_OFF
    if checks & PER_ENTRY and ending & ACRONYM and _is_numbered(tokens, last):
        return NUMBERED
    if checks & IN_CAPITALS and ending & CAPITALS:
        if ending & ACRONYM and _heads_a_code(tokens, last):
            return NUMBERED
        if ending & FUNCTION > 0 and in_capitals(tokens, last) if alone else _is_article(tokens, last):
            return ORDINARY
    if checks & PAUSES:
        if _in_address(tokens.data, i64(tokens.spans[first, 0]), i64(tokens.spans[first, 1])):
            return IN_ADDRESS
        if lexicon.terms[entry, RANK] >= LISTED * TIER and _joined_to_previous(tokens, first):
            if alone and ending & SYMBOL and _after_greek(tokens, first):
                return AFTER_GREEK
            if not alone and _ends_a_name(tokens, first):
                return ENDS_A_NAME
    return 0


@kernel
def check(lexicon: Lexicon, tokens: Tokens, candidates: Array) -> None:
    """Note which candidates hold a typing error, and write the fate of those that a rule rejects."""
    for k in range(len(candidates)):
        row = candidates[k]
        for at in range(row[FIRST], row[LAST] + 1):
            if traits_at(tokens, at) & TYPO and not row[GAP_START] <= tokens.spans[at, 0] < row[GAP_END]:
                row[VIA] |= BY_TYPO
        if row[ENTRY] != NO_ENTRY:
            row[FATE] = _fate_of(lexicon, tokens, row[ENTRY], row[FIRST], row[LAST], row[VIA])
