"""Tar and zip archives, read as folders. A path may go on inside one, as in `corpus.zip/dev/gold.tsv`."""

import re
import shutil
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Self

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.files import Limited, damage_named, open_bytes, zip_member
from conceptmatch.io.names import is_hidden
from conceptmatch.io.temporary import naming, scratch_folder
from conceptmatch.runtime import limits

_TAR = re.compile(r"\.(tar(\.(gz|bz2|xz))?|tgz)$", re.IGNORECASE)


class _Header(tarfile.TarInfo):
    """tarfile takes a damaged or missing header for the archive's end, which is a block of zeros."""

    @classmethod
    def fromtarfile(cls, tar: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(tar)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise EOFError(error) from None


def _is_archive(path: Path) -> bool:
    """A zip of one file is that file, compressed."""
    if path.suffix.lower() != ".zip" or not path.is_file():
        return bool(_TAR.search(path.name)) and path.is_file()
    with damage_named(path), zipfile.ZipFile(path) as archive:
        return sum(not m.is_dir() and _visible(m.filename) for m in archive.infolist()) > 1


def holder(path: Path) -> Path | None:
    """The archive that a path names, or leads into."""
    if path.exists():
        return path if _is_archive(path) else None
    file = next((parent for parent in path.parents if parent.is_file()), None)
    return file if file and (file.suffix.lower() == ".zip" or _is_archive(file)) else None


def _visible(name: str) -> bool:
    """This also keeps out `..`, which would lead outside the archive."""
    return not any(map(is_hidden, PurePosixPath(name).parts)) and "\\" not in name


def _members(archive: Path) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    if archive.suffix.lower() == ".zip":
        with damage_named(archive), zipfile.ZipFile(archive) as zipped:
            for entry in sorted(zipped.infolist(), key=lambda entry: entry.filename):
                if not entry.is_dir():
                    with zip_member(zipped, entry.filename, archive) as stream:
                        yield entry.filename, entry.file_size, stream
        return
    with open_bytes(archive) as whole:
        with tarfile.open(fileobj=whole, mode="r|", tarinfo=_Header) as tar:
            while member := tar.next():
                tar.members.clear()  # type: ignore[attr-defined]  # Or it would keep every header.
                if member.isfile():
                    yield member.name, member.size, tar.extractfile(member)
        while whole.read(2**20):  # The checksum comes last.
            pass


def members(archive: Path, below: Path) -> Iterator[tuple[Path, Limited]]:
    """Each visible file at or under `below`, in one pass, with a path that leads through the archive."""
    total, found = 0, False
    for name, size, stream in _members(archive):
        total += size
        limits.UNPACKED.check(total, f"{archive}, unpacked,")
        path = archive / name.lstrip("/")
        if _visible(name) and path.is_relative_to(below) and path != archive:
            found = True
            yield path, Limited(stream, str(path))
    if not found:
        raise ConceptMatchError(f"{below}: the archive has no such file or folder, or is empty.")


@contextmanager
def extracted(archive: Path) -> Iterator[Path]:
    """A temporary folder with the archive's files, for formats whose files refer to each other."""
    with scratch_folder() as folder:
        for path, stream in members(archive, archive):
            target = folder / path.relative_to(archive)
            target.parent.mkdir(parents=True, exist_ok=True)
            with naming(target), target.open("wb") as copy, damage_named(archive):
                shutil.copyfileobj(stream, copy)
        yield folder
