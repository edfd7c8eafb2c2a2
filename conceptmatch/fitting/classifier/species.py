"""Which organisms a text speaks of. Little else tells a gene from its namesake in another species."""

from functools import cache

import numpy as np

from conceptmatch.kernels.compiled import i64, kernel
from conceptmatch.kernels.strings import Array
from conceptmatch.runtime import resources

# Each of these is given for the candidate's own species, and then for the others. `SPOKEN` counts the words
# of the piece for it, or for the rival with most. The others count the tokens to the nearest such word.
SPOKEN, BEFORE, AFTER = 0, 2, 4
_FAR = 1000


@cache
def species_by_word() -> dict[str, int]:
    """Species are numbered as the lookup's hints have them: by their line in the word list, from 1."""
    lines = list(enumerate(resources.rows("species-words"), 1))
    return {word.lower(): line for line, row in reversed(lines) for word in row[1:]}


@kernel
def _survey(places: Array, named: Array, asked: Array, counts: Array, out: Array) -> None:
    for row in range(len(asked)):
        token, own, first, stop = asked[row, 0], asked[row, 1], asked[row, 2], asked[row, 3]
        for k in range(first, stop):
            other, away = i64(named[k] != own), places[k] - token
            counts[named[k]] += 1
            out[SPOKEN + other, row] = max(out[SPOKEN + other, row], counts[named[k]])
            side = other + (AFTER if away > 0 else BEFORE)
            out[side, row] = min(out[side, row], abs(away))
        for k in range(first, stop):
            counts[named[k]] = 0


def spoken(words: Array, bounds: Array, tokens: Array, pieces: Array, species: Array) -> Array:
    """A row per measure, for candidates at these tokens. `words` has the species of each token, or 0.

    A concept of no one species counts as human.
    """
    places = np.flatnonzero(words)
    edges = places.searchsorted(bounds)
    asked = np.column_stack([tokens, np.maximum(species, 1), edges[pieces], edges[pieces + 1]])
    out = np.full((AFTER + 2, len(asked)), _FAR)
    out[:BEFORE] = 0
    _survey(places, words[places], asked, np.zeros(2**8, np.int64), out)
    return out
