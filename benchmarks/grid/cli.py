"""The parameter study of Funk et al. 2014.

python -m benchmarks.grid --ontology GO_MF
"""

from pathlib import Path

import click

from benchmarks.corpora import CORPORA, Corpus
from benchmarks.grid import published
from benchmarks.support import options
from conceptmatch.cli import tune
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.evaluation.ids import resolve_ids
from conceptmatch.io.downloads import UnreachableError
from conceptmatch.tuning.chapters.reproduce import literal
from conceptmatch.tuning.chapters.subject import Subject
from conceptmatch.tuning.study import plan, reporting, study

PAPER, SAMPLE = CORPORA["craft-2012"], CORPORA["sample"]
_INVENTED = (
    "This is the sample corpus: invented abstracts and ontologies, model-written and model-labelled. "
    "Its scores say nothing about real text."
)


def _subject(
    corpus: Corpus, name: str, documents: list[Document], title: str, stand_in: Path | None
) -> Subject:
    ontology = corpus.ontology(name, stand_in)
    stub = corpus.name == "craft-4" and name == "GO_MF" and not stand_in
    return Subject(
        name,
        ontology,
        resolve_ids(documents, ontology).documents,
        title,
        code=literal(str(stand_in or corpus.ontology_path(name))),
        stand_in=stand_in.name if stand_in else "",
        published=published.funk_2014(name) if corpus is PAPER else {},
        fixed={k: v for k, v in (corpus.selection(name, ontology) | {"root": corpus.root}).items() if v},
        warnings=["In craft-4, GO_MF is a stub of five concepts."] * stub,
    )


def _fall_back(error: UnreachableError) -> str:
    warning = (
        f"{PAPER.name} cannot be reached, so this run uses the embedded {SAMPLE.name} corpus instead. "
        f"{error} To get the real corpus, run again with access to raw.githubusercontent.com, or set "
        "CONCEPTMATCH_MIRROR to a folder or URL that mirrors it."
    )
    click.echo("\n".join(["!" * 100, f"WARNING: {warning}", "!" * 100]), err=True)
    return warning


@click.command("grid")
@options.ontology()
@options.corpus(None, help=f"By default {PAPER.name}, or {SAMPLE.name} if that cannot be reached.")
@tune.system
@options.split
@options.dictionary
@options.out("results")
@options.jobs
@tune.scheduler
def command(
    ontologies: list[str],
    corpus: str | None,
    system: str,
    splits: tuple[str, ...],
    dictionaries: tuple[str, ...],
    out: Path,
    jobs: int,
    scheduler: str | None,
) -> None:
    """Score the paper's grid, the default and the presets that fit, and write DIR/report.html."""
    source, splits = CORPORA[corpus or PAPER.name], tuple(dict.fromkeys(splits))
    stand_ins, warnings = options.stand_ins(dictionaries, ontologies), []
    try:
        first = {ontologies[0]: source.documents(ontologies[0], *splits)}
    except UnreachableError as error:
        if corpus:
            raise
        # A stand-in is a release of a real ontology, whose ids the sample's gold does not have.
        source, stand_ins, first = SAMPLE, {}, {}
        warnings.append(_fall_back(error) + " --dictionary is not used." * bool(dictionaries))
    warnings += [_INVENTED] * (source is SAMPLE)

    title = f"{source.name} ({' + '.join(splits)})" if splits else source.name
    with reporting(out, title, warnings) as report:
        for name in ontologies:
            click.echo(f"{name} on {title}", err=True)
            try:
                documents = first.pop(name, None) or source.documents(name, *splits)
                subject = _subject(source, name, documents, title, stand_ins.get(name))
            except UnreachableError as error:
                if len(ontologies) == 1:
                    raise
                report.warnings.append(f"{name} is left out. {error}")
                click.echo(f"Warning: {report.warnings[-1]}", err=True)
                continue
            plans = plan(system, None, None, subject.fixed)
            alpha = published.ALPHA if source.name.startswith("craft") else None
            study(
                subject,
                plans,
                report,
                alpha,
                own_options=False,
                jobs=jobs,
                scheduler=scheduler,
                progress=True,
            )
            del subject  # A large ontology would otherwise last while the next is read.
    if not len(report):
        raise ConceptMatchError("None of the ontologies could be fetched. Pass them with --dictionary.")
    click.echo(report)
