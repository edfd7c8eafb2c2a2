"""The one rule for replacing a file: it is empty, or an output of the same kind that nobody has worked in.

No look at a table or a brat file shows that a person corrected one cell of it. So the cache has a record of
the checksums of what we wrote, and of where. A file that the record knows nothing of, such as one from
another machine, is judged by its looks.
"""

import os
import re
import sqlite3
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.cache import private_folder

Identity = tuple[int, int]
"""What is equal for all the names and links of one file."""

_FORCED = ContextVar("forced", default=False)
_MOST_RECORDS = 1_000_000


class Kind(NamedTuple):
    """A kind of output."""

    name: str
    """As in "is not an untouched chart from conceptmatch"."""
    looks_untouched: Callable[[Path], bool] = lambda path: False
    editable: bool = True
    """Whether a person could edit such a file. If not, its looks say all."""


def marked(name: str, pattern: bytes, editable: bool = True) -> Kind:
    """A kind whose files, once unpacked, have `pattern` near their start."""

    def is_marked(path: Path) -> bool:
        from conceptmatch.io.files import HEAD_SIZE, open_bytes

        with open_bytes(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            return bool(re.search(pattern, stream.read(HEAD_SIZE)))

    return Kind(name, is_marked, editable)


@contextmanager
def forcing(force: bool = True) -> Iterator[None]:
    """Within this block, `force` lets any file be replaced."""
    token = _FORCED.set(force or _FORCED.get())
    try:
        yield
    finally:
        _FORCED.reset(token)


def objection(path: Path, kind: Kind) -> str | None:
    """Why a file must not be replaced or removed, whether or not that is forced."""
    if not path.is_file():
        return None
    if not (status := path.stat()).st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
        return "is read-only"
    if not status.st_size or (kind.editable and _is_recorded(_contents_key(path, kind))):
        return None
    if kind.editable and _is_recorded(_place_key(path, kind)):
        return "has been changed since conceptmatch wrote it"
    with suppress(ConceptMatchError):
        if kind.looks_untouched(path):
            return None
    return f"is not an untouched {kind.name} from conceptmatch"


def check_replaceable(path: str | os.PathLike[str], kind: Kind) -> None:
    """Refuse an output that would cost somebody's work. Writers do so too, but only after the work."""
    if not _FORCED.get() and str(path) != "-" and (reason := objection(Path(path), kind)):
        refuse(path, reason)


def refuse(path: object, reason: str) -> None:
    """Refuse to write to `path`, unless that is forced."""
    if not _FORCED.get():
        raise ConceptMatchError(
            f"{path} {reason}, so it is left as it is. Choose another output, or replace it with --force "
            "(in Python, force=True)."
        )


def _identity(file: Path | int) -> Identity | None:
    with suppress(OSError):
        if stat.S_ISREG((status := os.stat(file)).st_mode):  # noqa: PTH116
            return status.st_dev, status.st_ino
    return None


def identities(inputs: Iterable[Path]) -> frozenset[Identity]:
    """Those of these files, and of the one that standard input comes from."""
    return frozenset(filter(None, [*map(_identity, inputs), _identity(0)]))


def check_unread(output: Path, inputs: frozenset[Identity]) -> None:
    """An output never takes the place of an input, even if forced."""
    if _identity(output) in inputs:
        raise ConceptMatchError(f"The output {output} is also an input. Choose another path.")


def record(written: Path, place: Path, kind: Kind) -> None:
    """Note that the contents of `written` are ours, and go to `place`."""
    if kind.editable:
        keys = _contents_key(written, kind), _place_key(place, kind)
        _ask("INSERT OR REPLACE INTO written VALUES (?), (?)", *keys)


def checksum(path: Path) -> bytes:
    digest = xxhash.xxh3_128()
    with path.open("rb") as stream:
        while block := stream.read(2**18):
            digest.update(block)
    return digest.digest()


def _contents_key(path: Path, kind: Kind) -> bytes:
    return xxhash.xxh3_128_digest(kind.name.encode() + checksum(path))


def _place_key(path: Path, kind: Kind) -> bytes:
    return xxhash.xxh3_128_digest(kind.name.encode() + bytes(path.resolve()))


def _is_recorded(key: bytes) -> bool:
    return bool(_ask("SELECT 1 FROM written WHERE key = ?", key))


def _ask(statement: str, *values: bytes) -> list[Any]:
    """The rows of a statement on the record, which has none where the cache cannot be used."""
    with suppress(OSError, sqlite3.OperationalError):
        path = private_folder("written") / "checksums.sqlite"
        try:
            with closing(sqlite3.connect(path)) as database, database:
                database.execute("PRAGMA synchronous = OFF")
                database.execute("PRAGMA journal_mode = MEMORY")
                database.execute("CREATE TABLE IF NOT EXISTS written (key BLOB PRIMARY KEY)")
                rows = (cursor := database.execute(statement, values)).fetchall()
                if (oldest := (cursor.lastrowid or 0) - _MOST_RECORDS) > 0:
                    database.execute("DELETE FROM written WHERE rowid < ?", (oldest,))
                return rows
        except sqlite3.DatabaseError as error:
            if not isinstance(error, sqlite3.OperationalError):  # It is damaged, and not merely busy.
                path.unlink()
    return []
