"""The rows that count, as a few numbers each, so that ten million fit in memory in whatever order."""

import mmap
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from tempfile import TemporaryFile, gettempdir
from typing import NamedTuple

import numpy as np
import pandas as pd

from conceptmatch.analysis.chunks import Chunk
from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.spreadsheets import from_text
from conceptmatch.io.temporary import naming
from conceptmatch.kernels.strings import Array, Strings

REPEATED = "repeated"
_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True)
_TRUTH |= dict.fromkeys(("false", "f", "no", "n", "0", "0.0", ""), False)
# So many rows are numbered at a time, which spares whole copies of a column.
_AT_ONCE = 2**18
# Any large odd number makes one hash of two.
_MIX = np.int64(0x1E3779B97F4A7C15)


class Mentions(NamedTuple):
    """Rows in order of group, unit, document and place. A unit is a document or a sentence of one group."""

    wordings: Array
    """Per row. A wording is a concept with the words that it was found in."""
    documents: Array
    starts: Array
    ends: Array
    """Per row; -1 where the table has no offsets."""
    sentences: Array
    """Per row, its place in `sentence_texts`. Empty if the table has no sentences."""
    bounds: Array
    """Per unit, its first row; and the end."""
    groups: Array
    """Per unit."""
    concepts: Array
    words: list[str]
    """Per wording."""
    ids: list[str]
    names: list[str]
    """Per concept, as the table has them."""
    sentence_texts: Strings
    values: list[Strings]
    places: Array
    """Per group, its row in the `values` of each column to count by."""


class Tables(NamedTuple):
    """What was seen in reading."""

    rows: int
    left_out: dict[str, int]
    """The rows left out, each under the first reason that it has."""
    columns: set[str]
    unasserted: dict[str, int]
    """For each table, the rows that do not say whether they are negated."""
    shared_ids: int
    """How many documents are in more than one table."""


class _Distinct(NamedTuple):
    """A column as each cell's place among the distinct ones, and those as they were meant."""

    codes: Array
    values: list[str]

    @classmethod
    def of(cls, cells: Sequence[str]) -> "_Distinct":
        codes, values = pd.factorize(np.array(cells, object))
        return cls(codes, [from_text(value.strip()) for value in values.tolist()])

    def hashes(self) -> Array:
        return np.asarray(np.fromiter(map(hash, self.values), np.int64, len(self.values))[self.codes])

    def line_of(self, value: str, chunk: Chunk) -> str:
        return f"{chunk.name}, line {chunk.lines[int(np.argmax(self.codes == self.values.index(value)))]}"


def _numbered(hashes: Array) -> tuple[Array, Array]:
    """A number for each hash, in order of first appearance, and the row where each first appears."""
    distinct = np.sort(hashes)
    distinct = distinct[_changes([distinct])]
    numbers, firsts = np.empty(len(hashes), np.int32), np.full(len(distinct), len(hashes))
    pieces = [slice(low, low + _AT_ONCE) for low in range(0, len(hashes), _AT_ONCE)]
    for piece in pieces:
        numbers[piece] = np.searchsorted(distinct, hashes[piece])
        np.minimum.at(firsts, numbers[piece], piece.start + np.arange(len(numbers[piece])))
    ranks = np.argsort(np.argsort(firsts))
    for piece in pieces:
        numbers[piece] = ranks[numbers[piece]]
    return numbers, np.sort(firsts)


class _Values:
    """The values of a column. They wait in a temporary file, since there may be millions."""

    def __init__(self) -> None:
        self._file, self._ends = TemporaryFile(), array("q", [0])  # noqa: SIM115

    def add(self, values: Sequence[str]) -> int:
        """Return the number of the first."""
        first, strings = len(self._ends) - 1, Strings.of(values)
        self._ends.frombytes((self._ends[-1] + strings.offsets[1:]).tobytes())
        with naming(gettempdir()):
            self._file.write(strings.pool[: strings.offsets[-1]].data)
        return first

    def strings(self) -> Strings:
        with naming(gettempdir()), self._file as file:
            file.write(b"\n")  # An empty file cannot be mapped.
            file.flush()
            pool = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return Strings(np.frombuffer(pool, np.uint8), np.frombuffer(self._ends, np.int64))


