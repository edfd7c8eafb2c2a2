"""Obeying a curator's corrections, whatever system found the annotations. See docs/corrections.md."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from conceptmatch.annotations import ASSERTED, Annotation, Annotations, Assertion
from conceptmatch.assertions.detector import Detector
from conceptmatch.curation.naming import named_for
from conceptmatch.curation.places import Places
from conceptmatch.curation.sheets import FORMAT_VERSION, Correction
from conceptmatch.curation.wordings import Finder, occurrences, overlapping, wording
from conceptmatch.documents import Document, Mention, Span, covered_text
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.offsets import in_order
from conceptmatch.formats.output.frames import AnnotatesFrames
from conceptmatch.kernels.strings import Array
from conceptmatch.systems.system import System, check_input, in_batches

Spans = tuple[Span, ...]

CORRECTED = "corrected"
"""The scope of a mention that a curator put there, and the cue of a status that one gave."""


class Judged(NamedTuple):
    annotation: Annotation
    decision: Correction | None
    status: str = ""
    """As `Correction.status`."""

    @property
    def stands(self) -> bool:
        return self.decision is None or self.decision.keep


class Corrections:
    """A decision on one mention outranks one for everywhere. Otherwise the later one holds."""

    def __init__(self, rows: Iterable[Sequence[Any]]) -> None:
        self.rows = [Correction(*row) for row in rows]
        self.has_statuses = any(one.status for one in self.rows)
        self._everywhere: dict[str, dict[str, Correction]] = {}
        self._added: dict[str, dict[str, Correction]] = {}
        self._statuses: dict[str, str] = {}
        self._by_text: dict[str, list[Correction]] = {}
        for one in self.rows:
            if one.place:
                self._by_text.setdefault(one.place.partition(":")[0], []).append(one)
            if one.everywhere:
                for half in one, one.outcome:
                    self._everywhere.setdefault(wording(half.text), {})[half.id] = half
                if one.adds:
                    self._added.setdefault(wording(one.text), {})[one.id] = one
                if one.status:
                    self._statuses[wording(one.outcome.text)] = one.status

    def __reduce__(self) -> tuple[Any, ...]:
        return Corrections, (list(map(tuple, self.rows)),)

    def packed(self) -> dict[str, Any]:
        """As an index holds them."""
        rows = [one._replace(where="A correction in the index", decided="") for one in self.rows]
        return {"version": FORMAT_VERSION, "rows": rows}

    @classmethod
    def unpack(cls, packed: Mapping[str, Any], name: str) -> "Corrections":
        if packed["version"] > FORMAT_VERSION:
            raise ConceptMatchError(f"The corrections in {name} need a newer conceptmatch.")
        return cls(packed["rows"])

    def verdicts(self, words: str) -> dict[str, bool]:
        """Which concepts some words name everywhere, and which not. The id "" stands for any other."""
        return {id: one.keep for id, one in self._everywhere.get(wording(words), {}).items()}

    def located(self, text: str) -> Iterator[tuple[Spans, Correction]]:
        """The rows that were made on a text, in order, each with the fragments of its mention."""
        places = Places(text)
        for one in self._by_text.get(places.digest, ()) if self._by_text else ():
            if ":" in one.place:
                found = list(filter(None, [places.spans(one.place)]))
            else:
                found = [(span,) for span in occurrences(one.text, text) if one.start in (-1, span[0])]
            if not found:
                raise ConceptMatchError(
                    f"{one.where}: its document does not have those words there. Correct or delete the row."
                )
            yield from ((spans, one) for spans in found)

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self._added)

    def _decided_here(
        self, text: str, located: Iterable[tuple[Spans, Correction]]
    ) -> tuple[dict[tuple[Spans, str], Correction], dict[Spans, str]]:
        """The decisions that hold on single mentions, and the statuses."""
        here: dict[tuple[Spans, str], Correction] = {}
        statuses: dict[Spans, str] = {}
        for spans, one in located:
            if one.everywhere:  # It takes back what was decided on the mention that it was made on.
                here.pop((spans, one.id), None)
                if one.status:
                    statuses.pop(spans, None)
                continue
            if not (moved := _moved(text, spans, one)):
                raise ConceptMatchError(
                    f"{one.where}: the document does not have the new_text over that mention."
                )
            here[spans, one.id], here[moved, one.outcome.id] = one, one.outcome
            if status := one.status or statuses.get(spans):
                statuses[moved] = status
        return here, statuses

    def judge(self, text: str, found: Iterable[Annotation]) -> list[Judged]:
        """The annotations, rejected ones included, and then the curator's. One that was changed is gone."""
        located = list(self.located(text))
        here, statuses = self._decided_here(text, located)
        every = list(found)
        size, present = len(every), {(a.spans, a.id) for a in every}

        def add(spans: Spans, one: Correction) -> None:
            if (spans, one.id) not in present:
                present.add((spans, one.id))
                said = one.id, one.name, covered_text(text, spans), spans, one.text, CORRECTED
                every.append(Annotation(spans[0][0], spans[-1][1], *said, source=one.source))

        for spans, one in located:
            if one.adds and not one.everywhere:
                add(spans, one)
        for span, words in self._finder.find(text):
            for one in self._added[words].values():
                add((span,), one)
        decided = []
        for number, a in enumerate(every):  # A change lengthens the list, and is judged in its turn.
            own = self._everywhere.get(wording(a.text), {})
            decision = here.get((a.spans, a.id)) or here.get((a.spans, "")) or own.get(a.id) or own.get("")
            if decision and decision.changes:
                if moved := _moved(text, a.spans, decision):
                    add(moved, decision.outcome)
                    if a.spans in statuses:
                        statuses.setdefault(moved, statuses[a.spans])
                    continue
                decision = None
            if number >= size and decision and decision.id == a.id:
                # The row that brought it may be a change, which has the name of the other concept.
                a = a._replace(name=decision.name, source=decision.source)
            if a.id:
                decided.append((a, decision))
        if not (statuses or self._statuses):
            return [Judged(a, one) for a, one in decided]
        return [
            Judged(a, one, statuses.get(a.spans) or self._statuses.get(wording(a.text), ""))
            for a, one in decided
        ]

    def concern(self, text: str) -> bool:
        """Whether any correction may hold in a text."""
        return bool(self._everywhere) or Places(text).digest in self._by_text

    def apply(
        self, found: Annotations, sentences: Array | None = None, detector: Detector | None = None
    ) -> Annotations:
        """Nothing is added outside `sentences`. Give results with their assertions, and the `detector`."""
        if not self.concern(found.text):
            return found
        given = list(found)
        standing = [one for one in self.judge(found.text, given) if one.stands]
        rows = {id(a): row for row, a in enumerate(given)}
        if sentences is not None:
            standing = [
                one for one in standing if id(one.annotation) in rows or _inside(one.annotation, sentences)
            ]
        if any(id(one.annotation) not in rows or (one.status and found.asserted) for one in standing):
            if found.asserted:
                standing = asserted(found.text, standing, detector or Detector.of(True), sentences)
            return Annotations.of(found.text, [one.annotation for one in standing])
        if len(standing) == len(given):
            return found
        return found._take(np.array([rows[id(one.annotation)] for one in standing], np.int64))

    def amend(self, document: Document) -> Document:
        """Gold, as the curator would have it."""
        text = document.text
        marked = [
            Annotation(m.start, m.end, m.id, "", covered_text(text, m.spans), m.spans)
            for m in document.mentions
        ]
        standing = (one.annotation for one in self.judge(text, marked) if one.stands)
        return replace(document, mentions=in_order(Mention(a.id, a.spans) for a in standing))


