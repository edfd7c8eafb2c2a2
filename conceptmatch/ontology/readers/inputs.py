"""What every reader of vocabularies is given."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.io import markup
from conceptmatch.io.files import ENCODING, decoded, lines_of, open_text
from conceptmatch.io.spreadsheets import Column, Table, heading, open_table
from conceptmatch.ontology import folders

# For each role, a heading or a number from 1, or several.
Columns = Mapping[str, str | int | Sequence[str | int]]


class Options(NamedTuple):
    encoding: str = ENCODING
    language: str = "en"
    columns: Columns | None = None
    sources: tuple[str, ...] = ()
    semantic_types: tuple[str, ...] = ()


@dataclass(frozen=True)
class VocabularyFile:
    """A value of `-d`, with the flags that say how to read it."""

    path: str
    keywords: dict[str, Any] = field(hash=False)
    """Of `Ontology`."""
    several: bool = False
    """Whether there are others, for which the flags may be meant."""

    def __fspath__(self) -> str:
        return self.path

    __str__ = __fspath__


@dataclass
class Input:
    """An open file."""

    path: Path
    stream: io.BufferedReader
    head: bytes
    options: Options
    others: Sequence[Path] = ()
    """The further files of its release."""
    in_folder: bool = False
    """Whether the user named its folder, and not the file."""

    @property
    def name(self) -> str:
        return str(self.path)

    @cached_property
    def start(self) -> str:
        """The first lines, to tell the format by."""
        text = self.head.decode(self.options.encoding, "replace")
        return text.lstrip().replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def root(self) -> str:
        return markup.root_name(self.head)

    @cached_property
    def table(self) -> Table:
        return Table(self.stream, self.name, self.options.encoding, self.head)

    def text(self) -> AbstractContextManager[TextIO]:
        return decoded(self.stream, self.path, self.options.encoding, None)

    def lines(self) -> Iterator[str]:
        with self.text() as text:
            yield from lines_of(text, self.name)

    def beside(self, pattern: str) -> list[Path]:
        """The other files of the same release whose names fit."""
        return [path for path in self.others if folders.is_named(path, pattern)]

    def lines_beside(self, pattern: str) -> tuple[str, Iterator[str]] | None:
        """The path and the lines of the first of them."""
        if not (paths := self.beside(pattern)):
            return None

        def lines() -> Iterator[str]:
            with open_text(paths[0], self.options.encoding) as text:
                yield from lines_of(text, str(paths[0]))

        return str(paths[0]), lines()

    def tables(self, pattern: str) -> Iterator[Table]:
        """Each of them as a table, which is open until the next is asked for."""
        for path in self.beside(pattern):
            with open_table(path, self.options.encoding) as table:
                yield table


def cells_of(table: Table, *columns: Column) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each row's line number, and its cells in two or more columns that the table must have."""
    rows = table.cells(columns)
    keys = list(table.headings)
    pick = itemgetter(*(keys.index(heading(one if isinstance(one, str) else one[0])) for one in columns))
    for row in rows:
        if isinstance(row, ConceptMatchError):
            raise row
        yield row[0], tuple(map(str.strip, pick(row[1])))


def warn(message: str) -> None:
    warnings.warn(message, ConceptMatchWarning, stacklevel=3)
