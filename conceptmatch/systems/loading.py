"""Opening whatever `-d` names: an ontology, a saved index or a model."""

from os import PathLike
from pathlib import Path
from typing import Any

import conceptmatch
from conceptmatch.annotations import System
from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.files import ENCODING, StrPath
from conceptmatch.matching.storage import is_index
from conceptmatch.ontology import Ontology, Source
from conceptmatch.settings import settings_class

CLASSES = {"conceptmapper": "Annotator", "ncbo": "NcboAnnotator", "metamap": "MetaMapAnnotator"}


def is_saved(source: Source) -> bool:
    """Whether a source is a saved index or a model, as opposed to an ontology."""
    return isinstance(source, str | PathLike) and (Path(source).is_dir() or is_index(source))


def load(
    source: Source,
    *,
    system: str | None = None,
    preset: StrPath | None = None,
    encoding: str = ENCODING,
    **parameters: Any,
) -> System:
    """Open a saved index or a model, or build `system` (by default `Annotator`) on one or more ontologies."""
    sources = list(source) if isinstance(source, list | tuple) else [source]
    if saved := [part for part in sources if is_saved(part)]:
        given = [name for name, value in (("system", system), ("preset", preset)) if value] + list(parameters)
        if len(sources) > 1:
            raise ConceptMatchError(f"{saved[0]} is an index or model, which cannot be joined with others.")
        if given:
            raise ConceptMatchError(
                f"{saved[0]} holds its own settings, so {', '.join(given)} cannot be given. "
                "Build it again from the ontology to change them."
            )
        opened: System = (conceptmatch.Annotator if is_index(saved[0]) else conceptmatch.Tagger).load(
            saved[0]
        )
        return opened
    settings = settings_class(system or "conceptmapper")
    settings().replace(**parameters)  # A wrong parameter is refused before a large ontology is read.
    cls = getattr(conceptmatch, CLASSES[settings.system])
    built: System = cls(Ontology(sources, encoding=encoding), preset=preset, **parameters)
    return built
