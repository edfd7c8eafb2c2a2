"""Tables and JSONL with a row per annotation: our own output, other tools', and corpora."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from conceptmatch.documents import Document, Span
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.ids import split_ids
from conceptmatch.formats.inputs import NEGATED, Input, Item, affirms
from conceptmatch.formats.offsets import NUMBER, Claim, parse_number, parse_spans
from conceptmatch.formats.plain import text_beside
from conceptmatch.formats.records import Record, json_records, kept_fields
from conceptmatch.io.spreadsheets import Column, from_text, heading

REQUIRED = ("document", "start", "end", "id")

# The headings of each column, by preference. Where a concept's id has a heading of its own, `id` counts rows.
_WRITTEN = {
    "document": "document document_id doc_id doc pmid pmcid note_id article_id text_id string_id "
    "observation_id file_name file",
    "start": "start begin start_offset start_char char_start start_span span_start start_pos off0",
    "end": "end stop end_offset end_char char_end end_span span_end end_pos off1",
    "id": "concept_id hpo_id hpo_term term_id mesh_id entity_id cui curie code identifier id concept term",
    "spans": "spans offsets",
    "type": "type entity_type semantic_type label",
    "quote": "mention mention_text covered_text span_text",
}
HEADINGS = {
    key: tuple(dict.fromkeys(form for name in names.split() for form in (name, name.replace("_", ""))))
    for key, names in _WRITTEN.items()
}
_FRAGMENTS = re.compile(rf"{NUMBER}-{NUMBER}(?:\s*[,;]\s*{NUMBER}-{NUMBER})*")
_EMPTY = ("", "NA")


def _columns(file: Input) -> list[Column] | None:
    """The columns that make this a table of annotations. The first heading of each is its key."""
    if file.table.has(REQUIRED):
        return [*REQUIRED]
    for keys in REQUIRED, ("document", "spans", "id"):
        if file.table.has(columns := [HEADINGS[key] for key in keys]):
            return [*columns]
    return None


def _first_rows(file: Input) -> list[dict[str, str]]:
    top = file.table.top(columns=_columns(file) or ())
    keys = list(map(heading, top[0]))
    return [_canonical(dict(zip(keys, row, strict=True))) for row in top[1:] if len(row) == len(keys)]


def is_table(file: Input) -> bool:
    """Other headings than ours need offsets below them, since notes may have a start and an end in time."""
    if not (columns := _columns(file)):
        return False
    if columns == [*REQUIRED] or file.wants_mentions:
        return True
    offsets = [row.get("start") or row.get("spans", "") for row in _first_rows(file)]
    return not file.options.text_columns and any(
        re.fullmatch(r"[0-9]{1,7}(\.0)?|[0-9]+[- ][0-9]+([,;].*)?", cell) for cell in offsets
    )


def has_texts(file: Input) -> bool:
    """Whether each row of annotations repeats its document's whole text."""
    if not is_table(file):
        return False
    try:
        return _are_whole([(row.get("text", ""), _spans(row, "")) for row in _first_rows(file)])
    except ConceptMatchError:
        return False


def _are_whole(rows: list[tuple[str, tuple[Span, ...]]]) -> bool:
    """A mention's own text does not reach to its end offset, unless it starts at 0 or spells out its gaps."""
    later = [
        len(text) >= max(spans)[1] and not (len(spans) > 1 and " ... " in text)
        for text, spans in rows
        if spans and min(spans)[0]
    ]
    return 2 * sum(later) > len(later)


def read_table(file: Input) -> Iterator[Item]:
    columns = _columns(file) or [*REQUIRED]
    rows = file.table.rows(columns)
    headings = {key: heading(written) for key, written in file.table.headings.items()}
    # The table keys a column by its preferred heading, and `_canonical` wants the one that was written.
    keys = [headings[key] if key in (c[0] for c in columns) else key for key in headings]

    def record(line: int, row: dict[str, str]) -> Record:
        return line, dict(zip(keys, map(from_text, row.values()), strict=True))

    return _documents(file, (row if isinstance(row, ConceptMatchError) else record(*row) for row in rows))


