"""`conceptmatch build`."""

from typing import Any

import click

from conceptmatch.cli import options
from conceptmatch.cli.help import Command, Rare
from conceptmatch.cli.remarks import REMARKS, list_remarks


@click.command("build", cls=Command)
@options.dictionary
@click.option("-o", "--output", required=True, metavar="INDEX", help="The file to write.")
@click.option("--learned", metavar="CSV", help="A table that fit wrote, which you may have edited.")
@click.option(
    "--remarks",
    metavar="TABLE",
    cls=Rare,
    help="Write every string that is dropped or matched strictly here.",
)
@options.assertions
@options.cues
@options.preset
@options.encoding
@options.parameters("conceptmapper")
def command(
    dictionaries: tuple[str, ...],
    output: str,
    learned: str | None,
    remarks: str | None,
    assertions: bool | None,
    cues: str | None,
    preset: str | None,
    encoding: str,
    **flags: Any,
) -> None:
    """Save an index, which annotate -d opens at once."""
    from conceptmatch import Annotator, Ontology
    from conceptmatch.io.container import INDEX
    from conceptmatch.settings import AnnotatorSettings, presets

    options.refuse_overwrite(output, *dictionaries, learned, preset, cues, kind=INDEX)
    if remarks:
        options.refuse_overwrite(remarks, *dictionaries, learned, preset, cues, kind=REMARKS)
    language = presets.resolve(AnnotatorSettings, preset, options.given(flags)).language
    annotator = Annotator(
        Ontology(dictionaries, encoding=encoding, language=language),
        preset=preset,
        learned=learned or (),
        assertions=options.asserting(assertions, cues),
        **options.given(flags),
    )
    annotator.save(output)
    list_remarks(annotator, remarks)
    click.echo(f"Saved the index of {annotator.ontology_name} as {output}.", err=True)
