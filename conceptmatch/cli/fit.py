"""`conceptmatch fit`."""

from pathlib import Path
from typing import Any

import click

from conceptmatch.cli import options


@click.command("fit")
@options.dictionary
@click.option("--gold", required=True, metavar="PATH", help="brat, Knowtator, BioC or PubTator files.")
@click.option("-o", "--output", required=True, metavar="INDEX", help="The index to write.")
@click.option("--table", metavar="CSV", help="Where to write what was learned.  [default: beside the index]")
@options.preset
@options.encoding
@options.parameters("conceptmapper")
def command(
    dictionaries: tuple[str, ...],
    gold: str,
    output: str,
    table: str | None,
    preset: str | None,
    encoding: str,
    **flags: Any,
) -> None:
    """Learn strings to add, suppress and correct from gold, and save the index."""
    from conceptmatch import Ontology, fit

    table = table or str(Path(output).with_suffix(".learned.csv"))
    if Path(table).resolve() == Path(output).resolve():
        raise click.UsageError("--table and --output must be two files.")
    for path in output, table:
        options.refuse_overwrite(path, *dictionaries, gold, preset)
    ontology = Ontology(dictionaries, encoding=encoding)
    annotator = fit(ontology, gold, table=table, preset=preset, encoding=encoding, **options.given(flags))
    annotator.save(output)
    added = sum(bool(lesson.id) for lesson in annotator.learned)
    click.echo(
        f"Learned {added:,} strings to add and {len(annotator.learned) - added:,} to suppress. "
        f"Saved the index as {output}, and the table as {table}.",
        err=True,
    )
