"""Term lists: tables with an id and a name in each row."""

import re
from collections.abc import Iterable
from itertools import chain

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io import spreadsheets
from conceptmatch.ontology.concept import Concept, Release, Synonym

COLUMNS = (
    ("id", "concept_id", "term_id", "class_id", "identifier", "curie", "cui", "code"),
    ("name", "label", "preferred_label", "preferred_name", "term", "term_name", "concept_name"),
)
_SYNONYMS = re.compile(r"(?:(exact|narrow|broad|related)_)?(?:synonyms?|alias(?:es)?)(?:_[0-9]+)?")
_PARENTS = re.compile(r"(?:parents?|parent_ids?|is_a)(?:_[0-9]+)?")
# A comma belongs to many names, and so does a semicolon in brackets, as in "t(9;22)".
_BETWEEN = re.compile(r"[|\r\n]|;(?![^()\[\]]{0,200}[)\]])")
_FIRST_ROW = re.compile(r'"?[A-Za-z][\w.]*(?::[^\s,;"]+|_?[0-9]+)"?([\t,;])')


def recognises(lines: list[str]) -> bool:
    return bool(spreadsheets.find_header(lines, COLUMNS) or _separator_without_header(lines))


def _separator_without_header(lines: list[str]) -> str | None:
    """A list that starts straight with an id is taken as two columns, id and name."""
    first = _FIRST_ROW.match(next(filter(str.strip, lines), ""))
    return first[1] if first and not spreadsheets.find_header(lines, COLUMNS) else None


def read(lines: Iterable[str], name: str, start: list[str]) -> Release:
    """`start` is a copy of the first lines."""
    if separator := _separator_without_header(start):
        table = spreadsheets.rows(chain([f"id{separator}name"], lines), name, COLUMNS, first_line=0)
    else:
        table = spreadsheets.rows(lines, name, COLUMNS)
    concepts = []
    for line, row in spreadsheets.trimmed(table):
        synonyms = tuple(
            Synonym(text, column[1] or "exact")
            for key, cell in row.items()
            if (column := _SYNONYMS.fullmatch(key))
            for text in _split(cell)
        )
        if not row["id"] or not (row["name"] or synonyms):
            raise ConceptMatchError(f"{name}, line {line}: each row needs an id and a name.")
        parents = tuple(id for key, cell in row.items() if _PARENTS.fullmatch(key) for id in _split(cell))
        obsolete = (row.get("obsolete") or row.get("is_obsolete", "")).lower() in ("true", "yes", "1")
        concepts.append(
            Concept(row["id"], row["name"], synonyms, row.get("namespace", ""), parents, obsolete)
        )
    return Release(concepts)


def _split(cell: str) -> list[str]:
    return list(filter(None, map(str.strip, _BETWEEN.split(cell))))
