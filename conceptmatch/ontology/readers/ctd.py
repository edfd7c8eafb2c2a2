"""The vocabularies of the Comparative Toxicogenomics Database, as TSV or CSV. The header is in a comment."""

import csv
import re
from itertools import chain

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.cells import delimited
from conceptmatch.ontology.concept import Concept, Notes, Release, synonyms_of
from conceptmatch.ontology.readers.inputs import Input

_HEADER = re.compile(
    r'"?#?[ \t]*(Disease|Chemical|Gene|Anatomy|Pathway)(?:Name|Symbol)"?([\t,;])(?:"?GeneName"?\2)?"?\1ID\b'
)
_TITLES = {
    "Disease": "diseases",
    "Chemical": "chemicals",
    "Gene": "genes",
    "Anatomy": "anatomy",
    "Pathway": "pathways",
}
_SYNONYMS = ("GeneName", "Synonyms", "MESHSynonyms", "CTDCuratedSynonyms", "ExternalSynonyms")
_XREFS = {"CasRN": "CAS", "DrugBankIDs": "DrugBank", "UniProtIDs": "UniProtKB", "PharmGKBIDs": "PharmGKB"}


def recognises(file: Input) -> bool:
    """A table of a user's own may have such headings too, but no comment around them."""
    return any(
        _HEADER.match(line) and ("#" in line or "TreeNumbers" in line)
        for line in file.start.split("\n", 99)[:99]
    )


def read(file: Input) -> Release:
    lines, version = file.lines(), ""
    for number, line in enumerate(lines, 1):  # noqa: B007
        if header := _HEADER.match(line):
            break
        if "Report created:" in line:
            version = line.partition(":")[2].strip(' \t,;"\n')
    else:
        raise ConceptMatchError(f"{file.name} has no line of fields.")
    kind, separator = header.groups()
    fields = [field.strip("# \t") for field in next(csv.reader([line], delimiter=separator))]
    if any(re.fullmatch(f"(?!{kind})[A-Z]\\w+(Name|Symbol)", field) for field in fields):
        raise ConceptMatchError(
            f"{file.name} is one of CTD's tables of associations. Name a vocabulary, such as "
            "CTD_diseases.tsv.gz."
        )
    prefix = "NCBIGene:" * (kind == "Gene")
    concepts, notes = [], []

    def listed(*columns: str) -> list[str]:
        items = chain.from_iterable(row.get(column, "").split("|") for column in columns)
        return list(dict.fromkeys(filter(None, map(str.strip, items))))

    for found in delimited(lines, file.name, separator, len(fields), number + 1):
        if isinstance(found, ConceptMatchError):
            raise found
        if found[1][0].startswith("#") or not any(map(str.strip, found[1])):
            continue
        row = dict(zip(fields, map(str.strip, found[1]), strict=False))
        if not row.get(f"{kind}ID") or any(map(str.strip, found[1][len(fields) :])):
            raise ConceptMatchError(
                f"{file.name}, line {found[0]}: expected the fields {', '.join(fields)}. Is the file cut "
                "short?"
            )
        id, name = prefix + row[f"{kind}ID"], row[fields[0]]
        synonyms = synonyms_of(text for text in listed(*_SYNONYMS) if text != name)
        concepts.append(Concept(id, name, synonyms, "", tuple(listed("ParentIDs"))))
        alt_ids = tuple(prefix + other.replace("DO:DOID:", "DOID:") for other in listed(f"Alt{kind}IDs"))
        xrefs = [f"{space}:{value}" for column, space in _XREFS.items() for value in listed(column)]
        xrefs += [other for other in alt_ids if other.partition(":")[0] != id.partition(":")[0]]
        notes.append((id, Notes(row.get("Definition", ""), tuple(xrefs), "", alt_ids)))
    return Release(concepts, f"CTD {_TITLES[kind]}", version, notes)
