"""A table of annotations, from wherever it lies, as columns of strings for some rows at a time."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import chain, islice
from operator import itemgetter
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from conceptmatch.annotations import ASSERTED, Annotations
from conceptmatch.batch.ledger import outdated
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.output.frames import is_polars
from conceptmatch.formats.sources import walk, warn_of
from conceptmatch.io import names
from conceptmatch.io.cells import Cells, as_string
from conceptmatch.io.files import decoded, lines_of, open_bytes, with_head
from conceptmatch.io.spreadsheets import Table, heading
from conceptmatch.io.tables import SUFFIXES

_ROWS = 2**13
_ALIASES = {"id": ("id", "concept_id"), "document": ("document", "document_id", "doc_id", "pmid")}
_REMEDIES = {
    "sentence": "Annotate with --columns sentence.",
    "section": "Annotate with --columns section.",
    "source": "Annotate with --independent.",
    "id": "Count a table that annotate wrote.",
    "document": "Name the column that tells documents apart, with --document-column.",
} | dict.fromkeys(ASSERTED, "Annotate with --assertions.")


class Chunk(NamedTuple):
    name: str
    """Of the file."""
    lines: Sequence[int]
    columns: Mapping[str, Sequence[str]]


class Wanted(NamedTuple):
    """Columns, by `heading`."""

    needed: Sequence[str]
    optional: Sequence[str]

    def places(self, headings: Iterable[Any], name: str) -> dict[str, int]:
        """Where each column stands that is there."""
        keys, found = [heading(str(one)) for one in headings], {}
        for column in (*self.needed, *self.optional):
            if present := [key for key in _ALIASES.get(column, (column,)) if key in keys]:
                found[column] = keys.index(present[0])
            elif column in self.needed:
                remedy = _REMEDIES.get(column, f"Annotate with --keep-column {column}.")
                raise ConceptMatchError(f"{name} has no column {column}, only {', '.join(keys)}. {remedy}")
        return found


def files_of(found: Iterable[Any]) -> list[Path]:
    """The files named, and the present results in the folders named, each once."""
    files: dict[Path, Path] = {}
    for path in map(Path, found):
        inside = [path]
        if path.is_dir():
            inside = [file for file in walk(path) if names.suffix(file) in SUFFIXES]
            reasons = outdated(path)
            warn_of(
                "outdated table(s)", [f"{f}, as {reasons[f]}" for f in inside if f in reasons], "Left out"
            )
            inside = [file for file in inside if file not in reasons]
            if not inside:
                raise ConceptMatchError(
                    f"{path} holds no table to count. Those end in {', '.join(SUFFIXES)}."
                )
        for file in inside:
            files.setdefault(file.resolve(), file)
    return list(files.values())


def chunks(found: Any, wanted: Wanted, encoding: str) -> Iterator[Chunk]:
    """`found` is as `count` takes it."""
    if is_polars(found):
        names = [found.columns[place] for place in wanted.places(found.columns, "The frame").values()]
        found = pd.DataFrame({name: found[name].to_list() for name in names}, dtype=object)
    if isinstance(found, pd.DataFrame):
        return _of_frame(found, wanted)
    if isinstance(found, str | PathLike | Annotations):
        found = [found]
    items = iter(found.items() if isinstance(found, Mapping) else found)
    first = list(islice(items, 1))
    if first and isinstance(first[0], str | PathLike):
        return chain.from_iterable(_of_file(path, wanted, encoding) for path in files_of(chain(first, items)))
    return _of_records(_records(chain(first, items)), wanted, "The results")


def _of_file(path: Path, wanted: Wanted, encoding: str) -> Iterator[Chunk]:
    piped = str(path) == "-"
    name = "Standard input" if piped else str(path)
    with nullcontext(sys.stdin.buffer) if piped else open_bytes(path) as opened:
        stream, head = with_head(opened)
        start = head.decode(encoding, "replace").lstrip()
        if start.startswith("{") or (not start and SUFFIXES.get(names.suffix(path)) == "jsonl"):
            with decoded(stream, name, encoding, None) as text:
                yield from _of_records(_objects(lines_of(text, name), name), wanted, name)
            return
        table = Table(stream, name, encoding, head)
        required = [_ALIASES["id"]]
        rows = table.cells(required if table.has(required) else ())
        yield from _of_rows(rows, wanted.places(table.headings, name), name)


def _of_rows(rows: Iterator[Cells | ConceptMatchError], places: dict[str, int], name: str) -> Iterator[Chunk]:
    pick = itemgetter(*places.values(), 0)
    while True:
        lines, picked = [], []
        for row in islice(rows, _ROWS):
            if isinstance(row, ConceptMatchError):
                raise row
            lines.append(row[0])
            picked += pick(row[1])
        if not lines:
            return
        yield Chunk(name, lines, {key: picked[k :: len(places) + 1] for k, key in enumerate(places)})


def _objects(lines: Iterable[str], name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise ConceptMatchError(
                    f"{name}, line {number}: not one JSON object. Write one on each line."
                )
            yield number, record


def _records(results: Iterable[Any]) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, result in enumerate(results, 1):
        document, found = (number, result) if isinstance(result, Annotations) else result
        own = {"document": document}
        if isinstance(document, Document):
            own = {**dict(document.fields), "document": document.id}
        for a in found:
            yield number, own | a.to_dict()


def _of_records(records: Iterator[tuple[int, dict[str, Any]]], wanted: Wanted, name: str) -> Iterator[Chunk]:
    while some := list(islice(records, _ROWS)):
        keys = list(dict.fromkeys(chain.from_iterable(record for _, record in some)))
        columns: dict[str, Sequence[str]] = {
            column: [as_string(record.get(keys[place])) for _, record in some]
            for column, place in wanted.places(keys, name).items()
        }
        yield Chunk(name, [line for line, _ in some], columns)


def _of_frame(frame: pd.DataFrame, wanted: Wanted) -> Iterator[Chunk]:
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    places = wanted.places(frame.columns, "The frame")
    for low in range(0, len(frame), _ROWS * 8):
        part, columns = frame.iloc[low : low + _ROWS * 8], dict[str, Sequence[str]]()
        for column, place in places.items():
            codes, values = pd.factorize(part.iloc[:, place])
            strings = [*map(as_string, values.tolist()), ""]
            columns[column] = [strings[code] for code in codes.tolist()]
        yield Chunk("The frame", range(low + 1, low + len(part) + 1), columns)
