"""The file of a saved index: JSON and flat arrays.

Layout: `MAGIC`; the format version and the header's length (little-endian, 4 and 8 bytes); the header;
the arrays, each at a multiple of 64 bytes; and the 8-byte XXH3 hash of all that. The hash matters because
kernels trust the arrays. An array named `section/name` belongs to an optional section.
"""

import json
import mmap
import struct
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import xxhash

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.files import StrPath, replacing
from conceptmatch.io.guard import Kind
from conceptmatch.io.snapshots import snapshot

MAGIC = b"conceptmatch index\0\0"
FORMAT_VERSION = 2
_PREFIX = struct.Struct(f"<{len(MAGIC)}sIQ")
_HASH_SIZE = 8

Arrays = dict[str, np.ndarray[Any, Any]]


class Section(NamedTuple):
    """An optional part of an index, with a version of its own. Its arrays are untouched until used."""

    version: int
    arrays: Arrays


class Contents(NamedTuple):
    description: dict[str, Any]
    arrays: Arrays
    sections: dict[str, Section]
    version: int = FORMAT_VERSION

    def section(self, name: str, newest: int) -> Section | None:
        """The section of this name, if there is one. `newest` is the last version that the caller reads."""
        if (section := self.sections.get(name)) and section.version > newest:
            raise ConceptMatchError(
                f"The index's {name} has format {section.version}, newer than this release's {newest}. "
                "Upgrade conceptmatch."
            )
        return section


def is_index(path: StrPath) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as stream:
        return stream.read(len(MAGIC)) == MAGIC


INDEX = Kind("index", is_index, editable=False)


def write(path: StrPath, contents: Contents) -> None:
    arrays = dict(contents.arrays)
    for name, section in contents.sections.items():
        arrays |= {f"{name}/{key}": np.ascontiguousarray(array) for key, array in section.arrays.items()}
    shapes = {name: [array.dtype.str, array.shape] for name, array in arrays.items()}
    versions = {name: section.version for name, section in contents.sections.items()}
    header = json.dumps({**contents.description, "arrays": shapes, "sections": versions}).encode()
    digest = xxhash.xxh3_64()
    with replacing(path, INDEX) as temporary, temporary.open("wb") as stream:
        size = 0
        prefix = _PREFIX.pack(MAGIC, FORMAT_VERSION, len(header)) + header
        blocks: list[Any] = [prefix, *(array.reshape(-1).view(np.uint8).data for array in arrays.values())]
        for block in blocks:
            for piece in bytes(-size % 64), block:
                digest.update(piece)
                size += stream.write(piece)
        stream.write(digest.digest())


def read(path: StrPath) -> Contents:
    """The contents as they are now, whatever becomes of the file."""
    damaged = ConceptMatchError(f"The index {path} is damaged or cut short. Copy or build it again.")
    with Path(path).open("rb") as stream:
        prefix = stream.read(_PREFIX.size)
        if not prefix.startswith(MAGIC):
            raise ConceptMatchError(
                f"{path} is not a saved index, or is damaged. Make one with conceptmatch build."
            )
        if len(prefix) < _PREFIX.size:
            raise damaged
        _, version, header_size = _PREFIX.unpack(prefix)
        if version > FORMAT_VERSION:
            raise ConceptMatchError(
                f"The index {path} has format {version}, newer than this release's {FORMAT_VERSION}. "
                "Upgrade conceptmatch."
            )
        size = stream.seek(-_HASH_SIZE, 2)
        expected = stream.read(_HASH_SIZE)

        def is_whole(copy: BinaryIO) -> bool:
            # Hashed by reading, since touching a map would count the whole file against each process.
            digest, left = xxhash.xxh3_64(), size
            while left > 0 and (block := copy.read(min(left, 2**18))):
                digest.update(block)
                left -= len(block)
            return digest.digest() == expected == copy.read()

        data = snapshot(stream, f"{expected.hex()}-{size}", is_whole)
    if data is None:
        raise damaged
    return _contents(data, header_size)._replace(version=version)


def _contents(data: bytes | mmap.mmap, header_size: int) -> Contents:
    offset = _PREFIX.size + header_size
    description = json.loads(data[_PREFIX.size : offset])
    sections = {name: Section(version, {}) for name, version in description.pop("sections", {}).items()}
    arrays: Arrays = {}
    for name, (dtype, shape) in description.pop("arrays").items():
        offset += -offset % 64
        array = np.frombuffer(data, dtype, int(np.prod(shape)), offset).reshape(shape)
        offset += array.nbytes
        section, slash, key = name.partition("/")
        (sections[section].arrays if slash else arrays)[key or name] = array
    return Contents(description, arrays, sections)
