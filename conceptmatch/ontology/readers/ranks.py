"""A taxon's rank as NCBI's dump spells it, from the ways in which the NCBITaxon ontology states it."""

import re
from functools import cache

# The Taxonomic Rank Vocabulary's ids, from 1 on.
_TAXRANK = (
    *("phylum", "class", "order", "family", "genus", "species", "subclass", "subphylum", "subgenus"),
    *("species group", "species subgroup", "species complex", "infraorder", "suborder", "superclass"),
    *("varietas", "kingdom", "superfamily", "infraclass", "superorder", "parvorder", "superkingdom"),
    *("subspecies", "subfamily", "tribe", "forma", "superphylum", "subtribe", "subkingdom"),
)
_NUMBERED = {f"TAXRANK:{number:07}": rank for number, rank in enumerate(_TAXRANK, 1)}
_NUMBERED |= {"TAXRANK:0000037": "domain", "TAXRANK:0001001": "strain"}


@cache
def name_of(value: str) -> str:
    """`species group` for `NCBITaxon:species_group`, `TAXRANK:0000010`, or the IRI of either."""
    if numbered := re.search(r"TAXRANK[:_]([0-9]+)", value):
        return _NUMBERED.get(id := f"TAXRANK:{numbered[1]}", id)
    rank = re.sub(r".*NCBITaxon#?[:_]", "", value).strip('"').replace("_", " ")
    return "" if rank == "no rank" else rank
