"""Finding the files of a release that has several."""

import re
from collections.abc import Iterator
from pathlib import Path

# The folders in which a publisher puts a main file, with further files of the release in their neighbours.
_INNER = ("terminology", "loinctable", "loinctablecore")
# SNOMED CT's language reference set lies this many folders below one that holds its release.
_DEPTH = 4
_MOST_FOLDERS = 200


def is_named(path: Path, pattern: str) -> bool:
    """Whether a file's name fits, in any case, compressed or not."""
    return bool(re.fullmatch(rf"(?:{pattern})(?:\.(?:gz|bz2|xz|zip))?", path.name, re.IGNORECASE))


def inside(folder: Path, depth: int = _DEPTH) -> Iterator[Path]:
    """The files in and below a folder, the nearest first. A release is small, so a large tree is cut off."""
    folders = [(folder, 0)]
    for current, level in folders:
        try:
            paths = sorted(current.iterdir())
        except PermissionError:
            continue
        for path in paths:
            if path.is_file():
                yield path
            elif path.is_dir() and level < depth and len(folders) < _MOST_FOLDERS and path.name[0] != ".":
                folders.append((path, level + 1))


def around(main: Path) -> Iterator[Path]:
    """The files that may belong to the same release as a main file."""
    folder = main.absolute().parent
    return inside(folder.parent, 2) if folder.name.lower() in _INNER else inside(main.parent, 0)
