"""`conceptmatch annotate`."""

import gc
import sys
from pathlib import Path
from typing import Any

import click

from conceptmatch.cli import options
from conceptmatch.cli.help import Command, Rare
from conceptmatch.cli.remarks import mention_remarks


@click.command("annotate", cls=Command)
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
    metavar="NAME",
    help="tsv, csv, xlsx, jsonl, parquet, brat, bioc-xml, bioc-json, pubtator, html or phenopacket.  "
    "[default: by the suffix of -o, or tsv]",
)
@options.preset
@options.documents
@click.option(
    "--columns",
    multiple=True,
    metavar="NAME,...",
    help="Add any of sentence, section, page, synonym, rule, score and iri to the output. Repeatable.",
)
@click.option(
    "--keep-column",
    multiple=True,
    metavar="NAME",
    help="Carry this column or field of the input through to the output. `folder` is the subfolder that a "
    "file lies in. Repeatable.",
)
@click.option(
    "--patient-column",
    metavar="NAME",
    help="Write a phenopacket for each value of this column, or for each `folder`, not for each document.",
)
@options.assertions
@options.cues
@click.option(
    "--independent", is_flag=True, help="Let each -d find what it would alone, and name it as the source."
)
@click.option(
    "--review",
    metavar="SHEET",
    cls=Rare,
    help="In place of -o, write a spreadsheet of the mentions in context, with a column for your verdicts.",
)
@options.corrections
@options.encoding
@click.option(
    "-j",
    "--jobs",
    type=int,
    metavar="N",
    help="Workers; -1 for one per core.  [default: all cores, for a large job]",
)
@click.option("--scheduler", metavar="ADDRESS", cls=Rare, help="Run on this Dask cluster.")
@options.system
@options.parameters()
def command(
    dictionaries: tuple[str, ...],
    inputs: tuple[str, ...],
    output: str,
    format: str | None,
    input_format: str | None,
    text_column: tuple[str, ...],
    id_column: str | None,
    columns: tuple[str, ...],
    keep_column: tuple[str, ...],
    patient_column: str | None,
    assertions: bool | None,
    cues: str | None,
    independent: bool,
    review: str | None,
    corrections: tuple[str, ...],
    encoding: str,
    jobs: int | None,
    scheduler: str | None,
    system: str | None,
    preset: str | None,
    **flags: Any,
) -> None:
    """Find concepts in files, folders or standard input.

    -d takes a saved index or a model too. A bad document is named and the rest are kept; the exit status is
    then 1.

    \b
      conceptmatch annotate -d cl.obo articles -o found.tsv
      conceptmatch annotate -d hp.obo notes.xlsx --text-column Note
    """
    from conceptmatch.batch.dispatch import Resources
    from conceptmatch.batch.ledger import fingerprint
    from conceptmatch.batch.plan import names_folder, plan
    from conceptmatch.batch.progress import say
    from conceptmatch.batch.run import Run
    from conceptmatch.formats import registry
    from conceptmatch.formats.inputs import FOLDER, Options
    from conceptmatch.formats.writing import choose_writer, for_review
    from conceptmatch.io.container import is_index
    from conceptmatch.ontology.sources import local_path
    from conceptmatch.runtime.threads import count_workers
    from conceptmatch.systems.independent import split_name
    from conceptmatch.systems.system import System

    if not inputs and sys.stdin.isatty():
        raise click.UsageError("Name the files or folders to annotate, or pipe a text in.")
    if not independent and any(split_name(source)[0] for source in dictionaries):
        raise click.UsageError("-d NAME=FILE names a source. Add --independent, or leave the name out.")
    if input_format:
        registry.named(input_format, "documents")
    if jobs is not None:
        jobs = count_workers(jobs)
    kept = tuple(dict.fromkeys(keep_column))
    if review and (output != "-" or names_folder(review)):
        raise click.UsageError("--review names the one file to write, so it goes without -o.")
    output = review or output
    format = format or ("tsv" if names_folder(output) else None)
    writer = choose_writer(format, Path(output), columns, kept, patient_column)
    if review:
        writer = for_review(writer)
    fields = (patient_column,) if patient_column else kept
    reading = Options("documents", encoding, input_format, text_column, id_column)._replace(
        keep_columns=fields
    )
    tables = [Path(file) for file in (preset, cues, *corrections) if file and Path(file).is_file()]
    sources = [*(local_path(split_name(d)[1]) for d in dictionaries), *tables]
    planned = plan(inputs or ["-"], output, reading, writer, sources)
    parameters = options.given(flags)
    if writer.format == "phenopacket":
        if assertions is False:
            raise click.UsageError("A phenopacket holds findings, so it cannot go with --no-assertions.")
        assertions = True
    if (asked := options.asserting(assertions, cues)) is not None:
        parameters["assertions"] = asked
    if independent:
        parameters["independent"] = True
    if corrections:
        parameters["corrections"] = corrections
    named = [(str(d), getattr(d, "keywords", None)) for d in dictionaries]
    root = planned.root if FOLDER in map(str.lower, fields) else ""
    stamp = fingerprint((system, preset, parameters, reading, writer, named, root), sources)

    def load() -> System:
        from conceptmatch.systems import loading

        loaded = loading.load(dictionaries, system=system, preset=preset, encoding=encoding, **parameters)
        mention_remarks(loaded)
        gc.freeze()  # The collector would otherwise go through the whole ontology again and again.
        return loaded

    run = Run(
        load,
        reading,
        writer,
        planned,
        stamp,
        report=lambda message: say(f"Error: {message}"),
        resources=Resources(jobs, scheduler, sources[0] if is_index(sources[0]) and not parameters else None),
        progress=output != "-" or not sys.stdout.isatty(),
    )
    run.execute()
    if (output != "-" or run.failures) and (run.documents or not run.failures):
        notes = [f"{run.annotations:,} annotation(s) in {run.documents:,} document(s)"]
        notes += [f"{run.skipped:,} finished file(s) skipped"] * bool(run.skipped)
        notes += [f"{run.failures:,} failed"] * bool(run.failures)
        click.echo("; ".join(notes) + ".", err=True)
    for old, new in list(run.spared.items())[:3]:
        rest = f" The results of the rest are in {new}." if new else ""
        say(f"{old} is left as it was, since an input could not be read to its end.{rest}")
    if len(run.spared) > 3:
        say(f"So are {len(run.spared) - 3:,} more.")
    if run.failures:
        sys.exit(1)
