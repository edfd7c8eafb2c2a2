"""From a DataFrame of texts, of pandas or polars, to one of annotations."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import closing
from typing import Any, TypeVar, cast

import numpy as np

from conceptmatch.annotations import Annotations
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.formats.identity import Placed, Register
from conceptmatch.formats.output.shape import Shape, extra_columns
from conceptmatch.kernels.strings import Array
from conceptmatch.systems.system import System, text_or_empty

Frame = TypeVar("Frame")


def is_polars(frame: object) -> bool:
    return type(frame).__module__.startswith("polars.")


class AnnotatesFrames:
    """Gives a system `annotate_frame`. It is no part of `System`, which users' own classes satisfy."""

    def annotate_frame(
        self,
        frame: Frame,
        text_column: Hashable,
        *,
        id_column: Hashable | None = None,
        keep_column: str | Sequence[Hashable] | None = None,
        columns: str | Iterable[str] = (),
        jobs: int = 1,
    ) -> Frame:
        """A row per annotation of the texts in a column, as in a TSV of annotations. See docs/output.md.

        The result is a DataFrame of pandas or of polars, as `frame` is. `document` is the row's value in
        `id_column`, or else its label in the index; in polars, its number from 0. The frame's other columns
        are carried through with their types, or only those in `keep_column`. `columns` adds any of
        sentence, section, synonym, rule, score and iri.
        """
        from conceptmatch.formats.writing import shape_of

        given = _Polars(frame) if is_polars(frame) else _Pandas(frame)
        names = list(given.frame.columns)
        if keep_column is None:
            keep_column = [name for name in names if name not in (text_column, id_column)]
        kept = [keep_column] if isinstance(keep_column, str) else list(dict.fromkeys(keep_column))
        for name in [text_column, *kept, *([] if id_column is None else [id_column])]:
            if name not in names:
                raise unknown("column", name, map(str, names))
            if names.count(name) > 1:
                raise ConceptMatchError(f"The frame has several columns {name!r}. Rename all but one.")
        ids = given.labels() if id_column is None else given.frame[id_column]
        texts = list(map(text_or_empty, given.frame[text_column].to_list()))
        for label, text in zip(given.labels(), texts, strict=True):
            if not isinstance(text, str):
                raise ConceptMatchError(
                    f"Row {label!r} of the column {text_column!r} holds {text!r:.40}, which is no text. "
                    "Name the column of texts, or convert it to strings."
                )
        if apart := _kept_apart(ids.to_list(), texts):
            ids = given.series(np.array(apart, object), str)
            kept += [id_column] * (id_column is not None and id_column not in kept)

        system = cast(System, self)
        shape = shape_of(system, extra_columns(columns))
        if "page" in shape.extra:
            raise ConceptMatchError("The texts of a frame have no pages. Leave that column out.")
        found, rows = _annotated(system, texts, shape, jobs)
        table: dict[Hashable, Any] = {
            name: given.series(found[name], kind) for name, kind in shape.types().items()
        }
        table["document"] = given.take(ids, rows)
        titles = shape._replace(kept=tuple(map(str, kept))).kept_headings()
        for name, title in zip(kept, titles, strict=True):
            table[name if title == str(name) else title] = given.take(given.frame[name], rows)
        return cast(Frame, given.library.DataFrame(table))


def _kept_apart(ids: list[Any], texts: list[str]) -> list[str] | None:
    """The ids as strings, if some must change since they stand for different texts."""
    spelled = list(map(str, ids))
    if len(set(spelled)) == len(spelled):
        return None
    with closing(Register()) as register:
        apart = [
            register.admit(Placed(Document(id, text), "row", number)).id if text else id
            for number, (id, text) in enumerate(zip(spelled, texts, strict=True))
        ]
        register.report()
    return None if apart == spelled else apart


def _annotated(system: System, texts: list[str], shape: Shape, jobs: int) -> tuple[dict[str, Array], Array]:
    """The columns of the annotations, and the number of each one's text."""
    from conceptmatch.formats.output.cells import Cells
    from conceptmatch.formats.output.columns import Batch
    from conceptmatch.formats.writing import batches, ontologies_of

    results = ((Document(""), found) for found in system.annotate_many(texts, jobs))
    parts: dict[str, list[Any]] = {name: [] for name in shape.types()}
    owners, first = [], 0
    for some in batches(results) if texts else [[(Document(""), Annotations.of("", []))]]:
        batch = Batch(some, ontologies_of(system))
        for name, column in batch.columns(shape).items():
            parts[name].append(np.array(column.tolist(), object) if isinstance(column, Cells) else column)
        owners.append(batch.owners + first)
        first += len(some)
    return {name: np.concatenate(own) for name, own in parts.items()}, np.concatenate(owners)


class _Pandas:
    def __init__(self, frame: Any) -> None:
        import pandas as pd

        if not isinstance(frame, pd.DataFrame):
            raise TypeError(f"Expected a DataFrame of pandas or polars, not {type(frame).__name__}.")
        self.frame, self.library = frame, pd

    def labels(self) -> Any:
        return self.frame.index.to_flat_index().to_series()

    def series(self, values: Array, kind: type) -> Any:
        return self.library.Series(values, dtype=kind)

    def take(self, series: Any, rows: Array) -> Any:
        return series.take(rows).reset_index(drop=True)


class _Polars:
    def __init__(self, frame: Any) -> None:
        import polars as pl

        self.frame, self.library = frame.lazy().collect(), pl

    def labels(self) -> Any:
        return self.library.Series(np.arange(len(self.frame)))

    def series(self, values: Array, kind: Any) -> Any:
        return self.library.Series(
            values=values.tolist() if kind is str else values, dtype=kind, nan_to_null=True
        )

    def take(self, series: Any, rows: Array) -> Any:
        return series.gather(rows)
