"""What one document says of its candidates: which it bears out, and which of several it means."""

from typing import NamedTuple

import numpy as np

from conceptmatch.kernels.columns import BY_ABBREVIATION, COST, END, ENTRY, START, VIA
from conceptmatch.kernels.compiled import i64, inlined, inner, kernel, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import (
    CONCEPT,
    FATE,
    FIRST,
    HIDDEN,
    LAST,
    NO_ENTRY,
    RANK,
    TIER,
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
    FAME_OF_COST,
    FIRM,
    NAMED,
    OBSCURE,
    OFFICIAL,
    OTHER_SPECIES,
    PROPER,
    SINGLE,
    SPECIES,
    Hints,
)
from conceptmatch.matching.neighbours import traits_at
from conceptmatch.matching.select import OUTBID, UNSUPPORTED, run_end
from conceptmatch.text.abbreviations import opens_a_bracket
from conceptmatch.text.bits import ACRONYM, CAPITALS, CONJUNCTION, KNOWN, LOWER_WORD, PROCESS, STATE

UNCUED = fate(42, "it needs a cue word beside one of its mentions, or another name of its concept")
UNSPOKEN = fate(43, "the document does not speak of its species")
OUTSPOKEN = fate(44, "a span gets one concept, and the document speaks more of a rival's species")
UNNAMED = fate(45, "a span gets one concept, and the document has another name for a rival")
OUTRANKED = fate(
    46, "a span gets one concept, and a rival has this as its name, is closer or is better known"
)
OTHER_GENUS = fate(48, "the document uses this initial for another genus")
A_DISEASE = fate(47, "it is an alias, and the document uses it for a disease")
_COMMA, _SLASH, _STOP, _SEMICOLON, _COLON = b",/.;:"
_BY_SPECIES, _BY_NAMES, _BY_STANDING = range(3)
# What speaks of a species. Capitals say least, since any species' proteins have them.
_WORD, _CAPITALISED, _IN_CAPITALS = 4, 2, 1
# How many tokens after a name its cue may be.
_REACH = 3


class Evidence(NamedTuple):
    """One thread's working memory, for what the document in hand has."""

    attested: Array
    """Per concept."""
    used: Array
    """Per token id."""
    spoken: Array
    """Per species, how many words speak of it."""

    @classmethod
    def of(cls, attested: Array, vocabulary_size: int) -> "Evidence":
        return cls(attested, np.zeros(vocabulary_size, bool), np.zeros(OTHER_SPECIES + 1, np.int64))


@inlined
def _has(rows: Array, hints: Hints, k: int, flag: int) -> bool:
    """Whether a row stands, and its entry has a flag."""
    return bool(not rows[k, FATE] and rows[k, ENTRY] != NO_ENTRY and hints.flags[rows[k, ENTRY]] & flag)


@inlined
def _hint(hints: Hints, tokens: Tokens, at: int, column: int) -> int:
    word = tokens.ids[u64(at)]
    return i64(hints.words[u64(word), column]) if word < len(hints.words) else 0


