"""Fitting a dictionary to gold."""

import warnings
from collections import Counter
from collections.abc import Iterable
from typing import Any

from conceptmatch.annotator import Annotator
from conceptmatch.dictionary.build import build_entries
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.fitting.learning import learn
from conceptmatch.formats.lessons import write_lessons
from conceptmatch.formats.reading import read_gold
from conceptmatch.io.files import ENCODING, StrPath
from conceptmatch.ontology import Ontology, Source, as_ontology
from conceptmatch.settings import AnnotatorSettings, presets


def _check_ids(ontology: Ontology, documents: list[Document]) -> None:
    ids = Counter(mention.id for document in documents for mention in document.mentions)
    missing = Counter({id: count for id, count in ids.items() if id not in ontology})
    if not ids:
        raise ConceptMatchError("The gold has no annotations to learn from.")
    if len(missing) == len(ids):
        raise ConceptMatchError(
            f"No gold id is in the ontology: the gold has ids such as {next(iter(ids))!r}, and the ontology "
            f"such as {next(iter(ontology), '')!r}. Check that they belong together."
        )
    if missing:
        commonest = ", ".join(id for id, _ in missing.most_common(5))
        warnings.warn(
            f"{missing.total():,} of {ids.total():,} gold annotations have ids missing from the ontology "
            f"({len(missing):,} ids, most often {commonest}). They are learned all the same.",
            ConceptMatchWarning,
            stacklevel=3,
        )


def fit(
    ontology: Source,
    gold: StrPath | Iterable[Document],
    *,
    table: StrPath | None = None,
    preset: StrPath | None = None,
    encoding: str = ENCODING,
    **parameters: Any,
) -> Annotator:
    """An `Annotator` that has learned from `gold`, and still finds the concepts that the gold lacks.

    What it learned is its `learned`. With `table`, that is also written as a CSV file, which a curator can
    edit and pass to `Annotator(ontology, learned=...)`.
    """
    settings = presets.resolve(AnnotatorSettings, preset, parameters)
    source, documents = as_ontology(ontology), read_gold(gold, encoding=encoding)
    _check_ids(source, documents)
    lessons = learn(build_entries(source, settings), settings, documents)
    annotator = Annotator(source, preset=preset, learned=lessons, **parameters)
    if table is not None:
        write_lessons(table, lessons, source)
    return annotator
