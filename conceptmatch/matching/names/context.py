"""What one document says of its candidates: which it bears out, and which of several it means."""

from typing import NamedTuple

import numpy as np

from conceptmatch.kernels.columns import BY_ABBREVIATION, COST, END, ENTRY, START, VIA
from conceptmatch.kernels.compiled import i64, inlined, inner, kernel, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import (
    CONCEPT,
    DEFINED,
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
    CUES,
    DOUBTED,
    FAME_OF_COST,
    FIRM,
    NAMED,
    OFFICIAL,
    OTHER_SPECIES,
    PROPER,
    SINGLE,
    SPECIES,
    Hints,
)
from conceptmatch.matching.neighbours import traits_at
from conceptmatch.matching.select import OUTBID, UNSUPPORTED, forget, run_end
from conceptmatch.text.bits import ACRONYM, CONJUNCTION, LOWER_WORD

UNCUED = fate(42, "it needs a cue word beside one of its mentions, or another name of its concept")
UNSPOKEN = fate(43, "the document does not speak of its species")
OUTSPOKEN = fate(44, "a span gets one concept, and the document speaks more of a rival's species")
UNNAMED = fate(45, "a span gets one concept, and the document has another name for a rival")
OBSCURE = fate(46, "a span gets one concept, and a rival has this as its name, is closer or is better known")
_COMMA, _SLASH, _STOP, _SEMICOLON, _COLON = b",/.;:"
_BY_SPECIES, _BY_NAMES, _BY_STANDING = range(3)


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


@inlined
def _species_bit(rows: Array, hints: Hints, k: int) -> int:
    """All bits, if the row's concept is of no one species."""
    species = hints.species[rows[k, ENTRY]] if rows[k, ENTRY] != NO_ENTRY else 0
    return i64(1) << i64(species) if species else i64(-1)


