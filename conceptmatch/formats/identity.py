"""No two documents of a run share an id: neither one made from a file's name, nor one of the user's."""

import os
import re
import sqlite3
import struct
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from xxhash import xxh3_64_digest

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.io import names

_NUMBERED = re.compile(r"(.+)-[0-9]+")
_ONE_DOCUMENT = (".txt", ".text", *names.LAID_OUT)
_KEY = struct.Struct("<qq")


def longer_names(files: Iterable[Path]) -> dict[str, str]:
    """For each file that shares its name with another, by its absolute path, a name that it does not share.

    `P1/notes.csv` and `P2/notes.csv` become `P1/notes` and `P2/notes`. Beside `a.txt`, `a.pdf` is `a.pdf`.
    """
    groups: dict[str, list[Path]] = {}
    for path in dict.fromkeys(map(_absolute, files)):
        groups.setdefault(names.document_id(path), []).append(path)
    longer: dict[Path, str] = {}
    for name, paths in groups.items():
        if len(paths) > 1:
            longer |= _told_apart(name, paths)
    for name, paths in groups.items():
        # The first row of notes.csv is `notes-1`, so notes-1.txt cannot be.
        if len(paths) == 1 and (numbered := _NUMBERED.fullmatch(name)):
            tables = groups.get(numbered[1], [])
            if len(tables) == 1 and names.suffix(tables[0]) not in _ONE_DOCUMENT:
                longer[paths[0]] = paths[0].name
    return {str(path): name for path, name in longer.items()}


def name_of(path: Path, longer: dict[str, str]) -> str:
    """The id of a file's one document, and the start of those of its records."""
    return (longer and longer.get(str(_absolute(path)))) or names.document_id(path)


def common_folder(files: Iterable[Path]) -> str:
    """The deepest folder that holds all these files."""
    folders = list({_absolute(path).parent.parts for path in files})
    return str(Path(*folders[0][: _shared(folders)])) if folders else ""


def folder_of(path: Path, root: str) -> str:
    """The name of the subfolder of `root` that a file lies in, at any depth, or else of its own folder."""
    folder = _absolute(path).parent
    below = folder.relative_to(root).parts if root and folder.is_relative_to(root) else ()
    return below[0] if below else folder.name


def _absolute(path: Path) -> Path:
    """Links are not followed, since a file is known by the name that the user gave."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _told_apart(name: str, paths: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    """Folders that all the paths start or end with are left out: `P1/texts/a` pairs with `P1/gold/a`."""
    in_folder: dict[tuple[str, ...], list[Path]] = {}
    for path in paths:
        in_folder.setdefault(path.parent.parts, []).append(path)
    start = _shared(list(in_folder))
    end = _shared([folder[start:][::-1] for folder in in_folder])
    for folder, own in in_folder.items():
        for path in own:
            last = name if len(own) == 1 or path.name == f"{name}.txt" else path.name
            yield path, str(PurePosixPath(*folder[start : len(folder) - end], last))


def _shared(paths: list[tuple[str, ...]]) -> int:
    """How many parts all the paths start with."""
    return sum(1 for _ in takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False)))


class Placed(NamedTuple):
    """A document, with the name of its file and its number there."""

    document: Document
    file: str
    number: int


def key_of(document: Document) -> bytes:
    """A hash of a document's id, and one of its text and kept fields."""
    content = document.text.strip() + repr(document.fields) if document.fields else document.text.strip()
    return _digest(document.id) + _digest(content)


def _digest(text: str) -> bytes:
    return xxh3_64_digest(text.encode("utf-8", "surrogatepass"))


class Register:
    """The ids of a run's documents. It spills into a temporary file, so memory does not grow with them."""

    def __init__(self) -> None:
        self._table = sqlite3.connect("", check_same_thread=False)
        self._table.execute("CREATE TABLE seen (id INTEGER PRIMARY KEY, content INTEGER)")
        self._table.execute("PRAGMA cache_size = -16000")  # In kilobytes: nearly a million ids.
        self._renamed: dict[bytes, str] = {}

    def add(self, keys: bytes) -> bool:
        """Enter some `key_of`, end to end. False if the id of any is that of another document."""
        pairs, query = list(_KEY.iter_unpack(keys)), "SELECT 1 FROM seen WHERE id = ? AND content = ?"
        try:
            new = self._table.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?)", pairs).rowcount
            return new == len(pairs) or all(self._table.execute(query, pair).fetchone() for pair in pairs)
        except sqlite3.OperationalError as error:
            raise ConceptMatchError(
                f"The documents' ids cannot be kept in the temporary folder ({error}). "
                "Make room there, or set TMPDIR."
            ) from None

    def admit(self, placed: Placed) -> Document:
        """The document, as `ID@FILE-NUMBER` if another has its id. A copy of one has the id of that one."""
        document, file, number = placed
        if self.add(key := key_of(document)):
            return document
        renamed = replace(document, id=self._renamed.get(key) or f"{document.id}@{file}-{number}")
        while not self.add(key_of(renamed)):
            renamed = replace(renamed, id=f"{renamed.id}+")
        self._renamed[key] = renamed.id
        return renamed

    def report(self) -> None:
        if self._renamed:
            ids = list(self._renamed.values())
            warnings.warn(
                f"{len(ids):,} document(s) have the id of an earlier, different one. They are kept apart as "
                f"ID@FILE-NUMBER: {', '.join(ids[:3])}{', ...' * (len(ids) > 3)}. "
                "If that id names a patient, keep its column to gather by (--patient-column, --keep-column).",
                ConceptMatchWarning,
                stacklevel=3,
            )

    def close(self) -> None:
        self._table.close()
