"""NCBI Gene's `gene_info`. A gene's name is its symbol, and its namespace its taxon."""

from collections.abc import Iterator
from sys import intern

from conceptmatch.errors import ConceptMatchError
from conceptmatch.ontology import saved
from conceptmatch.ontology.concept import Concept, Notes, Release, Synonym
from conceptmatch.ontology.inputs import Input

# What NCBI writes where it knows no name.
_UNNAMED = {"", "-", "hypothetical protein", "uncharacterized protein", "pseudo", "ncRNA", "tRNA"}


def read(file: Input) -> Release:
    concepts: list[Concept] = []

    def notes() -> Iterator[tuple[str, Notes]]:
        for number, line in enumerate(file.lines(), 1):
            if line.startswith(("#", "tax_id")) or not line.strip():
                continue
            if len(cells := [cell.strip() for cell in line.split("\t")]) < 14 or not cells[1].isdigit():
                raise ConceptMatchError(
                    f"{file.name}, line {number}: expected the columns of gene_info. Is the file cut short?"
                )
            taxon, gene, symbol, _, aliases, xrefs, _, _, description, _, official, full, _, others = cells[
                :14
            ]
            if symbol == "NEWENTRY":  # It stands for a taxon's genes that have no record yet.
                continue
            texts = dict.fromkeys([official, *aliases.split("|"), description, full, *others.split("|")])
            synonyms = tuple(
                Synonym(text, "exact") for text in texts if text != symbol and text not in _UNNAMED
            )
            concepts.append(Concept(id := f"NCBIGene:{gene}", symbol, synonyms, intern(taxon)))
            # Some databases' ids hold their prefix, as in HGNC:HGNC:11998.
            references = (
                ":".join(dict.fromkeys(xref.split(":"))) for xref in xrefs.split("|") if ":" in xref
            )
            yield id, Notes("" if description == "-" else description, tuple(references))

    return Release(concepts, notes=saved.compact(notes()))
