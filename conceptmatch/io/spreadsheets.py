"""Tables for spreadsheets, and tables as spreadsheets save them."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, dropwhile, islice
from typing import Any

from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.io import cells
from conceptmatch.io.cells import Cells
from conceptmatch.io.files import ENCODING, StrPath, decoded, lines_of, open_bytes, with_head

# A heading, or a tuple of the headings that may stand for one column.
Column = str | tuple[str, ...]
Row = tuple[int, dict[str, str]]

_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
_SEPARATORS = "\t,;|"
# A first line that only tells Excel the separator.
_HINT = re.compile(r'"?sep=."?\s*')
_LINES_ABOVE_HEADER = 30


def as_text(cell: Any) -> Any:
    """A cell that a spreadsheet will not run as a formula. Numbers are left alone."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def heading(cell: str) -> str:
    """A header cell as a key: "Concept ID" becomes `concept_id`."""
    return "_".join(re.findall(r"[^\W_]+", cell.lower()))


def is_binary(head: bytes) -> bool:
    """Whether a file that starts so is a workbook or Parquet. `open_bytes` has unpacked any other zip."""
    return head.startswith((cells.WORKBOOK, cells.PARQUET))


class Table:
    """A table in CSV, TSV, Excel or Parquet, which its bytes tell apart. Its rows can be read once.

    `columns` are always those that must be there. One with several possible headings is keyed by the first.
    """

    def __init__(self, stream: Any, name: str, encoding: str = ENCODING, head: bytes | None = None) -> None:
        """Give `head` if the stream came from `with_head`. Text is not consumed until its rows are read."""
        if head is None:
            stream, head = with_head(stream)
        self.name = name
        self.headings: dict[str, str] = {}
        """Each column's key and its heading as written, in order, once `rows` or `cells` is called."""
        self._stream, self._encoding = stream, encoding
        self._lines: list[str] | None = None
        self._hints = 0
        self._sheets: dict[str, tuple[list[Cells], Iterator[Cells]]] = {}
        if is_binary(head):
            is_parquet = head.startswith(cells.PARQUET)
            found = {"": cells.parquet(stream, name)} if is_parquet else cells.sheets(stream, name)
            for title, rest in found.items():
                top = list(islice(rest, _LINES_ABOVE_HEADER))
                if any(cell.strip() for _, row in top for cell in row):
                    self._sheets[title] = top, rest
        else:
            text = io.StringIO(head.decode(encoding, "replace"), newline="")
            self._lines = list(islice(text, _LINES_ABOVE_HEADER))
            if self._lines and _HINT.fullmatch(self._lines[0]):
                self._lines[0], self._hints = "\n", 1

    def top(self, separator: str | None = None, columns: Sequence[Column] = ()) -> list[list[str]]:
        """The first rows that are not empty, to judge a table by. With `columns`, from their header on."""
        if self._lines is not None:
            header = find_header(self._lines, columns) if columns else None
            above, separator = header[:2] if header else (0, separator or self._separator())
            found = [_split(line, separator) for line in self._lines[above:]]
        else:
            tops = ([row for _, row in top] for top, _ in self._sheets.values())
            below = (list(dropwhile(lambda row: columns and not _keys(row, columns), top)) for top in tops)
            found = next(filter(None, below), [])
        return [row for row in found if any(map(str.strip, row))]

    def has(self, columns: Sequence[Column]) -> bool:
        """Whether there is a header row with these columns."""
        if self._lines is not None:
            return bool(find_header(self._lines, columns))
        return any(_keys(row, columns) for top, _ in self._sheets.values() for _, row in top)

    def rows(
        self, columns: Sequence[Column] = (), *, header: Sequence[str] = (), separator: str | None = None
    ) -> Iterator[Row | ConceptMatchError]:
        """Each row's line number and its untouched cells by key, or an error in place of a bad row.

        For a table without a header row, `header` gives the headings. `separator` overrides the one found.
        """
        found = self.cells(columns, header=header, separator=separator)
        return _keyed(found, list(self.headings))

    def cells(
        self, columns: Sequence[Column] = (), *, header: Sequence[str] = (), separator: str | None = None
    ) -> Iterator[Cells | ConceptMatchError]:
        """`rows`, but faster, with a list in the order of `headings` for each row."""
        body: Iterator[Cells | ConceptMatchError]
        if self._lines is None:
            line, written, body = self._sheet(columns, header)
        elif header:
            line, written, separator = 0, list(header), separator or self._separator()
            body = self._text(self._hints, separator, len(header), next(filter(str.strip, self._lines), ""))
        elif found := find_header(self._lines, columns, separator or _SEPARATORS):
            above, separator, _ = found
            line, written = above + 1, _split(self._lines[above], separator)
            body = self._text(line, separator, len(written), self._lines[above])
        else:
            for _ in self._text(_LINES_ABOVE_HEADER, "\t", 1, ""):
                break  # The cause may be the encoding.
            raise _no_header(self.name, columns, next(filter(str.strip, self._lines), ""))
        keys = _unique(_keys(written, columns) or list(map(heading, written)), columns, self.name, line)
        self.headings = dict(zip(keys, map(str.strip, written), strict=True))
        return _fitted(body, self.name, len(keys), separator)

    def _separator(self) -> str:
        """The first separator that every one of the first lines has, or else a tab."""
        lines = [line for line in (self._lines or [])[: _LINES_ABOVE_HEADER - 1] if line.strip()]
        if any("\t" in line for line in lines):
            return "\t"
        return next((s for s in _SEPARATORS if all(len(_split(line, s)) > 1 for line in lines)), "\t")

    def _text(self, skip: int, separator: str, width: int, first: str) -> Iterator[Cells | ConceptMatchError]:
        # People type a space after a comma, but there only if they typed one in the header.
        spaced = separator != "\t" and f"{separator} " in first
        with decoded(self._stream, self.name, self._encoding, "") as text:
            lines = islice(lines_of(text, self.name), skip, None)
            yield from cells.delimited(lines, self.name, separator, width, skip + 1, spaced)

    def _sheet(
        self, columns: Sequence[Column], header: Sequence[str]
    ) -> tuple[int, list[str], Iterator[Cells]]:
        """The first sheet with these columns: the line and cells of its header, and the rows below."""
        for title, (top, rest) in self._sheets.items():
            rows = [(0, list(header)), *top] if header else top
            for above, (line, row) in enumerate(rows):
                if header or _keys(row, columns):
                    if others := [repr(other) for other in self._sheets if other != title]:
                        message = f"{self.name}: read the sheet {title!r}, and not {', '.join(others)}."
                        warnings.warn(message, ConceptMatchWarning, stacklevel=2)
                    return line, row, chain(rows[above + 1 :], rest)
        raise _no_header(self.name, columns, ",".join(next(iter(self.top()), [])))


