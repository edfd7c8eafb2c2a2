"""The record, in an output folder, of which inputs are finished."""

import hashlib
import json
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TextIO
from uuid import uuid4

from conceptmatch.formats.sources import exists, is_stored
from conceptmatch.io import archives
from conceptmatch.io.cache import private_folder
from conceptmatch.io.files import write_text
from conceptmatch.io.tables import SUFFIXES as TABLES
from conceptmatch.io.temporary import naming
from conceptmatch.version import __version__

FORMAT_VERSION = 1
NAME = ".conceptmatch-done.jsonl"
INCOMPLETE = ".incomplete"
"""Before the suffix of results that lack a part of their input, and so did not replace the old ones."""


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


def outside(folder: Path) -> Path | None:
    """A place for the record of a folder of which other programs read every file, if the cache has one."""
    with suppress(OSError):
        return private_folder("written") / f"{hashlib.sha256(bytes(folder.resolve())).hexdigest()[:32]}.jsonl"
    return None


class Record(NamedTuple):
    input: str
    stamp: list[int] | None
    """The input's, from before it was read, or None if it must be read again."""
    run: str
    outputs: dict[str, list[int] | None]
    suffix: str
    """That of the format. A folder may hold an input's results in several."""
    name: str = ""
    """What the input was called in the ids that were made for it, if not by its own name."""
    keys: str = ""
    """The `key_of` each document, in base 64, so that a later run gives none of their ids to another."""


def _is_gone(input: str) -> bool:
    return Path(input).name != "-" and not exists(Path(input))


