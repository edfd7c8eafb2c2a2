"""Which species a document's genes are of."""

from conceptmatch.kernels.columns import END, ENTRY, START
from conceptmatch.kernels.compiled import i64, inlined, inner
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import (
    CONCEPT,
    FATE,
    FIRST,
    LAST,
    Lexicon,
    Tokens,
)
from conceptmatch.matching.fates import fate
from conceptmatch.matching.names.hints import (
    FIRM,
    OFFICIAL,
    OTHER_SPECIES,
    PROPER,
    SINGLE,
    SPECIES,
    Hints,
)
from conceptmatch.matching.names.rows import has_all, hint_at, is_verbatim, stands_with
from conceptmatch.matching.neighbours import traits_at
from conceptmatch.matching.select import run_end
from conceptmatch.text.bits import CAPITALS

UNSPOKEN = fate(43, "the document does not speak of its species")
OUTSPOKEN = fate(44, "a span gets one concept, and the document speaks more of a rival's species")
# What speaks of a species. Capitals say least, since any species' proteins have them.
_WORD, _CAPITALISED, _IN_CAPITALS = 4, 2, 1


@inner
def count_species(
    rows: Array, lexicon: Lexicon, hints: Hints, tokens: Tokens, first: int, stop: int, spoken: Array
) -> None:
    """By the words for them, and by the case of symbols: "Bmp4" is a mouse's, and "BMP4" a human's."""
    for species in range(len(spoken)):
        spoken[species] = 0
    for at in range(first, stop):
        bits = hint_at(hints, tokens, at, SPECIES)
        for k in range(len(hints.present) if bits else 0):
            spoken[hints.present[k]] += _WORD * (bits >> hints.present[k] & 1)
    for k in range(len(rows)):
        symbol = stands_with(rows, hints, k, OFFICIAL) and has_all(hints, rows[k, ENTRY], FIRM)
        if symbol and rows[k, FIRST] == rows[k, LAST] and is_verbatim(rows[k], lexicon):
            shouted = traits_at(tokens, rows[k, FIRST]) & CAPITALS
            spoken[hints.species[rows[k, ENTRY]]] += _IN_CAPITALS if shouted else _CAPITALISED
    spoken[0] = 0


@inlined
def meant(hints: Hints, entry: int, spoken: Array) -> int:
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
def keep_spoken(rows: Array, hints: Hints, spoken: Array) -> None:
    """Apart from the first species, one that the document never speaks of loses its genes' short aliases."""
    for k in range(len(rows)):
        short = stands_with(rows, hints, k, SINGLE if rows[k, END] - rows[k, START] < 5 else PROPER)
        if short and not hints.flags[rows[k, ENTRY]] & OFFICIAL:
            species = hints.species[rows[k, ENTRY]]
            if hints.present[0] < species < OTHER_SPECIES and not spoken[species]:
                rows[k, FATE] = UNSPOKEN


@inner
def take_species(rows: Array, concepts: Array, terms: Array, hints: Hints, spoken: Array) -> None:
    """A name that only another species' gene lists is read as the symbol of the gene that is meant."""
    low = i64(0)
    while low < len(rows):
        high, listed = run_end(rows, low, True), False
        for k in range(low, high):
            listed |= stands_with(rows, hints, k, SINGLE) and terms[rows[k, ENTRY], CONCEPT] == concepts[k]
        for k in range(low, high):
            if stands_with(rows, hints, k, SINGLE) and terms[rows[k, ENTRY], CONCEPT] != concepts[k]:
                if listed:
                    rows[k, FATE] = OUTSPOKEN
                else:
                    rows[k, ENTRY], listed = meant(hints, rows[k, ENTRY], spoken), True
        low = high
