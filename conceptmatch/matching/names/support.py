"""Which of its doubted candidates a document bears out."""

from conceptmatch.kernels.columns import BY_ABBREVIATION, END, ENTRY, START, VIA
from conceptmatch.kernels.compiled import i64, inlined, inner
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import (
    FATE,
    FIRST,
    HIDDEN,
    LAST,
    NO_ENTRY,
    TRAITS,
    Lexicon,
    Tokens,
)
from conceptmatch.matching.fates import fate
from conceptmatch.matching.names.hints import (
    ALIAS,
    CUES,
    DISEASE,
    DOUBTED,
    FIRM,
    NAMED,
    OFFICIAL,
    PROPER,
    Hints,
)
from conceptmatch.matching.names.rows import hint_at, is_verbatim, stands_with
from conceptmatch.matching.neighbours import traits_at
from conceptmatch.matching.select import UNSUPPORTED
from conceptmatch.text.abbreviations import opens_a_bracket
from conceptmatch.text.bits import ACRONYM, CAPITALS, CONJUNCTION, KNOWN, LOWER_WORD, PROCESS, STATE

UNCUED = fate(42, "it needs a cue word beside one of its mentions, or another name of its concept")
A_DISEASE = fate(47, "it is an alias, and the document uses it for a disease")
_COMMA, _SLASH, _STOP, _SEMICOLON, _COLON, _A, _P = b",/.;:ap"
# How many tokens after a name its cue may be.
_REACH = 3


@inlined
def _adjoins(tokens: Tokens, left: int) -> bool:
    """Whether no stop or comma stands between a token and the next."""
    end, start = i64(tokens.spans[left, 1]), i64(tokens.spans[left + 1, 0])
    plain = start - end < 5
    for place in range(end, start):
        plain &= tokens.data[place] not in (_COMMA, _STOP, _SEMICOLON, _COLON)
    return bool(plain)


@inlined
def _is_cue(hints: Hints, tokens: Tokens, at: int, left: int, cues: int) -> bool:
    """Whether the token `at` is one of `cues`, and `left` adjoins the next token."""
    inside = 0 <= left < len(tokens.ids) - 1
    return bool(inside and hint_at(hints, tokens, at, CUES) & cues and _adjoins(tokens, left))


@inlined
def _precedes_cue(hints: Hints, tokens: Tokens, last: int, cues: int) -> bool:
    """After a name of some length, codes may stand between: "HCT116 p53-/- cells"."""
    short = tokens.spans[last, 1] - tokens.spans[last, 0] < 4
    for at in range(last + 1, min(last + 1 + _REACH, len(tokens.ids))):
        if _is_cue(hints, tokens, at, at - 1, cues):
            return True
        if short or traits_at(tokens, at) & KNOWN or not _adjoins(tokens, at - 1):
            break
    return False


@inlined
def _is_sure(row: Array, lexicon: Lexicon, hints: Hints, tokens: Tokens) -> bool:
    entry = row[ENTRY]
    flags, traits = hints.flags[entry], lexicon.forms[lexicon.offsets[entry], TRAITS]
    if not flags & PROPER:
        # A definition bears out a short form or a word, but "multiple sclerosis (MS)" no gene.
        one_word = lexicon.offsets[entry + 1] - lexicon.offsets[entry] == 1
        return bool(not flags & DOUBTED or (row[VIA] & BY_ABBREVIATION and (one_word or hints.cues[entry])))
    # An alias of letters alone may be anything in another case, "CsA", as may a name in lower case, "codon".
    loose = traits & ACRONYM and not flags & (OFFICIAL | FIRM)
    # So may a numbered alias, "try1", unless it is a size in kilodaltons, "p53".
    first = tokens.data[row[START]]
    plain = not flags & OFFICIAL and first >= _A and first != _P and traits & CAPITALS
    lowered = row[FIRST] == row[LAST] and (plain or traits_at(tokens, row[FIRST]) & LOWER_WORD)
    return not (flags & DOUBTED or ((loose or lowered) and not is_verbatim(row, lexicon)))


@inner
def keep_supported(
    rows: Array, concepts: Array, lexicon: Lexicon, hints: Hints, tokens: Tokens, attested: Array
) -> None:
    """Drop the doubted matches of the concepts that the document bears out in no way.

    A cue word after a list serves all of it: "A549, H460 and H1299 cells".
    """
    listed = i64(-2)
    for k in range(len(rows) - 1, -1, -1):
        entry, first, last = rows[k, ENTRY], rows[k, FIRST], rows[k, LAST]
        if rows[k, FATE] or entry == NO_ENTRY or lexicon.terms[entry, HIDDEN]:
            continue
        sure, cues = _is_sure(rows[k], lexicon, hints, tokens), i64(hints.cues[entry])
        if cues:
            joined = last + 2 == listed and traits_at(tokens, last + 1) & CONJUNCTION > 0
            joined |= last + 1 == listed and tokens.data[rows[k, END]] in (_COMMA, _SLASH)
            if joined or _precedes_cue(hints, tokens, last, cues):
                sure, listed = True, first
            sure |= first == listed or _is_cue(hints, tokens, first - 1, first - 1, cues)
        attested[concepts[k]] |= sure
    for k in range(len(rows)):
        if stands_with(rows, hints, k, NAMED) and not attested[concepts[k]]:
            rows[k, FATE] = UNCUED if hints.cues[rows[k, ENTRY]] else UNSUPPORTED
    for concept in concepts:
        attested[concept] = False


@inner
def drop_diseases(rows: Array, hints: Hints, tokens: Tokens, used: Array) -> None:
    """Many an alias of a gene is the acronym of its disease, as is "CF" after "cystic fibrosis (CF)"."""
    for step in range(3):
        for k in range(len(rows)):
            at = rows[k, FIRST]
            word = tokens.ids[at]
            if step == 2:
                used[word] = False
            elif not stands_with(rows, hints, k, ALIAS) or at != rows[k, LAST]:
                continue
            elif step and used[word]:
                rows[k, FATE] = A_DISEASE
            elif not step and at and opens_a_bracket(tokens.data, rows[k, START]):
                state = traits_at(tokens, at - 1) & (STATE | PROCESS) == STATE
                used[word] |= state or hint_at(hints, tokens, at - 1, CUES) & DISEASE > 0
            elif not step and at + 1 < len(tokens.ids):
                used[word] |= _is_cue(hints, tokens, at + 1, at, DISEASE)
