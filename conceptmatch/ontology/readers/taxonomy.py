"""The dump of the NCBI Taxonomy. A taxon's rank is its kind, and its namespace too."""

import tarfile
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from sys import intern

from conceptmatch.errors import ConceptMatchError
from conceptmatch.ontology.concept import Concept, Notes, Release, Synonym
from conceptmatch.ontology.readers.inputs import Input, warn

MAIN, BESIDE = r"names\.dmp", r"(nodes|merged)\.dmp"
_PREFIX = "NCBITaxon:"
# A class of name that is not here, such as a misspelling, is related.
_SCOPES = {
    **dict.fromkeys(("scientific name", "synonym", "equivalent name", "common name", "acronym"), "exact"),
    **dict.fromkeys(("genbank synonym", "genbank common name", "genbank acronym"), "exact"),
    "includes": "narrow",
    "in-part": "broad",
}
# Citations and specimen numbers.
_NO_NAMES = ("authority", "type material")


class _Dump:
    """The files of a dump, taken in any order."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.synonyms: dict[str, list[Synonym]] = {}
        self.nodes: dict[str, tuple[str, str]] = {}
        self.merged: dict[str, list[str]] = {}

    def add(self, kind: str, path: str, lines: Iterable[str]) -> None:
        if kind == "names.dmp":
            for taxon, text, _, role in _rows(path, lines, 4):
                if role == "scientific name" and taxon not in self.names:
                    self.names[taxon] = text
                elif role not in _NO_NAMES:
                    self.synonyms.setdefault(taxon, []).append(Synonym(text, _SCOPES.get(role, "related")))
        elif kind == "nodes.dmp":
            self.nodes = {taxon: (parent, intern(rank)) for taxon, parent, rank in _rows(path, lines, 3)}
        elif kind == "merged.dmp":
            for old, new in _rows(path, lines, 2):
                self.merged.setdefault(new, []).append(_PREFIX + old)

    def release(self, taxa: Iterable[str]) -> Release:
        concepts = []
        for taxon in taxa:
            parent, rank = self.nodes.get(taxon, (taxon, ""))
            synonyms, parents = tuple(self.synonyms.get(taxon, ())), (_PREFIX + parent,) * (parent != taxon)
            name, kind = self.names.get(taxon, ""), "" if rank == "no rank" else rank
            concepts.append(Concept(_PREFIX + taxon, name, synonyms, rank, parents, kind=kind))
        notes = [(_PREFIX + taxon, Notes(alt_ids=tuple(old))) for taxon, old in self.merged.items()]
        return Release(concepts, "ncbitaxon" * bool(self.names), notes=notes)


def _rows(path: str, lines: Iterable[str], width: int) -> Iterator[list[str]]:
    for number, line in enumerate(lines, 1):
        cells = line.split("\t|", width)
        if len(cells) > width and cells[0].isdigit():
            yield [cell.strip() for cell in cells[:width]]
        elif line.strip():
            raise ConceptMatchError(
                f"{path}, line {number}: expected {width} fields, each ended by a tab and |. Is the file "
                "cut short?"
            )


def read_names(file: Input) -> Release:
    dump = _Dump()
    dump.add("names.dmp", file.name, file.lines())
    for kind in "nodes.dmp", "merged.dmp":
        if other := file.lines_beside(kind):
            dump.add(kind, *other)
    if not dump.nodes:
        warn(f"There is no nodes.dmp beside {file.name}. Without it the taxa have no hierarchy.")
    return dump.release({**dump.names, **dump.synonyms})


def read_nodes(file: Input) -> Release:
    """The hierarchy alone, to be joined with names."""
    dump = _Dump()
    dump.add("nodes.dmp", file.name, file.lines())
    return dump.release(dump.nodes)


def read_archive(file: Input) -> Release:
    dump = _Dump()
    try:
        with tarfile.open(fileobj=file.stream, mode="r|") as archive:
            for member in archive:
                kind, path = PurePath(member.name).name, f"{file.name}/{member.name}"
                if member.isfile() and kind.endswith(".dmp") and (stream := archive.extractfile(member)):
                    dump.add(kind, path, (line.decode(errors="replace") for line in stream))
    except tarfile.TarError as error:
        raise ConceptMatchError(f"{file.name} is truncated or damaged ({error}). Get a new copy.") from None
    if not dump.names:
        raise ConceptMatchError(
            f"{file.name} is an archive without names.dmp. Unpack it and name the file to read."
        )
    return dump.release({**dump.names, **dump.synonyms})
