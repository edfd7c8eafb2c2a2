"""Every kind of system on the test articles, scored one way."""

import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import click

from benchmarks.compare.contenders import ROWS, Bench, Made, SkipError, usual_rows
from benchmarks.corpora import CORPORA
from benchmarks.support import options, tasks
from benchmarks.support.tasks import Task
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.evaluation.comparison import Comparison
from conceptmatch.evaluation.evaluate import Evaluation, evaluate
from conceptmatch.evaluation.ids import resolve_ids
from conceptmatch.evaluation.predictions import predict
from conceptmatch.evaluation.scores import COUNTS, F1
from conceptmatch.evaluation.statistics import Interval, bootstrap
from conceptmatch.neural.gold import split
from conceptmatch.neural.recipe import DEFAULT_TRANSFORMER
from conceptmatch.report.page import Block, Listing, Section, Text, write_page
from conceptmatch.systems.system import System
from conceptmatch.version import __version__

_FORMATS = {"training s": ",.1f", "MB/s": ".3g", "difference": "+.3f"}


class Scored(NamedTuple):
    cells: dict[str, Any]
    evaluations: tuple[Evaluation, Evaluation]
    """By the strict metric, and by document."""


def _predict(task: Task, made: Made, test: list[Document]) -> tuple[list[Document], float | None]:
    """The predictions, and a system's MB/s on text new to it. Published ones are scored as they stand."""
    source, unused = made.source, set(task.unused_ids)
    if isinstance(source, list):
        published = {document.id: document for document in source}
        return [published.get(document.id, Document(document.id)) for document in test], None
    annotate = source.annotate if isinstance(source, System) else source
    annotate(test[0].text)
    started = time.perf_counter()
    results = {document.id: annotate(document.text) for document in test}
    seconds = time.perf_counter() - started
    predicted = [
        Document(d.id, mentions=tuple(m for m in d.mentions if m.id not in unused))
        for d in predict(results, test, "document")
    ]
    return predicted, sum(len(document.text.encode()) for document in test) / 1e6 / seconds


def _recalls(strict: Evaluation, seen: set[str]) -> dict[str, float | None]:
    table, recalls = strict.by_concept, {}
    for label, rows in ("seen", table.index.isin(seen)), ("unseen", ~table.index.isin(seen)):
        found, missed = (int(table[column][rows].sum()) for column in ("tp", "fn"))
        recalls[f"recall {label}"] = found / (found + missed) if found + missed else None
    return recalls


def score(task: Task, made: Made, test: list[Document], seen: set[str]) -> Scored:
    predicted, speed = _predict(task, made, test)
    predicted = resolve_ids(predicted, task.ontology).documents
    strict, by_document = evaluate(test, predicted), evaluate(test, predicted, metric="document")
    with warnings.catch_warnings(action="ignore"):  # The summary counts the unknown ids, once.
        shared = evaluate(
            test, predicted, metric="shared-task", ontology=task.ontology, keep_unknown_ids=task.has_stand_in
        )
    counts = strict.by_document[list(COUNTS)].to_numpy()
    cells = {
        "strict F1": strict.f1,
        "95% interval": str(bootstrap(counts, F1) or ""),
        "precision": strict.precision,
        "recall": strict.recall,
        "document F1": by_document.f1,
        "shared-task F": shared.f1,
        "SER": shared.ser,
        **_recalls(strict, seen),
        "training s": made.seconds,
        "MB/s": speed,
    }
    return Scored(cells, (strict, by_document))


def differences(scored: dict[str, Scored]) -> Iterator[dict[str, Any]]:
    """Each two rows, the better first, with a paired bootstrap over the test articles."""
    for k, metric in enumerate(("strict", "document")):
        gaps = Comparison.of({row: result.evaluations[k] for row, result in scored.items()}).gaps
        for better, worse, difference, low, high, clear in gaps.itertuples(index=False):
            yield {
                "system": better,
                "against": worse,
                "metric": metric,
                "difference": difference,
                "95% interval": str(Interval(low, high)),
                "clear of 0": "yes" if clear else "no",
            }


