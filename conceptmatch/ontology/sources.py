"""From a source of concepts, be it a name, a path or an object, to its release."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io import container
from conceptmatch.io.files import ENCODING, StrPath, open_bytes, with_head
from conceptmatch.ontology import saved
from conceptmatch.ontology.concept import Release
from conceptmatch.ontology.readers import foundry, objects, registry
from conceptmatch.ontology.readers.inputs import Input, Options, find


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
    if isinstance(source, str) and source.lower().startswith(foundry.PREFIX):
        return foundry.fetch(source, lambda path: _read_file(path, Options()))
    return Path(source)


def main_file(folder: Path) -> Path | None:
    """The file to start from, if a folder holds a release of several files."""
    return find(folder, "MRCONSO.RRF") or find(folder / "META", "MRCONSO.RRF") or find(folder, "names.dmp")


def _read_file(path: Path, options: Options) -> Release:
    if path.is_dir():
        if not (inside := main_file(path)):
            raise ConceptMatchError(f"{path} is a folder, not an ontology. Name a file of {registry.KINDS}.")
        path = inside
    if container.is_index(path):
        return saved.unpack(container.read(path), str(path))
    with open_bytes(path) as opened:
        file = Input(path, *with_head(opened), options)
        release = registry.identify(file).read(file)
    if not release.concepts:
        raise ConceptMatchError(
            f"{path} is not an ontology: it has no named concepts. Give {registry.KINDS}."
        )
    return release