@inner
def _keep_best_tier(rows: Array, hints: Hints) -> None:
    """Of the rivals for each span, keep what was learned, or else what the document defines."""
    low = i64(0)
    while low < len(rows):
        high, best, firm = run_end(rows, low, True), i64(2**62), False
        for k in range(low, high):
            firm |= _has(rows, hints, k, FIRM)
        for k in range(low, high):
            if firm and rows[k, ENTRY] == NO_ENTRY:
                rows[k, FATE] = OUTBID
            best = best if rows[k, FATE] else min(best, rows[k, COST] // TIER)
        for k in range(low, high):
            if not rows[k, FATE] and rows[k, COST] // TIER > best:
                rows[k, FATE] = OUTBID
        low = high


@inlined
def _is_verbatim(row: Array, lexicon: Lexicon) -> bool:
    return bool(row[COST] % TIER == lexicon.terms[row[ENTRY], RANK] % TIER)


@inner
def _count_species(
    rows: Array, lexicon: Lexicon, hints: Hints, tokens: Tokens, first: int, stop: int, spoken: Array
) -> None:
    """By the words for them, and by the case of symbols: "Bmp4" is a mouse's, and "BMP4" a human's."""
    for species in range(len(spoken)):
        spoken[species] = 0
    for at in range(first, stop):
        bits = _hint(hints, tokens, at, SPECIES)
        for k in range(len(hints.present) if bits else 0):
            spoken[hints.present[k]] += _WORD * (bits >> hints.present[k] & 1)
    for k in range(len(rows)):
        symbol = (
            _has(rows, hints, k, OFFICIAL) and _has(rows, hints, k, FIRM) and rows[k, FIRST] == rows[k, LAST]
        )
        if symbol and _is_verbatim(rows[k], lexicon):
            shouted = traits_at(tokens, rows[k, FIRST]) & CAPITALS
            spoken[hints.species[rows[k, ENTRY]]] += _IN_CAPITALS if shouted else _CAPITALISED
    spoken[0] = 0


@inlined
def _meant(hints: Hints, entry: int, spoken: Array) -> int:
    """The entry or, if the document speaks more of another species, that one's gene of the same symbol."""
    best, first = entry, i64(hints.orthologs[entry]) if len(hints.orthologs) else -1
    other = first
    while other >= 0:
        mine, theirs = i64(hints.species[best]), i64(hints.species[other])
        if (spoken[theirs], -theirs) > (spoken[mine], -mine):
            best = other
        other = i64(hints.orthologs[other])
        other = -1 if other == first else other
    return best


@inner
def _keep_spoken(rows: Array, hints: Hints, spoken: Array) -> None:
    """Apart from the first species, one that the document never speaks of loses its genes' short aliases."""
    for k in range(len(rows)):
        short = _has(rows, hints, k, SINGLE if rows[k, END] - rows[k, START] < 5 else PROPER)
        if short and not hints.flags[rows[k, ENTRY]] & OFFICIAL:
            species = hints.species[rows[k, ENTRY]]
            if hints.present[0] < species < OTHER_SPECIES and not spoken[species]:
                rows[k, FATE] = UNSPOKEN


@inner
def _drop_diseases(rows: Array, hints: Hints, tokens: Tokens, used: Array) -> None:
    """Many an alias of a gene is the acronym of its disease, as is "CF" after "cystic fibrosis (CF)"."""
    for step in range(3):
        for k in range(len(rows)):
            at = rows[k, FIRST]
            word = tokens.ids[at]
            if step == 2:
                used[word] = False
            elif not _has(rows, hints, k, ALIAS) or at != rows[k, LAST]:
                continue
            elif step and used[word]:
                rows[k, FATE] = A_DISEASE
            elif not step and at and opens_a_bracket(tokens.data, rows[k, START]):
                state = traits_at(tokens, at - 1) & (STATE | PROCESS) == STATE
                used[word] |= state or _hint(hints, tokens, at - 1, CUES) & DISEASE > 0
            elif not step and at + 1 < len(tokens.ids):
                used[word] |= _is_cue(hints, tokens, at + 1, at, DISEASE)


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
    return bool(inside and _hint(hints, tokens, at, CUES) & cues and _adjoins(tokens, left))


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
        return bool(not flags & DOUBTED or row[VIA] & BY_ABBREVIATION)
    # An alias of letters alone may be anything in another case, "CsA", as may a name in lower case, "codon".
    loose = traits & ACRONYM and not flags & (OFFICIAL | FIRM)
    lowered = row[FIRST] == row[LAST] and traits_at(tokens, row[FIRST]) & LOWER_WORD
    return not (flags & DOUBTED or ((loose or lowered) and not _is_verbatim(row, lexicon)))


@inner
def _keep_supported(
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
        if _has(rows, hints, k, NAMED) and not attested[concepts[k]]:
            rows[k, FATE] = UNCUED if hints.cues[rows[k, ENTRY]] else UNSUPPORTED
    for concept in concepts:
        attested[concept] = False


@inlined
def _merit(row: Array, concept: int, lexicon: Lexicon, hints: Hints, evidence: Evidence, by: int) -> int:
    entry = row[ENTRY]
    if by == _BY_SPECIES:
        return i64(evidence.spoken[hints.species[_meant(hints, entry, evidence.spoken)]])
    if by == _BY_NAMES:
        own = hints.flags[entry] & (OFFICIAL | PROPER) == OFFICIAL | PROPER and _is_verbatim(row, lexicon)
        return i64(2 * (own or evidence.attested[concept]) + evidence.used[hints.heads[entry]])
    # An ordinary word is as good in the plural: "mice" are what "mouse" is.
    ordinary = lexicon.forms[lexicon.offsets[entry], TRAITS] & LOWER_WORD
    cost = (lexicon.terms[entry, RANK] if ordinary else row[COST]) % TIER
    return i64(hints.fame[entry] - FAME_OF_COST * cost)


@inner
def _keep_one(rows: Array, concepts: Array, lexicon: Lexicon, hints: Hints, evidence: Evidence) -> None:
    """Of the concepts on each span, keep one: by species, by the document's other names, then by standing."""
    for by in range(3):
        low = i64(0)
        while low < len(rows):
            high, best, concept, several = run_end(rows, low, True), i64(-(2**62)), i64(-1), False
            for k in range(low, high):
                if _has(rows, hints, k, SINGLE):
                    merit = _merit(rows[k], concepts[k], lexicon, hints, evidence, by)
                    if merit > best:
                        best, concept, several = merit, concepts[k], False
                    several |= merit == best and concepts[k] != concept
            for k in range(low, high):
                if not _has(rows, hints, k, SINGLE) or concepts[k] == concept:
                    continue
                if by == _BY_STANDING or _merit(rows[k], concepts[k], lexicon, hints, evidence, by) < best:
                    rows[k, FATE] = OUTSPOKEN + by
            if by == _BY_SPECIES and concept >= 0 and not several:
                evidence.attested[concept] = True
            low = high
    for concept in concepts:
        evidence.attested[concept] = False


@inner
def _take_species(rows: Array, concepts: Array, terms: Array, hints: Hints, spoken: Array) -> None:
    """A name that only another species' gene lists is read as the symbol of the gene that is meant."""
    low = i64(0)
    while low < len(rows):
        high, listed = run_end(rows, low, True), False
        for k in range(low, high):
            listed |= _has(rows, hints, k, SINGLE) and terms[rows[k, ENTRY], CONCEPT] == concepts[k]
        for k in range(low, high):
            if _has(rows, hints, k, SINGLE) and terms[rows[k, ENTRY], CONCEPT] != concepts[k]:
                if listed:
                    rows[k, FATE] = OUTSPOKEN
                else:
                    rows[k, ENTRY], listed = _meant(hints, rows[k, ENTRY], spoken), True
        low = high


@inlined
def _abbreviates_genus(rows: Array, lexicon: Lexicon, hints: Hints) -> bool:
    found = False
    for k in range(len(rows)):
        if _has(rows, hints, k, SINGLE) and hints.heads[rows[k, ENTRY]]:
            found |= lexicon.offsets[rows[k, ENTRY] + 1] - lexicon.offsets[rows[k, ENTRY]] > 1
    return found


@inner
def _drop_other_genera(rows: Array, hints: Hints, data: Array, used: Array) -> None:
    """In a paper on Conus, a "C. symmetricus" that the vocabulary lacks is no Chiloplacus."""
    taken = i64(0)
    for k in range(len(rows)):
        if _has(rows, hints, k, PROPER) and used[hints.heads[rows[k, ENTRY]]]:
            taken |= i64(1) << i64(data[rows[k, START]] & 31)
    for k in range(len(rows)):
        if _has(rows, hints, k, OBSCURE) and not used[hints.heads[rows[k, ENTRY]]]:
            rows[k, FATE] = OTHER_GENUS * (taken >> i64(data[rows[k, START]] & 31) & 1)


@inlined
def _mark(tokens: Tokens, first: int, stop: int, used: Array, mark: bool) -> None:
    for at in range(first, stop):
        used[u64(tokens.ids[u64(at)])] = mark
    used[0] = False


@kernel
def weigh(
    rows: Array,
    lexicon: Lexicon,
    hints: Hints,
    tokens: Tokens,
    documents: Array,
    evidence: Evidence,
    room: Array,
) -> None:
    """Write the fates of the candidates, which are in order, by what each one's document says.

    `room` takes the concept that each stands for: its own, or the same gene of another species.
    """
    _keep_best_tier(rows, hints)
    stop = end = i64(0)
    for document in range(1, len(documents)):
        first, start = stop, end
        while stop < len(rows) and rows[stop, START] < documents[document]:
            stop += 1
        while end < len(tokens.ids) and tokens.spans[u64(end), 0] < documents[document]:
            end += 1
        own = rows[first:stop]
        concepts, spoken = room[first:stop], evidence.spoken
        if len(hints.orthologs):
            _count_species(own, lexicon, hints, tokens, start, end, spoken)
            _keep_spoken(own, hints, spoken)
        for k in range(len(own)):
            concepts[k] = lexicon.terms[_meant(hints, max(own[k, ENTRY], 0), spoken), CONCEPT]
        _drop_diseases(own, hints, tokens, evidence.used)
        _keep_supported(own, concepts, lexicon, hints, tokens, evidence.attested)
        marked = end if _abbreviates_genus(own, lexicon, hints) else start
        _mark(tokens, start, marked, evidence.used, True)
        _drop_other_genera(own, hints, tokens.data, evidence.used)
        _keep_one(own, concepts, lexicon, hints, evidence)
        _mark(tokens, start, marked, evidence.used, False)
        if len(hints.orthologs):
            _take_species(own, concepts, lexicon.terms, hints, spoken)
