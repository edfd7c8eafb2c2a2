"""A row per annotation, as TSV, CSV, XLSX, JSONL or Parquet. All but XLSX are made from whole columns."""

import re
from typing import Any

import numpy as np

from conceptmatch.formats.offsets import parse_spans
from conceptmatch.formats.output.cells import CSV, JSON, TSV, Cells, Field, join
from conceptmatch.formats.output.columns import Batch, Column, values_of
from conceptmatch.formats.output.shape import Shape
from conceptmatch.io.spreadsheets import as_text
from conceptmatch.io.tables import Chunk, arrow_schema, to_json

# The first bytes of all that `as_text` would change. The last four start white space outside ASCII.
_MAY_START_A_FORMULA = np.array([n <= 32 or n in b"'=+-@\xc2\xe1\xe2\xe3" for n in range(256)])
_SURROGATE = re.compile(rb"\xed[\xa0-\xbf]")


def render(format: str, batch: Batch, shape: Shape) -> Chunk:
    columns = batch.columns(shape)
    if format == "xlsx":
        return list(zip(*map(values_of, columns.values()), strict=True))
    if format == "parquet":
        import pyarrow as pa

        return pa.record_batch(list(map(_arrow, columns.values())), schema=arrow_schema(shape.types()))
    if format == "jsonl":
        return _well_formed(_objects(columns, batch), "backslashreplace")
    separator, quoting, ending = (b",", CSV, b"\r\n") if format == "csv" else (b"\t", TSV, b"\n")
    # A review sheet is opened in a spreadsheet, whatever its format.
    guarded = format == "csv" or "verdict" in shape.extra
    fields = [
        Field(separator * bool(number), _guarded(column) if guarded else column, quoting)
        if isinstance(column, Cells)
        else Field(separator, _literals(column, ""))
        for number, column in enumerate(columns.values())
    ]
    return _well_formed(join(fields, ending).tobytes(), "replace")


def _objects(columns: dict[str, Column], batch: Batch) -> bytes:
    """Only a discontinuous annotation has `spans`, and one with a score has it even if nobody asked."""
    fields: list[Field] = []
    for name, column in columns.items():
        key = f"{', ' if fields else '{'}{to_json(name)}: ".encode(errors="backslashreplace")
        if not isinstance(column, Cells):
            fields.append(Field(key, _literals(column, "null")))
        elif name == "spans":
            rows = np.flatnonzero(column.ends > column.starts)
            lists = [to_json(parse_spans(spans)) for spans in column.select(rows).tolist()]
            fields.append(Field(key, column.replace(rows, lists), optional=True))
            if "score" not in columns:
                fields.append(Field(b', "score": ', _literals(batch.score(), ""), optional=True))
        else:
            fields.append(Field(key, column, JSON))
    return join(fields, b"}\n").tobytes()


def _literals(column: Any, missing: str) -> Cells:
    if column.dtype.kind == "i":
        cells, rows = Cells.numbers(np.asarray(column)), np.flatnonzero(np.ma.getmask(column))
        return cells.replace(rows, [missing] * len(rows))
    if column.dtype.kind == "b":
        return Cells.coded(["false", "true"], column.astype(np.int64))
    values, codes = np.unique(column, return_inverse=True)
    return Cells.coded([missing if value is None else to_json(value) for value in values_of(values)], codes)


def _guarded(cells: Cells) -> Cells:
    rows = np.flatnonzero(cells.ends > cells.starts)
    rows = rows[_MAY_START_A_FORMULA[cells.pool[cells.starts[rows]]]]
    return cells.replace(rows, list(map(as_text, cells.select(rows).tolist())))


def _well_formed(data: bytes, errors: str) -> bytes:
    """UTF-8 holds no lone surrogate. It becomes JSON's own escape, or else one character."""
    if b"\xed" in data and _SURROGATE.search(data):
        return data.decode(errors="surrogatepass").encode(errors=errors)
    return data


def _arrow(column: Column) -> Any:
    import pyarrow as pa

    if not isinstance(column, Cells):
        return _arrow_numbers(column)
    pool, offsets = column.packed()
    if _SURROGATE.search(pool.data):
        return pa.array([text.encode(errors="replace") for text in column.tolist()], pa.string())
    strings = pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(pool))
    return strings.cast(pa.string())


def _arrow_numbers(column: Any) -> Any:
    """Made of buffers, since `pyarrow.array` would import pandas."""
    import pyarrow as pa

    def bits(flags: Any) -> Any:
        return pa.py_buffer(np.packbits(flags, bitorder="little"))

    data = bits(column) if column.dtype.kind == "b" else pa.py_buffer(np.ascontiguousarray(column))
    return pa.Array.from_buffers(
        pa.from_numpy_dtype(column.dtype), len(column), [bits(np.ma.filled(column == column, False)), data]
    )
