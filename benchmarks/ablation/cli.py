"""F1 with no gold: the presets, and then each option switched off in turn."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from benchmarks.corpora import CORPORA, Corpus
from benchmarks.support import options
from conceptmatch import Annotator
from conceptmatch.evaluation.evaluate import evaluate
from conceptmatch.evaluation.ids import resolve_ids
from conceptmatch.report.page import Listing, Section, write_page
from conceptmatch.runtime.progress import progress_bar
from conceptmatch.settings import AnnotatorSettings, presets
from conceptmatch.settings.parameters import spell
from conceptmatch.version import __version__

_PRESETS = ("conceptmapper", "general", "high-precision", "high-recall")


def _variants(
    source: Corpus, name: str, only: tuple[str, ...], ablated: str | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Options are switched off in the preset `ablated`, or else in the corpus's own or the default."""
    for preset in dict.fromkeys(map(presets.shipped_name, _PRESETS)):
        yield str(preset), {"preset": preset}
    label = base = str(presets.shipped_name(ablated or source.preset or presets.DEFAULT))
    label += "".join(f", {key}={spell(value)}" for key, value in source.conventions.items())
    start = {"preset": base, **source.conventions}
    if len(source.ontologies) > 1:
        yield "the ontology's preset", {"preset": name}
    elif source.preset or source.conventions:
        yield label, start
    plain = presets.resolve(AnnotatorSettings, "conceptmapper", {}).to_dict()
    chosen = presets.resolve(AnnotatorSettings, base, source.conventions).to_dict()
    for parameter, value in plain.items():
        if chosen[parameter] != value and parameter in (
            only or set(plain) - {"match_obsolete", "classifier"}
        ):
            yield f"{label} with {parameter}={spell(value)}", start | {parameter: value}


@click.command("benchmarks.ablation", help=__doc__)
@options.ontology()
@options.corpus("craft-2012")
@options.split
@click.option(
    "--option",
    "only",
    multiple=True,
    type=click.Choice([*AnnotatorSettings.parameters(), "none"]),
    metavar="NAME|none",
    help="Switch off only this one. Repeatable.",
)
@click.option(
    "--preset", type=click.Choice(presets.names()), metavar="NAME", help="Switch options off in this."
)
@click.option("--metric", type=click.Choice(["strict", "document"]), default="strict", show_default=True)
@options.dictionary
@options.out("results/ablation")
def command(
    ontologies: list[str],
    corpus: str,
    splits: tuple[str, ...],
    only: tuple[str, ...],
    preset: str | None,
    metric: str,
    dictionaries: tuple[str, ...],
    out: Path,
) -> None:
    source, stand_ins = CORPORA[corpus], options.stand_ins(dictionaries, ontologies)
    scores: dict[str, dict[str, Any]] = {}
    for name in ontologies:
        ontology = source.ontology(name, stand_ins.get(name))
        gold = resolve_ids(source.documents(name, *splits), ontology).documents
        selection = source.selection(name, ontology)
        for label, parameters in progress_bar(list(_variants(source, name, only, preset)), desc=name):
            own = presets.resolve(AnnotatorSettings, parameters.get("preset"), {})
            chosen: dict[str, Any] = selection | {
                "exclude_ids": [*selection["exclude_ids"], *own.exclude_ids]
            }
            if corpus == "sample":
                chosen["id_prefix"] = ()  # Its ids are invented.
            annotator = Annotator(ontology, **chosen | parameters)
            found = {document.id: annotator.annotate(document.text) for document in gold}
            result = evaluate(gold, found, metric=metric)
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
    title, table = " ".join([f"{metric.title()} F1 on", corpus, *splits]), Listing(rows, "ablation.csv")
    click.echo(f"{title}\n{table}")
    write_page(
        out / "report.html",
        "Presets and options",
        [Section(title, [table])],
        [source.notice(), f"conceptmatch {__version__}"],
    )
