"""The paragraphs of a Word, PDF or HTML file, gathered from pieces of running text."""

import re
from collections.abc import Iterator, Sequence

from conceptmatch.documents import Document, Text
from conceptmatch.formats.inputs import joined
from conceptmatch.formats.prose import is_superscript_mark

# An edge is written as a blank line, so that it is still one where the text is saved as plain text.
BETWEEN = "\n\n"
_SPACES = re.compile(r"[ \t\r\n\f]+")
_INVISIBLE = dict.fromkeys([0xAD, 0x200B, 0x2060, 0xFEFF])
# Word and HTML draw an item's bullet and do not store it. Assertions need it, to tell where a list ends.
_BULLET = "• "
# The cells of a laboratory result: a value, perhaps its unit, and the normal range.
_NUMBER, _UNIT = r"\d[\d.,]*", r"(?:%|[x×*]? ?(?:10\S+ ?)?[^\W\d]*/\S+|[^\W\d]{1,4})"
_VALUE = re.compile(rf"[<>≤≥]? ?{_NUMBER} ?{_UNIT}?")
_RANGE = re.compile(rf"[(\[]?{_NUMBER} ?[-–—−] ?{_NUMBER} ?{_UNIT}?[)\]]?")


class Paragraphs:
    def __init__(self) -> None:
        self.finished: list[tuple[str, str]] = []
        """The kind and the text of each."""
        self.size = 0
        """Of the document's text so far."""
        self.bullet = False
        """Whether the next text starts an item of a list."""
        self._runs: list[tuple[list[str], bool]] = []

    def add(self, text: str, raised: bool = False, as_typed: bool = False) -> None:
        """A `raised` text is a superscript. White space is one space, unless it is to stay `as_typed`."""
        text = text.translate(_INVISIBLE)
        if not as_typed:
            text = _SPACES.sub(" ", text)
        if not self._runs:
            text = text.lstrip()
            if text and self.bullet:
                text, self.bullet = _BULLET + text, False
        elif not as_typed and self._runs[-1][0][-1].endswith(" "):
            text = text.removeprefix(" ")
        self.size += len(text)
        if text and self._runs and self._runs[-1][1] == raised:
            self._runs[-1][0].append(text)
        elif text:
            self._runs.append(([text], raised))

    def end(self, kind: str) -> None:
        """End the paragraph, if it has any text."""
        if not self._runs:
            return
        texts = ["", *("".join(pieces) for pieces, _ in self._runs), ""]
        marks, size = list[int](), 0
        for (_, raised), before, own, after in zip(self._runs, texts, texts[1:], texts[2:], strict=False):
            if raised and is_superscript_mark(own, before, after, kind == "table"):
                marks += size, size + len(own.rstrip())
            size += len(own)
        text = "".join(texts).rstrip()
        self.finished.append((kind, Text(text, (), marks) if marks else text))
        self.size += len(text) - size + len(BETWEEN)
        self._runs = []


def _with_results_joined(paragraphs: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """A table's "Sodium", "128" and "135-145" become one block, so that they can be read as a measurement."""
    texts, at = [text for _, text in paragraphs] + [""] * 3, 0
    while at < len(paragraphs):
        cells = 1
        if _VALUE.fullmatch(texts[at + 1]) and not isinstance(texts[at], Text):
            last = 3 if re.fullmatch(_UNIT, texts[at + 2]) else 2
            cells += last * bool(_RANGE.fullmatch(texts[at + last]))
        # Tabs, as many as an edge has characters, so that no offset moves.
        row = ("\t" * len(BETWEEN)).join(texts[at : at + cells]) if cells > 1 else texts[at]
        yield paragraphs[at][0], row
        at += cells


def document_of(id: str, paragraphs: Sequence[tuple[str, str]]) -> Document:
    return joined(id, _with_results_joined(paragraphs), BETWEEN)
