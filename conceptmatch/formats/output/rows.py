"""A row per annotation, without the documents' texts."""

import csv
import io
import json
from collections.abc import Sequence
from typing import Any

from conceptmatch.annotations import Annotation
from conceptmatch.documents import Document
from conceptmatch.formats.offsets import spell_spans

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
