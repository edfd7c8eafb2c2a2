"""The annotations gained and lost between two settings, compared as arrays."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from conceptmatch.annotations import Annotations
from conceptmatch.assertions.detector import Detector
from conceptmatch.documents import Document, Mention, covered_text
from conceptmatch.evaluation.lists import is_listed
from conceptmatch.kernels.columns import END, ENTRY, GAP_END, GAP_START, START
from conceptmatch.kernels.strings import Array

# A key is a document's number, a concept's, the start, the end, and the two ends of the gap. Against
# gold with no offsets, the last four are 0.
_KEY = np.dtype((np.void, 6 * 8))


class Group(NamedTuple):
    """Some annotations: how many, and the commonest text with its concept's id and its count."""

    size: int
    text: str = ""
    id: str = ""
    times: int = 0


class Change(NamedTuple):
    groups: dict[str, Group]
    """The right and the wrong annotations that were gained and lost."""
    keys: set[bytes]
    """All of them, so that two changes can be compared."""


class Comparer:
    """Compares other results on some documents with one fixed result."""

    def __init__(self, documents: Sequence[Document], fixed: Sequence[Annotations]) -> None:
        self._documents, self._listed = documents, is_listed(documents)
        self._numbers: dict[str, int] = {}
        gold = [
            (n, self._number(m.id), *_place(m))
            for n, document in enumerate(documents)
            for m in document.mentions
            if len(m.spans) <= 2
        ]
        self._gold = _as_keys(np.array(gold, np.int64))
        self._fixed = self._keys(fixed)

    def _number(self, id: str) -> int:
        return self._numbers.setdefault(id, len(self._numbers))

    def _keys(self, results: Sequence[Annotations]) -> set[bytes]:
        if self._listed:
            marked = enumerate(Detector.of(True).mark(list(results)))
            rows = [
                (n, self._number(a.id), 0, 0, 0, 0)
                for n, found in marked
                for a in found
                if a.assertion and a.assertion.affirmed
            ]
            return _as_keys(np.array(rows, np.int64))
        tables = []
        for n, found in enumerate(results):
            matches, labels = found._matches, found._labels
            concepts, places = np.unique(labels.codes[matches[:, ENTRY], 0], return_inverse=True)
            numbers = np.array([self._number(id) for id in labels.ids.take(concepts)], np.int64)
            spans = matches[:, [START, END, GAP_START, GAP_END]]
            tables.append(np.column_stack([np.full(len(matches), n), numbers[places], spans]))
        return _as_keys(np.concatenate(tables))

    def _group(self, keys: set[bytes]) -> Group:
        ids = list(self._numbers)
        counts = Counter(
            (
                covered_text(
                    self._documents[n].text, [(start, gap), (resume, end)] if gap else [(start, end)]
                ),
                ids[concept],
            )
            for n, concept, start, end, gap, resume in np.frombuffer(b"".join(keys), np.int64)
            .reshape(-1, 6)
            .tolist()
        )
        (text, id), times = min(counts.items(), key=lambda item: (-item[1], item[0]), default=(("", ""), 0))
        return Group(len(keys), text, id, times)

    def change(self, results: Sequence[Annotations]) -> Change:
        keys = self._keys(results)
        gained, lost = keys - self._fixed, self._fixed - keys
        parts = {
            "right gained": gained & self._gold,
            "right lost": lost & self._gold,
            "wrong gained": gained - self._gold,
            "wrong lost": lost - self._gold,
        }
        return Change({title: self._group(part) for title, part in parts.items()}, gained | lost)


def _place(mention: Mention) -> tuple[int, ...]:
    spans = mention.spans or ((0, 0),)
    return spans[0][0], spans[-1][1], *((spans[0][1], spans[1][0]) if spans[1:] else (0, 0))


def _as_keys(table: Array) -> set[bytes]:
    keys: Array = np.ascontiguousarray(table, np.int64).reshape(-1, 6).view(_KEY)
    return set(keys.ravel().tolist())
