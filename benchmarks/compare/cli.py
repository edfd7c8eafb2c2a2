"""Every kind of system on the test articles, scored one way."""

import time
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchmarks.compare.contenders import ROWS, Bench, Made, SkipError
from benchmarks.support import options, tasks
from benchmarks.support.tasks import Task
from conceptmatch.annotations import System
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.evaluation.evaluate import Evaluation, evaluate
from conceptmatch.evaluation.scores import COUNTS, F1
from conceptmatch.evaluation.statistics import bootstrap, paired_bootstrap
from conceptmatch.kernels.strings import Array
from conceptmatch.neural.gold import split
from conceptmatch.neural.recipe import DEFAULT_TRANSFORMER
from conceptmatch.report.page import Block, Section, Table, Text, write_page
from conceptmatch.version import __version__

_FORMATS = {"training s": ",.1f", "MB/s": ".3g", "difference": "+.3f"}


class Scored(NamedTuple):
    cells: dict[str, Any]
    counts: Array
    """The strict counts of each test article."""


def _predict(task: Task, made: Made, test: list[Document]) -> tuple[list[Document], float | None]:
    """The predictions, and a system's MB/s on text new to it. Published ones are scored as they stand."""
    source, unused = made.source, set(task.unused_ids)
    if not isinstance(source, System):
        published = {document.id: document for document in source}
        return [published.get(document.id, Document(document.id)) for document in test], None
    source.annotate(test[0].text)
    started = time.perf_counter()
    results = [source.annotate(document.text) for document in test]
    seconds = time.perf_counter() - started
    predicted = [
        Document(d.id, mentions=tuple(m for m in found.mentions() if m.id not in unused))
        for d, found in zip(test, results, strict=True)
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
    strict = evaluate(test, predicted)
    shared = evaluate(
        test, predicted, metric="shared-task", ontology=task.ontology, keep_unknown_ids=task.has_stand_in
    )
    counts = strict.by_document[list(COUNTS)].to_numpy()
    cells = {
        "strict F1": strict.f1,
        "95% interval": str(bootstrap(counts, F1) or ""),
        "precision": strict.precision,
        "recall": strict.recall,
        "shared-task F": shared.f1,
        "SER": shared.ser,
        **_recalls(strict, seen),
        "training s": made.seconds,
        "MB/s": speed,
    }
    return Scored(cells, counts)


def differences(scored: dict[str, Scored]) -> Iterator[dict[str, Any]]:
    """Each two rows, the better first, with a paired bootstrap over the test articles."""
    ranked = sorted(scored, key=lambda row: -scored[row].cells["strict F1"])
    for better, worse in combinations(ranked, 2):
        interval = paired_bootstrap(scored[better].counts, scored[worse].counts, F1)
        yield {
            "system": better,
            "against": worse,
            "difference": scored[better].cells["strict F1"] - scored[worse].cells["strict F1"],
            "95% interval": str(interval or ""),
            "clear of 0": "yes" if interval and interval.low > 0 else "no",
        }


def compare(bench: Bench, rows: list[str]) -> tuple[Section, dict[str, Scored]]:
    task, test = bench.task, bench.task.documents("test")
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
    caption = "Differences in strict F1, by a paired bootstrap over articles, not corrected for their number"
    blocks: list[Block] = [
        Text(summary),
        Table(table, f"{task.name}/compare.csv", formats=_FORMATS, bars=["strict F1"]),
        *notes,
        Table(list(differences(scored)), f"{task.name}/differences.csv", caption, _FORMATS, grouped=True),
    ]
    return Section(task.title, [b for b in blocks if not isinstance(b, Table) or b.rows]), scored


def means(results: list[dict[str, Scored]]) -> Section:
    """Of the rows that every ontology has."""
    rows = [
        {"system": row}
        | {
            c: sum(r[row].cells[c] for r in results) / len(results)
            for c in ("strict F1", "shared-task F", "SER")
        }
        for row in results[0]
        if all(row in result for result in results)
    ]
    return Section(f"Mean of {len(results)} ontologies", [Table(rows, "means.csv", bars=["strict F1"])])


def _show(section: Section) -> None:
    shown = [block.text if isinstance(block, Text) else f"\n{block}\n" for block in section.blocks]
    click.echo("\n".join([section.title, *shown]))


def _models(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, Path]:
    pairs = [value.partition("=") for value in given]
    if any(row not in ("gru", "transformer") or not folder for row, _, folder in pairs):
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
    metavar="gru|transformer=FOLDER",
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
@tasks.corpus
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
    wanted = {*(rows or ROWS), *(["biobert"] if biobert else [])}
    sections, results = [], []
    for task in tasks.tasks_of(corpus, names, dictionaries):
        train, dev = task.documents("train"), task.documents("dev")
        if articles:
            train, dev = split(train[:articles], None, seed)
        taggers = (
            {"epochs": epochs, "seed": seed},
            {"transformer": transformer, "learning_rate": transformer_rate},
        )
        bench = Bench(task, train, dev, out / task.name, jobs, models, *taggers, biobert)
        section, scored = compare(bench, [row for row in ROWS if row in wanted])
        _show(section)
        sections.append(section)
        results.append(scored)
    if len(results) > 1:
        sections.append(means(results))
        _show(sections[-1])
    write_page(out / "report.html", "Dictionaries and taggers", sections, [f"conceptmatch {__version__}"])
    click.echo(f"Wrote {out / 'report.html'}", err=True)
