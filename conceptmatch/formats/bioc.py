"""BioC. Its XML is read into the shape of its JSON."""

from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any

import ijson

from conceptmatch.documents import Document, Mention, Section
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import Input, Item, attempt
from conceptmatch.formats.offsets import Claim, in_order, parse_number, place
from conceptmatch.formats.pubtator import split_ids
from conceptmatch.io import markup
from conceptmatch.io.spreadsheets import heading
from conceptmatch.runtime import limits

Node = dict[str, Any]

# BioC leaves open which infon holds the concept. These are the public corpora's, by preference.
_ID_INFONS = ("identifier", "concept_id", "conceptid", "cui", "mesh", "omim", "ncbi_gene", "concept", "id")
_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_CHILDREN = ("passage", "sentence", "annotation")


def read_xml(file: Input) -> Iterator[Item]:
    for element in markup.elements(file.stream, file.name, "document"):
        yield attempt(lambda found: _document(file, _from_xml(found, file.name), ""), element)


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


def read_json(file: Input) -> Iterator[Item]:
    # Beside a collection, NCBI's services return a list of collections, or bare documents under one key.
    start = file.start
    prefix = "item.documents" if start.startswith("[") else "documents"
    prefix = "PubTator3" if '"PubTator3"' in start[:100] else prefix
    number = 0
    with file.text() as text:
        recoded = SimpleNamespace(read=lambda size: text.read(size).encode())
        events = ijson.parse(_shallow(ijson.basic_parse(recoded, multiple_values=True)))
        try:
            for number, node in enumerate(ijson.items(events, f"{prefix}.item"), 1):
                yield attempt(_document, file, node, f"{file.name}, document {number}")
        except (ijson.JSONError, ArithmeticError) as error:
            cause = " ".join(str(error).split()[:20])
            raise ConceptMatchError(
                f"{file.name} is not valid JSON after {number} documents ({cause}). Is the file cut short?"
            ) from None
    if not number and '"documents"' not in start:
        raise ConceptMatchError(f'{file.name} is not a BioC collection: it has no "documents".')


def _shallow(events: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """ijson keeps a path per level, so its memory grows with the square of the depth."""
    depth = 0
    for event in events:
        depth += _NESTING.get(event[0], 0)
        if depth > 100:
            raise ijson.JSONError("nested too deeply")
        yield event


def _document(file: Input, node: Node, where: str) -> Document:
    try:
        return _assemble(file, node, node.get("where", where))
    except (AttributeError, KeyError, TypeError) as error:
        raise ConceptMatchError(f"{where}: this is not the shape of a BioC document ({error!r}).") from None


def _assemble(file: Input, node: Node, where: str) -> Document:
    """Lay each passage and sentence at its offset, with white space in the gaps."""
    pieces: list[str] = []
    size, sections = 0, []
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
            size = start + len(text)
            if part is passage:
                sections.append(Section(str((passage.get("infons") or {}).get("type") or ""), start, size))
        sections[-1] = sections[-1]._replace(end=size)
    text = "".join(pieces)
    mentions: list[Mention] = []
    for holder, stated, start in holders if file.wants_mentions else ():
        claims = [_claim(annotation, where) for annotation in holder.get("annotations") or ()]
        mentions += _placed([claim for claim in claims if claim.spans], text, stated, start, file)
    id = "" if node.get("id") is None else str(node["id"]).strip()
    return Document(id or file.id, text, in_order(mentions), tuple(sections))


def _claim(annotation: Node, where: str) -> Claim:
    where = annotation.get("where", where)
    infons = {heading(key): str(value) for key, value in (annotation.get("infons") or {}).items() if value}
    ids = split_ids(next((infons[key] for key in _ID_INFONS if key in infons), ""), infons.get("type", ""))
    spans = []
    for location in annotation.get("locations") or ():
        start = parse_number(location.get("offset"), where)
        spans.append((start, start + parse_number(location.get("length"), where)))
    if spans and not ids[0]:
        raise ConceptMatchError(f'{where}: an annotation names no concept. Give it an infon "identifier".')
    return Claim(ids, tuple(spans), annotation.get("text") or "", where)


def _placed(claims: list[Claim], text: str, stated: int, start: int, file: Input) -> list[Mention]:
    """Place annotations within their passage, so that offsets in bytes can be told from it alone."""
    if not claims:
        return []
    if not text.strip() and file.options.role == "predictions":
        return list(place(claims, None))
    if min(first for claim in claims for first, _ in claim.spans) < stated:
        return list(place(claims, text))
    reach = max(last for claim in claims for _, last in claim.spans) - stated
    local = [c._replace(spans=tuple((a - stated, b - stated) for a, b in c.spans)) for c in claims]
    try:
        mentions = place(local, text[start : start + reach])
    except ConceptMatchError:
        return list(place(claims, text))  # Its message has the file's own offsets.
    return [Mention(m.id, tuple((a + start, b + start) for a, b in m.spans)) for m in mentions]
