"""Weighing each document's candidates: which it bears out, and which of several it means."""

from typing import NamedTuple

import numpy as np

from conceptmatch.kernels.columns import COST, ENTRY, START
from conceptmatch.kernels.compiled import i64, inlined, inner, kernel, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import (
    CONCEPT,
    FATE,
    NO_ENTRY,
    RANK,
    TIER,
    TRAITS,
    Lexicon,
    Tokens,
)
from conceptmatch.matching.fates import fate
from conceptmatch.matching.names.hints import (
    FAME_OF_COST,
    FIRM,
    OBSCURE,
    OFFICIAL,
    OTHER_SPECIES,
    PROPER,
    SINGLE,
    Hints,
)
from conceptmatch.matching.names.rows import has_all, is_verbatim, stands_with
from conceptmatch.matching.names.species import OUTSPOKEN, count_species, keep_spoken, meant, take_species
from conceptmatch.matching.names.support import drop_diseases, keep_supported
from conceptmatch.matching.select import OUTBID, run_end
from conceptmatch.text.bits import LOWER_WORD

UNNAMED = fate(45, "a span gets one concept, and the document has another name for a rival")
OUTRANKED = fate(46, "a span gets one concept, and a rival is closer to it or better known")
OTHER_GENUS = fate(48, "the document uses this initial for another genus")
_BY_SPECIES, _BY_NAMES, _BY_STANDING = range(3)
_LOSSES = OUTSPOKEN, UNNAMED, OUTRANKED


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


@inner
def _keep_best_tier(rows: Array, hints: Hints) -> None:
    """Of the rivals for each span, keep what was learned, or else what the document defines."""
    low = i64(0)
    while low < len(rows):
        high, best, firm = run_end(rows, low, True), i64(2**62), False
        for k in range(low, high):
            firm |= stands_with(rows, hints, k, FIRM)
        for k in range(low, high):
            if firm and rows[k, ENTRY] == NO_ENTRY:
                rows[k, FATE] = OUTBID
            best = best if rows[k, FATE] else min(best, rows[k, COST] // TIER)
        for k in range(low, high):
            if not rows[k, FATE] and rows[k, COST] // TIER > best:
                rows[k, FATE] = OUTBID
        low = high


@inlined
def _merit(row: Array, concept: int, lexicon: Lexicon, hints: Hints, evidence: Evidence, by: int) -> int:
    entry = row[ENTRY]
    if by == _BY_SPECIES:
        return i64(evidence.spoken[hints.species[meant(hints, entry, evidence.spoken)]])
    if by == _BY_NAMES:
        own = has_all(hints, entry, OFFICIAL | PROPER) and is_verbatim(row, lexicon)
        return i64(2 * (own or evidence.attested[concept]) + evidence.used[hints.heads[entry]])
    # An ordinary word is as good in the plural: "mice" are what "mouse" is.
    ordinary = lexicon.forms[lexicon.offsets[entry], TRAITS] & LOWER_WORD
    cost = (lexicon.terms[entry, RANK] if ordinary else row[COST]) % TIER
    return i64(hints.fame[entry] - FAME_OF_COST * cost)


@inner
def _keep_one(rows: Array, concepts: Array, lexicon: Lexicon, hints: Hints, evidence: Evidence) -> None:
    """Of the concepts on each span, keep one: by species, by the document's other names, then by standing."""
    for k in range(len(rows)):
        # An official symbol that is read as its long form still says which gene that is.
        if rows[k, FATE] == OUTBID and rows[k, ENTRY] != NO_ENTRY:
            evidence.attested[concepts[k]] |= has_all(hints, rows[k, ENTRY], OFFICIAL | FIRM)
    for by in range(3):
        low = i64(0)
        while low < len(rows):
            high, best, concept, several = run_end(rows, low, True), i64(-(2**62)), i64(-1), False
            for k in range(low, high):
                if stands_with(rows, hints, k, SINGLE):
                    merit = _merit(rows[k], concepts[k], lexicon, hints, evidence, by)
                    if merit > best:
                        best, concept, several = merit, concepts[k], False
                    several |= merit == best and concepts[k] != concept
            for k in range(low, high):
                if not stands_with(rows, hints, k, SINGLE) or concepts[k] == concept:
                    continue
                if by == _BY_STANDING or _merit(rows[k], concepts[k], lexicon, hints, evidence, by) < best:
                    rows[k, FATE] = _LOSSES[by]
            if by == _BY_SPECIES and concept >= 0 and not several:
                evidence.attested[concept] = True
            low = high
    for concept in concepts:
        evidence.attested[concept] = False


@inlined
def _abbreviates_genus(rows: Array, lexicon: Lexicon, hints: Hints) -> bool:
    found = False
    for k in range(len(rows)):
        if stands_with(rows, hints, k, SINGLE) and hints.heads[rows[k, ENTRY]]:
            found |= lexicon.offsets[rows[k, ENTRY] + 1] - lexicon.offsets[rows[k, ENTRY]] > 1
    return found


@inner
def _drop_other_genera(rows: Array, hints: Hints, data: Array, used: Array) -> None:
    """In a paper on Conus, a "C. symmetricus" that the vocabulary lacks is no Chiloplacus."""
    taken = i64(0)
    for k in range(len(rows)):
        if stands_with(rows, hints, k, PROPER) and used[hints.heads[rows[k, ENTRY]]]:
            taken |= i64(1) << i64(data[rows[k, START]] & 31)
    for k in range(len(rows)):
        if stands_with(rows, hints, k, OBSCURE) and not used[hints.heads[rows[k, ENTRY]]]:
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
            count_species(own, lexicon, hints, tokens, start, end, spoken)
            keep_spoken(own, hints, spoken)
        for k in range(len(own)):
            concepts[k] = lexicon.terms[meant(hints, max(own[k, ENTRY], 0), spoken), CONCEPT]
        drop_diseases(own, hints, tokens, evidence.used)
        keep_supported(own, concepts, lexicon, hints, tokens, evidence.attested)
        marked = end if _abbreviates_genus(own, lexicon, hints) else start
        _mark(tokens, start, marked, evidence.used, True)
        _drop_other_genera(own, hints, tokens.data, evidence.used)
        _keep_one(own, concepts, lexicon, hints, evidence)
        _mark(tokens, start, marked, evidence.used, False)
        if len(hints.orthologs):
            take_species(own, concepts, lexicon.terms, hints, spoken)
