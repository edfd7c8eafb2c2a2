"""Adding rows to a table of corrections, and taking them out, while all else in the file stays."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from conceptmatch.curation.sheets import COLUMNS, REQUIRED
from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.files import replacing
from conceptmatch.io.spreadsheets import as_text, find_header, heading
from conceptmatch.io.tables import delimited_text

Decided = Mapping[str, str]
"""A new row's cells, by the keys of `COLUMNS`."""

# What openpyxl writes back, and what a spreadsheet makes anew.
_KEPT_PARTS = re.compile(
    r".*/|\[Content_Types]\.xml|(_rels|docProps|customXml)/.*|xl/(_rels|theme|worksheets|tables|persons|"
    r"printerSettings|comments)/.*|xl/(workbook|styles|sharedStrings|calcChain|comments\d*)\.xml|.*\.vml"
)
_EXTENSION = re.compile(rb"<x14:(?:sparkline|dataValidation|conditionalFormatting)|<controls>")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_NUMBERS = "start", "end", "format_version"
_ROWS_ABOVE_HEADER = 30


def open_editor(path: Path) -> "_Lines | _Workbook":
    """Refuse a file of which anything would be lost. It may be missing or empty, or else must be readable."""
    data, suffix = path.read_bytes() if path.exists() else b"", path.suffix.lower()
    if data.startswith(b"PK") if data else suffix == ".xlsx":
        return _Workbook(path, data)
    if suffix in (".gz", ".bz2", ".xz", ".zip", ".parquet", ".xls", ".ods"):
        raise _refusal(path, "is no CSV, TSV or .xlsx file")
    return _Lines(path, data)


def _refusal(path: Path, cause: str) -> ConceptMatchError:
    return ConceptMatchError(
        f"{path} {cause}, so no decision can be added to it. To obey it and leave it as it is, add "
        "--corrections new.csv after it."
    )


def _fitted(rows: Iterable[Decided], keys: Collection[str]) -> tuple[list[Decided], list[str]]:
    """The rows as a table with these columns takes them, and the columns that it must gain."""
    if "scope" not in keys:  # With that column, the table's own rows would mean something else.
        rows = ({**row, "verdict": f"{row['verdict']} {row['scope']}", "scope": ""} for row in rows)
    rows = list(rows)
    return rows, [key for key in COLUMNS if key not in keys and any(row.get(key) for row in rows)]


class _Lines:
    """CSV or TSV, of which only the header and our own lines change."""

    def __init__(self, path: Path, data: bytes) -> None:
        separator = "," if path.suffix.lower() == ".csv" else "\t"
        # Without the byte order mark, Excel would garble all but ASCII.
        text = data.decode() or "\ufeff" + separator.join(COLUMNS) + "\r\n"
        self._path, self._mark = path, "\ufeff" * text.startswith("\ufeff")
        self._lines = list(io.StringIO(text.removeprefix("\ufeff"), newline=""))
        if not (header := find_header(self._lines, REQUIRED)):
            raise _refusal(path, "has no plain header row")
        self._above, self._separator, self._keys = header
        self._ending = "\r\n" if self._lines[self._above].endswith("\r\n") else "\n"

    def append(self, rows: Sequence[Decided]) -> None:
        rows, gained = _fitted(rows, self._keys)
        lines, keys = self._lines, self._keys + gained
        lines[-1] += self._ending * (not lines[-1].endswith(("\n", "\r")))
        if gained:
            lines[self._above] = (
                self._separator.join([lines[self._above].rstrip("\r\n"), *gained]) + self._ending
            )
        added = ([as_text(row.get(key, "")) for key in keys] for row in rows)
        self._save([*lines, delimited_text(added, self._separator, self._ending)])

    def remove(self, numbers: Collection[int]) -> None:
        for number in sorted(numbers, reverse=True):
            # Somebody may have added a note of several lines to the row.
            next(reader := csv.reader(self._lines[number - 1 :], delimiter=self._separator))
            del self._lines[number - 1 : number - 1 + reader.line_num]
        self._save(self._lines)

    def _save(self, lines: list[str]) -> None:
        with replacing(self._path) as temporary:
            temporary.write_bytes("".join([self._mark, *lines]).encode(errors="replace"))


class _Workbook:
    """No row of it ever moves, so its formulas and comments stay true."""

    def __init__(self, path: Path, data: bytes) -> None:
        import openpyxl

        self._path = path
        if data:
            for part in (archive := ZipFile(io.BytesIO(data))).namelist():
                is_extended = part.startswith("xl/worksheets/") and _EXTENSION.search(archive.read(part))
                if is_extended or not _KEPT_PARTS.fullmatch(part):
                    raise _refusal(
                        path, f"has a chart, a picture or another part that saving would lose ({part})"
                    )
            self._book = openpyxl.load_workbook(io.BytesIO(data), rich_text=True)
        else:
            self._book = openpyxl.Workbook()
            self._book.active.append(COLUMNS)
        self._sheet, self._header, self._columns = self._find_header()
        for key in self._columns.keys() & COLUMNS:
            for (cell,) in self._sheet.iter_rows(min_col=self._columns[key], max_col=self._columns[key]):
                if cell.data_type == "f":  # Its value would be gone until a spreadsheet works it out again.
                    raise _refusal(path, f"has a formula in its column {key}, at {cell.coordinate}")

    def _find_header(self) -> tuple[Any, int, dict[str, int]]:
        for sheet in (sheet for sheet in self._book.worksheets if sheet.sheet_state == "visible"):
            top = sheet.iter_rows(max_row=min(sheet.max_row, _ROWS_ABOVE_HEADER), values_only=True)
            for number, row in enumerate(top, 1):
                keys = [heading(str(value or "")) for value in row]
                if set(REQUIRED) <= set(keys):
                    return sheet, number, {key: keys.index(key) + 1 for key in keys if key}
        raise _refusal(self._path, "has no plain header row")

    def append(self, rows: Sequence[Decided]) -> None:
        rows, gained = _fitted(rows, self._columns)
        sheet, last = self._sheet, self._sheet.max_row
        for key in gained:
            self._columns[key] = sheet.max_column + 1
            sheet.cell(self._header, self._columns[key], key)
        while all(cell.value is None for cell in sheet[last]):
            last -= 1
        for number, row in enumerate(rows, last + 1):
            for key in filter(row.get, row):
                value = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", row[key])
                cell = sheet.cell(number, self._columns[key], value)
                if key in _NUMBERS:
                    cell.value = int(value)
                else:
                    cell.data_type, cell.quotePrefix = "s", True
        self._save()

    def remove(self, numbers: Collection[int]) -> None:
        for number in numbers:
            for key in self._columns.keys() & COLUMNS:
                self._sheet.cell(number, self._columns[key]).value = None
        self._save()

    def _save(self) -> None:
        with replacing(self._path) as temporary:
            self._book.save(temporary)
