"""`conceptmatch build`."""

from typing import Any

import click

from conceptmatch.cli import options


@click.command("build")
@options.dictionary
@click.option("-o", "--output", required=True, metavar="INDEX", help="The file to write.")
@options.preset
@options.encoding
@options.parameters("conceptmapper")
def command(
    dictionaries: tuple[str, ...], output: str, preset: str | None, encoding: str, **flags: Any
) -> None:
    """Save an index, which annotate -d opens at once."""
    from conceptmatch import Annotator, Ontology

    options.refuse_overwrite(output, *dictionaries, preset)
    annotator = Annotator(Ontology(dictionaries, encoding=encoding), preset=preset, **options.given(flags))
    annotator.save(output)
    click.echo(f"Saved {repr(annotator).strip('<>')} as {output}", err=True)
