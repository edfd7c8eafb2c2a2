"""Whether tokens with an entry's ids really match it, and how closely. Every strategy ends here."""

from conceptmatch.kernels.columns import BY_SIGN, COST, DIRECT, END, ENTRY, GAP_END, GAP_START, START, VIA
from conceptmatch.kernels.compiled import i64, inlined, inner
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import (
    AFTER,
    BEFORE,
    CLOSEST,
    FLAGS,
    FOLDED,
    IN_CAPITALS,
    ITEMS,
    LISTED,
    LOOSE,
    PAUSES,
    PER_ENTRY,
    RANK,
    SIGN,
    SIGNS,
    SPELLING,
    TIER,
    TRAITS,
    Lexicon,
    Tokens,
)
from conceptmatch.matching.context import heads_a_name, in_capitals, is_article, labels_an_item
from conceptmatch.matching.signs import (
    ANY_SIGN,
    BULLET,
    FULL_STOP,
    HYPHEN,
    LEADING_MINUS,
    LEADING_PLUS,
    MINUS,
    PAUSE,
    PLUS,
    POSSESSIVE,
    balanced,
    has_bullet,
    leading_sign,
    possessive_end,
    punctuation,
    trailing_sign,
)
from conceptmatch.text.bits import (
    ACRONYM,
    CAPITALS,
    COMPOUND,
    FORMULA,
    FUNCTION,
    HOMOGRAPH,
    ION,
    LOWER_WORD,
    SHOUTED,
    SYMBOL,
    TINY,
)
from conceptmatch.text.tokens import is_digit

REJECTED = -1
_HYPHEN = ord("-")
_SAME, _RECASED, _INFLECTED = range(3)


@inlined
def tolerance(wanted: int, found: int, first: bool, alone: bool, loose: bool) -> int:
    """How far a text's word may differ from an entry's, given the traits of the two."""
    either = wanted | (0 if found & SHOUTED else found)
    if wanted & COMPOUND or (first and wanted & HOMOGRAPH and found & FUNCTION):
        return _SAME
    if alone and (
        either & HOMOGRAPH or wanted & found & FORMULA or (either & SYMBOL and wanted & LOWER_WORD)
    ):
        return _SAME
    # The symbols of a gene, which ontologies give as related synonyms, change case from species to species.
    if alone and wanted & ACRONYM and not loose:
        return _SAME
    if alone and wanted & TINY and found & LOWER_WORD:
        return _SAME
    return _RECASED if either & SYMBOL else _INFLECTED


@inlined
def _between(tokens: Tokens, token: int) -> int:
    return punctuation(tokens.data, i64(tokens.spans[token, 1]), i64(tokens.spans[token + 1, 0]))


@inlined
def _ends_item(tokens: Tokens, token: int) -> bool:
    if token + 1 == len(tokens.ids):
        return False
    end, following = i64(tokens.spans[token, 1]), i64(tokens.spans[token + 1, 0])
    if following - end == 1 and tokens.data[end] > 13:
        return False
    return has_bullet(tokens.data, end, following) or labels_an_item(tokens, token + 1)


@inlined
def _misread(tokens: Tokens, wanted: int, size: int, last: int) -> bool:
    """Whether the text shows that the capitals of an entry's last word are not what stands there."""
    if not wanted & CAPITALS:
        return False
    if wanted & ACRONYM and heads_a_name(tokens, last):
        return True
    return is_article(tokens, last) if size > 1 else wanted & FUNCTION > 0 and in_capitals(tokens, last)