class Ledger:
    """A line per finished input. A line that is damaged, or of another version, only costs its work."""

    def __init__(self, folder: Path, run: str = "", suffix: str = "", path: Path | None = None) -> None:
        """`path` is where the record is kept, if not in the folder."""
        self._folder, self._path, self._run, self._suffix = folder, path or folder / NAME, run, suffix
        self._records: dict[tuple[str, str], Record] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError, LookupError, TypeError):
                fields = json.loads(line)
                fields.setdefault(
                    "suffix", min((Path(name).suffix for name in fields["outputs"]), default="")
                )
                record = Record(**{name: fields[name] for name in Record._fields if name in fields})
                b64decode(record.keys, validate=True)
                if fields["format_version"] == FORMAT_VERSION and isinstance(record.outputs, dict):
                    self._keep(record)

    def _keep(self, record: Record) -> None:
        """The records stay in the order in which they were made."""
        self._records.pop((record.input, record.suffix), None)
        self._records[record.input, record.suffix] = record

    def _write(self, stream: TextIO, records: Iterable[Record]) -> None:
        stream.writelines(
            json.dumps({"format_version": FORMAT_VERSION} | r._asdict()) + "\n" for r in records
        )

    def compact(self) -> None:
        """Write only the last records. Call it before `add`, as the last line may be cut short."""
        with write_text(self._path) as stream:
            self._write(stream, self._records.values())

    def _files(self, record: Record) -> dict[Path, list[int] | None]:
        inside = (name for name in record.outputs if not Path(name).anchor and ".." not in Path(name).parts)
        return {self._folder / name: record.outputs[name] for name in inside}

    def outputs(self, source: Path) -> dict[Path, list[int] | None]:
        """What an input gave in this format, each with its stamp."""
        record = self._records.get((str(source.resolve()), self._suffix))
        return self._files(record) if record else {}

    def intact(self, source: Path) -> list[Path]:
        """The outputs of an input that are still as they were written."""
        return [path for path, then in self.outputs(source).items() if then and stamp(path) == then]

    def finished(self, source: Path, name: str = "") -> list[Path] | None:
        """An input's outputs, if this run would only write them again."""
        record = self._records.get((str(source.resolve()), self._suffix))
        if not record or record.run != self._run or record.stamp != (stamp(source) or -1):
            return None
        intact = self.intact(source)
        return intact if len(intact) == len(record.outputs) and record.name == name else None

    def keys(self, source: Path) -> bytes:
        return b64decode(self._records[str(source.resolve()), self._suffix].keys)

    def keys_of_others(self, sources: Iterable[Path], replaced: set[Path]) -> Iterator[bytes]:
        """Those of other runs' inputs, whose results stay in the folder."""
        own = {str(source.resolve()) for source in sources}
        for record in self._records.values():
            if record.input not in own and record.suffix == self._suffix and not _is_gone(record.input):
                yield from [b64decode(record.keys)] * any(
                    map(Path.exists, self._files(record).keys() - replaced)
                )

    def others(self, sources: Collection[Path], folders: Iterable[Path]) -> dict[Path, str]:
        """Each file that holds results of an input other than `sources`, with that input.

        Neither an input that has left one of `folders` counts, nor one that has only moved.
        """
        own, named = {str(path.resolve()) for path in sources}, {folder.resolve() for folder in folders}
        records = [record for record in self._records.values() if record.suffix == self._suffix]
        others = [record for record in records if record.input not in own]
        if not others:
            return {}
        # A move keeps a file's name, size and date.
        moved = {(path.name, *(stamp(path) or [])[:2]) for path in sources}
        latest = {path: then for record in records for path, then in self._files(record).items()}

        def has_left(record: Record) -> bool:
            input = Path(record.input)
            is_moved = record.stamp and (input.name, *record.stamp[:2]) in moved
            return bool(is_moved or named.intersection(input.parents)) and _is_gone(record.input)

        return {
            path: record.input
            for record in others
            if not has_left(record)
            for path, then in self._files(record).items()
            if then == latest[path] and path.exists()
        }

    def add(
        self,
        source: Path,
        read_as: list[int] | None,
        outputs: Iterable[Path],
        name: str = "",
        keys: bytes = b"",
    ) -> None:
        stamps = {path.relative_to(self._folder).as_posix(): stamp(path) for path in outputs}
        self._append(
            Record(
                str(source.resolve()),
                read_as,
                self._run,
                stamps,
                self._suffix,
                name,
                b64encode(keys).decode(),
            )
        )

    def confirm(self, source: Path) -> None:
        """Make the record of a finished input the latest."""
        if record := self._records.get((str(source.resolve()), self._suffix)):
            self._append(record)

    def _append(self, record: Record) -> None:
        self._keep(record)
        with naming(self._path), self._path.open("a", encoding="utf-8") as stream:
            self._write(stream, [record])

    def claimed(self) -> set[Path]:
        """The outputs of the inputs that still exist."""
        return {path for r in self._records.values() if not _is_gone(r.input) for path in self._files(r)}

    def orphans(self, below: Iterable[Path] | None = None) -> dict[Path, str]:
        """Each file that was made only of inputs that are gone, perhaps from `below` these folders."""
        folders = None if below is None else {folder.resolve() for folder in below}
        gone = {
            path: record.input
            for record in self._records.values()
            if (folders is None or folders.intersection(Path(record.input).parents))
            and _is_gone(record.input)
            for path in self._files(record)
            if path.exists()
        }
        claimed = self.claimed() if gone else set()
        return {path: input for path, input in gone.items() if path not in claimed}

    def outdated(self) -> dict[Path, str]:
        """The tables whose annotations a later table holds, or whose input is gone."""
        latest: dict[str, Path] = {}
        found: dict[Path, str] = {}
        for record in self._records.values():
            for path in self._files(record) if record.suffix in TABLES else ():
                if path.exists():
                    if earlier := latest.get(record.input):
                        found[earlier] = f"{path.name} has later results of the same input"
                    latest[record.input] = path
                    found.pop(path, None)
        # If all inputs are gone, it is the results that were kept or moved.
        if self.claimed():
            found |= {path: f"its input {input} is gone" for path, input in self.orphans().items()}
        return found


def outdated(folder: Path) -> dict[Path, str]:
    """The files in and below a folder that are no present results, each with the reason."""
    found = dict.fromkeys(folder.rglob(f"*{INCOMPLETE}.*"), "it lacks a part of its input")
    for path in folder.rglob(NAME):
        found |= Ledger(path.parent).outdated()
    return found
