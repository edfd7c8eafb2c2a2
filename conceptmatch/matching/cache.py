"""Indexes that were slow to build, kept in the user's cache under a digest of all that decides them."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import xxhash

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.cache import private_folder
from conceptmatch.io.files import ENCODING, StrPath
from conceptmatch.io.guard import checksum, forcing
from conceptmatch.matching import storage
from conceptmatch.matching.index import Index
from conceptmatch.ontology import Source
from conceptmatch.ontology.kept import Kept
from conceptmatch.ontology.sources import files_of, local_path
from conceptmatch.runtime import limits, notices, resources
from conceptmatch.settings import AnnotatorSettings

Built = tuple[Index, AnnotatorSettings, Kept]

# Below either of these, building again costs about as much as looking in the cache.
_LEAST_BYTES, _LEAST_SECONDS = 2**15, 0.3


@cache
def _code() -> str:
    """A digest of our code and word lists. Each release pins the libraries that have a say in an index."""
    package = Path(__file__).parents[1]
    files = sorted({*package.rglob("*.py"), *resources.FOLDER.rglob("*.t*")})
    return xxhash.xxh3_128_hexdigest(b"".join(map(Path.read_bytes, files)) + sys.version.encode())


def _key(sources: list[Any], recipe: object) -> str | None:
    """None if the index is not worth keeping, or cannot be told from its files and a recipe in JSON."""
    if not all(isinstance(source, str | os.PathLike) for source in sources):
        return None
    paths = list(map(local_path, sources))
    # A pipe can be read only once.
    if not all(path.is_dir() or (path.is_file() and not path.is_relative_to("/dev")) for path in paths):
        return None
    flags = [getattr(source, "keywords", {}) for source in sources]
    files = [files_of(path, own.get("encoding", ENCODING)) for path, own in zip(paths, flags, strict=True)]
    if sum(file.stat().st_size for own in files for file in own) < _LEAST_BYTES:
        return None
    contents = [[(file.name, checksum(file).hex()) for file in own] for own in files]
    how = [
        (path.name, getattr(source, "several", False)) for path, source in zip(paths, sources, strict=True)
    ]
    bounds = limits.ENTRY.value, limits.UNPACKED.value, limits.DOCUMENT.value
    with suppress(TypeError):  # The recipe holds a function of the user's.
        return xxhash.xxh3_128_hexdigest(json.dumps([_code(), bounds, contents, how, flags, recipe]).encode())
    return None


def recipe_of(settings: AnnotatorSettings, preset: StrPath | None, parameters: Iterable[str]) -> object:
    """What was asked for. A vocabulary's own preset gives way only to the `parameters` that were named."""
    file = checksum(Path(preset)).hex() if preset and Path(preset).is_file() else ""
    return settings.to_dict(), str(preset), file, sorted(parameters)


def cached(source: Source, recipe: object, build: Callable[[], Built]) -> Built:
    """What `build` makes of a source by a recipe. From the cache, it comes with the same warnings."""
    sources = list(source) if isinstance(source, list | tuple) else [source]
    path = None
    with suppress(OSError):  # A missing source is for its reader to report.
        if limits.CACHE.value > 0 and (key := _key(sources, recipe)):
            path = private_folder("indexes") / f"{key}.index"
    if path is None:
        return build()
    if found := _open(path, sources):
        return found
    started = time.process_time()
    with notices.recording() as said:
        index, settings, kept = build()
    # The cache only saves time, so a run goes on without it.
    with suppress(OSError, ConceptMatchError), forcing():
        # A source may have changed meanwhile.
        if time.process_time() - started >= _LEAST_SECONDS and _key(sources, recipe) == key:
            about = {"ontology": kept.description, "settings": settings.to_dict(), "lists": kept.lists}
            storage.save(
                path, index, about | {"notices": said, "sources": list(map(str, sources))}, kept.sections
            )
            path.chmod(0o600)
            _trim(path.parent)
    return index, settings, kept


def _open(path: Path, sources: list[Any]) -> Built | None:
    """None if the index is not there, or is damaged."""
    try:
        index, settings, contents = storage.load(path)
    except (OSError, ConceptMatchError):
        return None
    with suppress(OSError):
        os.utime(path)
    said = contents.description["notices"]
    for then, now in zip(contents.description["sources"], map(str, sources), strict=True):
        said = [(level, text.replace(then, now)) for level, text in said]
    notices.give(said)
    return index, settings, Kept(contents)


def _trim(folder: Path) -> None:
    """Keep the indexes that were used last, as far as they fit."""
    room, found = limits.CACHE.value, []
    for path in folder.glob("*.index"):
        with suppress(OSError):
            found.append((-(status := path.stat()).st_mtime_ns, status.st_size, path))
    for _, size, path in sorted(found):
        if size <= room:
            room -= size
        else:
            path.unlink(missing_ok=True)
