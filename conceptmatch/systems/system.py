"""The protocol that every system satisfies, and the checks and batches that they share."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, Protocol, runtime_checkable

import numpy as np

from conceptmatch.annotations import Annotations
from conceptmatch.documents import Span
from conceptmatch.errors import ConceptMatchError
from conceptmatch.kernels.layout import Layout, has_edges
from conceptmatch.kernels.strings import Array
from conceptmatch.runtime import limits
from conceptmatch.runtime.threads import on_threads

# A batch of texts is large enough to outweigh the calls of the kernels, and fits the processor's cache.
_BATCH_CHARS, _COST_OF_A_TEXT = 2**18, 64


@runtime_checkable
class System(Protocol):
    """Text in, annotations out. Every dictionary and tagger satisfies this."""

    def annotate(self, text: str, sentences: Iterable[Span] | None = None) -> Annotations:
        """Annotate one text. With `sentences`, only those spans are read, each as one sentence."""

    def annotate_many(self, texts: Iterable[str], jobs: int = 1) -> Iterator[Annotations]:
        """One result per text, lazily and in order, on `jobs` threads (-1 for one per core)."""
        return on_threads(self.annotate, _several(texts), jobs)


def _several(texts: Iterable[str]) -> Iterable[str]:
    if isinstance(texts, str):
        raise TypeError("annotate_many takes a collection of texts. Use annotate for one.")
    return (text if type(text) is str else text_or_empty(text) for text in texts)


def text_or_empty(text: Any) -> Any:
    """An empty text for what data frames have in place of one: None, NaN, or pandas' NA and NaT."""
    is_nan = isinstance(text, float) and math.isnan(text)
    return "" if text is None or is_nan or type(text).__name__ in ("NAType", "NaTType") else text


def in_batches(
    annotate: Callable[[list[str]], list[Annotations]], texts: Iterable[str], jobs: int
) -> Iterator[Annotations]:
    """`annotate_many` for a system that is faster on many texts at once."""
    return chain.from_iterable(on_threads(annotate, _batches(_several(texts)), jobs))


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Checked texts in lists. An error comes after the texts before it."""
    batch: list[str] = []
    size, longest = 0, limits.DOCUMENT.value
    try:
        for text in texts:
            if not isinstance(text, str) or len(text) > longest:
                check_input(text, None)
            batch.append(text)
            size += len(text) + _COST_OF_A_TEXT
            if size >= _BATCH_CHARS:
                full, batch, size = batch, [], 0
                yield full
    except Exception:
        yield from filter(None, [batch])
        raise
    yield from filter(None, [batch])


def annotate_laid_out(
    annotate: Callable[[str, Array | None], Annotations], text: str, sentences: Iterable[Span] | None
) -> Annotations:
    """Check a text and its sentences, and annotate it with white space at the edges that a `Text` marks."""
    spans = check_input(text := text_or_empty(text), sentences)
    if not has_edges(text):
        return annotate(text, spans)
    layout = Layout([text])
    found = annotate(layout.text, None if spans is None else layout.place(spans))
    found.text, [found._matches] = text, layout.restore(found._matches)
    return found


def check_input(text: str, sentences: Iterable[Span] | None) -> Array | None:
    """Refuse what `annotate` cannot take, and return the caller's sentences as a sorted array."""
    if not isinstance(text := text_or_empty(text), str):
        raise TypeError(f"Text must be a str, not {type(text).__name__}.")
    limits.DOCUMENT.check(len(text), "The document")
    if sentences is None:
        return None
    spans = sorted((start, end) for start, end in sentences)
    for start, end in spans:
        if not 0 <= start <= end <= len(text):
            raise ConceptMatchError(f"Sentence {start, end} is no span of a text of {len(text)} characters.")
    return np.array(spans, np.int64).reshape(-1, 2)
