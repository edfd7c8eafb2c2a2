"""The record, in an output folder, of which inputs are finished."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from conceptmatch.formats.reading import is_stored
from conceptmatch.io import archives
from conceptmatch.io.files import write_text
from conceptmatch.io.temporary import naming
from conceptmatch.version import __version__

FORMAT_VERSION = 1
NAME = ".conceptmatch-done.jsonl"


def stamp(path: Path) -> list[int] | None:
    """What any write to a file changes, even one that restores its size and date. A pipe has none."""
    path = path if path.exists() else archives.holder(path) or path
    if not is_stored(path):
        return None
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def fingerprint(settings: object, sources: Iterable[Path]) -> str:
    """One value for all that decides the output, beside the input: settings, dictionaries and our release."""
    files = [
        file for source in sources for file in (sorted(source.rglob("*")) if source.is_dir() else [source])
    ]
    # Nothing is known of a dictionary from a pipe, so such a run is like no other.
    stamps = [(str(file.resolve()), stamp(file) or file.is_dir() or uuid4().hex) for file in files]
    return hashlib.sha256(ascii((__version__, settings, stamps)).encode()).hexdigest()


class Ledger:
    """A line per finished input. A line that is damaged, or of another version, only costs its work."""

    def __init__(self, folder: Path, run: str) -> None:
        self._folder, self._path, self._run = folder, folder / NAME, run
        self._records: dict[str, dict[str, Any]] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError, LookupError, TypeError):
                record = json.loads(line)
                if record["format_version"] == FORMAT_VERSION and isinstance(record["outputs"], dict):
                    self._records[record["input"]] = record

    def compact(self) -> None:
        """Write each input's last record alone. Call it before `add`, as the last line may be cut short."""
        with write_text(self._path) as stream:
            stream.writelines(json.dumps(record) + "\n" for record in self._records.values())

    def intact(self, source: Path) -> list[Path]:
        """The outputs of an input that are still as they were written."""
        outputs = self._records.get(str(source.resolve()), {}).get("outputs", {})
        paths = {self._folder / name: value for name, value in outputs.items()}
        inside = (path for path in paths if path.resolve().is_relative_to(self._folder.resolve()))
        return [path for path in inside if paths[path] and stamp(path) == paths[path]]

    def finished(self, source: Path) -> list[Path] | None:
        """An input's outputs, if this run would only write them again."""
        record = self._records.get(str(source.resolve()))
        if not record or record.get("run") != self._run or record.get("stamp", 0) != (stamp(source) or -1):
            return None
        intact = self.intact(source)
        return intact if len(intact) == len(record["outputs"]) else None

    def add(self, source: Path, read_as: list[int] | None, outputs: Iterable[Path]) -> None:
        """`read_as` is the input's stamp from before it was read, or None if it must be read again."""
        record = {"format_version": FORMAT_VERSION, "input": str(source.resolve()), "stamp": read_as}
        stamps = {path.relative_to(self._folder).as_posix(): stamp(path) for path in outputs}
        with naming(self._path), self._path.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(record | {"run": self._run, "outputs": stamps}) + "\n")
