"""A self-contained page, made of blocks. Each table and figure is saved as a file of its own too."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import jinja2

from conceptmatch.io.files import write_text
from conceptmatch.io.guard import Kind
from conceptmatch.io.tables import write_rows


class Text(NamedTuple):
    text: str
    style: str = ""
    """`lead` for an answer, `warning` for what limits it, `note` for small print."""


class Quote(NamedTuple):
    """A table cell that shows some text in its context."""

    before: str
    text: str
    after: str

    def __str__(self) -> str:
        return f"{self.before}[{self.text}]{self.after}"


@dataclass
class Listing:
    """Rows of cells by column name. A missing cell is left blank, and a column of them is left out."""

    rows: Sequence[Mapping[str, Any]]
    file: str
    """Its CSV file, relative to the page."""
    caption: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)
    """Format specifications by column, in place of three decimals."""
    bars: Sequence[str] = ()
    """The columns whose values, from 0 to 1, are drawn as bars too."""
    grouped: bool = False
    """Whether the first column is shown only where it changes."""

    @property
    def columns(self) -> list[str]:
        named = dict.fromkeys(column for row in self.rows for column in row)
        return [column for column in named if any(row.get(column) is not None for row in self.rows)]

    def is_numeric(self, column: str) -> bool:
        return all(isinstance(row.get(column), int | float | None) for row in self.rows)

    def show(self, row: Mapping[str, Any], column: str) -> str:
        value = row.get(column)
        if value is None:
            return ""
        if isinstance(value, int | float):
            return format(value, self.formats.get(column, "," if isinstance(value, int) else ".3f"))
        return str(value)

    def __str__(self) -> str:
        columns = []
        for column in self.columns:
            cells = [column, *(self.show(row, column) for row in self.rows)]
            align = str.rjust if self.is_numeric(column) else str.ljust
            columns.append([align(cell, max(map(len, cells))) for cell in cells])
        return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


class Plot(NamedTuple):
    svg: str
    """As `to_svg` gives it."""
    file: str
    caption: str


class Snippet(NamedTuple):
    title: str
    code: str
    file: str
    """A file that goes with the code, relative to the page, to be written with `content`; or empty."""
    content: str


class Snippets(NamedTuple):
    """Pieces of code, side by side."""

    items: Sequence[Snippet]


class Section(NamedTuple):
    title: str
    blocks: Sequence["Block"]


Block = Text | Listing | Plot | Snippets | Section


def save_files(folder: Path, blocks: Iterable[Block], kind: Kind | None) -> None:
    """Write the files that these blocks link to."""
    for block in blocks:
        if isinstance(block, Section):
            save_files(folder, block.blocks, kind)
        elif isinstance(block, Listing) and block.rows:
            columns = block.columns
            cells = ([row.get(column) for column in columns] for row in block.rows)
            rows = ([str(c) if isinstance(c, Quote) else c for c in row] for row in cells)
            write_rows(folder / block.file, dict.fromkeys(columns, str), rows, "csv", kind)
        elif isinstance(block, Plot):
            _write(folder / block.file, block.svg, kind)
        elif isinstance(block, Snippets):
            for snippet in block.items:
                if snippet.file:
                    _write(folder / snippet.file, snippet.content, kind)


def write_page(
    path: Path, title: str, blocks: Sequence[Block], signatures: Sequence[str] = (), kind: Kind | None = None
) -> None:
    """Write the page and the files that it links to. Every string but a plot's SVG is shown as text."""
    save_files(path.parent, blocks, kind)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"kind": lambda block: type(block).__name__, "link": quote}
    _write(
        path,
        environment.get_template("page.html").render(title=title, blocks=blocks, signatures=signatures),
        kind,
    )


def _write(path: Path, content: str, kind: Kind | None) -> None:
    with write_text(path, kind) as stream:
        stream.write(content)
