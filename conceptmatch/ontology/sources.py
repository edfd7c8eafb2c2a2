"""From a source of concepts, be it a name, a path or an object, to its release."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io import container
from conceptmatch.io.files import ENCODING, StrPath, open_bytes, with_head
from conceptmatch.ontology import folders, saved
from conceptmatch.ontology.concept import Release
from conceptmatch.ontology.readers import foundry, objects, registry
from conceptmatch.ontology.readers.inputs import Input, Options, VocabularyFile


def read(source: Any, options: Options) -> Release:
    if isinstance(source, str | PathLike):
        path = local_path(source)
        release = _read_file(path, options if path == Path(source) else options._replace(encoding=ENCODING))
        return release._replace(name=release.name or path.name.split(".")[0])
    if isinstance(source, Mapping):
        return objects.from_mapping(source)
    if isinstance(source, set | frozenset):
        return objects.from_mapping({word: word for word in sorted(source, key=str)})
    if hasattr(source, "dtypes") or hasattr(source, "to_frame"):
        return objects.from_frame(source, options)
    if hasattr(source, "nodes") and hasattr(source, "graph"):
        return objects.from_graph(source)
    raise TypeError(
        "An ontology is a path, a mapping, a set, a DataFrame or an obonet graph, not "
        f"{type(source).__name__}."
    )


def local_path(source: StrPath) -> Path:
    """The file that a source names, downloading it first if that is an OBO Foundry id."""
    if isinstance(source, str | VocabularyFile) and str(source).lower().startswith(foundry.PREFIX):
        return foundry.fetch(str(source), lambda path: _read_file(path, Options()))
    return Path(source)


def main_file(folder: Path) -> Path | None:
    """The file to start from, if a folder holds a release of several files."""
    return next(iter(_main_files(folder)), None)


def files_of(source: StrPath, encoding: str = ENCODING) -> list[Path]:
    """Every file that reading a source may open: its main file, and then the others of its release."""
    path = local_path(source)
    if container.is_index(path):
        return [path]
    with _opened(path, Options(encoding)) as (file, _):
        return [file.path, *file.others]


def _main_files(folder: Path) -> list[Path]:
    """One for each kind of release, of those that lie nearest."""
    paths = list(folders.inside(folder))
    found = {}
    for format in registry.FORMATS:
        fitting = (path for pattern in format.main for path in paths if folders.is_named(path, pattern))
        if main := next(fitting, None):
            found[main] = len(main.parts)
    return [main for main, depth in found.items() if depth == min(found.values())]


@contextmanager
def _opened(path: Path, options: Options) -> Iterator[tuple[Input, registry.Format]]:
    mains = _main_files(path) if (in_folder := path.is_dir()) else [path]
    if not mains:
        raise ConceptMatchError(f"{path} is a folder, not an ontology. Name a file of {registry.KINDS}.")
    if len(mains) > 1:
        raise ConceptMatchError(f"{path} holds several vocabularies. Name one: {', '.join(map(str, mains))}.")
    with open_bytes(mains[0]) as opened:
        file = Input(mains[0], *with_head(opened), options, in_folder=in_folder)
        format = registry.identify(file)
        if format.beside:
            spread = format.spreads and in_folder and path != file.path.parent
            near = folders.inside(path) if spread else folders.around(file.path)
            fitting = (other for other in near if folders.is_named(other, format.beside))
            file.others = [other for other in fitting if not other.samefile(file.path)]
        yield file, format


def _read_file(path: Path, options: Options) -> Release:
    if container.is_index(path):
        return saved.unpack(container.read(path), str(path))
    with _opened(path, options) as (file, format):
        release = format.read(file)
    if not release.concepts and not release.translation:
        raise ConceptMatchError(
            f"{file.name} is not an ontology: it has no named concepts. Give {registry.KINDS}."
        )
    return release
