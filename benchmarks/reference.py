"""Check `Annotator` against recorded runs of Apache UIMA ConceptMapper, hash for hash.

python -m benchmarks.reference FOLDER --dictionary NCBITaxon=FILE
"""

import csv
import hashlib
from collections import defaultdict
from pathlib import Path

from benchmarks.corpora import CORPORA
from conceptmatch import Annotator, Document, Ontology
from conceptmatch.documents import Span
from conceptmatch.files import open_text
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
    run: dict[str, str], ontology: Ontology, documents: list[Document], sentences: dict[str, list[Span]]
) -> str:
    """Our hash for the settings of one recorded run."""
    settings = {name: run[name] for name in AnnotatorSettings.grid()}
    selection = CORPORA["craft-2012"].selection(run["ontology"], ontology)
    annotator = Annotator(ontology, preset="conceptmapper", **settings, **selection)
    lines = [
        f"{document.id}\t{a.start}\t{a.end}\t{a.id}\n"
        for document in documents
        for a in annotator.annotate(document.text, sentences[document.id])
    ]
    return hashlib.sha256("".join(sorted(lines)).encode()).hexdigest()
