"""The rows of `benchmarks.compare`: how each system is made from the train and dev articles."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, cast

from benchmarks.support import fasthpocr, gilda
from benchmarks.support.tasks import Task, pooled
from conceptmatch import Annotator, evaluate, fit, load
from conceptmatch.documents import Document
from conceptmatch.entries.plan import plan
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.reading import read_predictions
from conceptmatch.neural.extra import require_extra
from conceptmatch.neural.tagger import Tagger, as_lexicon, train
from conceptmatch.runtime.threads import count_workers
from conceptmatch.settings import SYNONYM_SCOPES, SYSTEMS, presets
from conceptmatch.settings.parameters import spell
from conceptmatch.systems.system import System
from conceptmatch.tuning.results import Results
from conceptmatch.tuning.sweep import sweep

WITHOUT_GOLD = ("default", "preset", "fasthpocr", "gilda", "biobert")
_UNNAMED = ("preset", "exclude_ids")


class SkipError(Exception):
    """A row cannot be made here. The message says what it needs."""


class Made(NamedTuple):
    source: System | fasthpocr.Tagger | list[Document]
    """A system, a function from text to `(start, end, id)`, or its predictions on the test articles."""
    seconds: float | None
    """The time that it took to train or tune."""
    description: str


@dataclass
class Bench:
    """What a row is made from. The test articles are not here."""

    task: Task
    train: list[Document]
    dev: list[Document]
    folder: Path
    """Where this task's models are saved."""
    jobs: int
    models: dict[str, Path]
    """Trained models to use, by row."""
    tagger_options: dict[str, Any]
    transformer_options: dict[str, Any]
    biobert: Path | None
    _made: dict[str, Made] = field(default_factory=dict)

    def make(self, row: str) -> Made:
        """A row's system, made once, so that other rows can build on it."""
        if not self.train and row not in WITHOUT_GOLD:
            raise SkipError(f"{self.task.corpus.name} has no documents to learn from.")
        if row not in self._made:
            self._made[row] = ROWS[row](self)
        return self._made[row]


def _tuned_dictionary(system: str, bench: Bench) -> Made:
    started, ontology = time.perf_counter(), bench.task.ontology
    preset = "conceptmapper" if system == "conceptmapper" else None
    fixed: dict[str, Any] = {"exclude_ids": bench.task.unused_ids, "root": bench.task.corpus.root}
    base = presets.resolve(SYSTEMS[system], preset, fixed)
    results = Results(sweep(ontology, bench.train + bench.dev, base, jobs=bench.jobs, progress=True))
    row = results.best()
    chosen = {name: getattr(results.settings[row], name) for name in results.grid}
    built = load(ontology, system=system, preset=preset, **fixed, **chosen)
    setting = ", ".join(
        f"{name}={labels[results.place(name)[row]]}" for name, labels in results.labels.items()
    )
    return Made(built, time.perf_counter() - started, f"{base.title}, best on train and dev: {setting}")


def _tagger(row: str, bench: Bench) -> Made:
    options = bench.tagger_options | (bench.transformer_options if row == "transformer" else {})
    try:
        require_extra("It", *["transformers"] * (row == "transformer"))
        if row == "transformer" and row not in bench.models:
            from conceptmatch.neural.pretrained import Encoder

            Encoder.read(options["transformer"])  # One that cannot be had costs no other row its results.
    except ConceptMatchError as error:
        raise SkipError(str(error)) from None
    import torch

    torch.set_num_threads(count_workers(bench.jobs))
    if row in bench.models:
        tagger = Tagger.load(bench.models[row])
    else:
        task, source = bench.task, cast(Any, bench.task.ontology)
        if row == "linked":
            options |= {"link": True}
            source = as_lexicon(source, root=task.corpus.root, exclude_ids=task.unused_ids)
        tagger = train(source, bench.train, dev=bench.dev, output=bench.folder / row, **options)
    history, settings = tagger.history, tagger.settings
    allowed = {document.id for document in bench.train + bench.dev}
    if foreign := sorted({*history["documents"], *history["held_out"]} - allowed):
        raise ConceptMatchError(
            f"The model {bench.models[row]} has seen {foreign[0]}, which is no train or dev article, so its "
            "score would not be fair. Leave out --model to train one."
        )
    return Made(
        tagger,
        history["seconds"],
        f"{settings['transformer'] or 'Bi-GRU'}{' and grounder' * settings['link']}, "
        f"seed {settings['seed']}, epoch {history['best_epoch']} of "
        f"{len(history['epochs'])}, trained on {history['device']} with {history['threads']} thread(s)",
    )


def _default(bench: Bench) -> Made:
    """With CRAFT's choice of the genus, which says what its labels mean and is no tuning."""
    started, task = time.perf_counter(), bench.task
    choice = dict(task.corpus.conventions_of(task.name).items() - task.corpus.conventions.items())
    annotator = Annotator(task.ontology, exclude_ids=task.unused_ids, **choice)
    named = "".join(f"{name}={spell(value)}, " for name, value in choice.items())
    return Made(annotator, time.perf_counter() - started, f"the default preset, {named}with no gold")


