"""The stored results: a sweep's two tables, and the manifest of a folder."""

import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from conceptmatch.errors import ConceptMatchError
from conceptmatch.evaluation.scores import COUNTS
from conceptmatch.io.files import write_text
from conceptmatch.io.spreadsheets import as_text
from conceptmatch.settings.parameters import spell
from conceptmatch.tuning.chapters.subject import Trial
from conceptmatch.version import __version__

FORMAT_VERSION = 1
MANIFEST = "results.json"
PAGE = "report.html"


def prepare(out: Path) -> None:
    """Make the folder before the work starts, and refuse to mix our files with a later format's."""
    if out.exists() and not out.is_dir():
        raise ConceptMatchError(f"{out} is a file. Name a folder for the results.")
    out.mkdir(parents=True, exist_ok=True)
    if (out / MANIFEST).exists():
        try:
            version = json.loads((out / MANIFEST).read_bytes())["format_version"]
        except (ValueError, LookupError, TypeError):
            raise ConceptMatchError(
                f"{out / MANIFEST} is not ours, and would be replaced. Choose another folder."
            ) from None
        if version != FORMAT_VERSION:
            raise ConceptMatchError(
                f"{out} holds results of format {version}, which is newer than this release. "
                "Upgrade conceptmatch, or choose another folder."
            )


def _write_rows(path: Path, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """For programs, so without the byte order mark that the report's tables have for spreadsheets."""
    with write_text(path) as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)


def write_results(trial: Trial) -> dict[str, Any]:
    """Write the scores and the counts per document, and return their entry in the manifest."""
    results, subject = trial.results, trial.subject
    files = {"scores": f"{subject.folder}/{trial.system}.csv", "counts": trial.file("counts.csv")}
    documents = [as_text(id) for id in results.documents]
    _write_rows(
        trial.out / files["counts"],
        ("setting", "document", *COUNTS),
        (
            (row, id, *counts)
            for row, table in enumerate(results.counts)
            for id, counts in zip(documents, table.tolist(), strict=True)
        ),
    )
    frame = results.frame()
    _write_rows(
        trial.out / files["scores"],
        frame.columns,
        ([as_text(spell(cell)) for cell in row] for row in frame.itertuples(index=False)),
    )
    return {
        "ontology": subject.name,
        "stand_in": subject.stand_in or None,
        "system": trial.system,
        **files,
        "grid": results.grid,
        "fixed": {name: value for name, value in results.base.to_dict().items() if name not in results.grid},
    }


def write_manifest(out: Path, corpus: str, sweeps: Sequence[dict[str, Any]]) -> None:
    manifest = {"format_version": FORMAT_VERSION, "made_by": __version__, "corpus": corpus, "sweeps": sweeps}
    with write_text(out / MANIFEST) as stream:
        stream.write(json.dumps(manifest, indent=1, default=spell) + "\n")
