"""Whether tokens with an entry's ids really match it, and how closely. Every strategy ends here."""

from conceptmatch.kernels.columns import BY_SIGN, COST, END, ENTRY, GAP_END, GAP_START, START, VIA
from conceptmatch.kernels.compiled import i64, inlined, inner
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import (
    AFTER,
    BEFORE,
    CLOSEST,
    FATE,
    FIRST,
    FLAGS,
    FOLDED,
    IN_CAPITALS,
    LAST,
    LISTED,
    MARKS,
    NO_ENTRY,
    PAUSES,
    PER_ENTRY,
    RANK,
    RELATED,
    SIGN,
    SIGNS,
    SPELLING,
    TIER,
    TRAITS,
    UNINFLECTED,
    Lexicon,
    Tokens,
)
from conceptmatch.matching.neighbours import in_capitals, labels_an_item
from conceptmatch.matching.signs import (
    ANY_SIGN,
    APART,
    BULLET,
    FULL_STOP,
    HYPHEN,
    LEADING_MINUS,
    LEADING_PLUS,
    MINUS,
    PAUSE,
    PLUS,
    POSSESSIVE,
    PRIME,
    PRIMES,
    balanced,
    has_bullet,
    leading_sign,
    possessive_end,
    primes,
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

REJECTED = -1
_SPACE, _HYPHEN = b" -"
_SAME, _RECASED, _INFLECTED = range(3)


@inlined
def tolerance(wanted: int, found: int, first: bool, alone: bool, related: bool) -> int:
    """How far a text's word may differ from an entry's, given the traits of the two."""
    either = wanted | (0 if found & SHOUTED else found)
    if wanted & COMPOUND or (first and wanted & HOMOGRAPH and found & FUNCTION):
        return _SAME
    if alone and (
        either & HOMOGRAPH or wanted & found & FORMULA or (either & SYMBOL and wanted & LOWER_WORD)
    ):
        return _SAME
    # The symbols of a gene, which ontologies give as related synonyms, change case from species to species.
    if alone and wanted & ACRONYM and not related:
        return _SAME
    if alone and wanted & TINY and found & LOWER_WORD:
        return _SAME
    return _RECASED if either & SYMBOL else _INFLECTED


@inlined
def _between(tokens: Tokens, token: int) -> int:
    return punctuation(tokens.data, i64(tokens.spans[token, 1]), i64(tokens.spans[token + 1, 0]))


@inlined
def _in_context(lexicon: Lexicon, tokens: Tokens, entry: int, first: int, last: int) -> bool:
    """Whether a match has the words around it that its entry was learned with."""
    before, after = lexicon.terms[entry, BEFORE], lexicon.terms[entry, AFTER]
    if before and (first == 0 or tokens.ids[first - 1] != before or _between(tokens, first - 1) & FULL_STOP):
        return False
    if not after:
        return True
    return (
        last + 1 < len(tokens.ids)
        and tokens.ids[last + 1] == after
        and not _between(tokens, last) & FULL_STOP
    )


@inlined
def _is_parted(tokens: Tokens, token: int, own: int, adjacent: bool, checks: int) -> bool:
    """Whether punctuation or a list's next item follows a token, where the entry, with `own`, has none."""
    if token + 1 == len(tokens.ids):
        return False
    end, following = i64(tokens.spans[token, 1]), i64(tokens.spans[token + 1, 0])
    if following == end + 1 and tokens.data[end] in (_SPACE, _HYPHEN):
        return False
    marks = _between(tokens, token) * adjacent
    if marks & PAUSE & ~own or (checks & MARKS and marks & APART and not own & (APART | FULL_STOP)):
        return True
    return not own & BULLET and (has_bullet(tokens.data, end, following) or labels_an_item(tokens, token + 1))


@inner
def cost_of(lexicon: Lexicon, tokens: Tokens, entry: int, path: Array, first: int, last: int) -> int:
    """The cost of matching an entry to the tokens of `path`, or `REJECTED`."""
    checks = lexicon.checks
    if not checks:
        return 0
    if not _in_context(lexicon, tokens, entry, first, last):
        return REJECTED
    offset, flags = lexicon.offsets[entry], lexicon.terms[entry, FLAGS]
    size, distance = lexicon.offsets[entry + 1] - offset, 0
    for k in range(size):
        at, within = path[k], k + 1 < size
        wanted, found = lexicon.forms[offset + k], tokens.forms[tokens.words[at]]
        differs = int(wanted[SPELLING] != found[SPELLING]) + int(wanted[FOLDED] != found[FOLDED])
        if checks & PER_ENTRY and differs:
            traits = i64(found[TRAITS])
            if checks & IN_CAPITALS and traits & CAPITALS and in_capitals(tokens, at):
                traits |= SHOUTED
            most = tolerance(wanted[TRAITS], traits, k == 0, size == 1, flags & RELATED > 0)
            if differs > (min(most, _RECASED) if flags & UNINFLECTED else most):
                return REJECTED
        if checks & SIGNS:
            start, end = i64(tokens.spans[at, 0]), i64(tokens.spans[at, 1])
            sign = trailing_sign(tokens.data, end)[0] | leading_sign(tokens.data, start)[0]
            own = wanted[SIGN] & ANY_SIGN
            # A plus is no harm after a gene, but it is where the entry has a hyphen, or after an element.
            clash = (within and wanted[SIGN] & HYPHEN > 0) or (size == 1 and found[TRAITS] & ION > 0)
            if own & ~sign or (clash and sign & PLUS & ~own):
                return REJECTED
            # After the last word, a prime that the entry lacks may close a quotation.
            own_primes = wanted[SIGN] & (PRIME | PRIMES)
            if checks & MARKS and (within or own_primes) and own_primes != primes(tokens.data, end):
                return REJECTED
            differs += 4 * (sign != own)
        if (
            checks & PAUSES
            and within
            and _is_parted(tokens, at, i64(wanted[SIGN]), path[k + 1] == at + 1, checks)
        ):
            return REJECTED
        distance += differs
    rank = lexicon.terms[entry, RANK]
    return int(rank + (min(distance, 255) if checks & CLOSEST or rank < LISTED * TIER else 0))


@inner
def record(
    lexicon: Lexicon,
    tokens: Tokens,
    entry: int,
    first: int,
    last: int,
    cost: int,
    via: int,
    out: Array,
    count: int,
) -> int:
    """Append a candidate if `out` has room, and count it either way, so that the caller can make room."""
    if count < len(out):
        start, end = i64(tokens.spans[first, 0]), i64(tokens.spans[last, 1])
        if lexicon.checks & SIGNS and entry != NO_ENTRY:
            leading = lexicon.forms[lexicon.offsets[entry], SIGN]
            trailing, plain = lexicon.forms[lexicon.offsets[entry + 1] - 1, SIGN], not via
            if leading & (LEADING_PLUS | LEADING_MINUS):
                start, via = leading_sign(tokens.data, start)[1], via | BY_SIGN * plain
            if trailing & (PLUS | MINUS):
                end, via = trailing_sign(tokens.data, end)[1], via | BY_SIGN * plain
            if trailing & POSSESSIVE:
                end = possessive_end(tokens.data, end)
            if last > first:
                start, end = balanced(tokens.data, start, end)
        out[count, START], out[count, END], out[count, ENTRY], out[count, COST] = start, end, entry, cost
        out[count, GAP_START], out[count, GAP_END], out[count, VIA] = 0, 0, via
        out[count, FIRST], out[count, LAST], out[count, FATE] = first, last, 0
    return count + 1


@inlined
def report(
    lexicon: Lexicon, tokens: Tokens, entry: int, path: Array, first: int, last: int, out: Array, count: int
) -> int:
    """`record` tokens with an entry's ids, unless they differ from it by more than the settings allow."""
    cost = cost_of(lexicon, tokens, i64(entry), path, first, last) if lexicon.checks else 0
    return (
        count
        if cost == REJECTED
        else record(lexicon, tokens, i64(entry), first, last, cost, i64(0), out, count)
    )