def _named(parameters: dict[str, Any]) -> str:
    others = (f"{name}={spell(value)}" for name, value in parameters.items() if name not in _UNNAMED)
    preset = f"the preset {parameters['preset']}" if parameters["preset"] else "the default preset"
    return ", ".join([preset, *others])


def _preset(bench: Bench) -> Made:
    started, parameters = time.perf_counter(), bench.task.parameters
    annotator = Annotator(bench.task.ontology, **parameters)
    return Made(annotator, time.perf_counter() - started, f"{_named(parameters)}, with no gold")


def _fasthpocr(bench: Bench) -> Made:
    """Its best setting on the reported documents themselves, so that no choice of ours holds it back."""
    task = bench.task
    if task.name != "HPO":
        raise SkipError("It is for HPO.")
    try:
        release = fasthpocr.release()
    except ConceptMatchError as error:
        raise SkipError(str(error)) from None
    path, test = (
        task.stand_ins.get("HPO") or task.corpus.ontology_path("HPO"),
        task.documents(*task.corpus.report),
    )
    taggers = {setting: fasthpocr.tagger(path, *setting) for setting in product((False, True), repeat=2)}
    best = max(
        taggers, key=lambda s: sum(evaluate(test, taggers[s], metric=m).f1 for m in ("strict", "document"))
    )
    setting = f"allow3LetterAcronyms={best[0]}, longestMatch={best[1]}"
    return Made(taggers[best], None, f"FastHPOCR {release}, best on the reported documents: {setting}")


def _gilda(bench: Bench) -> Made:
    """On the concepts that our preset keeps, with the scopes that suit it best on the reported documents."""
    if not find_spec("gilda"):
        raise SkipError("It needs gilda. Install conceptmatch[peers].")
    task, parameters = bench.task, bench.task.parameters
    concepts = plan(task.ontology, parameters.pop("preset"), parameters).concepts
    test = task.documents(*task.corpus.report)
    loose = any(scope != "exact" for concept in concepts for _, scope in concept.synonyms)
    taggers = {scopes: gilda.tagger(concepts, scopes) for scopes in [("exact",), SYNONYM_SCOPES][: 1 + loose]}
    best = max(taggers, key=lambda scopes: evaluate(test, taggers[scopes]).f1)
    return Made(taggers[best], None, f"gilda {version('gilda')}, with the synonyms {', '.join(best)}")


def _memoriser(bench: Bench) -> Made:
    started = time.perf_counter()
    readings: dict[str, Counter[str]] = defaultdict(Counter)
    for document in bench.train + bench.dev:
        for mention in document.mentions:
            if len(mention.spans) == 1:
                readings[document.text[mention.start : mention.end]][mention.id] += 1
    terms = defaultdict(list)
    for text, ids in readings.items():
        terms[ids.most_common(1)[0][0]].append(text)
    annotator = Annotator(terms, preset="conceptmapper", stemmer="none", tokenizer="unicode")
    return Made(
        annotator, time.perf_counter() - started, "each mention of train and dev, with its commonest id"
    )


def _fit(bench: Bench, gold: list[Document]) -> Annotator:
    return fit(bench.task.ontology, gold, **bench.task.parameters)


def _fitted(bench: Bench) -> Made:
    started = time.perf_counter()
    annotator = _fit(bench, bench.train + bench.dev)
    description = (
        f"{_named(bench.task.parameters)} and {len(annotator.learned):,} rows learned from train and dev"
    )
    description += ", with a classifier" * bool(annotator.learned.classifier)
    return Made(annotator, time.perf_counter() - started, description)


def _biobert(bench: Bench) -> Made:
    if bench.biobert is None:
        raise SkipError("Give the folder of its published predictions with --biobert.")
    parts = [read_predictions(bench.biobert / part) for part in bench.task.parts]
    return Made(pooled(*parts), None, "BioBERT, as published by Boguslav et al. 2021")


ROWS: dict[str, Callable[[Bench], Made]] = {
    **{system: partial(_tuned_dictionary, system) for system in SYSTEMS},
    "default": _default,
    "preset": _preset,
    "fasthpocr": _fasthpocr,
    "gilda": _gilda,
    "memoriser": _memoriser,
    "fitted": _fitted,
    "gru": partial(_tagger, "gru"),
    "transformer": partial(_tagger, "transformer"),
    "linked": partial(_tagger, "linked"),
    "biobert": _biobert,
}


def usual_rows(task: Task) -> list[str]:
    """All that mean something for this task."""
    own = bool(task.corpus.preset or task.corpus.conventions)
    fits = {"preset": own, "fasthpocr": task.name == "HPO", "biobert": len(task.corpus.ontologies) > 1}
    fits["gilda"] = bool(find_spec("gilda")) and len(task.corpus.ontologies) == 1
    return [row for row in ROWS if fits.get(row, True)]
