"""What every reader of documents is given, and what it yields."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple, TextIO

from conceptmatch.documents import Document, Mention, Section, Text
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.identity import name_of
from conceptmatch.formats.offsets import Claim, Notes, mentions_of, place
from conceptmatch.io.files import ENCODING, decoded, lines_of
from conceptmatch.io.spreadsheets import Table

# A reader yields an error in place of a bad document, and raises one only if it cannot go on.
Item = Document | ConceptMatchError
Role = Literal["documents", "gold", "predictions"]

# The type of a finding that a corpus marks as absent. It is no gold unless it is asked for.
NEGATED = "negated"
# The assertions under which a mention is no finding. The last is a phenopacket's word.
DENYING = ("negated", "uncertain", "hypothetical", "other_person", "excluded")
# The field that every document has, since letters have no column to name their patient in.
FOLDER = "folder"


class BrokenFile(ConceptMatchError):
    """The rest of a file cannot be read, so an unknown number of its documents are missing."""


class Options(NamedTuple):
    role: Role = "documents"
    encoding: str = ENCODING
    format: str | None = None
    text_columns: tuple[str, ...] = ()
    id_column: str | None = None
    keep_columns: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    names: dict[str, str] = {}  # noqa: RUF012
    """The `longer_names` of the run's files."""
    only_affirmed: bool = False
    root: str = ""
    """The `common_folder` of the run's files."""


def affirms(fields: Mapping[str, object]) -> bool:
    """Whether a row, or an annotation's infons, has none of the assertions that deny a finding."""
    said = (str(fields[kind]).strip().lower() for kind in DENYING if kind in fields)
    return not any(cell in ("true", "t", "yes", "y", "x", "1", "1.0") for cell in said)


@dataclass
class Input:
    """An open file."""

    path: Path
    stream: io.BufferedReader
    head: bytes
    options: Options
    notes: Notes = field(default_factory=Notes)
    name: str = ""
    """What messages call it: its path, unless that is a temporary one."""
    texts: Callable[[], Mapping[str, str]] = dict
    """Reads the documents that lie with this file, for gold that has no texts of its own."""

    def __post_init__(self) -> None:
        self.name = self.name or str(self.path)

    @property
    def id(self) -> str:
        return name_of(self.path, self.options.names)

    @cached_property
    def start(self) -> str:
        """The first lines, to tell the format by."""
        text = self.head.decode(self.options.encoding, "replace").lstrip()
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    @cached_property
    def table(self) -> Table:
        return Table(self.stream, self.name, self.options.encoding, self.head)

    @property
    def wants_mentions(self) -> bool:
        return self.options.role != "documents"

    def id_of(self, number: int) -> str:
        """The id of an article that has none, by its number in the file."""
        return self.id if number == 1 else f"{self.id}-{number}"

    def text(self, newline: str | None = None) -> AbstractContextManager[TextIO]:
        return decoded(self.stream, self.name, self.options.encoding, newline)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, and without its end."""
        with self.text() as text:
            for number, line in enumerate(lines_of(text, self.name), 1):
                yield number, line.removesuffix("\n")

    def at(self, line: object) -> str:
        return f"{self.name}, line {line}"

    def place(self, claims: Sequence[Claim], text: str | None) -> tuple[Mention, ...]:
        """The mentions that are wanted, checked against their text if there is one."""
        return self.wanted(place(claims, text, self.notes))

    def wanted(self, claims: Sequence[Claim]) -> tuple[Mention, ...]:
        self.notes.claims += len(claims)
        chosen = [claim for claim in claims if self._is_wanted(claim)]
        self.notes.unnamed += (claim.where for claim in chosen if not claim.ids)
        return mentions_of(chosen)

    def _is_wanted(self, claim: Claim) -> bool:
        """Where a file has no types, an id's prefix is the type of gold, and a prediction is of any type."""
        if self.options.only_affirmed and not claim.affirmed:
            return False
        if not self.options.types:
            return claim.kind != NEGATED
        prefixes = [id.partition(":")[0] for id in claim.ids if ":" in id]
        # Our own PubTator output has assertions after the type.
        kind = claim.kind.partition("+")[0]
        untyped = kind in ("", "Concept", *claim.ids, *prefixes)
        kinds = [kind, *prefixes] if untyped else [claim.kind]
        self.notes.kinds.update(prefixes if untyped and prefixes else filter(None, kinds))
        if untyped and self.options.role == "predictions":
            return True
        return any(kind.casefold() == wanted.casefold() for kind in kinds for wanted in self.options.types)


def attempt(make: Callable[..., Document], *arguments: object) -> Item:
    try:
        return make(*arguments)
    except ConceptMatchError as error:
        return error


def joined(id: str, parts: Iterable[tuple[str, str]], between: str = "\n") -> Document:
    """A document of `(kind, text)` blocks. Empty ones are left out."""
    texts, sections, start = [], [], 0
    blocks: list[int] = []
    marks: list[int] = []
    for kind, text in parts:
        if text:
            if isinstance(text, Text):
                blocks += (start + offset for offset in text.blocks)
                marks += (start + offset for offset in text.marks)
            texts.append(text)
            # This is faster than calling Section, which matters for millions of abstracts.
            sections.append(tuple.__new__(Section, (kind, start, end := start + len(text))))
            blocks.append(end)
            start = end + len(between)
    return Document(id, with_edges(between.join(texts), blocks[:-1], marks), (), tuple(sections))


def with_edges(text: str, blocks: Sequence[int], marks: Sequence[int] = ()) -> str:
    return Text(text, blocks, marks) if blocks or marks else text


def merged(sections: Iterable[Section]) -> tuple[Section, ...]:
    """Each run of sections of one kind as one section, without those of no kind."""
    runs = [list(run) for kind, run in groupby(sections, lambda section: section.kind) if kind]
    return tuple(Section(run[0].kind, run[0].start, run[-1].end) for run in runs)


Reader = Callable[[Input], Iterator[Item]]
