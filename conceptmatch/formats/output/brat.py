"""brat's standoff format."""

import re
from collections.abc import Sequence

from conceptmatch.annotations import Annotation
from conceptmatch.documents import Document, Span
from conceptmatch.formats.offsets import spell_spans

_LINE = re.compile(r"[^\r\n]+")


def entity_type(id: str) -> str:
    """An id's prefix, in the characters that brat allows in a type."""
    return prefix[1] if (prefix := re.match(r"([A-Za-z][A-Za-z0-9_-]*):", id)) else "Concept"


def one_line(text: str) -> str:
    """The text with a space for each tab and line end, so that offsets stay true."""
    return re.sub("[\t-\r\x1c-\x1e\x85\u2028\u2029]", " ", text)


def render(document: Document, annotations: Sequence[Annotation]) -> str:
    lines = []
    for n, a in enumerate(annotations, 1):
        spans: list[Span] = [line.span() for span in a.spans for line in _LINE.finditer(document.text, *span)]
        quote = one_line(" ".join(document.text[start:end] for start, end in spans))
        lines.append(f"T{n}\t{entity_type(a.id)} {spell_spans(spans)}\t{quote}\n")
        lines.append(f"N{n}\tReference T{n} {one_line(a.id)}\t{one_line(a.name)}\n")
    return "".join(lines)
