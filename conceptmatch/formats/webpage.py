"""HTML: the text that a browser would show, of a page or of a record's field. Nothing is fetched or run."""

import codecs
import html
import re
from collections.abc import Iterator, Mapping
from typing import Any

from lxml import etree

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import Input, Item, attempt
from conceptmatch.formats.paragraphs import Paragraphs, document_of
from conceptmatch.formats.plain import whole_text
from conceptmatch.io.files import ENCODING, decoded

_KINDS = dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading")
_KINDS |= {"title": "title", "td": "table", "th": "table", "caption": "caption", "figcaption": "caption"}
_BLOCKS = frozenset(
    {
        "address",
        "article",
        "aside",
        "blockquote",
        "body",
        "br",
        "center",
        "dd",
        "details",
        "dialog",
        "div",
        "dl",
    }
    | {"dt", "fieldset", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "ol", "p", "pre"}
    | {"section", "summary", "table", "textarea", "tr", "ul", *_KINDS}
)
_NO_PROSE = frozenset(
    {"script", "style", "template", "noscript", "iframe", "svg", "nav", "button", "select", "datalist", "xml"}
    | {"annotation", "annotation-xml", "del", "s", "strike"}
)
# libxml2 leaves these open until their parent ends.
_EMPTY = ("embed", "source", "track", "wbr")
# libxml2 goes through all open elements at each tag.
_DEEPEST = 5000
_HIDDEN = re.compile(r"(?i)(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden)")
_RAISED = re.compile(r"(?i)vertical-align\s*:\s*super")

_PROLOGUE = r"(?is)(?:<\?xml[^>]*>\s*)?(?:<!--(?:(?!-->).)*-->\s*)*"
PAGE = re.compile(rf"{_PROLOGUE}<(?:!doctype\s+html|html)[\s>]")
FRAGMENT = re.compile(
    rf"{_PROLOGUE}<(?:!doctype\s+html|html|head|body|meta|style|div|p|h[1-6]|table|[ou]l)[\s>]"
)
_DECLARED = re.compile(rb"""(?i)<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?([\w-]+)""")
_REFERENCE = re.compile(r"&#?\w{1,32};")
_INLINE = "i|b|u|em|strong|sub|sup|italic|bold|sc"
_TAG = re.compile(
    rf"""(?i)(</?(?:(?:jats|mml):[\w-]+|{_INLINE}|a|br|div|h[1-6]|li|ol|p|sec|small|span|title|ul)"""
    r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>)"""
)
_ESCAPED_TAG = re.compile(rf"&lt;(/?(?:{_INLINE}))&gt;")


class _Shown:
    """A parser's target. It builds no tree, in which libxml2 would drop all that lies 256 tags deep."""

    def __init__(self, name: str) -> None:
        self.name, self.paragraphs = name, Paragraphs()
        self._open = [("paragraph", False, False, False)]
        """For each open element: its kind of block, and whether it is hidden, raised and preformatted."""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > _DEEPEST:
            raise ConceptMatchError(
                f"{self.name} has tags nested over {_DEEPEST:,} deep. Save it as plain text."
            )
        kind, hidden, raised, as_typed = self._open[-1]
        style, name = attributes.get("style", ""), tag.rpartition(":")[2]
        if tag not in _EMPTY:
            hidden = hidden or name in _NO_PROSE or "hidden" in attributes or bool(_HIDDEN.search(style))
        if tag in _BLOCKS and not hidden:
            self.paragraphs.end(kind)
            self.paragraphs.bullet |= tag == "li"
            raised = False
        raised = raised or tag == "sup" or bool(_RAISED.search(style))
        self._open.append((_KINDS.get(tag, kind), hidden, raised, as_typed or tag in ("pre", "textarea")))

    def end(self, tag: str) -> None:
        kind, hidden, *_ = self._open.pop() if self._open[1:] else self._open[0]
        if tag in _BLOCKS and not hidden:
            self.paragraphs.end(kind)
            self.paragraphs.bullet &= tag != "li"

    def data(self, text: str) -> None:
        _, hidden, raised, as_typed = self._open[-1]
        if not hidden:
            self.paragraphs.add(text, raised, as_typed)

    def close(self) -> list[tuple[str, str]]:
        self.paragraphs.end(self._open[-1][0])
        return self.paragraphs.finished


def paragraphs_of(source: str, name: str) -> list[tuple[str, str]]:
    """The kind and the text of each block."""
    # libxml2 knows only HTML 4's names of characters, and stops at a NUL.
    source = _REFERENCE.sub(lambda found: html.escape(html.unescape(found[0])), source.replace("\0", " "))
    target: Any = _Shown(name)
    parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)
    found: Any = etree.fromstring(b"<html>" + source.encode(errors="replace"), parser)
    return list(found)


def without_markup(field: str, name: str) -> list[str]:
    """The blocks of a title or an abstract, in which Europe PMC and Crossref leave tags and entities.

    A `<` that starts none of their tags is text, as in "p<n".
    """
    if "<" not in field and "&" not in field:
        return [field]
    pieces = _TAG.split(_ESCAPED_TAG.sub(r"<\1>", field))
    if len(pieces) == 1:
        return [_REFERENCE.sub(lambda found: html.unescape(found[0]), field)]
    pieces[::2] = [text.replace("<", "&lt;") for text in pieces[::2]]
    pieces[1::2] = [re.sub(r"(?:jats:)?title\b", "h4", tag).replace("jats:", "") for tag in pieces[1::2]]
    return [text for _, text in paragraphs_of("<body>" + "".join(pieces), name)]


def is_ours(file: Input) -> bool:
    """Whether this is a page of highlighted annotations, which may lie beside their texts."""
    return b".conceptmatch mark.gapped" in file.head and bool(PAGE.match(file.start))


def _encoding(file: Input) -> str:
    """The one that the page declares, as browsers take it."""
    declared = _DECLARED.search(file.head)
    if not declared or file.head.startswith(codecs.BOM_UTF8) or file.options.encoding != ENCODING:
        return file.options.encoding
    name = declared[1].decode().lower()
    try:
        "".encode(name)
    except (LookupError, UnicodeError):
        return ENCODING
    return "cp1252" if name in ("iso-8859-1", "latin1", "us-ascii") else ENCODING if "utf" in name else name


def read(file: Input) -> Iterator[Item]:
    def document() -> Document:
        with decoded(file.stream, file.name, _encoding(file), None) as stream:
            found = paragraphs_of(whole_text(stream, file.name), file.name)
        if not found:
            raise ConceptMatchError(
                f"{file.name} shows no text. If scripts or frames fill the page, print it to PDF."
            )
        return document_of(file.id, found)

    yield attempt(document)
