"""SNOMED CT in Release Format 2. A concept's namespace is its semantic tag, such as `disorder`.

A component may have several rows: in a Full release, or in an edition and its extension. The latest holds.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from operator import itemgetter
from sys import intern

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.spreadsheets import Column, Table, open_table
from conceptmatch.ontology import languages
from conceptmatch.ontology.concept import Concept, Notes, Release, synonyms_of
from conceptmatch.ontology.notes import PackedNotes
from conceptmatch.ontology.readers.inputs import Input, cells_of, warn

_TABLE = r".*\.(txt|tsv|csv)"
_DESCRIPTIONS, _DEFINITIONS = "x?sct2_Description_", "x?sct2_TextDefinition_"
_CONCEPTS, _RELATIONSHIPS = "x?sct2_Concept_", "x?sct2_Relationship_"
_DIALECTS, _ASSOCIATIONS = "x?der2_cRefset_Language", "x?der2_cRefset_Association"
MAIN = tuple(f"{_DESCRIPTIONS}{form}{_TABLE}" for form in (".*Snapshot", ".*Full", ""))
_FILES = _DESCRIPTIONS, _DEFINITIONS, _CONCEPTS, _RELATIONSHIPS, _DIALECTS, _ASSOCIATIONS
BESIDE = f"({'|'.join(_FILES)}){_TABLE}"

_FULL_NAME, _SYNONYM, _DEFINITION = "900000000000003001", "900000000000013009", "900000000000550004"
_PREFERRED, _US_ENGLISH = "900000000000548007", "900000000000509007"
_IS_A = "116680003"
_SUCCESSIONS = ("900000000000526001", "900000000000527005")  # REPLACED BY and SAME AS.
_TAGGED = re.compile(r"(.+)\s\(([^()]+)\)").fullmatch
_COMPONENT = ("id", "effectiveTime", "active")
_OF_ANY, _OF_DESCRIPTIONS = (*_COMPONENT, "moduleId"), ("conceptId", "typeId", "term")

# Its effective time, whether it is active, and the cells that were asked for.
Row = tuple[str, ...]


def recognises(file: Input) -> bool:
    return not file.root and any(_has(file.table, *columns) for columns in (_OF_ANY, _OF_DESCRIPTIONS))


def _spelled(columns: Iterable[str]) -> list[Column]:
    """A table that went through a database may have `concept_id` for `conceptId`."""
    return [(column, re.sub("(?=[A-Z])", "_", column)) for column in columns]


def _has(table: Table, *columns: str) -> bool:
    return table.has(_spelled(columns))


def read(file: Input) -> Release:
    files = _Files(file)
    concepts, tags, spoken = _described(files)
    states = _latest(files.tables(_CONCEPTS))
    if not states:
        warn(
            f"There is no sct2_Concept file beside {file.name}. Without it inactive concepts cannot be told "
            "from active ones, and match too."
        )
    inactive = {id for id, (_, active) in states.items() if active != "1"}
    parents = _parents(files)
    for id, concept in concepts.items():
        obsolete = concept.obsolete or id in inactive
        concepts[id] = concept._replace(parents=tuple(parents.get(id, ())), obsolete=obsolete)
    nameless = sum(not concept.name and not concept.obsolete for concept in concepts.values())
    languages.report_nameless(nameless, max(spoken), file.name)
    version = re.search(r"_([0-9]{8})\b", file.path.name)
    return Release(
        list(concepts.values()),
        "SNOMED CT",
        version[1] if version else "",
        PackedNotes((id, notes) for id, notes in _notes(files, spoken) if id in concepts),
        heeded=("language",) * bool(tags - spoken),
        prefix="SNOMEDCT",
    )


class _Files:
    """Those of a release's files that are in the same form as the main one: Snapshot, Full or Delta."""

    def __init__(self, file: Input) -> None:
        self.file = file
        self.other_forms = {"snapshot", "full", "delta"} - set(
            re.findall("snapshot|full|delta", file.path.name.lower())
        )
        if len(self.other_forms) == 3:
            self.other_forms = set()

    def tables(self, start: str) -> Iterator[Table]:
        for path in self.file.beside(start + _TABLE):
            if not any(form in path.name.lower() for form in self.other_forms):
                with open_table(path, self.file.options.encoding) as table:
                    yield table
        if re.match(start, self.file.path.name, re.IGNORECASE) and start != _DESCRIPTIONS:
            yield self.file.table

    def descriptions(self) -> Iterator[Table]:
        """A file of descriptions that the user named is read alone, since others are other languages."""
        if _has(self.file.table, "conceptId", "term"):
            return chain([self.file.table], self.tables(_DESCRIPTIONS) if self.file.in_folder else ())
        if not self.file.beside(_DESCRIPTIONS + _TABLE):
            raise ConceptMatchError(
                f"{self.file.name} is a file of SNOMED CT that holds no names. Name its sct2_Description "
                "file, or the release's folder."
            )
        return self.tables(_DESCRIPTIONS)


