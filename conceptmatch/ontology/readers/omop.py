"""The OMOP vocabularies, as Athena ships them. A concept's namespace is its domain."""

from collections import Counter

from conceptmatch.ontology.concept import Notes, Release, synonyms_of
from conceptmatch.ontology.notes import PackedNotes
from conceptmatch.ontology.readers.inputs import Input, cells_of, warn
from conceptmatch.ontology.readers.published import Field, Published, one_of

_TABLE = r"\.(csv|tsv|txt|parquet)"
MAIN, BESIDE = f"CONCEPT{_TABLE}", f"CONCEPT_(SYNONYM|RELATIONSHIP|ANCESTOR){_TABLE}"
TABLE = Published(
    "OMOP",
    ("concept_id", "concept_name", ("vocabulary_id", "domain_id", "invalid_reason")),
    {
        "concept_id": Field("id"),
        "concept_name": Field("name"),
        "domain_id": Field("namespace"),
        "vocabulary_id": Field("xref_space"),
        "concept_code": Field("xrefs"),
        "invalid_reason": Field("obsolete", one_of("d", "u")),
    },
    "OMOP",
)
# The ids of SNOMED CT's concepts for the languages.
_LANGUAGES = {
    "4180186": "en",
    "4182511": "es",
    "4182504": "de",
    "4180190": "fr",
    "4182503": "nl",
    "4181536": "pt",
    "4180183": "da",
    "4182948": "zh",
}


def read(file: Input) -> Release:
    release = TABLE.read(file)
    notes = PackedNotes(release.notes)
    synonyms, parents = _synonyms(file), _parents(file, notes)
    concepts = release.concepts
    for number, concept in enumerate(concepts):
        if concept.id in synonyms or concept.id in parents:
            texts = dict.fromkeys(synonyms.pop(concept.id, ()))
            own = (*concept.synonyms, *synonyms_of(text for text in texts if text != concept.name))
            concepts[number] = concept._replace(synonyms=own, parents=tuple(parents.pop(concept.id, ())))
    return release._replace(notes=notes, heeded=(*release.heeded, "language"))


def _synonyms(file: Input) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    wanted, seen = file.options.language, Counter[str]()
    for table in file.tables(f"CONCEPT_SYNONYM{_TABLE}"):
        for _, (id, text, code) in cells_of(
            table, "concept_id", "concept_synonym_name", "language_concept_id"
        ):
            language = "en" if code in ("", "0") else _LANGUAGES.get(code, "others")
            seen[language] += 1
            if language == wanted and text:
                found.setdefault(id, []).append(text)
    if seen and wanted not in seen:
        warn(
            f"{file.name} has no synonyms in the language {wanted}, so only its names are read. "
            f"It has: {', '.join(sorted(seen))}."
        )
    return found


def _parents(file: Input, notes: PackedNotes) -> dict[str, list[str]]:
    """Replacements and mappings, which stand in the same table, go to the notes."""
    parents: dict[str, list[str]] = {}
    for table in file.tables(f"CONCEPT_RELATIONSHIP{_TABLE}"):
        columns = "concept_id_1", "concept_id_2", "relationship_id", "invalid_reason"
        for _, (id, other, relation, invalid) in cells_of(table, *columns):
            if invalid in ("D", "U") or id == other:
                continue
            if relation in ("Is a", "RxNorm is a"):
                parents.setdefault(id, []).append(other)
            elif relation in ("Concept replaced by", "Concept same_as to"):
                notes.add(id, Notes(replaced_by=(other,)))
            elif relation == "Maps to":
                notes.add(id, Notes(links=(("maps_to", other),)))
    for table in () if parents else file.tables(f"CONCEPT_ANCESTOR{_TABLE}"):
        columns = (
            "descendant_concept_id",
            "ancestor_concept_id",
            "min_levels_of_separation",
            "max_levels_of_separation",
        )
        for _, (id, other, least, _) in cells_of(table, *columns):
            if least in ("0", "1") and id != other:
                parents.setdefault(id, []).append(other)
    return parents
