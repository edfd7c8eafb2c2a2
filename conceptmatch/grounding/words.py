"""Strings as runs of normal words, in which spelling, number and numerals make no difference."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import xxhash

from conceptmatch.kernels.compiled import offsets_of
from conceptmatch.kernels.strings import Array, encode
from conceptmatch.text.english import singular
from conceptmatch.text.folding import transliterate

# They say nothing of which concept is meant. "No", "without" and the A of "hepatitis A" do.
_IDLE = "an and are as at by for in is its nos of on or the their to unspecified with"
IDLE = frozenset(_IDLE.split())
_NUMERALS = {
    word: str(number)
    for words in (
        "i ii iii iv v vi vii viii ix - xi xii xiii xiv xv",
        "one two three four five six seven eight nine ten",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
    )
    for number, word in enumerate(words.split(), 1)
}
_TOKENS = re.compile(r"[^\W\d_]+|\d+(?:(?:st|nd|rd|th)\b)?|[+\n]").findall
_POSSESSIVE = re.compile(r"['’]s\b")
_BRITISH = re.compile(r"[ao](?=e[b-df-hj-np-ru-z]..|e[st]...|ea)|(?<=..o)u(?=r(?:al|ed|less)?$)")
_ENDING = re.compile(
    r"(?<=....)(?:at(?:ion|ed|ing|ive|e)|[eo](?:sis|tic)|iti[cs]|i?(?:al|ous|an)(?:ly)?|ic(?:al)?|i(?:ty|sm|on|ng|ve|a)"
    r"|e?ness|ment|en(?:cy|ce|t)|ened|ening|u?lar|ary?|e[dr]|ly|i?u[ms]|[aeiy])$"
)


@lru_cache(2**16)
def normal(token: str) -> str:
    if token[0].isdigit():
        return token.rstrip("stndrh")
    if token in _NUMERALS:
        return _NUMERALS[token]
    word = singular(token)
    return _BRITISH.sub("", word) if len(word) > 5 else word


@lru_cache(2**16)
def stem(word: str) -> str:
    """What "dystrophy" and "dystrophic" share."""
    base = _ENDING.sub("", word, count=1)
    return base[:-1] if base[-2:-1] == base[-1] and len(base) > 3 and base.isalpha() else base


def folded(text: str) -> str:
    """Text in lower case, without accents, and with Greek letters spelled out."""
    if not text.isascii():
        text = re.sub(r"[^\x00-\x7f]+", lambda run: transliterate(run[0]), re.sub("([Α-ω])", r" \1 ", text))
    return text.casefold()


def _tokens(text: str) -> list[str]:
    return _TOKENS(_POSSESSIVE.sub("", folded(text)))


def words_of(text: str) -> list[str]:
    return [normal(token) for token in _tokens(text.replace("\n", " "))]


def hashes_of(words: Sequence[str]) -> Array:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(encode, words)), np.uint64, len(words))


def sums(values: Array, offsets: Array) -> Array:
    """The sum of each run of values."""
    totals = np.zeros(len(values) + 1, np.uint64 if values.dtype == np.uint64 else np.float64)
    np.cumsum(values, out=totals[1:], dtype=totals.dtype)
    return np.diff(totals[offsets])


class Phrases(NamedTuple):
    """Many strings, each as a run of numbered words."""

    words: list[str]
    numbers: Array
    offsets: Array

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Phrases":
        tokens = _tokens("".join([text.replace("\n", " ") + "\n" for text in texts]))
        words = {"\n": -1}
        known = {token: words.setdefault(normal(token), len(words) - 1) for token in dict.fromkeys(tokens)}
        numbers = np.fromiter(map(known.__getitem__, tokens), np.int32, len(tokens))
        ends = numbers < 0
        return cls(list(words)[1:], numbers[~ends], offsets_of(np.diff(ends.nonzero()[0], prepend=-1) - 1))

    def spelled(self) -> list[list[str]]:
        words = list(map(self.words.__getitem__, self.numbers.tolist()))
        return [words[start:end] for start, end in pairwise(self.offsets.tolist())]

    @property
    def idle(self) -> Array:
        return np.array([word in IDLE for word in self.words], bool)

    @property
    def owners(self) -> Array:
        """The string that each of `numbers` stands in."""
        return np.repeat(np.arange(len(self.offsets) - 1, dtype=np.int32), np.diff(self.offsets))

    def keys(self) -> Array:
        """Equal for strings of the same words in any order. Idle words count only where there is no other."""
        hashes = hashes_of(self.words)
        telling = sums((hashes * ~self.idle)[self.numbers], self.offsets)
        return np.where(telling, telling, sums(hashes[self.numbers], self.offsets))
