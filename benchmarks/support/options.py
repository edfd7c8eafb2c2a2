"""The options that all benchmarks share."""

from collections.abc import Callable, Iterable
from pathlib import Path

import click
from click.core import ParameterSource

from benchmarks.corpora import CORPORA, ONTOLOGIES, Corpus
from conceptmatch.cli import options
from conceptmatch.cli.options import F
from conceptmatch.errors import ConceptMatchError

_CRAFT = CORPORA["craft-2012"]


def corpus(default: str | None, names: Iterable[str] = CORPORA, help: str | None = None) -> Callable[[F], F]:
    """`--corpus`. It is read first, since it decides what `--ontology` may be."""
    choice = click.Choice(list(names), case_sensitive=False)
    return click.option("--corpus", type=choice, default=default, show_default=True, is_eager=True, help=help)


def corpus_in(context: click.Context) -> Corpus:
    return CORPORA.get(str(context.params.get("corpus")), _CRAFT)


def _ontologies(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    source = corpus_in(context)
    if len(source.ontologies) == 1 and context.get_parameter_source("ontologies") is ParameterSource.DEFAULT:
        return list(source.ontologies)
    if not given:
        raise click.MissingParameter(ctx=context, param=option)
    chosen: set[str] = set()
    for name in given:
        chosen.update(source.ontologies if name.lower() == "all" else [source.ontology_name(name)])
    return [name for name in source.ontologies if name in chosen]


def ontology(*default: str) -> Callable[[F], F]:
    """`--ontology`, passed on as `ontologies`: a list of names. Without a default, CRAFT requires it."""
    return click.option(
        "--ontology",
        "ontologies",
        multiple=True,
        metavar="NAME|all",
        callback=_ontologies,
        default=default,
        show_default=bool(default),
        help=f"One of {', '.join(ONTOLOGIES)}, or all. Repeatable. The corpora beside CRAFT have only one.",
    )


split = click.option(
    "--split",
    "splits",
    type=click.Choice(["train", "dev", "test"], case_sensitive=False),
    multiple=True,
    help="The documents to use; by default, those to develop on. Repeatable.",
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
    source = next((c for c in CORPORA.values() if ontologies[0] in c.ontologies), _CRAFT)
    files: dict[str, Path] = {}
    for given in dictionaries:
        name, equals, file = given.partition("=")
        if equals and not Path(given).is_file():
            names = (
                [n for n in ONTOLOGIES if n.startswith("GO_")]
                if name.upper() == "GO"
                else [source.ontology_name(name)]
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
