"""What each column of a term list holds: as the user says, as its heading says, or as its cells look."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, dropwhile, islice, takewhile
from typing import NamedTuple

from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.io.cells import Cells
from conceptmatch.io.spreadsheets import Column, Table, heading
from conceptmatch.ontology.readers.inputs import Columns, warn
from conceptmatch.settings import SYNONYM_SCOPES

ROLES = (
    *("id", "name", "synonyms", *SYNONYM_SCOPES, "parents", "namespace", "obsolete", "definition", "xrefs"),
    *("alt_ids", "replaced_by", "ignore"),
)
REMEDY = "--dictionary-column ROLE=HEADING (in Python, columns={ROLE: HEADING})"
_IDS = ("id", "concept_id", "term_id", "class_id", "identifier", "curie", "cui", "code")
_NAMES = ("name", "label", "preferred_label", "preferred_name", "term", "term_name", "concept_name")
# Headings that serve only where none of those above does.
_OTHER_IDS = re.compile(
    r"(?!parent|alt|other)(?:\w+_)?(?:id|code|curie|iri|uri|accession)|conceptid"
).fullmatch
_OTHER_NAMES = re.compile(
    r"(?!parent|alt|other)(?:\w+_)?(?:name|label|term|symbol)|preflabel|names|terms|labels|words?|keywords?|phrases?"
).fullmatch
_HEADINGS = {
    re.compile(f"(?:{pattern})(?:_?s)?(?:_?[0-9]+)?"): role
    for pattern, role in {
        **{
            f"(?:has_?)?{scope}_?(?:synonym|alias(?:es)?)|synonyms?_{scope}": scope
            for scope in SYNONYM_SCOPES
        },
        r"synonym|alias(?:_?es)?|(?:alt|alternat(?:e|ive)|other)_?(?:name|label|term)": "exact",
        r"parent|parent_?id|is_a|subclass_?of": "parents",
        r"namespace": "namespace",
        r"obsolete|is_obsolete": "obsolete",
        r"definition|def|description": "definition",
        r"xref|db_?xref|cross_reference": "xrefs",
        r"alt(?:ernative)?_?id": "alt_ids",
        r"replaced_by": "replaced_by",
    }.items()
}
# The strings in the second row of a ROBOT template.
_TEMPLATES = {
    re.compile(f"(?:{pattern})(?:[@^]\\S+)?(?: SPLIT=(.+))?"): role
    for pattern, role in {
        "ID": "id",
        "LABEL|A[LT]? (?:rdfs:)?label": "name",
        **{f"A[LT]? (?:\\w+:)?(?i:has[ _]?{scope}[ _]?synonym)": scope for scope in SYNONYM_SCOPES},
        "A[LT]? (?:IAO:0000118|alternative (?:term|label)|skos:altLabel)": "exact",
        "A[LT]? (?:IAO:0000115|definition|skos:definition)": "definition",
        r"A[LTI]? \w+:hasDbXref": "xrefs",
        "A[LT]? owl:deprecated": "obsolete",
        "S?C %": "parents",
    }.items()
}
_ID = re.compile(r"[A-Za-z][\w.]*:\S+|(?=.*[0-9])(?:[A-Za-z][\w.]{0,40}[-_]?)?[0-9][0-9A-Z./-]*").fullmatch
_OF_SEVERAL = ("exact", "narrow", "broad", "related", "parents", "xrefs", "alt_ids", "replaced_by", "ignore")


# From a cell to what it holds.
Items = Callable[[str], list[str]]


def split_at(separator: str) -> Items:
    return lambda cell: cell.split(separator)


class Layout(NamedTuple):
    roles: list[str]
    """Per column. It is empty for one that is not used."""
    headings: list[str]
    rows: Iterator[Cells | ConceptMatchError]
    items: dict[int, Items]
    """How a column's cells are read, where the table or its publisher says."""


def layout_of(table: Table, columns: Columns | None, prefers_words: bool = False) -> Layout:
    """`prefers_words` says that a comma with a space after it belongs to a term."""
    given = given_roles(columns or {})
    named: list[Column] = [place for _, place in given if isinstance(place, str)]
    roles = {role for role, _ in given}
    keys = [heading(cell) for separator in "\t,;|" for row in table.top(separator)[:5] for cell in row]
    ids = (*_IDS, *filter(_OTHER_IDS, keys))
    names = (*_NAMES, *filter(_OTHER_NAMES, keys), "description", "title")
    if named and not table.has(named):
        _check_encoding(table)
        headings = max(table.top()[:5], key=lambda row: sum(heading(c) in map(heading, named) for c in row))  # type: ignore[arg-type]
        absent = next((place for place in named if not table.has([place])), named[0])
        raise unknown(f"column of {table.name}", absent, headings)
    if not named and table.has([_IDS, _NAMES]):
        return _with_header(table, [_IDS, _NAMES], given, ids, names)
    synonyms = tuple(key for key in keys if role_of(key) in SYNONYM_SCOPES)
    # A lone word further down, such as "label", is a term of a word list.
    for needed in [named] if named else ([ids, names], *[[names, synonyms]] * bool(synonyms)):
        if table.has(needed):
            return _with_header(table, needed, given, ids, names)
    for row in table.top():
        if (found := set(map(heading, row)) & set(names[:-2])) and not any(map(_ID, row)):
            return _with_header(table, [tuple(found)], given, ids, names)
        if not _is_comment(row):
            break
    return _without_header(table, given, "name" in roles, prefers_words)


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith("# ")


