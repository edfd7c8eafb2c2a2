"""Tables for spreadsheets, and tables as spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.files import ENCODING, StrPath, open_text, write_text

# A heading, or a tuple of the headings that may stand for one column.
Column = str | tuple[str, ...]
Row = tuple[int, dict[str, str]]

_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
_SEPARATORS = "\t,;|"
_LINES_ABOVE_HEADER = 30


def as_text(cell: Any) -> Any:
    """A cell that a spreadsheet will not run as a formula. Numbers are left alone."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def write_table(path: StrPath, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a CSV file atomically. Without the byte order mark, Excel would garble all but ASCII."""
    with write_text(path) as stream:
        stream.write("\ufeff")
        csv.writer(stream).writerows(map(as_text, row) for row in chain([header], rows))


def read_table(path: StrPath, columns: Sequence[Column], encoding: str = ENCODING) -> Iterator[Row]:
    """Each row's line number and its cells by `heading`, trimmed. `columns` are those that must be there."""
    with open_text(path, encoding, newline="") as lines:
        yield from trimmed(rows(lines, str(path), columns))


def trimmed(table: Iterable[Row | ConceptMatchError]) -> Iterator[Row]:
    for row in table:
        if isinstance(row, ConceptMatchError):
            raise row
        yield row[0], {key: from_text(cell.strip()).strip() for key, cell in row[1].items()}


def heading(cell: str) -> str:
    """A header cell as a key: "Concept ID" becomes `concept_id`."""
    return "_".join(re.findall(r"[^\W_]+", cell.lower()))


def find_header(lines: Iterable[str], columns: Sequence[Column]) -> tuple[int, str, list[str]] | None:
    """The number of lines above the header, the separator, and the keys of the columns."""
    wanted = [[heading(name) for name in _names(column)] for column in columns]
    for above, line in enumerate(islice(lines, _LINES_ABOVE_HEADER)):
        found = []
        for separator in _SEPARATORS:
            cells = next(
                csv.reader([line[:10_000].strip("\r\n")], delimiter=separator, skipinitialspace=True)
            )
            keys = [heading(cell) for cell in cells]
            if all(set(names) & set(keys) for names in wanted):
                found.append((separator, keys))
        if found:
            separator, keys = max(found, key=lambda candidate: len(candidate[1]))
            for names in wanted:
                present = next(name for name in names if name in keys)
                keys = [names[0] if key == present else key for key in keys]
            return above, separator, keys
    return None


def rows(
    lines: Iterable[str], name: str, columns: Sequence[Column], first_line: int = 1
) -> Iterator[Row | ConceptMatchError]:
    """The rows under the header with their cells untouched, or an error in place of a bad one.

    A column with several possible headings is keyed by the first.
    """
    lines = iter(lines)
    top = list(islice(lines, _LINES_ABOVE_HEADER))
    if not (header := find_header(top, columns)):
        raise ConceptMatchError(
            f"{name} needs a header row with the columns {', '.join(_names(c)[0] for c in columns)}, "
            f"but starts with {next(filter(str.strip, top), '').strip()[:80]!r}."
        )
    above, separator, keys = header
    for key in (heading(_names(column)[0]) for column in columns):
        if keys.count(key) > 1:
            raise ConceptMatchError(f"{name}, line {first_line + above}: two columns are {key}. Rename one.")
    # A second column of one heading, as in "synonym, synonym", becomes `synonym_2`.
    keys = [f"{key}_{n + 1}" if (n := keys[:k].count(key)) else key for k, key in enumerate(keys)]
    csv.field_size_limit(2**31 - 1)
    # People type a space after a comma, but there only if they typed one in the header.
    spaced = separator != "\t" and f"{separator} " in top[above]
    reader = csv.reader(
        chain(top[above + 1 :], lines), delimiter=separator, strict=True, skipinitialspace=spaced
    )
    while True:
        line = first_line + above + 1 + reader.line_num
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield ConceptMatchError(
                f"{name}, line {line}: the quotes do not pair up ({error}). "
                'Write a cell that holds quotes as "a ""b"" c".'
            )
            continue
        if any(map(str.strip, cells[len(keys) :])):
            yield ConceptMatchError(
                f"{name}, line {line}: {len(cells)} cells under {len(keys)} headings. "
                f"Put quotes around a cell that holds {separator!r}."
            )
        elif any(map(str.strip, cells)):
            yield line, dict(zip(keys, chain(cells, [""] * len(keys)), strict=False))


def _names(column: Column) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else column
