"""What the ontology and the gold say of each run of tokens, for the network that marks mentions.

In training, a document is told only what the other documents say. So the network learns how far to trust a
string that it has met, and what to make of one that it has not.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from conceptmatch.grounding.context import Context, context_of
from conceptmatch.grounding.entries import SCOPES, Entries
from conceptmatch.grounding.words import IDLE, Phrases, hashes_of, root_of, roots_of, words_of
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.runs import run_sums
from conceptmatch.neural.features import Words

# The most tokens of a mention.
WIDTH = 12
SIGNS = 12
# The two keys of a string, in how many documents it is a mention (each by its share of places), and in how
# many it stands. The string itself is not kept, since it may be no mention anywhere.
Memory = list[tuple[int, int, float, float]]


class Runs(NamedTuple):
    """The keys of the runs of tokens, by first token and then length. A run that has none has 0."""

    words: Array
    stems: Array
    tokens: Words
    """With abbreviations spelled out."""
    defined: Array


@lru_cache(2**16)
def _keys(token: str) -> tuple[int, int]:
    words = [word for word in words_of(token) if word not in IDLE or token.isupper()]
    return hashes_of(words).sum().item(), hashes_of([root_of(word) for word in words]).sum().item()


def runs_of(sentences: Sequence[Words], context: Context) -> Runs:
    """A key ignores order, punctuation and idle words, but a run cannot begin or end with those."""
    given = list(chain.from_iterable(sentences))
    tokens = [context.definitions.get(token, token) for token in given]
    keys = np.array([_keys(token) for token in tokens], np.uint64).reshape(-1, 2)
    totals = np.zeros((len(keys) + 1, 2), np.uint64)
    np.cumsum(keys, 0, out=totals[1:])
    lengths = list(map(len, sentences))
    firsts = np.arange(len(keys))[:, None]
    lasts = firsts + np.arange(WIDTH)
    whole = lasts < np.repeat(np.cumsum(lengths), lengths)[:, None]
    lasts = lasts.clip(max=len(keys) - 1)
    whole &= (keys[firsts, 0] > 0) & (keys[lasts, 0] > 0)
    found = (totals[lasts + 1] - totals[firsts]) * whole[..., None]
    return Runs(found[..., 0], found[..., 1], tokens, np.array(tokens, object) != np.array(given, object))


class KeyedSums(NamedTuple):
    """Numbers by key, with zeros for any other key."""

    keys: Array
    values: Array

    @classmethod
    def of(cls, keys: Array, values: Array) -> "KeyedSums":
        """The values of one key are added."""
        distinct, rows = np.unique(np.r_[np.uint64(0), keys], return_inverse=True)
        totals = np.zeros((len(distinct), values.shape[1]), np.float32)
        np.add.at(totals, rows[1:], values)
        totals[0] = 0
        return cls(distinct, totals)

    def at(self, keys: Array) -> Array:
        rows = np.searchsorted(self.keys, keys, "right") - 1
        found: Array = self.values[rows * (self.keys[rows] == keys)]
        return found


def _tables(memory: Memory) -> list[KeyedSums]:
    """By words, and by stems."""
    keys = np.array([row[:2] for row in memory], np.uint64).reshape(-1, 2)
    counts = np.array([row[2:] for row in memory]).reshape(-1, 2)
    return [KeyedSums.of(column, counts) for column in keys.T]


def by_keys(strings: Iterable[tuple[str, float, float]]) -> Memory:
    """The memory of a model of format 2, which has the strings."""
    return [(*_keys(text), right, seen) for text, right, seen in strings]


class Evidence:
    def __init__(self, entries: Entries, memory: Memory) -> None:
        own = np.flatnonzero(entries.scopes != SCOPES.index("example"))
        phrases = Phrases.of([entries.texts[entry] for entry in own.tolist()])
        stems = hashes_of(roots_of(phrases.words)) * ~phrases.idle
        exact = entries.scopes[own] <= SCOPES.index("exact")
        self._names = KeyedSums.of(phrases.keys(), np.column_stack([exact, ~exact]))
        self._stems = KeyedSums.of(run_sums(stems[phrases.numbers], phrases.offsets), np.ones((len(own), 1)))
        self._words = KeyedSums.of(stems, np.bincount(phrases.numbers)[:, None])
        self.memory, self._recalled = memory, _tables(memory)
        self._own: dict[str, list[KeyedSums]] = {}

    def learn(self, marked: Sequence[tuple[str, Words, Array]]) -> None:
        """Count the strings of sentences, each given with its document and with which runs are mentions."""
        documents = []
        for text, group in groupby(marked, lambda sentence: sentence[0]):
            _, sentences, parts = zip(*group, strict=True)
            documents.append((text, runs_of(sentences, Context(text)), np.concatenate(parts)))
        tagged = np.concatenate([runs.stems[marks] for _, runs, marks in documents])
        wanted = KeyedSums.of(
            np.r_[tagged, self._stems.keys], np.ones((len(tagged) + len(self._stems.keys), 1))
        )
        totals: dict[int, tuple[int, int, float, float]] = {}
        for text, runs, marks in documents:
            firsts, widths = np.nonzero(wanted.at(runs.stems)[..., 0])
            keys, places, rows = np.unique(runs.words[firsts, widths], return_index=True, return_inverse=True)
            shares = np.bincount(rows, marks[firsts, widths]) / np.bincount(rows)
            own: Memory = []
            for key, first, width, share in zip(
                *(column.tolist() for column in (keys, firsts[places], widths[places], shares)), strict=True
            ):
                words, stems = _keys(" ".join(runs.tokens[first : first + width + 1]))
                own.append((words, stems, share, 1))
                words, stems, right, seen = totals.get(key, (words, stems, 0, 0))
                totals[key] = words, stems, right + share, seen + 1
            self._own[text] = _tables(own)
        self.memory = list(totals.values())
        self._recalled = _tables(self.memory)

    def of(self, sentences: Sequence[Words], document: str) -> Array:
        """Per token and width, `SIGNS` numbers from 0 to 255."""
        runs = runs_of(sentences, context_of(document))
        named = self._stems.at(runs.stems)[..., 0] > 0
        signs = [*np.moveaxis(self._names.at(runs.words) > 0, 2, 0), named, runs.words > 0]
        counts = [table.at(keys) for table, keys in zip(self._recalled, runs[:2], strict=True)]
        for count, table, keys in zip(counts, self._own.pop(document, ()), runs[:2], strict=False):
            count -= table.at(keys)
        # A string that only this document tags would not be remembered without it.
        remembered, best = named | (counts[1][..., 0] > 1e-3), np.zeros(named.shape)
        for count in counts:
            right, seen = np.moveaxis(count.clip(0), 2, 0) * remembered
            signs += [(right + 0.4 * named) / (seen + 1), seen / (seen + 3)]
            best = np.maximum(best, signs[-2])
        around, within = np.zeros_like(best), np.zeros_like(best)
        for width in range(1, WIDTH):
            longer, shorter = np.maximum(best, around)[:, -width], np.maximum(best, within)[:, width - 1]
            around[:, -width - 1] = np.maximum(longer, np.r_[0, longer[:-1]])
            within[:, width] = np.maximum(shorter, np.r_[shorter[1:], 0])
        # How much the ontology uses the run's rarest word.
        uses = np.where(runs.stems[:, 0] > 0, self._words.at(runs.stems[:, 0])[:, 0], np.inf)
        windows = np.lib.stride_tricks.sliding_window_view(np.r_[uses, np.zeros(WIDTH - 1)], WIDTH)
        signs += [around, within, 1 - 5 / (5 + np.minimum.accumulate(windows, 1))]
        signs.append(runs.defined[:, None] & (np.arange(WIDTH) == 0))
        return np.stack([(sign * 255).astype(np.uint8) for sign in signs], 2)


def marks_of(size: int, mentions: Iterable[range]) -> Array:
    """Per token and width, whether that run is one of the mentions."""
    marks = np.zeros((size, WIDTH), bool)
    for tokens in mentions:
        if 0 < len(tokens) <= WIDTH:
            marks[tokens.start, len(tokens) - 1] = True
    return marks
