"""The arrays that the search reads, made from the entries, and the search over them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from conceptmatch.grounding import search
from conceptmatch.grounding.kin import kinship, relatives
from conceptmatch.grounding.search import Corpus, Lexicon, Likes, Lists, Scratch, Spellings
from conceptmatch.grounding.words import RESIDUAL, Phrases, hashes_of, roots_of
from conceptmatch.kernels.compiled import group, offsets_of
from conceptmatch.kernels.strings import Array, encode
from conceptmatch.matching.runs import run_sums
from conceptmatch.text.languages import language
from conceptmatch.text.typos import Speller

_LIKES, _MOST_REMEMBERED = 16, 2**16
# How like the word that was meant a misspelt one is.
_MISSPELT = 0.9
_SHORTEST_MISSPELT = 5
# Words have lost their case here, so vowels tell them from acronyms: HNSCC is no misspelt HNPCC.
_IS_WORD = re.compile("[aeiouy].*[aeiouy]").search


def _trigrams(words: Sequence[str]) -> tuple[Array, Array, Array]:
    """The words' offsets and bytes, and the code of the trigram round each byte."""
    pool = np.frombuffer(encode(" ".join(["", *words, ""])), np.uint8).astype(np.int32)
    letters = np.flatnonzero(pool != ord(" "))
    offsets = offsets_of(np.diff(np.flatnonzero(pool == ord(" "))) - 1)
    return (
        offsets,
        pool[letters].astype(np.uint8),
        pool[letters - 1] << 16 | pool[letters] << 8 | pool[letters + 1],
    )


def _inverse(keys: Array, values: Array, size: int) -> Lists:
    offsets, order = group(keys, size)
    return Lists(offsets, values[order].astype(np.int32))


def _empty(rows: int, width: int) -> Likes:
    return Likes(np.full((rows, width), -1, np.int32), np.zeros((rows, width), np.float32))


