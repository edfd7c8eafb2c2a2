"""`conceptmatch text`."""

import sys
from pathlib import Path

import click

from conceptmatch.cli import options
from conceptmatch.cli.help import Command
from conceptmatch.io.guard import Kind

_TEXT = Kind("text of a document")


@click.command("text", cls=Command)
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option(
    "-o",
    "--output",
    default="-",
    metavar="PATH",
    help="A folder for each document's ID.txt, or a .txt file for one document.  [default: standard output]",
)
@options.documents
@options.encoding
def command(
    inputs: tuple[str, ...],
    output: str,
    input_format: str | None,
    text_column: tuple[str, ...],
    id_column: str | None,
    encoding: str,
) -> None:
    """Write out the text that offsets refer to.

    \b
      conceptmatch text letters -o texts
    """
    from conceptmatch.batch.progress import say
    from conceptmatch.errors import ConceptMatchError
    from conceptmatch.formats.inputs import Options
    from conceptmatch.formats.reading import documents_in
    from conceptmatch.formats.sources import document_files
    from conceptmatch.formats.writing import free_stem
    from conceptmatch.io.guard import check_unread, identities
    from conceptmatch.io.output import output_stream

    out, failed, taken = Path(output), list[str](), set[str]()

    def report(error: ConceptMatchError) -> None:
        failed.append(str(error))
        say(f"Error: {error}")

    reading = Options("documents", encoding, input_format, text_column, id_column)
    files = [file for source in inputs for file in document_files(Path(source), reading, out)]
    protected, documents = identities(files), documents_in(files, reading, report)
    is_one = output == "-" or (out.suffix.lower() == ".txt" and not out.is_dir())
    for document in documents:
        if is_one and next(documents, None):
            raise ConceptMatchError("There are several documents. Name a folder for their texts with -o.")
        path = out if is_one else out / f"{free_stem(document.id, '.txt', taken)}.txt"
        check_unread(path, protected)
        with output_stream(path, _TEXT) as stream:
            stream.write(document.text.encode(errors="replace"))
    if not is_one:
        say(f"Wrote {len(taken):,} text(s) to {out}.")
    if failed:
        sys.exit(1)
