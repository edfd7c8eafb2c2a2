"""Term lists: tables with a concept in each row, and plain lists of words."""

import ast
import re
from contextlib import suppress
from sys import intern

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io import names
from conceptmatch.io.spreadsheets import Table, from_text
from conceptmatch.ontology import iris
from conceptmatch.ontology.concept import Concept, Notes, Release, Synonym, synonyms_of
from conceptmatch.ontology.notes import PackedNotes
from conceptmatch.ontology.readers.columns import REMEDY, Items, Layout, layout_of
from conceptmatch.ontology.readers.inputs import Columns, Input, warn
from conceptmatch.settings import SYNONYM_SCOPES

# A comma belongs to many names, and so does a semicolon in brackets, as in "t(9;22)".
_BETWEEN = re.compile(r"[|\r\n]")
_SEMICOLON = re.compile(r";(?![^()\[\]]{0,200}[)\]])")
_BETWEEN_IDS = re.compile(r"[|\r\n;]|,\s*(?=[A-Za-z][\w.]*:\S)")
_STRING = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
# A list as Python, NumPy, JSON or R writes it.
_LIST = re.compile(rf"(?:[\[({{]|c\()\s*(?:(?:{_STRING}|nan|None|null|NA)[,\s]*+)*+[\])}}]")
# What programs and people write for an empty cell. "Na" is sodium.
_NOTHING = frozenset(
    {"", "-", "--", "—", "–", ".", "?", "NA", "<NA>", "N/A", "n/a", "N/a", "n.a.", "N.A.", "#N/A", "\\N"}
    | {"NULL", "Null", "null", "NaN", "nan", "None", "none", "NONE", "nil", "character(0)", "set()"}
)
_LISTS_OF_IDS = ("parents", "xrefs", "alt_ids", "replaced_by")


def read(file: Input) -> Release:
    prefers_words = names.suffix(file.path) != ".csv" and not re.search(r"[;|]|,[^\s0-9]", file.start)
    return from_table(file.table, file.options.columns, prefers_words)


def from_table(table: Table, columns: Columns | None, prefers_words: bool = False) -> Release:
    return from_layout(layout_of(table, columns, prefers_words), table.name)._replace(is_term_list=True)


def from_layout(layout: Layout, source: str) -> Release:
    roles, headings, rows, readers = layout
    used = [(k, role, readers.get(k)) for k, role in enumerate(roles) if role != "ignore"]
    concepts: list[Concept] = []
    notes, nameless, unused = PackedNotes(), [], set()
    # Whether a semicolon separates synonyms is known only at the end: it does not if any cell has a bar.
    has_bars, undecided = False, set()
    for row in rows:
        if isinstance(row, ConceptMatchError):
            raise row
        line, cells = row
        single: dict[str, str] = {}
        lists: dict[str, tuple[str, ...]] = {}
        synonyms: list[Synonym] = []
        for k, role, reader in used:
            if not (cell := cells[k].strip()):
                continue
            if cell[0] == "'":
                cell = from_text(cell).strip()
            if cell in _NOTHING and role not in ("id", "name"):
                continue
            if role in SYNONYM_SCOPES:
                synonyms += synonyms_of(_items(cell, reader or _BETWEEN.split), role)
                has_bars = has_bars or "|" in cell
                if ";" in cell and not reader and not _LIST.fullmatch(cell):
                    undecided.add(len(concepts))
            elif role in _LISTS_OF_IDS:
                has_bars = has_bars or "|" in cell
                lists[role] = (*lists.get(role, ()), *_items(cell, reader or _BETWEEN_IDS.split))
            elif role:
                single.setdefault(role, "".join(reader(cell)) if reader else cell)
            else:
                unused.add(k)
        name = single.get("name", "")
        if not (id := single.get("id", "") if "id" in roles else name):
            raise ConceptMatchError(
                f"{source}, line {line}: each row needs {'an id' if 'id' in roles else 'a name'}."
            )
        if not name and not synonyms:
            nameless.append((id, line))
        obsolete = single.get("obsolete", "").lower() in ("true", "yes", "1")
        namespace, kind = intern(single.get("namespace", "")), intern(single.get("kind", ""))
        concepts.append(
            Concept(id, name, tuple(synonyms), namespace, lists.pop("parents", ()), obsolete, kind)
        )
        if "xref_space" in single and "xrefs" in lists:
            lists["xrefs"] = tuple(f"{single['xref_space']}:{code}" for code in lists["xrefs"])
        if lists or "definition" in single:
            notes.add(id, Notes(single.get("definition", ""), **lists))  # type: ignore[arg-type]
    for number in () if has_bars else undecided:
        concepts[number] = _split_at_semicolons(concepts[number])
    if unused:
        _report_unused(source, [headings[k] or f"column {k + 1}" for k in sorted(unused)])
    _report_nameless(source, nameless, concepts)
    return _with_short_ids(Release(concepts, notes=notes, heeded=("columns",)))


def _report_nameless(source: str, rows: list[tuple[str, int]], concepts: list[Concept]) -> None:
    named = {concept.id for concept in concepts if concept.name or concept.synonyms} if rows else ()
    if lines := [line for id, line in rows if id not in named]:
        warn(
            f"{source}: {len(lines):,} row(s) have no name, so they cannot match. "
            f"The first is line {lines[0]}."
        )


def _split_at_semicolons(concept: Concept) -> Concept:
    synonyms = (
        Synonym(item, scope) for text, scope in concept.synonyms for item in _items(text, _SEMICOLON.split)
    )
    return concept._replace(synonyms=tuple(synonyms))


def _report_unused(name: str, headings: list[str]) -> None:
    warn(
        f"{name}: not used: the column(s) {', '.join(map(repr, headings))}. To read or dismiss one, use "
        f"{REMEDY}, "
        f"with a role such as synonyms or ignore."
    )


def _items(cell: str, split: Items) -> list[str]:
    items = split(cell)
    if cell[-1] in "])}" and _LIST.fullmatch(cell):
        with suppress(SyntaxError, ValueError):
            items = [ast.literal_eval(string) for string in re.findall(_STRING, cell)]
    return list(filter(None, map(str.strip, items)))


def _with_short_ids(release: Release) -> Release:
    """IRIs become the ids that they would be in OWL."""
    ids = iris.shortened(concept.id for concept in release.concepts if "://" in concept.id)
    if not ids and not any("://" in parent for concept in release.concepts for parent in concept.parents):
        return release

    def short(others: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(ids.get(id) or iris.to_id(id) for id in others if not id.startswith(iris.BUILT_IN))

    concepts = [c._replace(id=ids.get(c.id, c.id), parents=short(c.parents)) for c in release.concepts]
    notes = [
        (ids.get(id, id), note._replace(replaced_by=short(note.replaced_by))) for id, note in release.notes
    ]
    return release._replace(
        concepts=concepts, notes=notes + [(id, Notes(iri=iri)) for iri, id in ids.items()]
    )
