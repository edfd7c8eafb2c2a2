"""Our own TSV and JSONL: a row per annotation, without the documents' texts."""

import csv
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from conceptmatch.annotations import Annotation
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import Input, Item
from conceptmatch.formats.offsets import Claim, parse_number, parse_spans, place, spell_spans
from conceptmatch.formats.records import Record, json_records, table_records

REQUIRED = ("document", "start", "end", "id")
TSV_HEAD = "document\tstart\tend\tid\tname\ttext\tspans\n"

_encode = json.JSONEncoder(ensure_ascii=False).encode


def render_tsv(document: Document, annotations: Sequence[Annotation]) -> str:
    out = io.StringIO()
    # The writer quotes a lone CR only if that is part of its line end, so rows are ended here.
    writer = csv.writer(out, delimiter="\t", lineterminator="\r\n")
    for a in annotations:
        spans = spell_spans(a.spans) if len(a.spans) > 1 else ""
        writer.writerow((document.id, a.start, a.end, a.id, a.name, a.text, spans))
        out.seek(out.tell() - 2)
        out.write("\n")
    return out.getvalue()[: out.tell()]


def render_jsonl(document: Document, annotations: Sequence[Annotation]) -> str:
    lines = []
    for a in annotations:
        row: dict[str, Any] = {"document": document.id, "start": a.start, "end": a.end}
        row |= {"id": a.id, "name": a.name, "text": a.text}
        if len(a.spans) > 1:
            row["spans"] = a.spans
        if a.score is not None:
            row["score"] = a.score
        lines.append(_encode(row) + "\n")
    return "".join(lines)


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
