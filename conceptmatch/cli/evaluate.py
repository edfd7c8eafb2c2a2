"""`conceptmatch evaluate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from conceptmatch.cli import gold as gold_options
from conceptmatch.cli import options
from conceptmatch.cli.help import Command
from conceptmatch.evaluation.metrics import METRICS

if TYPE_CHECKING:
    from conceptmatch.evaluation.evaluate import Evaluation


def _named(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    systems: dict[str, str] = {}
    for value in given:
        name, _, path = (
            value.partition("=") if "=" in value and not Path(value).exists() else (value, "", value)
        )
        if name in systems:
            raise click.BadParameter(f"{name} is given twice.")
        systems[name] = path
    return systems


def _tables(result: "Evaluation", by: tuple[str, ...]) -> dict[str, Any]:
    return {f"by_{kind}": getattr(result, f"by_{kind}").reset_index() for kind in by}


def _records(result: "Evaluation", by: tuple[str, ...]) -> dict[str, Any]:
    return {name: table.to_dict("records") for name, table in _tables(result, by).items()}


def _show_tables(result: "Evaluation", by: tuple[str, ...], title: str = "") -> None:
    for table in _tables(result, by).values():
        click.echo(title + table.to_string(index=False, float_format="{:.4f}".format) + "\n")


@click.command("evaluate", cls=Command)
@gold_options.gold
@click.option(
    "--predicted",
    "systems",
    required=True,
    multiple=True,
    metavar="[NAME=]PATH",
    callback=_named,
    help="Any tool's annotations of the same texts, or a saved index to run on them. Repeat it to compare "
    "several, with intervals and paired gaps.",
)
@click.option(
    "--metric",
    type=click.Choice(METRICS, case_sensitive=False),
    metavar="NAME",
    help="strict wants the same id and spans; overlap the same id and a shared character; document the same "
    "id anywhere in the document. hierarchy gives partial credit for a related concept, and shared-task for "
    "a partial span too; these two need -d.  [default: strict, or document for gold with no offsets]",
)
@click.option(
    "-d",
    "--dictionary",
    "dictionaries",
    multiple=True,
    metavar="ONTOLOGY",
    help="The gold's ontology, or a saved index. The ids of both sides are brought to its own.",
)
@click.option(
    "--by",
    type=click.Choice(["document", "concept"]),
    multiple=True,
    help="Add a row for each document or concept. Repeatable.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@options.encoding
def command(
    gold: tuple[str, ...],
    type: tuple[str, ...],
    systems: dict[str, str],
    metric: str | None,
    dictionaries: tuple[str, ...],
    keep_unknown_ids: bool,
    by: tuple[str, ...],
    as_json: bool,
    encoding: str,
) -> None:
    """Score annotations against gold, or compare several systems.

    \b
      conceptmatch evaluate --gold gold -d cl.obo --predicted mine.tsv --predicted found.tsv
    """
    from conceptmatch import Ontology, compare, evaluate
    from conceptmatch.evaluation.scores import COUNTS, SCORES

    given: dict[str, Any] = {
        "metric": metric,
        "ontology": Ontology(dictionaries, encoding=encoding) if dictionaries else None,
        "keep_unknown_ids": keep_unknown_ids,
        "type": type,
        "encoding": encoding,
    }
    if len(systems) > 1:
        comparison = compare(gold, systems, **given)
        if as_json:
            overall = comparison.to_dict()
            for row in overall["systems"]:
                row |= _records(comparison.evaluations[row["system"]], by)
            click.echo(json.dumps(overall))
            return
        for name, result in comparison.evaluations.items():
            _show_tables(result, by, f"{name}\n")
        click.echo(f"metric {result.metric}\n\n{comparison}")
        return
    result = evaluate(gold, *systems.values(), **given)
    overall = result.to_dict()
    if as_json:
        click.echo(json.dumps(overall | _records(result, by)))
        return
    _show_tables(result, by)
    for name in ("metric", *COUNTS, *SCORES) + ("ser",) * (result.metric == "shared-task"):
        value = overall[name]
        click.echo(f"{name:<10} {value:.4f}" if isinstance(value, float) else f"{name:<10} {value}")
