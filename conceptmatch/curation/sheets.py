"""Reading the table of a curator's decisions. A review sheet or an audit is one with verdicts to fill in."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from conceptmatch.annotations import ASSERTED
from conceptmatch.curation.places import PLACE
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.offsets import parse_number
from conceptmatch.io.files import StrPath
from conceptmatch.io.spreadsheets import Row, heading, open_table, trimmed

FORMAT_VERSION = 2
COLUMNS = (
    "verdict", "scope", "text", "id", "name", "new_id", "new_text", "new_status", "document", "start", "end",
    "sentence", "decided", "place", "format_version",
)  # fmt: skip
REQUIRED = "verdict", "text", "id"
AFFIRMED = "affirmed"
_CHANGES = "new_id", "new_text", "new_status"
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
_SCOPES = {
    **dict.fromkeys(("here", "mention", "this mention"), "here"),
    **dict.fromkeys(("everywhere", "all", "always"), "everywhere"),
    "matches": "matches",
}
_VERDICT = re.compile(r"(.*?)(?:[\s,]+(everywhere|here|matches))?\.?", re.IGNORECASE | re.DOTALL)


class Correction(NamedTuple):
    """One row: that some words name a concept, or do not, or that other words or another concept are right.

    An index stores these fields in this order, so a new one goes last, with a default.
    """

    keep: bool
    """Whether the mention stands as it is. One that is changed does not."""
    everywhere: bool
    text: str
    id: str
    """Empty for whatever the words match."""
    place: str = ""
    """As `Places` gives it. A row that was typed in has only the hash, from another row of its document."""
    start: int = -1
    """The offset in such a row, if it has one."""
    where: str = ""
    name: str = ""
    """Of the concept that results, as is `source`."""
    source: str = ""
    new_id: str = ""
    new_text: str = ""
    status: str = ""
    """`AFFIRMED`, or the kinds of assertion that hold, with spaces between. Empty to leave it as detected."""
    matches_only: bool = False
    """Whether it holds only where a system finds those words."""
    decided: str = ""
    """When the page wrote it."""

    @property
    def changes(self) -> bool:
        return bool(self.new_id or self.new_text)

    @property
    def adds(self) -> bool:
        """Whether it holds even where a system finds nothing."""
        return (self.keep or self.changes) and not (self.matches_only or (self.everywhere and self.new_text))

    @property
    def outcome(self) -> "Correction":
        """For a change, the acceptance of what it leads to."""
        if not self.changes:
            return self
        text, id = self.new_text or self.text, self.new_id or self.id
        return self._replace(keep=True, text=text, id=id, new_id="", new_text="")


def read_sheet(path: StrPath) -> list[Row]:
    """Each row's number and its cells. An empty file has none."""
    if Path(path).is_file() and not Path(path).stat().st_size:
        return []
    with open_table(path) as table:
        rows = list(trimmed(table.rows(REQUIRED)))
        for key in table.headings.keys() - {*COLUMNS, "score"}:
            meant = get_close_matches(key, ("scope", *_CHANGES), 1, 0.8)
            if meant and meant[0] not in table.headings:
                raise ConceptMatchError(f"{path}: there is no column {key!r}. Is it {meant[0]!r}?")
        return rows


def read_corrections(paths: StrPath | Sequence[StrPath]) -> list[Correction]:
    """The decisions in one table or several, in order. A row without a verdict is none."""
    several = [paths] if isinstance(paths, str | PathLike) else paths
    return [one for path in several for one in corrections_in(read_sheet(path), str(path))]


def corrections_in(rows: Sequence[Row], name: str) -> list[Correction]:
    digests: dict[str, set[str]] = {}
    for _, cells in rows:
        if cells.get("document") and PLACE.fullmatch(place := cells.get("place", "")):
            digests.setdefault(cells["document"], set()).add(place.partition(":")[0])
    found = []
    for line, cells in rows:
        where = f"{name}, row {line}" if line else name
        if parse_number(cells.get("format_version") or 1, f"{where}, format_version") > FORMAT_VERSION:
            raise ConceptMatchError(
                f"{name} has format {cells['format_version']}, newer than this release. Upgrade conceptmatch."
            )
        status = _status(cells, where)
        if cells["verdict"] or status or any(map(cells.get, _CHANGES)):
            found.append(_decided(cells, status, digests, where))
    return found


