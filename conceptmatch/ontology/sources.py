"""Choosing the reader for a source of concepts. A file's first lines tell its format."""

import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io import container, markup, names
from conceptmatch.io.files import ENCODING, StrPath, decoded, open_bytes
from conceptmatch.ontology import conceptmapper, foundry, objects, obo, obographs, owl, saved, termlist
from conceptmatch.ontology.concept import Release

_FORMATS = "OBO, OBO Graphs JSON, OWL (RDF/XML), ConceptMapper XML, or a table with the columns id and name"
_OTHER_OWL = "it is OWL, but not as RDF/XML. Convert it, as with `robot convert`"
_NO_ONTOLOGY = {
    rb"(?m)^(@prefix |@base |PREFIX |Prefix[(:]|<Ontology\s)": _OTHER_OWL,
    rb"(?i)\A\s*<(!doctype )?html": "it is a web page. Download the file itself",
    rb"\Aversion https://git-lfs": "it is a Git LFS pointer. Fetch the file with `git lfs pull`",
}


def read(source: Any, encoding: str) -> Release:
    if isinstance(source, str | PathLike):
        path = local_path(source)
        release = _read_file(path, encoding if path == Path(source) else ENCODING)
        return release._replace(name=release.name or path.name.split(".")[0])
    if isinstance(source, Mapping):
        return objects.from_mapping(source)
    if hasattr(source, "nodes") and hasattr(source, "graph"):
        return objects.from_graph(source)
    raise TypeError(f"An ontology is a path, an obonet graph or a mapping, not {type(source).__name__}.")


def local_path(source: StrPath) -> Path:
    """The file that a source names, downloading it first if that is an OBO Foundry id."""
    if isinstance(source, str) and source.lower().startswith(foundry.PREFIX):
        return foundry.fetch(source, lambda path: _read_file(path, ENCODING))
    return Path(source)


def _read_file(path: Path, encoding: str) -> Release:
    if path.is_dir():
        raise ConceptMatchError(f"{path} is a folder, not an ontology. Name a file of {_FORMATS}.")
    if container.is_index(path):
        return saved.unpack(container.read(path), str(path))
    name = str(path)
    with open_bytes(path) as opened:
        stream, head = markup.with_head(opened)
        start, root = head.decode(encoding, "replace").lstrip(), markup.root_name(head)
        for pattern, reason in _NO_ONTOLOGY.items():
            if re.search(pattern, head[:4096]):
                raise ConceptMatchError(f"{path} is not an ontology that can be read here: {reason}.")
        if not start:
            raise ConceptMatchError(f"{path} is empty. An ontology is {_FORMATS}.")
        if root:
            release = (owl.read if root == "RDF" else conceptmapper.read)(stream, name)
        else:
            lines = start.splitlines()
            is_obo = re.search(r"(?im)^\s*(format-version\s*:|\[(term|typedef)\])", "\n".join(lines))
            is_table = not is_obo and (names.suffix(path) in (".csv", ".tsv") or termlist.recognises(lines))
            with decoded(stream, path, encoding, "" if is_table else None) as text:
                if start.startswith("{"):
                    release = obographs.read(text, name)
                else:
                    release = termlist.read(text, name, lines) if is_table else obo.parse(text, name)
    if not release.concepts:
        raise ConceptMatchError(f"{path} is not an ontology: it has no named concepts. Give {_FORMATS}.")
    return release
