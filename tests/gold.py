"""The sample corpus as the files that a user would have."""

import shutil

from benchmarks.corpora import CORPORA
from conceptmatch.documents import covered_text

SAMPLE = CORPORA["sample"]


def write_brat(folder, documents):
    folder.mkdir(parents=True, exist_ok=True)
    for document in documents:
        lines = [
            f"T{n}\t{id} {';'.join(f'{start} {end}' for start, end in spans)}\t"
            f"{covered_text(document.text, spans).replace(' ... ', ' ')}\n"
            for n, (id, spans) in enumerate(document.mentions, 1)
        ]
        (folder / f"{document.id}.txt").write_text(document.text, encoding="utf-8")
        (folder / f"{document.id}.ann").write_text("".join(lines), encoding="utf-8")
    return folder


def lay_out(folder):
    """Put the sample's cell types in a folder, as `cl.obo` and `gold/`."""
    shutil.copy(SAMPLE.ontology_path("CL"), folder / "cl.obo")
    write_brat(folder / "gold", SAMPLE.documents("CL"))
