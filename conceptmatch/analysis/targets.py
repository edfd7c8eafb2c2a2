"""What each concept of a table counts towards: itself, all its ancestors, or those in a slim."""

import re
import warnings
from collections.abc import Iterable, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.io.files import open_bytes, with_head
from conceptmatch.io.spreadsheets import Table, is_binary
from conceptmatch.kernels.compiled import offsets_of
from conceptmatch.ontology import Ontology


class Targets(NamedTuple):
    """The concepts that are counted, in order of id."""

    ids: list[str]
    names: list[str]
    of: Any
    """A sparse matrix, with a row for each concept of the table and a 1 for each of its targets."""


def _matrix(rows: Sequence[Iterable[str]], ids: Sequence[str]) -> Any:
    number = {id: k for k, id in enumerate(ids)}
    listed = [[number[id] for id in row if id in number] for row in rows]
    columns = np.fromiter(chain.from_iterable(listed), np.int32)
    offsets = offsets_of(np.array([len(row) for row in listed], np.int64)).astype(np.int32)
    return sparse.csr_array((np.ones(len(columns), np.int32), columns, offsets), (len(rows), len(ids)))


def _warn_unknown(ids: Sequence[str], what: str, fate: str) -> None:
    if ids:
        shown = ", ".join(ids[:3]) + ", ..." * (len(ids) > 3)
        message = f"The ontology lacks {len(ids):,} id(s) of {what} ({shown}). {fate}."
        warnings.warn(message, ConceptMatchWarning, stacklevel=2)


def targets_of(
    ids: Sequence[str], names: Sequence[str], ontology: Ontology | None, roll_up: bool, slim: set[str] | None
) -> Targets:
    """Ids are brought to the ontology's primary ones. One that it lacks counts towards itself alone."""
    named = dict(zip(ids, names, strict=True))
    rows: list[Iterable[str]] = [(id,) for id in ids]
    if ontology is not None:
        primary = [ontology.resolve(id) for id in ids]
        lacking = [id for id, found in zip(ids, primary, strict=True) if found is None]
        _warn_unknown(
            lacking, "the table", "They are counted as they stand" if slim is None else "They are in no slim"
        )
        own = [found or id for id, found in zip(ids, primary, strict=True)]
        rows = [tuple(ontology.ancestors(id)) if roll_up or slim is not None else (id,) for id in own]
    reached = set(chain.from_iterable(rows))
    counted = sorted(reached if slim is None else reached & slim)
    titles = [
        ontology[id].name if ontology is not None and id in ontology else named.get(id, "") for id in counted
    ]
    return Targets(counted, titles, _matrix(rows, counted))


def lineage(targets: Targets, ontology: Ontology) -> Any:
    """A sparse matrix that is not 0 for two targets of which one lies above the other."""
    above = _matrix([tuple(ontology.ancestors(id)) for id in targets.ids], targets.ids)
    return (above + above.T).tocsr()


def _listed(path: Path, ontology: Ontology, encoding: str) -> list[str]:
    """The ids of a smaller ontology, or of the column of a table or list that has most of this one's."""
    with open_bytes(path) as opened:
        stream, head = with_head(opened)
        if not is_binary(head) and re.search(rb"(?im)\A\W*[<{]|^\[term\]|^format-version|^@prefix", head):
            return [
                concept.id for concept in Ontology(path, encoding=encoding).concepts if not concept.obsolete
            ]
        table = Table(stream, str(path), encoding, head)
        width, rows = max(map(len, table.top()), default=1), []
        for row in table.cells(header=[f"column {k}" for k in range(width + 20)]):
            if isinstance(row, ConceptMatchError):
                raise row
            rows.append([next(iter(cell.split()), "") for cell in row[1][:width]])
    columns = [
        [cell for cell in column if cell and cell[0] not in "#!"] for column in zip(*rows, strict=True)
    ]
    best = max(columns, key=lambda column: sum(ontology.resolve(id) is not None for id in column), default=[])
    # What stands above the first id is a heading.
    return best[next((k for k, id in enumerate(best) if ":" in id or ontology.resolve(id)), 0) :]


def slim_of(given: Any, ontology: Ontology, encoding: str) -> set[str]:
    """`given` is a file, an id, the name of one of the ontology's subsets, or several of these."""
    ids: list[str] = []
    subsets = ontology.subsets
    for one in [given] if isinstance(given, str | PathLike) else given:
        if isinstance(one, PathLike) or Path(one).is_file():
            ids += _listed(Path(one), ontology, encoding)
            continue
        for part in one.replace(",", " ").split():
            if part not in subsets and ontology.resolve(part) is None:
                choices = f" Its subsets are {', '.join(sorted(subsets))}." * bool(subsets)
                raise ConceptMatchError(
                    f"The slim {part!r} is no file, and no id or subset of the ontology.{choices}"
                )
            ids += subsets.get(part, [part])
    primary = {id: ontology.resolve(id) for id in ids}
    if not any(primary.values()):
        raise ConceptMatchError("The slim has no id of the ontology. List one id on each line.")
    _warn_unknown([id for id, found in primary.items() if not found], "the slim", "They get no count")
    return {id for id in primary.values() if id}
