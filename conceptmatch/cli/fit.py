"""`conceptmatch fit`."""

from itertools import count
from pathlib import Path
from typing import Any

import click

from conceptmatch.cli import gold as gold_options
from conceptmatch.cli import options
from conceptmatch.cli.help import Command


def _free_table(index: Path) -> Path:
    """The table beside an index, unless an earlier one is there, which a curator may have edited."""
    names = (index.with_suffix(f".learned{f'-{n}' if n > 1 else ''}.csv") for n in count(1))
    return next(name for name in names if not name.exists())


@click.command("fit", cls=Command)
@options.dictionary
@gold_options.gold
@click.option("-o", "--output", required=True, metavar="INDEX", help="The index to write.")
@click.option("--table", metavar="CSV", help="Where to write what was learned.  [default: beside the index]")
@options.corrections
@options.preset
@options.encoding
@options.parameters("conceptmapper")
def command(
    dictionaries: tuple[str, ...],
    gold: tuple[str, ...],
    type: tuple[str, ...],
    keep_unknown_ids: bool,
    output: str,
    table: str | None,
    corrections: tuple[str, ...],
    preset: str | None,
    encoding: str,
    **flags: Any,
) -> None:
    """Learn a better dictionary from gold, and save its index.

    It learns strings to add, suppress and correct and, given enough gold, a classifier.
    """
    from conceptmatch import Ontology, fit
    from conceptmatch.entries.classifier import CLASSIFIER, beside
    from conceptmatch.entries.lessons import LESSONS
    from conceptmatch.fitting.training import LEAST_MENTIONS
    from conceptmatch.io.container import INDEX

    table = table or str(_free_table(Path(output)))
    if Path(output).resolve() in (Path(table).resolve(), beside(table).resolve()):
        raise click.UsageError("--table and --output must be two files.")
    for path, kind in (output, INDEX), (table, LESSONS), (beside(table), CLASSIFIER):
        options.refuse_overwrite(path, *dictionaries, *gold, *corrections, preset, kind=kind)
    ontology = Ontology(dictionaries, encoding=encoding)
    reading: dict[str, Any] = {"type": type, "keep_unknown_ids": keep_unknown_ids, "encoding": encoding}
    annotator = fit(
        ontology, gold, table=table, corrections=corrections, preset=preset, **reading | options.given(flags)
    )
    annotator.save(output)
    added = sum(bool(lesson.id) for lesson in annotator.learned)
    click.echo(
        f"Learned {added:,} strings to add and {len(annotator.learned) - added:,} to suppress. "
        f"Saved the index as {output}, and the table as {table}.",
        err=True,
    )
    if scores := annotator.learned.scores:
        steps = {"start": "before fitting", "table": "with the table", "classifier": "with the classifier"}
        said = ", ".join(f"{score:.3f} {steps[step]}" for step, score in scores.items())
        click.echo(f"F1 on unseen documents, by cross-validation: {said}.", err=True)
    if annotator.learned.classifier:
        click.echo(
            f"The classifier is in the index and in {beside(table)}. With --no-classifier, the index "
            "annotates faster.",
            err=True,
        )
    elif annotator.settings["classifier"]:
        click.echo(
            f"No classifier is used. It takes {LEAST_MENTIONS} annotations in five documents or more, "
            "and must beat the table by cross-validation.",
            err=True,
        )
