"""`conceptmatch build`."""

from typing import Any

import click

from conceptmatch.cli import options


@click.command("build")
@options.dictionary
@click.option("-o", "--output", required=True, metavar="INDEX", help="The file to write.")
@click.option("--learned", metavar="CSV", help="A table that fit wrote, which you may have edited.")
@options.preset
@options.encoding
@options.parameters("conceptmapper")
def command(
    dictionaries: tuple[str, ...],
    output: str,
    learned: str | None,
    preset: str | None,
    encoding: str,
    **flags: Any,
) -> None:
    """Save an index, which annotate -d opens at once."""
    from conceptmatch import Annotator, Ontology

    options.refuse_overwrite(output, *dictionaries, learned, preset)
    annotator = Annotator(
        Ontology(dictionaries, encoding=encoding),
        preset=preset,
        learned=learned or (),
        **options.given(flags),
    )
    annotator.save(output)
    click.echo(f"Saved the index of {annotator.ontology_name} as {output}.", err=True)
