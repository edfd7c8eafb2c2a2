"""Fit on the documents to develop on. Then score and time the others, beside the plain lookup."""

import time
import tracemalloc
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from benchmarks.corpora import CORPORA
from benchmarks.support import options, tasks
from benchmarks.support.timing import best_in_turn
from conceptmatch import Annotations, Annotator, evaluate, fit
from conceptmatch.io.temporary import scratch_folder
from conceptmatch.report.page import Listing, Section, write_page
from conceptmatch.version import __version__

_ROUNDS = 3
_FORMATS = dict.fromkeys(("MB/s", "new text", "again", "again, one by one"), ".1f") | {"training s": ".0f"}


def _reading(results: Iterable[Annotations]) -> float:
    """The CPU time for making lazy results, and for reading each."""
    started = time.process_time()
    for found in results:
        [(a.id, a.spans) for a in found]
    return time.process_time() - started


def _batched(annotator: Annotator, texts: Sequence[str]) -> float:
    return _reading(annotator.annotate_many(texts))


def _singly(annotator: Annotator, texts: Sequence[str]) -> float:
    return _reading(map(annotator.annotate, texts))


def _speed(both: Sequence[Annotator], known: Sequence[str], texts: Sequence[str]) -> dict[str, float]:
    """Each has read the `known` texts first, as in the middle of a long run."""
    for annotator in both:
        _batched(annotator, known)
    times = {"new text": [_batched(annotator, texts) for annotator in both]}
    for name, timer in ("again", _batched), ("again, one by one", _singly):
        times[name] = best_in_turn([partial(timer, annotator, texts) for annotator in both], _ROUNDS)
    size = sum(len(text.encode()) for text in texts) / 1e6
    return {name: own / plain for name, (plain, own) in times.items()} | {"MB/s": size / times["new text"][1]}


def _peak(annotator: Annotator, texts: Sequence[str], size: int) -> int:
    """The most MB that one document of `size` MB takes. Kernels allocate nothing, so Python sees all."""
    text = "\n\n".join(texts)
    text = (text * (size * 10**6 // len(text) + 1))[: size * 10**6]
    tracemalloc.start()
    try:
        annotator.annotate(text)
        return round(tracemalloc.get_traced_memory()[1] / 1e6)
    finally:
        tracemalloc.stop()


def _without_assertions(annotator: Annotator) -> Annotator:
    with scratch_folder() as folder:
        annotator.save(folder / "index")
        return Annotator.load(folder / "index", assertions=False)


def _rows(task: tasks.Task, sizes: Sequence[int]) -> tuple[dict[str, Any], dict[str, Any]]:
    ontology, corpus = task.ontology, task.corpus
    gold, test = task.documents(*corpus.develop), task.documents(*corpus.report)
    started = time.process_time()
    fitted = fit(ontology, gold, **task.parameters)
    seconds, foretold = time.process_time() - started, max(fitted.learned.scores.values(), default=None)
    both = [Annotator(ontology, assertions=False, **task.parameters), _without_assertions(fitted)]
    texts = [document.text for document in test]
    costs = _speed(both, [document.text for document in gold], texts)
    for size in sizes:
        costs[f"MB for {size} MB"], costs[f"plain, for {size} MB"] = (
            _peak(a, texts, size) for a in both[::-1]
        )
    scores = {
        "F1 before": evaluate(test, both[0]).f1,
        "foretold": foretold,
        "F1": evaluate(test, both[1]).f1,
        "document F1": evaluate(test, both[1], metric="document").f1,
        "classifier": "yes" if fitted.learned.classifier else "no",
        "training s": seconds,
    }
    return {"corpus": task.title} | scores, {"corpus": task.title} | costs


@click.command("benchmarks.fit", help=__doc__)
@tasks.ontology
@options.corpus("craft-4", [name for name, corpus in CORPORA.items() if corpus.develop and corpus.report])
@options.dictionary
@click.option(
    "--document",
    "sizes",
    multiple=True,
    metavar="MB",
    type=click.IntRange(1),
    help="Also measure the memory for one document of this size. Repeatable.",
)
@options.out("results/fit")
def command(
    names: list[str], corpus: str, dictionaries: tuple[str, ...], sizes: tuple[int, ...], out: Path
) -> None:
    rows = [_rows(task, sizes) for task in tasks.tasks_of(corpus, names, dictionaries)]
    captions = {
        "Scores": "Foretold is the F1 that fit reports from cross-validation.",
        "Costs": "CPU time in times the plain lookup's, with results read and no assertions.",
    }
    sections = []
    for (title, caption), own in zip(captions.items(), zip(*rows, strict=True), strict=True):
        table = Listing(list(own), f"{title.lower()}.csv", caption, _FORMATS)
        sections.append(Section(title, [table]))
        click.echo(f"{caption}\n{table}\n")
    write_page(
        out / "report.html", "Fitting", sections, [CORPORA[corpus].notice(), f"conceptmatch {__version__}"]
    )
