"""Opening files that may be compressed, and replacing files atomically."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, TextIO

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.temporary import naming, part_in
from conceptmatch.runtime import limits

StrPath = str | os.PathLike[str]

# UTF-8, with or without a byte order mark.
ENCODING = "utf-8-sig"
HEAD_SIZE = 2**16


class _Limited(io.RawIOBase):
    """A stream that refuses to unpack past the limit."""

    def __init__(self, stream: Any, name: str) -> None:
        self.stream, self.name, self.size = stream, name, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self.stream.readinto(buffer)
        self.size += count
        limits.UNPACKED.check(self.size, f"{self.name}, unpacked,")
        return count


def _only_member(archive: zipfile.ZipFile, path: StrPath) -> str:
    names = [
        name for name in archive.namelist() if not name.endswith("/") and not Path(name).name.startswith(".")
    ]
    if len(names) != 1:
        raise ConceptMatchError(f"{path} holds {len(names)} files. Unzip it and name the one to read.")
    return names[0]


@contextmanager
def open_bytes(path: StrPath) -> Iterator[io.BufferedReader]:
    """Stream a plain, gzipped or zipped file. Damage is reported with the file's name."""
    with ExitStack() as stack:
        stream: Any = stack.enter_context(Path(path).open("rb"))
        magic = stream.peek(4)[:4]
        try:
            if magic.startswith(b"\x1f\x8b"):
                stream = io.BufferedReader(_Limited(gzip.GzipFile(fileobj=stream), str(path)), 2**16)
            elif magic == b"PK\x03\x04":
                archive = stack.enter_context(zipfile.ZipFile(stream))
                if "xl/workbook.xml" in archive.namelist():  # A workbook is one file to its user.
                    stream.seek(0)
                else:
                    member = stack.enter_context(archive.open(_only_member(archive, path)))
                    stream = io.BufferedReader(_Limited(member, str(path)), 2**16)
            yield stream
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
            raise ConceptMatchError(f"{path} is truncated or damaged ({error}). Get a new copy.") from None


def with_head(stream: Any) -> tuple[io.BufferedReader, bytes]:
    """A stream of bytes, still at its start, and enough of its first bytes to tell its format by."""
    buffered: io.BufferedReader = io.BufferedReader(stream, HEAD_SIZE)
    return buffered, buffered.peek(HEAD_SIZE)


def lines_of(text: TextIO, name: str) -> Iterator[str]:
    """The lines of a file. One too long for any document is refused before it is held whole."""
    longest = limits.DOCUMENT.value + HEAD_SIZE
    for number, line in enumerate(iter(partial(text.readline, longest), ""), 1):
        if len(line) == longest:
            limits.DOCUMENT.check(longest, f"{name}, line {number},")
        yield line


@contextmanager
def decoded(stream: IO[bytes], name: StrPath, encoding: str, newline: str | None) -> Iterator[TextIO]:
    """A stream of bytes as text, with an error that names the file and the remedy."""
    try:
        yield io.TextIOWrapper(stream, encoding=encoding, newline=newline)
    except UnicodeError as error:
        raise ConceptMatchError(
            f"{name} is not {encoding.removesuffix('-sig').upper()} text ({error}). "
            "Save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None


@contextmanager
def open_text(path: StrPath, encoding: str = ENCODING, newline: str | None = None) -> Iterator[TextIO]:
    """`open_bytes` as text. Pass `newline=""` where offsets count the file's own line ends."""
    with open_bytes(path) as stream, decoded(stream, path, encoding, newline) as text:
        yield text


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` if the block ends well, and is removed if not."""
    target = Path(path)
    if target.is_dir():
        raise ConceptMatchError(f"{target} is a folder. Name a file to write.")
    if target.exists() and not target.is_file():
        with naming(path):
            yield target  # A device or a pipe, which a rename would destroy.
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with part_in(target.parent, path) as temporary:
        yield temporary
        temporary.replace(target)


@contextmanager
def write_text(path: StrPath) -> Iterator[TextIO]:
    """Write UTF-8 atomically, with line ends as given."""
    with (
        replacing(path) as temporary,
        temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        yield stream