def _moved(text: str, spans: Spans, one: Correction) -> Spans:
    """Where a decision puts a mention, or nothing if the text lacks its new words there."""
    if not one.new_text:
        return spans
    span = overlapping(one.new_text, text, spans[0][0], spans[-1][1])
    return (span,) if span else ()


def _inside(a: Annotation, sentences: Array) -> bool:
    return bool(((sentences[:, 0] <= a.start) & (a.end <= sentences[:, 1])).any())


def asserted(
    text: str, judged: list[Judged], detector: Detector, sentences: Array | None = None
) -> list[Judged]:
    """Each with the curator's status, or else the assertion that it has, or else the detector's."""
    detected: dict[Spans, Assertion | None] = {}
    if any(one.annotation.assertion is None for one in judged):
        [marked] = detector.mark([Annotations.of(text, [one.annotation for one in judged])], sentences)
        detected = {a.spans: a.assertion for a in marked}

    def finished(one: Judged) -> Judged:
        a = one.annotation
        assertion = a.assertion or detected[a.spans] or Assertion()
        for kind in ASSERTED if one.status else ():
            if (holds := kind in one.status.split()) != getattr(assertion, kind):
                corrected: dict[str, Any] = {kind: holds, f"{kind}_cue": CORRECTED * holds}
                assertion = assertion._replace(**corrected)
        return one if assertion is a.assertion else one._replace(annotation=a._replace(assertion=assertion))

    return list(map(finished, judged))


class Corrected(System, AnnotatesFrames):
    """A system that obeys corrections. All else about it is the system's own."""

    def __init__(self, system: System, corrections: Corrections) -> None:
        self.system, self._corrections = system, corrections
        first = next(iter(getattr(system, "systems", {"": system}).values()))
        self._detector = getattr(first, "_detector", None)

    @classmethod
    def of(cls, system: System, corrections: Iterable[Correction]) -> "Corrected":
        return cls(
            system, Corrections(named_for(list(corrections), getattr(system, "systems", {"": system})))
        )

    def __getattr__(self, name: str) -> Any:
        # What `save` wrote would not obey.
        if name.startswith("_") or name in ("system", "save"):
            raise AttributeError(name)
        return getattr(self.system, name)

    def annotate(self, text: str, sentences: Iterable[Span] | None = None) -> Annotations:
        """Annotate one text. With `sentences`, only those spans are read, each as one sentence."""
        spans = check_input(text, sentences)
        found = self.system.annotate(text, None if spans is None else spans.tolist())
        return self._corrections.apply(found, spans, self._detector)

    def annotate_many(self, texts: Iterable[str], jobs: int = 1) -> Iterator[Annotations]:
        """One result per text, in order, on `jobs` threads. `texts` is read a batch ahead of the results."""

        def obeying(batch: list[str]) -> list[Annotations]:
            results = self.system.annotate_many(batch)
            return [self._corrections.apply(found, None, self._detector) for found in results]

        return in_batches(obeying, texts, jobs)
