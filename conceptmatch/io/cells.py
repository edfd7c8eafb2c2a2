"""The cells of delimited text, Excel workbooks and Parquet files, as strings, a row at a time."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from itertools import islice
from typing import IO, Any

from conceptmatch.errors import ConceptMatchError, missing_extra
from conceptmatch.runtime import limits

# A row's line number and its cells.
Cells = tuple[int, list[str]]

WORKBOOK, PARQUET = b"PK\x03\x04", b"PAR1"


def delimited(
    lines: Iterable[str], name: str, separator: str, width: int, number: int = 1, spaced: bool = False
) -> Iterator[Cells | ConceptMatchError]:
    """Rows of about `width` cells, from line `number` on. Quotes that enclose no cell are text."""
    csv.field_size_limit(min(max(limits.DOCUMENT.value, 2**17), 2**31 - 1))
    lines = iter(lines)
    again: list[str] = []  # Lines that a stray quote had swallowed, the next one last.
    taken: list[str] = []
    failed_at = 0  # A quote that is still open at the end of an earlier line would fail there again.

    def following() -> str:
        taken.append(again.pop() if again else next(lines, ""))
        return taken[-1]

    while line := again.pop() if again else next(lines, ""):
        cells, length = line.rstrip("\r\n").split(separator), 1
        if '"' in line or spaced:
            again.append(line)
            taken.clear()
            try:
                source = islice(iter(following, ""), 1 if number < failed_at else None)
                quoted = next(csv.reader(source, delimiter=separator, strict=True, skipinitialspace=spaced))
                # Two stray quotes pair up across lines that are each a whole row.
                stray = separator == "\t" and width > 1 and len(taken) > 1
                if not (stray and all(row.count("\t") == width - 1 for row in taken)):
                    cells, length = quoted, len(taken)
            except csv.Error as error:
                failed_at = max(failed_at, number + len(taken) - 1)
                if separator != "\t" and any(cell.count('"') % 2 for cell in cells):
                    yield ConceptMatchError(
                        f"{name}, line {number}: the quotes do not pair up ({error}). "
                        'Write a cell that holds quotes as "a ""b"" c".'
                    )
                    number += len(taken)
                    continue
            again += filter(None, reversed(taken[length:]))
        yield number, cells
        number += length


def as_string(value: Any) -> str:
    """A typed cell as a person would type it. A list has `|` between its items, and spans are `3 8;12 17`."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, dict):
        return " ".join(map(as_string, value.values()))
    if isinstance(value, list) and value and isinstance(value[0], list | dict):
        return ";".join(as_string(item).replace("|", " ") for item in value)
    return "|".join(map(as_string, value)) if isinstance(value, list) else str(value)


def _seekable(stream: IO[bytes]) -> IO[bytes]:
    """Both formats keep their table of contents at the end, where a pipe cannot look."""
    return stream if stream.seekable() else io.BytesIO(stream.read())


def sheets(stream: IO[bytes], name: str) -> dict[str, Iterator[Cells]]:
    """The rows of each visible sheet of a workbook, by its title."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    def damaged(error: Exception) -> ConceptMatchError:
        return ConceptMatchError(f"{name} is not an Excel workbook, or is damaged ({error}). Save it again.")

    def rows(sheet: Any) -> Iterator[Cells]:
        sheet.reset_dimensions()  # Many programs state them wrongly.
        try:
            for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
                yield number, [unescape(as_string(value)) for value in row]
        except Exception as error:  # openpyxl passes on whatever its parsers raise.
            raise damaged(error) from None

    stream = _seekable(stream)
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
        limits.UNPACKED.check(size, f"{name}, unpacked,")
        with warnings.catch_warnings(action="ignore"):  # They are about styles.
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
    except ConceptMatchError:
        raise
    except Exception as error:
        raise damaged(error) from None
    return {sheet.title: rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}


def parquet(stream: IO[bytes], name: str) -> Iterator[Cells]:
    """The names of the columns as line 1, and then the rows."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise missing_extra("Reading Parquet", "parquet") from None
    try:
        file = pyarrow.parquet.ParquetFile(_seekable(stream))
        yield 1, list(file.schema_arrow.names)
        number = 2
        for batch in file.iter_batches(4096, use_threads=False):
            columns = [map(as_string, column.to_pylist()) for column in batch.columns]
            yield from enumerate(map(list, zip(*columns, strict=True)), number)
            number += batch.num_rows
    except (pyarrow.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise ConceptMatchError(f"{name} is truncated or damaged ({error}). Get a new copy.") from None
