"""Writing a table as TSV, CSV, XLSX, JSONL or Parquet, streamed and atomically."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any
from zipfile import ZipFile

import numpy as np

from conceptmatch.errors import ConceptMatchError, missing_extra, unknown
from conceptmatch.io.cells import WORKBOOK
from conceptmatch.io.files import Instead, StrPath, open_bytes, with_head
from conceptmatch.io.guard import Kind
from conceptmatch.io.output import STDOUT, format_by_suffix, is_gzipped, output_stream
from conceptmatch.io.spreadsheets import Table, as_text, heading, trimmed

Columns = Mapping[str, type]
"""Each heading, with the type of its cells: `str`, `int`, `float` or `bool`. Any cell may be None."""
Chunk = Any
"""Some rows as their format takes them: bytes, Arrow's `RecordBatch` for Parquet, or a list for XLSX."""

FORMATS = ("tsv", "csv", "xlsx", "jsonl", "parquet")
SUFFIXES = {f".{format}": format for format in FORMATS} | {".ndjson": "jsonl"}

_TO_FILL_IN = ("verdict", "new_id", "new_text", "new_status")
_ADDED_TO_A_WORKBOOK = re.compile(r"(?i)comment|drawing|calcChain|sheet2")
_CHUNK_ROWS = 2**12
_ROW_GROUP_BYTES = 2**24
to_json = json.JSONEncoder(ensure_ascii=False, default=lambda scalar: scalar.item()).encode


def table_kind(name: str, required: Iterable[str], optional: Iterable[str] = ()) -> Kind:
    """Tables that have these columns and no others, with no title above them and no comment or verdict."""
    needed = set(map(heading, required))
    allowed = needed.union(map(heading, optional))

    def looks_untouched(path: Path) -> bool:
        with open_bytes(path) as file:
            stream, head = with_head(file)
            if head.startswith(b"{"):
                with suppress(ValueError):
                    keys = set(map(heading, json.loads(stream.readline())))
                    return needed - {"spans"} <= keys <= allowed  # JSONL has spans only for a gap.
                return False
            if head.startswith(WORKBOOK) and any(map(_ADDED_TO_A_WORKBOOK.search, ZipFile(path).namelist())):
                return False
            table = Table(stream, str(path), head=head)
            if not (top := table.top()) or not needed <= set(map(heading, top[0])) <= allowed:
                return False
            return not any(row.get(key) for _, row in trimmed(table.rows()) for key in _TO_FILL_IN)

    return Kind(name, looks_untouched)


def write_rows(
    path: StrPath,
    columns: Columns,
    rows: Iterable[Sequence[Any]],
    format: str | None = None,
    kind: Kind | None = None,
) -> None:
    """Write rows to a file, or to standard output for "-". Without `format`, the suffix decides."""
    format, rows = table_format(path, format), iter(rows)
    some = iter(lambda: list(islice(rows, _CHUNK_ROWS)), [])
    write_chunks(Path(path), format, columns, (chunk_of(format, columns, part) for part in some), kind)


def table_format(path: StrPath, format: str | None = None) -> str:
    """The format that `path` will get. Call it before long work, since it refuses what cannot be written."""
    path = Path(path)
    format = format.lower() if format else format_by_suffix(path, SUFFIXES)
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if format == "parquet" and not find_spec("pyarrow"):
        raise missing_extra("Writing Parquet", "parquet")
    if format in ("xlsx", "parquet"):
        if is_gzipped(path):
            raise ConceptMatchError(f"{path}: a .{format} file is compressed already. Leave out the .gz.")
        if path == STDOUT and sys.stdout.isatty():
            raise ConceptMatchError(f"A .{format} file cannot be shown on a terminal. Name one with -o.")
    return format


def chunk_of(format: str, columns: Columns, rows: Sequence[Sequence[Any]]) -> Chunk:
    # NaN is how NumPy and pandas say None.
    rows = [[None if cell != cell else cell for cell in row] for row in rows]
    if format == "xlsx":
        return rows
    if format == "parquet":
        import pyarrow as pa

        cells = [
            [cell.encode(errors="replace") if isinstance(cell, str) else cell for cell in column]
            for column in zip(*rows, strict=True)
        ]
        return pa.record_batch(cells, schema=arrow_schema(columns))
    if format == "jsonl":
        text = "".join(to_json(dict(zip(columns, row, strict=True))) + "\n" for row in rows)
        return text.encode(errors="backslashreplace")  # For a lone surrogate, that is JSON's own escape.
    spelled = ([to_json(cell) if isinstance(cell, bool | np.bool_) else cell for cell in row] for row in rows)
    if format == "csv":
        return delimited_text((map(as_text, row) for row in spelled), ",", "\r\n").encode(errors="replace")
    return delimited_text(spelled, "\t").encode(errors="replace")


def delimited_text(rows: Iterable[Iterable[Any]], separator: str, ending: str = "\n") -> str:
    lines: list[str] = []
    # The writer quotes a lone CR only if that is part of its line end, so its own is replaced afterwards.
    csv.writer(SimpleNamespace(write=lines.append), delimiter=separator).writerows(rows)
    return "".join(line[:-2] + ending for line in lines)


def arrow_schema(columns: Columns) -> Any:
    import pyarrow as pa

    types = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    return pa.schema([(name, types[kind]) for name, kind in columns.items()])


def write_chunks(
    path: Path,
    format: str,
    columns: Columns,
    chunks: Iterable[Chunk],
    kind: Kind | None,
    instead: Instead = None,
) -> None:
    with output_stream(path, kind, instead) as stream:
        # The header waits for the first rows, so that a run that fails at once prints nothing.
        chunks = iter(chunks)
        chunks = chain(list(islice(chunks, 1)), chunks)
        if format == "xlsx":
            from conceptmatch.io.excel import write_workbook

            write_workbook(stream, str(path), list(columns), chain.from_iterable(chunks))
        elif format == "parquet":
            _write_parquet(stream, columns, chunks)
        else:
            # Without the byte order mark, Excel would garble all but ASCII.
            stream.write("\ufeff".encode() * (format == "csv"))
            stream.write(b"" if format == "jsonl" else chunk_of(format, columns, [list(columns)]))
            for chunk in chunks:
                stream.write(chunk)


def _write_parquet(stream: IO[bytes], columns: Columns, batches: Iterator[Chunk]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = arrow_schema(columns)
    with pq.ParquetWriter(stream, schema) as writer:
        group, size = [], 0
        for batch in batches:
            group.append(batch)
            if (size := size + batch.nbytes) >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group, schema))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group, schema))
