"""Counts per document, on integer arrays."""

from collections.abc import Sequence

import numpy as np

from conceptmatch.assertions.detector import Detector, affirmed
from conceptmatch.documents import Document
from conceptmatch.evaluation.lists import is_listed
from conceptmatch.kernels.columns import END, ENTRY, GAP_END, GAP_START, START
from conceptmatch.kernels.compiled import kernel, offsets_of
from conceptmatch.kernels.strings import Array
from conceptmatch.labels import Labels


def text_starts(texts: Sequence[str]) -> Array:
    """Where each text starts, and the last one ends, when they are joined with a line feed after each."""
    return offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)


@kernel
def _count(matches: Array, codes: Array, gold: Array, concepts: Array, starts: Array, counts: Array) -> None:
    """Add up true and false positives. Both tables are ordered by start, and neither has duplicates."""
    document = low = 0
    for row in range(len(matches)):
        start = matches[row, START]
        while start >= starts[document + 1]:
            document += 1
        while gold[low, START] < start:
            low += 1
        k, wrong = low, 1
        while wrong and gold[k, START] == start:
            same = concepts[gold[k, ENTRY]] == codes[matches[row, ENTRY], 0]
            for column in END, GAP_START, GAP_END:
                same &= gold[k, column] == matches[row, column]
            k, wrong = k + 1, 1 - same
        counts[document, wrong] += 1


class Gold:
    """The gold of some documents, at the offsets of their joined texts."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._starts = text_starts([document.text for document in documents])
        self._totals = np.array([len(set(document.mentions)) for document in documents], np.int64)
        numbers: dict[str, int] = {}
        rows = []
        for document, shift in zip(documents, self._starts.tolist(), strict=False):
            for id, spans in set(document.mentions):
                if len(spans) <= 2:  # No match has more fragments, so the rest are always missed.
                    gap = (spans[0][1] + shift, spans[1][0] + shift) if len(spans) == 2 else (0, 0)
                    rows.append(
                        (
                            spans[0][0] + shift,
                            spans[-1][1] + shift,
                            numbers.setdefault(id, len(numbers)),
                            *gap,
                        )
                    )
        self._ids = list(numbers)
        self._rows = np.array([*sorted(rows), (2**62, 0, 0, 0, 0)], np.int64)

    def concepts(self, labels: Labels) -> Array:
        """The number that `labels` gives each gold id, or -1."""
        numbers = {id: number for number, id in enumerate(labels.ids.tolist())}
        return np.array([numbers.get(id, -1) for id in self._ids], np.int64)

    def count(self, matches: Array, labels: Labels, concepts: Array) -> Array:
        """Per document: true positives, false positives and false negatives."""
        counts = np.zeros((len(self._totals), 3), np.int64)
        _count(matches, labels.codes, self._rows, concepts, self._starts, counts)
        counts[:, 2] = self._totals - counts[:, 0]
        return counts


class ListedGold:
    """Gold with no offsets, against which each document's affirmed ids count once."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._texts = [document.text for document in documents]
        self._starts = text_starts(self._texts)
        self._ids = [{mention.id for mention in document.mentions} for document in documents]

    def concepts(self, labels: Labels) -> Array:
        """A key for each document's gold ids that `labels` has."""
        numbers = {id: number for number, id in enumerate(labels.ids.tolist())}
        keys = [
            k * len(numbers) + numbers[id] for k, ids in enumerate(self._ids) for id in ids if id in numbers
        ]
        return np.array(keys, np.int64)

    def count(self, matches: Array, labels: Labels, concepts: Array) -> Array:
        documents, size = np.searchsorted(self._starts, matches[:, START], "right") - 1, len(self._ids)
        spans = matches[:, START : END + 1] - self._starts[documents, None]
        bounds = np.searchsorted(documents, np.arange(size + 1)).tolist()
        kept = affirmed(Detector.of(True).codes(self._texts, spans, bounds))
        keys = np.unique((documents * labels.ids.size + labels.codes[matches[:, ENTRY], 0])[kept])
        found, right = (
            np.bincount(k // labels.ids.size, minlength=size) for k in (keys, np.intersect1d(keys, concepts))
        )
        return np.stack([right, found - right, np.array(list(map(len, self._ids))) - right], axis=1)


def counter_of(documents: Sequence[Document]) -> Gold | ListedGold:
    return ListedGold(documents) if is_listed(documents) else Gold(documents)
