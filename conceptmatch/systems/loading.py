"""Opening whatever `-d` names: an ontology, a saved index or a model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import conceptmatch
from conceptmatch.assertions.cues import Cues
from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.container import is_index
from conceptmatch.io.files import ENCODING, StrPath
from conceptmatch.ontology import Ontology, Source
from conceptmatch.ontology.readers.inputs import VocabularyFile
from conceptmatch.ontology.sources import main_file
from conceptmatch.settings import presets, settings_class
from conceptmatch.systems.system import System

CLASSES = {"conceptmapper": "Annotator", "ncbo": "NcboAnnotator", "metamap": "MetaMapAnnotator"}


def is_saved(source: Source) -> bool:
    """Whether a source is a saved index or a model, as opposed to an ontology."""
    if not isinstance(source, str | PathLike):
        return False
    return not main_file(Path(source)) if Path(source).is_dir() else is_index(source)


def load(
    source: Source,
    *,
    system: str | None = None,
    preset: StrPath | None = None,
    encoding: str = ENCODING,
    assertions: Cues | None = None,
    independent: bool = False,
    corrections: StrPath | Sequence[StrPath] = (),
    **parameters: Any,
) -> System:
    """Open a saved index or a model, or build `system` (by default `Annotator`) on one or more ontologies.

    `assertions` and `independent` are as for `Annotator`, whatever the system. `source` may be a system too,
    which is how one of your own gets assertions. `corrections` is one table of a curator's decisions or
    several, which the result obeys; see docs/corrections.md.
    """
    if corrections:
        from conceptmatch.curation.corrections import Corrected
        from conceptmatch.curation.sheets import read_corrections

        decided = read_corrections(corrections)
        if (
            assertions is None
            and any(one.status for one in decided)
            and not getattr(source, "assertions", False)
        ):
            assertions = True
        how: dict[str, Any] = {"system": system, "preset": preset, "encoding": encoding, **parameters}
        return Corrected.of(load(source, assertions=assertions, independent=independent, **how), decided)
    if independent:
        from conceptmatch.systems.independent import Independent

        given = {"system": system, "preset": preset, **parameters}
        return Independent.of(source, partial(load, encoding=encoding), load, is_saved, assertions, given)
    if hasattr(source, "annotate") and not (system or preset or parameters):
        return _asserting(source, assertions)
    sources = list(source) if isinstance(source, list | tuple) else [source]
    if saved := [part for part in sources if is_saved(part)]:
        fixed = [name for name, value in (("system", system), ("preset", preset)) if value] + list(parameters)
        if len(sources) > 1:
            raise ConceptMatchError(
                f"{saved[0]} is an index or model, which cannot be joined with others. "
                "Use them side by side with --independent (independent=True)."
            )
        if fixed:
            raise ConceptMatchError(
                f"{saved[0]} holds its own settings, so {', '.join(fixed)} cannot be given. "
                "Build it again from the ontology to change them."
            )
        if is_index(saved[0]):
            return conceptmatch.Annotator.load(saved[0], assertions=assertions)
        return _asserting(conceptmatch.Tagger.load(saved[0]), assertions)
    settings = settings_class(system or "conceptmapper")
    # A wrong parameter is refused before a large ontology is read.
    language = getattr(presets.resolve(settings, preset, parameters), "language", None)
    cls = getattr(conceptmatch, CLASSES[settings.system])
    if cls is conceptmatch.Annotator:
        # It is given the paths, since it may find their index in the cache.
        read = [with_encoding(part, encoding) for part in sources]
        built: System = cls(read, preset=preset, **parameters, assertions=assertions)
        return built
    ontology = Ontology(sources, encoding=encoding, language=language)
    return _asserting(cls(ontology, preset=preset, **parameters), assertions)


def with_encoding(source: Source, encoding: str) -> Source:
    """A source that says itself how it is encoded."""
    if encoding == ENCODING or not isinstance(source, str | PathLike):
        return source
    file = source if isinstance(source, VocabularyFile) else VocabularyFile(str(source), {})
    return replace(file, keywords=file.keywords | {"encoding": encoding})


def _asserting(system: System, cues: Cues | None) -> System:
    if not cues:
        return system
    from conceptmatch.assertions.detector import Asserting, Detector, language_of

    return Asserting(system, Detector.of(cues, language_of(system)))
