"""What every reader of documents is given, and what it yields."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TextIO

from conceptmatch.documents import Document, Section
from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.files import ENCODING, decoded
from conceptmatch.io.names import document_id

# A reader yields an error in place of a bad document, and raises one only if it cannot go on.
Item = Document | ConceptMatchError
Role = Literal["documents", "gold", "predictions"]


class Options(NamedTuple):
    role: Role = "documents"
    encoding: str = ENCODING
    format: str | None = None
    text_columns: tuple[str, ...] = ()
    id_column: str | None = None


@dataclass
class Input:
    """An open file."""

    path: Path
    stream: io.BufferedReader
    head: bytes
    options: Options
    skipped: list[str] = field(default_factory=list)
    """Where a reader passed over a malformed line of predictions."""

    @property
    def name(self) -> str:
        return str(self.path)

    @property
    def id(self) -> str:
        return document_id(self.path)

    @cached_property
    def start(self) -> str:
        """The first lines, to tell the format by."""
        return self.head.decode(self.options.encoding, "replace").lstrip()

    @property
    def wants_mentions(self) -> bool:
        return self.options.role != "documents"

    def text(self, newline: str | None = None) -> AbstractContextManager[TextIO]:
        return decoded(self.stream, self.path, self.options.encoding, newline)

    def at(self, line: object) -> str:
        return f"{self.path}, line {line}"


def attempt(make: Callable[..., Document], *arguments: object) -> Item:
    try:
        return make(*arguments)
    except ConceptMatchError as error:
        return error


def joined(id: str, parts: Iterable[tuple[str, str]]) -> Document:
    """A document of `(kind, text)` parts with a line end between them. Empty parts are left out."""
    texts, sections, start = [], [], 0
    for kind, text in parts:
        if text:
            texts.append(text)
            sections.append(Section(kind, start, start + len(text)))
            start += len(text) + 1
    return Document(id, "\n".join(texts), sections=tuple(sections))


Reader = Callable[[Input], Iterator[Item]]