class Index:
    """Entries, found by their words. `concepts` gives each entry's concept, in rising order."""

    def __init__(self, texts: Sequence[str], concepts: Array, priors: Array) -> None:
        self.phrases = phrases = Phrases.of(texts)
        size, numbers, owners, keys = len(phrases.words), phrases.numbers, phrases.owners, phrases.keys()
        self.numbers = {word: number for number, word in enumerate(phrases.words)}
        self._remembered: dict[str, list[tuple[int, float]]] = {}
        self._spare: list[tuple[Scratch, Array]] = []
        self.by_key = np.argsort(keys, kind="stable")
        self.keys = keys[self.by_key]

        total = int(concepts[-1]) + 1
        counts = np.bincount(
            np.unique(concepts[owners].astype(np.int64) * size + numbers) % size, minlength=size
        )
        related, relatedness, spare = kinship(phrases, keys, concepts, counts)
        weights = np.log1p(total / counts) * (1 - spare / 2) * ~phrases.idle
        weights[[self.numbers[word] for word in RESIDUAL & self.numbers.keys()]] /= 5
        self.unknown_weight = np.log1p(total)

        offsets, letters, codes = _trigrams(phrases.words)
        self.codes, trigrams = np.unique(codes, return_inverse=True)
        spellers = np.repeat(np.arange(size), np.diff(offsets))
        # The last trigram stands for all that no entry has.
        uses = np.bincount(trigrams, counts[spellers], len(self.codes) + 1)
        trigram_weights = np.log1p(total / (uses + 1)).astype(np.float32)
        roots = hashes_of(roots_of(phrases.words))
        useful = ~phrases.idle[spellers]
        self.lexicon = Lexicon(
            Spellings(offsets, letters, trigrams.astype(np.int32), roots, weights.astype(np.float32)),
            _inverse(trigrams[useful], spellers[useful], len(uses)),
            trigram_weights,
            related,
            relatedness,
        )

        squares = run_sums(trigram_weights[trigrams] ** 2, offsets) * ~phrases.idle
        heft = run_sums(weights[numbers], phrases.offsets) + 1e-6
        light = np.argsort(heft[owners], kind="stable")
        self.corpus = Corpus(
            Lists(phrases.offsets, numbers),
            _inverse(numbers[light], owners[light], size),
            heft.astype(np.float32),
            np.sqrt(run_sums(squares[numbers], phrases.offsets) + 1e-6).astype(np.float32),
            priors.astype(np.float32),
            concepts.astype(np.int32),
            offsets_of(np.bincount(concepts)),
        )

    def equals(self, phrases: Phrases) -> list[list[int]]:
        """For each string, the entries that have the same words."""
        keys = phrases.keys()
        firsts, lasts = np.searchsorted(self.keys, keys), np.searchsorted(self.keys, keys, "right")
        runs = zip(firsts.tolist(), lasts.tolist(), strict=True)
        return [self.by_key[first:last].tolist() if first < last else [] for first, last in runs]

    def _spellings(self, phrases: Phrases, known: Array) -> Spellings:
        offsets, letters, codes = _trigrams(phrases.words)
        places = np.searchsorted(self.codes, codes)
        trigrams = np.where(self.codes.take(places, mode="clip") == codes, places, len(self.codes))
        weights = np.where(known < 0, self.unknown_weight * ~phrases.idle, self.lexicon.words.weights[known])
        roots = hashes_of(roots_of(phrases.words))
        return Spellings(offsets, letters, trigrams.astype(np.int32), roots, weights.astype(np.float32))

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.numbers, (), language("en"), _SHORTEST_MISSPELT)

    def _evident(self, word: str) -> list[tuple[int, float]]:
        """The word itself or the one that was meant, and its relatives in English."""
        found = [(word, 1.0)] if word in self.numbers else []
        if not found and _IS_WORD(word) and (meant := self._speller.correct(word, word)):
            found = [(meant, _MISSPELT)]
        found += [pair for pair in relatives(word).items() if pair[0] in self.numbers]
        return [(self.numbers[other], similarity) for other, similarity in found[:_LIKES]]

    def _evident_likes(self, words: list[str]) -> Likes:
        if len(remembered := self._remembered) > _MOST_REMEMBERED:
            remembered = self._remembered = {}
        likes = _empty(len(words), _LIKES)
        for row, word in enumerate(words):
            if word not in remembered:
                remembered[word] = self._evident(word)
            for rank, like in enumerate(remembered[word]):
                likes.words[row, rank], likes.similarities[row, rank] = like
        return likes

    def _scratch(self) -> tuple[Scratch, Array]:
        """Room that no other thread is using."""
        with suppress(IndexError):
            return self._spare.pop()
        # One more word than there are, so that -1 has a place.
        words, entries = len(self.numbers) + 1, len(self.corpus.concepts)
        scratch = Scratch(
            np.zeros(len(self.lexicon.trigram_weights), np.float32),
            np.zeros(words, np.float32),
            np.zeros(words, np.int32),
            np.zeros(words, np.int32),
            np.zeros(entries, np.float32),
            np.zeros(entries, np.int32),
        )
        return scratch, np.empty(max(words, entries) + 1, np.int32)

    def search(self, phrases: Phrases, width: int, extra: Array, blend: Array) -> tuple[Array, Array, Array]:
        """Per string, `width` likely concepts and those of `extra`; their best entries; and their measures.

        A slot that holds no concept is -1.
        """
        lexicon, corpus, strings = self.lexicon, self.corpus, Lists(phrases.offsets, phrases.numbers)
        known = np.array([self.numbers.get(word, -1) for word in phrases.words], np.int32)
        asked, likes, found = (
            self._spellings(phrases, known),
            self._evident_likes(phrases.words),
            _empty(len(extra), width),
        )
        scratch, seen = self._scratch()
        search.find_likes(lexicon, asked, known, scratch.links, seen, likes)
        # A misspelt word says no more than the word that was meant.
        meant = (known < 0) & (likes.similarities[:, 0] > 0.8)
        asked.weights[meant] = lexicon.words.weights[likes.words[meant, 0]]
        search.shortlist(corpus, strings, asked.weights, likes, scratch, seen, found)
        extra = np.where((extra[:, :, None] == found.words[:, None]).any(2), -1, extra)
        concepts = np.hstack([found.words, extra], dtype=np.int32)
        best = np.zeros(concepts.shape, np.int32)
        measures = np.zeros((*concepts.shape, len(search.MEASURES)), np.float32)
        longest = int(np.diff(phrases.offsets).max(initial=1))
        chain, covered = np.empty((_LIKES * longest + 1, 3), np.int32), np.zeros((2, longest), np.float32)
        search.compare(
            lexicon, corpus, strings, asked, likes, concepts, blend, scratch, chain, covered, best, measures
        )
        self._spare.append((scratch, seen))
        return concepts, best, measures
