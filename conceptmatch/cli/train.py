"""`conceptmatch train`."""

from dataclasses import fields
from typing import Any

import click

from conceptmatch.cli import gold as gold_options
from conceptmatch.cli import options
from conceptmatch.cli.help import Command, Rare
from conceptmatch.cli.options import F
from conceptmatch.neural.recipe import Recipe


def _recipe_flags(function: F) -> F:
    for option in reversed(fields(Recipe)):
        flag, default, about = option.name.replace("_", "-"), option.default, option.metadata
        details: dict[str, Any] = {"type": type(default), "metavar": about["metavar"]}
        if isinstance(default, bool):
            flag, details = f"{flag}/--no-{flag}", {"default": None}
        note = f"  [default: {'on' if default is True else default}]" if default else ""
        if about["bare"]:
            details |= {"is_flag": False, "flag_value": about["bare"]}
            note = f"  [if given alone: {about['bare']}]"
        function = click.option(f"--{flag}", cls=Rare, help=about["help"] + note, **details)(function)
    return function


@click.command("train", cls=Command)
@options.dictionary
@gold_options.gold
@click.option("-o", "--output", required=True, metavar="MODEL", help="The folder to write.")
@click.option("--dev", metavar="PATH", help="Gold to stop early on.  [default: a tenth of --gold]")
@click.option(
    "--lexicon",
    "lexicons",
    multiple=True,
    metavar="ONTOLOGY|INDEX",
    cls=Rare,
    help="Flag the words that lookup finds in this dictionary too. Repeatable.",
)
@_recipe_flags
@click.option("--device", metavar="NAME", help="As torch names it.  [default: a GPU if there is one]")
@options.encoding
def command(
    dictionaries: tuple[str, ...],
    gold: tuple[str, ...],
    type: tuple[str, ...],
    keep_unknown_ids: bool,
    output: str,
    dev: str | None,
    lexicons: tuple[str, ...],
    encoding: str,
    **flags: Any,
) -> None:
    """Train a neural tagger on gold, for annotate -d.

    If it is interrupted, run the same command again to resume.
    """
    from conceptmatch.formats.reading import read_gold
    from conceptmatch.io.container import is_index
    from conceptmatch.neural.extra import require_extra
    from conceptmatch.neural.tagger import train
    from conceptmatch.ontology import Ontology
    from conceptmatch.systems.loading import is_saved

    require_extra("Training a tagger")
    options.refuse_overwrite(output, *dictionaries, *gold, dev, *lexicons)
    saved = len(dictionaries) == 1 and is_index(dictionaries[0])
    tagger = train(
        dictionaries[0] if saved else Ontology(dictionaries, encoding=encoding),
        [document for path in gold for document in read_gold(path, encoding=encoding, type=type)],
        dev=read_gold(dev, encoding=encoding, type=type) if dev else None,
        keep_unknown_ids=keep_unknown_ids,
        output=output,
        lexicons=[path if is_saved(path) else Ontology(path, encoding=encoding) for path in lexicons],
        **options.given(flags),
    )
    history = tagger.history
    click.echo(
        f"Saved {repr(tagger).strip('<>')} as {output}. Epoch {history['best_epoch']} gave its strict "
        f"F1 of {history['f1']:.3f} on {len(history['held_out'])} held-out document(s).",
        err=True,
    )
