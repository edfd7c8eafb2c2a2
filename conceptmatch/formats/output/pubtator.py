"""PubTator: a title line, an abstract line, and a line per annotation."""

from collections.abc import Sequence

from conceptmatch.annotations import Annotation
from conceptmatch.documents import Document
from conceptmatch.formats.output.brat import entity_type, one_line


def render(document: Document, annotations: Sequence[Annotation]) -> str:
    """The format has no gaps, so a discontinuous annotation runs from its first character to its last."""
    id, text = one_line(document.id).replace("|", "_"), one_line(document.text)
    cut = len(document.text.partition("\n")[0])
    lines = [f"{id}|t|{text[:cut]}", f"{id}|a|{text[cut + 1 :]}"]
    lines += dict.fromkeys(
        f"{id}\t{a.start}\t{a.end}\t{text[a.start : a.end]}\t{entity_type(a.id)}\t{one_line(a.id)}"
        for a in annotations
    )
    return "\n".join(lines) + "\n\n"
