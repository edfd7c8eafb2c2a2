"""NCBI Gene's `gene_info`. A gene's name is its symbol, its namespace its taxon, and its kind its type."""

import re
from collections.abc import Iterator
from itertools import filterfalse, islice
from operator import itemgetter
from sys import intern

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.cells import Cells
from conceptmatch.io.spreadsheets import Column, heading
from conceptmatch.ontology.concept import Concept, Notes, Release, synonyms_of
from conceptmatch.ontology.notes import PackedNotes
from conceptmatch.ontology.readers.inputs import Input

# What NCBI writes where it knows no name.
_UNNAMED = {"", "-", "hypothetical protein", "uncharacterized protein", "pseudo", "ncRNA", "tRNA"}
_NEEDED: tuple[Column, ...] = (("tax_id", "taxid"), ("geneid", "gene_id"), "symbol", ("synonyms", "aliases"))
_READ = (
    *("taxid", "geneid", "symbol", "synonyms", "dbxrefs", "description", "symbolfromnomenclatureauthority"),
    *("fullnamefromnomenclatureauthority", "otherdesignations", "typeofgene"),
)
# Some databases' ids hold their prefix, as in HGNC:HGNC:11998.
_DOUBLED = re.compile("HGNC:(?=HGNC:)|MGI:(?=MGI:)|VGNC:(?=VGNC:)|CGNC:(?=CGNC:)")
# Older releases have spaces between the headings, and tabs between the cells.
_OLD_HEADER = "#Format: tax_id GeneID Symbol LocusTag"
_OLD_HEADINGS = (
    *("tax_id", "GeneID", "Symbol", "LocusTag", "Synonyms", "dbXrefs", "chromosome", "map_location"),
    *("description", "type_of_gene", "Symbol_from_nomenclature_authority"),
    *("Full_name_from_nomenclature_authority", "Nomenclature_status", "Other_designations"),
    *("Modification_date", "Feature_type"),
)


def recognises(file: Input) -> bool:
    """Some of its columns make a term list only for a user who says what they hold."""
    needed = (*_NEEDED, "locustag") if file.options.columns else _NEEDED
    return file.start.startswith(_OLD_HEADER) or (not file.root and file.table.has(needed))


def read(file: Input) -> Release:
    concepts: list[Concept] = []
    rows: Iterator[Cells | ConceptMatchError]
    if file.start.startswith(_OLD_HEADER):
        rows = islice(file.table.cells(header=_OLD_HEADINGS, separator="\t"), 1, None)
    else:
        rows = file.table.cells(_NEEDED)
    keys = [key.replace("_", "") for key in file.table.headings]
    pick = itemgetter(*(keys.index(key) if key in keys else -1 for key in _READ))
    # The table that NCBI's website saves has aliases, with commas between them.
    between = ", " if heading(file.table.headings["synonyms"]) == "aliases" else "|"
    # NCBI leaves no cell empty, so a row without its date is not whole.
    date = keys.index("modificationdate") if "modificationdate" in keys else keys.index("symbol")
    notes = PackedNotes()
    for row in rows:
        if isinstance(row, ConceptMatchError):
            raise row
        cells = map(str.strip, pick([*row[1], ""]))
        taxon, gene, symbol, aliases, xrefs, description, official, full, others, kind = cells
        if taxon.startswith("#"):  # Files that were joined repeat the header.
            continue
        if not gene.isdigit() or not row[1][date]:
            raise ConceptMatchError(
                f"{file.name}, line {row[0]}: expected the columns of gene_info. Is the file cut short?"
            )
        if symbol == "NEWENTRY":  # It stands for a taxon's genes that have no record yet.
            continue
        texts = dict.fromkeys([official, *aliases.split(between), description, full, *others.split("|")])
        texts.pop(symbol, None)
        synonyms, id = synonyms_of(filterfalse(_UNNAMED.__contains__, texts)), f"NCBIGene:{gene}"
        concepts.append(Concept(id, symbol, synonyms, intern(taxon), (), False, intern(kind.strip("-"))))
        references = _DOUBLED.sub("", xrefs).split("|") if ":" in xrefs else ()
        notes.add(id, Notes("" if description == "-" else description, tuple(references)))
    return Release(concepts, "NCBI Gene", notes=notes)
