"""The UMLS and RxNorm, which share the Rich Release Format: a file of strings, and others beside it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter
from sys import intern
from typing import NamedTuple

from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.ontology import languages
from conceptmatch.ontology.concept import Concept, Notes, Release, synonyms_of
from conceptmatch.ontology.notes import PackedNotes
from conceptmatch.ontology.readers.inputs import Input

# The columns of the file of strings that are read.
_CUI, _LAT, _TS, _STT, _ISPREF, _SAB, _TTY, _CODE, _STR, _SUPPRESS = 0, 1, 2, 4, 6, 11, 12, 13, 14, 16
_SUPPRESSED = ("O", "E", "Y")
_OF_DRUGS = {"inverse_isa": "parent", "isa": "child"} | {
    link: link for link in ("tradename_of", "has_ingredient", "consists_of", "form_of")
}
Row = list[str]


class Dialect(NamedTuple):
    name: str
    stem: str
    """What the names of its files start with."""
    id_start: str
    prefix: str
    """For ids that are bare codes."""
    preference: Callable[[Row], tuple[bool, ...]]
    """The greatest of a concept's strings is its name."""
    namespace: Callable[[Row, str], str]
    """From the name's row and the concept's semantic type."""
    merges: Callable[[Input], Iterable[tuple[str, str]]]
    """Each old id with the one that took its place."""
    relation: Callable[[Row], str]
    """What a row says that its second concept is to its first: `parent`, `child`, a link, or nothing."""

    @property
    def files(self) -> tuple[tuple[str], str]:
        return (rf"{self.stem}CONSO\.RRF",), rf"{self.stem}(STY|DEF|REL|CUI)\.RRF"

    def read(self, file: Input) -> Release:
        return _Reader(self, file).release()


def _rows(path: str, lines: Iterable[str], width: int) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if len(cells := line.split("|")) in (width, width + 1):
            yield cells
        elif line.strip():
            raise ConceptMatchError(
                f"{path}, line {number}: expected {width} fields, each ended by |. Is the file cut short?"
            )


def _beside(file: Input, name: str, width: int) -> Iterator[Row]:
    other = file.lines_beside(rf"{name}\.RRF")
    return _rows(*other, width) if other else iter(())


UMLS = Dialect(
    "UMLS",
    "MR",
    "UMLS:",
    "",
    preference=lambda atom: (atom[_TS] == "P", atom[_STT] == "PF", atom[_ISPREF] == "Y"),
    namespace=lambda _, semantic_type: semantic_type,
    merges=lambda file: ((row[0], row[5]) for row in _beside(file, "MRCUI", 7) if row[2] == "SY"),
    relation=lambda row: "parent" if row[3] == "PAR" and row[7] in ("", "inverse_isa") else "",
)
RXNORM = Dialect(
    "RxNorm",
    "RXN",
    "",
    "RXNORM",
    preference=lambda atom: (atom[_SAB] == "RXNORM", atom[_TTY] not in ("SY", "TMSY", "PSN", "ET")),
    namespace=lambda atom, _: intern(atom[_TTY]),
    merges=lambda file: ((row[0], row[4]) for row in _beside(file, "RXNCUI", 5) if row[0] != row[4]),
    relation=lambda row: _OF_DRUGS.get(row[7], ""),
)


