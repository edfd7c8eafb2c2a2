"""The formats of vocabularies, and how a file's first lines tell which it has."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.spreadsheets import is_binary
from conceptmatch.ontology.concept import Release
from conceptmatch.ontology.readers import (
    babelon,
    cellosaurus,
    claml,
    conceptmapper,
    ctd,
    fhir,
    genes,
    hgnc,
    icd,
    loinc,
    mesh,
    obo,
    obographs,
    omop,
    rdfxml,
    rrf,
    snomed,
    taxonomy,
    termlist,
    turtle,
)
from conceptmatch.ontology.readers.inputs import Input

KINDS = "OBO, OWL, SKOS, a table of terms, a word list, or another format in docs/vocabularies.md"


class Format(NamedTuple):
    name: str
    read: Callable[[Input], Release]
    recognises: Callable[[Input], object]
    main: tuple[str, ...] = ()
    """Patterns for the name of its main file in a folder, the best first."""
    beside: str = ""
    """A pattern for the names of the further files that it reads."""
    spreads: bool = False
    """Whether these may lie anywhere in the folder that the user names."""


def _root(*tags: str) -> Callable[[Input], bool]:
    return lambda file: file.root in tags


def _starts(pattern: str) -> Callable[[Input], object]:
    return lambda file: re.match(pattern, file.start)


def _has(pattern: str) -> Callable[[Input], object]:
    return lambda file: re.search(pattern, file.start)


def _read_json(file: Input) -> Release:
    """Keys come in any order, so only the whole text tells FHIR from OBO Graphs."""
    with file.text() as stream:
        source = stream.read()
    try:
        data = json.loads(source)
    except (ValueError, RecursionError) as error:
        raise ConceptMatchError(
            f"{file.name}, line {getattr(error, 'lineno', 1)}: this is not valid JSON "
            f"({getattr(error, 'msg', 'too deep or too long')}). Is the file cut short?"
        ) from None
    is_fhir = isinstance(data, dict) and "resourceType" in data
    return fhir.from_resource(data, file) if is_fhir else obographs.from_json(data, file)


_COMMENTS = r"(?:#.*\n\s*+)*+"

# The first that fits a file is taken.
FORMATS = (
    Format("RDF/XML", rdfxml.read, _root("RDF")),
    Format("ClaML", claml.read, _root("ClaML")),
    Format("FHIR XML", fhir.read_xml, _root("CodeSystem")),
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
    Format("JSON", _read_json, _has(r'(?m)\A\{|^[{ \t]*"(graphs|resourceType)"\s*:')),
    Format("NCBI taxdump", taxonomy.read_archive, lambda file: file.head[257:262] == b"ustar"),
    Format(
        "Cellosaurus OBO", cellosaurus.read_obo, _has(r"(?im)^(ontology|default-namespace): *cellosaurus *$")
    ),
    Format("OBO", obo.read, _has(r"(?im)^[ \t]*(format-version\s*:|\[(term|typedef)\])")),
    Format("Cellosaurus", cellosaurus.read_text, _has(r"(?m)^ID   .+\nAC   CVCL_")),
    Format("UMLS", rrf.UMLS.read, _has(r"(?m)^C\w[0-9]{5,}\|[A-Z]{3}\|[PSps]\|"), *rrf.UMLS.files),
    Format("RxNorm", rrf.RXNORM.read, _has(r"(?m)^[0-9]+\|[A-Z]{3}(\|[^|\n]*){16}"), *rrf.RXNORM.files),
    Format("ICD-10-CM", icd.read, icd.recognises, (icd.ORDER, icd.CODES)),
    Format("NCBI nodes.dmp", taxonomy.read_nodes, _starts(r"[0-9]+\t\|\t[0-9]+(\t\|\t[^\t\n]*){3}")),
    Format(
        "NCBI names.dmp",
        taxonomy.read_names,
        _has(r"(?m)^\S+\t\|\t[^\t\n]*\t\|\t"),
        (taxonomy.MAIN,),
        taxonomy.BESIDE,
    ),
    Format("NCBI gene_info", genes.read, genes.recognises),
    Format("CTD", ctd.read, ctd.recognises),
    Format("SNOMED CT", snomed.read, snomed.recognises, snomed.MAIN, snomed.BESIDE, spreads=True),
    Format("OMOP", omop.read, omop.TABLE.recognises, (omop.MAIN,), omop.BESIDE),
    Format("LOINC", loinc.read, loinc.TABLE.recognises, loinc.MAIN, loinc.BESIDE),
    Format("HGNC", hgnc.read, hgnc.TABLE.recognises, (hgnc.MAIN,), hgnc.BESIDE),
    Format("Babelon", babelon.read, lambda file: file.table.has(babelon.COLUMNS)),
    Format("table", termlist.read, lambda file: is_binary(file.head) or not file.root),
)
_NAME_MAIN = "name {}, and the files beside it are read too"
_REFUSED = {
    r"(?m)^(Prefix[(:]|<Ontology\s)": "it is OWL, but not as RDF/XML or Turtle. Use `robot convert`",
    r"(?i)\A<(!doctype )?html": "it is a web page. Download the file itself",
    r"\Aversion https://git-lfs": "it is a Git LFS pointer. Fetch the file with `git lfs pull`",
    r'\A[\[{][\s\S]*"@(context|graph|id)"': "it is JSON-LD. Convert it to Turtle",
    r"\A\[\s*[\[{\"]": "it is a JSON list. Save it as a table, or pass it to Ontology as a DataFrame",
    r"\AC\w[0-9]{5,}\|(T[0-9]{3}|A?[0-9]*)\|.*\|\n": _NAME_MAIN.format("MRCONSO.RRF"),
    r"\A[0-9]*\|[^|\n]*\|(CUI|AUI|[AB][0-9.]*)\|.*\|\n": _NAME_MAIN.format("RXNCONSO.RRF"),
    r"(?i)\Aconcept_id\Wconcept_synonym_name|\Aconcept_id_1\W": _NAME_MAIN.format("CONCEPT.csv"),
    r"\A(?:[<@#]|(?i:prefix))[\s\S]*id\.nlm\.nih\.gov/mesh/(?:[0-9]{4}/)?vocab#": (
        "it is MeSH as RDF. Download MeSH as XML, such as desc2025.gz"
    ),
    r"(?m)\A[^<][\s\S]*^<(\?xml|rdf:RDF)\s": "something stands before its XML. Remove that",
    r"(?m)^\s*<ICD10CM\.(tabular|index)": "it is ICD-10-CM as XML. Give its order file",
    r"(?m)^\s*<Cellosaurus[\s>]": "it is Cellosaurus as XML. Give cellosaurus.txt or cellosaurus.obo",
    r'\A\{\s*"response(Header)?"[\s\S]*"hgnc_id"': "it is HGNC as JSON. Give hgnc_complete_set.txt",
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
