"""What every system returns, and the protocol that they all satisfy."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, overload, runtime_checkable

import numpy as np

from conceptmatch.documents import Mention, Span, covered_text
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.highlight import to_html
from conceptmatch.kernels.columns import END, ENTRY, GAP_END, GAP_START, START, VIA, VIAS, WIDTH
from conceptmatch.kernels.strings import Array, Strings
from conceptmatch.runtime import limits

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, slots=True)
class Annotation:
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


class Label(NamedTuple):
    """What an annotation says of the entry that matched."""

    id: str
    name: str
    synonym: str = ""
    scope: str = ""
    rule: str = ""


class Labels(NamedTuple):
    """The label of every entry. Concepts are numbered in the order of their ids."""

    ids: Strings
    names: Strings
    synonyms: Strings
    scopes: Strings
    rules: Strings
    codes: Array
    """Per entry, its row in: `ids` and `names`, `synonyms`, `scopes`, `rules`."""

    @classmethod
    def of(cls, labels: Sequence[Label]) -> "Labels":
        rows = [((label.id, label.name), *label[2:]) for label in labels]
        columns: list[list[Any]] = [sorted({row[k] for row in rows}) for k in range(4)]
        codes = np.zeros((len(rows), 4), np.int32)
        for k, column in enumerate(columns):
            number = {value: n for n, value in enumerate(column)}
            codes[:, k] = [number[row[k]] for row in rows]
        ids, names = (Strings.of([concept[k] for concept in columns[0]]) for k in range(2))
        return cls(ids, names, Strings.of(columns[1]), Strings.of(columns[2]), Strings.of(columns[3]), codes)

    def get(self, entry: int) -> Label:
        concept, synonym, scope, rule = self.codes[entry].tolist()
        return Label(
            self.ids.get(concept),
            self.names.get(concept),
            self.synonyms.get(synonym),
            self.scopes.get(scope),
            self.rules.get(rule),
        )


def _via(label: Label, via: int) -> Label:
    return label._replace(rule=f"{label.rule}+{VIAS[via]}".lstrip("+")) if via else label


class Annotations(Sequence[Annotation]):
    """The annotations of one text, ordered by start, end and id. Objects are made only when read."""

    __slots__ = ("_labels", "_matches", "_scores", "text")

    def __init__(self, text: str, matches: Array, labels: Labels, scores: Array | None = None) -> None:
        self.text = text
        self._matches, self._labels, self._scores = matches, labels, scores

    @classmethod
    def of(cls, text: str, annotations: Iterable[Annotation]) -> "Annotations":
        """Put annotations of up to two fragments in order, keeping the first of any duplicates."""
        unique: dict[tuple[int, int, str, tuple[Span, ...]], Annotation] = {}
        for a in annotations:
            unique.setdefault((a.start, a.end, a.id, a.spans), a)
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
        return cls(text, matches, Labels.of(list(labels)), None if np.isnan(scores).all() else scores)

    def __len__(self) -> int:
        return len(self._matches)

    @overload
    def __getitem__(self, key: int) -> Annotation: ...
    @overload
    def __getitem__(self, key: slice) -> "Annotations": ...
    def __getitem__(self, key: int | slice) -> "Annotation | Annotations":
        if isinstance(key, slice):
            scores = None if self._scores is None else self._scores[key]
            return Annotations(self.text, self._matches[key], self._labels, scores)
        row = range(len(self))[key]
        return next(iter(self[row : row + 1]))

    def __iter__(self) -> Iterator[Annotation]:
        known: dict[tuple[int, int], Label] = {}
        scores = [None] * len(self) if self._scores is None else self._scores.tolist()
        for (start, end, entry, gap, resume, via, _), score in zip(
            self._matches.tolist(), scores, strict=True
        ):
            if (label := known.get((entry, via))) is None:
                label = known[entry, via] = _via(self._labels.get(entry), via)
            spans = ((start, gap), (resume, end)) if gap else ((start, end),)
            text = covered_text(self.text, spans) if gap else self.text[start:end]
            id, name, synonym, scope, rule = label
            score = score if score == score else None
            yield Annotation(start, end, id, name, text, spans, synonym, scope, rule, score)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Annotations | list | tuple) and list(self) == list(other)

    def __repr__(self) -> str:
        shown = [f"{a.start}:{a.end} {a.id} {a.text!r}" for a in self[:5]]
        return f"<{len(self)} annotations: {', '.join(shown)}{', ...' * (len(self) > 5)}>"

    def _repr_html_(self) -> str:
        return to_html(self.text, self)

    def __reduce__(self) -> tuple[Any, ...]:
        # The labels of a whole ontology would dwarf the annotations.
        return Annotations.of, (self.text, list(self))

    def mentions(self) -> tuple[Mention, ...]:
        """The ids and spans alone, as `Document` and scoring take them."""
        return tuple(Mention(a.id, a.spans) for a in self)

    def to_pandas(self) -> "pd.DataFrame":
        """A row per annotation. Strings are categorical, so no object is made per row.

        A discontinuous annotation leaves out `gap_start` to `gap_end`; for the others these are missing.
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


@runtime_checkable
class System(Protocol):
    """Text in, annotations out. Every dictionary, tagger and hybrid satisfies this."""

    def annotate(self, text: str, sentences: Iterable[Span] | None = None) -> Annotations:
        """Annotate one text. With `sentences`, only those spans are read, each as one sentence."""

    def annotate_many(self, texts: Iterable[str], jobs: int = 1) -> Iterator[Annotations]:
        """One result per text, lazily and in order, on `jobs` threads (-1 for one per core)."""
        if isinstance(texts, str):
            raise TypeError("annotate_many takes a collection of texts. Use annotate for one.")
        workers = count_workers(jobs)
        return map(self.annotate, texts) if workers == 1 else _on_threads(self, texts, workers)


def count_workers(jobs: int) -> int:
    """`jobs` as a number of workers; -1 means one per core."""
    if jobs == -1:
        from joblib import cpu_count

        return int(cpu_count())
    if jobs < 1:
        raise ConceptMatchError(f"jobs must be at least 1, or -1 for one per core, not {jobs}.")
    return jobs


def _on_threads(system: System, texts: Iterable[str], workers: int) -> Iterator[Annotations]:
    from concurrent.futures import Future, ThreadPoolExecutor

    with ThreadPoolExecutor(workers) as pool:
        pending: deque[Future[Annotations]] = deque()
        for text in texts:
            pending.append(pool.submit(system.annotate, text))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def check_input(text: str, sentences: Iterable[Span] | None) -> Array | None:
    """Refuse what `annotate` cannot take, and return the caller's sentences as a sorted array."""
    if not isinstance(text, str):
        raise TypeError(f"Text must be a str, not {type(text).__name__}.")
    limits.DOCUMENT.check(len(text), "The document")
    if sentences is None:
        return None
    spans = sorted((start, end) for start, end in sentences)
    for start, end in spans:
        if not 0 <= start <= end <= len(text):
            raise ConceptMatchError(f"Sentence {start, end} is no span of a text of {len(text)} characters.")
    return np.array(spans, np.int64).reshape(-1, 2)
