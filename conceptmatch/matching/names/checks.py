"""Rejecting what has the tokens of a proper name, but is not written as one."""

from conceptmatch.kernels.columns import BY_ABBREVIATION, BY_COORDINATION, ENTRY, VIA
from conceptmatch.kernels.compiled import i64, inlined, kernel
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import FATE, FIRST, LAST, NO_ENTRY, SIGN, SPELLING, TRAITS, Lexicon, Tokens
from conceptmatch.matching.fates import fate
from conceptmatch.matching.names.hints import DOUBTED, PROPER
from conceptmatch.matching.neighbours import traits_at
from conceptmatch.matching.signs import FULL_STOP, HYPHEN
from conceptmatch.text.bits import KNOWN, LOWER_WORD

_SPACE, _STOP, _EQUALS, _OPEN, _HYPHEN = b" .=(-"

NO_NAME = fate(40, "the entry is a name, and this is an ordinary word in lower case")
IN_PIECES = fate(41, 'the entry is one symbol, and these are several things, as in "P = 2"')


@inlined
def _is_plain_word(
    lexicon: Lexicon, tokens: Tokens, entry: int, first: int, last: int, doubted: bool
) -> bool:
    """Whether a name's capitals are lost in a word, or in the unit of "h-1". "c-fos" is neither."""
    found = tokens.forms[tokens.words[first]]
    if not found[TRAITS] & LOWER_WORD or found[SPELLING] == lexicon.forms[lexicon.offsets[entry], SPELLING]:
        return False
    short = tokens.spans[first, 1] - tokens.spans[first, 0] < 3
    if (
        short
        and tokens.data[tokens.spans[first, 1]] == _HYPHEN
        and tokens.spans[last, 1] - tokens.spans[last, 0] > 2
    ):
        return bool(traits_at(tokens, last) & KNOWN)
    return bool(short or doubted or found[TRAITS] & KNOWN)


@inlined
def _is_in_pieces(lexicon: Lexicon, tokens: Tokens, entry: int, first: int, last: int) -> bool:
    """One space may stand for a symbol's hyphen after a stem of some length, as in "TGF beta"."""
    found = False
    for at in range(first, last):
        end, following = i64(tokens.spans[at, 1]), i64(tokens.spans[at + 1, 0])
        own = lexicon.forms[min(lexicon.offsets[entry] + at - first, lexicon.offsets[entry + 1] - 1), SIGN]
        if own & FULL_STOP and tokens.data[end] in (_STOP, _SPACE):
            # "E coli" may lack its stop, but "A major" is no name.
            found |= tokens.data[end] == _SPACE and traits_at(tokens, at + 1) & KNOWN > 0
        elif following == end + 1 and tokens.data[end] == _SPACE:
            found |= end - tokens.spans[first, 0] < 3
        else:
            for place in range(end, following):
                mark = tokens.data[place]
                found |= mark in (_SPACE, _EQUALS) or (own & HYPHEN > 0 and mark == _OPEN)
    return found


@kernel
def check(lexicon: Lexicon, flags: Array, tokens: Tokens, candidates: Array) -> None:
    """Write the fate of the candidates that a rule rejects."""
    for k in range(len(candidates)):
        row = candidates[k]
        entry = row[ENTRY]
        if row[FATE] or entry == NO_ENTRY or row[VIA] & (BY_ABBREVIATION | BY_COORDINATION):
            continue
        if not flags[entry] & PROPER:
            continue
        if _is_plain_word(lexicon, tokens, entry, row[FIRST], row[LAST], flags[entry] & DOUBTED > 0):
            row[FATE] = NO_NAME
        elif _is_in_pieces(lexicon, tokens, entry, row[FIRST], row[LAST]):
            row[FATE] = IN_PIECES
