"""The UMLS: `MRCONSO.RRF`, and the types, definitions, parents and merges in the files beside it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter
from sys import intern

from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.ontology import languages, saved
from conceptmatch.ontology.concept import Concept, Notes, Release, Synonym
from conceptmatch.ontology.readers.inputs import Input

_PREFIX = "UMLS:"
# The columns of MRCONSO.RRF that are read.
_CUI, _LAT, _TS, _STT, _ISPREF, _SAB, _CODE, _STR, _SUPPRESS = 0, 1, 2, 4, 6, 11, 13, 14, 16
_SUPPRESSED = ("O", "E", "Y")


def _rows(path: str, lines: Iterable[str], width: int) -> Iterator[list[str]]:
    for number, line in enumerate(lines, 1):
        if len(cells := line.split("|")) in (width, width + 1):
            yield cells
        elif line.strip():
            raise ConceptMatchError(
                f"{path}, line {number}: expected {width} fields, each ended by |. Is the file cut short?"
            )


def _beside(file: Input, name: str, width: int) -> Iterator[list[str]]:
    other = file.beside(name)
    return _rows(*other, width) if other else iter(())


def _types(file: Input) -> dict[str, str]:
    """The first of each concept's semantic types that is wanted."""
    wanted = {name.strip().lower(): name for name in file.options.semantic_types}
    types: dict[str, str] = {}
    names: dict[str, str] = {}
    for cui, tui, _, name, *_ in _beside(file, "MRSTY.RRF", 6):
        name = names.setdefault(tui, name)
        if not wanted or tui.lower() in wanted or name.lower() in wanted:
            types.setdefault(cui, name)
    if wanted and not names:
        raise ConceptMatchError(f"A choice of semantic types needs MRSTY.RRF beside {file.name}.")
    for key in wanted.keys() - {name.lower() for pair in names.items() for name in pair}:
        raise unknown(
            "semantic type", wanted[key], (f"{tui} ({name})" for tui, name in sorted(names.items()))
        )
    return types


def read(file: Input) -> Release:
    options, types = file.options, _types(file)
    chosen = {name.strip().upper() for given in options.sources for name in given.split(",")}
    definitions: dict[str, str] = {}
    for cui, _, _, _, source, text, *_ in _beside(file, "MRDEF.RRF", 8):
        if not chosen or source.upper() in chosen:
            definitions.setdefault(cui, text)
    merged: dict[str, list[str]] = {}
    for old, _, relation, _, _, new, *_ in _beside(file, "MRCUI.RRF", 7):
        if relation == "SY":
            merged.setdefault(new, []).append(_PREFIX + old)
    concepts: list[Concept] = []
    seen: Counter[tuple[str, str]] = Counter()
    code = cache(languages.code)

    def atoms() -> Iterator[list[str]]:
        for atom in _rows(file.name, file.lines(), 18):
            seen[atom[_SAB], atom[_LAT]] += 1
            if (
                code(atom[_LAT]) == options.language
                and (not chosen or atom[_SAB].upper() in chosen)
                and (not options.semantic_types or atom[_CUI] in types)
            ):
                yield atom

    def notes() -> Iterator[tuple[str, Notes]]:
        for cui, group in groupby(atoms(), itemgetter(_CUI)):
            every = list(group)
            live = [atom for atom in every if atom[_SUPPRESS] not in _SUPPRESSED]
            own = live or every
            name = max(own, key=lambda a: (a[_TS] == "P", a[_STT] == "PF", a[_ISPREF] == "Y"))[_STR]
            texts = dict.fromkeys(atom[_STR] for atom in own)
            synonyms = tuple([Synonym(text, "exact") for text in texts if text != name])
            concepts.append(Concept(id := _PREFIX + cui, name, synonyms, types.get(cui, ""), (), not live))
            xrefs = dict.fromkeys(f"{atom[_SAB]}:{atom[_CODE]}" for atom in own if atom[_CODE] != "NOCODE")
            yield id, Notes(definitions.get(cui, ""), tuple(xrefs), "", tuple(merged.get(cui, ())))

    packed = saved.compact(notes())
    present = sorted({source for source, _ in seen})
    for source in sorted(chosen - set(map(str.upper, present))):
        raise unknown("UMLS source", source, present)
    if not concepts:
        spoken = sorted(
            {code(language) for source, language in seen if not chosen or source.upper() in chosen}
        )
        raise ConceptMatchError(
            f"{file.name} has no string of these sources and semantic types in the language "
            f"{options.language}. The sources have: {', '.join(spoken)}."
        )
    return Release(
        _with_parents(file, concepts, chosen),
        "UMLS",
        "",
        packed,
        heeded=("language", "sources", "semantic_types"),
    )


def _with_parents(file: Input, concepts: list[Concept], sources: set[str]) -> list[Concept]:
    parents: dict[str, dict[str, None]] = {}
    # A row says what its second concept is to its first.
    for row in _beside(file, "MRREL.RRF", 16):
        is_a = row[3] == "PAR" and row[7] in ("", "inverse_isa") and row[0] != row[4]
        if is_a and row[14] not in _SUPPRESSED and (not sources or row[10].upper() in sources):
            parents.setdefault(_PREFIX + row[0], {})[intern(_PREFIX + row[4])] = None
    return [c._replace(parents=tuple(parents[c.id])) if c.id in parents else c for c in concepts]