def _latest(tables: Iterable[Table], *columns: str, last: str = "") -> dict[str, Row]:
    """Each component's latest row, by its id. With `last`, only those whose last column has that value."""
    latest: dict[str, Row] = {}
    shared: dict[str, str] = {}  # Most columns have a few values, and a million copies would fill the memory.
    for table in tables:
        for line, (id, *cells) in cells_of(table, *_spelled((*_COMPONENT, *columns))):
            if cells[1] not in ("0", "1") or not all(cells[:-1]):
                raise ConceptMatchError(
                    f"{table.name}, line {line}: this is no whole row of RF2. Is the file cut short?"
                )
            if last in ("", cells[-1]) and (id not in latest or latest[id][0] <= cells[0]):
                latest[id] = tuple(map(shared.setdefault, cells, cells))
    return latest


def _active(tables: Iterable[Table], *columns: str, last: str = "") -> Iterator[Row]:
    return (row[2:] for row in _latest(tables, *columns, last=last).values() if row[1] == "1")


def _check(file: Input, concept: str, kind: str) -> None:
    known = kind in (_FULL_NAME, _SYNONYM, _DEFINITION) or (kind.isdigit() and not kind.startswith("9000000"))
    if not (known and concept.isdigit()):
        raise ConceptMatchError(
            f"{file.name}: {kind if concept.isdigit() else concept!r} is no id of SNOMED CT. A spreadsheet "
            "rounds such long numbers: give the original file."
        )


def _preferred(files: _Files) -> dict[str, int]:
    """The rank of each preferred description, above a fully specified name's 1. US English leads."""
    ranks: dict[str, int] = {}
    columns = "refsetId", "referencedComponentId", "acceptabilityId"
    for dialect, id, acceptability in _active(files.tables(_DIALECTS), *columns):
        if acceptability == _PREFERRED:
            ranks[id] = max(ranks.get(id, 0), 3 if dialect == _US_ENGLISH else 2)
    return ranks


def _parents(files: _Files) -> dict[str, dict[str, None]]:
    parents: dict[str, dict[str, None]] = {}
    columns = "sourceId", "destinationId", "typeId"
    for child, parent, _ in _active(files.tables(_RELATIONSHIPS), *columns, last=_IS_A):
        parents.setdefault(child, {})[parent] = None
    return parents


def _described(files: _Files) -> tuple[dict[str, Concept], set[str], set[str]]:
    """The concepts as their descriptions tell of them, the languages of those, and the ones that are read."""
    file, preferred = files.file, _preferred(files)
    descriptions = _latest(files.descriptions(), "conceptId", "languageCode", "typeId", "term")
    code = cache(languages.code)
    tags = Counter(code(row[3]) for row in descriptions.values())
    spoken = languages.choose(file.options.language, tags, file.name)
    # Whether each string is active, and its rank: the greatest is the name.
    strings: dict[str, list[tuple[bool, int, str]]] = {}
    namespaces: dict[str, str] = {}
    for id, (_, active, concept, language, kind, text) in descriptions.items():
        _check(file, concept, kind)
        own = strings.setdefault(concept, [])
        if kind == _FULL_NAME and (tagged := _TAGGED(text)):
            text = tagged[1]
            if active == "1" and (language == "en" or concept not in namespaces):
                namespaces[concept] = intern(tagged[2])
        if kind != _DEFINITION and text and code(language) in spoken:
            own.append((active == "1", 1 if kind == _FULL_NAME else preferred.get(id, 0), text))
    concepts = {}
    for id, own in strings.items():
        is_active, _, name = max(own, key=itemgetter(0, 1), default=(True, 0, ""))
        others = dict.fromkeys(text for active, _, text in own if active and text != name)
        concepts[id] = Concept(id, name, synonyms_of(others), namespaces.get(id, ""), (), not is_active)
    return concepts, set(tags), spoken


def _notes(files: _Files, spoken: set[str]) -> Iterator[tuple[str, Notes]]:
    for id, language, text in _active(files.tables(_DEFINITIONS), "conceptId", "languageCode", "term"):
        if languages.code(language) in spoken:
            yield id, Notes(text)
    columns = "refsetId", "referencedComponentId", "targetComponentId"
    for association, old, new in _active(files.tables(_ASSOCIATIONS), *columns):
        if association in _SUCCESSIONS:
            yield old, Notes(replaced_by=(new,))