def _check_encoding(table: Table) -> None:
    """Before a table is refused for its shape, since the cause may be its encoding."""
    next(table.cells(header=["name"], separator="\t"), None)


def given_roles(columns: Columns) -> list[tuple[str, str | int]]:
    given = []
    for written, places in columns.items():
        role = next((r for r in ROLES if r.rstrip("s") == heading(written).rstrip("s")), None)
        if role is None:
            raise unknown("role of a column", written, ROLES)
        role = "exact" if role == "synonyms" else role
        several = [places] if isinstance(places, str | int) else list(places)
        if len(several) > 1 and role not in _OF_SEVERAL:
            raise ConceptMatchError(f"Only one column can hold the {role}, not {several}.")
        given += [(role, int(place) if str(place).isdecimal() else place) for place in several]
    return given


def role_of(key: str) -> str:
    return next((role for pattern, role in _HEADINGS.items() if pattern.fullmatch(key)), "")


def assign(roles: list[str], given: list[tuple[str, str | int]], keys: Sequence[str], name: str) -> None:
    for role, place in given:
        if isinstance(place, str) and heading(place) not in keys:
            raise unknown(f"column of {name}", place, keys)
        if isinstance(place, int) and not 0 < place <= len(roles):
            raise ConceptMatchError(
                f"{name} has no column {place}: they are numbered from 1 to {len(roles)}."
            )
        if role not in _OF_SEVERAL:
            roles[:] = ["" if other == role else other for other in roles]
        for k in (
            [place - 1]
            if isinstance(place, int)
            else (k for k, key in enumerate(keys) if key == heading(place))
        ):
            roles[k] = role


def _with_header(
    table: Table,
    needed: Sequence[Column],
    given: list[tuple[str, str | int]],
    ids: Sequence[str],
    names: Sequence[str],
) -> Layout:
    rows = table.cells(needed)
    headings = list(table.headings.values())
    keys = list(map(heading, headings))
    roles = list(map(role_of, keys))
    splits: dict[int, Items] = {}
    second = list(islice(rows, 1))
    template = headings if "ID" in headings else []
    if second and not isinstance(second[0], ConceptMatchError) and "ID" in (cells := second[0][1]):
        matched = sum(bool(pattern.fullmatch(cell.strip())) for cell in cells for pattern in _TEMPLATES)
        template, second = (cells, []) if matched > 1 else (template, second)
    for k, cell in enumerate(template):
        for pattern, role in _TEMPLATES.items():
            if match := pattern.fullmatch(cell.strip()):
                roles[k] = role
                splits |= {k: split_at(match[1])} if match[1] else {}
    assign(roles, given, keys, table.name)
    for role, candidates in ("id", ids), ("name", names):
        free = [
            keys.index(key)
            for key in candidates
            if key in keys and roles[keys.index(key)] in ("", "definition")
        ]
        if role not in roles and free:
            roles[free[0]] = role
    if "name" not in roles:
        raise ConceptMatchError(
            f"{table.name} has no column of names among {', '.join(headings)}. Name one with {REMEDY}, as "
            "in name=Drug."
        )
    return Layout(roles, headings, chain(second, rows), splits)


def _are_ids(rows: list[list[str]], column: int) -> bool:
    cells = [row[column].strip() for row in rows if column < len(row)]
    return bool(cells) and 2 * sum(map(bool, map(_ID, cells))) > len(rows)


