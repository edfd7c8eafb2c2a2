"""`conceptmatch compile`."""

import os
from typing import Any

import click

from conceptmatch.cli import options
from conceptmatch.cli.help import Command

_TERMS = {"X:1": "mast cell", "X:2": ["rod cell", "RC"]}
_TEXT = "No β-stained mast cell (MC), but rod and cone cells."


@click.command("compile", cls=Command)
@options.system
@options.preset
@options.parameters()
def command(system: str | None, preset: str | None, **flags: Any) -> None:
    """Compile the lookup now, so that no later run waits for it.

    Run it when you build an image, or before an installation is made read-only. It compiles what these
    settings use, with assertions, measurements, names, grounding and the writing of tables.
    """
    from conceptmatch import Annotator, Grounder, load, write_annotations
    from conceptmatch.kernels.cache import Cache
    from conceptmatch.settings import presets, settings_class
    from conceptmatch.settings.parameters import Settings
    from conceptmatch.text.sentences import split_sentences

    given = options.given(flags)
    presets.resolve(settings_class(system or "conceptmapper"), preset, given)
    # Which concepts take part changes no kernel, and these terms have no roots or namespaces.
    annotator = load(_TERMS, system=system, preset=preset, assertions=True, **given | Settings().to_dict())
    found = [annotator.annotate(_TEXT), *annotator.annotate_many([_TEXT])]
    for format in "tsv", "jsonl":
        write_annotations((("text", one) for one in found), os.devnull, format=format)
    Annotator(_TERMS, measurements=True).annotate(_TEXT)
    Annotator(_TERMS, preset="gene").annotate(_TEXT)
    Grounder(_TERMS).ground("mast cels", context=_TEXT)
    try:
        folder = os.path.commonpath([Cache(one).cache_path for one in (split_sentences, Grounder.ground)])
    except RuntimeError:
        raise click.ClickException("No folder could be written. Set NUMBA_CACHE_DIR to one.") from None
    click.echo(f"The compiled code is under {folder}.", err=True)
