"""Measuring an ontology's terms."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from conceptmatch.entries.entries import empty_dictionary
from conceptmatch.entries.selection import select
from conceptmatch.ontology import Concept, Ontology
from conceptmatch.runtime import resources
from conceptmatch.settings.parameters import Settings
from conceptmatch.text import english

# A random sample this large puts every share within a percentage point.
_SAMPLE = 30_000
_WORDS = re.compile(r"[^\W_]+").findall
_PUNCTUATION = re.compile(r"[^\w\s]|_").search
_NUMERAL = re.compile(r"\d").search
# A short word with a capital and a digit or more capitals, as in Pax6 and SHH.
_SYMBOL = re.compile(r"(?=.{3,8}$)[A-Z](?:[A-Z]+|[a-z]*\d)[A-Za-z\d]*").fullmatch
_ATOMS = re.compile(r"[A-Z][a-z]*").findall


@dataclass(frozen=True)
class Characteristics:
    """Of the concepts that take part and are not obsolete. A pair is a mean and a standard deviation."""

    concepts: int
    measured: int
    """How many of the concepts the means and shares rest on."""
    characters: tuple[float, float]
    words: tuple[float, float]
    synonyms: tuple[float, float]
    with_punctuation: float
    with_numerals: float
    with_stop_words: float
    with_symbols: float
    """The share of concepts that have a symbol, such as Pax6, as a name or synonym."""
    with_loose_symbols: float
    """The share that have one among their broad, narrow or related synonyms."""
    english_words: float
    """The share of the words in names that are ordinary English."""
    last_word: tuple[str, float]
    """The commonest last word of longer names, and the share of all names that end in it."""
    stop_word_names: tuple[str, ...]
    """Names that are nothing but a stop word."""
    prefix: str
    namespace: str
    """The id prefix and the namespace that nine in ten concepts have; empty if there is none."""

    def described(self) -> dict[str, str]:
        """The figures as a reader sees them."""
        spreads = {
            "characters in a name": self.characters,
            "words in a name": self.words,
            "synonyms": self.synonyms,
        }
        shares = {
            "names with punctuation": self.with_punctuation,
            "names with numerals": self.with_numerals,
            "names with stop words": self.with_stop_words,
            "concepts with a symbol": self.with_symbols,
            "ordinary English words": self.english_words,
        }
        sampled = f" ({self.measured:,} measured)" if self.measured < self.concepts else ""
        return {
            "concepts": f"{self.concepts:,}{sampled}",
            **{name: f"{mean:.1f} ± {deviation:.1f}" for name, (mean, deviation) in spreads.items()},
            **{name: f"{share:.1%}" for name, share in shares.items()},
        }


def _is_symbol(text: str) -> bool:
    """A chemical formula has the same shape, but writers seldom use one in place of the name."""
    return bool(_SYMBOL(text)) and not resources.words("elements").issuperset(_ATOMS(text))


def _spread(values: Iterable[int]) -> tuple[float, float]:
    array = np.fromiter(values, float)
    return float(array.mean()), float(array.std())


def _commonest(values: Iterable[str], out_of: int) -> tuple[str, float]:
    value, count = max(Counter(values).items(), key=lambda item: item[1], default=("", 0))
    return value, count / out_of


def measure(ontology: Ontology, settings: Settings) -> Characteristics:
    concepts = [concept for concept in select(ontology, settings) if concept.name and not concept.obsolete]
    if not concepts:
        raise empty_dictionary(ontology)
    sample = concepts if len(concepts) <= _SAMPLE else random.Random(0).sample(concepts, _SAMPLE)
    words = [_WORDS(concept.name.lower()) for concept in sample]
    letters = [word for name in words for word in name if word.isalpha()]
    stop_words = resources.stop_words("pubmed")

    def share(test: Callable[[Concept], Any]) -> float:
        return sum(map(bool, map(test, sample))) / len(sample)

    def dominant(values: Iterable[str]) -> str:
        value, part = _commonest(values, len(sample))
        return value if part >= 0.9 else ""

    return Characteristics(
        concepts=len(concepts),
        measured=len(sample),
        characters=_spread(len(concept.name) for concept in sample),
        words=_spread(map(len, words)),
        synonyms=_spread(len(concept.synonyms) for concept in sample),
        with_punctuation=share(lambda c: _PUNCTUATION(c.name)),
        with_numerals=share(lambda c: _NUMERAL(c.name)),
        with_stop_words=sum(not stop_words.isdisjoint(name) for name in words) / len(sample),
        with_symbols=share(lambda c: _is_symbol(c.name) or any(_is_symbol(s.text) for s in c.synonyms)),
        with_loose_symbols=share(
            lambda c: any(s.scope != "exact" and _is_symbol(s.text) for s in c.synonyms)
        ),
        english_words=sum(map(english.known_words().__contains__, letters)) / max(len(letters), 1),
        last_word=_commonest((name[-1] for name in words if len(name) > 1), len(sample)),
        stop_word_names=tuple(
            sorted({c.name for c in concepts if len(c.name) > 2 and c.name.lower() in stop_words})
        ),
        prefix=dominant(concept.id.partition(":")[0] for concept in sample if ":" in concept.id),
        namespace=dominant(concept.namespace for concept in sample),
    )
