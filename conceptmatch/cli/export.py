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
    from conceptmatch.entries.entries import empty_dictionary
    from conceptmatch.entries.plan import plan
    from conceptmatch.io.output import output_stream
    from conceptmatch.ontology.readers import conceptmapper
    from conceptmatch.settings import AnnotatorSettings, presets

    options.refuse_overwrite(output, *dictionaries, preset, kind=_DICTIONARY)
    language = presets.resolve(AnnotatorSettings, preset, options.given(flags)).language
    ontology = Ontology(dictionaries, encoding=encoding, language=language)
    (planned := plan(ontology, preset, options.given(flags))).announce()
    if not (entries := planned.entries()):
        raise empty_dictionary(ontology)
    with output_stream(Path(output), _DICTIONARY) as stream:
        stream.writelines(conceptmapper.render((entry.concept, entry.text) for entry in entries))
