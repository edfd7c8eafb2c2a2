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
        documents,
        title,
        code=literal(str(stand_in or corpus.ontology_path(name))),
        stand_in=stand_in.name if stand_in else "",
        published=published.funk_2014(name) if corpus is PAPER else {},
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
@click.option(
    "--corpus",
    "corpus_name",
    type=click.Choice(list(CORPORA), case_sensitive=False),
    help=f"By default {PAPER.name}, or {SAMPLE.name} if that cannot be reached.",
)
@tune.system
@click.option(
    "--split",
    "splits",
    type=click.Choice(["train", "dev", "test"], case_sensitive=False),
    multiple=True,
    help="The articles to use; on craft-4, train and dev by default. Repeatable.",
)
@options.dictionary
@options.out("results")
@options.jobs
@tune.scheduler
def command(
    ontologies: list[str],
    corpus_name: str | None,
    system: str,
    splits: tuple[str, ...],
    dictionaries: tuple[str, ...],
    out: Path,
    jobs: int,
    scheduler: str | None,
) -> None:
    """Score every setting of the paper's grid, and write DIR/report.html."""
    corpus, splits = CORPORA[corpus_name or PAPER.name], tuple(dict.fromkeys(splits))
    stand_ins, warnings = options.stand_ins(dictionaries, ontologies), []
    try:
        first = {ontologies[0]: corpus.documents(ontologies[0], *splits)}
    except UnreachableError as error:
        if corpus_name:
            raise
        # A stand-in is a release of a real ontology, whose ids the sample's gold does not have.
        corpus, stand_ins, first = SAMPLE, {}, {}
        warnings.append(_fall_back(error) + " --dictionary is not used." * bool(dictionaries))
    warnings += [_INVENTED] * (corpus is SAMPLE)

    title = f"{corpus.name} ({' + '.join(splits)})" if splits else corpus.name
    with reporting(out, title, warnings) as report:
        for name in ontologies:
            click.echo(f"{name} on {title}", err=True)
            try:
                documents = first.pop(name, None) or corpus.documents(name, *splits)
                subject = _subject(corpus, name, documents, title, stand_ins.get(name))
            except UnreachableError as error:
                if len(ontologies) == 1:
                    raise
                report.warnings.append(f"{name} is left out. {error}")
                click.echo(f"Warning: {report.warnings[-1]}", err=True)
                continue
            plans = plan(system, None, None, corpus.selection(name, subject.ontology))
            alpha = None if corpus is SAMPLE else published.ALPHA
            study(subject, plans, report, alpha, jobs=jobs, scheduler=scheduler, progress=True)
            del subject  # A large ontology would otherwise last while the next is read.
    if not len(report):
        raise ConceptMatchError("None of the ontologies could be fetched. Pass them with --dictionary.")
    click.echo(report)