def compare(bench: Bench, rows: list[str]) -> tuple[Section, dict[str, Scored]]:
    task, test = bench.task, bench.task.documents(*bench.task.corpus.report)
    seen = {mention.id for document in bench.train for mention in document.mentions}
    ids = [mention.id for document in test for mention in set(document.mentions)]
    scored: dict[str, Scored] = {}
    notes = []
    for row in rows:
        click.echo(f"{task.title}: {row}", err=True)
        try:
            made = bench.make(row)
        except SkipError as reason:
            notes.append(Text(f"Skipped {row}. {reason}", "warning"))
        else:
            scored[row] = score(task, made, test, seen)
            notes.append(Text(f"{row}: {made.description}.", "note"))
    summary = (
        f"{len(bench.train)} train, {len(bench.dev)} dev and {len(test)} test articles. Of {len(ids):,} test "
        f"annotations, {sum(id not in seen for id in ids):,} are of concepts unseen in the train articles, "
        f"and {sum(id not in task.ontology for id in ids):,} have ids that the ontology's "
        f"{len(task.ontology):,} concepts lack."
    )
    table = [{"system": row} | result.cells for row, result in scored.items()]
    caption = "Differences in F1, by a paired bootstrap over articles, not corrected for their number"
    blocks: list[Block] = [
        Text(summary),
        Listing(table, f"{task.name}/compare.csv", formats=_FORMATS, bars=["strict F1"]),
        *notes,
        Listing(
            list(differences(scored)) if scored else [],
            f"{task.name}/differences.csv",
            caption,
            _FORMATS,
            grouped=True,
        ),
    ]
    return Section(task.title, [b for b in blocks if not isinstance(b, Listing) or b.rows]), scored


def means(results: dict[str, dict[str, Scored]]) -> Section:
    """Of the rows that every ontology has. Taggers fail on PR, so there is a mean without it too."""

    def mean(row: str, column: str, without: str = "") -> float:
        return fmean(result[row].cells[column] for name, result in results.items() if name != without)

    rows = [
        {"system": row, "strict F1": mean(row, "strict F1")}
        | ({"strict F1 without PR": mean(row, "strict F1", "PR")} if "PR" in results else {})
        | {column: mean(row, column) for column in ("document F1", "shared-task F", "SER")}
        for row in next(iter(results.values()))
        if all(row in result for result in results.values())
    ]
    return Section(f"Mean of {len(results)} ontologies", [Listing(rows, "means.csv", bars=["strict F1"])])


def _show(section: Section) -> None:
    shown = [block.text if isinstance(block, Text) else f"\n{block}\n" for block in section.blocks]
    click.echo("\n".join([section.title, *shown]))


def _models(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, Path]:
    pairs = [value.partition("=") for value in given]
    if any(row not in ("gru", "transformer", "linked") or not folder for row, _, folder in pairs):
        raise click.BadParameter("write gru=FOLDER or transformer=FOLDER.")
    return {row: Path(folder) for row, _, folder in pairs}


@click.command("benchmarks.compare", help=__doc__)
@tasks.ontology
@click.option(
    "--system",
    "rows",
    multiple=True,
    type=click.Choice(list(ROWS), case_sensitive=False),
    help="A row of the table. Repeatable.  [default: all]",
)
@click.option(
    "--biobert",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The published predictions: a folder of .bionlp files for each ontology.",
)
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="gru|transformer|linked=FOLDER",
    callback=_models,
    help="Use a model that was trained before. Repeatable.",
)
@click.option("--transformer", default=DEFAULT_TRANSFORMER, show_default=True, help="The one to fine-tune.")
@click.option("--transformer-rate", type=float, help="The learning rate of its own layers.")
@click.option("--epochs", type=int, help="As in conceptmatch train.")
@click.option("--seed", default=0, help="As in conceptmatch train.")
@click.option(
    "--articles",
    type=click.IntRange(2),
    help="Learn from only the first so many train articles, a tenth of them serving as dev.",
)
@options.corpus("craft-4", [name for name, corpus in CORPORA.items() if corpus.report])
@options.dictionary
@options.out("results/compare")
@options.jobs
def command(
    names: list[str],
    rows: tuple[str, ...],
    biobert: Path | None,
    models: dict[str, Path],
    transformer: str,
    transformer_rate: float | None,
    epochs: int | None,
    seed: int,
    articles: int | None,
    corpus: str,
    dictionaries: tuple[str, ...],
    out: Path,
    jobs: int,
) -> None:
    if models and len(names) > 1:
        raise ConceptMatchError("A model serves one ontology. With --model, give --ontology once.")
    sections, results = [], {}
    for task in tasks.tasks_of(corpus, names, dictionaries):
        wanted = {*(rows or usual_rows(task)), *(["biobert"] if biobert else [])}
        train, dev = (
            task.documents(*s) if s else [] for s in (task.corpus.develop[:1], task.corpus.develop[1:])
        )
        if train and (articles or not dev):
            train, dev = split(train[:articles], None, seed)
        taggers = (
            {"epochs": epochs, "seed": seed},
            {"transformer": transformer, "learning_rate": transformer_rate},
        )
        bench = Bench(task, train, dev, out / task.name, jobs, models, *taggers, biobert)
        section, scored = compare(bench, [row for row in ROWS if row in wanted])
        _show(section)
        sections.append(section)
        results[task.name] = scored
    if len(results) > 1:
        sections.append(means(results))
        _show(sections[-1])
    notes = [CORPORA[corpus].notice(), f"conceptmatch {__version__}"]
    write_page(out / "report.html", "Dictionaries and taggers", sections, notes)
    click.echo(f"Wrote {out / 'report.html'}", err=True)