def _truth(chunk: Chunk, name: str, column: _Distinct) -> Array:
    for value in column.values:
        if value.lower() not in _TRUTH:
            raise ConceptMatchError(
                f"{column.line_of(value, chunk)}: {name} is {value!r}. Write true or false."
            )
    return np.asarray(np.array([_TRUTH[value.lower()] for value in column.values], bool)[column.codes])


def _offsets(cells: Sequence[str]) -> Array:
    """-1 for a cell that holds none, as where `start` is a date."""
    with suppress(ValueError, OverflowError):
        return np.fromiter(map(int, cells), np.int32, len(cells))
    numbers = pd.to_numeric(pd.Series(cells, dtype=object), errors="coerce").to_numpy(float)
    return np.where(abs(numbers) < 2**31, numbers, -1).astype(np.int32)


def _without_empty_documents(chunk: Chunk) -> Chunk:
    """A row with neither an id nor offsets stands for a document without mentions."""
    ids, starts = chunk.columns["id"], chunk.columns.get("start")
    if starts is None or "" not in ids:
        return chunk
    rows = [row for row in range(len(ids)) if ids[row] or starts[row]]
    columns = {key: [cells[row] for row in rows] for key, cells in chunk.columns.items()}
    return chunk._replace(lines=[chunk.lines[row] for row in rows], columns=columns)