class _Reader:
    def __init__(self, dialect: Dialect, file: Input) -> None:
        self.dialect, self.file = dialect, file
        self.sources = {name.strip().upper() for given in file.options.sources for name in given.split(",")}
        self.types = self._types()
        self.seen: Counter[tuple[str, str]] = Counter()
        self.notes = PackedNotes()

    def release(self) -> Release:
        concepts = self._concepts()
        present = sorted({source for source, _ in self.seen})
        for source in sorted(self.sources - set(map(str.upper, present))):
            raise unknown(f"{self.dialect.name} source", source, present)
        if not concepts:
            spoken = sorted({languages.code(tag) for source, tag in self.seen if self._is_chosen(source)})
            raise ConceptMatchError(
                f"{self.file.name} has no string of these sources and semantic types in the language "
                f"{self.file.options.language}. The sources have: {', '.join(spoken)}."
            )
        parents = self._relations()
        return Release(
            [c._replace(parents=tuple(parents[c.id])) if c.id in parents else c for c in concepts],
            self.dialect.name,
            notes=self.notes,
            heeded=("language", "sources", "semantic_types"),
            prefix=self.dialect.prefix,
        )

    def _is_chosen(self, source: str) -> bool:
        return not self.sources or source.upper() in self.sources

    def _beside(self, kind: str, width: int) -> Iterator[Row]:
        return _beside(self.file, self.dialect.stem + kind, width)

    def _types(self) -> dict[str, str]:
        """The first of each concept's semantic types that is wanted."""
        wanted = {name.strip().lower(): name for name in self.file.options.semantic_types}
        types: dict[str, str] = {}
        names: dict[str, str] = {}
        for cui, tui, _, name, *_ in self._beside("STY", 6):
            name = names.setdefault(tui, name)
            if not wanted or tui.lower() in wanted or name.lower() in wanted:
                types.setdefault(cui, name)
        if wanted and not names:
            raise ConceptMatchError(
                f"A choice of semantic types needs {self.dialect.stem}STY.RRF beside {self.file.name}."
            )
        for key in wanted.keys() - {name.lower() for pair in names.items() for name in pair}:
            known = (f"{tui} ({name})" for tui, name in sorted(names.items()))
            raise unknown("semantic type", wanted[key], known)
        return types

    def _atoms(self) -> Iterator[Row]:
        options, code = self.file.options, cache(languages.code)
        for atom in _rows(self.file.name, self.file.lines(), 18):
            self.seen[atom[_SAB], atom[_LAT]] += 1
            if (
                code(atom[_LAT]) == options.language
                and self._is_chosen(atom[_SAB])
                and (not options.semantic_types or atom[_CUI] in self.types)
            ):
                yield atom

    def _concepts(self) -> list[Concept]:
        dialect = self.dialect
        definitions: dict[str, str] = {}
        for cui, _, _, _, source, text, *_ in self._beside("DEF", 8):
            if self._is_chosen(source):
                definitions.setdefault(cui, text)
        merged: dict[str, list[str]] = {}
        for old, new in dialect.merges(self.file):
            merged.setdefault(new, []).append(dialect.id_start + old)
        concepts = []
        for cui, group in groupby(self._atoms(), itemgetter(_CUI)):
            every = list(group)
            live = [atom for atom in every if atom[_SUPPRESS] not in _SUPPRESSED]
            own = live or every
            best = max(own, key=dialect.preference)
            texts = dict.fromkeys(atom[_STR] for atom in own)
            synonyms = synonyms_of([text for text in texts if text != best[_STR]])
            id, namespace = dialect.id_start + cui, dialect.namespace(best, self.types.get(cui, ""))
            concepts.append(Concept(id, best[_STR], synonyms, namespace, (), not live))
            xrefs = dict.fromkeys(f"{atom[_SAB]}:{atom[_CODE]}" for atom in own if atom[_CODE] != "NOCODE")
            self.notes.add(id, Notes(definitions.get(cui, ""), tuple(xrefs), "", tuple(merged.get(cui, ()))))
        # Where a concept's rows do not stand together, its suppressed ones must not make it obsolete.
        retired = {concept.id for concept in concepts if concept.obsolete}
        alive = {concept.id for concept in concepts if not concept.obsolete and concept.id in retired}
        return [concept for concept in concepts if not (concept.obsolete and concept.id in alive)]

    def _relations(self) -> dict[str, dict[str, None]]:
        """Each concept's parents. Its other links go to the notes."""
        parents: dict[str, dict[str, None]] = {}
        start = self.dialect.id_start
        for row in self._beside("REL", 16):
            if not (relation := self.dialect.relation(row)) or not row[0] or row[0] == row[4]:
                continue
            if row[14] in _SUPPRESSED or not self._is_chosen(row[10]):
                continue
            if relation in ("parent", "child"):
                child, parent = (row[0], row[4]) if relation == "parent" else (row[4], row[0])
                parents.setdefault(start + child, {})[intern(start + parent)] = None
            else:
                self.notes.add(start + row[4], Notes(links=((relation, start + row[0]),)))
        return parents
