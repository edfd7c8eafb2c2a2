"""HGNC's tables: the complete set, a custom or BioMart download, and the list of withdrawn entries.

As in `gene_info`, a gene's name is its symbol, its namespace its taxon, and its kind its type.
"""

import re

from conceptmatch.ontology.concept import Concept, Notes, Release
from conceptmatch.ontology.readers.columns import Items
from conceptmatch.ontology.readers.inputs import Input
from conceptmatch.ontology.readers.published import Field, Published

MAIN, BESIDE = r"hgnc_complete_set.*\.(txt|tsv)", r"withdrawn\.(txt|tsv)"
_HUMAN = "9606"
# NCBI's types, by a word of HGNC's locus group or locus type.
_TYPES = {"pseudogene": "pseudo", "protein": "protein-coding", "rna": "ncRNA", "unknown": "unknown"}


def _symbols(cell: str) -> list[str]:
    return re.split("[|,]", cell)


def _names(cell: str) -> list[str]:
    """A custom download has quotes around each name, since names hold commas."""
    return [name.strip('"') for name in re.split(r'\||", *"', cell)]


def _type(cell: str) -> list[str]:
    return [next((kind for word, kind in _TYPES.items() if word in cell.lower()), "other")]


def _ids(prefix: str) -> Items:
    return lambda cell: [prefix + id.strip().removeprefix(prefix) for id in _symbols(cell) if id.strip()]


def _each(field: Field, *headings: str) -> dict[str, Field]:
    return dict.fromkeys(headings, field)


_SYMBOLS = ("alias_symbol", "alias_symbols", "prev_symbol", "previous_symbol", "previous_symbols")
_NAMES = ("alias_name", "alias_names", "name_synonyms", "prev_name", "previous_name", "previous_names")
_FIELDS = {
    "hgnc_id": Field("id", _ids("HGNC:")),
    **_each(
        Field("name", lambda cell: [cell.removesuffix("~withdrawn")]),
        *("symbol", "approved_symbol", "withdrawn_symbol"),
    ),
    **_each(Field("exact"), "name", "approved_name"),
    **_each(Field("exact", _symbols), *_SYMBOLS, "synonyms"),
    **_each(Field("exact", _names), *_NAMES),
    "status": Field("obsolete", lambda cell: ["true"] * bool(re.search("(?i)withdrawn|merged", cell))),
    **_each(Field("kind", _type), "locus_group", "locus_type"),
    **_each(Field("xrefs", _ids("NCBIGene:")), "entrez_id", "ncbi_gene_id"),
    "ensembl_gene_id": Field("xrefs", _ids("Ensembl:")),
    "uniprot_ids": Field("xrefs", _ids("UniProtKB:")),
    "omim_id": Field("xrefs", _ids("OMIM:")),
    **_each(
        Field("replaced_by", re.compile("HGNC:[0-9]+").findall),
        *("merged_into_report_s_i_e_hgnc_id_symbol_status", "merged_into_report_i_e_hgnc_id_symbol_status"),
    ),
}
TABLE = Published("HGNC", ("hgnc_id", ("symbol", "approved_symbol", "withdrawn_symbol")), _FIELDS)
# What a custom download has in place of a withdrawn entry's name.
_WITHDRAWN = re.compile(r"(?:entry|symbol) withdrawn(?:, see (?:\[(HGNC:[0-9]+)\]|(\S+))$)?", re.I).match


def read(file: Input) -> Release:
    release = TABLE.read(file)
    concepts, notes = release.concepts, list(release.notes)
    for table in file.tables(BESIDE):
        if table.has(TABLE.needed):
            withdrawn = TABLE.of(table)
            concepts += withdrawn.concepts
            notes += withdrawn.notes
    approved = {concept.name: concept.id for concept in concepts if not concept.obsolete}
    for number, concept in enumerate(concepts):
        concepts[number] = concept = _tidied(concept)
        if gone := next(filter(None, (_WITHDRAWN(text) for text, _ in concept.synonyms)), None):
            concepts[number] = concept._replace(synonyms=(), obsolete=True)
            if successor := gone[1] or approved.get(gone[2]):
                notes.append((concept.id, Notes(replaced_by=(successor,))))
    return release._replace(concepts=concepts, notes=notes)


def _tidied(concept: Concept) -> Concept:
    synonyms = dict.fromkeys(synonym for synonym in concept.synonyms if synonym.text != concept.name)
    return concept._replace(synonyms=tuple(synonyms), namespace=_HUMAN)
