"""Accuracy with no gold: the presets, each option switched off in turn, and each rule's precision."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from benchmarks.ablation.rules import Tally
from benchmarks.corpora import CORPORA, Corpus
from benchmarks.support import options
from conceptmatch import Annotator, Ontology
from conceptmatch.entries.plan import plan
from conceptmatch.evaluation.evaluate import evaluate
from conceptmatch.evaluation.ids import resolve_ids
from conceptmatch.report.page import Listing, Section, write_page
from conceptmatch.runtime.progress import progress_bar
from conceptmatch.settings import AnnotatorSettings, presets
from conceptmatch.settings.parameters import Settings, spell
from conceptmatch.version import __version__

_DEFAULT = "default"
_PRESETS = ("conceptmapper", "general", "high-precision", "high-recall")


def _variants(
    source: Corpus, ontology: Ontology, own: dict[str, Any], only: tuple[str, ...], preset: str | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Options are switched off in `preset`, or else in the one that the default takes."""
    label, start = preset or _DEFAULT, {"preset": preset, **own}
    yield label, start
    for name in _PRESETS:
        if name != preset:
            yield name, {"preset": name, **(source.conventions if name == presets.FAITHFUL else own)}
    plain = presets.resolve(AnnotatorSettings, "conceptmapper", {}).to_dict()
    chosen = plan(ontology, preset, own).settings.to_dict()
    switchable = plain.keys() - Settings.parameters().keys() - {"match_obsolete", "classifier", "findings"}
    for parameter, value in plain.items():
        if chosen[parameter] != value and parameter in (only or switchable):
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
@click.option("--preset", metavar="NAME|FILE", help="Take this in place of the default.")
@click.option(
    "--pool",
    multiple=True,
    metavar="CORPUS[=FILE]",
    help="Count this corpus's documents to develop on in the rules' precision too. FILE stands in for its "
    "vocabulary. Repeatable.",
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
    pool: tuple[str, ...],
    metric: str,
    dictionaries: tuple[str, ...],
    out: Path,
) -> None:
    source, stand_ins, tally = CORPORA[corpus], options.stand_ins(dictionaries, ontologies), Tally()
    pooled = [_pooled(given) for given in pool]
    scores: dict[str, dict[str, Any]] = {}
    for name in ontologies:
        ontology = source.ontology(name, stand_ins.get(name))
        gold = resolve_ids(source.documents(name, *splits), ontology).documents
        selection = {key: value for key, value in source.selection(name, ontology).items() if value}
        variants = list(_variants(source, ontology, source.conventions_of(name), only, preset))
        for label, parameters in progress_bar(variants, desc=name):
            annotator = Annotator(ontology, assertions=False, **selection | parameters)
            found = {document.id: annotator.annotate(document.text) for document in gold}
            if label == (preset or _DEFAULT):
                tally.add(gold, found)
            result = evaluate(gold, found, metric=metric)
            scores.setdefault(label, {})[name + " (stand-in)" * (name in stand_ins)] = result
    for other, file in pooled:
        ontology = other.ontology(other.ontologies[0], file)
        gold = resolve_ids(other.documents(other.ontologies[0]), ontology).documents
        annotator = Annotator(ontology, preset=preset, assertions=False, **other.conventions)
        tally.add(gold, {document.id: annotator.annotate(document.text) for document in gold})
    rows = [
        {"settings": label}
        | {name: result.f1 for name, result in results.items()}
        | {
            f"mean {title}": sum(getattr(result, measure) for result in results.values()) / len(results)
            for title, measure in (("F1", "f1"), ("precision", "precision"), ("recall", "recall"))
        }
        for label, results in scores.items()
    ]
    names = ", ".join([corpus, *(other.name for other, _ in pooled)])
    sections = [
        Section(" ".join([f"{metric.title()} F1 on", corpus, *splits]), [Listing(rows, "ablation.csv")]),
        Section(f"Precision of each rule on {names}", [Listing(tally.rows(), "rules.csv")]),
    ]
    click.echo("\n\n".join(f"{section.title}\n{section.blocks[0]}" for section in sections))
    notices = [one.notice() for one in (source, *(other for other, _ in pooled))]
    write_page(
        out / "report.html", "Presets and options", sections, [*notices, f"conceptmatch {__version__}"]
    )


def _pooled(given: str) -> tuple[Corpus, Path | None]:
    name, _, file = given.partition("=")
    single = [name for name, corpus in CORPORA.items() if len(corpus.ontologies) == 1 and corpus.develop]
    if name not in single:
        raise click.BadParameter(f"Choose from: {', '.join(single)}.", param_hint="--pool")
    return CORPORA[name], Path(file) if file else None
