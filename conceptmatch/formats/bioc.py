"""BioC. Its XML is read into the shape of its JSON."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from conceptmatch.documents import Document, Mention, Section
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.ids import split_ids
from conceptmatch.formats.inputs import Input, Item, affirms, attempt, merged, with_edges
from conceptmatch.formats.offsets import Claim, in_order, parse_number, place, shifted
from conceptmatch.io import markup
from conceptmatch.io.objects import Cursor
from conceptmatch.io.spreadsheets import heading
from conceptmatch.runtime import limits

Node = dict[str, Any]

# BioC leaves open which infon holds the concept. These are the public corpora's, by preference.
_ID_INFONS = ("identifier", "concept_id", "conceptid", "cui", "mesh", "omim", "ncbi_gene", "concept", "id")
_OTHER_ID_INFON = re.compile(r".*(?:identifiers?|(?:^|_)(?:ids?|cuis?|curie))")
_COLLECTION = re.compile(r'(?s)(\[\s*)?\{.*?"(documents|PubTator3)"\s*:\s*\[\s*([{\]]|$)')
_DOCUMENT = re.compile(r'(?s)(\[\s*)?\{.*?"passages"\s*:\s*\[\s*\{')
# NCBI's full texts say which part of the article a passage is in.
_PARTS = {"intro": "introduction", "discuss": "discussion", "concl": "conclusions", "suppl": "supplement"}
_CHILDREN = ("passage", "sentence", "annotation")


def read_xml(file: Input) -> Iterator[Item]:
    def document(element: markup.Element, number: int) -> Document:
        return _document(file, _from_xml(element, file.name), number)

    for number, element in enumerate(markup.elements(file.stream, file.name, "document", limited=True), 1):
        yield attempt(document, element, number)


def _from_xml(element: markup.Element, name: str, inner: tuple[str, ...] = _CHILDREN) -> Node:
    node: Node = {"where": f"{name}, line {element.sourceline}", "infons": {}, "passages": []}
    for child in element:
        tag = markup.local_name(child)
        if tag in inner:
            node.setdefault(f"{tag}s", []).append(_from_xml(child, name, inner[inner.index(tag) + 1 :]))
        elif tag == "location":
            node.setdefault("locations", []).append(dict(child.items()))
        elif tag == "infon":
            node["infons"][child.get("key", "")] = markup.text_of(child, name)
        elif tag in ("id", "offset", "text"):
            node[tag] = markup.text_of(child, name)
    return node


def is_json(file: Input) -> bool:
    if _COLLECTION.match(file.start):
        return True
    if file.options.text_columns or not (_DOCUMENT.match(file.start) and '"offset"' in file.start):
        return False
    try:
        return "text" not in json.loads(file.start.partition("\n")[0])
    except (ValueError, RecursionError):
        return True


def read_json(file: Input) -> Iterator[Item]:
    number = 0
    with file.text() as text:
        cursor = Cursor(text, file.name)
        try:
            while cursor.peek():
                for node in _nodes(cursor):
                    number += 1
                    yield attempt(_document, file, node, number)
        except (json.JSONDecodeError, RecursionError) as error:
            cause = getattr(error, "msg", "too deep")
            raise ConceptMatchError(
                f"{file.name} is not valid JSON after {number} documents ({cause}). "
                "Is the file cut short, or nested too deeply?"
            ) from None
    if not number and not _COLLECTION.match(file.start):
        raise ConceptMatchError(f'{file.name} is not a BioC collection: it has no "documents".')


def _nodes(cursor: Cursor) -> Iterator[Any]:
    """The documents of the next value: a collection, a bare document, or a list of either."""
    if cursor.peek() == "[":
        for _ in cursor.items():
            yield from _nodes(cursor)
        return
    rest, is_collection = {}, False
    for key in cursor.keys():  # noqa: SIM118
        if key in ("documents", "PubTator3") and cursor.peek() == "[":
            is_collection = True
            yield from (cursor.value() for _ in cursor.items())
        else:
            rest[key] = cursor.value()
    if not is_collection:
        yield rest


def _document(file: Input, node: Node, number: int) -> Document:
    where = f"{file.name}, document {number}"
    try:
        return _assemble(file, node, number, str(node.get("where", where)))
    except (AttributeError, KeyError, TypeError) as error:
        raise ConceptMatchError(f"{where}: this is not the shape of a BioC document ({error!r}).") from None


def _assemble(file: Input, node: Node, number: int, where: str) -> Document:
    """Lay each passage and sentence at its offset, with white space in the gaps."""
    pieces: list[str] = []
    size, sections, parts = 0, [], []
    blocks: set[int] = set()
    holders = [(node, 0, 0)]  # Each with the offset that it states, and the one that it got.
    for passage in node["passages"] or ():
        sentences = passage.get("sentences") or ()
        for part in (passage, *sentences):
            stated = parse_number(part.get("offset"), part.get("where", where))
            text = "" if part is not passage and passage.get("text") else part.get("text") or ""
            if part is not passage and not text:
                holders.append((part, stated, stated))
                continue
            limits.DOCUMENT.check(stated + len(text), f"{where}: the document")
            # Some tools start every passage at 0.
            start = stated if stated >= size else size + (part is passage)
            gap = " " * (start - size)
            pieces += ["\n" + gap[1:] if gap and part is passage else gap, text]
            holders.append((part, stated, start))
            if not gap or part is passage:  # A space between sentences is no edge: a splitter put it there.
                blocks.add(size)
            size = start + len(text)
            if part is passage:
                sections.append(Section(str((passage.get("infons") or {}).get("type") or ""), start, size))
        sections[-1] = sections[-1]._replace(end=size)
        kind = str((passage.get("infons") or {}).get("section_type") or "").lower()
        parts.append(sections[-1]._replace(kind=_PARTS.get(kind, kind)))
    text = with_edges("".join(pieces), sorted(blocks - {0, size}))
    mentions: list[Mention] = []
    for holder, stated, start in holders if file.wants_mentions else ():
        claims = [_claim(annotation, where) for annotation in holder.get("annotations") or ()]
        mentions += _placed([claim for claim in claims if claim.spans], text, stated, start, file)
    id = "" if node.get("id") is None else str(node["id"]).strip()
    return Document(id or file.id_of(number), text, in_order(mentions), tuple(sections), merged(parts))


def _claim(annotation: Node, where: str) -> Claim:
    where = annotation.get("where", where)
    infons = {heading(key): str(value) for key, value in (annotation.get("infons") or {}).items() if value}
    keys = [key for key in _ID_INFONS if key in infons] or list(filter(_OTHER_ID_INFON.fullmatch, infons))
    kind = infons.get("type", "").strip()
    ids = split_ids(infons[keys[0]]) if keys else (kind,)
    spans = []
    for location in annotation.get("locations") or ():
        start = parse_number(location.get("offset"), where)
        spans.append((start, start + parse_number(location.get("length"), where)))
    if spans and ids == ("",):
        raise ConceptMatchError(f'{where}: an annotation names no concept. Give it an infon "identifier".')
    return Claim(ids, tuple(spans), str(annotation.get("text") or ""), where, kind, affirms(infons))


def _placed(claims: list[Claim], text: str, stated: int, start: int, file: Input) -> list[Mention]:
    """Place annotations within their passage, so that offsets in bytes can be told from it alone."""
    if not claims:
        return []
    if not text.strip() and file.options.role == "predictions":
        return list(file.place(claims, None))
    if min(first for claim in claims for first, _ in claim.spans) < stated:
        return list(file.place(claims, text))
    reach = max(last for claim in claims for _, last in claim.spans) - stated
    local = [c._replace(spans=tuple((a - stated, b - stated) for a, b in c.spans)) for c in claims]
    within = text[start : start + reach]
    try:
        placed = place(local, within)
    except ConceptMatchError:
        with suppress(ConceptMatchError):
            return list(file.wanted(place(claims, text)))
        placed = place(local, within, file.notes, stated)
    return shifted(file.wanted(placed), start)
