"""Writing an Excel workbook in which every text is a text, and none is cut short.

openpyxl makes the workbook, and the rows are streamed into its sheet here. Through openpyxl they would wait
in a temporary file, and a long text would be cut without a word. XlsxWriter takes nearly twice as long, and
writes a carriage return so that pandas reads it as `_x000D_`.
"""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

import numpy as np
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.cells import is_exact

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 1_048_576, 16_384, 32_767

_WIDTHS = {"start": 8, "end": 8, "name": 32, "text": 32, "synonym": 32, "sentence": 80, "iri": 44}
_WIDTHS |= {"example": 100}
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
# A workbook spells what XML cannot hold as _xHHHH_, and so the underscore of a text that looks like that.
_SPECIAL = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_workbook(stream: IO[bytes], name: str, header: list[str], rows: Iterable[Sequence[Any]]) -> None:
    if len(header) > MOST_COLUMNS:
        raise _too_much(name, f"{MOST_COLUMNS:,} columns")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("conceptmatch")
    sheet.freeze_panes = "A2"
    for number, heading in enumerate(header, 1):
        sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS.get(
            heading.rstrip("_0123456789"), 16
        )
    # The prefix keeps a text from becoming a number, date or formula when its cell is edited.
    text, bold = WriteOnlyCell(sheet), WriteOnlyCell(sheet)
    text.quotePrefix = bold.quotePrefix = True
    bold.font = Font(name=text.font.name, size=text.font.size, bold=True)
    styles = bold.style_id, text.style_id
    book.save(saved := io.BytesIO())
    with ZipFile(saved) as empty, ZipFile(stream, "w", ZIP_DEFLATED) as full:
        for member in empty.namelist():
            before, *after = re.split(rb"<sheetData ?/>|<sheetData></sheetData>", empty.read(member))
            with full.open(member, "w") as out:
                size = out.write(before)
                for row in _sheet_data(name, header, rows, styles) if after else ():
                    if (size := size + len(data := row.encode(errors="replace"))) > ZIP64_LIMIT - 2**20:
                        raise _too_much(name, "2 GB of text")
                    out.write(data)
                out.writelines(after)


def _sheet_data(
    name: str, header: list[str], rows: Iterable[Sequence[Any]], styles: tuple[int, int]
) -> Iterator[str]:
    letters = [get_column_letter(number + 1) for number in range(len(header))]

    def spell(number: int, row: Sequence[Any]) -> str:
        cells = []
        for letter, heading, value in zip(letters, header, row, strict=True):
            if value is None or value == "":
                continue
            if isinstance(value, bool | np.bool_):
                rest = f' t="b"><v>{int(value)}</v>'
            elif not isinstance(value, str) and is_exact(value):
                rest = f"><v>{value}</v>"
            else:
                value = str(value)
                if len(value.encode("utf-16-le", "replace")) > 2 * MOST_CHARACTERS:
                    where = f"{name}, row {number}, column {heading[:40]}"
                    raise _too_much(where, f"{MOST_CHARACTERS:,} characters in a cell")
                value = _SPECIAL.sub(lambda c: _ENTITIES.get(c[0]) or f"_x{ord(c[0]):04X}_", value)
                rest = f' s="{styles[number > 1]}" t="inlineStr"><is><t xml:space="preserve">{value}</t></is>'
            cells.append(f'<c r="{letter}{number}"{rest}</c>')
        return f'<row r="{number}">{"".join(cells)}</row>'

    yield "<sheetData>" + spell(1, header)
    for number, row in enumerate(rows, 2):
        if number > MOST_ROWS:
            raise _too_much(name, f"{MOST_ROWS:,} rows")
        yield spell(number, row)
    yield "</sheetData>"


def _too_much(where: str, limit: str) -> ConceptMatchError:
    return ConceptMatchError(f"{where}: a sheet holds at most {limit}. Write .tsv, .csv or .parquet instead.")
