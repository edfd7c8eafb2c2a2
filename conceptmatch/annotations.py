"""What every system returns."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from conceptmatch.documents import Mention, Span, covered_text
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.highlight import to_html
from conceptmatch.kernels.columns import COST, END, ENTRY, GAP_END, GAP_START, START, VIA, VIAS, WIDTH
from conceptmatch.kernels.strings import Array
from conceptmatch.labels import Coded, Label, Labels

if TYPE_CHECKING:
    import pandas as pd


class Assertion(NamedTuple):
    """What a text says of a finding, and for each of these the cue that says so; see docs/assertions.md."""

    negated: bool = False
    uncertain: bool = False
    historical: bool = False
    hypothetical: bool = False
    other_person: bool = False
    negated_cue: str = ""
    uncertain_cue: str = ""
    historical_cue: str = ""
    hypothetical_cue: str = ""
    other_person_cue: str = ""

    @property
    def affirmed(self) -> bool:
        """Whether the text's subject has the finding, or had it."""
        return not (self.negated or self.uncertain or self.hypothetical or self.other_person)


ASSERTED = Assertion._fields[:5]


class Annotation(NamedTuple):
    """One concept found in a text. Offsets count code points from 0, end exclusive."""

    start: int
    end: int
    id: str
    name: str
    text: str
    spans: tuple[Span, ...]
    """One `(start, end)` pair, or two if the match is discontinuous."""
    synonym: str = ""
    """The ontology's string that matched, which may be the name."""
    scope: str = ""
    """`name`, `exact`, `narrow`, `broad`, `related` or `learned`; empty for a tagger."""
    rule: str = ""
    """The options, joined by "+", that led from `synonym` to the text; empty for a plain match."""
    score: float | None = None
    """A tagger's confidence (0 to 1), or the MetaMap-style score (0 to 1000)."""
    assertion: Assertion | None = None
    """None where assertions are off."""
    source: str = ""
    """The vocabulary that it comes from, where several are independent."""

    def to_dict(self) -> dict[str, Any]:
        """Its fields as plain values, fit for JSON or a row of a frame. An assertion gives its own fields."""
        plain = {name: value for name, value in self._asdict().items() if name != "assertion"}
        plain["spans"] = list(map(list, self.spans))
        return plain | (self.assertion._asdict() if self.assertion else {})


@lru_cache(2**12)
def _assertion(*cues: str) -> Assertion:
    return Assertion._make((*map(bool, cues), *cues))


def assertions_in(asserted: Coded) -> list[Assertion]:
    """The objects for a table with a column of cues for each of `ASSERTED`."""
    cue, plain = asserted.values.__getitem__, Assertion()
    return [_assertion(*map(cue, row)) if any(row) else plain for row in asserted.codes.tolist()]


def _via(label: Label, via: int) -> Label:
    return label._replace(rule=f"{label.rule}+{VIAS[via]}".lstrip("+")) if via else label