def _status(cells: Mapping[str, str], where: str) -> str:
    """As `new_status` gives it, or as a review sheet's flags do once they differ from their cues."""
    if given := heading(cells.get("new_status", "")):
        kinds = [kind for kind in ASSERTED if kind in given]
        if given != AFFIRMED and re.sub("|".join([*ASSERTED, "and", "_"]), "", given):
            raise ConceptMatchError(
                f"{where}: new_status must be {AFFIRMED}, or any of {', '.join(ASSERTED)}, "
                f"not {cells['new_status']!r}."
            )
    elif flags := {
        kind: cells[kind].lower() for kind in ASSERTED if kind in cells and f"{kind}_cue" in cells
    }:
        kinds = [kind for kind, flag in flags.items() if flag == "1" or _VERDICTS.get(flag) == "accept"]
        # A flag in other words, such as a spreadsheet's own language has, tells of no edit.
        clear = all(flag in ("0", "1") or flag in _VERDICTS for flag in flags.values())
        if not clear or kinds == [kind for kind in flags if cells[f"{kind}_cue"]]:
            return ""
    else:
        return ""
    return " ".join(kinds) or AFFIRMED


def _scope(cells: Mapping[str, str], beside_verdict: str, where: str) -> str:
    given = [scope.lower() for scope in (beside_verdict, cells.get("scope", "")) if scope]
    scopes = [_SCOPES.get(scope, "") for scope in given]
    if not all(scopes) or 0 < scopes.count("here") < len(scopes):
        raise ConceptMatchError(
            f"{where}: the scope must be one of here, matches and everywhere, not {' and '.join(given)!r}."
        )
    if scopes:
        return scopes[-1]
    # A list of words and concepts, with no trace of single mentions, can only be about them all.
    return "here" if "scope" in cells or any(map(cells.get, ("place", "document", "start"))) else "matches"


def _decided(cells: Mapping[str, str], status: str, digests: dict[str, set[str]], where: str) -> Correction:
    text, id = cells["text"], cells["id"]
    new_id, new_text = cells.get("new_id", ""), cells.get("new_text", "")
    said, reach = _VERDICT.fullmatch(cells["verdict"]).groups("")  # type: ignore[union-attr]
    verdict = _VERDICTS.get(said.lower() or "change")
    if verdict is None and not new_id and re.fullmatch(r"\w+:\S+", said):
        verdict, new_id = "change", said
    if verdict is None:
        raise ConceptMatchError(
            f"{where}: the verdict must be accept, reject, change, add or empty, not {cells['verdict']!r}."
        )
    scope = _scope(cells, reach, where)
    if verdict == "add" and not id:
        id, new_id = new_id, ""
    if not text:
        raise ConceptMatchError(f"{where}: the text is empty.")
    if verdict == "change" and not (new_id or new_text or status):
        raise ConceptMatchError(f"{where}: changing {text!r} needs a new_id, a new_text or a new_status.")
    keep = verdict != "reject" or bool(new_id or new_text)
    if keep and not (id or new_id):
        raise ConceptMatchError(f"{where}: to {verdict} {text!r}, give its concept under id.")
    new_id, new_text = new_id * (new_id != id), new_text * (new_text != text)
    if verdict in ("accept", "add") and (new_id or new_text):
        column = "new_id" if new_id else "new_text"
        raise ConceptMatchError(f"{where}: a {column} goes with the verdict change, not {verdict}.")
    if not keep and cells.get("new_status"):
        raise ConceptMatchError(
            f"{where}: a rejected mention has no status. Empty the verdict, or new_status."
        )
    return Correction(
        keep and not (new_id or new_text),
        scope != "here",
        text,
        id,
        *_place(cells, scope, digests, where),
        where,
        new_id=new_id,
        new_text=new_text,
        status=status * keep,
        matches_only=scope == "matches" and verdict != "add",
        decided=cells.get("decided", ""),
    )


def _place(cells: Mapping[str, str], scope: str, digests: dict[str, set[str]], where: str) -> tuple[str, int]:
    text = cells["text"]
    if place := cells.get("place", ""):
        if not PLACE.fullmatch(place):
            raise ConceptMatchError(
                f"{where}: the place {place!r} is not as it was written. Empty that cell."
            )
        edges = list(map(int, re.findall("[0-9]+", place.partition(":")[2])))
        solid = "".join(text.replace(" ... ", "", "+" in place).replace("\ufeff", "").split())
        # A row that was copied or given other words still has the old place.
        if sum(edges[1::2]) - sum(edges[::2]) != len(solid):
            raise ConceptMatchError(
                f"{where}: {text!r} is not the text of that place. Put other words under new_text, or for "
                "another mention empty the cell place."
            )
    elif scope == "here":
        if len(own := digests.get(cells.get("document", ""), set())) != 1:
            raise ConceptMatchError(
                f"{where}: which mention of {text!r} is meant? Name a document that another row has, or set "
                "the scope to everywhere. To get a sheet of mentions, run annotate with --review."
            )
        return next(iter(own)), parse_number(cells["start"], where) if cells.get("start") else -1
    return place, -1
