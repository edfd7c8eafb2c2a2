"""The formats that can be read, what each can serve as, and how a file's format is told."""

import re
from collections.abc import Callable
from typing import NamedTuple

from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.formats import (
    bioc,
    brat,
    jats,
    knowtator,
    plain,
    pubmed,
    pubtator,
    records,
    rows,
)
from conceptmatch.formats.inputs import Input, Reader, Role
from conceptmatch.io import markup, names
from conceptmatch.io.spreadsheets import find_header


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


def _has_rows(file: Input) -> object:
    top = file.start[:4096]
    return "document" in top.lower() and find_header(top.splitlines(), rows.REQUIRED)


def _has_objects(file: Input) -> bool:
    first = file.start.partition("\n")[0]
    return first.startswith("{") and all(f'"{key}"' in first for key in rows.REQUIRED)


_TEXTS: tuple[Role, ...] = ("documents",)
_STANDOFF: tuple[Role, ...] = ("gold", "predictions")
_XML, _TABLE, _JSON = (".xml", ".bioc"), (".csv", ".tsv"), (".jsonl", ".ndjson", ".json")
_BIOC_JSON = r'(?s)(\[\s*)?\{.*?"(documents|PubTator3)"\s*:\s*\[\s*([{\]]|$)'
_PUBTATOR = r"([^\n]*\n){0,5}?[^|\t\n]+\|t\|"

# The first that fits a file is taken.
FORMATS = (
    Format("bioc-xml", bioc.read_xml, _TEXTS + _STANDOFF, _XML, _root("collection")),
    Format(
        "pubmed",
        pubmed.read,
        _TEXTS,
        (*_XML, ".pxml"),
        _root("PubmedArticleSet", "PubmedArticle", "PubmedBookArticleSet", "PubmedBookArticle"),
    ),
    Format("jats", jats.read, _TEXTS, (*_XML, ".nxml"), _root("article", "pmc-articleset", "OAI-PMH")),
    Format("knowtator", knowtator.read, _STANDOFF, (*_XML, ".knowtator"), _root("annotations")),
    Format("bioc-json", bioc.read_json, _TEXTS + _STANDOFF, (".json", ".bioc"), _starts(_BIOC_JSON)),
    Format("pubtator", pubtator.read, _TEXTS + _STANDOFF, (".txt", ".tsv"), _starts(_PUBTATOR)),
    Format("pubtator", pubtator.read, _TEXTS + _STANDOFF, (".pubtator",)),
    Format("brat", brat.read, _STANDOFF, (".ann", ".bionlp")),
    Format("tsv", rows.read_tsv, ("predictions",), (*_TABLE, ".txt"), _has_rows),
    Format("jsonl", rows.read_jsonl, ("predictions",), _JSON, _has_objects),
    Format("jsonl", records.read_jsonl, _TEXTS, (), _starts(r'(?i)\{.*"(text|abstract)"\s*:')),
    Format("jsonl", records.read_jsonl, _TEXTS, _JSON),
    Format("csv", records.read_table, _TEXTS, _TABLE),
    Format("text", plain.read, _TEXTS, (".txt", ".text")),
)
SUFFIXES = frozenset(suffix for format in FORMATS for suffix in format.suffixes)


def format_names(role: Role) -> list[str]:
    return sorted({format.name for format in FORMATS if role in format.roles})


def named(name: str, role: Role) -> Format:
    for format in FORMATS:
        if format.name == name and role in format.roles:
            return format
    raise unknown("input format", name, format_names(role))


def identify(file: Input) -> Format:
    """The suffix narrows the choice and the first lines settle it. A file that fits nothing else is text."""
    if file.options.format:
        return named(file.options.format, file.options.role)
    suffix = names.suffix(file.path)
    for format in FORMATS:
        candidate = suffix in format.suffixes if suffix in SUFFIXES else format.recognises
        if candidate and (not format.recognises or format.recognises(file)):
            return format
    if suffix not in SUFFIXES:
        return named("text", "documents")
    root = markup.root_name(file.head) or next(
        map(markup.local_name, markup.elements(file.stream, file.name)), ""
    )
    raise ConceptMatchError(
        f"{file.name} is not BioC, PubMed, JATS or Knowtator XML: it starts with the element <{root}>."
    )
