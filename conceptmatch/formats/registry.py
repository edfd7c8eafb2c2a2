"""The formats that can be read, what each can serve as, and how a file's format is told."""

import re
from collections.abc import Callable
from typing import NamedTuple

from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.formats import (
    bioc,
    brat,
    gsc,
    jats,
    knowtator,
    medline,
    pdf,
    plain,
    pubmed,
    pubtator,
    records,
    refused,
    rows,
    webpage,
    word,
)
from conceptmatch.formats.inputs import Input, Reader, Role
from conceptmatch.io import markup, names
from conceptmatch.io.spreadsheets import is_binary


class Format(NamedTuple):
    name: str
    read: Reader
    roles: tuple[Role, ...]
    suffixes: tuple[str, ...]
    recognises: Callable[[Input], object] | None = None
    """A test of a file's first lines, where its suffix is not enough."""


def _root(*tags: str) -> Callable[[Input], bool]:
    return lambda file: markup.root_name(file.head) in tags


def _starts(pattern: str) -> Callable[[Input], object]:
    return lambda file: re.match(pattern, file.start)


def _has_rows(test: Callable[[Input], bool]) -> Callable[[Input], bool]:
    """Looking for a header costs more than reading a short text, so a word of it is looked for first."""
    return lambda file: bool(is_binary(file.head) or _OFFSETS.search(file.start, 0, 4096)) and test(file)


def _has_objects(file: Input) -> bool:
    first = file.start.partition("\n")[0]
    return first.startswith("{") and all(f'"{key}"' in first for key in rows.REQUIRED)


STANDOFF_SUFFIXES = (".ann", ".bionlp", ".a1", ".a2")
_TEXTS: tuple[Role, ...] = ("documents",)
_STANDOFF: tuple[Role, ...] = ("gold", "predictions")
_XML, _JSON = (".xml", ".bioc"), (".jsonl", ".ndjson", ".json")
_TABLE = (".csv", ".tsv", ".xlsx", ".parquet")
_OFFSETS = re.compile(r'(?i)(?<![a-z])(end|stop|off1|spans|offsets)[\w ]{0,8}"? *[\t,;|\r\n]')
_PUBTATOR = r"([^\n]*\n){0,5}?[^|\t\n]+\|t\|"

_HTML = (".html", ".htm", ".xhtml")

# What these start with tells them, whatever a file is called.
_UNMISTAKABLE = (
    Format("", refused.read, _TEXTS, refused.SUFFIXES, refused.reason),
    Format("pdf", pdf.read, _TEXTS, (".pdf",), lambda file: re.match(rb"\W{0,8}%PDF-", file.head)),
    Format("docx", word.read, _TEXTS, (".docx",), word.recognises),
    Format("our own page", webpage.read, (), (), webpage.is_ours),
    Format("html", webpage.read, _TEXTS, _HTML, lambda file: webpage.PAGE.match(file.start)),
)
# The first that fits a file is taken.
FORMATS = (
    Format("bioc-xml", bioc.read_xml, _TEXTS + _STANDOFF, _XML, _root("collection")),
    Format("pubmed", pubmed.read, _TEXTS, (*_XML, ".pxml"), pubmed.recognises),
    Format("jats", jats.read, _TEXTS, (*_XML, ".nxml"), jats.recognises),
    Format("knowtator", knowtator.read, _STANDOFF, (*_XML, ".knowtator"), _root("annotations")),
    Format(
        "knowtator2", knowtator.read_project, _STANDOFF, (*_XML, ".knowtator"), _root("knowtator-project")
    ),
    Format("bioc-json", bioc.read_json, _TEXTS + _STANDOFF, (*_JSON, ".bioc"), bioc.is_json),
    Format("pubtator", pubtator.read, _TEXTS + _STANDOFF, (".txt", ".tsv"), _starts(_PUBTATOR)),
    Format("pubtator", pubtator.read, _TEXTS + _STANDOFF, (".pubtator",)),
    Format("medline", medline.read_tagged, _TEXTS, (".txt",), _starts(medline.TAGGED)),
    Format("medline", medline.read_tagged, _TEXTS, (".nbib", ".medline", ".ris")),
    Format("pubmed-text", medline.read_listing, _TEXTS, (".txt",), medline.is_listing),
    Format("brat", brat.read, _STANDOFF, STANDOFF_SUFFIXES),
    Format("gsc-standoff", gsc.read_standoff, _STANDOFF, (".tsv",), gsc.is_standoff),
    Format("tsv", rows.read_table, _TEXTS + _STANDOFF, (*_TABLE, ".txt"), _has_rows(rows.has_texts)),
    Format("tsv", rows.read_table, _STANDOFF, (*_TABLE, ".txt"), _has_rows(rows.is_table)),
    Format("gsc", gsc.read_blocks, _TEXTS + _STANDOFF, (".tsv", ".txt"), _starts(gsc.BLOCKS)),
    Format("jsonl", rows.read_jsonl, _STANDOFF, _JSON, _has_objects),
    Format("jsonl", records.read_jsonl, _TEXTS, (), _starts(r'(?i)\{.*"(text|abstract(text)?)"\s*:')),
    Format("jsonl", records.read_jsonl, _TEXTS, _JSON),
    Format("csv", records.read_table, _TEXTS, (), lambda file: is_binary(file.head)),
    Format("csv", records.read_table, _TEXTS, _TABLE),
    *(format._replace(recognises=None) for format in _UNMISTAKABLE),
    Format("html", webpage.read, _TEXTS, (), lambda file: webpage.FRAGMENT.match(file.start)),
    Format("text", plain.read, _TEXTS, (".txt", ".text")),
)
SUFFIXES = frozenset(suffix for format in FORMATS for suffix in format.suffixes)


def format_names(role: Role) -> list[str]:
    return sorted({format.name for format in FORMATS if format.name and role in format.roles})


def named(name: str, role: Role) -> Format:
    for format in FORMATS:
        if format.name == name and role in format.roles:
            return format
    raise unknown("input format", name, format_names(role))


def identify(file: Input) -> Format:
    """The suffix narrows the choice and the first lines settle it. A file that fits nothing else is text."""
    if file.options.format:
        return named(file.options.format, file.options.role)
    for format in _UNMISTAKABLE:
        if format.recognises and format.recognises(file):
            return format
    suffix = names.suffix(file.path)
    for format in FORMATS:
        candidate = suffix in format.suffixes if suffix in SUFFIXES else format.recognises
        if candidate and (not format.recognises or format.recognises(file)):
            return format
    # A Knowtator 2 project is named by an empty file.
    if suffix not in SUFFIXES or (suffix == ".knowtator" and not file.start):
        return named("text", "documents")
    root = markup.root_name(file.head) or next(
        map(markup.local_name, markup.elements(file.stream, file.name)), ""
    )
    raise ConceptMatchError(
        f"{file.name} is not BioC, PubMed, JATS or Knowtator XML: it starts with the element <{root}>."
    )
