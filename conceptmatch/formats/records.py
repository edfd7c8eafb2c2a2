"""Documents as records: the lines of JSONL, or the rows of a table."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import Input, Item, attempt, joined
from conceptmatch.io import spreadsheets
from conceptmatch.io.spreadsheets import Column, find_header, heading

Record = tuple[int, Mapping[str, Any]]

_IDS = ("id", "pmid", "pmcid", "doc_id", "document_id", "document")


def json_records(file: Input) -> Iterator[Record | ConceptMatchError]:
    any_good = False
    with file.text() as lines:
        for number, line in enumerate(lines, 1):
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


def table_records(file: Input, columns: list[Column]) -> Iterator[Record | ConceptMatchError]:
    with file.text(newline="") as lines:
        yield from spreadsheets.rows(lines, file.name, columns)


def read_jsonl(file: Input) -> Iterator[Item]:
    return _documents(file, json_records(file))


def read_table(file: Input) -> Iterator[Item]:
    lines, options = file.start.splitlines(), file.options
    columns = options.text_columns or [c for c in ("text", "abstract") if find_header(lines, [c])][:1]
    if not columns:
        raise ConceptMatchError(
            f"{file.name} has no column named text or abstract: it starts with {''.join(lines[:1])[:80]!r}. "
            "Name the column with --text-column."
        )
    return _documents(file, table_records(file, [*columns, *filter(None, [options.id_column])]))


def _documents(file: Input, records: Iterator[Record | ConceptMatchError]) -> Iterator[Item]:
    for number, record in enumerate(records, 1):
        yield record if isinstance(record, ConceptMatchError) else attempt(_document, file, number, *record)


def _document(file: Input, number: int, line: int, record: Mapping[str, Any]) -> Document:
    fields = {heading(key): value for key, value in record.items()}
    keys = [heading(column) for column in file.options.text_columns] or (
        [key for key in ("title", "abstract") if key in fields] if "text" not in fields else []
    )
    keys, id_keys = keys or ["text"], [heading(file.options.id_column)] if file.options.id_column else []
    for key in keys + id_keys:
        if key not in fields:
            raise ConceptMatchError(
                f"{file.at(line)} has no {key!r}, only {', '.join(record)[:200] or 'nothing'}. "
                "Name the fields with --text-column and --id-column."
            )
        if key in keys and not isinstance(fields[key], str | None):
            raise ConceptMatchError(f"{file.at(line)}: {key!r} must be a string, not {fields[key]!r:.40}.")
    given = next((fields[key] for key in id_keys or _IDS if key in fields), None)
    if isinstance(given, float):  # A data frame makes floats of a column of numbers with one missing.
        given = None if given != given else str(given).removesuffix(".0")
    id = ("" if given is None else str(given).strip()) or f"{file.id}-{number}"
    if len(keys) == 1:
        return Document(id, fields[keys[0]] or "")
    return joined(id, ((key, fields[key] or "") for key in keys))
