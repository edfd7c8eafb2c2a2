"""A text as the classifier sees it: tokens with hashed features, and the dictionary's matches."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from conceptmatch.annotations import Annotation
from conceptmatch.documents import Span
from conceptmatch.grounding.context import Context
from conceptmatch.grounding.index import Index
from conceptmatch.grounding.words import hashes_of, words_of
from conceptmatch.kernels.strings import Array
from conceptmatch.ranking import chain

_TOKENS = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f\xad])*|\S|\n").finditer
_REPEATS = re.compile(r"(.)\1+")
_MOST_WORDS = 2**17
MIX = np.uint64(0x9E3779B97F4A7C15)

# What is known of a token. The first come from its spelling, the others from its text.
NORMAL, KEY, SPELLING, HEAD, TAIL, ENDING, SHAPE, USE, PLACE, NUMBER = range(10)
MATCH, NESTED, PAIRED, LONG_FORM, HEADING = range(10, 15)
# A feature joins these, each taken so many tokens away.
_FEATURES = (
    [],
    *([(column, 0)] for column in (SPELLING, LONG_FORM, HEADING)),
    *([(column, step)] for column in (HEAD, TAIL, ENDING, SHAPE, USE, PLACE) for step in (0,)),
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
    np.array([[part[k] for part in [*feature, *[(HEADING + 1, 0)] * 3][:3]] for feature in _FEATURES])
    for k in (0, 1)
)
_REACH = 2


class Match(NamedTuple):
    """One reading of the dictionary's."""

    found: Annotation
    chosen: bool
    """Whether the dictionary alone would report it, as opposed to hiding it in a longer match."""
    cost: int
    via: int = 0


class Page(NamedTuple):
    text: str
    starts: Array
    ends: Array
    features: Array
    sums: Array
    """Running sums of the tokens' keys, so that a string's key is the same in any order of its words."""
    matches: Sequence[Match]
    context: Context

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
        padded = np.zeros((len(words) + 2 * _REACH, HEADING + 2), np.uint64)
        table = padded[_REACH:-_REACH]
        table[:, :MATCH] = self._words(words)
        page = Page(
            text, starts, ends, table, np.append(np.uint64(0), table[:, KEY].cumsum()), matches, context
        )

        for match in matches:
            kind = 5 * (match.found.scope == "learned") + 10 * (len(match.found.spans) > 1)
            for first, stop in map(page.tokens, match.found.spans):
                tags = table[first:stop, MATCH if match.chosen else NESTED]
                tags[:], tags[:1], tags[-1:] = kind + 1, kind + 2, kind + 3 + (stop == first + 1)
        pairs = table[:-1, NUMBER] * MIX + table[1:, NUMBER]
        table[1:, PAIRED] = self._pairs[self._pairs.searchsorted(pairs)] == pairs
        if definitions := context.definitions:
            short = [k for k, word in enumerate(words) if word in definitions]
            table[short, LONG_FORM] = self._words([definitions[words[k]].split()[-1] for k in short])[
                :, NORMAL
            ]
        # A line of a form or a note may open with what it is about, as in "Ears: small".
        for colon in (k for k, word in enumerate(words) if word == ":"):
            line = text.rfind("\n", max(starts[colon] - 30, 0), starts[colon]) + 1
            if colon and (line or starts[colon] < 30):
                end = text.find("\n", line, line + 1000)
                table[colon : starts.searchsorted(line + 1000 if end < 0 else end), HEADING] = table[
                    colon - 1, NORMAL
                ]

        rows, joined = (
            np.arange(_REACH, _REACH + len(words))[:, None],
            np.arange(len(_FEATURES), dtype=np.uint64),
        )
        for part in range(3):
            joined = (joined ^ joined >> np.uint64(29)) * MIX + padded[
                rows + _STEPS[:, part], _COLUMNS[:, part]
            ]
        buckets = (joined * MIX >> np.uint64(32)) % np.uint64(chain.BUCKETS - 1) + np.uint64(1)
        return page._replace(features=buckets.astype(np.int32))
