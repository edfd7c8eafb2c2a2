"""The saved index: one file of JSON and flat arrays, memory-mapped when opened.

Layout: `MAGIC`; the format version and the header's length (little-endian, 4 and 8 bytes); the header;
the arrays, each at a multiple of 64 bytes; and the 8-byte XXH3 hash of all that. The hash matters because
kernels trust the arrays.
"""

import json
import mmap
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from conceptmatch.annotations import Labels
from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.files import StrPath, replacing
from conceptmatch.kernels.strings import Array, Strings
from conceptmatch.matching.arrays import Lexicon
from conceptmatch.matching.index import STRUCTURES, Index
from conceptmatch.text.wordtable import Table

MAGIC = b"conceptmatch index\0\0"
FORMAT_VERSION = 1
_PREFIX = struct.Struct(f"<{len(MAGIC)}sIQ")
_HASH_SIZE = 8


def flatten(index: Index) -> dict[str, Array]:
    """Every array of an index, by dotted name."""

    def leaves(name: str, value: Any) -> Iterator[tuple[str, Array]]:
        if isinstance(value, tuple):
            for field, part in zip(value._fields, value, strict=True):  # type: ignore[attr-defined]
                yield from leaves(f"{name}.{field}", part)
        else:
            yield name, np.ascontiguousarray(value)

    parts = {"vocabulary": index.vocabulary, "lexicon": index.lexicon, "labels": index.labels}
    return dict(leaf for name, part in (parts | index.structures).items() for leaf in leaves(name, part))


def assemble(arrays: dict[str, Array]) -> Index:
    """The inverse of `flatten`."""
    for array in arrays.values():
        array.flags.writeable = False

    def part(cls: Any, name: str) -> Any:
        paths = [f"{name}.{field}" for field in cls._fields]
        return cls(*(np.asarray(arrays[path]) if path in arrays else part(Strings, path) for path in paths))

    lexicon = part(Lexicon, "lexicon")
    stored = {name.split(".")[0] for name in arrays}
    return Index(
        part(Table, "vocabulary"),
        lexicon._replace(checks=int(lexicon.checks[0])),
        part(Labels, "labels"),
        {name: part(cls, name) for name, (cls, _) in STRUCTURES.items() if name in stored},
    )


def is_index(path: StrPath) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as stream:
        return stream.read(len(MAGIC)) == MAGIC


def save(path: StrPath, index: Index, description: dict[str, Any]) -> None:
    arrays = flatten(index)
    shapes = {name: [array.dtype.str, array.shape] for name, array in arrays.items()}
    header = json.dumps({**description, "arrays": shapes}).encode()
    digest = xxhash.xxh3_64()
    with replacing(path) as temporary, temporary.open("wb") as stream:
        size = 0
        prefix = _PREFIX.pack(MAGIC, FORMAT_VERSION, len(header)) + header
        blocks: list[Any] = [prefix, *(array.reshape(-1).view(np.uint8).data for array in arrays.values())]
        for block in blocks:
            for piece in bytes(-size % 64), block:
                digest.update(piece)
                size += stream.write(piece)
        stream.write(digest.digest())


def load(path: StrPath) -> tuple[Index, dict[str, Any]]:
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
        data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        # Hashed by reading, since touching the map would count the whole file against each process.
        digest, left = xxhash.xxh3_64(prefix), len(data) - _HASH_SIZE - len(prefix)
        while left > 0 and (block := stream.read(min(left, 2**18))):
            digest.update(block)
            left -= len(block)
        if digest.digest() != stream.read():
            raise damaged
    offset = _PREFIX.size + header_size
    description = json.loads(data[_PREFIX.size : offset])
    arrays = {}
    for name, (dtype, shape) in description.pop("arrays").items():
        offset += -offset % 64
        arrays[name] = np.frombuffer(data, dtype, int(np.prod(shape)), offset).reshape(shape)
        offset += arrays[name].nbytes
    return assemble(arrays), description
