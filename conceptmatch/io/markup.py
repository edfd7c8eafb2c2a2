"""XML, streamed, with no entity ever fetched or expanded into text."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from html.entities import html5
from typing import Any

from lxml import etree

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.files import HEAD_SIZE
from conceptmatch.runtime import limits

Element = etree._Element

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _root(head: bytes) -> Any:
    parser = etree.XMLPullParser(("start",), resolve_entities=False)
    with suppress(etree.XMLSyntaxError):
        for start in range(0, len(head), 512):
            parser.feed(head[start : start + 512])
            for _, element in parser.read_events():
                return element
    return next((element for _, element in parser.read_events()), None)


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def root_name(head: bytes) -> str:
    """The name of the root element, or "" if these bytes do not start XML."""
    root = _root(head.lstrip())
    return "" if root is None else local_name(root)


class _Metered:
    """A stream that refuses to give more than a document's worth of characters at a stretch."""

    def __init__(self, stream: io.BufferedReader, name: str) -> None:
        self.stream, self.name, self.size = stream, name, 0
        self.most = limits.DOCUMENT.value + limits.MARKUP

    def read(self, size: int) -> bytes:
        data = self.stream.read(size)
        self.size += len(data if data.isascii() else data.decode(errors="ignore"))
        if self.size > self.most:
            limits.DOCUMENT.check(self.size, f"{self.name}: a document")
        return data


def elements(stream: io.BufferedReader, name: str, *tags: str, limited: bool = False) -> Iterator[Element]:
    """Each whole element with one of `tags`, or else each child of the root. It is freed afterwards.

    With `limited`, each is a document, and is refused as soon as it outgrows the limit for one.
    """
    metered = _Metered(stream, name)
    head = stream.peek(HEAD_SIZE)
    blank = stream.read(len(head) - len(head.lstrip())).count(b"\n")
    root = _root(head.lstrip())
    dtd = None if root is None else root.getroottree().docinfo.internalDTD
    events = etree.iterparse(
        metered if limited else stream,
        tag=[f"{{*}}{tag}" for tag in tags] or None,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
        # Lifting libxml2's bound on a text's length lifts its guard against entity bombs too.
        huge_tree=root is not None and not (dtd is not None and dtd.entities()),
    )
    try:
        for _, element in events:
            parent = element.getparent()
            if tags or (parent is not None and parent.getparent() is None):
                yield element
                metered.size = 0
                element.clear()
                while parent is not None and element.getprevious() is not None:
                    del parent[0]
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+$", "", str(error.msg)).strip()
        raise ConceptMatchError(
            f"{name}, line {(error.lineno or 1) + blank}: this is not well-formed XML ({cause}). "
            "Is the file cut short, or not in the encoding that it declares?"
        ) from None


def entity_text(entity: Element, name: str) -> str:
    """A character that the standard DTDs name, such as `&alpha;`."""
    if (character := html5.get(str(entity.text)[1:])) is None:
        raise ConceptMatchError(
            f"{name}, line {entity.sourceline}: the entity {entity.text} is not expanded. Write out its text."
        )
    return character


def text_of(element: Element | None, name: str) -> str:
    """All the text in an element, through any inline markup."""
    if element is None:
        return ""
    if not len(element):
        return element.text or ""
    pieces = []
    for event, node in etree.iterwalk(element, ("start", "end")):
        if event == "start":
            pieces.append(node.text if isinstance(node.tag, str) else entity_text(node, name))
        elif node is not element:
            pieces.append(node.tail)
    return "".join(filter(None, pieces))


def allowed(text: str) -> str:
    """The text with a space for each character that XML cannot hold, so that offsets stay true."""
    return _FORBIDDEN.sub(" ", text)