@inner
def _keep_best_tier(rows: Array, hints: Hints) -> None:
    """Of the rivals for each span, keep what was learned, or else what the document defines."""
    low = i64(0)
    while low < len(rows):
        high, best, firm, defined = run_end(rows, low, True), i64(2**62), False, i64(0)
        for k in range(low, high):
            firm |= _has(rows, hints, k, FIRM)
        for k in range(low, high):
            if firm and rows[k, ENTRY] == NO_ENTRY:
                rows[k, FATE] = OUTBID
            if not rows[k, FATE]:
                best = min(best, rows[k, COST] // TIER)
                defined |= _species_bit(rows, hints, k) * (rows[k, COST] // TIER == DEFINED)
        for k in range(low, high):
            # A definition says which gene is meant, but not of which species.
            same = best < DEFINED or _species_bit(rows, hints, k) & defined
            if same and not rows[k, FATE] and rows[k, COST] // TIER > best:
                rows[k, FATE] = OUTBID
        low = high


@inner
def _keep_spoken(rows: Array, hints: Hints, tokens: Tokens, first: int, stop: int, spoken: Array) -> None:
    """Apart from the first species, one that the document never speaks of keeps only its genes' own names."""
    for species in range(len(spoken)):
        spoken[species] = 0
    for at in range(first, stop):
        bits = _hint(hints, tokens, at, SPECIES)
        for k in range(len(hints.present) if bits else 0):
            spoken[hints.present[k]] += bits >> hints.present[k] & 1
    for k in range(len(rows)):
        if _has(rows, hints, k, SINGLE) and not hints.flags[rows[k, ENTRY]] & OFFICIAL:
            species = hints.species[rows[k, ENTRY]]
            if hints.present[0] < species < OTHER_SPECIES and not spoken[species]:
                rows[k, FATE] = UNSPOKEN


@inlined
def _is_cue(hints: Hints, tokens: Tokens, at: int, left: int, cues: int) -> bool:
    """Whether the token `at` is one of `cues`, with no stop or comma between `left` and the next token."""
    if left < 0 or left + 1 == len(tokens.ids) or not _hint(hints, tokens, at, CUES) & cues:
        return False
    end, start = i64(tokens.spans[left, 1]), i64(tokens.spans[left + 1, 0])
    plain = start - end < 5
    for place in range(end, start):
        plain &= tokens.data[place] not in (_COMMA, _STOP, _SEMICOLON, _COLON)
    return bool(plain)


@inlined
def _is_sure(row: Array, lexicon: Lexicon, hints: Hints) -> bool:
    entry = row[ENTRY]
    flags, traits = hints.flags[entry], lexicon.forms[lexicon.offsets[entry], TRAITS]
    if not flags & PROPER:
        return bool(not flags & DOUBTED or row[VIA] & BY_ABBREVIATION)
    # An alias of letters alone may be anything in another case: "Indo", "CsA".
    recased = row[COST] % TIER > lexicon.terms[entry, RANK] % TIER
    return not (flags & DOUBTED or (recased and traits & ACRONYM and not flags & (OFFICIAL | FIRM)))


@inner
def _keep_supported(rows: Array, lexicon: Lexicon, hints: Hints, tokens: Tokens, attested: Array) -> None:
    """Drop the doubted matches of the concepts that the document bears out in no way.

    A cue word after a list serves all of it: "A549, H460 and H1299 cells".
    """
    terms, listed = lexicon.terms, i64(-2)
    for k in range(len(rows) - 1, -1, -1):
        entry, first, last = rows[k, ENTRY], rows[k, FIRST], rows[k, LAST]
        if rows[k, FATE] or entry == NO_ENTRY or terms[entry, HIDDEN]:
            continue
        sure, cues = _is_sure(rows[k], lexicon, hints), i64(hints.cues[entry])
        if cues:
            joined = last + 2 == listed and traits_at(tokens, last + 1) & CONJUNCTION > 0
            joined |= last + 1 == listed and tokens.data[rows[k, END]] in (_COMMA, _SLASH)
            if joined or _is_cue(hints, tokens, last + 1, last, cues):
                sure, listed = True, first
            sure |= first == listed or _is_cue(hints, tokens, first - 1, first - 1, cues)
        attested[terms[entry, CONCEPT]] |= sure
    for k in range(len(rows)):
        if _has(rows, hints, k, NAMED) and not attested[terms[rows[k, ENTRY], CONCEPT]]:
            rows[k, FATE] = UNCUED if hints.cues[rows[k, ENTRY]] else UNSUPPORTED
    forget(rows, terms, attested)


@inlined
def _merit(row: Array, lexicon: Lexicon, hints: Hints, evidence: Evidence, by: int) -> int:
    entry, terms = row[ENTRY], lexicon.terms
    if by == _BY_SPECIES:
        return i64(evidence.spoken[hints.species[entry]])
    if by == _BY_NAMES:
        named = 2 * evidence.attested[terms[entry, CONCEPT]] + evidence.used[hints.heads[entry]]
        return i64(named - 4 * (row[COST] // TIER))
    # An ordinary word is as good in the plural: "mice" are what "mouse" is.
    ordinary = lexicon.forms[lexicon.offsets[entry], TRAITS] & LOWER_WORD
    cost = (terms[entry, RANK] if ordinary else row[COST]) % TIER
    return i64(hints.fame[entry] - FAME_OF_COST * cost)


@inner
def _keep_one(rows: Array, lexicon: Lexicon, hints: Hints, evidence: Evidence) -> None:
    """Of the concepts on each span, keep one: by species, by the document's other names, then by standing."""
    terms = lexicon.terms
    for by in range(3):
        low = i64(0)
        while low < len(rows):
            high, best, concept, several = run_end(rows, low, True), i64(-(2**62)), i64(-1), False
            for k in range(low, high):
                if _has(rows, hints, k, SINGLE):
                    merit = _merit(rows[k], lexicon, hints, evidence, by)
                    own = i64(terms[rows[k, ENTRY], CONCEPT])
                    if merit > best:
                        best, concept, several = merit, own, False
                    several |= merit == best and own != concept
            for k in range(low, high):
                rival = _has(rows, hints, k, SINGLE) and terms[rows[k, ENTRY], CONCEPT] != concept
                if rival and (by == _BY_STANDING or _merit(rows[k], lexicon, hints, evidence, by) < best):
                    rows[k, FATE] = OUTSPOKEN + by
            if by == _BY_SPECIES and concept >= 0 and not several:
                evidence.attested[concept] = True
            low = high
    forget(rows, terms, evidence.attested)


@inlined
def _abbreviates_genus(rows: Array, lexicon: Lexicon, hints: Hints) -> bool:
    found = False
    for k in range(len(rows)):
        if _has(rows, hints, k, SINGLE) and hints.heads[rows[k, ENTRY]]:
            found |= lexicon.offsets[rows[k, ENTRY] + 1] - lexicon.offsets[rows[k, ENTRY]] > 1
    return found


@inlined
def _mark(tokens: Tokens, first: int, stop: int, used: Array, mark: bool) -> None:
    for at in range(first, stop):
        used[u64(tokens.ids[u64(at)])] = mark
    used[0] = False


@kernel
def weigh(
    rows: Array, lexicon: Lexicon, hints: Hints, tokens: Tokens, documents: Array, evidence: Evidence
) -> None:
    """Write the fates of the candidates, which are in order, by what each one's document says."""
    _keep_best_tier(rows, hints)
    stop = end = i64(0)
    for document in range(1, len(documents)):
        first, start = stop, end
        while stop < len(rows) and rows[stop, START] < documents[document]:
            stop += 1
        while end < len(tokens.ids) and tokens.spans[u64(end), 0] < documents[document]:
            end += 1
        own = rows[first:stop]
        if len(hints.present):
            _keep_spoken(own, hints, tokens, start, end, evidence.spoken)
        _keep_supported(own, lexicon, hints, tokens, evidence.attested)
        marked = end if _abbreviates_genus(own, lexicon, hints) else start
        _mark(tokens, start, marked, evidence.used, True)
        _keep_one(own, lexicon, hints, evidence)
        _mark(tokens, start, marked, evidence.used, False)
