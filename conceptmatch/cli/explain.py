"""`conceptmatch explain`."""

from typing import Any

import click

from conceptmatch.cli import options
from conceptmatch.cli.help import Command


@click.command("explain", cls=Command)
@options.dictionary
@click.argument("text")
@click.option("--id", help="A concept that you expected, or did not.")
@options.preset
@options.encoding
@options.parameters("conceptmapper")
def command(
    dictionaries: tuple[str, ...], text: str, id: str | None, preset: str | None, encoding: str, **flags: Any
) -> None:
    """Show why TEXT matched, or why a concept did not."""
    from conceptmatch import explain
    from conceptmatch.systems.loading import is_saved, with_encoding

    saved = len(dictionaries) == 1 and is_saved(dictionaries[0])
    source = dictionaries[0] if saved else [with_encoding(path, encoding) for path in dictionaries]
    click.echo(explain(source, text, id, preset=preset, **options.given(flags)))
