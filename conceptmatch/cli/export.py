"""`conceptmatch export`."""

from pathlib import Path
from typing import Any

import click

from conceptmatch.cli import options
from conceptmatch.cli.help import Command
from conceptmatch.io.guard import Kind

# These are often kept by hand, and look no different then.
_DICTIONARY = Kind("exported dictionary")


@click.command("export", cls=Command)
@options.dictionary
@click.option("-o", "--output", default="-", metavar="FILE", help="[default: standard output]")
@options.preset
@options.encoding
@options.parameters("conceptmapper")
def command(
    dictionaries: tuple[str, ...], output: str, preset: str | None, encoding: str, **flags: Any
) -> None:
    """Write a dictionary as ConceptMapper XML.

    The file holds the entries that the settings select. How they are matched is up to its reader.
    """
    from conceptmatch import Ontology
    from conceptmatch.entries.build import build_entries
    from conceptmatch.entries.entries import empty_dictionary
    from conceptmatch.io.output import output_stream
    from conceptmatch.ontology.readers import conceptmapper
    from conceptmatch.settings import AnnotatorSettings, presets

    options.refuse_overwrite(output, *dictionaries, preset, kind=_DICTIONARY)
    settings = presets.resolve(AnnotatorSettings, preset, options.given(flags))
    ontology = Ontology(dictionaries, encoding=encoding)
    # The format cannot say that an entry holds only beside a certain word.
    entries = [entry for entry in build_entries(ontology, settings) if not (entry.before or entry.after)]
    if not entries:
        raise empty_dictionary(ontology)
    with output_stream(Path(output), _DICTIONARY) as stream:
        stream.writelines(conceptmapper.render((entry.concept, entry.text) for entry in entries))
