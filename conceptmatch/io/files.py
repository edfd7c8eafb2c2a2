"""Opening files that may be compressed, and replacing files atomically."""

import bz2
import errno
import io
import lzma
import os
import stat
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, TextIO

from isal import igzip, isal_zlib

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.guard import Kind, check_replaceable, record
from conceptmatch.io.temporary import naming, part_in
from conceptmatch.runtime import limits

StrPath = str | os.PathLike[str]
Instead = Callable[[Path], Path] | None
"""Asked, once a file is whole, where it should go in place of its path. It may raise, too."""

# UTF-8, with or without a byte order mark.
ENCODING = "utf-8-sig"
HEAD_SIZE = 2**16
_ACCESS_LIST = "system.posix_acl_access"
_DAMAGE: tuple[Any, ...] = (
    EOFError,
    OSError,
    zlib.error,
    isal_zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    NotImplementedError,  # A zip whose header names a version that does not exist.
    tarfile.TarError,
)


class Limited(io.RawIOBase):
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


def zip_member(archive: zipfile.ZipFile, member: str, name: StrPath) -> IO[bytes]:
    try:
        return archive.open(member)
    except RuntimeError as error:  # It is encrypted, or packed in a way that Python lacks.
        raise ConceptMatchError(f"{name} cannot be unpacked here ({error}). Unzip it first.") from None


@contextmanager
def damage_named(name: StrPath) -> Iterator[None]:
    """Report what goes wrong in unpacking with the file's name."""
    try:
        yield
    except _DAMAGE as error:
        # The system's own errors have a number, and gzip's have none. A bad zip may lead to a bad seek.
        if getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
        raise ConceptMatchError(f"{name} is truncated or damaged ({error}). Get a new copy.") from None


@contextmanager
def unpacked(stream: Any, name: StrPath) -> Iterator[io.BufferedReader]:
    """A buffered stream, unpacked if it is compressed or a zip of one file."""
    with ExitStack() as stack, damage_named(name):
        magic = stream.peek(10)[:10]
        inner: Any = None
        if magic.startswith(b"\x1f\x8b"):
            inner = igzip.IGzipFile(fileobj=stream, mode="rb")  # type: ignore[no-untyped-call]
        elif magic.startswith(b"BZh") and magic.endswith(b"1AY&SY"):
            inner = bz2.BZ2File(stream)
        elif magic.startswith(b"\xfd7zXZ"):
            inner = stack.enter_context(lzma.LZMAFile(stream))
        elif magic.startswith(b"PK\x03\x04"):
            stream = stream if stream.seekable() else io.BufferedReader(io.BytesIO(stream.read()))
            archive = stack.enter_context(zipfile.ZipFile(stream))
            # A workbook or a word processor's document is one file to its user.
            if {"xl/workbook.xml", "[Content_Types].xml", "mimetype"}.intersection(archive.namelist()):
                stream.seek(0)
            else:
                inner = stack.enter_context(zip_member(archive, _only_member(archive, name), name))
        yield stream if inner is None else io.BufferedReader(Limited(inner, str(name)), HEAD_SIZE)


@contextmanager
def open_bytes(path: StrPath) -> Iterator[io.BufferedReader]:
    """Stream a file that may be compressed. Damage is reported with the file's name."""
    with Path(path).open("rb") as stream, unpacked(stream, path) as inner:
        yield inner


def with_head(stream: Any) -> tuple[io.BufferedReader, bytes]:
    """A stream of bytes, still at its start, and enough of its first bytes to tell its format by."""
    buffered: io.BufferedReader = io.BufferedReader(stream, HEAD_SIZE)
    return buffered, buffered.peek(HEAD_SIZE)


def bounded_lines(text: TextIO, name: str) -> Iterator[str | ConceptMatchError]:
    """The lines of a file, with an error in place of one too long for any document, which is not held."""
    longest = limits.DOCUMENT.value + HEAD_SIZE
    for number, line in enumerate(iter(partial(text.readline, longest), ""), 1):
        if len(line) < longest:
            yield line
            continue
        try:
            limits.DOCUMENT.check(longest, f"{name}, line {number},")
        except ConceptMatchError as error:
            yield error
        while line and not line.endswith("\n"):
            line = text.readline(HEAD_SIZE)


def lines_of(text: TextIO, name: str) -> Iterator[str]:
    """`bounded_lines`, for a file that makes no sense without each of them."""
    for line in bounded_lines(text, name):
        if isinstance(line, ConceptMatchError):
            raise line
        yield line


@contextmanager
def decoded(stream: IO[bytes], name: StrPath, encoding: str, newline: str | None) -> Iterator[TextIO]:
    """A stream of bytes as text, with an error that names the file and the remedy."""
    text = io.TextIOWrapper(stream, encoding=encoding, newline=newline)
    try:
        yield text
    except UnicodeError as error:
        raise ConceptMatchError(
            f"{name} is not {encoding.removesuffix('-sig').upper()} text ({error}). "
            "Save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None
    finally:
        if not text.closed:
            text.detach()  # The stream is its opener's to close.


@contextmanager
def open_text(path: StrPath, encoding: str = ENCODING, newline: str | None = None) -> Iterator[TextIO]:
    """`open_bytes` as text. Pass `newline=""` where offsets count the file's own line ends."""
    with open_bytes(path) as stream, decoded(stream, path, encoding, newline) as text:
        yield text


@contextmanager
def replacing(path: StrPath, kind: Kind | None = None, instead: Instead = None) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` if the block ends well, and is removed if not.

    Every output has a `kind`, by which the rule of `guard` is applied. Only our own state goes without.
    """
    target = Path(path)
    if target.is_dir():
        raise ConceptMatchError(f"{target} is a folder. Name a file to write.")
    if target.exists() and not target.is_file():
        with naming(path):
            yield target  # A device or a pipe, which a rename would destroy.
        return
    if kind:
        check_replaceable(path, kind)
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with part_in(target.parent, path) as temporary:
        inherit_access(target, temporary, stat.S_IWUSR)
        yield temporary
        place = instead(target) if instead else target
        if kind:
            check_replaceable(place, kind)  # Somebody may have saved it in the meantime.
            record(temporary, place, kind)
        inherit_access(place if place.exists() else target, temporary)
        temporary.replace(place)


def inherit_access(old: Path, new: Path, added: int = 0) -> None:
    """Let only those read a new file who can read the old one, if there is one."""
    with suppress(OSError):  # Nor has every file system modes.
        mode = stat.S_IMODE((status := old.stat()).st_mode) | added
        try:
            if new.stat().st_gid != status.st_gid:
                os.chown(new, -1, status.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG
        new.chmod(mode)
        if sys.platform == "linux":
            os.setxattr(new, _ACCESS_LIST, os.getxattr(old, _ACCESS_LIST))


@contextmanager
def write_text(path: StrPath, kind: Kind | None = None) -> Iterator[TextIO]:
    """Write UTF-8 atomically, with line ends as given."""
    with (
        replacing(path, kind) as temporary,
        temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        yield stream
