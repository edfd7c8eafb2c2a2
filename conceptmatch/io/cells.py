"""The cells of delimited text, Excel workbooks and Parquet files, as strings, a row at a time."""

import csv
import io
import math
import re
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
# A number format that only pads with zeros, as 00000, 000-00-0000, "P"000 and 000.00 do.
_PADDED = re.compile(r'(?P<whole>(?:"[^"]*"|\\.|[-0 /()])+)(?:\.(?P<decimals>0+))?')
_PIECE = re.compile(r'"([^"]*)"|\\(.)|(.)')


def delimited(
    lines: Iterable[str], name: str, separator: str, width: int, number: int = 1, spaced: bool = False
) -> Iterator[Cells | ConceptMatchError]:
    """Rows of about `width` cells, from line `number` on. Quotes that enclose no cell are text.

    The csv module reads each row. Left to itself it would let the raw quotes in the names of SNOMED CT or
    HGNC swallow the rows after them, while our own TSV does quote a cell with a line end.
    """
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


def is_exact(number: Any) -> bool:
    """Whether every format of table holds this as a number. A spreadsheet keeps 15 digits of an integer."""
    return math.isfinite(number) if isinstance(number, float) else bool(abs(number) < 10**15)


def _shown(cell: Any) -> str:
    """A workbook's cell. A number that its format pads with zeros is an id, and is read as Excel shows it."""
    value = cell.value
    if type(value) not in (int, float) or value < 0 or not (form := _PADDED.fullmatch(cell.number_format)):
        return as_string(value)
    pieces, places = _PIECE.findall(form["whole"]), len(form["decimals"] or "")
    zeros = sum(plain == "0" for *_, plain in pieces)
    if zeros < 2 or round(value, places) != value:
        return as_string(value)
    whole, point, decimals = f"{value:.{places}f}".partition(".")
    # The first zero takes the digits for which there are no others.
    digits = iter([(whole := whole.zfill(zeros))[: 1 - zeros], *whole[1 - zeros :]])
    return "".join(next(digits) if piece[2] == "0" else "".join(piece) for piece in pieces) + point + decimals


def _seekable(stream: IO[bytes]) -> IO[bytes]:
    """Both formats keep their table of contents at the end, where a pipe cannot look."""
    return stream if stream.seekable() else io.BytesIO(stream.read())


def sheets(stream: IO[bytes], name: str) -> dict[str, Iterator[Cells]]:
    """The rows of each visible sheet of a workbook, by its title."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    def rows(sheet: Any) -> Iterator[Cells]:
        sheet.reset_dimensions()  # Many programs state them wrongly.
        number = 1
        try:
            for row in sheet.iter_rows():
                yield number, [unescape(_shown(cell)) for cell in row]
                number += 1
        except Exception as error:  # openpyxl passes on whatever its parsers raise.
            raise ConceptMatchError(
                f"{name} is damaged in or after row {number} ({error}). Mend that row, or save it again."
            ) from None

    stream = _seekable(stream)
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
        limits.UNPACKED.check(size, f"{name}, unpacked,")
        with warnings.catch_warnings(action="ignore"):  # They are about styles.
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
    except ConceptMatchError:
        raise
    except Exception as error:
        raise ConceptMatchError(
            f"{name} is not an Excel workbook, or is damaged ({error}). Save it again."
        ) from None
    return {sheet.title: rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _strings(column: Any, name: str, first: int) -> list[str]:
    try:
        return list(map(as_string, column.to_pylist()))
    except (ValueError, OverflowError) as error:
        if len(column) == 1:
            raise ConceptMatchError(f"{name}, line {first}: a cell cannot be read ({error}).") from None
    half = len(column) // 2
    return _strings(column[:half], name, first) + _strings(column[half:], name, first + half)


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
            columns = [_strings(column, name, number) for column in batch.columns]
            yield from enumerate(map(list, zip(*columns, strict=True)), number)
            number += batch.num_rows
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise ConceptMatchError(f"{name} is truncated or damaged ({error}). Get a new copy.") from None
