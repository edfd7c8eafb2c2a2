"""LOINC: its table or the core of that, with replacements and the hierarchy where the release has them."""

from conceptmatch.ontology.concept import Concept, Notes, Release
from conceptmatch.ontology.readers.inputs import Input, cells_of
from conceptmatch.ontology.readers.published import Field, Published, one_of

_REPLACEMENTS, _HIERARCHY = r"MapTo\.csv", r"(ComponentHierarchyBySystem|MultiAxialHierarchy)\.csv"
MAIN, BESIDE = (r"Loinc\.csv", r"LoincTableCore\.csv"), f"{_REPLACEMENTS}|{_HIERARCHY}"
# COMPONENT and RELATEDNAMES2 are left out, since hundreds of codes share each of their words.
TABLE = Published(
    "LOINC",
    ("loinc_num", "long_common_name"),
    {
        "loinc_num": Field("id"),
        "long_common_name": Field("name"),
        "shortname": Field("exact"),
        "displayname": Field("exact"),
        "consumer_name": Field("exact"),
        "linguisticvariantdisplayname": Field("exact"),
        "class": Field("namespace"),
        "definitiondescription": Field("definition"),
        "status": Field("obsolete", one_of("deprecated")),
    },
    "LOINC",
)


def read(file: Input) -> Release:
    release = TABLE.read(file)
    notes = list(release.notes)
    for table in file.tables(_REPLACEMENTS):
        notes += [(old, Notes(replaced_by=(new,))) for _, (old, new) in cells_of(table, "loinc", "map_to")]
    parents: dict[str, dict[str, None]] = {}
    for table in file.tables(_HIERARCHY):
        for _, (code, parent) in cells_of(table, "code", "immediate_parent"):
            parents.setdefault(code, {}).update(dict.fromkeys([parent] if parent else []))
    concepts = [c._replace(parents=tuple(parents.get(c.id, ()))) for c in release.concepts]
    # The parts that group the codes, such as "Blood", are no tests. Without a name they never match.
    concepts += [
        Concept(id, "", parents=tuple(above)) for id, above in parents.items() if id.startswith("LP")
    ]
    return release._replace(concepts=concepts, notes=notes)
