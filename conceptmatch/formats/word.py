"""Word's .docx, as it reads with all tracked changes accepted."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from lxml import etree

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning, missing_extra
from conceptmatch.formats.inputs import Input, Item, attempt
from conceptmatch.formats.paragraphs import Paragraphs, document_of
from conceptmatch.io.markup import Element, local_name
from conceptmatch.runtime import limits

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# The parts beside the body, in the order in which they follow it.
_PARTS = {"footnotes": "note", "endnotes": "note", "header": "header", "footer": "footer"}
_PICTURES = ("word/media/", "word/embeddings/")
# A fallback repeats a text box for older programs. Properties hold tab stops, which are no tabs.
_NO_TEXT = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr"})
_CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
# The font Symbol has Greek letters, and a few signs, in the places of others.
_SYMBOLS = str.maketrans(
    "abgdezhqiklmnxoprstufcywGDQLXPSFYW£³\xad¯®", "αβγδεζηθικλμνξοπρστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥↑↓→"
)


def recognises(file: Input) -> bool:
    """A workbook may have a Word document inside it, but not the folder `word`."""
    return file.head.startswith(b"PK") and bool(re.search(rb"(?s)PK\x03\x04.{26}word/", file.head))


def read(file: Input) -> Iterator[Item]:
    yield attempt(_document, file)


def _opened(file: Input) -> tuple[Any, list[tuple[str, Element]]]:
    """The XML of the styles, and that of each part with its kind of paragraph."""
    try:
        import docx
        from docx.oxml import parse_xml
    except ImportError:
        raise missing_extra(f"{file.name}: reading Word files", "documents") from None
    data = io.BytesIO(file.stream.read())
    try:
        with zipfile.ZipFile(data) as archive:
            members = archive.infolist()
        limits.UNPACKED.check(sum(member.file_size for member in members), f"{file.name}, unpacked,")
        # python-docx holds pictures in memory too, so they count by as much as they grow.
        markup = sum(m.file_size - m.compress_size * m.filename.startswith(_PICTURES) for m in members)
        limits.DOCUMENT.check(markup - limits.MARKUP, f"{file.name}, unpacked,")
        word = docx.Document(data)
        links = [(link.reltype.rpartition("/")[2], link) for link in word.part.rels.values()]
        parts = [("paragraph", word.element)]
        for name, kind in _PARTS.items():
            parts += ((kind, parse_xml(link.target_part.blob)) for own, link in links if own == name)
        return word.styles.element, parts
    except ConceptMatchError:
        raise
    except Exception as error:  # python-docx passes on whatever zipfile, zlib and lxml raise.
        raise ConceptMatchError(
            f"{file.name} is damaged, or is no Word document ({type(error).__name__}). "
            "Open it, and save it again as .docx."
        ) from None


def _document(file: Input) -> Document:
    styles, parts = _opened(file)
    by_id = {id: style for style in styles if (id := style.get(f"{_W}styleId"))}
    paragraphs: list[tuple[str, str]] = []
    for kind, root in parts:
        own = _paragraphs(root, kind, by_id)
        # The first, odd and even pages have a header each, which often say the same.
        seen = set(paragraphs) if kind in ("header", "footer") else ()
        paragraphs += (paragraph for paragraph in own if paragraph not in seen)
    body = parts[0][1]
    if body.find(f".//{_W}altChunk") is not None:
        raise ConceptMatchError(
            f"{file.name} keeps text in an embedded file. Open it in Word, and save it again as .docx."
        )
    if not paragraphs and (body.find(f".//{_W}drawing") is not None or body.find(f".//{_W}pict") is not None):
        raise ConceptMatchError(f"{file.name} holds pictures and no text. Turn them into text by OCR first.")
    if body.find(f".//{_W}commentReference") is not None:
        warnings.warn(f"{file.name}: did not read the comments.", ConceptMatchWarning, stacklevel=2)
    return document_of(file.id, paragraphs)


def _value(element: Element, *path: str, attribute: str = "val") -> str | None:
    """What a property is set to; None if it is not there."""
    found = element.find("/".join(_W + step for step in path))
    return None if found is None else found.get(_W + attribute, "true")


def _is_unseen(node: Element, tag: str) -> bool:
    """Hidden or struck-out text, a deleted row, or the prompt of a field that nobody filled in."""
    if tag == "r":
        values = (_value(node, "rPr", name) for name in ("vanish", "strike", "dstrike"))
        return any(value in ("true", "1", "on") for value in values)
    if tag == "tr":
        return _value(node, "trPr", "del") is not None
    return tag in _NO_TEXT or (tag == "sdt" and _value(node, "sdtPr", "showingPlcHdr") is not None)


def _style(paragraph: Element, styles: dict[str, Element]) -> Element:
    """A paragraph with no style stands for its own."""
    return styles.get(_value(paragraph, "pPr", "pStyle") or "", paragraph)


def _is_item(paragraph: Element, style: Element) -> bool:
    """Whether it has a bullet or a number. The list 0 takes that of its style away."""
    lists = (_value(element, "pPr", "numPr", "numId") for element in (paragraph, style))
    return next(filter(None, lists), "0") != "0"


def _kind(paragraph: Element, usual: str, style: Element) -> str:
    name = (_value(style, "name") or "").lower().partition(" ")[0]
    if name in ("title", "heading", "caption"):
        return name
    return "table" if next(paragraph.iterancestors(f"{_W}tc"), None) is not None else usual


def _symbols(text: str) -> str:
    """Word stores a character of a symbol font in Unicode's private area, or as the letter in its place."""
    return "".join(chr(ord(c) - 0xF000) if "\uf020" <= c <= "\uf0ff" else c for c in text).translate(_SYMBOLS)


def _symbol(node: Element) -> str:
    code = node.get(f"{_W}char", "")[-2:]
    is_known = node.get(f"{_W}font") == "Symbol" and re.fullmatch("[2-9A-Fa-f][0-9A-Fa-f]", code)
    return _symbols(chr(int(code, 16))) if is_known else " "


def _paragraphs(root: Element, usual: str, styles: dict[str, Element]) -> list[tuple[str, str]]:
    paragraphs, boxes = Paragraphs(), list[Element]()
    kind, raised, font = usual, False, None
    walk = etree.iterwalk(root, ("start", "end"))
    for event, node in walk:
        tag = local_name(node)
        if event == "end":
            if tag in ("p", "br", "cr"):
                paragraphs.end(kind)
            # A text box is anchored anywhere in a sentence, so it waits for the paragraph's end.
            while tag == "p" and boxes:
                paragraphs.finished += _paragraphs(boxes.pop(0), usual, styles)
        elif _is_unseen(node, tag):
            walk.skip_subtree()
        elif tag == "txbxContent" and node is not root:
            boxes.append(node)
            walk.skip_subtree()
        elif tag == "p":
            kind = _kind(node, usual, style := _style(node, styles))
            paragraphs.bullet = kind not in ("title", "heading") and _is_item(node, style)
        elif tag == "r":
            raised = _value(node, "rPr", "vertAlign") == "superscript"
            font = _value(node, "rPr", "rFonts", attribute="ascii")
        elif tag == "t":
            text = node.text or ""
            paragraphs.add(_symbols(text) if font == "Symbol" else text, raised, as_typed=True)
        elif tag == "sym" or tag in _CHARACTERS:
            paragraphs.add(_CHARACTERS.get(tag) or _symbol(node), raised, as_typed=True)
    return paragraphs.finished