@inner
def cost_of(lexicon: Lexicon, tokens: Tokens, entry: int, path: Array, first: int, last: int) -> int:
    """The cost of matching an entry to the tokens of `path`, or `REJECTED`."""
    if not lexicon.checks:
        return 0
    before, after = lexicon.terms[entry, BEFORE], lexicon.terms[entry, AFTER]
    if before and not (
        first > 0 and tokens.ids[first - 1] == before and not _between(tokens, first - 1) & FULL_STOP
    ):
        return REJECTED
    if after and not (
        last + 1 < len(tokens.ids)
        and tokens.ids[last + 1] == after
        and not _between(tokens, last) & FULL_STOP
    ):
        return REJECTED
    offset = lexicon.offsets[entry]
    size = lexicon.offsets[entry + 1] - offset
    distance = 0
    for k in range(size):
        wanted, found = lexicon.forms[offset + k], tokens.forms[tokens.words[path[k]]]
        differs = int(wanted[SPELLING] != found[SPELLING]) + int(wanted[FOLDED] != found[FOLDED])
        if lexicon.checks & PER_ENTRY and differs:
            traits = i64(found[TRAITS])
            if lexicon.checks & IN_CAPITALS and traits & CAPITALS and in_capitals(tokens, path[k]):
                traits |= SHOUTED
            if differs > tolerance(
                wanted[TRAITS], traits, k == 0, size == 1, lexicon.terms[entry, FLAGS] & LOOSE > 0
            ):
                return REJECTED
        if lexicon.checks & SIGNS:
            start, end = i64(tokens.spans[path[k], 0]), i64(tokens.spans[path[k], 1])
            sign = trailing_sign(tokens.data, end)[0] | leading_sign(tokens.data, start)[0]
            own = wanted[SIGN] & ANY_SIGN
            # A plus is no harm after a gene, but it is where the entry has a hyphen, or after an element.
            clash = (k + 1 < size and wanted[SIGN] & HYPHEN > 0) or (size == 1 and found[TRAITS] & ION > 0)
            if own & ~sign or (clash and sign & PLUS & ~own):
                return REJECTED
            differs += 4 * (sign != own)
        adjacent = lexicon.checks & PAUSES and k + 1 < size and path[k + 1] == path[k] + 1
        if adjacent and _between(tokens, path[k]) & PAUSE & ~wanted[SIGN]:
            return REJECTED
        if (
            lexicon.checks & ITEMS
            and k + 1 < size
            and _ends_item(tokens, path[k])
            and not wanted[SIGN] & BULLET
        ):
            return REJECTED
        distance += differs
    end = i64(tokens.spans[last, 1])
    numbered = tokens.data[end] == _HYPHEN and is_digit(tokens.data[end + 1])
    if lexicon.checks & PER_ENTRY and numbered and lexicon.forms[offset + size - 1, TRAITS] & ACRONYM:
        return REJECTED  # "IL-6" is not "IL".
    if lexicon.checks & IN_CAPITALS and _misread(
        tokens, lexicon.forms[offset + size - 1, TRAITS], size, last
    ):
        return REJECTED
    rank = lexicon.terms[entry, RANK]
    return int(rank + (min(distance, 255) if lexicon.checks & CLOSEST or rank < LISTED * TIER else 0))


@inner
def record(
    lexicon: Lexicon, tokens: Tokens, entry: int, first: int, last: int, cost: int, out: Array, count: int
) -> int:
    """Write a match if `out` has room, and count it either way, so that the caller can make room."""
    if count < len(out):
        start, end = i64(tokens.spans[first, 0]), i64(tokens.spans[last, 1])
        via = DIRECT
        if lexicon.checks & SIGNS and entry >= 0:
            if lexicon.forms[lexicon.offsets[entry], SIGN] & (LEADING_PLUS | LEADING_MINUS):
                start, via = leading_sign(tokens.data, start)[1], BY_SIGN
            if lexicon.forms[lexicon.offsets[entry + 1] - 1, SIGN] & (PLUS | MINUS):
                end, via = trailing_sign(tokens.data, end)[1], BY_SIGN
            if lexicon.forms[lexicon.offsets[entry + 1] - 1, SIGN] & POSSESSIVE:
                end = possessive_end(tokens.data, end)
            if last > first:
                start, end = balanced(tokens.data, start, end)
        out[count, START], out[count, END], out[count, ENTRY], out[count, COST] = start, end, entry, cost
        out[count, GAP_START], out[count, GAP_END], out[count, VIA] = 0, 0, via
    return count + 1


@inlined
def report(
    lexicon: Lexicon, tokens: Tokens, entry: int, path: Array, first: int, last: int, out: Array, count: int
) -> int:
    """`record` a match unless it is rejected."""
    cost = cost_of(lexicon, tokens, i64(entry), path, first, last) if lexicon.checks else 0
    return count if cost == REJECTED else record(lexicon, tokens, i64(entry), first, last, cost, out, count)


@inlined
def first_from(matches: Array, start: int) -> int:
    """The first of some matches, which are ordered by start, that starts here or later."""
    low, high = 0, len(matches)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if matches[middle, START] < start else (low, middle)
    return low
