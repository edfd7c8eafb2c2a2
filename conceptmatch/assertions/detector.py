"""Assertions for the findings of any system."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from operator import index
from typing import Any

import numpy as np

from conceptmatch.annotations import ASSERTED, Annotations, Assertion, assertions_in
from conceptmatch.assertions import scopes
from conceptmatch.assertions.cues import Cue, Cues, cue_tables
from conceptmatch.assertions.punctuation import COLUMNS
from conceptmatch.assertions.tables import Compiled, compile_cues
from conceptmatch.documents import Span, Text
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.output.frames import AnnotatesFrames
from conceptmatch.kernels.columns import END, START
from conceptmatch.kernels.layout import Layout, has_edges
from conceptmatch.kernels.strings import Array
from conceptmatch.labels import Coded
from conceptmatch.systems.system import System, check_input, in_batches
from conceptmatch.text.scan import Scan, scan
from conceptmatch.text.wordtable import Interner, WordCodes

# A detector's own table of words starts afresh once it holds more bytes than this.
_MOST_BYTES = 2**22


@lru_cache(8)
def _compiled(tables: tuple[tuple[Cue, ...], ...]) -> Compiled:
    return compile_cues(tables, keep=tables == cue_tables(True))


class _Words(threading.local):
    """One thread's words, for texts that lookup has not scanned, and the cues' ids for any scan's words."""

    def __init__(self, compiled: Compiled) -> None:
        self.own, self.ids = Interner(), WordCodes(compiled.ids_of, np.int32)


class Detector:
    """Reads texts by some tables of cues. It can be shared between threads."""

    def __init__(self, tables: Iterable[Iterable[Sequence[str]]]) -> None:
        self.tables = tuple(tuple(Cue(*cue) for cue in table) for table in tables)
        self._compiled = _compiled(self.tables)
        self._words = _Words(self._compiled)
        self._trie, self.phrases = tuple(self._compiled.trie), self._compiled.phrases

    @classmethod
    def of(cls, cues: Cues, language: str = "en") -> "Detector":
        if cues is True and language != "en":
            raise ConceptMatchError(
                f"There are no cues for assertions in the language {language!r}, so a negated mention "
                "would pass for a finding. Give a table of your own with --cues (assertions=FILE)."
            )
        return _english() if cues is True else cls(cue_tables(cues))

    def __reduce__(self) -> tuple[Any, ...]:
        return Detector, ([list(map(tuple, table)) for table in self.tables],)

    def read(self, scanned: Scan, spans: Array, cut: bool = False) -> Array:
        """Per span and kind, the cue's place in `phrases`.

        `spans` are in code points of the scanned text, in order of start. With `cut`, the scan's sentences
        are the caller's.
        """
        out = np.zeros((len(spans), len(ASSERTED)), np.int32)
        if not len(spans):
            return out
        buffer, texts = scanned.buffer, scanned.documents
        spans = np.ascontiguousarray(buffer.to_bytes(spans) if len(buffer.wide) else spans, np.int64)
        bounds = np.searchsorted(spans[:, 0], texts)
        bounds[-1] = len(spans)
        ids, grammar = self._words.ids.of(scanned.interner), self._compiled.trie.grammar
        script = buffer.data, scanned.spans, scanned.words, scanned.sentences, ids, grammar, cut
        rows = buffer.size + cut * len(scanned.sentences) + 4
        work = buffer.data, np.empty((rows, COLUMNS), np.int32), np.empty(scopes.STATE, np.int64), spans, out
        scopes.assert_all(self._trie, script, work, texts, bounds, np.zeros(2, np.int64))
        return out

    def codes(
        self, texts: Sequence[str], spans: Array, bounds: Sequence[int], sentences: Array | None = None
    ) -> Array:
        """As `read`, for texts that nothing has scanned.

        `spans` has those of each text in order of start, from its row in `bounds` on, and is changed.
        `sentences` are the caller's, for a single text.
        """
        if self._words.own.pool_size > _MOST_BYTES:
            self._words.own = Interner()
        text, documents, interner = texts[0], None, self._words.own
        if len(texts) > 1 or has_edges(text):
            layout = Layout(texts)
            for own, (low, high) in zip(texts, pairwise(bounds), strict=True):
                if isinstance(own, Text) and own.blocks:
                    spans[low:high] = Layout([own]).place(spans[low:high])
            spans += np.repeat(layout.documents[:-1], np.diff(bounds))[:, None]
            text, documents = layout.text, layout.documents
            sentences = None if sentences is None else layout.place(sentences)
        scanned = scan(text, "unicode", interner, sentences, documents)
        return self.read(scanned, spans, sentences is not None)

    def mark(self, results: list[Annotations], sentences: Array | None = None) -> list[Annotations]:
        """Give results their assertions. `sentences` are the caller's, for a single result."""
        # Many results of short texts are empty, and their texts are not read.
        filled = [found for found in results if len(found._matches)]
        codes = np.zeros((0, len(ASSERTED)), np.int32)
        if filled:
            matches = [found._matches for found in filled]
            spans = np.concatenate(matches)[:, START : END + 1].astype(np.int64)
            codes = self.codes(
                [found.text for found in filled], spans, [0, *accumulate(map(len, matches))], sentences
            )
        return self.share(results, codes)

    def share(self, results: list[Annotations], codes: Array) -> list[Annotations]:
        """Give each result its rows of the codes that were read for them all."""
        phrases, low, nothing = self.phrases, 0, Coded(self.phrases, codes[:0])
        for found in results:
            if size := len(found._matches):
                found.asserted, low = tuple.__new__(Coded, (phrases, codes[low : low + size])), low + size
            else:
                found.asserted = nothing
        return results


def language_of(system: System) -> str:
    return str(getattr(system, "settings", {}).get("language", "en"))


def affirmed(codes: Array) -> Array:
    """`Assertion.affirmed` for each row of cues."""
    return np.asarray(~np.delete(codes, scopes.HISTORICAL, axis=1).any(axis=1))


@lru_cache(1)
def _english() -> Detector:
    return Detector(cue_tables(True))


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
        return self._marked([found], spans)[0]

    def _marked(self, results: list[Annotations], sentences: Array | None = None) -> list[Annotations]:
        results = self._detector.mark(results, sentences)
        # The statuses that a curator gave have just been overwritten.
        if (corrections := getattr(self.system, "_corrections", None)) and corrections.has_statuses:
            return [corrections.apply(found, sentences, self._detector) for found in results]
        return results

    def annotate_many(self, texts: Iterable[str], jobs: int = 1) -> Iterator[Annotations]:
        """One result per text, in order, on `jobs` threads. `texts` is read a batch ahead of the results."""
        return in_batches(lambda batch: self._marked(list(self.system.annotate_many(batch))), texts, jobs)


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
    codes = detector.codes([text], np.array([given[k] for k in order], np.int64), [0, len(given)])
    found = dict(zip(order, assertions_in(Coded(detector.phrases, codes)), strict=True))
    return [found[k] for k in range(len(given))]
