"""Documents, and the mentions that gold or another tool puts on them."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

Span = tuple[int, int]


class Mention(NamedTuple):
    """A concept and its fragments of text: all that scoring needs of an annotation."""

    id: str
    spans: tuple[Span, ...]

    @classmethod
    def of(cls, id: str, spans: Iterable[Span]) -> "Mention":
        """A mention with its fragments in order, as comparison needs them."""
        return cls(id, tuple(sorted({(int(start), int(end)) for start, end in spans})))

    @property
    def start(self) -> int:
        return self.spans[0][0]

    @property
    def end(self) -> int:
        return self.spans[-1][1]


class Text(str):
    """A document's text, which knows the edges that its characters do not show.

    Every system reads it as if a blank line stood at each of `blocks`, and spaces in place of its `marks`.
    Both are offsets in rising order. A slice or a copy by `str` is a plain string again.
    """

    __slots__ = ("blocks", "marks")

    blocks: tuple[int, ...]
    """Where a title, heading, cell, field or passage ends, and with it a word and a sentence."""
    marks: tuple[int, ...]
    """Where each citation or footnote mark starts and ends, in pairs. A word ends there too."""

    def __new__(cls, text: str, blocks: Iterable[int] = (), marks: Iterable[int] = ()) -> "Text":
        marked = str.__new__(cls, text)
        marked.blocks, marked.marks = tuple(blocks), tuple(marks)
        return marked


class Section(NamedTuple):
    """A titled part of a document's text, such as its abstract."""

    kind: str
    start: int
    end: int


@dataclass(frozen=True)
class Document:
    """A text with its gold or predicted mentions. Standoff files may leave `text` empty."""

    id: str
    text: str = ""
    mentions: tuple[Mention, ...] = ()
    sections: tuple[Section, ...] = ()
    """Each block of the text, such as a title, a heading or a paragraph."""
    parts: tuple[Section, ...] = ()
    """The parts of an article that its blocks lie in, such as its methods and its results."""
    fields: tuple[tuple[str, str], ...] = ()
    """The name and the value of each column that was to be kept from the document's record."""
    pages: tuple[int, ...] = ()
    """The offset at which each page of a PDF starts."""

    def page_at(self, offset: int) -> int | None:
        """The page that an offset is on, from 1; None if the document has no pages."""
        return bisect_right(self.pages, offset) or None

    def section_at(self, offset: int) -> str:
        """The kind of the part at an offset, or else of the section, or else an empty string."""
        for sections in self.parts, self.sections:
            n = bisect_right(sections, offset, key=lambda section: section.start)
            if n and offset < sections[n - 1].end:
                return sections[n - 1].kind
        return ""


def covered_text(text: str, spans: Iterable[Span]) -> str:
    """The text under some fragments, with " ... " for each gap."""
    return " ... ".join(text[start:end] for start, end in spans)
