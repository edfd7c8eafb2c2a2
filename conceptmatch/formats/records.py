"""Documents as records: the lines of JSONL, or the rows of a table."""

import json
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.formats import webpage
from conceptmatch.formats.inputs import FOLDER, Input, Item, attempt, joined
from conceptmatch.io.cells import as_string
from conceptmatch.io.files import bounded_lines
from conceptmatch.io.spreadsheets import heading

Record = tuple[int, Mapping[str, Any]]

_IDS = ("id", "pmid", "pmcid", "doc_id", "document_id", "document")
# Where there is no `text`. Stored offsets depend on this order, so a new field goes last.
_ABSTRACTS = ("abstract", "abstracttext", "abstract_text")
_TITLES = ("title", "articletitle", "article_title")
# These are read only if they are named, but never left out without a word.
_BODIES = ("body", "body_text", "bodytext", "full_text", "fulltext", "content", "contents")
_KINDS = dict.fromkeys(_TITLES, "title") | dict.fromkeys(_ABSTRACTS, "abstract")
_SENTENCE = re.compile(r"\b[a-z]+ [a-z]+[^.]{0,200}\.")


def json_records(file: Input) -> Iterator[Record | ConceptMatchError]:
    any_good = False
    with file.text() as lines:
        for number, line in enumerate(bounded_lines(lines, file.name), 1):
            if isinstance(line, ConceptMatchError):
                yield line
                continue
            if not line.strip():
                continue
            try:
                record, problem = json.loads(line), "not an object"
            except (ValueError, RecursionError) as error:
                record, problem = None, getattr(error, "msg", "too deep or too long")
            if isinstance(record, dict):
                any_good = True
                yield number, record
                continue
            if not any_good and (line.strip() == "{" or line.lstrip().startswith("[")):
                # Indented JSON would otherwise give an error for every line.
                raise ConceptMatchError(
                    f"{file.at(number)}: expected one JSON object on each line. Convert a JSON array with "
                    "`jq -c '.[]'`, or with pandas' to_json(orient='records', lines=True)."
                )
            yield ConceptMatchError(f"{file.at(number)}: expected one JSON object on the line ({problem}).")


def read_jsonl(file: Input) -> Iterator[Item]:
    return _documents(file, json_records(file))


def read_table(file: Input) -> Iterator[Item]:
    table, options = file.table, file.options
    columns = options.text_columns or next(
        ((name,) for name in ("text", *_ABSTRACTS) if table.has([name])), ()
    )
    if not columns:
        start = ", ".join(next(iter(table.top()), []))
        raise ConceptMatchError(
            f"{file.name} has no column named text or abstract: it starts with {start[:80]!r}. "
            "Name the column with --text-column."
        )
    rows = table.rows([*columns, *filter(None, [options.id_column])])
    for name in options.keep_columns:
        if heading(name) not in (*table.headings, FOLDER):
            listed = ", ".join(table.headings.values())
            raise ConceptMatchError(f"{file.name} has no column {name!r} to keep, only {listed[:200]}.")
    return _documents(file, rows)


def kept_fields(file: Input, fields: Mapping[str, Any]) -> tuple[tuple[str, str], ...]:
    """The fields to keep of those that a record has, which are keyed by `heading`."""
    names = file.options.keep_columns
    return tuple((name, as_string(fields[heading(name)])) for name in names if heading(name) in fields)


def _documents(file: Input, records: Iterator[Record | ConceptMatchError]) -> Iterator[Item]:
    seen: set[str] = set()
    unread: set[str] = set()
    key = lru_cache(1024)(heading)
    for number, record in enumerate(records, 1):
        if isinstance(record, ConceptMatchError):
            yield record
            continue
        fields = {key(name): value for name, value in record[1].items()}
        seen.update(name for name in _ABSTRACTS if name in fields)
        others = _BODIES + (_TITLES + _ABSTRACTS if "text" in fields else ())
        unread.update(name for name in others if fields.get(name))
        yield attempt(_document, file, number, record[0], fields, seen)
    unread -= set(map(heading, file.options.keep_columns))
    if unread and not file.options.text_columns:
        listed = " and ".join(sorted(unread))
        message = f"{file.name}: did not read {listed}. Give --text-column for each field to read."
        warnings.warn(message, ConceptMatchWarning, stacklevel=2)


def _text_keys(fields: Mapping[str, Any], seen: set[str], where: str) -> list[str]:
    """The fields that hold the text, where none is named. `seen` has the file's kinds of abstract so far."""
    if "text" in fields:
        return ["text"]
    first = [key for key in ("title", "abstract") if key in fields]
    more = (key for key in (*_TITLES, *_ABSTRACTS) if key not in first and isinstance(fields.get(key), str))
    keys = [*first, *more]
    if keys and not seen:
        for key, value in fields.items():
            if key not in keys and value and (key in _BODIES or _SENTENCE.search(str(value)[:2000])):
                raise ConceptMatchError(
                    f"{where} has a title, and what looks like text in {key!r}. "
                    f"Name each field to read, as in --text-column {keys[0]} --text-column {key}."
                )
    return keys or ["text"]


def _document(file: Input, number: int, line: int, fields: Mapping[str, Any], seen: set[str]) -> Document:
    options = file.options
    keys = list(map(heading, options.text_columns)) or _text_keys(fields, seen, file.at(line))
    id_keys = [heading(options.id_column)] if options.id_column else []
    for key in keys + id_keys:
        if key not in fields:
            raise ConceptMatchError(
                f"{file.at(line)} has no {key!r}, only {', '.join(fields)[:200] or 'nothing'}. "
                "Name the fields with --text-column and --id-column."
            )
        if key in keys and not isinstance(fields[key], str | None):
            raise ConceptMatchError(f"{file.at(line)}: {key!r} must be a string, not {fields[key]!r:.40}.")
    given = next((fields[key] for key in id_keys or _IDS if key in fields), None)
    if isinstance(given, float):  # A data frame makes floats of a column of numbers with one missing.
        given = None if given != given else str(given).removesuffix(".0")
    id = ("" if given is None else str(given).strip()) or f"{file.id}-{number}"
    kept = kept_fields(file, fields)
    parts = [
        (key if options.text_columns else _KINDS.get(key, key), text)
        for key in keys
        for text in _blocks(key, fields[key] or "", file.at(line))
    ]
    if len(parts) == 1:
        return Document(id, parts[0][1], fields=kept)
    document = joined(id, parts)
    return replace(document, fields=kept) if kept else document


def _blocks(key: str, value: str, where: str) -> list[str]:
    """A title or an abstract may have markup in it. Any other field is text, unless it is HTML as a whole."""
    if (
        value.startswith("<")
        and webpage.FRAGMENT.match(value)
        and (key not in _KINDS or webpage.PAGE.match(value))
    ):
        return [text for _, text in webpage.paragraphs_of(value, where)]
    return webpage.without_markup(value, where) if key in _KINDS else [value]
