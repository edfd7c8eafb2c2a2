"""The file of corrections, which several tabs, workers and a person with a spreadsheet may all change."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from conceptmatch.curation.corrections import Corrections, named
from conceptmatch.curation.sheets import FORMAT_VERSION, Sheet, corrections_in, read_sheet, write_sheet
from conceptmatch.errors import ConceptMatchError
from conceptmatch.io import names
from conceptmatch.io.spreadsheets import Row
from conceptmatch.ontology import Ontology
from conceptmatch.service.replies import Refusal


class Store:
    def __init__(self, path: Path, ontologies: Mapping[str, Ontology], lasting: bool = True) -> None:
        """The file need not exist yet. One that is not `lasting` goes with the server."""
        self.path, self.lasting, self._ontologies = path, lasting, ontologies
        self._lock = threading.Lock()
        self._read: tuple[object, dict[str, Corrections]] = None, {}
        named(corrections_in(self.sheet().rows, str(path)), ontologies)
        if not os.access(next(folder for folder in path.resolve().parents if folder.exists()), os.W_OK):
            raise ConceptMatchError(f"{path} cannot be written, so no decision could be kept.")

    def sheet(self) -> Sheet:
        return read_sheet(self.path) if self.path.exists() else Sheet({}, [])

    def current(self) -> dict[str, Corrections]:
        """The corrections of each vocabulary that has any, as the file is now."""
        if not os.access(self.path, os.F_OK):
            return {}
        status = self.path.stat()
        stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        if (read := self._read)[0] != stamp:
            try:
                rows = corrections_in(self.sheet().rows, self.path.name)
            except ConceptMatchError as error:
                raise Refusal(
                    503, f"The corrections cannot be obeyed until they are mended. {error}"
                ) from None
            own = {name: named(rows, {name: one}, warn=False) for name, one in self._ontologies.items()}
            read = self._read = stamp, {name: Corrections(some) for name, some in own.items() if some}
        return read[1]

    def add(self, cells: Mapping[str, str]) -> str:
        """Append a row, and return its cell `decided`, by which it can be taken back."""
        row = {**cells, "format_version": str(FORMAT_VERSION)}
        corrections_in([(1, row)], "The decision")
        self.current()  # A file that cannot be obeyed is not added to.

        def appended(rows: list[Row]) -> list[Row]:
            row["decided"] = datetime.now(UTC).isoformat(timespec="microseconds")
            return [*rows, (0, row)]

        self._change(appended)
        return row["decided"]

    def remove(self, decided: str) -> bool:
        """Whether there was such a row."""
        return self._change(lambda rows: [row for row in rows if row[1].get("decided") != decided])

    def _change(self, change: Callable[[list[Row]], list[Row]]) -> bool:
        with self._lock, _locked(self.path.resolve().parent):
            self._check_one_sheet()
            sheet = self.sheet()
            if changed := (rows := change(sheet.rows)) != sheet.rows:
                write_sheet(self.path, sheet._replace(rows=rows))
        self.current()  # Read here, so that the next request need not.
        return changed

    def _check_one_sheet(self) -> None:
        if names.suffix(self.path) == ".xlsx" and self.path.exists():
            from openpyxl import load_workbook

            with self.path.open("rb") as stream:
                if len(load_workbook(stream, read_only=True).sheetnames) > 1:
                    raise ConceptMatchError(
                        f"{self.path.name} has other sheets, which writing would lose. Move them away."
                    )


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep other processes out. The lock is on the folder, since each write replaces the file."""
    folder.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
