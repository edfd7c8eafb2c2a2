"""Strict F1 with no gold: the presets, and the default with each of its options switched off in turn."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from benchmarks.corpora import CORPORA
from benchmarks.support import options
from conceptmatch import Annotator
from conceptmatch.evaluation.evaluate import evaluate
from conceptmatch.report.page import Section, Table, write_page
from conceptmatch.runtime.progress import progress_bar
from conceptmatch.settings import AnnotatorSettings, presets
from conceptmatch.settings.parameters import spell
from conceptmatch.version import __version__


def _variants(name: str, only: tuple[str, ...]) -> Iterator[tuple[str, dict[str, Any]]]:
    for preset in "conceptmapper", "general-1", "high-precision-1", "high-recall-1":
        yield preset, {"preset": preset}
    yield "the ontology's preset", {"preset": name}
    plain, default = (presets.resolve(AnnotatorSettings, p, {}).to_dict() for p in ("conceptmapper", None))
    for parameter, value in plain.items():
        if default[parameter] != value and parameter in (only or set(plain) - {"match_obsolete"}):
            yield f"general-1 with {parameter}={spell(value)}", {parameter: value}


@click.command("benchmarks.ablation", help=__doc__)
@options.ontology()
@click.option("--corpus", type=click.Choice(list(CORPORA)), default="craft-2012", show_default=True)
@click.option(
    "--split", "splits", multiple=True, type=click.Choice(["train", "dev", "test"]), help="Of craft-4."
)
@click.option(
    "--option",
    "only",
    multiple=True,
    type=click.Choice([*AnnotatorSettings.parameters(), "none"]),
    metavar="NAME|none",
    help="Switch off only this one. Repeatable.",
)
@options.dictionary
@options.out("results/ablation")
def command(
    ontologies: list[str],
    corpus: str,
    splits: tuple[str, ...],
    only: tuple[str, ...],
    dictionaries: tuple[str, ...],
    out: Path,
) -> None:
    source, stand_ins = CORPORA[corpus], options.stand_ins(dictionaries, ontologies)
    scores: dict[str, dict[str, Any]] = {}
    for name in ontologies:
        ontology, gold = source.ontology(name, stand_ins.get(name)), source.documents(name, *splits)
        selection = source.selection(name, ontology)
        for label, parameters in progress_bar(list(_variants(name, only)), desc=name):
            own = presets.resolve(AnnotatorSettings, parameters.get("preset"), {})
            chosen: dict[str, Any] = selection | {
                "exclude_ids": [*selection["exclude_ids"], *own.exclude_ids]
            }
            if corpus == "sample":
                chosen["id_prefix"] = ()  # Its ids are invented.
            annotator = Annotator(ontology, **chosen, **parameters)
            result = evaluate(gold, {document.id: annotator.annotate(document.text) for document in gold})
            scores.setdefault(label, {})[name + " (stand-in)" * (name in stand_ins)] = result
    rows = [
        {"settings": label}
        | {name: result.f1 for name, result in results.items()}
        | {
            f"mean {title}": sum(getattr(result, measure) for result in results.values()) / len(results)
            for title, measure in (("F1", "f1"), ("precision", "precision"), ("recall", "recall"))
        }
        for label, results in scores.items()
    ]
    title, table = " ".join(["Strict F1 on", corpus, *splits]), Table(rows, "ablation.csv")
    click.echo(f"{title}\n{table}")
    write_page(
        out / "report.html", "Presets and options", [Section(title, [table])], [f"conceptmatch {__version__}"]
    )
