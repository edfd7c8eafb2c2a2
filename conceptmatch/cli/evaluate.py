"""`conceptmatch evaluate`."""

import json

import click

from conceptmatch.cli import options
from conceptmatch.evaluation.metrics import METRICS


@click.command("evaluate")
@click.option("--gold", required=True, metavar="PATH", help="The right annotations, such as a brat folder.")
@click.option("--predicted", required=True, metavar="PATH", help="Any tool's annotations of the same texts.")
@click.option(
    "--metric",
    type=click.Choice(METRICS, case_sensitive=False),
    default="strict",
    show_default=True,
    help="strict wants the same id and spans; overlap the same id and a shared character. hierarchy gives "
    "partial credit for a related concept, and shared-task for a partial span too; these two need -d.",
)
@click.option(
    "-d", "--dictionary", "dictionaries", multiple=True, metavar="ONTOLOGY", help="The gold's ontology."
)
@click.option("--keep-unknown-ids", is_flag=True, help="With shared-task, score ids that the ontology lacks.")
@click.option(
    "--by",
    type=click.Choice(["document", "concept"]),
    multiple=True,
    help="Add a row for each document or concept. Repeatable.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@options.encoding
def command(
    gold: str,
    predicted: str,
    metric: str,
    dictionaries: tuple[str, ...],
    keep_unknown_ids: bool,
    by: tuple[str, ...],
    as_json: bool,
    encoding: str,
) -> None:
    """Score annotations against gold."""
    from conceptmatch.evaluation.evaluate import evaluate
    from conceptmatch.evaluation.scores import COUNTS, SCORES
    from conceptmatch.ontology import Ontology

    ontology = Ontology(dictionaries, encoding=encoding) if dictionaries else None
    result = evaluate(
        gold,
        predicted,
        metric=metric,
        ontology=ontology,
        keep_unknown_ids=keep_unknown_ids,
        encoding=encoding,
    )
    overall = result.to_dict()
    tables = {f"by_{kind}": getattr(result, f"by_{kind}").reset_index() for kind in by}
    if as_json:
        click.echo(json.dumps(overall | {name: table.to_dict("records") for name, table in tables.items()}))
        return
    for table in tables.values():
        click.echo(table.to_string(index=False, float_format="{:.4f}".format) + "\n")
    for name in ("metric", *COUNTS, *SCORES) + ("ser",) * (metric == "shared-task"):
        value = overall[name]
        click.echo(f"{name:<10} {value:.4f}" if isinstance(value, float) else f"{name:<10} {value}")
