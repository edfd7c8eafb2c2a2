"""The file of corrections, which several tabs, workers and a person with a spreadsheet may all change."""

import os
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import platformdirs

from conceptmatch.curation.corrections import Corrections
from conceptmatch.curation.editing import Decided, open_editor
from conceptmatch.curation.naming import named, own_ids
from conceptmatch.curation.sheets import (
    FORMAT_VERSION,
    Correction,
    corrections_in,
    read_corrections,
    read_sheet,
)
from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.spreadsheets import Row
from conceptmatch.service.replies import Refusal
from conceptmatch.service.vocabularies import Vocabulary

DEFAULT_NAME = "conceptmatch-corrections.csv"
LOCK_SECONDS = 8


class Store:
    def __init__(
        self, path: Path | None, vocabularies: Sequence[Vocabulary], earlier: Sequence[Path] = ()
    ) -> None:
        """The file need not exist yet. With no `path` it is our own, and only its user may read it.

        The `earlier` tables are read once, and never changed. The file's decisions outrank theirs.
        """
        self.path, self._mode = path or _default_path(), 0o666 if path else 0o600
        self._ontologies = {one.name: one.ontology for one in vocabularies}
        self._own_ids = own_ids(one.system for one in vocabularies)
        self._writing = threading.Lock()
        self._earlier = named(read_corrections(earlier), self._ontologies, self._own_ids)
        self._read: tuple[object, Corrections | None] = None, None
        self._checked(self.rows(), str(self.path), warn=True)
        open_editor(self.path)
        if path and not _is_writable(path):
            raise ConceptMatchError(f"{path} cannot be written, so no decision could be kept.")

    def rows(self) -> list[Row]:
        return read_sheet(self.path) if self.path.exists() else []

    def _checked(self, rows: Sequence[Row], name: str, warn: bool = False) -> list[Correction]:
        return named(corrections_in(rows, name), self._ontologies, self._own_ids, warn)

    def current(self) -> Corrections | None:
        """The corrections as the file is now, if there are any."""
        stamp: tuple[int, ...] = ()
        if os.access(self.path, os.F_OK):
            status = self.path.stat()
            stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        if (read := self._read)[0] != stamp:
            try:
                rows = self._earlier + self._checked(self.rows(), self.path.name)
            except ConceptMatchError as error:
                raise Refusal(
                    503, f"The corrections cannot be obeyed until they are mended. {error}"
                ) from None
            read = self._read = stamp, Corrections(rows) if rows else None
        return read[1]

    def add(self, rows: Iterable[Decided]) -> str:
        """Append rows, and return their cell `decided`, by which they can be taken back together."""
        rows = [{**row, "format_version": str(FORMAT_VERSION)} for row in rows]
        for row in rows:
            if not self._checked([(0, row)], "The decision"):
                raise ConceptMatchError(
                    f"{row.get('new_id') or row['id']!r} is no concept of {', '.join(self._ontologies)}."
                )
        with self._changing():
            decided = datetime.now(UTC).isoformat(timespec="microseconds")
            if rows:
                open_editor(self.path).append(
                    [{**row, "decided": row.get("decided") or decided} for row in rows]
                )
        return decided

    def remove(self, decided: str) -> bool:
        """Whether there was such a row."""
        with self._changing():
            if numbers := [number for number, cells in self.rows() if cells.get("decided") == decided]:
                open_editor(self.path).remove(numbers)
        return bool(numbers)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            with self._writing, _locked(self.path, self._mode):
                self.current()  # A file that cannot be obeyed is not changed.
                yield
        except OSError as error:
            raise Refusal(503, f"Nothing was saved in {self.path}: {error.strerror}.") from None
        self.current()  # Read here, so that the next request need not.


def _is_writable(path: Path) -> bool:
    folder = next(folder for folder in path.resolve().parents if folder.exists())
    return os.access(folder, os.W_OK) and (not path.exists() or os.access(path, os.W_OK))


def _default_path() -> Path:
    """In the working folder or, where that is read-only, among the user's own data."""
    here = Path(DEFAULT_NAME).resolve()
    return (
        here
        if here.exists() or _is_writable(here)
        else platformdirs.user_data_path("conceptmatch") / DEFAULT_NAME
    )


@contextmanager
def _locked(path: Path, mode: int) -> Iterator[None]:
    """Keep other processes from changing a file, which is made if missing. No wait is endless."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":
        yield
        return
    import fcntl

    deadline = time.monotonic() + LOCK_SECONDS
    while time.monotonic() < deadline:
        with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, mode), "rb") as file:
            is_ours = False
            with suppress(BlockingIOError, FileNotFoundError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # Each change replaces the file, and a lock on the old one keeps nobody out.
                is_ours = os.path.samestat(os.fstat(file.fileno()), path.stat())
            if is_ours:
                yield
                return
        time.sleep(0.005)
    raise Refusal(503, f"Nothing was saved, since another program has locked {path}. Close it there.")
