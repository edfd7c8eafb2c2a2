"""MeSH XML: descriptors, supplementary concepts and qualifiers."""

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io import markup
from conceptmatch.ontology.concept import Concept, Notes, Release, Synonym
from conceptmatch.ontology.readers.inputs import Input

# Each kind of record, with what its id and name elements start with.
_RECORDS = {
    "DescriptorRecord": "Descriptor",
    "SupplementalRecord": "SupplementalRecord",
    "QualifierRecord": "Qualifier",
}
ROOTS = tuple(f"{record}Set" for record in _RECORDS)


def read(file: Input) -> Release:
    def texts(record: markup.Element, path: str) -> list[str]:
        found = (markup.text_of(element, file.name).strip() for element in record.iterfind(path))
        return list(dict.fromkeys(filter(None, found)))

    concepts, notes = [], []
    places: dict[str, str] = {}
    for record in markup.elements(file.stream, file.name, *_RECORDS):
        kind = _RECORDS[markup.local_name(record)]
        ids, names = texts(record, f"{kind}UI"), texts(record, f"{kind}Name/String")
        if not ids or not names:
            raise ConceptMatchError(f"{file.name}, line {record.sourceline}: a record needs a UI and a name.")
        id, numbers = f"MESH:{ids[0]}", texts(record, "TreeNumberList/TreeNumber")
        # MeSH itself files a text under a record for any of its entry terms, so all are exact.
        terms = texts(record, "ConceptList/Concept/TermList/Term/String")
        synonyms = tuple(Synonym(term, "exact") for term in terms if term != names[0])
        headings = texts(record, "HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI")
        parents = tuple(f"MESH:{heading.lstrip('*')}" for heading in headings)
        concepts.append(Concept(id, names[0], synonyms, "", parents))
        scope = texts(record, "ConceptList/Concept[@PreferredConceptYN='Y']/ScopeNote") + texts(
            record, "Note"
        )
        xrefs = tuple(f"UMLS:{cui}" for cui in texts(record, "ConceptList/Concept/ConceptUMLSUI"))
        notes.append((id, Notes([*scope, ""][0], xrefs, alt_ids=tuple(numbers))))
        places |= dict.fromkeys(numbers, id)
    for row, (_, note) in enumerate(notes):
        above = (places.get(number.rpartition(".")[0]) for number in note.alt_ids)
        parents = tuple(dict.fromkeys((*concepts[row].parents, *filter(None, above))))
        concepts[row] = concepts[row]._replace(parents=parents)
    return Release(concepts, "MeSH", notes=notes)
