"""The table of a curator's decisions. A review sheet is one whose verdicts are still to be filled in."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.offsets import parse_number
from conceptmatch.formats.places import PLACE
from conceptmatch.io import names
from conceptmatch.io.files import StrPath
from conceptmatch.io.spreadsheets import Row, as_text, open_table, trimmed
from conceptmatch.io.tables import write_rows

FORMAT_VERSION = 1
COLUMNS = (
    "verdict", "scope", "text", "id", "name", "new_id", "document", "start", "end", "sentence", "decided",
    "place", "format_version",
)  # fmt: skip
_FORMATS = {".csv": "csv", ".xlsx": "xlsx", ".parquet": "parquet"}
_VERDICTS = {
    word: verdict
    for verdict, words in {
        "accept": "accept accepted a yes y ok correct right keep true",
        "reject": "reject rejected r no n wrong incorrect delete remove false",
        "change": "change changed",
        "add": "add added",
    }.items()
    for word in words.split()
}
_SCOPES = dict.fromkeys(("", "here", "mention", "this mention"), False) | dict.fromkeys(
    ("everywhere", "all", "always"), True
)
_VERDICT = re.compile(r"(.*?)(?:[\s,]+(everywhere|here))?\.?", re.IGNORECASE | re.DOTALL)


class Correction(NamedTuple):
    """That some words do, or do not, name a concept. A change is one of each."""

    keep: bool
    everywhere: bool
    text: str
    id: str
    """Empty to reject whatever the words match."""
    place: str = ""
    """As `Places` gives it. A row that was typed in has only the hash, from another row of its document."""
    start: int = -1
    """The offset in such a row, if it has one."""
    where: str = ""
    name: str = ""
    source: str = ""


class Sheet(NamedTuple):
    """All that a table holds, so that it can be written back."""

    headings: dict[str, str]
    rows: list[Row]


def read_sheet(path: StrPath) -> Sheet:
    if Path(path).is_file() and not Path(path).stat().st_size:
        return Sheet({}, [])
    with open_table(path) as table:
        rows = list(trimmed(table.rows(("verdict", "text", "id"))))
        for key in table.headings.keys() - COLUMNS:
            meant = get_close_matches(key, ("scope", "new_id"), 1, 0.8)
            if meant and meant[0] not in table.headings and key != "score":
                raise ConceptMatchError(f"{path}: there is no column {key!r}. Is it {meant[0]!r}?")
        return Sheet(table.headings, rows)


def write_sheet(path: Path, sheet: Sheet) -> None:
    """Write atomically. A table keeps its own columns, in their order."""
    headings = sheet.headings | {key: key for key in COLUMNS if key not in sheet.headings}
    if len(set(headings.values())) < len(headings):
        headings = {key: key for key in headings}
    format = _FORMATS.get(names.suffix(path), "tsv")
    cell = as_text if format == "tsv" else str  # The other writers guard against formulas themselves.
    rows = ([cell(cells.get(key, "")) for key in headings] for _, cells in sheet.rows)
    write_rows(path, dict.fromkeys(headings.values(), str), rows, format)


def read_corrections(paths: StrPath | Sequence[StrPath]) -> list[Correction]:
    """The decisions in one table or several, in order. A row without a verdict is none."""
    several = [paths] if isinstance(paths, str | PathLike) else paths
    return [one for path in several for one in corrections_in(read_sheet(path).rows, str(path))]


def corrections_in(rows: Sequence[Row], name: str) -> list[Correction]:
    digests: dict[str, set[str]] = {}
    for _, cells in rows:
        if cells.get("document") and PLACE.fullmatch(place := cells.get("place", "")):
            digests.setdefault(cells["document"], set()).add(place.partition(":")[0])
    found = []
    for line, cells in rows:
        where = f"{name}, row {line}"
        if parse_number(cells.get("format_version") or 1, f"{where}, format_version") > FORMAT_VERSION:
            raise ConceptMatchError(
                f"{name} has format {cells['format_version']}, newer than this release. Upgrade conceptmatch."
            )
        if cells["verdict"] or cells.get("new_id"):
            found += _decided(cells, digests, where)
    return found


def _decided(cells: dict[str, str], digests: dict[str, set[str]], where: str) -> list[Correction]:
    text, id, new_id = cells["text"], cells["id"], cells.get("new_id", "")
    said, reach = _VERDICT.fullmatch(cells["verdict"]).groups("")  # type: ignore[union-attr]
    verdict = _VERDICTS.get(said.lower() or "change")
    if verdict is None and not new_id and re.fullmatch(r"\w+:\S+", said):
        verdict, new_id = "change", said
    if verdict is None:
        raise ConceptMatchError(
            f"{where}: the verdict must be accept, reject, change, add or empty, not {cells['verdict']!r}."
        )
    scope = cells.get("scope", "").lower()
    if scope not in _SCOPES or (scope and reach and _SCOPES[scope] != _SCOPES[reach.lower()]):
        raise ConceptMatchError(f"{where}: the scope must be either here or everywhere, not {scope!r}.")
    everywhere = _SCOPES[scope or reach.lower()]
    if verdict == "add" and not id:
        id, new_id = new_id, ""
    if not text:
        raise ConceptMatchError(f"{where}: the text is empty.")
    if verdict == "change" and not new_id:
        raise ConceptMatchError(f"{where}: changing {text!r} needs the right concept under new_id.")
    if verdict in ("accept", "add") and not id:
        raise ConceptMatchError(f"{where}: to {verdict} {text!r}, give its concept under id.")
    if verdict in ("accept", "add") and new_id not in ("", id):
        raise ConceptMatchError(f"{where}: a new_id goes with the verdict change, not {verdict}.")
    place, start = cells.get("place", ""), -1
    if place and not PLACE.fullmatch(place):
        raise ConceptMatchError(f"{where}: the place {place!r} is not as it was written. Empty that cell.")
    # A row that was copied or given other words still has the old place.
    if place and _size(place) != len(
        "".join(text.replace(" ... ", "", "+" in place).replace("\ufeff", "").split())
    ):
        raise ConceptMatchError(f"{where}: {text!r} is not the text of that place. Empty the cell place.")
    if not place and not everywhere:
        if len(own := digests.get(cells.get("document", ""), set())) != 1:
            raise ConceptMatchError(
                f"{where}: which mention of {text!r} is meant? Name a document that another row has, or set "
                "the scope to everywhere. To get a sheet of mentions, run annotate with --review."
            )
        [place], start = own, parse_number(cells["start"], where) if cells.get("start") else -1
    first = Correction(verdict in ("accept", "add"), everywhere, text, id, place, start, where)
    return [first, first._replace(keep=True, id=new_id)] if new_id else [first]


def _size(place: str) -> int:
    edges = list(map(int, re.findall("[0-9]+", place.partition(":")[2])))
    return sum(edges[1::2]) - sum(edges[::2])
