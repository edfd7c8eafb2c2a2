"""PubTator: a title line, an abstract line, and a line per annotation."""

from conceptmatch.annotations import Annotation, Annotations
from conceptmatch.documents import Document
from conceptmatch.formats.output.brat import cues, entity_type, one_line


def render(document: Document, annotations: Annotations) -> str:
    """The format has no gaps, so a discontinuous annotation runs from its first character to its last."""
    id, text = one_line(document.id).replace("|", "_"), one_line(document.text)
    found = list(annotations)
    cut = _end_of_title(document.text, found)
    lines = [f"{id}|t|{text[:cut]}", f"{id}|a|{text[cut + 1 :]}"]
    lines += dict.fromkeys(
        f"{id}\t{a.start}\t{a.end}\t{text[a.start : a.end]}\t{_type(a)}\t{one_line(a.id)}" for a in found
    )
    return "\n".join(lines) + "\n\n"


def _type(a: Annotation) -> str:
    """Readers refuse any further cell, so the type tells the source and the assertions."""
    return "+".join([one_line(a.source) or entity_type(a.id), *cues(a)])


def _end_of_title(text: str, annotations: list[Annotation]) -> int:
    """The first line end after a word that no annotation runs across. Readers take each line apart."""
    cut = text.find("\n", len(text) - len(text.lstrip()))
    for a in annotations:
        if a.start <= cut < a.end:
            cut = text.find("\n", a.end)
    return len(text) if cut < 0 else cut