class Annotations(Sequence[Annotation]):
    """The annotations of one text, ordered by start, end and id. Objects are made only when read."""

    __slots__ = ("_known", "_labels", "_matches", "_scores", "asserted", "sources", "text")

    def __init__(
        self,
        text: str,
        matches: Array,
        labels: Labels,
        scores: Array | None = None,
        known: dict[int, tuple[str, ...]] | None = None,
    ) -> None:
        """`known` keeps the labels that were read, for all the results of one system."""
        self.text, self._known = text, {} if known is None else known
        self._matches, self._labels, self._scores = matches, labels, scores
        self.asserted: Coded | None = None
        self.sources: Coded | None = None

    @classmethod
    def of(cls, text: str, annotations: Iterable[Annotation]) -> "Annotations":
        """Put annotations of up to two fragments in order, keeping the first of any duplicates."""
        unique: dict[tuple[int, int, str, str, tuple[Span, ...]], Annotation] = {}
        for a in annotations:
            unique.setdefault((a.start, a.end, a.id, a.source, a.spans), a)
        ordered = [unique[key] for key in sorted(unique)]
        labels: dict[Label, int] = {}
        matches = np.zeros((len(ordered), WIDTH), np.int64)
        for row, a in zip(matches, ordered, strict=True):
            if len(a.spans) > 2:
                raise ConceptMatchError(f"An annotation has at most two fragments, but {a.text!r} has more.")
            entry = labels.setdefault(Label(a.id, a.name, a.synonym, a.scope, a.rule), len(labels))
            row[:3] = a.start, a.end, entry
            if len(a.spans) == 2:
                row[GAP_START], row[GAP_END] = a.spans[0][1], a.spans[1][0]
        scores = np.array([a.score for a in ordered], float)
        found = cls(text, matches, Labels.of(list(labels)), None if np.isnan(scores).all() else scores)
        if any(a.assertion for a in ordered):
            cues = [cue for a in ordered for cue in (a.assertion or Assertion())[len(ASSERTED) :]]
            found.asserted = Coded.of(list(map(str, cues)), len(ASSERTED))
        if any(a.source for a in ordered):
            found.sources = Coded.of([a.source for a in ordered])
        return found

    def __len__(self) -> int:
        return len(self._matches)

    @overload
    def __getitem__(self, key: int) -> Annotation: ...
    @overload
    def __getitem__(self, key: slice) -> "Annotations": ...
    def __getitem__(self, key: int | slice) -> "Annotation | Annotations":
        if isinstance(key, slice):
            return self._take(key)
        row = range(len(self))[key]
        return next(iter(self[row : row + 1]))

    def _take(self, rows: slice | Array) -> "Annotations":
        scores = None if self._scores is None else self._scores[rows]
        part = Annotations(self.text, self._matches[rows], self._labels, scores, self._known)
        part.asserted, part.sources = (c and Coded(c.values, c.codes[rows]) for c in self._optional())
        return part

    def _optional(self) -> tuple[Coded | None, Coded | None]:
        return self.asserted, self.sources

    def __iter__(self) -> Iterator[Annotation]:
        text, known, vias, make = self.text, self._known, len(VIAS), tuple.__new__
        scores = (
            repeat(None) if self._scores is None else [s if s == s else None for s in self._scores.tolist()]
        )
        assertions = assertions_in(self.asserted) if self.asserted else repeat(None)
        sources = (
            [self.sources.values[k] for k in self.sources.codes.tolist()] if self.sources else repeat("")
        )
        rows = zip(*self._matches.T[:COST].tolist(), scores, assertions, sources)  # noqa: B905
        for start, end, entry, gap, resume, via, score, assertion, source in rows:
            if (label := known.get(entry * vias + via)) is None:
                label = known[entry * vias + via] = tuple(_via(self._labels.get(entry), via))
            id, name, synonym, scope, rule = label
            spans = ((start, gap), (resume, end)) if gap else ((start, end),)
            covered = covered_text(text, spans) if gap else text[start:end]
            yield make(
                Annotation,
                (start, end, id, name, covered, spans, synonym, scope, rule, score, assertion, source),
            )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Annotations | list | tuple) and list(self) == list(other)

    def __repr__(self) -> str:
        shown = [f"{a.start}:{a.end} {a.id} {a.text!r}" for a in self[:5]]
        return f"<{len(self)} annotations: {', '.join(shown)}{', ...' * (len(self) > 5)}>"

    def _repr_html_(self) -> str:
        return to_html(self.text, self)

    def __reduce__(self) -> tuple[Any, ...]:
        # With no annotation to carry them, the optional columns would be lost.
        empty = [c and Coded(("",), c.codes) for c in self._optional()] if not self else []
        state = dict(zip(("asserted", "sources"), empty, strict=False))
        # The labels of a whole ontology would dwarf the annotations.
        return Annotations.of, (self.text, list(self)), (None, state)

    def mentions(self) -> tuple[Mention, ...]:
        """The ids and spans alone, as `Document` and scoring take them."""
        return tuple(Mention(a.id, a.spans) for a in self)

    def to_pandas(self) -> "pd.DataFrame":
        """A row per annotation. Strings are categorical, so no object is made per row.

        A discontinuous annotation leaves out `gap_start` to `gap_end`; for the others these are missing.
        The source and the fields of `Assertion` are columns where they were asked for.
        """
        import pandas as pd

        def categorical(values: Sequence[str], rows: Array) -> "pd.Categorical":
            codes, categories = pd.factorize(np.array(values, object))
            return pd.Categorical.from_codes(codes[rows], pd.Index(categories, dtype=object))

        matches = self._matches
        used, rows = np.unique(matches[:, ENTRY] * len(VIAS) + matches[:, VIA], return_inverse=True)
        labels = [_via(self._labels.get(key // len(VIAS)), key % len(VIAS)) for key in used.tolist()]
        columns: dict[str, Any] = {"start": matches[:, START], "end": matches[:, END]}
        for k, field in enumerate(Label._fields):
            columns[field] = categorical([label[k] for label in labels], rows)
            if field == "name":
                columns["text"] = categorical(*self._distinct_texts())
        for field, column in ("gap_start", GAP_START), ("gap_end", GAP_END):
            columns[field] = pd.arrays.IntegerArray(matches[:, column].copy(), matches[:, GAP_START] == 0)
        columns["score"] = np.full(len(self), np.nan) if self._scores is None else self._scores
        if self.sources:
            columns["source"] = categorical(*self.sources)
        if self.asserted:
            cues, codes = self.asserted
            columns |= {kind: codes[:, k] != 0 for k, kind in enumerate(ASSERTED)}
            for k, kind in enumerate(ASSERTED):
                used, rows = np.unique(codes[:, k], return_inverse=True)
                columns[f"{kind}_cue"] = categorical([cues[code] for code in used.tolist()], rows)
        return pd.DataFrame(columns)

    def _distinct_texts(self) -> tuple[list[str], Array]:
        """The matched texts, once each, and every annotation's place among them."""
        matches = self._matches
        points = np.frombuffer(self.text.encode("utf-32-le", "surrogatepass"), np.uint32)
        shapes = np.maximum(matches[:, [END, GAP_START, GAP_END]] - matches[:, [START]], 0)
        texts: list[str] = []
        places = np.zeros(len(self), np.int64)
        for shape in np.unique(shapes, axis=0):
            rows = np.flatnonzero((shapes == shape).all(axis=1))
            windows = points[matches[rows, START][:, None] + np.arange(shape[0])]
            _, first, inverse = np.unique(windows, axis=0, return_index=True, return_inverse=True)
            places[rows] = len(texts) + inverse.ravel()
            texts += [self[row].text for row in rows[first].tolist()]
        return texts, places
