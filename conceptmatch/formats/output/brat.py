"""brat's standoff format."""

import re
from typing import NamedTuple
from urllib.parse import quote

from conceptmatch.annotations import ASSERTED, Annotation, Annotations
from conceptmatch.documents import Document
from conceptmatch.formats.offsets import spell_spans

_BREAKS = "\t-\r\x1c-\x1e\x85\u2028\u2029"
_BREAK, _UNBROKEN = re.compile(f"[{_BREAKS}]"), re.compile(f"[^{_BREAKS}]+")
_REFERENCE = re.compile(r"[^\s:]+:\S+")


class Pair(NamedTuple):
    id: str
    text: bytes
    standoff: bytes


def entity_type(id: str) -> str:
    """An id's prefix, in the characters that brat allows in a type."""
    return prefix[1] if (prefix := re.match(r"([A-Za-z][A-Za-z0-9_-]*):", id)) else "Concept"


def one_line(text: str) -> str:
    """The text with a space for each tab and line end, so that offsets stay true."""
    return _BREAK.sub(" ", text)


def cues(a: Annotation) -> dict[str, str]:
    """Each kind of assertion that holds, with its cue."""
    said = a.assertion
    return {kind: getattr(said, f"{kind}_cue") for kind in ASSERTED if getattr(said, kind)} if said else {}


def render(document: Document, annotations: Annotations) -> Pair:
    # Some readers count a byte order mark and some drop it, but all count a space.
    text = document.text.replace("\ufeff", " ", document.text.startswith("\ufeff"))
    lines, attributes = [], 0
    for n, a in enumerate(annotations, 1):
        # A line must quote its fragments exactly, and tabs and line ends would break it.
        spans = [part.span() for span in a.spans for part in _UNBROKEN.finditer(text, *span)]
        quoted = " ".join(text[start:end] for start, end in spans)
        # brat wants DATABASE:ID, without white space.
        id = a.id if _REFERENCE.fullmatch(a.id) else f"conceptmatch:{quote(a.id, errors='replace')}"
        lines.append(f"T{n}\t{entity_type(a.id)} {spell_spans(spans)}\t{quoted}\n")
        lines.append(f"N{n}\tReference T{n} {id}\t{one_line(a.name)}\n")
        said = cues(a)
        for attribute in [f"{kind} T{n}" for kind in said] + [
            f"source T{n} {'_'.join(a.source.split())}"
        ] * bool(a.source):
            lines.append(f"A{(attributes := attributes + 1)}\t{attribute}\n")
        if said:
            note = "; ".join(f"{kind}: {cue}" for kind, cue in said.items())
            lines.append(f"#{n}\tAnnotatorNotes T{n}\t{one_line(note)}\n")
    return Pair(document.id, text.encode(errors="replace"), "".join(lines).encode(errors="replace"))
