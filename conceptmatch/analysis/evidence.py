"""What a count rests on: the commonest words that were matched, and a sentence."""

from typing import Any

import numpy as np

from conceptmatch.analysis.mentions import Mentions
from conceptmatch.analysis.tallies import BLOCK, packed, runs, unpacked
from conceptmatch.kernels.strings import Array

_SHOWN = 3


class Evidence:
    def __init__(self, mentions: Mentions, targets: Any) -> None:
        """`targets` is a sparse matrix with a row for each wording."""
        self._mentions, self._targets = mentions, targets
        # Several concepts below a target may have the same words.
        self._texts, self._text_of = np.unique(np.array(mentions.words, object), return_inverse=True)
        self._range = -1, -1

    def _wordings(self, first: int, last: int) -> tuple[Array, Array, Array]:
        """Each group and wording, `packed`, with its first row and its count."""
        mentions, parts = self._mentions, []
        start, stop = np.searchsorted(mentions.groups, [first, last + 1])
        groups, bounds = mentions.groups[start:stop], mentions.bounds[start : stop + 1]
        for low, high in runs(bounds, BLOCK):
            owners = np.repeat(groups[low:high], np.diff(bounds[low : high + 1]))
            keys = packed(owners, mentions.wordings[bounds[low] : bounds[high]])
            keys, rows, counts = np.unique(keys, return_index=True, return_counts=True)
            parts.append((keys, rows + bounds[low], counts))
        keys, rows, counts = map(np.concatenate, zip(*parts, strict=True))
        keys, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        return keys, rows[firsts], np.bincount(places, counts)

    def _rank(self, first: int, last: int) -> None:
        """Rank the words of each target in a range of groups."""
        if self._range == (first, last):
            return
        self._range = first, last
        keys, rows, counts = self._wordings(first, last)
        groups, wordings = unpacked(keys)
        reached = self._targets[wordings].tocoo()
        self._keys, owners = np.unique(packed(groups[reached.row], reached.col), return_inverse=True)
        keys, firsts, places = np.unique(
            packed(owners, self._text_of[wordings[reached.row]]), return_index=True, return_inverse=True
        )
        counts, rows = np.bincount(places, counts[reached.row]).astype(np.int64), rows[reached.row[firsts]]
        owners, texts = unpacked(keys)
        order = np.lexsort((rows, -counts, owners))
        self._ranked = texts[order], counts[order], rows[order]
        self._bounds = np.searchsorted(owners, np.arange(len(self._keys) + 1))

    def _places(self, groups: Array, targets: Array) -> Array:
        self._rank(int(groups.min()), int(groups.max()))
        return np.asarray(np.searchsorted(self._keys, packed(groups, targets)))

    def words(self, groups: Array, targets: Array) -> Array:
        """For each target in its group, a cell such as "fever (12); pyrexia (2)"."""
        places, codes = np.unique(self._places(groups, targets), return_inverse=True)
        texts, counts, _ = self._ranked
        cells = np.full(len(places), "", object)
        for rank in range(_SHOWN):
            at = self._bounds[places] + rank
            there = np.flatnonzero(at < self._bounds[places + 1])
            shown = zip(self._texts[texts[at[there]]].tolist(), counts[at[there]].tolist(), strict=True)
            cells[there] += np.array([f"; {text} ({n})" if text else "" for text, n in shown], object)
        return np.asarray(np.array([cell[2:] for cell in cells.tolist()], object)[codes])

    def sentence(self, groups: Array, targets: Array) -> Array:
        """For each target in its group, a sentence that has its commonest words."""
        places = self._places(groups, targets)
        rows = self._ranked[2][self._bounds[places]]
        return self.sentences_at(rows, rows)

    def sentences_at(self, first: Array, second: Array) -> Array:
        """The sentence of each two rows; or if they have two, both."""
        numbers, texts = self._mentions.sentences, self._mentions.sentence_texts
        one, other = (
            texts.take(numbers[rows]) for rows in (np.minimum(first, second), np.maximum(first, second))
        )
        return np.array([a if a == b else f"{a} [...] {b}" for a, b in zip(one, other, strict=True)], object)
