"""Fitting a dictionary to gold."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

from conceptmatch.annotator import Annotator
from conceptmatch.curation.corrections import Corrections
from conceptmatch.curation.naming import named
from conceptmatch.curation.sheets import read_corrections
from conceptmatch.documents import Document
from conceptmatch.entries.classifier import Learned, write_classifier
from conceptmatch.entries.learned import learned_entries
from conceptmatch.entries.lessons import LESSONS, write_lessons
from conceptmatch.entries.plan import Plan, plan
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.evaluation.checks import concept_ids
from conceptmatch.evaluation.gold import Gold, Types, documents_of, require_text
from conceptmatch.evaluation.ids import resolve_gold
from conceptmatch.fitting.folds import dictionary_scores, folds_of
from conceptmatch.fitting.learning import Teacher
from conceptmatch.fitting.training import has_enough, train
from conceptmatch.io.files import ENCODING, StrPath
from conceptmatch.io.guard import check_replaceable, forcing
from conceptmatch.kernels.layout import laid_out
from conceptmatch.ontology import Source, as_ontology
from conceptmatch.settings import AnnotatorSettings, presets


def _learn(planned: Plan, documents: list[Document]) -> Learned:
    """The lessons, with a classifier or without, or nothing: whichever is best in cross-validation."""
    entries, teachable = planned.entries(), planned.teachable()
    ids = set(concept_ids(documents))
    if barred := sorted(id for id in ids if not teachable(id)):
        warnings.warn(
            f"The settings leave out {len(barred):,} of the gold's concepts, such as {barred[0]}, so nothing "
            "is learned of them.",
            ConceptMatchWarning,
            stacklevel=3,
        )
    teacher = Teacher(entries, planned.settings, documents)
    entries_of = partial(learned_entries, ontology=planned.ontology, teachable=teachable)
    folds, lessons = folds_of(teacher, documents, entries, entries_of), teacher.lessons()
    plain, taught = dictionary_scores(teacher, folds)
    model = None
    if teacher.settings.classifier and has_enough(folds):
        model = train(teacher, folds, ids.difference(barred), lessons, max(plain, taught))
    if not model and taught < plain:
        warnings.warn(
            f"Nothing was kept: on documents that it had not seen, what was learned lowered F1 from "
            f"{plain:.3f} to {taught:.3f}. More gold, or more consistent gold, may help.",
            ConceptMatchWarning,
            stacklevel=3,
        )
        lessons = []
    learned = Learned.of(lessons, model.pack() if model else None)
    if len(folds) > 1:
        learned.scores = {"start": plain, "table": taught} | (
            {"classifier": model.scores[1]} if model else {}
        )
    return learned


def fit(
    ontology: Source,
    gold: Gold,
    *,
    table: StrPath | None = None,
    preset: StrPath | None = None,
    type: Types = None,
    keep_unknown_ids: bool = False,
    encoding: str = ENCODING,
    corrections: StrPath | Sequence[StrPath] = (),
    force: bool = False,
    **parameters: Any,
) -> Annotator:
    """An `Annotator` that has learned from `gold`, and still finds the concepts that the gold lacks.

    It starts from the preset that the default takes, unless you name one, and keeps only what does no harm
    in cross-validation. What it learned is its `learned`. With `table`, that is also written as a CSV file,
    which a curator can edit and pass to `Annotator(ontology, learned=...)`. With the setting `classifier` and
    enough gold, a classifier chooses among the matches and looser ones; see docs/fit.md. `corrections` amend
    the gold, and the annotator and its saved index obey them; see docs/corrections.md. A `table` that
    somebody has edited is replaced only with `force`.
    """
    if table is not None and not force:
        check_replaceable(table, LESSONS)
    settings = presets.resolve(AnnotatorSettings, preset, parameters)
    source = as_ontology(ontology, language=settings.language, relations=settings.relations)
    require_text(documents := documents_of(gold, type, encoding))
    if not any(document.mentions for document in documents):
        raise ConceptMatchError("The gold has no annotations to learn from.")
    documents = resolve_gold(documents, source, keep_unknown_ids).documents
    unknown = {m.id for document in documents for m in document.mentions if m.id not in source}
    decided = Corrections(named(read_corrections(corrections), {"": source}, unknown))
    documents = [laid_out(decided.amend(document) if decided.rows else document) for document in documents]
    learned = _learn(plan(source, preset, parameters), documents)
    annotator: Annotator = Annotator(source, preset=preset, learned=learned, **parameters)
    annotator._corrections = decided if decided.rows else None
    annotator.learned.scores = dict(learned.scores)
    if table is not None:
        with forcing(force):
            note = write_classifier(table, learned.classifier) if learned.classifier else ""
            write_lessons(table, learned, source, note)
    return annotator
