"""The parameter study: sweep each system on gold documents, and report."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.evaluation.checks import check_gold
from conceptmatch.evaluation.gold import Gold, Types, gold_of, paths_of, require_text
from conceptmatch.evaluation.ids import resolve_gold
from conceptmatch.evaluation.lists import is_listed
from conceptmatch.evaluation.scores import COUNTS, F1, SCORES
from conceptmatch.evaluation.statistics import ALPHA, count_tests
from conceptmatch.io.files import ENCODING, StrPath
from conceptmatch.io.guard import forcing
from conceptmatch.kernels.layout import laid_out
from conceptmatch.ontology import Ontology, Source, as_ontology
from conceptmatch.settings import SYSTEMS, AnnotatorSettings, presets
from conceptmatch.settings.parameters import Settings
from conceptmatch.systems.loading import is_saved
from conceptmatch.tuning.advice import BASE_PRESET
from conceptmatch.tuning.chapters.report import Report
from conceptmatch.tuning.chapters.reproduce import literal
from conceptmatch.tuning.chapters.subject import Subject, Trial
from conceptmatch.tuning.characteristics import measure
from conceptmatch.tuning.choice import choose
from conceptmatch.tuning.contenders import Contenders
from conceptmatch.tuning.results import Results
from conceptmatch.tuning.sweep import parse_grid, sweep

Grid = Mapping[str, Iterable[Any]]


class Plan(NamedTuple):
    """What to sweep for one system."""

    preset: str | None
    base: Settings
    grid: dict[str, tuple[Any, ...]]


def plan(system: str, preset: StrPath | None, grid: Grid | None, fixed: Mapping[str, Any]) -> list[Plan]:
    """With `all`, each system takes the parameters that it has, and `preset` is the ConceptMapper-style's."""
    classes = [cls for name, cls in SYSTEMS.items() if system.lower() in (name, "all")]
    if not classes:
        raise unknown("system", system, [*SYSTEMS, "all"])
    valid = dict.fromkeys(name for cls in classes for name in cls.parameters())
    for name in (*fixed, *(grid or ())):
        if name not in valid:
            raise unknown(f"{classes[0].title} parameter" if len(classes) == 1 else "parameter", name, valid)
    # An iterator could be read for the first system only.
    grid = grid and {k: list(v) if isinstance(v, Iterator) else v for k, v in grid.items()}
    plans = []
    for cls in classes:
        start = (preset or BASE_PRESET) if cls is AnnotatorSettings else preset if len(classes) == 1 else None
        base = presets.resolve(cls, start, {k: v for k, v in fixed.items() if k in cls.parameters()})
        swept = {
            k: v
            for k, v in (cls.grid() if grid is None else grid).items()
            if k in cls.parameters() and k not in fixed
        }
        # A preset goes by its full name, which pins it for whoever pastes the report's code.
        pinned = (presets.shipped_name(start) if isinstance(start, str) else None) or (
            start and os.fspath(start)
        )
        plans.append(Plan(pinned or None, base, parse_grid(base, swept)))
    return plans


def _laid_out(document: Document) -> Document:
    if not is_listed([document]):
        return laid_out(document)
    return replace(laid_out(replace(document, mentions=())), mentions=document.mentions)


