"""Assertions for the findings of any system."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from operator import index
from typing import Any

import numpy as np

from conceptmatch.annotations import ASSERTED, Annotations, Assertion, Coded, assertions_in
from conceptmatch.assertions import scopes
from conceptmatch.assertions.cues import Cue, Cues, cue_tables
from conceptmatch.assertions.tables import compile_cues, to_bytes
from conceptmatch.assertions.tokens import COLUMNS, CUT, EDGE
from conceptmatch.documents import Span, Text
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.output.frames import AnnotatesFrames
from conceptmatch.kernels.columns import END, START
from conceptmatch.kernels.strings import Array
from conceptmatch.systems.system import System, check_input, in_batches

_compiled = lru_cache(8)(compile_cues)


class Detector:
    """Reads texts by some tables of cues. It can be shared between threads."""

    def __init__(self, tables: Iterable[Iterable[Sequence[str]]]) -> None:
        self.tables = tuple(tuple(Cue(*cue) for cue in table) for table in tables)
        trie, self._stand_ins, self.phrases = _compiled(self.tables)
        self._trie = tuple(trie.words), *trie[1:]

    @classmethod
    def of(cls, cues: Cues) -> "Detector":
        return _english() if cues is True else cls(cue_tables(cues))

    def __reduce__(self) -> tuple[Any, ...]:
        return Detector, ([list(map(tuple, table)) for table in self.tables],)

    def codes(self, texts: Sequence[str], spans: Array, bounds: Array, cuts: Iterable[int] = ()) -> Array:
        """Per span and kind, the cue's place in `phrases`.

        `spans` has those of each text in order of start, from its row in `bounds` on, and is changed. A
        sentence of the first text ends at each of `cuts`.
        """
        out = np.zeros((len(spans), len(ASSERTED)), np.int32)
        if not len(spans):
            return out
        sizes = [len(text) + 1 for text in texts]
        starts = np.array([0, *accumulate(sizes)], np.int64)
        if starts[-1] >= 2**30:
            raise ConceptMatchError("Assertions cannot be read in a text of over 1 GB. Split it.")
        data = to_bytes("\n".join([*texts, ""]), self._stand_ins)
        if len(texts) > 1:
            spans += np.repeat(starts[:-1], np.diff(bounds))[:, None]
        if edges := dict.fromkeys(cuts, CUT) | _edges(texts, starts):
            places = np.array(sorted(edges))
            data = np.insert(data, places, [ord(edges[place]) for place in places.tolist()])
            spans[:, 0] += np.searchsorted(places, spans[:, 0], "right")
            spans[:, 1] += np.searchsorted(places, spans[:, 1])
            starts += np.searchsorted(places, starts)
        tokens = np.empty((max(sizes) + len(edges) + 3, COLUMNS), np.int32)
        work = data, tokens, np.empty(scopes.STATE, np.int64), spans, out
        scopes.assert_all(self._trie, work, starts, bounds)
        return out

    def mark(self, results: list[Annotations], sentences: Array | None = None) -> list[Annotations]:
        """Give results their assertions. `sentences` are the caller's, for a single result."""
        # Many results of short texts are empty. Their texts are not read, and they share one column.
        phrases, filled = self.phrases, []
        nothing = Coded(phrases, np.zeros((0, len(ASSERTED)), np.int32))
        for found in results:
            if len(found._matches):
                filled.append(found)
            else:
                found.asserted = nothing
        if filled:
            matches = [found._matches for found in filled]
            bounds = [0, *accumulate(map(len, matches))]
            spans = np.concatenate(matches)[:, START : END + 1].astype(np.int64)
            cuts = () if sentences is None else sentences.ravel().tolist()
            codes = self.codes([found.text for found in filled], spans, np.array(bounds), cuts)
            for found, (low, high) in zip(filled, pairwise(bounds), strict=True):
                found.asserted = tuple.__new__(Coded, (phrases, codes[low:high]))
        return results


@lru_cache(1)
def _english() -> Detector:
    return Detector(cue_tables(True))


def _edges(texts: Sequence[str], starts: Array) -> dict[int, str]:
    """What to put at the edges that texts mark, by their offsets in the joined texts."""
    edges: dict[int, str] = {}
    if set(map(type, texts)) != {str}:
        for text, start in zip(texts, starts.tolist(), strict=False):
            if isinstance(text, Text):
                edges |= {start + mark: " " for mark in text.marks}
                edges |= {start + block: EDGE for block in text.blocks}
    return edges


class Asserting(System, AnnotatesFrames):
    """A system whose annotations get assertions. All else about it is the system's own."""

    assertions = True

    def __init__(self, system: System, detector: Detector) -> None:
        self.system, self._detector = system, detector

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "system":
            raise AttributeError(name)
        return getattr(self.system, name)

    def annotate(self, text: str, sentences: Iterable[Span] | None = None) -> Annotations:
        """Annotate one text. With `sentences`, only those spans are read, each as one sentence."""
        spans = check_input(text, sentences)
        found = self.system.annotate(text, None if spans is None else spans.tolist())
        return self._detector.mark([found], spans)[0]

    def annotate_many(self, texts: Iterable[str], jobs: int = 1) -> Iterator[Annotations]:
        """One result per text, in order, on `jobs` threads. `texts` is read a batch ahead of the results."""
        return in_batches(
            lambda batch: self._detector.mark(list(self.system.annotate_many(batch))), texts, jobs
        )


def _span(given: Any, size: int) -> Span:
    try:
        start, end = map(index, (given.start, given.end) if hasattr(given, "spans") else given)
    except (TypeError, ValueError):
        raise ConceptMatchError(f"A span is (start, end) in whole numbers, not {given!r}.") from None
    if not 0 <= start <= end <= size:
        raise ConceptMatchError(f"{start, end} is no span of a text of {size} characters.")
    return start, end


def detect_assertions(text: str, spans: Iterable[Any], *, cues: Cues = True) -> list[Assertion]:
    """What a text says of each `(start, end)`, or of each annotation, in the order given.

    `cues` is a table, or its rows, to extend or replace ours; see docs/assertions.md.
    """
    check_input(text, None)
    detector = Detector.of(cues)
    given = [_span(span, len(text)) for span in spans]
    order = sorted(range(len(given)), key=given.__getitem__)
    codes = detector.codes([text], np.array([given[k] for k in order], np.int64), np.array([0, len(given)]))
    found = dict(zip(order, assertions_in(Coded(detector.phrases, codes)), strict=True))
    return [found[k] for k in range(len(given))]
