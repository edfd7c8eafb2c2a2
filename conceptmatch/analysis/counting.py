"""`count`, for Python."""

import warnings
from typing import Any

import pandas as pd

from conceptmatch.analysis.counts import Counts, Names
from conceptmatch.errors import ConceptMatchWarning
from conceptmatch.io.cells import as_string
from conceptmatch.io.files import ENCODING, StrPath
from conceptmatch.io.guard import forcing
from conceptmatch.ontology import Source


def count(
    found: Any,
    ontology: Source = None,
    *,
    by: Names = (),
    roll_up: bool = False,
    slim: Any = None,
    relations: Names = (),
    pairs: str | None = None,
    min_count: int = 1,
    leave_out: Names | None = None,
    document_column: str = "document",
    chart: StrPath | None = None,
    encoding: str = ENCODING,
    force: bool = False,
) -> pd.DataFrame:
    """The mentions and documents of each concept, or with `pairs` of each two; see docs/count.md.

    `found` is a table of annotations, a folder or list of them, a DataFrame, or results such as
    `annotate_many` gives, alone or each with its document. `attrs["left_out"]` says what did not count.
    `force` lets the chart replace a file that is not our own.
    """
    if chart is not None:
        from conceptmatch.analysis.chart import chart_format, draw

        chart_format(chart)
    counts = Counts(
        found,
        ontology,
        by=by,
        roll_up=roll_up,
        slim=slim,
        relations=relations,
        pairs=pairs,
        min_count=min_count,
        leave_out=leave_out,
        document_column=document_column,
        encoding=encoding,
    )
    if chart is not None:
        with forcing(force):
            draw(counts, chart)
    # A list of documents and ids is no table of mentions, unless other rows beside it have assertions.
    if counts.unasserted and counts.tables.columns & {"text", "negated"}:
        warnings.warn(counts.caveat(), ConceptMatchWarning, stacklevel=2)
    frame = counts.to_pandas()
    if isinstance(found, pd.DataFrame):  # Its own types, so that the two can be merged.
        for name in set(counts.by) & set(found):
            distinct = found[name].drop_duplicates().tolist()
            frame[name] = frame[name].map({as_string(value).strip(): value for value in distinct})
    return frame