def _without_header(
    table: Table, given: list[tuple[str, str | int]], is_given: bool, prefers_words: bool
) -> Layout:
    tabbed = any(len(row) > 1 for row in table.top("\t"))
    # A title, or a row with only an id, need not have the separator.
    usual = (s for s in ",;|" if 2 * sum(len(row) > 1 for row in table.top(s)) > len(table.top(s)))
    separator = None if tabbed or prefers_words else next(usual, None)
    top = table.top(separator)
    titles = len(list(takewhile(_is_title, top[:-1])))
    width = max(map(len, top), default=1)
    below = top[titles + 1 :] or top[titles:]
    id = next((k for k in range(min(width, 2)) if width > 1 and _are_ids(below, k)), None)
    if not is_given and id is None:
        if width > 1 and (tabbed or not prefers_words):
            raise _unclear(table, top[0], "no column of ids")
        return _word_list(table, given)
    if not is_given and id is not None and width > 2 and _are_marks(top[titles:], 1 - id):
        raise _unclear(table, top[titles], "no names beside its ids")
    # A comma inside a name must not pass for a further column, but a tab is never inside one.
    ragged = tabbed and len({len(row) for row in top}) > 1
    first = next((len(row) for row in (*top[titles:], *top) if len(row) > 1), 1)
    width = max(width, 64) if ragged else width if tabbed else first
    headings = [f"column {k + 1}" for k in range(width)]
    roles = [""] * width
    if not is_given and id is not None:
        roles = ["exact" if _are_names(top[titles:], k) else "" for k in range(width)]
        roles[id], roles[1 - id] = "id", "name"
    assign(roles, given, (), table.name)
    rows = table.cells(header=headings, separator=separator)
    place = roles.index("id") if "id" in roles else None
    if place is not None:
        rows = dropwhile(lambda row: not isinstance(row, ConceptMatchError) and _is_title(row[1]), rows)
        top = top[titles:]
    if (
        skipped := place is not None
        and len(top) > 1
        and _are_ids(top[1:], place)
        and not _are_ids(top[:1], place)
    ):
        if isinstance(header := next(rows, None), ConceptMatchError):
            raise header
        headings[: len(top[0])] = top[0]
    filled = sorted({k for row in top for k, cell in enumerate(row[:width]) if cell.strip()})
    if not is_given and (skipped or id or any(roles[k] == "exact" for k in filled)):
        said = [f"{headings[k]} as {_SAID[roles[k]]}" for k in filled if roles[k]]
        warn(f"{table.name} has no known headings. Read {', '.join(said)}. To change that, use {REMEDY}.")
    # Nothing says that a cell holds several names, so a semicolon is part of one.
    return Layout(roles, headings, rows, dict.fromkeys(range(width), split_at("|")))


_SAID = {"id": "ids", "name": "names", "exact": "synonyms"} | {
    role: role for role in ROLES[2:] if role != "exact"
}


def _is_title(row: list[str]) -> bool:
    """Whether a row above the others has one cell, and that is no id."""
    filled = [cell.strip() for cell in row if cell.strip()]
    return _is_comment(row) or (len(filled) == 1 and not _ID(filled[0]))


def _unclear(table: Table, row: list[str], lack: str) -> ConceptMatchError:
    _check_encoding(table)
    return ConceptMatchError(
        f"{table.name} has no header row with a column called name, and {lack}. It starts with "
        f"{', '.join(row)[:80]!r}. If a spreadsheet saved a publisher's file again, give the original. "
        f"Or say what the columns hold with {REMEDY}, as in name=Drug or name=1."
    )


def _are_marks(rows: list[list[str]], column: int) -> bool:
    """Whether a column that should hold names has no letters, or a few values over and over."""
    cells = [row[column].strip() for row in rows if column < len(row)]
    return not any(map(str.isalpha, "".join(cells))) or 2 * len(set(cells)) < len(cells)


def _are_names(rows: list[list[str]], column: int) -> bool:
    """Whether a column's cells could be synonyms, as opposed to ids, numbers or a few kinds."""
    cells = [row[column].strip() for row in rows if column < len(row) and row[column].strip()]
    coded = sum(bool(re.fullmatch(r"[A-Za-z][\w.]*:\S+|[0-9.]+", cell)) for cell in cells)
    return 2 * coded <= len(cells) and 4 * len(set(cells)) >= 3 * len(cells)


def _word_list(table: Table, given: list[tuple[str, str | int]]) -> Layout:
    lines = [row[0].strip() for row in table.top("\t") if not _is_comment(row)]
    sentences = sum(len(line.split()) > 3 and line.endswith((".", "?", "!")) for line in lines)
    if 2 * sentences > len(lines) or any(len(line.split()) > 60 or "\0" in line for line in lines):
        _check_encoding(table)
        raise ConceptMatchError(
            f"{table.name} is not an ontology, a table or a list with a term on each line: it reads like a "
            "document. If it is a list, put the heading name on its first line."
        )
    if word := next((line for line in lines[1:3] if heading(line) in _NAMES), None):
        warn(
            f"{table.name}: {word!r} and what stands above it are read as terms. If it is the heading, "
            "put it on the first line."
        )
    roles = ["name"]
    assign(roles, given, (), table.name)
    rows = table.cells(header=["name"], separator="\t")
    terms = (row for row in rows if isinstance(row, ConceptMatchError) or not _is_comment(row[1]))
    return Layout(roles, ["column 1"], terms, {})
