"""The table that `map` writes, which is also where a curator judges it."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from conceptmatch.curation.sheets import Correction, corrections_in, read_corrections
from conceptmatch.curation.wordings import wording
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.formats.ids import split_ids
from conceptmatch.grounding.sheet import Sheet, has_column, read_sheet
from conceptmatch.io.cells import as_string
from conceptmatch.io.files import ENCODING, StrPath
from conceptmatch.io.guard import Kind
from conceptmatch.io.spreadsheets import Row, heading
from conceptmatch.io.tables import write_rows
from conceptmatch.ontology import Ontology

# A curator corrects these in place, which no look at them shows.
MAPPINGS = Kind("table of mappings")
_OF_CANDIDATE = {
    "mapped_id": str,
    "mapped_name": str,
    "mapped_synonym": str,
    "mapped_score": float,
    "mapped_rank": int,
}
TEXT, _REJECTED = "mapped_text", "rejected_ids"
_ADDED = _OF_CANDIDATE | dict.fromkeys((TEXT, "verdict", "new_id", _REJECTED), str)


def _last(name: str, headings: Sequence[str]) -> tuple[int, int]:
    """A heading's highest number, as in `verdict_3`, and its place. Both are 0 if there is none."""
    matches = (re.fullmatch(rf"{name}(?:_(\d+))?", heading(written)) for written in headings)
    return max(((int(found[1] or 1), at) for at, found in enumerate(matches) if found), default=(0, 0))


def _places(sheet: Sheet) -> dict[str, int]:
    """Where the columns are that `map` added last. A curator may have moved or deleted some."""
    found = {name: _last(name, sheet.headings) for name in _ADDED}
    return {name: at for name, (number, at) in found.items() if number}


def write_mappings(
    path: Path,
    format: str,
    sheet: Sheet,
    column: str,
    found: Sequence[Sequence[tuple[Any, ...]]],
    verdicts: Sequence[dict[str, bool]],
) -> None:
    """A row for each candidate, and one for a string that has none.

    The `verdicts` on each string are written too, so that the table is all that the next round needs.
    """
    columns: dict[str, type] = {}
    for written, kind in zip(sheet.headings, sheet.typed(), strict=True):
        name, number = written, 1
        while name in columns or (number > 1 and name in sheet.headings):
            name = f"{written}_{(number := number + 1)}"
        columns[name] = kind
    for name, kind in _ADDED.items():
        number, _ = _last(name, list(columns))
        columns[f"{name}_{number + 1}" if number else name] = kind

    def rows() -> Iterator[list[Any]]:
        for row, text, candidates, said in zip(
            sheet.rows, sheet.strings(column), found, verdicts, strict=True
        ):
            rejected = "|".join(id for id, right in said.items() if id and not right) or None
            for rank, one in enumerate(candidates, 1):
                yield [*row, *one, rank, text, "accept" if said.get(one[0]) else None, None, rejected]
            if not candidates:
                verdict = "reject" if "" in said else None
                yield [*row, *[None] * len(_OF_CANDIDATE), text or None, verdict, None, rejected]

    write_rows(path, columns, rows(), format, MAPPINGS)


def before_mapping(sheet: Sheet, column: str | None) -> tuple[Sheet, str] | None:
    """If `map` wrote this table, from `column` if that is given: the table that it read, and the column."""
    if TEXT not in (places := _places(sheet)):
        return None
    own = [at for at in range(len(sheet.headings)) if at not in places.values()]

    def agreement(at: int) -> int:
        return sum(sheet.string(row, at) == sheet.string(row, places[TEXT]) for row in sheet.rows)

    source = sheet.place(column) if column else max(own, key=agreement, default=None)
    if source not in own or 2 * agreement(source) < len(sheet.rows):
        return None
    # A row stands once for each of its candidates, so it stood as often as any one rank does.
    seen: Counter[Any] = Counter()
    kept: dict[Any, int] = {}
    for line, row in zip(sheet.lines, sheet.rows, strict=True):
        cells = tuple(row[at] for at in own)
        rank = as_string(row[places["mapped_rank"]]) if "mapped_rank" in places else ""
        seen[cells, rank] += 1
        kept.setdefault((cells, seen[cells, rank]), line)
    rows = [list(cells) for cells, _ in kept]
    return Sheet([sheet.headings[at] for at in own], rows, list(kept.values())), sheet.headings[source]


