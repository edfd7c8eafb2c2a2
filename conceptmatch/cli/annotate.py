"""`conceptmatch annotate`."""

import sys
from pathlib import Path
from typing import Any

import click

from conceptmatch.cli import options


@click.command("annotate")
@options.dictionary
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
@click.option(
    "-o",
    "--output",
    default="-",
    metavar="PATH",
    help="A file, or a folder (one that exists, or ends in /) with a file per input, where a rerun skips "
    "finished inputs.  [default: standard output]",
)
@click.option(
    "-f",
    "--format",
    metavar="tsv|jsonl|brat|bioc-xml|bioc-json|pubtator|html",
    help="Of the output.  [default: by its suffix, or tsv]",
)
@click.option(
    "--input-format",
    metavar="text|jsonl|csv|bioc-xml|bioc-json|pubtator|pubmed|jats",
    help="[default: by each file's suffix and first lines]",
)
@click.option(
    "--text-column",
    multiple=True,
    metavar="NAME",
    help="The text's column in a table, or its field in JSONL. Repeatable.  "
    "[default: text, or title and abstract]",
)
@click.option("--id-column", metavar="NAME", help="The same for the document's id.  [default: id or pmid]")
@options.encoding
@options.jobs(1)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@options.system
@options.preset
@options.parameters()
def command(
    dictionaries: tuple[str, ...],
    inputs: tuple[str, ...],
    output: str,
    format: str | None,
    input_format: str | None,
    text_column: tuple[str, ...],
    id_column: str | None,
    encoding: str,
    jobs: int,
    scheduler: str | None,
    system: str | None,
    preset: str | None,
    **flags: Any,
) -> None:
    """Find concepts in files, folders or standard input.

    -d takes a saved index or a model too. A bad document is named and the rest are kept; the exit status is
    then 1.
    """
    from tqdm import tqdm

    from conceptmatch.annotations import count_workers
    from conceptmatch.batch.ledger import fingerprint
    from conceptmatch.batch.plan import plan
    from conceptmatch.batch.run import Run
    from conceptmatch.batch.work import Job
    from conceptmatch.formats import registry
    from conceptmatch.formats.inputs import Options
    from conceptmatch.formats.writing import choose_writer
    from conceptmatch.matching.storage import is_index
    from conceptmatch.ontology.sources import local_path
    from conceptmatch.systems.loading import load

    if not inputs and sys.stdin.isatty():
        raise click.UsageError("Name the files or folders to annotate, or pipe a text in.")
    if input_format:
        registry.named(input_format, "documents")
    reading = Options("documents", encoding, input_format, text_column, id_column)
    writer, workers = choose_writer(format and format.lower(), Path(output)), count_workers(jobs)
    sources = [*map(local_path, dictionaries), *([Path(preset)] if preset and Path(preset).is_file() else [])]
    planned = plan(inputs or ["-"], output, reading, writer, sources)
    parameters = options.given(flags)
    stamp = fingerprint((system, preset, parameters, reading, writer.suffix), sources)
    loaded = load(dictionaries, system=system, preset=preset, encoding=encoding, **parameters)
    # On a terminal a message must make room for the progress bar.
    say: Any = tqdm.write if sys.stderr.isatty() else print
    run = Run(
        Job(loaded, reading, writer),
        planned,
        stamp,
        report=lambda message: say(f"Error: {message}", file=sys.stderr),
        workers=workers,
        scheduler=scheduler,
        index=sources[0] if is_index(sources[0]) else None,
        progress=output != "-" or not sys.stdout.isatty(),
    )
    run.execute()
    if (output != "-" or run.failures) and (run.documents or not run.failures):
        notes = [f"{run.annotations:,} annotation(s) in {run.documents:,} document(s)"]
        notes += [f"{run.skipped:,} finished file(s) skipped"] * bool(run.skipped)
        notes += [f"{run.failures:,} failed"] * bool(run.failures)
        click.echo("; ".join(notes) + ".", err=True)
    if run.failures:
        sys.exit(1)