def read_jsonl(file: Input) -> Iterator[Item]:
    return _documents(file, json_records(file))


def _canonical(row: Mapping[str, Any]) -> dict[str, Any]:
    found = {key: next((row[name] for name in names if name in row), "") for key, names in HEADINGS.items()}
    if all(key in row for key in REQUIRED):
        found["id"] = row["id"]
    elif "document" not in row:  # It may be named by its file.
        found["document"] = str(found["document"]).removesuffix(".txt")
    return {**row, **found}


def _cell(row: Mapping[str, Any], key: str) -> str:
    return "" if row.get(key) is None else str(row[key]).strip()


def _documents(file: Input, records: Iterator[Record | ConceptMatchError]) -> Iterator[Item]:
    groups: dict[str, list[tuple[Claim, str]]] = {}
    fields = {}
    for record in records:
        if isinstance(record, ConceptMatchError):
            raise record
        row, where = _canonical(record[1]), file.at(record[0])
        if not (id := _cell(row, "document")):
            raise _lacks(where, "document")
        groups.setdefault(id, []).append((_claim(row, where), str(row.get("text") or "")))
        if id not in fields:
            fields[id] = kept_fields(file, record[1])
    whole = _are_whole([(text, claim.spans) for group in groups.values() for claim, text in group])
    for id, group in groups.items():
        if whole:
            text: str | None = group[0][1]
            if other := next((claim for claim, again in group if again not in (text, "")), None):
                raise ConceptMatchError(
                    f"{other.where}: the document {id} had another text in an earlier row."
                )
            claims = [claim for claim, _ in group]
        else:
            is_gold = file.options.role == "gold"
            text = (text_beside(file, id, needed=False) or file.texts().get(id)) if is_gold else None
            claims = [claim._replace(quote=claim.quote or quote) for claim, quote in group]
        mentions = file.place([claim for claim in claims if claim.spans], text) if file.wants_mentions else ()
        yield Document(id, text or "", mentions, fields=fields[id])


def _lacks(where: str, key: str) -> ConceptMatchError:
    return ConceptMatchError(f"{where} has no {key}. An annotation needs {', '.join(REQUIRED)}.")


def _spans(row: Mapping[str, Any], where: str) -> tuple[Span, ...]:
    given = row["spans"] or ""
    if isinstance(given, list) and all(isinstance(span, list) for span in given):
        given = ";".join(" ".join(str(parse_number(n, where)) for n in span) for span in given)
    given = str(given).strip()
    spans = parse_spans(given.replace("-", " ").replace(",", ";") if _FRAGMENTS.fullmatch(given) else given)
    if _cell(row, "start") in _EMPTY and _cell(row, "end") in _EMPTY:
        if not spans and given not in _EMPTY:
            raise ConceptMatchError(
                f"{where}: spans must be as in '3 8;12 17' or '3-8,12-17', not {given!r:.60}."
            )
        return spans or ()
    whole = parse_number(_cell(row, "start"), where), parse_number(_cell(row, "end"), where)
    if given not in _EMPTY and (not spans or (min(spans)[0], max(spans)[1]) != whole):
        raise ConceptMatchError(
            f"{where}: spans must run from start to end, as in '3 8;12 17', but are {row['spans']!r:.60}."
        )
    return spans or (whole,)


def _claim(row: Mapping[str, Any], where: str) -> Claim:
    """A row with neither offsets nor an id stands for a document without mentions."""
    spans, id = _spans(row, where), _cell(row, "id")
    if spans and not id:
        raise _lacks(where, "id")
    if not spans and id not in _EMPTY:
        raise _lacks(where, "start")
    kind = NEGATED if _cell(row, "negated").upper() == "X" else _cell(row, "type")
    # A word list's ids are its words, and one of those may be "none".
    ids = split_ids(id, bars=False) if any(map(str.isdigit, id)) else (id,)
    return Claim(ids, spans, _cell(row, "quote"), where, kind, affirms(row))
