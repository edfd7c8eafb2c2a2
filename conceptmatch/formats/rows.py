"""Our own TSV and JSONL: a row per annotation, without the documents' texts."""

from collections.abc import Iterator, Mapping
from typing import Any

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import Input, Item
from conceptmatch.formats.offsets import Claim, parse_number, parse_spans, place
from conceptmatch.formats.records import Record, json_records, table_records

REQUIRED = ("document", "start", "end", "id")


def read_tsv(file: Input) -> Iterator[Item]:
    return _documents(file, table_records(file, [*REQUIRED]))


def read_jsonl(file: Input) -> Iterator[Item]:
    return _documents(file, json_records(file))


def _documents(file: Input, records: Iterator[Record | ConceptMatchError]) -> Iterator[Item]:
    claims: dict[str, list[Claim]] = {}
    for record in records:
        if isinstance(record, ConceptMatchError):
            raise record
        claim = _claim(record[1], file.at(record[0]))
        claims.setdefault(str(record[1]["document"]).strip(), []).append(claim)
    return (Document(id, mentions=place(found, None)) for id, found in claims.items())


def _claim(row: Mapping[str, Any], where: str) -> Claim:
    for key in REQUIRED:
        if row.get(key) is None or not str(row[key]).strip():
            raise ConceptMatchError(f"{where} has no {key}. A prediction needs {', '.join(REQUIRED)}.")
    whole = parse_number(row["start"], where), parse_number(row["end"], where)
    given = row.get("spans") or ""
    if isinstance(given, list) and all(isinstance(span, list) for span in given):
        given = ";".join(" ".join(str(parse_number(n, where)) for n in span) for span in given)
    spans = parse_spans(str(given)) if str(given).strip() else (whole,)
    if not spans or (min(spans)[0], max(spans)[1]) != whole:
        raise ConceptMatchError(
            f"{where}: spans must run from start to end, as in '3 8;12 17', but are {row['spans']!r:.60}."
        )
    return Claim((str(row["id"]).strip(),), spans, "", where)
