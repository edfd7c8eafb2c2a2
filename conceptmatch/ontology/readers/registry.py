"""The formats of vocabularies, and how a file's first lines tell which it has."""

import re
from collections.abc import Callable
from typing import NamedTuple

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.spreadsheets import is_binary
from conceptmatch.ontology.concept import Release
from conceptmatch.ontology.readers import (
    babelon,
    conceptmapper,
    ctd,
    genes,
    mesh,
    obo,
    obographs,
    rdfxml,
    taxonomy,
    termlist,
    turtle,
    umls,
)
from conceptmatch.ontology.readers.inputs import Input

KINDS = "OBO, OWL, SKOS, a table of terms, a word list, or another format in docs/vocabularies.md"


class Format(NamedTuple):
    name: str
    read: Callable[[Input], Release]
    recognises: Callable[[Input], object]


def _root(*tags: str) -> Callable[[Input], bool]:
    return lambda file: file.root in tags


def _starts(pattern: str) -> Callable[[Input], object]:
    return lambda file: re.match(pattern, file.start)


def _has(pattern: str) -> Callable[[Input], object]:
    return lambda file: re.search(pattern, file.start)


_COMMENTS = r"(?:#.*\n\s*+)*+"

# The first that fits a file is taken.
FORMATS = (
    Format("RDF/XML", rdfxml.read, _root("RDF")),
    Format("MeSH XML", mesh.read, _root(*mesh.ROOTS)),
    Format(
        "ConceptMapper XML",
        conceptmapper.read,
        lambda file: file.root and b"token" in file.head.replace(b"\0", b""),
    ),
    Format(
        "Turtle",
        turtle.read,
        _starts(_COMMENTS + r"((?i:@?prefix\s+[\w.-]*:|@?base)\s*<|(<\S*>|_:\S+)\s+(<\S+>|a)\s)"),
    ),
    Format("OBO Graphs JSON", obographs.read, _has(r'(?m)\A\{|^[{ \t]*"graphs"\s*:')),
    Format("NCBI taxdump", taxonomy.read_archive, lambda file: file.head[257:262] == b"ustar"),
    Format("OBO", obo.read, _has(r"(?im)^[ \t]*(format-version\s*:|\[(term|typedef)\])")),
    Format("UMLS", umls.read, _has(r"(?m)^C\w[0-9]{5,}\|[A-Z]{3}\|[PSps]\|")),
    Format("NCBI nodes.dmp", taxonomy.read_nodes, _starts(r"[0-9]+\t\|\t[0-9]+(\t\|\t[^\t\n]*){3}")),
    Format("NCBI names.dmp", taxonomy.read_names, _has(r"(?m)^\S+\t\|\t[^\t\n]*\t\|\t")),
    Format("NCBI gene_info", genes.read, genes.recognises),
    Format("CTD", ctd.read, ctd.recognises),
    Format("Babelon", babelon.read, lambda file: file.table.has(babelon.COLUMNS)),
    Format("table", termlist.read, lambda file: is_binary(file.head) or not file.root),
)
_REFUSED = {
    r"(?m)^(Prefix[(:]|<Ontology\s)": "it is OWL, but not as RDF/XML or Turtle. Use `robot convert`",
    r"(?i)\A<(!doctype )?html": "it is a web page. Download the file itself",
    r"\Aversion https://git-lfs": "it is a Git LFS pointer. Fetch the file with `git lfs pull`",
    r'\A[\[{][\s\S]*"@(context|graph|id)"': "it is JSON-LD. Convert it to Turtle",
    r"\A\[\s*[\[{\"]": "it is a JSON list. Save it as a table, or pass it to Ontology as a DataFrame",
    r"\AC\w[0-9]{5,}\|(T[0-9]{3}|A?[0-9]*)\|.*\|\n": "name MRCONSO.RRF, and the files beside it are read too",
    r"(?m)\A[^<][\s\S]*^<(\?xml|rdf:RDF)\s": "something stands before its XML. Remove that",
    r"\A%PDF": "it is a PDF",
    r"\A.{0,4}\x11.{0,2}\x1a": "it is an Excel file of the old kind. Save it as .xlsx",
}


def identify(file: Input) -> Format:
    if not file.start:
        raise ConceptMatchError(f"{file.name} is empty. An ontology is {KINDS}.")
    for pattern, reason in _REFUSED.items():
        if re.search(pattern, file.start[:4096]):
            raise ConceptMatchError(f"{file.name} is not an ontology that can be read here: {reason}.")
    for format in FORMATS:
        if format.recognises(file):
            return format
    raise ConceptMatchError(
        f"{file.name} is not an ontology: it is XML that starts with <{file.root}>. Give {KINDS}."
    )
