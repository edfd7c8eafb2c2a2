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
# What the second concept of a relation is to the first, and the first to the second.
_RELATIONS = {"NRW": ("narrow", "broad"), "BRD": ("broad", "narrow")}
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
        scopes, terms = _scopes(record), {}
        for concept in record.iterfind("ConceptList/Concept"):
            is_own = concept.get("PreferredConceptYN") != "N"
            for term in texts(concept, "TermList/Term/String"):
                if is_own or term not in terms:
                    terms[term] = "exact" if is_own else scopes.get(concept.findtext("ConceptUI"), "related")
        synonyms = tuple(Synonym(*term) for term in terms.items() if term[0] != names[0])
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
    return Release(concepts, "MeSH", notes=notes, files_terms=True)


def _scopes(record: markup.Element) -> dict[str | None, str]:
    """What each of a record's concepts is to its preferred one, by their UIs."""
    scopes: dict[str | None, str] = {}
    preferred = record.findtext("ConceptList/Concept[@PreferredConceptYN='Y']/ConceptUI")
    for relation in record.iterfind("ConceptList/Concept/ConceptRelationList/ConceptRelation"):
        first, second = relation.findtext("Concept1UI"), relation.findtext("Concept2UI")
        onward, back = _RELATIONS.get(relation.get("RelationName", ""), ("related", "related"))
        if first == preferred or scopes.get(first) == onward:
            scopes.setdefault(second, onward)
        elif second == preferred:
            scopes.setdefault(first, back)
    return scopes
