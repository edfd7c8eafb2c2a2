"""The text of a paragraph of PubMed or JATS XML, with the edges that its markup shows."""

import re
from bisect import bisect_right

from conceptmatch.documents import Span, Text
from conceptmatch.io import markup

_NUMBERS = re.compile(r"[0-9]{1,3}(?: ?[,–-] ?[0-9]{1,3})*")
# A link to one of these is in the words of its sentence.
_WORDED = ("sec", "app", "list", "boxed-text", "kwd", "other")
_LETTERS = re.compile(r"[a-h](?:, ?[a-h])*")
# Units, elements and gene symbols, whose superscripts belong to them, are shorter or have capitals.
_WORD_END = re.compile(r"(?<![^\W_])[A-Za-z][a-z]{3,}$")


def flowed(text: str) -> str:
    """Text without the line ends and indents of the XML around it."""
    if "\n" not in text:
        return text.strip(" \t")
    return " ".join(filter(None, (line.strip(" \t") for line in text.split("\n"))))


def is_mark(node: markup.Element, tag: str, before: str, in_table: bool = False) -> bool:
    """Whether an element is a citation or footnote mark. `before` is the text that leads up to it."""
    if tag != "sup":
        return tag == "xref" and node.get("ref-type") not in _WORDED
    if next(node.iter("{*}xref"), None) is not None:
        return True
    return is_superscript_mark(node.text or "", before, node.tail or "", in_table)


def is_superscript_mark(text: str, before: str, after: str, in_table: bool) -> bool:
    """Whether a superscript that links to nothing is such a mark."""
    fits = _NUMBERS.fullmatch(text.strip()) or (in_table and _LETTERS.fullmatch(text.strip()))
    return bool(
        fits and _WORD_END.search(before[-40:]) and not (text + after)[len(text.rstrip()) :][:1].isalnum()
    )


class Prose:
    """A paragraph, gathered piece by piece."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.size = 0
        self.blocks: list[int] = []
        self.marks: list[Span] = []
        self.blanks: list[Span] = []
        """What is to be spaces, so that the offsets after it stay as they were."""

    def add(self, text: str | None) -> None:
        if text:
            self.pieces.append(text)
            self.size += len(text)

    @property
    def last(self) -> str:
        return self.pieces[-1] if self.pieces else ""

    def text(self) -> str:
        raw = "".join(self.pieces)
        text = flowed(raw)
        if not (self.blocks or self.marks or self.blanks):
            return text
        # Where each line's text starts, before and after it is flowed, and its length.
        sources, targets, lengths, source = [0], [0], [0], 0
        for line in raw.split("\n"):
            if kept := line.strip(" \t"):
                targets.append(targets[-1] + lengths[-1] + bool(lengths[-1]))
                sources.append(source + len(line) - len(line.lstrip(" \t")))
                lengths.append(len(kept))
            source += len(line) + 1

        def moved(offset: int) -> int:
            n = bisect_right(sources, offset) - 1
            return targets[n] + min(offset - sources[n], lengths[n])

        marks: list[int] = []
        for start, end in sorted((moved(start), moved(end)) for start, end in self.marks):
            if marks and start <= marks[-1]:
                marks[-1] = max(marks[-1], end)
            elif start < end:
                marks += start, end
        if self.blanks:
            characters = list(text)
            for start, end in self.blanks:
                characters[moved(start) : moved(end)] = " " * (moved(end) - moved(start))
            text = "".join(characters)
        return Text(text, sorted(set(map(moved, self.blocks)) - {0, len(text)}), marks)