@contextmanager
def open_table(path: StrPath, encoding: str = ENCODING) -> Iterator[Table]:
    with open_bytes(path) as stream:
        yield Table(stream, str(path), encoding)


def read_table(path: StrPath, columns: Sequence[Column], encoding: str = ENCODING) -> Iterator[Row]:
    """Each row's line number and its cells by `heading`, trimmed. `columns` are those that must be there."""
    with open_table(path, encoding) as table:
        yield from trimmed(table.rows(columns))


def trimmed(table: Iterable[Row | ConceptMatchError]) -> Iterator[Row]:
    for row in table:
        if isinstance(row, ConceptMatchError):
            raise row
        yield row[0], {key: from_text(cell.strip()).strip() for key, cell in row[1].items()}


def find_header(
    lines: Iterable[str], columns: Sequence[Column], separators: str = _SEPARATORS
) -> tuple[int, str, list[str]] | None:
    """The number of lines above the header, the separator, and the keys of the columns."""
    for above, line in enumerate(islice(lines, _LINES_ABOVE_HEADER)):
        found = [(s, keys) for s in separators if (keys := _keys(_split(line, s), columns))]
        if found:
            return above, *max(found, key=lambda candidate: len(candidate[1]))
    return None


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[: 2**16].strip("\r\n")], delimiter=separator, skipinitialspace=True))


def _keys(row: list[str], columns: Sequence[Column]) -> list[str] | None:
    """The keys of a row's cells, if it is a header with these columns."""
    keys = list(map(heading, row))
    for column in columns:
        names = list(map(heading, _names(column)))
        if (present := next((name for name in names if name in keys), None)) is None:
            return None
        keys = [names[0] if key == present else key for key in keys]
    return keys if any(keys) else None


def _unique(keys: list[str], columns: Sequence[Column], name: str, line: int) -> list[str]:
    """A second column of one heading, as in "synonym, synonym", becomes `synonym_2`."""
    for key in (heading(_names(column)[0]) for column in columns):
        if keys.count(key) > 1:
            raise ConceptMatchError(f"{name}, line {line}: two columns are {key}. Rename one.")
    written, seen, unique = set(keys), Counter[str](), []
    for key in keys:
        seen[key] += 1
        while seen[key] > 1 and f"{key}_{seen[key]}" in written:
            seen[key] += 1
        unique.append(f"{key}_{seen[key]}" if seen[key] > 1 else key)
    return unique


def _fitted(
    body: Iterable[Cells | ConceptMatchError], name: str, width: int, separator: str | None
) -> Iterator[Cells | ConceptMatchError]:
    """The rows that are not empty, each with `width` cells."""
    for row in body:
        if isinstance(row, ConceptMatchError):
            yield row
        elif len(found := row[1]) > width and any(map(str.strip, found[width:])):
            remedy = f"Put quotes around a cell that holds {separator!r}" if separator else "Add a heading"
            yield ConceptMatchError(
                f"{name}, line {row[0]}: {len(found)} cells under {width} headings. {remedy}."
            )
        elif any(map(str.strip, found)):
            yield row if len(found) == width else (row[0], (found + [""] * width)[:width])


def _keyed(body: Iterable[Cells | ConceptMatchError], keys: list[str]) -> Iterator[Row | ConceptMatchError]:
    for row in body:
        yield row if isinstance(row, ConceptMatchError) else (row[0], dict(zip(keys, row[1], strict=True)))


def _no_header(name: str, columns: Sequence[Column], start: str) -> ConceptMatchError:
    wanted = f" with the columns {', '.join(_names(column)[0] for column in columns)}" * bool(columns)
    return ConceptMatchError(f"{name} needs a header row{wanted}, but starts with {start.strip()[:80]!r}.")


def _names(column: Column) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else column
