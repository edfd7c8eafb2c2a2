"""A text as the classifier sees it: tokens with hashed features, and the dictionary's matches."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from conceptmatch.annotations import Annotation
from conceptmatch.documents import Span
from conceptmatch.fitting.classifier import chain
from conceptmatch.grounding.context import Context
from conceptmatch.grounding.index import Index
from conceptmatch.grounding.words import hashes_of, words_of
from conceptmatch.kernels.strings import Array

# A long line that goes on in lower case was only wrapped.
LINE_END = r"\n(?:(?<![^\n]{40}\n)|(?![ \t]*[a-zß-ÿ]))"
_TOKENS = re.compile(rf"[^\W_](?:[^\W_]|[\u0300-\u036f\xad])*|\S|{LINE_END}").finditer
_REPEATS = re.compile(r"(.)\1+")
_MARKS = hashes_of(list("\n:.;,"))
_MOST_WORDS = 2**17
MIX = np.uint64(0x9E3779B97F4A7C15)

# What is known of a token. The first come from its spelling, the others from its text.
NORMAL, KEY, SPELLING, HEAD, TAIL, ENDING, SHAPE, USE, PLACE, NUMBER = range(10)
MATCH, NESTED, PAIRED, LONG_FORM, HEADING, CLAUSE, SENTENCE, NOTHING = range(10, 18)
# A feature joins these, each taken so many tokens away.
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
_COLUMNS, _STEPS = (
    np.array([[part[k] for part in [*feature, *[(NOTHING, 0)] * 3][:3]] for feature in _FEATURES])
    for k in (0, 1)
)
_REACH, _CHUNK = 2, 2**13


class Match(NamedTuple):
    """One reading of the dictionary's."""

    found: Annotation
    chosen: bool
    """Whether the dictionary alone would report it, as opposed to hiding it in a longer match."""
    cost: int
    via: int


class Page(NamedTuple):
    text: str
    starts: Array
    ends: Array
    features: Array
    sums: Array
    """Running sums of the tokens' keys, so that a string's key is the same in any order of its words."""
    headings: Array
    """Per token, the key of the word that heads its line, as in "Ears: small"; or 0."""
    matched: Array
    """Per token, whether the dictionary alone would report it."""
    matches: Sequence[Match]
    context: Context

    def span(self, first: int, stop: int) -> Span:
        return int(self.starts[first]), int(self.ends[stop - 1])

    def tokens(self, span: Span) -> Span:
        """The first token under a span, and one past the last."""
        return int(self.ends.searchsorted(span[0], "right")), int(self.starts.searchsorted(span[1]))

    def key(self, spans: Sequence[Span]) -> int:
        return (
            sum(int(self.sums[stop]) - int(self.sums[first]) for first, stop in map(self.tokens, spans))
            % 2**64
        )


