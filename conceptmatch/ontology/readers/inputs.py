"""What every reader of vocabularies is given."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from conceptmatch.errors import ConceptMatchWarning
from conceptmatch.io import markup
from conceptmatch.io.files import ENCODING, decoded, lines_of, open_text
from conceptmatch.io.spreadsheets import Table

# For each role, a heading or a number from 1, or several.
Columns = Mapping[str, str | int | Sequence[str | int]]


class Options(NamedTuple):
    encoding: str = ENCODING
    language: str = "en"
    columns: Columns | None = None
    sources: tuple[str, ...] = ()
    semantic_types: tuple[str, ...] = ()


class Vocabulary(str):
    """A value of `-d`. It carries the flags that say how to read it, as keywords of `Ontology`."""

    keywords: dict[str, Any]
    several: bool = False
    """Whether there are others, for which the flags may be meant."""


@dataclass
class Input:
    """An open file."""

    path: Path
    stream: io.BufferedReader
    head: bytes
    options: Options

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

    def beside(self, name: str) -> tuple[str, Iterator[str]] | None:
        """The path and the lines of another file of the same release, if it is in the same folder."""
        if not (path := find(self.path.parent, name)):
            return None

        def lines() -> Iterator[str]:
            with open_text(path, self.options.encoding) as text:
                yield from lines_of(text, str(path))

        return str(path), lines()


def find(folder: Path, name: str) -> Path | None:
    """A file of this name, which may be in lower case or gzipped."""
    paths = (folder / f"{stem}{suffix}" for stem in (name, name.lower()) for suffix in ("", ".gz"))
    return next(filter(Path.is_file, paths), None)


def warn(message: str) -> None:
    warnings.warn(message, ConceptMatchWarning, stacklevel=3)
