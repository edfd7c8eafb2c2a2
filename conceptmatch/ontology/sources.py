"""Choosing the reader for a source of concepts."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from conceptmatch.ontology import objects, obo
from conceptmatch.ontology.concept import Release


def read(source: Any, encoding: str) -> Release:
    if isinstance(source, str | PathLike):
        release = obo.read(source, encoding)
        return release._replace(name=release.name or Path(source).name.split(".")[0])
    if isinstance(source, Mapping):
        return objects.from_mapping(source)
    if hasattr(source, "nodes") and hasattr(source, "graph"):
        return objects.from_graph(source)
    raise TypeError(f"An ontology is a path, an obonet graph or a mapping, not {type(source).__name__}.")
