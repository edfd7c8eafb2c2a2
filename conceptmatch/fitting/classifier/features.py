"""What is known of each token, and the hashed features that the chains read.

Stored classifiers hold weights by these hashes, so a change here needs a new version of their format.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from conceptmatch.fitting.classifier.chain import BUCKETS
from conceptmatch.fitting.classifier.species import species_by_word
from conceptmatch.fitting.classifier.tables import MIX, find
from conceptmatch.grounding.index import Index
from conceptmatch.grounding.words import Phrases, hashes_of
from conceptmatch.kernels.compiled import inlined, kernel, u64
from conceptmatch.kernels.strings import Array

# What is known of a token. The first come from its spelling, the others from its text.
NORMAL, KEY, SPELLING, HEAD, TAIL, ENDING, SHAPE, USE, PLACE, NUMBER, SPECIES = range(11)
MATCH, NESTED, PAIRED, LONG_FORM, HEADING, CLAUSE, SENTENCE, NOTHING = range(11, 19)
# A feature joins up to three of these, each taken so many tokens away.
_FEATURES = (
    [],
    *([(column, 0)] for column in (SPELLING, HEAD, TAIL, ENDING, SHAPE, USE, PLACE)),
    *([(column, 0)] for column in (LONG_FORM, HEADING, CLAUSE, SENTENCE)),
    *([(column, step)] for column in (TAIL, SHAPE, PLACE) for step in (-1, 1)),
    *([(NORMAL, step)] for step in range(-2, 3)),
    *([(MATCH, step)] for step in range(-1, 2)),
    *([(column, step), (column, step + 1)] for column in (NORMAL, PAIRED) for step in (-1, 0)),
    [(NESTED, 0), (MATCH, 0)],
    [(NORMAL, 0), (HEADING, 0)],
    [(MATCH, 0), (SHAPE, 0)],
    [(MATCH, 0), (NORMAL, -1)],
    [(MATCH, 0), (NORMAL, 1)],
    [(MATCH, 1), (NORMAL, 0)],
    [(MATCH, -1), (NORMAL, 0)],
    [(MATCH, 1), (PLACE, 0), (PAIRED, 1)],
    [(MATCH, -1), (PLACE, 0), (PAIRED, 0)],
)
_PARTS = np.array([[*feature, *[(NOTHING, 0)] * 3][:3] for feature in _FEATURES])
# So many tokens' features stay in the processor's nearest cache while they are written.
_BLOCK = 128
_THIRD_REPEAT = re.compile(r"(.)(?=\1\1)")


class _Shapes(dict[int, str]):
    """For `str.translate`: "Pax6" has the shape "Aaa0"."""

    def __missing__(self, point: int) -> str:
        c = chr(point)
        return self.setdefault(
            point, "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c
        )


_SHAPES = _Shapes()


class Usage:
    """What a vocabulary's strings say of each word."""

    def __init__(self, index: Index) -> None:
        offsets, words = index.corpus.words
        offsets, self._numbers = np.unique(offsets), index.numbers
        uses, firsts, lasts = (
            np.bincount(some, minlength=len(index.numbers))
            for some in (words, words[offsets[:-1]], words[offsets[1:] - 1])
        )
        # How often a word is used, in bits, and how often first and last, in thirds.
        bits, firsts, lasts = np.frexp(uses)[1], 3 * firsts // uses, 3 * lasts // uses
        kinds, kind = np.unique(bits * 16 + firsts * 4 + lasts, return_inverse=True)
        named = [(str(k // 16), f"{k // 16 // 3} {k // 4 % 4} {k % 4}") for k in kinds.tolist()]
        self._kinds = np.stack([hashes_of(column) for column in zip(*named, ("", ""), strict=True)])
        self._kind = np.append(kind, len(named))
        numbers = words.astype(np.uint64) + np.uint64(1)
        self._pairs = np.unique(np.delete(numbers[:-1] * MIX + numbers[1:], offsets[1:-1] - 1))
        self.marks = self._described([chr(byte) for byte in range(128)], [[]] * 128)
        """The descriptions of the ASCII characters, as marks of punctuation."""

    def describe(self, words: list[str]) -> Array:
        """A row for each of the columns up to `SPECIES`, with a value for each word."""
        return self._described(words, Phrases.of(words).spelled())

    def _described(self, words: list[str], spelled: Sequence[list[str]]) -> Array:
        spelled = [parts or [word] for word, parts in zip(words, spelled, strict=True)]
        normal, lower = list(map(" ".join, spelled)), list(map(str.lower, words))
        keys = [w if w.isupper() and len(w) < 5 else own for w, own in zip(words, normal, strict=True)]
        ends = [own[:5] for own in normal], [w[-4:] for w in lower], [w[-2:] for w in lower]
        shapes = [_THIRD_REPEAT.sub("", word.translate(_SHAPES)) for word in words]
        numbers = np.array([self._numbers.get(parts[0], -1) for parts in spelled], np.int64)
        hashes = map(hashes_of, (normal, keys, words, *ends, shapes))
        counted = np.array([numbers + 1, [species_by_word().get(word, 0) for word in lower]], np.uint64)
        return np.vstack([*hashes, self._kinds[:, self._kind[numbers]], counted])

    def paired(self, numbers: Array) -> Array:
        """The tokens that follow the one before them in some string of the vocabulary."""
        both = np.flatnonzero((numbers[:-1] > 0) & (numbers[1:] > 0))
        return np.asarray(both[find(self._pairs, numbers[both] * MIX + numbers[both + 1]) >= 0] + 1)


@inlined
def _join(key: Any, column: Array, at: int) -> Any:
    """Beyond the column's ends, a token adds nothing."""
    return (key ^ key >> u64(29)) * MIX + (column[u64(at)] if u64(at) < u64(len(column)) else u64(0))


@kernel
def _hash(table: Array, bounds: Array, parts: Array, features: Array) -> None:
    for piece in range(len(bounds) - 1):
        first, stop = bounds[piece], bounds[piece + 1]
        for low in range(0, stop - first, _BLOCK):
            for feature in range(len(parts)):
                own = parts[feature]
                a, b, c = (
                    table[own[0, 0]][first:stop],
                    table[own[1, 0]][first:stop],
                    table[own[2, 0]][first:stop],
                )
                x, y, z = own[0, 1], own[1, 1], own[2, 1]
                for t in range(low, min(low + _BLOCK, stop - first)):
                    key = _join(_join(_join(u64(feature), a, t + x), b, t + y), c, t + z)
                    features[u64(first + t), u64(feature)] = (key * MIX >> u64(32)) % u64(BUCKETS - 1) + u64(
                        1
                    )


def hashed(table: Array, bounds: Array) -> Array:
    """The bucket of each feature for each token. Bucket 0 is left idle, and no feature crosses `bounds`."""
    features = np.empty((table.shape[1], len(_FEATURES)), np.int32)
    _hash(table, bounds, _PARTS, features)
    return features
