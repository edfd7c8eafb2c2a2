"""`conceptmatch count`."""

import sys
from typing import Any

import click

from conceptmatch.cli import options
from conceptmatch.cli.help import Command, Rare
from conceptmatch.io.guard import Kind


def _kind(by: tuple[str, ...]) -> Kind:
    from conceptmatch.io.tables import table_kind

    shapes = ["id name mentions documents"]
    shapes += [
        f"id_a name_a id_b name_b {unit} {unit}_a {unit}_b npmi" for unit in ("documents", "sentences")
    ]
    kinds = [
        table_kind("", shape.split(), [*by, "words", "words_a", "words_b", "sentence"]) for shape in shapes
    ]
    return Kind("table of counts", lambda path: any(kind.looks_untouched(path) for kind in kinds))


@click.command("count", cls=Command)
@click.argument("tables", nargs=-1, metavar="[TABLE]...")
@click.option(
    "-d",
    "--dictionary",
    "dictionaries",
    multiple=True,
    metavar="ONTOLOGY",
    help="An ontology or a saved index, for its hierarchy and its present ids. Repeat it to join several.",
)
@click.option("-o", "--output", default="-", metavar="FILE", help="[default: standard output]")
@click.option(
    "-f",
    "--format",
    metavar="NAME",
    cls=Rare,
    help="tsv, csv, xlsx, jsonl or parquet.  [default: by the suffix of -o, or tsv]",
)
@click.option(
    "--by",
    multiple=True,
    metavar="COLUMN",
    help="Count apart for each document, or each value of a kept column. Repeatable.",
)
@click.option("--roll-up", is_flag=True, help="Count each annotation for all its concept's ancestors too.")
@click.option(
    "--slim",
    multiple=True,
    metavar="FILE|SUBSET|ID",
    help="Roll up to these concepts only: a list of ids, a smaller ontology, or a subset. Repeatable.",
)
@click.option(
    "--relations",
    multiple=True,
    metavar="NAME,...",
    cls=Rare,
    help="To roll up along, such as is_a,part_of.  [default: is_a]",
)
@click.option(
    "--pairs",
    type=click.Choice(["sentence", "document"], case_sensitive=False),
    help="Count the pairs of concepts that share one, with their association.",
)
@click.option(
    "--min-count",
    default=1,
    type=click.IntRange(1),
    metavar="N",
    help="Leave out the rows with fewer documents, or sentences.",
)
@click.option(
    "--leave-out",
    multiple=True,
    metavar="KIND,...",
    cls=Rare,
    help="The assertions that do not count, or none.  [default: negated,uncertain,hypothetical,other_person]",
)
@click.option(
    "--document-column",
    default="document",
    metavar="COLUMN",
    cls=Rare,
    help="What counts once as a document, such as a patient.  [default: document]",
)
@click.option("--chart", metavar="FILE", help="Draw the commonest as bars, in a .png, .svg or .pdf file.")
@options.encoding
def command(
    tables: tuple[str, ...],
    dictionaries: tuple[str, ...],
    output: str,
    format: str | None,
    slim: tuple[str, ...],
    leave_out: tuple[str, ...],
    chart: str | None,
    **arguments: Any,
) -> None:
    """Count the concepts in tables that annotate wrote.

    Reads files, folders or standard input. What the table marks as not affirmed is left out.

    \b
      conceptmatch count found.tsv -d cl.obo --roll-up -o counts.tsv
    """
    from conceptmatch.analysis.chunks import files_of
    from conceptmatch.analysis.counts import Counts
    from conceptmatch.io.tables import table_format, write_rows

    if not tables and sys.stdin.isatty():
        raise click.UsageError("Name the tables to count, or pipe one in.")
    files = files_of(tables or ["-"])
    kind = _kind(arguments["by"])
    options.refuse_overwrite(output, *files, *dictionaries, *slim, kind=kind)
    if chart == output:
        raise click.UsageError("The chart and the table need a file each.")
    format = table_format(output, format)
    if chart:
        from conceptmatch.analysis.chart import CHART, chart_format, draw

        options.refuse_overwrite(chart, *files, *dictionaries, *slim, kind=CHART)
        chart_format(chart)
    counts = Counts(files, dictionaries or None, slim=slim or None, leave_out=leave_out or None, **arguments)
    write_rows(output, counts.columns, counts.rows(), format, kind)
    if chart:
        draw(counts, chart)
    click.echo(counts.summary(), err=True)
