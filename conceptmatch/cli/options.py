"""Options that several commands share. The flags of parameters follow from their definitions."""

import codecs
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from conceptmatch.cli.help import Rare, Setting
from conceptmatch.io.files import ENCODING, StrPath, open_text
from conceptmatch.io.guard import Kind, check_replaceable, check_unread, identities
from conceptmatch.settings import SYSTEMS
from conceptmatch.settings.parameters import Parameter

F = TypeVar("F", bound=Callable[..., Any])
_COMMON_PARAMETERS = ("root", "language")


def _encoding(_context: click.Context, _option: click.Parameter, name: str) -> str:
    try:
        return ENCODING if codecs.lookup(name).name == "utf-8" else name
    except LookupError:
        raise click.BadParameter(f"{name!r} is no known encoding. Try cp1252 or utf-16.") from None


dictionary = click.option(
    "-d",
    "--dictionary",
    "dictionaries",
    multiple=True,
    required=True,
    metavar="ONTOLOGY",
    help="An ontology, a term list, or obo:cl to download one. Repeat it to join several.",
)
assertions = click.option(
    "--assertions/--no-assertions",
    default=None,
    help="Tell what is negated, uncertain, historical, hypothetical or about another person.  "
    "[default: for vocabularies of findings, such as HPO]",
)
cues = click.option(
    "--cues",
    type=click.Path(exists=True, dir_okay=False),
    cls=Rare,
    help="A table of your own cues for --assertions, which it switches on.",
)


def asserting(assertions: bool | None, cues: str | None) -> str | bool | None:
    """What those two flags ask for."""
    if cues and assertions is False:
        raise click.UsageError("--cues is for assertions, which --no-assertions turns off.")
    return cues or assertions


corrections = click.option(
    "--corrections",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    help="A curator's decisions to obey: a review sheet, or the table that serve keeps. Repeatable.",
)
encoding = click.option(
    "--encoding",
    default="utf-8",
    callback=_encoding,
    cls=Rare,
    help="Of the text files read.  [default: utf-8]",
)
preset = click.option(
    "--preset",
    metavar="NAME|FILE",
    help="Named settings, such as hpo, disease, high-precision or high-recall, or a TOML file.",
)
system = click.option(
    "--system", type=click.Choice(list(SYSTEMS), case_sensitive=False), cls=Rare, help="The kind of lookup."
)


def documents(function: F) -> F:
    """The flags that say how to read documents."""
    flags = (
        click.option(
            "--input-format",
            metavar="NAME",
            cls=Rare,
            help="text, docx, pdf, html, jsonl, csv, bioc-xml, bioc-json, pubtator, pubmed or jats.  "
            "[default: by each file's suffix and first lines]",
        ),
        click.option(
            "--text-column",
            multiple=True,
            metavar="NAME",
            help="The text's column in a table, or its field in JSONL. Repeatable.  "
            "[default: text, or title and abstract]",
        ),
        click.option(
            "--id-column", metavar="NAME", help="The same for the document's id.  [default: id or pmid]"
        ),
    )
    for flag in reversed(flags):
        function = flag(function)
    return function


def jobs(default: int) -> Callable[[F], F]:
    return click.option(
        "-j", "--jobs", default=default, show_default=True, metavar="N", help="Workers; -1 for one per core."
    )


def _strings(definition: Parameter, given: tuple[str, ...]) -> Any:
    """A repeatable flag's values. `@FILE` stands for the file's lines."""
    if len(given) == 1 and definition.choices and not given[0].startswith("@"):
        return given[0]
    if not definition.members and (named := [value for value in given if value in definition.choices]):
        raise click.BadParameter(f"{named[0]} names a whole list, so it cannot be joined with other values.")
    strings: list[str] = []
    for value in given:
        if value.startswith("@"):
            with open_text(value[1:]) as lines:
                strings += filter(None, map(str.strip, lines))
        else:
            strings.append(value)
    return strings


def flag_for(definition: Parameter, note: str = "", cls: type[click.Option] = Rare) -> Callable[[F], F]:
    flag = "--" + definition.name.replace("_", "-")
    help = note + definition.help
    if definition.name in _COMMON_PARAMETERS:
        cls = click.Option
    if isinstance(definition.default, bool):
        return click.option(f"{flag}/--no-{flag[2:]}", default=None, cls=cls, help=help)
    metavar = "|".join(definition.choices + ("@FILE",) * definition.collection)
    if definition.collection:
        return click.option(
            flag,
            multiple=True,
            metavar=metavar if definition.choices else "TEXT|@FILE",
            cls=cls,
            help=help + " Repeatable.",
            callback=lambda _context, _option, given: _strings(definition, given) if given else None,
        )
    return click.option(flag, metavar=metavar or "N", cls=cls, help=help)


def parameters(*systems: str) -> Callable[[F], F]:
    """A flag for each parameter of these systems, or of all. Pass the command's `**flags` to `given`."""

    def decorate(function: F) -> F:
        owners: dict[str, list[str]] = {}
        for name in systems or SYSTEMS:
            for parameter in SYSTEMS[name].parameters():
                owners.setdefault(parameter, []).append(name)
        for parameter, names in reversed(owners.items()):
            note = "" if names[0] == "conceptmapper" else f"[{', '.join(names)}] "
            function = flag_for(SYSTEMS[names[0]].parameters()[parameter], note, Setting)(function)
        return function

    return decorate


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """The parameters that the user set."""
    return {name: value for name, value in flags.items() if value is not None}


def refuse_overwrite(output: StrPath, *inputs: StrPath | None, kind: Kind | None = None) -> None:
    """Before any work, refuse an output that is an input, or that one of this `kind` may not replace."""
    check_unread(Path(output), identities(Path(path) for path in inputs if path))
    if kind:
        check_replaceable(output, kind)
