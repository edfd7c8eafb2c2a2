"""The options that all benchmarks share."""

from collections.abc import Callable
from pathlib import Path

import click

from benchmarks.corpora import ONTOLOGIES, ontology_name
from conceptmatch.cli import options
from conceptmatch.cli.options import F
from conceptmatch.errors import ConceptMatchError


def _ontologies(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    chosen: set[str] = set()
    for name in given:
        chosen.update(ONTOLOGIES if name.lower() == "all" else [ontology_name(name)])
    return [name for name in ONTOLOGIES if name in chosen]


def ontology(*default: str) -> Callable[[F], F]:
    """`--ontology`, passed on as `ontologies`: a list of names. Without a default it is required."""
    return click.option(
        "--ontology",
        "ontologies",
        multiple=True,
        metavar="NAME|all",
        callback=_ontologies,
        help=f"One of {', '.join(ONTOLOGIES)}, or all. Repeatable.",
        **({"default": default, "show_default": True} if default else {"required": True}),
    )


dictionary = click.option(
    "--dictionary",
    "dictionaries",
    multiple=True,
    metavar="[ONTOLOGY=]FILE",
    help="Another release of an ontology, in place of the pinned one. Its scores are labelled as a "
    "stand-in's. Repeatable.",
)


def stand_ins(dictionaries: tuple[str, ...], ontologies: list[str]) -> dict[str, Path]:
    """The values of `--dictionary`, by ontology. `GO=FILE` serves all three branches."""
    files: dict[str, Path] = {}
    for given in dictionaries:
        name, equals, file = given.partition("=")
        if equals and not Path(given).is_file():
            names = (
                [n for n in ONTOLOGIES if n.startswith("GO_")]
                if name.upper() == "GO"
                else [ontology_name(name)]
            )
        elif len({name.split("_")[0] for name in ontologies}) == 1:
            names, file = ontologies, given
        else:
            raise ConceptMatchError(
                f"Say which ontology {given} is, as in --dictionary {ontologies[0]}={given}."
            )
        if not (path := Path(file).expanduser()).is_file():
            raise ConceptMatchError(f"--dictionary {given}: there is no file {file}.")
        files |= dict.fromkeys(names, path)
    return files


def out(default: str) -> Callable[[F], F]:
    """`--out`, as a `Path`."""
    return click.option(
        "--out",
        default=default,
        show_default=True,
        metavar="DIR",
        type=click.Path(file_okay=False, path_type=Path),
        help="The folder to write.",
    )


jobs = options.jobs(-1)
