"""The stored results: a sweep's two tables, and the manifest of a folder."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from conceptmatch.errors import ConceptMatchError
from conceptmatch.evaluation.scores import COUNTS
from conceptmatch.io.files import write_text
from conceptmatch.io.guard import Kind, check_replaceable
from conceptmatch.io.spreadsheets import as_text
from conceptmatch.io.tables import delimited_text
from conceptmatch.settings.parameters import spell
from conceptmatch.tuning.chapters.subject import Trial
from conceptmatch.version import __version__

FORMAT_VERSION = 1
MANIFEST = "results.json"
PAGE = "report.html"


def prepare(out: Path) -> Kind:
    """Make the folder, and refuse what the results cannot replace, before the work starts.

    Returns the kind of its files. Beside our manifest, those that are not known to be edited are ours.
    """
    if out.exists() and not out.is_dir():
        raise ConceptMatchError(f"{out} is a file. Name a folder for the results.")
    out.mkdir(parents=True, exist_ok=True)
    version, folders = None, set()
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        manifest = json.loads((out / MANIFEST).read_bytes())
        folders = {Path(sweep["scores"]).parts[0] for sweep in manifest.get("sweeps", ())}
        version = manifest["format_version"]
    if version not in (None, FORMAT_VERSION):
        raise ConceptMatchError(
            f"{out} holds results of format {version}, which is newer than this release. "
            "Upgrade conceptmatch, or choose another folder."
        )
    kind = Kind("part of a report", lambda path: version is not None)
    for path in out / MANIFEST, out / PAGE, *(file for name in folders for file in (out / name).rglob("*")):
        check_replaceable(path, kind)
    return kind


def _write_rows(path: Path, kind: Kind, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """For programs, so without the byte order mark that the report's tables have for spreadsheets."""
    with write_text(path, kind) as stream:
        stream.write(delimited_text(chain([header], rows), ","))


def write_results(trial: Trial, kind: Kind) -> dict[str, Any]:
    """Write the scores and the counts per document, and return their entry in the manifest."""
    results, subject = trial.results, trial.subject
    files = {"scores": f"{subject.folder}/{trial.system}.csv", "counts": trial.file("counts.csv")}
    documents = [as_text(id) for id in results.documents]
    _write_rows(
        trial.out / files["counts"],
        kind,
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
        kind,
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


def write_manifest(out: Path, corpus: str, sweeps: Sequence[dict[str, Any]], kind: Kind) -> None:
    manifest = {"format_version": FORMAT_VERSION, "made_by": __version__, "corpus": corpus, "sweeps": sweeps}
    with write_text(out / MANIFEST, kind) as stream:
        stream.write(json.dumps(manifest, indent=1, default=spell) + "\n")
