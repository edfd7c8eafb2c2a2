"""An index as named arrays, and so as a file."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from conceptmatch.annotations import Labels
from conceptmatch.io import container
from conceptmatch.io.container import MAGIC, Contents, Section, is_index
from conceptmatch.io.files import StrPath
from conceptmatch.kernels.strings import Array, Strings
from conceptmatch.matching.arrays import Lexicon
from conceptmatch.matching.index import STRUCTURES, Index
from conceptmatch.text.wordtable import Table

__all__ = ["MAGIC", "assemble", "flatten", "is_index", "load", "save"]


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


def save(
    path: StrPath, index: Index, description: dict[str, Any], sections: Mapping[str, Section] | None = None
) -> None:
    container.write(path, Contents(description, flatten(index), dict(sections or {})))


def load(path: StrPath) -> tuple[Index, Contents]:
    contents = container.read(path)
    return assemble(contents.arrays), contents
