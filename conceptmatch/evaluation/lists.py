"""Gold with no offsets: a table of the ids that each patient or document has.

Each id becomes a `Mention` with no spans.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from conceptmatch.documents import Document, Mention
from conceptmatch.errors import ConceptMatchError
from conceptmatch.evaluation.checks import warn
from conceptmatch.formats import rows
from conceptmatch.formats.ids import split_ids
from conceptmatch.formats.inputs import Options, affirms, joined
from conceptmatch.formats.reading import read_documents
from conceptmatch.formats.sources import document_files, holds_annotations, walk
from conceptmatch.io import names
from conceptmatch.io.files import StrPath
from conceptmatch.io.spreadsheets import Table, open_table, read_table

_TABLES = (".csv", ".tsv", ".tab", ".xlsx", ".parquet")
# The headings of each column, by preference.
_PATIENTS = (
    "patient",
    "patient_id",
    "mrn",
    "subject",
    "subject_id",
    "individual",
    "individual_id",
    "case",
    "case_id",
)
_OWNERS = (*rows.HEADINGS["document"], *_PATIENTS)
_IDS = (
    "ids",
    "hpo",
    "hpo_ids",
    "hpo_terms",
    "concept_ids",
    "codes",
    "phenotypes",
    "findings",
    *rows.HEADINGS["id"],
)
_CURIE = re.compile(r"\b[A-Za-z]+[:_][A-Za-z]?[0-9][\w.]*\b")


class Lists(NamedTuple):
    documents: list[Document]
    owner: str
    """The heading of the column that says whose list it is."""


def is_listed(documents: Iterable[Document]) -> bool:
    """Whether gold has no offsets."""
    return any(not mention.spans for document in documents for mention in document.mentions)


def _columns(table: Table, owners: Sequence[str]) -> tuple[str, str] | None:
    """Whose each row is, and its ids. Beside a column of ids with a name of its own, `id` may say whose."""
    return next(
        (
            (owner, ids)
            for owner in owners
            if table.has([owner])
            for ids in _IDS
            if ids != owner and table.has([owner, ids])
        ),
        None,
    )


def _is_table(path: Path) -> bool:
    return path.is_file() and names.suffix(path) in _TABLES


def _list_columns(path: Path, encoding: str) -> tuple[str, str] | None:
    if not _is_table(path):
        return None
    with open_table(path, encoding) as table:
        if table.has([rows.HEADINGS["start"]]) or table.has([rows.HEADINGS["spans"]]):
            return None
        found = _columns(table, (*_OWNERS, "id"))
        # Notes have ids of their own, and perhaps a patient.
        return None if found and found[1] == "id" and table.has(["text"]) else found


def _ids(cell: str) -> Sequence[str]:
    """Ids may have their names beside them, as in "Seizure (HP:0001250); Fever (HP:0001945)"."""
    return (_CURIE.findall(cell) if re.search(r"[\s\[]", cell) else ()) or split_ids(cell)


def _read(
    path: Path, columns: tuple[str, str], encoding: str, found: dict[str, dict[str, None]]
) -> dict[str, str]:
    """Add each owner's affirmed ids, and return the texts that the table has."""
    texts: dict[str, str] = {}
    for line, row in read_table(path, columns, encoding):
        if not (owner := row[columns[0]]):
            raise ConceptMatchError(f"{path}, line {line} has no {columns[0]}. Fill it in on every row.")
        own = found.setdefault(owner, {})
        if affirms(row):
            own |= dict.fromkeys(_ids(row[columns[1]]))
        if row.get("text"):
            texts.setdefault(owner, row["text"])
    return texts


def _documents(found: dict[str, dict[str, None]], texts: dict[str, str]) -> list[Document]:
    return [
        Document(owner, texts.get(owner, ""), tuple(Mention(id, ()) for id in ids))
        for owner, ids in found.items()
    ]


def _notes(path: Path, owner: str, encoding: str) -> Iterator[tuple[str, str]]:
    """Each text of a file, and whose it is: by the lists' own column, or else by its id."""
    keep = []
    if _is_table(path):
        with open_table(path, encoding) as table:
            keep = [owner] * table.has([owner])
    for note in read_documents(path, encoding=encoding, keep_column=keep):
        yield note.fields[0][1].strip() if keep else note.id, note.text


def read_lists(paths: Sequence[StrPath], encoding: str) -> Lists | None:
    """The lists in these files and folders, with the texts of the other files there; or else None."""
    given = list(map(Path, paths))
    files = [file for path in given for file in (walk(path) if path.is_dir() else [path])]
    options = Options(encoding=encoding)
    tables = {file: columns for file in files if (columns := _list_columns(file, encoding))}
    # Beside annotations that have offsets, a table of ids is about them, and no gold of its own.
    if not tables or any(holds_annotations(file, options) for file in files if file not in tables):
        return None
    found: dict[str, dict[str, None]] = {}
    texts: dict[str, str] = {}
    for file, columns in tables.items():
        texts |= _read(file, columns, encoding, found)
    if not any(found.values()):
        raise ConceptMatchError(f"{next(iter(tables))} lists no ids.")
    owner = next(iter(tables.values()))[0]
    notes: dict[str, list[tuple[str, str]]] = {}
    for path in given:
        for file in document_files(path, options):
            for whose, text in () if file in tables else _notes(file, owner, encoding):
                notes.setdefault(whose, []).append(("text", text))
    warn("These have texts but no row in the gold, and are not scored", notes.keys() - found.keys())
    texts |= {whose: joined(whose, parts).text for whose, parts in notes.items()}
    return Lists(_documents(found, texts), owner)


def read_found(path: StrPath, owner: str, encoding: str) -> list[Document] | None:
    """The affirmed ids of a table of predictions, with or without offsets. None if this is no table."""
    if not _is_table(Path(path)):
        return None
    with open_table(path, encoding) as table:
        columns = _columns(table, (owner, *_OWNERS, "id") if owner != "id" else (*_OWNERS, "id"))
    if columns is None:
        return None
    found: dict[str, dict[str, None]] = {}
    _read(Path(path), columns, encoding, found)
    return _documents(found, {})