def study(
    subject: Subject,
    plans: Sequence[Plan],
    report: Report | None,
    alpha: float | None = None,
    own_options: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Carry out the plans, with `options` for `sweep`. By default `alpha` follows from the tests made.

    The default and the presets that fit are scored too and, with `own_options`, the default's options.
    """
    check_gold(subject.documents, subject.ontology)
    subject = replace(subject, documents=list(map(_laid_out, subject.documents)))
    tests = count_tests(
        *(len(values) for one in plans for values in one.grid.values()), len(plans), len(plans)
    )
    progress = options.get("progress", False)
    contenders = Contenders(subject.ontology, subject.documents, subject.fixed, own_options, progress)
    frames, measured, trials, grids = {}, None, [], []
    for preset, base, grid in plans:
        swept = sweep(subject.ontology, subject.documents, base, grid, **options)
        results = Results(swept)
        frames[base.system] = results.frame()
        grids.append((results, results.contenders(preset)))
        if report is not None:
            measured = measured or measure(subject.ontology, base)
            level = alpha or ALPHA / max(tests, 1)
            trials.append(Trial(subject, results, preset, level, measured, contenders, report.out))
            report.add(trials, swept)
        del swept  # Its indexes would otherwise last through the next sweep.
    frame = _joined(frames, plans) if len(frames) > 1 else frames[base.system]
    best = choose(contenders, grids, F1).chosen
    system = {} if isinstance(best.settings, AnnotatorSettings | None) else {"system": best.settings.system}
    frame.attrs |= {"best": system | best.keywords, "best_f1": float(best.scores[F1])}
    frame.attrs["default_f1"] = float(contenders.all[0].scores[F1])
    return frame


def _joined(frames: Mapping[str, pd.DataFrame], plans: Sequence[Plan]) -> pd.DataFrame:
    # As objects, whole numbers stay whole beside the blanks of the systems that lack their parameter.
    parameters = {name: object for one in plans for name in one.grid}
    parts = [
        frame.astype({k: object for k in frame if k in parameters}).assign(system=name)
        for name, frame in frames.items()
    ]
    return pd.concat(parts, ignore_index=True)[["system", *parameters, *COUNTS, *SCORES]]


def subject_of(
    ontology: Source,
    gold: Gold,
    type: Types,
    keep_unknown_ids: bool,
    encoding: str,
    plans: Sequence[Plan],
    fixed: Mapping[str, Any],
) -> Subject:
    """The user's own ontology and gold."""
    parts = list(ontology) if isinstance(ontology, list | tuple) else [ontology]
    for part in parts:
        if is_saved(part):
            raise ConceptMatchError(
                f"{part} is a folder or a saved index, whose settings are fixed. Name the ontology's file."
            )
    require_text(documents := gold_of(gold, type, encoding).documents)
    language = getattr(plans[0].base, "language", "en")
    if language != "en" and is_listed(documents):
        raise ConceptMatchError(
            "Against a list of ids, tune reads assertions, for which it has only English cues."
        )
    if isinstance(ontology, Ontology):
        concepts = as_ontology(ontology, language=language)
    else:
        concepts = Ontology(parts, encoding=encoding, language=None if language == "en" else language)
    code = "ontology"
    if all(isinstance(part, str | os.PathLike) for part in parts):
        paths = [str(os.fspath(part)) for part in parts]
        code = literal(paths if len(paths) > 1 else paths[0])
        keywords = getattr(parts[0], "keywords", {}) | (
            {"encoding": encoding} if encoding != ENCODING else {}
        )
        if keywords:
            code = f"Ontology({code}, {', '.join(f'{key}={value!r}' for key, value in keywords.items())})"
    corpus = " + ".join(Path(file).resolve().name for file in paths_of(gold)) or "your gold"
    documents = resolve_gold(documents, concepts, keep_unknown_ids).documents
    # Another system's stop words are its own.
    own = AnnotatorSettings if isinstance(plans[0].base, AnnotatorSettings) else Settings
    kept = {name: getattr(plans[0].base, name) for name in fixed if name in own.parameters()}
    kept |= {"language": language} if language != "en" else {}
    return Subject(concepts.name or "ontology", concepts, documents, corpus, code, fixed=kept)


def tune(
    ontology: Source,
    gold: Gold,
    *,
    out: StrPath | None = None,
    grid: Grid | None = None,
    system: str = "conceptmapper",
    preset: StrPath | None = None,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: bool = False,
    type: Types = None,
    keep_unknown_ids: bool = False,
    encoding: str = ENCODING,
    force: bool = False,
    **parameters: Any,
) -> pd.DataFrame:
    """Score every setting of a grid on gold, and return a row for each. See docs/tune.md.

    The default, the presets that fit and the default's options are scored beside the grid. The frame's
    `attrs["best"]` has the keywords for `load` that give the best of all, which may be none.

    With `out`, that folder gets the tables and `report.html`. `grid` is `{parameter: values}`, by default
    the paper's. Settings start from `preset`, by default `conceptmapper`; `parameters` override it and leave
    the grid. `system="all"` sweeps all three systems and adds a `system` column. `scheduler` is the address
    of a Dask cluster. `type` and `keep_unknown_ids` are as in `evaluate`. Files in `out` that somebody has
    made or edited are replaced only with `force`.
    """
    plans = plan(system, preset, grid, parameters)
    subject = subject_of(ontology, gold, type, keep_unknown_ids, encoding, plans, parameters)
    with forcing(force), reporting(out, subject.corpus) if out is not None else nullcontext() as report:
        return study(subject, plans, report, jobs=jobs, scheduler=scheduler, progress=progress)


@contextmanager
def reporting(out: StrPath, corpus: str, warnings: Sequence[str] = ()) -> Iterator[Report]:
    """A report that is written at the end, with the sweeps that were finished even if the rest are not."""
    report = Report(Path(out), corpus, warnings)
    try:
        yield report
    except BaseException:
        report.warnings.append("The run stopped early. This report holds only the sweeps that it finished.")
        raise
    finally:
        if len(report):
            report.write()
