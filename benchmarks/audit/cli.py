"""The gain of judging an audit's first rows. The gold plays the curator, and sees only their examples."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from benchmarks.corpora import CORPORA
from benchmarks.support import options, tasks
from conceptmatch import Annotation, Annotator, Document, System, audit, evaluate, load
from conceptmatch.curation.wordings import wording
from conceptmatch.io.tables import write_rows
from conceptmatch.io.temporary import scratch_folder
from conceptmatch.report.page import Listing, Section, write_page
from conceptmatch.version import __version__

Found = Mapping[str, Sequence[Annotation]]


def _is_right(a: Annotation, document: Document) -> bool:
    """A curator judges the concept, so a boundary that differs from the gold's is no error."""
    return any(m.id == a.id and m.start < a.end and a.start < m.end for m in document.mentions)


def _annotated(system: System, gold: Sequence[Document]) -> Found:
    results = system.annotate_many(document.text for document in gold)
    return {document.id: list(found) for document, found in zip(gold, results, strict=True)}


def _verdicts(rows: Sequence[Any], gold: Sequence[Document], found: Found) -> Iterator[tuple[str, str, str]]:
    """Reject a row if most of its examples are wrong. Each is the pair's first mention in a document."""
    documents = {document.id: document for document in gold}
    for row in rows:
        pair, votes = (wording(row.text), row.id), []
        for id in row.examples_from.split(" | "):
            example = next(a for a in found[id] if (wording(a.text), a.id) == pair)
            votes.append(_is_right(example, documents[id]))
        yield "accept" if 2 * sum(votes) >= len(votes) else "reject", row.text, row.id


def _scores(gold: Sequence[Document], found: Found) -> dict[str, Any]:
    right = [_is_right(a, document) for document in gold for a in found[document.id]]
    return {"right": sum(right), "false": len(right) - sum(right), "strict F1": evaluate(gold, found).f1}


def _gains(task: tasks.Task, splits: Sequence[str], budgets: Sequence[int]) -> Iterator[dict[str, Any]]:
    gold, annotator = task.documents(*splits), Annotator(task.ontology, **task.parameters)
    table, found = audit(annotator, gold), _annotated(annotator, gold)
    before = _scores(gold, found)
    verdicts = list(_verdicts(list(table.head(max(budgets)).itertuples()), gold, found))
    for budget in 0, *budgets:
        with scratch_folder() as folder:
            write_rows(
                path := folder / "audit.csv", dict.fromkeys(("verdict", "text", "id"), str), verdicts[:budget]
            )
            after = _scores(gold, _annotated(load(annotator, corrections=path), gold))
        yield {
            "corpus": task.title,
            "rows": len(table),
            "judged": min(budget, len(table)),
            "false matches": after["false"],
            "false removed": 1 - after["false"] / before["false"] if before["false"] else None,
            "right lost": 1 - after["right"] / before["right"] if before["right"] else None,
            "precision": after["right"] / max(after["right"] + after["false"], 1),
            "strict F1": after["strict F1"],
        }


@click.command("benchmarks.audit", help=__doc__)
@options.ontology("CL")
@options.corpus("craft-2012")
@options.split
@click.option(
    "--rows", "budgets", type=click.IntRange(1), multiple=True, default=[25, 100], show_default=True,
    metavar="N", help="How many rows are judged. Repeatable.",
)  # fmt: skip
@options.dictionary
@options.out("results/audit")
def command(
    ontologies: list[str],
    corpus: str,
    splits: tuple[str, ...],
    budgets: tuple[int, ...],
    dictionaries: tuple[str, ...],
    out: Path,
) -> None:
    rows = [
        row
        for task in tasks.tasks_of(corpus, ontologies, dictionaries)
        for row in _gains(task, splits, budgets)
    ]
    title, table = "Judging the first rows of an audit", Listing(rows, "audit.csv", grouped=True)
    click.echo(f"{title}\n{table}")
    credits = [CORPORA[corpus].notice(), f"conceptmatch {__version__}"]
    write_page(out / "report.html", "The gain of an audit", [Section(title, [table])], credits)
