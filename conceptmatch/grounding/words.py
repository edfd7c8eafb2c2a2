"""Strings as runs of normal words, in which spelling, number and numerals make no difference."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np
import xxhash

from conceptmatch.grounding.notation import in_words
from conceptmatch.kernels.compiled import offsets_of
from conceptmatch.kernels.strings import Array, encode
from conceptmatch.matching.runs import row_of_token, run_sums
from conceptmatch.text.normalise import Normaliser
from conceptmatch.text.tokens import tokenize

# They say nothing of which concept is meant. "No", "without" and the A of "hepatitis A" do.
_IDLE = "an and are as at by for in is its nos of on or the their to unspecified with"
IDLE = frozenset(_IDLE.split())
# What a classification adds to a name, for the cases that have no better code.
RESIDUAL = frozenset(("other", "specified", "certain"))
# Lookup cannot take these for numbers or signs everywhere, but the words of a label can be taken so.
_SAME = {"i": "1", "v": "5", "pos": "positive", "neg": "negative"} | {
    word: str(number)
    for words in (
        "one two three four five six seven eight nine ten",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
    )
    for number, word in enumerate(words.split(), 1)
}
_NORMALISER = Normaliser("unicode", "per_entry", "plural", spelling_variants=True)
# A token's numbers and Greek letters are words of their own: "CD4" is "CD 4", and "TGFβ" is "TGF beta".
_PARTS = re.compile(r"\d+|[Α-ω]|[^\dΑ-ω]+").findall
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th)", re.IGNORECASE).fullmatch
_CHUNK, _MOST_REMEMBERED = 2**14, 2**16
_REMEMBERED: dict[str, list[str]] = {}


def _parts(token: str) -> list[str]:
    if token.isascii() and token.isalpha():
        return [token]
    return [ordinal[1]] if (ordinal := _ORDINAL(token)) else _PARTS(token)


def _normal(tokens: list[str]) -> list[list[str]]:
    """Each token's words."""
    parts = list(map(_parts, tokens))
    words = (_SAME.get(word, word) for word in _NORMALISER(list(chain.from_iterable(parts))))
    # A normal form may have parts too, or be empty.
    return [[part for word in islice(words, len(own)) for part in _PARTS(word)] for own in parts]


def _tokens(texts: Sequence[str]) -> tuple[list[str], Array]:
    """The tokens of all the texts, and how many each has."""
    lines = in_words("".join([text.replace("\n", " ") + "\n" for text in texts]))
    spans = tokenize(lines)
    ends = np.cumsum([len(line) + 1 for line in lines.split("\n")[:-1]])
    tokens = [lines[start:end] for start, end in zip(*spans.T.tolist(), strict=True)]
    return tokens, np.diff(np.searchsorted(spans[:, 0], ends), prepend=0)


def _words_of_tokens(tokens: list[str]) -> list[list[str]]:
    """`_normal`, which remembers the latest. Threads share what it remembers."""
    if len(_REMEMBERED) > _MOST_REMEMBERED:
        _REMEMBERED.clear()
    found = {token: _REMEMBERED.get(token) for token in tokens}
    new = [token for token, words in found.items() if words is None]
    fresh = dict(zip(new, _normal(new), strict=True)) if new else {}
    _REMEMBERED.update(fresh)
    return [fresh[token] if (words := found[token]) is None else words for token in tokens]


def words_of(text: str) -> list[str]:
    tokens = [text] if text.isalpha() and text.isascii() and text.islower() else _tokens([text])[0]
    return list(chain.from_iterable(_words_of_tokens(tokens)))


def roots_of(words: list[str]) -> list[str]:
    """What "dystrophy" and "dystrophic" share."""
    return _NORMALISER.roots(words)


@lru_cache(2**16)
def root_of(word: str) -> str:
    return roots_of([word])[0]


def hashes_of(words: Sequence[str]) -> Array:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(encode, words)), np.uint64, len(words))


class Phrases(NamedTuple):
    """Many strings, each as a run of numbered words."""

    words: list[str]
    numbers: Array
    offsets: Array

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Phrases":
        words: dict[str, int] = {}
        known: dict[str, list[int]] = {}
        numbers, lengths = [np.empty(0, np.int32)], [np.empty(0, np.int64)]
        for at in range(0, len(texts), _CHUNK):
            tokens, counts = _tokens(texts[at : at + _CHUNK])
            new = [token for token in dict.fromkeys(tokens) if token not in known]
            for token, own in zip(new, _words_of_tokens(new), strict=True):
                known[token] = [words.setdefault(word, len(words)) for word in own]
            runs = list(map(known.__getitem__, tokens))
            numbers.append(np.fromiter(chain.from_iterable(runs), np.int32))
            sizes = np.fromiter(map(len, runs), np.int64, len(runs))
            lengths.append(np.diff(offsets_of(sizes)[offsets_of(counts)]))
        return cls(list(words), np.concatenate(numbers), offsets_of(np.concatenate(lengths)))

    def words_at(self, row: int) -> list[str]:
        return [self.words[n] for n in self.numbers[self.offsets[row] : self.offsets[row + 1]].tolist()]

    def spelled(self) -> list[list[str]]:
        words = list(map(self.words.__getitem__, self.numbers.tolist()))
        return [words[start:end] for start, end in pairwise(self.offsets.tolist())]

    @property
    def idle(self) -> Array:
        return np.array([word in IDLE for word in self.words], bool)

    @property
    def owners(self) -> Array:
        """The string that each of `numbers` stands in."""
        return row_of_token(self.offsets)

    def keys(self) -> Array:
        """Equal for strings of the same words in any order. Idle words count only where there is no other."""
        hashes = hashes_of(self.words)
        telling = run_sums((hashes * ~self.idle)[self.numbers], self.offsets)
        return np.where(telling, telling, run_sums(hashes[self.numbers], self.offsets))