def is_mapped(path: StrPath, encoding: str = ENCODING) -> bool:
    return has_column(Path(path), TEXT, encoding)


def _rows(path: StrPath, encoding: str) -> Iterator[Row]:
    sheet = read_sheet(Path(path), [TEXT], encoding)
    places = _places(sheet)
    for name in {"mapped_id", "verdict"} - places.keys():
        raise ConceptMatchError(f"{path} has lost its column {name}. Put it back.")
    for line, row in zip(sheet.lines, sheet.rows, strict=True):
        yield line, dict.fromkeys(_ADDED, "") | {name: sheet.string(row, at) for name, at in places.items()}


def _as_corrections(cells: dict[str, str]) -> Iterator[dict[str, str]]:
    """A label such as "short stature; obesity" may be given several concepts."""
    id, verdict = cells["mapped_id"], cells["verdict"]
    # The candidate itself may be among them, and then it is accepted and not replaced.
    ids = sorted(split_ids(cells["new_id"], bars=False), key=id.__ne__)
    new_id, *more = ids if len(ids) > 1 else [cells["new_id"]]
    if not id and ":" not in verdict:
        # To accept that there is no concept is to reject any.
        verdict = "reject" if verdict and not new_id and cells[TEXT] else ""
    yield {"text": cells[TEXT], "id": id, "verdict": verdict, "new_id": new_id}
    yield from ({"text": cells[TEXT], "id": other, "verdict": "accept"} for other in more)


def _check_agreement(decided: Iterable[Correction]) -> None:
    first: dict[tuple[str, str], Correction] = {}
    for one in decided:
        if (other := first.setdefault((wording(one.text), one.id), one)).keep != one.keep:
            raise ConceptMatchError(
                f"{other.where} and {one.where} disagree on whether {one.text!r} is {one.id}. A verdict "
                "holds for every row with that string, so make them agree, or empty one."
            )


def verdicts_in(
    path: StrPath, ontology: Ontology | None = None, encoding: str = ENCODING
) -> list[Correction]:
    """The decisions in a table that `map` wrote. `ontology` shows which ids were typed over."""
    rows = list(_rows(path, encoding))
    earlier = [
        (line, {"text": cells[TEXT], "id": id.strip(), "verdict": "reject"})
        for line, cells in rows
        for id in filter(str.strip, cells[_REJECTED].split("|"))
    ]
    decided = corrections_in(
        [(line, one) for line, cells in rows for one in _as_corrections(cells)], str(path)
    )
    _check_agreement(decided)
    typed = [
        str(line)
        for line, cells in (rows if ontology else ())
        if (id := cells["mapped_id"]) and not (cells["verdict"] or cells["new_id"])
        if ontology and (id not in ontology or ontology[id].name != cells["mapped_name"])
    ]
    if typed:
        warnings.warn(
            f"{path}: in {len(typed):,} row(s), such as row {typed[0]}, mapped_id is not the id of "
            "mapped_name. An id that you typed counts only with the verdict accept, or under new_id.",
            ConceptMatchWarning,
            stacklevel=2,
        )
    return corrections_in(earlier, str(path)) + decided


def read_verdicts(paths: StrPath | Sequence[StrPath], ontology: Ontology | None) -> list[Correction]:
    """The decisions on strings, from tables that `map` wrote and from any other tables of corrections."""
    decided: list[Correction] = []
    for path in [paths] if isinstance(paths, str | PathLike) else paths:
        decided += verdicts_in(path, ontology) if is_mapped(path) else read_corrections(path)
    if single := [one.where for one in decided if not one.everywhere]:
        warnings.warn(
            f"{len(single):,} correction(s), such as {single[0]}, are about one mention in a document, so "
            "they do not apply to a string. Give them the scope everywhere if they should.",
            ConceptMatchWarning,
            stacklevel=2,
        )
    return [one for one in decided if one.everywhere]
