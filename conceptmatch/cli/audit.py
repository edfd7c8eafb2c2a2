"""`conceptmatch audit`."""

import sys
from pathlib import Path
from typing import Any

import click

from conceptmatch.cli import options
from conceptmatch.cli.help import Command
from conceptmatch.cli.remarks import mention_remarks


@click.command("audit", cls=Command)
@options.dictionary
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
@click.option(
    "-o",
    "--output",
    default="-",
    metavar="FILE",
    help="An .xlsx, .csv or .tsv file.  [default: standard output]",
)
@options.preset
@options.documents
@click.option("--independent", is_flag=True, help="Let each -d find what it would alone.")
@options.corrections
@options.encoding
@options.jobs(1)
@options.system
@options.parameters()
def command(
    dictionaries: tuple[str, ...],
    inputs: tuple[str, ...],
    output: str,
    preset: str | None,
    input_format: str | None,
    text_column: tuple[str, ...],
    id_column: str | None,
    independent: bool,
    corrections: tuple[str, ...],
    encoding: str,
    jobs: int,
    system: str | None,
    **flags: Any,
) -> None:
    """List the pairs of words and concept most worth judging.

    Fill in the column verdict from the top, and give the file to annotate as --corrections. What
    --corrections have decided already is left out.

    \b
      conceptmatch audit -d go.obo articles -o audit.xlsx
      conceptmatch annotate -d go.obo articles --corrections audit.xlsx -o found.tsv
    """
    from conceptmatch.batch.progress import say
    from conceptmatch.curation.auditing import AUDIT, COLUMNS, Audit
    from conceptmatch.errors import ConceptMatchError
    from conceptmatch.formats.inputs import Options
    from conceptmatch.formats.reading import documents_in
    from conceptmatch.formats.sources import document_files
    from conceptmatch.io.tables import table_format, write_rows
    from conceptmatch.runtime.progress import progress_bar
    from conceptmatch.systems.loading import load

    if not inputs and sys.stdin.isatty():
        raise click.UsageError("Name the files or folders to audit, or pipe a text in.")
    if (format := table_format(output)) == "jsonl":
        raise ConceptMatchError("An audit is a table to fill in. Name an .xlsx, .csv or .tsv file.")
    reading, failures = Options("documents", encoding, input_format, text_column, id_column), 0
    files = [
        file for source in inputs or ["-"] for file in document_files(Path(source), reading, Path(output))
    ]
    options.refuse_overwrite(output, *files, *dictionaries, *corrections, preset, kind=AUDIT)
    how = {"system": system, "preset": preset, "encoding": encoding, **options.given(flags)}
    loaded = load(dictionaries, independent=independent, corrections=corrections, **how)
    mention_remarks(loaded)

    def report(error: ConceptMatchError) -> None:
        nonlocal failures
        failures += 1
        say(f"Error: {error}")

    found = Audit(loaded, progress_bar(documents_in(files, reading, report), unit=" documents"), jobs)
    if found.documents or not failures:
        write_rows(output, COLUMNS, found.rows(), format, AUDIT)
        notes = [
            f"{len(found):,} row(s) for {found.mentions:,} mention(s) in {found.documents:,} document(s)"
        ]
        notes += [f"{found.decided:,} more are decided already"] * bool(found.decided)
        notes += [f"{failures:,} failed"] * bool(failures)
        say("; ".join(notes) + ".")
    if failures:
        sys.exit(1)
