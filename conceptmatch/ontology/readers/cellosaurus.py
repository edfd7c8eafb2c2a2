"""Cellosaurus, in its text form and as OBO. Both give the same concepts."""

import re

from conceptmatch.errors import ConceptMatchError
from conceptmatch.ontology.concept import Concept, Notes, Release, synonyms_of
from conceptmatch.ontology.notes import PackedNotes
from conceptmatch.ontology.readers import obo
from conceptmatch.ontology.readers.inputs import Input

NAME = "Cellosaurus"
_READ = frozenset(("ID", "AC", "AS", "SY", "DR", "OX", "HI", "CA"))


def read_obo(file: Input) -> Release:
    """The OBO file calls every synonym related, although each is a name of the same line."""
    release = obo.read(file)
    concepts = [
        concept._replace(synonyms=synonyms_of(text for text, _ in concept.synonyms), namespace="")
        for concept in release.concepts
    ]
    return release._replace(concepts=concepts, name=NAME)


def read_text(file: Input) -> Release:
    concepts, notes = [], PackedNotes()
    fields: dict[str, list[str]] = {}
    for number, line in enumerate(file.lines(), 1):
        if line.startswith("//"):
            if "ID" not in fields or "AC" not in fields:
                raise ConceptMatchError(f"{file.name}, line {number}: this entry lacks its ID or AC line.")
            id = fields["AC"][0].rstrip(";")
            synonyms = synonyms_of(_items(fields, "SY"))
            concepts.append(Concept(id, fields["ID"][0], synonyms))
            notes.add(id, _notes(fields))
            fields = {}
        elif line[2:5] == "   " and line[:2] in _READ:
            if line[:2] == "ID" and fields:
                raise ConceptMatchError(f"{file.name}, line {number}: the entry above does not end with //.")
            fields.setdefault(line[:2], []).append(line[5:].strip())
    if fields:
        raise ConceptMatchError(f"{file.name} ends in the middle of an entry. Is the file cut short?")
    version = re.search(r"(?m)^ *Version: *(\S+)", file.start)
    return Release(concepts, NAME, version[1] if version else "", notes)


def _items(fields: dict[str, list[str]], code: str) -> list[str]:
    return [item.strip() for value in fields.get(code, ()) for item in value.split("; ") if item.strip()]


def _notes(fields: dict[str, list[str]]) -> Notes:
    xrefs = [value.replace("; ", ":", 1) for value in fields.get("DR", ())]
    xrefs += [value.partition(";")[0].replace("=", ":") for value in fields.get("OX", ())]
    return Notes(
        xrefs=tuple(xrefs),
        alt_ids=tuple(_items(fields, "AS")),
        links=tuple(("derived_from", value.partition(" ")[0]) for value in fields.get("HI", ())),
        subsets=tuple(value.replace(" ", "_") for value in fields.get("CA", ())),
    )
