"""From a DataFrame of texts to one of annotations."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from conceptmatch.annotations import Annotations
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.systems.system import System

if TYPE_CHECKING:
    import pandas as pd


class AnnotatesFrames:
    """Gives a system `annotate_frame`. It is no part of `System`, which users' own classes satisfy."""

    def annotate_frame(
        self,
        frame: "pd.DataFrame",
        text_column: Hashable,
        *,
        id_column: Hashable | None = None,
        keep_column: str | Sequence[Hashable] | None = None,
        columns: str | Iterable[str] = (),
        jobs: int = 1,
    ) -> "pd.DataFrame":
        """A row per annotation of the texts in a column, as in a TSV of annotations. See docs/output.md.

        `document` is the row's label in the index, or its value in `id_column`. The frame's other columns
        are carried through with their types, or only those in `keep_column`. `columns` adds any of
        sentence, section, synonym, rule, score and iri.
        """
        import pandas as pd

        from conceptmatch.formats.output.cells import Cells
        from conceptmatch.formats.output.columns import Batch
        from conceptmatch.formats.output.shape import extra_columns
        from conceptmatch.formats.writing import batches, ontologies_of, shape_of

        if keep_column is None:
            keep_column = [name for name in frame.columns if name not in (text_column, id_column)]
        kept = [keep_column] if isinstance(keep_column, str) else list(dict.fromkeys(keep_column))
        for name in [text_column, *kept, *([] if id_column is None else [id_column])]:
            if name not in frame.columns:
                raise unknown("column", name, map(str, frame.columns))
            if frame[name].ndim > 1:
                raise ConceptMatchError(f"The frame has several columns {name!r}. Rename all but one.")
        system = cast(System, self)
        shape = shape_of(system, extra_columns(columns))
        texts = _texts(frame[text_column])
        results = ((Document(""), found) for found in system.annotate_many(texts, jobs))
        parts: dict[str, list[Any]] = {name: [] for name in shape.types()}
        owners, first = [], 0
        for some in batches(results) if texts else [[(Document(""), Annotations.of("", []))]]:
            batch = Batch(some, ontologies_of(system))
            for name, column in batch.columns(shape).items():
                parts[name].append(np.array(column.tolist(), object) if isinstance(column, Cells) else column)
            owners.append(batch.owners + first)
            first += len(some)
        rows = np.concatenate(owners)
        table: dict[Hashable, Any] = {
            name: pd.Series(np.concatenate(parts[name]), dtype=kind) for name, kind in shape.types().items()
        }
        ids = frame.index.to_flat_index().to_series() if id_column is None else frame[id_column]
        table["document"] = ids.take(rows).reset_index(drop=True)
        titles = shape._replace(kept=tuple(map(str, kept))).kept_headings()
        for name, title in zip(kept, titles, strict=True):
            table[name if title == str(name) else title] = frame[name].take(rows).reset_index(drop=True)
        return pd.DataFrame(table)


def _texts(column: "pd.Series[Any]") -> list[str]:
    """A missing text is an empty one."""
    texts = ["" if absent else text for text, absent in zip(column.tolist(), column.isna(), strict=True)]
    for label, text in zip(column.index, texts, strict=True):
        if not isinstance(text, str):
            raise ConceptMatchError(
                f"Row {label!r} of the column {column.name!r} holds {text!r:.40}, which is no text. "
                "Name the column of texts, or convert it with astype(str)."
            )
    return texts
