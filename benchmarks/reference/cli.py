"""Check `Annotator` against recorded runs of Apache UIMA ConceptMapper, hash for hash."""

import csv
import hashlib
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from benchmarks.corpora import CORPORA
from benchmarks.support import options
from conceptmatch import Annotator, Document, Ontology
from conceptmatch.documents import Span
from conceptmatch.io.files import open_text
from conceptmatch.runtime.progress import progress_bar
from conceptmatch.settings import AnnotatorSettings


def read_table(path: Path) -> list[dict[str, str]]:
    with open_text(path) as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def read_sentences(folder: Path) -> dict[str, list[Span]]:
    sentences = defaultdict(list)
    for row in read_table(folder / "craft-2012-sentences.tsv"):
        sentences[row["document"]].append((int(row["start"]), int(row["end"])))
    return sentences


def digest(
    recorded: dict[str, str], ontology: Ontology, documents: list[Document], sentences: dict[str, list[Span]]
) -> str:
    """Our hash for the settings of one recorded run."""
    settings: dict[str, Any] = {name: recorded[name] for name in AnnotatorSettings.grid()}
    selection = CORPORA["craft-2012"].selection(recorded["ontology"], ontology)
    annotator = Annotator(ontology, preset="conceptmapper", **settings, **selection)
    lines = [
        f"{document.id}\t{a.start}\t{a.end}\t{a.id}\n"
        for document in documents
        for a in annotator.annotate(document.text, sentences[document.id])
    ]
    return hashlib.sha256("".join(sorted(lines)).encode()).hexdigest()


@click.command("benchmarks.reference")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@options.ontology("all")
@options.dictionary
def command(folder: Path, ontologies: list[str], dictionaries: tuple[str, ...]) -> int:
    """Repeat each run of FOLDER/conceptmapper/runs.tsv, with FOLDER/craft-2012-sentences.tsv."""
    corpus, stand_ins = CORPORA["craft-2012"], options.stand_ins(dictionaries, ontologies)
    runs = [row for row in read_table(folder / "conceptmapper" / "runs.tsv") if row["ontology"] in ontologies]
    sentences, different = read_sentences(folder), 0
    for name, own in groupby(progress_bar(runs, unit="run"), lambda row: row["ontology"]):
        ontology, documents = corpus.ontology(name, stand_ins.get(name)), corpus.documents(name)
        for recorded in own:
            if digest(recorded, ontology, documents, sentences) != recorded["sha256"]:
                different += 1
                click.echo(f"Differs: {name} " + " ".join(recorded[key] for key in AnnotatorSettings.grid()))
    click.echo(f"{len(runs) - different} of {len(runs)} runs reproduced")
    return int(different > 0)