class _Gatherer:
    def __init__(self, unit: Sequence[str], by: Sequence[str], leave_out: Sequence[str]) -> None:
        self.unit, self.by, self.leave_out = unit, by, leave_out
        self.rows, self.left_out, self.unasserted = 0, Counter[str](), Counter[str]()
        self.columns: set[str] = set()
        self.names: dict[str, str] = {}
        self.wordings: dict[tuple[str, str], int] = {}
        # Per row that counts. A group's place is among those of all chunks, which may repeat each other's.
        self.kept = {name: array("i") for name in ("wordings", "starts", "ends", "sentences", "places")}
        self.kept |= {name: array("q") for name in ("units", "documents")}
        self.groups, self.values, self.sentences = array("q"), [_Values() for _ in by], _Values()
        self.tables: dict[str, int] = {}
        """The row at which each starts."""

    def add(self, chunk: Chunk) -> None:
        size = len((chunk := _without_empty_documents(chunk)).lines)
        blank = _Distinct(np.zeros(size, np.int64), [""])
        unread = {"name", "start", "end"} - {*self.unit, *self.by}
        columns = {key: _Distinct.of(cells) for key, cells in chunk.columns.items() if key not in unread}
        for key in "id", self.unit[0]:
            if "" in columns[key].values:
                where = columns[key].line_of("", chunk)
                raise ConceptMatchError(f"{where}: the {key} is empty. Fill it in, or delete the row.")
        self.rows += size
        self.columns.update(chunk.columns)
        self.tables.setdefault(chunk.name, len(self.kept["wordings"]))
        kept = np.ones(size, bool)
        for kind in (kind for kind in self.leave_out if kind in columns):
            rows = _truth(chunk, kind, columns[kind])
            self.left_out[kind] += int((kept & rows).sum())
            kept &= ~rows
        negated = columns.get("negated", blank)
        self.unasserted[chunk.name] += int(
            np.array([not v for v in negated.values])[negated.codes[kept]].sum()
        )

        numbers = {
            "wordings": self._wordings(chunk, columns["id"], columns.get("text", blank)),
            "units": _joined([columns[key] for key in self.unit]),
            "starts": _offsets(chunk.columns["start"]) if "start" in chunk.columns else np.full(size, -1),
            "ends": _offsets(chunk.columns["end"]) if "end" in chunk.columns else np.full(size, -1),
        }
        if self.unit != ["document"]:
            numbers["documents"] = columns.get("document", columns[self.unit[0]]).hashes()
        if "sentence" in self.columns:
            # Where only later tables have sentences, the earlier rows get the empty one.
            if missing := len(self.kept["wordings"]) - len(self.kept["sentences"]):
                self.kept["sentences"].extend([self.sentences.add([""])] * missing)
            codes, values = columns.get("sentence", blank)
            numbers["sentences"] = self.sentences.add(values) + codes
        for name, column in numbers.items():
            self.kept[name].frombytes(column[kept].astype(self.kept[name].typecode).tobytes())
        if self.by:
            self._add_groups([columns[key] for key in self.by], np.flatnonzero(kept))

    def _wordings(self, chunk: Chunk, ids: _Distinct, texts: _Distinct) -> Array:
        names, numbers = chunk.columns.get("name"), []
        _, firsts, codes = np.unique(ids.codes << 32 | texts.codes, return_index=True, return_inverse=True)
        for row, id, text in zip(
            *(c.tolist() for c in (firsts, ids.codes[firsts], texts.codes[firsts])), strict=True
        ):
            if ids.values[id] not in self.names:
                self.names[ids.values[id]] = from_text(names[row].strip()) if names else ""
            wording = ids.values[id], " ".join(texts.values[text].split())
            numbers.append(self.wordings.setdefault(wording, len(self.wordings)))
        return np.asarray(np.array(numbers)[codes])

    def _add_groups(self, columns: list[_Distinct], rows: Array) -> None:
        groups = _joined(columns)
        places, firsts = _numbered(groups[rows])
        self.kept["places"].frombytes((places + np.int32(len(self.groups))).tobytes())
        self.groups.frombytes(groups[rows[firsts]].tobytes())
        for (codes, strings), values in zip(columns, self.values, strict=True):
            values.add([strings[code] for code in codes[rows[firsts]].tolist()])

    def finish(self) -> tuple[Mentions, Tables]:
        """Each array is let go as soon as it has served."""
        rows = {name: np.frombuffer(column, column.typecode) for name, column in self.kept.items()}
        self.kept.clear()
        rows["units"] = _numbered(rows["units"])[0]
        rows["documents"] = _numbered(rows["documents"])[0] if rows["documents"].size else rows["units"]
        shared_ids = _in_several(np.split(rows["documents"], list(self.tables.values())[1:]))
        numbers, places = _numbered(np.frombuffer(self.groups, np.int64))
        del self.groups
        rows["groups"] = numbers[rows["places"]] if self.by else np.zeros(len(rows["units"]), np.int8)
        del rows["places"]
        concept_of = {id: number for number, id in enumerate(self.names)}
        concepts = np.array([concept_of[id] for id, _ in self.wordings], np.int32)

        rows["concepts"] = concepts.astype(np.min_scalar_type(len(concept_of)))[rows["wordings"]]
        keys = "groups", "units", "documents", "starts", "ends", "concepts"
        order = np.lexsort([rows[key] for key in reversed(keys)]).astype(np.int32)
        # Two sources, two tables or two copies of a document may give one mention twice.
        new = (rows["starts"] < 0)[order] | _changes(rows[key][order] for key in keys)
        self.left_out[REPEATED] = int((~new).sum())
        order = order[new]
        del rows["concepts"]
        for name in rows:
            rows[name] = rows[name][order if rows[name].size else slice(0)]
        del order
        firsts = np.flatnonzero(_changes([rows["groups"], rows.pop("units")]))
        mentions = Mentions(
            bounds=np.append(firsts, len(rows["wordings"])),
            groups=rows.pop("groups")[firsts].astype(np.int32),
            **rows,
            concepts=concepts,
            words=[words for _, words in self.wordings],
            ids=list(self.names),
            names=list(self.names.values()),
            sentence_texts=self.sentences.strings(),
            values=[values.strings() for values in self.values],
            places=places,
        )
        return mentions, Tables(
            self.rows, dict(+self.left_out), self.columns, dict(+self.unasserted), shared_ids
        )


def _joined(columns: Sequence[_Distinct]) -> Array:
    hashes = columns[0].hashes()
    for column in columns[1:]:
        hashes = hashes * _MIX + column.hashes()
    return hashes


def _changes(columns: Iterable[Array]) -> Array:
    """Whether each row differs from the one before, in any of the columns."""
    changed: Array = np.zeros(1, bool)
    for column in columns:
        changed = changed | np.append(np.ones(len(column[:1]), bool), column[1:] != column[:-1])
    return changed


def _in_several(tables: list[Array]) -> int:
    if len(tables) < 2:
        return 0
    return int((np.bincount(np.concatenate([np.unique(documents) for documents in tables])) > 1).sum())


def gather(
    chunks: Iterable[Chunk], unit: Sequence[str], by: Sequence[str], leave_out: Sequence[str]
) -> tuple[Mentions, Tables]:
    """`unit` are the columns that tell documents, or sentences, apart. They are known by a 64-bit hash."""
    gatherer = _Gatherer(unit, by, leave_out)
    for chunk in chunks:
        gatherer.add(chunk)
    return gatherer.finish()
