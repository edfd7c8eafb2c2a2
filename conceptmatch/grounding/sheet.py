"""A user's table of strings to map, read so that it can be written out again as it was."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.io import cells, names
from conceptmatch.io.files import open_text
from conceptmatch.io.spreadsheets import Table, from_text, heading, open_table

_NUMBERS = (bool, int, float)
_JSONL = (".jsonl", ".ndjson")


class Sheet(NamedTuple):
    headings: list[str]
    rows: list[list[Any]]
    """A cell is a string, or a number where the file says that it is one."""
    lines: list[int]

    def place(self, column: str) -> int:
        """Of the heading as written, or else in any case and spacing."""
        for same in str, heading:
            places = [at for at, written in enumerate(self.headings) if same(written) == same(column)]
            if len(places) > 1:
                raise ConceptMatchError(f"Two columns are {column}. Rename one.")
            if places:
                return places[0]
        raise unknown("column", column, self.headings)

    @staticmethod
    def string(row: list[Any], at: int) -> str:
        return cells.as_string(row[at]).strip()

    def strings(self, column: str) -> list[str]:
        at = self.place(column)
        return [self.string(row, at) for row in self.rows]

    def typed(self) -> list[type]:
        """The type of each column. One with any text, or with a huge integer, is made all text."""
        kinds: list[type] = []
        for at in range(len(self.headings)):
            found = {type(row[at]) for row in self.rows if row[at] is not None}
            kind = float if found == {int, float} else next((k for k in _NUMBERS if found == {k}), str)
            if any(type(row[at]) is int and not cells.is_exact(row[at]) for row in self.rows):
                kind = str
            for row in self.rows if kind is str else ():
                row[at] = None if row[at] is None else cells.as_string(row[at])
            kinds.append(kind)
        return kinds


def _records(path: Path, encoding: str) -> Sheet:
    records: dict[int, dict[str, Any]] = {}
    with open_text(path, encoding) as lines:
        for number, line in enumerate(lines, 1):
            try:
                record = json.loads(line) if line.strip() else {}
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise ConceptMatchError(f"{path}, line {number} is no JSON object. Write one on each line.")
            records |= {number: record} if record else {}
    keys = list(dict.fromkeys(key for record in records.values() for key in record))
    values = ([record.get(key) for key in keys] for record in records.values())
    return Sheet(
        keys,
        [
            [json.dumps(v, ensure_ascii=False) if isinstance(v, list | dict) else v for v in row]
            for row in values
        ],
        list(records),
    )


def _values(path: Path) -> Iterator[dict[int, Sequence[Any]]]:
    """Each sheet's typed cells by line, of a workbook or a Parquet file."""
    if names.suffix(path) == ".parquet":
        import pyarrow.parquet

        try:
            columns = [column.to_pylist() for column in pyarrow.parquet.read_table(path).columns]
        except (pyarrow.ArrowException, ValueError) as error:
            raise ConceptMatchError(f"{path} is a damaged Parquet file: {error}") from None
        yield dict(enumerate(zip(*columns, strict=True), 2))
    else:
        import openpyxl

        with path.open("rb") as stream:
            for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                yield dict(enumerate(sheet.iter_rows(values_only=True), 1))


def _restore_numbers(path: Path, rows: dict[int, list[Any]]) -> None:
    for values in _values(path):
        for line, row in rows.items():
            for at, value in enumerate(values.get(line, ())[: len(row)]):
                if isinstance(value, _NUMBERS) and cells.as_string(value) == row[at]:
                    row[at] = value


def has_column(path: Path, column: str, encoding: str) -> bool:
    if not path.is_file() or not path.stat().st_size:
        return False
    if names.suffix(path) in _JSONL:
        with open_text(path, encoding) as lines:
            return f'"{column}":' in next(iter(lines), "")
    with open_table(path, encoding) as table:
        return table.has([column])


def _below_a_title(table: Table) -> list[str]:
    """The first heading, if lines of one cell stand above them."""
    rows = [[cell for cell in row if heading(cell)] for row in table.top()]
    return next((row[:1] for row in rows if len(row) > 1), []) if rows and len(rows[0]) == 1 else []


def read_sheet(path: Path, columns: Sequence[str], encoding: str) -> Sheet:
    """`columns` are those that must be there. Without any, a `.txt` file is a list of strings."""
    suffix = names.suffix(path)
    if suffix in _JSONL:
        return _records(path, encoding)
    if suffix == ".txt" and not columns:
        with open_text(path, encoding) as lines:
            listed = {number: [line.rstrip("\r\n")] for number, line in enumerate(lines, 1) if line.strip()}
        return Sheet(["text"], list(listed.values()), list(listed))
    with open_table(path, encoding) as table:
        rows: dict[int, list[Any]] = {}
        for row in table.cells(columns or _below_a_title(table)):
            if isinstance(row, ConceptMatchError):
                raise row
            rows[row[0]] = [(from_text(cell) if suffix == ".csv" else cell) or None for cell in row[1]]
    if path.suffix.lower() in (".xlsx", ".xlsm", ".parquet"):
        _restore_numbers(path, rows)
    return Sheet(list(table.headings.values()), list(rows.values()), list(rows))
