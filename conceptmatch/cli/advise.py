"""`conceptmatch advise`."""

import shlex
from typing import Any

import click

from conceptmatch.cli import options
from conceptmatch.cli.help import Command
from conceptmatch.settings.parameters import Settings, spell


def _as_flag(name: str, value: Any) -> str:
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    return " ".join(f"--{flag} {shlex.quote(one)}" for one in (value if isinstance(value, list) else [value]))


def _selection_flags(function: options.F) -> options.F:
    for definition in reversed(Settings.parameters().values()):
        function = options.flag_for(definition)(function)
    return function


@click.command("advise", cls=Command)
@options.dictionary
@options.encoding
@_selection_flags
def command(dictionaries: tuple[str, ...], encoding: str, **flags: Any) -> None:
    """Suggest settings for an ontology, without gold."""
    from conceptmatch.ontology import Ontology
    from conceptmatch.tuning.advice import BASE_PRESET, advise

    selection = options.given(flags)
    advice = advise(Ontology(dictionaries, encoding=encoding), **selection)
    if language := getattr(dictionaries[0], "keywords", {}).get("language"):
        selection["language"] = language

    def annotate(**settings: Any) -> str:
        given = {"dictionary": list(map(str, dictionaries)), **selection, **settings}
        return f"  conceptmatch annotate {' '.join(_as_flag(*item) for item in given.items())} INPUT"

    def paragraph(text: str, indent: str = "") -> str:
        return click.wrap_text(text, 100, indent, indent)

    lines = [
        f"Start with no flags. That takes the preset {' and '.join(advice.recognised)}:",
        annotate(),
        "For fewer wrong annotations use the preset high-precision, and for fewer misses high-recall.",
        "",
        "The ontology",
        *(f"  {name:<28} {value}" for name, value in advice.characteristics.described().items()),
        "",
        "To work as Funk et al. 2014 did, which usually scores less",
    ]
    for name, value in advice.settings.items():
        lines += [f"  {name} = {spell(value)}", paragraph(advice.reasons[name], " " * 6)]
    branch = {"root": advice.root} if advice.root else {}
    lines += ["", annotate(**branch, preset=BASE_PRESET, **advice.settings), ""]
    lines += map(paragraph, advice.remarks)
    lines.append(
        "These are rules of thumb. With a few annotated documents, conceptmatch tune measures instead."
    )
    click.echo("\n".join(lines))
