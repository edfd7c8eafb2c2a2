"""Texts laid end to end, with white space at the edges that a `Text` marks, and the way back."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from conceptmatch.documents import Document, Mention, Text
from conceptmatch.kernels.columns import END, GAP_END, GAP_START, START
from conceptmatch.kernels.strings import Array

_BLOCK = "\n\n"
# The full stop keeps a word of one text from being the context of a match in the next.
_BETWEEN = "\n\n.\n\n"


def has_edges(text: str) -> bool:
    return isinstance(text, Text) and bool(text.blocks or text.marks)


def _without_marks(text: Text) -> str:
    pieces = [text[start:end] for start, end in pairwise([0, *text.marks, len(text)])]
    pieces[1::2] = [" " * len(mark) for mark in pieces[1::2]]
    return "".join(pieces)


class Layout:
    """`text` is what a system reads in place of `texts`. Offsets are in code points."""

    def __init__(self, texts: Sequence[str]) -> None:
        parts: list[str] = []  # Each piece of a text, and then what is put after it.
        owns: list[int] = []
        firsts = []
        for text in texts:
            firsts.append(len(owns))
            start = 0
            if isinstance(text, Text):
                blocks, text = text.blocks, _without_marks(text) if text.marks else text
                for edge in blocks:
                    parts += text[start:edge], _BLOCK
                    owns.append(start)
                    start = edge
            parts += text[start:] if start else text, _BETWEEN
            owns.append(start)
        self.text = "".join(parts[:-1])
        ends = np.cumsum(np.fromiter(map(len, parts), np.int64, len(parts)))
        self._starts, self._owns = np.append(0, ends[1:-1:2]), np.array(owns, np.int64)
        self.documents = np.append(self._starts[firsts], len(self.text))
        """Where each text starts, and the last one ends."""

    def place(self, spans: Array) -> Array:
        """Spans of the only text, as spans of the layout."""
        shifts = self._starts - self._owns
        starts = spans[:, 0] + shifts[np.searchsorted(self._owns, spans[:, 0], "right") - 1]
        ends = spans[:, 1] + shifts[np.maximum(np.searchsorted(self._owns, spans[:, 1]) - 1, 0)]
        return np.stack([starts, np.maximum(starts, ends)], axis=1)

    def restore(self, matches: Array) -> list[Array]:
        """Each text's matches, at its own offsets. `matches` are ordered by start, and are changed."""
        bounds = np.searchsorted(matches[:, START], self.documents).tolist()
        shifts, gapped = self._starts - self._owns, np.flatnonzero(matches[:, GAP_START])
        for rows, start, end in (slice(None), START, END), (gapped, GAP_END, GAP_START):
            matches[rows, start] -= shifts[np.searchsorted(self._starts, matches[rows, start], "right") - 1]
            matches[rows, end] -= shifts[np.searchsorted(self._starts, matches[rows, end]) - 1]
        return [matches[low:high] for low, high in pairwise(bounds)]


def laid_out(document: Document) -> Document:
    """Gold as systems read it, with its edges written out, for code that learns from it or only counts."""
    if not has_edges(document.text):
        return document
    layout = Layout([document.text])
    mentions = (Mention.of(id, layout.place(np.array(spans)).tolist()) for id, spans in document.mentions)
    return replace(document, text=layout.text, mentions=tuple(mentions), sections=())