class Reader:
    """Makes pages, with what a vocabulary's strings say of each word."""

    def __init__(self, index: Index) -> None:
        offsets, words = index.corpus.words
        offsets, self._numbers = np.unique(offsets), index.numbers
        self._uses, self._firsts, self._lasts = (
            np.bincount(some, minlength=len(index.numbers)).tolist()
            for some in (words, words[offsets[:-1]], words[offsets[1:] - 1])
        )
        pairs = (
            (words[:-1].astype(np.uint64) + np.uint64(1)) * MIX + words[1:].astype(np.uint64) + np.uint64(1)
        )
        self._pairs = np.unique(np.append(np.delete(pairs, offsets[1:-1] - 1), np.uint64(2**64 - 1)))
        self._known: dict[str, bytes] = {}

    def _describe(self, word: str) -> bytes:
        parts, lower = words_of(word) or [word], word.lower()
        normal, number = " ".join(parts), self._numbers.get(parts[0], -1)
        shape = "".join(
            "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word
        )
        use = place = ""
        if number >= 0:
            uses, firsts, lasts = self._uses[number], self._firsts[number], self._lasts[number]
            use = str(uses.bit_length())
            place = f"{uses.bit_length() // 3} {3 * firsts // uses} {3 * lasts // uses}"
        key = word if word.isupper() and len(word) < 5 else normal
        shape = _REPEATS.sub(r"\1\1", shape)
        hashes = hashes_of([normal, key, word, normal[:5], lower[-4:], lower[-2:], shape, use, place])
        return np.append(hashes, np.uint64(number + 1)).tobytes()

    def _words(self, words: list[str]) -> Array:
        if len(known := self._known) > _MOST_WORDS:
            known = self._known = {}
        known.update({word: self._describe(word) for word in set(words).difference(known)})
        return np.frombuffer(b"".join(map(known.__getitem__, words)), np.uint64).reshape(-1, MATCH)

    def read(self, text: str, matches: Sequence[Match]) -> Page:
        found = list(_TOKENS(text))
        words, context = [token[0] for token in found], Context(text)
        starts = np.fromiter(map(re.Match.start, found), np.int64, len(found))
        ends = starts + np.fromiter(map(len, words), np.int64, len(words))
        padded = np.zeros((len(words) + 2 * _REACH, NOTHING + 1), np.uint64)
        table = padded[_REACH:-_REACH]
        table[:, :MATCH] = self._words(words)
        for match in matches:
            kind = 5 * (match.found.scope == "learned") + 10 * (len(match.found.spans) > 1)
            for start, end in match.found.spans:
                run = slice(ends.searchsorted(start, "right"), starts.searchsorted(end))
                tags = table[run, MATCH if match.chosen else NESTED]
                tags[:], tags[:1], tags[-1:] = kind + 1, kind + 2, kind + 3 + (len(tags) == 1)
        pairs = table[:-1, NUMBER] * MIX + table[1:, NUMBER]
        table[1:, PAIRED] = self._pairs[self._pairs.searchsorted(pairs)] == pairs
        if definitions := context.definitions:
            short = [k for k, word in enumerate(words) if word in definitions]
            last_words = self._words([definitions[words[k]].split()[-1] for k in short])
            table[short, LONG_FORM] = last_words[:, NORMAL]
        _add_openings(table)
        sums, headings = np.append(np.uint64(0), table[:, KEY].cumsum()), table[:, HEADING].copy()
        return Page(
            text, starts, ends, _hashed(padded), sums, headings, table[:, MATCH] > 0, matches, context
        )


def _add_openings(table: Array) -> None:
    """Give each token the words that open its clause and its sentence, and its line's heading."""
    places, marks = np.arange(len(table)), table[:, SPELLING, None] == _MARKS

    def opening(ends: Array) -> Array:
        return np.maximum.accumulate(np.where(np.append(True, ends[:-1])[: len(ends)], places, 0))

    table[:, CLAUSE] = table[opening(marks.any(axis=1)), NORMAL]
    table[:, SENTENCE] = table[opening(marks[:, :-1].any(axis=1)), NORMAL]
    lines = opening(marks[:, 0])
    colons = np.maximum.accumulate(np.where(marks[:, 1] & (places - lines < 5), places, 0))
    table[:, HEADING] = table[colons - 1, NORMAL] * (colons > lines)


def _hashed(padded: Array) -> Array:
    """The bucket of each of `_FEATURES` for each token. Bucket 0 is left idle."""
    features = np.empty((len(padded) - 2 * _REACH, len(_FEATURES)), np.int32)
    for first in range(0, len(features), _CHUNK):
        rows = _REACH + np.arange(first, min(first + _CHUNK, len(features)))[:, None]
        joined = np.arange(len(_FEATURES), dtype=np.uint64)
        for steps, columns in zip(_STEPS.T, _COLUMNS.T, strict=True):
            joined = (joined ^ joined >> 29) * MIX + padded[rows + steps, columns]
        features[first : first + _CHUNK] = (joined * MIX >> 32) % (chain.BUCKETS - 1) + 1
    return features
