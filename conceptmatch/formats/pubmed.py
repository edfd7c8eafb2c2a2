"""PubMed XML, read without building the authors, headings and references that are most of it.

In well-formed XML without comments, CDATA or instructions, every `<` starts a tag, so the few elements that
matter are found by searching the bytes. Whatever is less plain goes to `citations`, which defines the result.
"""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain

import numpy as np
from lxml import etree

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.formats import citations
from conceptmatch.formats.inputs import Input, Item, joined
from conceptmatch.formats.prose import flowed
from conceptmatch.io import markup
from conceptmatch.io.files import HEAD_SIZE
from conceptmatch.io.slices import Chained, ahead, slices

# UTF-8, and no declarations of the file's own.
_OPENING = re.compile(
    rb"""(?:\xef\xbb\xbf)?(?:<\?xml version=["']1\.0["'](?: encoding=["'](?i:utf-8)["'])? ?\?>\s*"""
    rb"""|(?=<))(?:<!DOCTYPE PubmedArticleSet [^][<>]*>\s*)?<PubmedArticleSet>"""
)
_END_TAG, _CLOSING = b"</PubmedArticle>", b"</PubmedArticleSet>"
_ATTRIBUTES = rb'(?: (?!Label=)\w+="[^"<]*")*'
_START = re.compile(
    rb'\s*<PubmedArticle>\s*<MedlineCitation%s>\s*<PMID(?: Version="([0-9]+)")?>([0-9]+)</PMID>' % _ATTRIBUTES
)
_TITLE = re.compile(rb"<ArticleTitle%s>" % _ATTRIBUTES)
_PART = re.compile(rb'\s*<AbstractText%s(?: Label="([^"<&\t\n\r]*)")?%s>' % (_ATTRIBUTES, _ATTRIBUTES))
_REFERENCE = re.compile(r"&(?:#x([0-9A-Fa-f]+)|#([0-9]+)|([^;]+));")
_DTD_ENTITY = re.compile(r"&(?!#|(?:lt|gt|amp|quot|apos);)")
_NAMED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}


def recognises(file: Input) -> bool:
    root = markup.root_name(file.head)
    return root.removesuffix("Set") in (*citations.ARTICLES, citations.CITATION) or bool(
        root and b"<PubmedArticle>" in file.head
    )


def read(file: Input) -> Iterator[Item]:
    deleted: list[str] = []
    if opening := _OPENING.match(file.head):
        yield from _by_slices(file, opening[0], deleted)
    else:
        yield from citations.read(file.stream, file.name, deleted)
    if deleted:
        warnings.warn(
            f"{file.name} deletes {len(deleted):,} citation(s) from PubMed: "
            f"{', '.join(deleted[:10])}{', ...' * (len(deleted) > 10)}. Remove them from earlier results.",
            ConceptMatchWarning,
            stacklevel=2,
        )


def _by_slices(file: Input, opening: bytes, deleted: list[str]) -> Iterator[Item]:
    found = slices(file.stream, opening, _END_TAG, _CLOSING)
    lines = 0
    # A thread that waited on a pipe could not be stopped.
    with closing(ahead(found) if file.path.is_file() else found) as coming:
        for data, is_whole in coming:
            if not is_whole:
                yield from _parsed(chain([data], (rest.data for rest in coming)), file.name, lines, deleted)
            elif documents := _Search(data, opening).documents():
                yield from documents
            else:
                yield from _parsed([data], file.name, lines, deleted)
            lines += int(np.count_nonzero(np.frombuffer(data, np.uint8)[len(opening) :] == ord("\n")))


def _parsed(blocks: Iterable[bytes], name: str, lines: int, deleted: list[str]) -> Iterator[Item]:
    """Read a slice in full. Its messages count the `lines` of the slices before it."""

    def moved(error: ConceptMatchError) -> ConceptMatchError:
        before, _, rest = str(error).partition(name)
        rest = re.sub(r"(?<=\bline )[0-9]+", lambda line: str(int(line[0]) + lines), rest, count=1)
        return ConceptMatchError(before + name + re.sub(r"(?<!,) line [0-9]+", "", rest))

    try:
        for item in citations.read(io.BufferedReader(Chained(blocks), HEAD_SIZE), name, deleted):
            yield moved(item) if isinstance(item, ConceptMatchError) else item
    except ConceptMatchError as error:
        raise moved(error) from None


def _character(reference: re.Match[str]) -> str:
    hexadecimal, decimal, name = reference.groups()
    return _NAMED[name] if name else chr(int(hexadecimal, 16) if hexadecimal else int(decimal))


class _Search:
    """The articles of a well-formed slice."""

    def __init__(self, data: bytes, opening: bytes) -> None:
        self.data, self.opening = data, opening
        self.parser = etree.XMLParser(resolve_entities=False, huge_tree=True)

    def documents(self) -> list[Document] | None:
        """None if the slice holds anything but articles that are free of faults."""
        data, at, documents = self.data, len(self.opening), []
        if self._has_tag(b"!") or self._has_tag(b"?"):
            return None
        try:
            while start := _START.match(data, at):
                end = data.find(_END_TAG[:-1], start.end())
                if not data.startswith(_END_TAG, end):
                    return None
                end += len(_END_TAG)
                documents.append(self._plain(start, end) or citations.document(self._element(at, end), ""))
                at = end
        except (etree.XMLSyntaxError, ValueError):
            return None
        return documents if at == len(data) - len(_CLOSING) else None

    def _has_tag(self, sign: bytes) -> bool:
        """The sign is far rarer than the `<` before it, so it is the faster to search for."""
        at = len(self.opening)
        while (at := self.data.find(sign, at + 1)) > 0:
            if self.data[at - 1] == ord("<"):
                return True
        return False

    def _element(self, start: int, end: int) -> markup.Element:
        (element,) = etree.fromstring(self.opening + self.data[start:end] + _CLOSING, self.parser)
        return element

    def _plain(self, start: re.Match[bytes], end: int) -> Document | None:
        """An article with a title, and with at most one abstract."""
        data, at = self.data, start.end()
        if (first := data.find(b"<ArticleTitle", at, end)) < 0 or not (tag := _TITLE.match(data, first)):
            return None
        title, _ = self._text(tag, b"</ArticleTitle>")
        if not citations.is_title(title):
            return None
        parts = [("title", title)]
        if (at := data.find(b"<Abstract", at, end)) > 0:
            if not data.startswith(b"<Abstract>", at):
                return None
            at += len(b"<Abstract>")
            while tag := _PART.match(data, at):
                body, at = self._text(tag, b"</AbstractText>")
                parts.append(("abstract", citations.labelled(tag[1].decode(), body) if tag[1] else body))
            if data.find(b"<AbstractText", at, end) > 0:
                return None
        return joined(citations.versioned(start[2].decode(), (start[1] or b"").decode()), parts)

    def _text(self, tag: re.Match[bytes], end_tag: bytes) -> tuple[str, int]:
        """The text of the element that a tag starts, and where the element ends."""
        start = tag.end()
        end = self.data.find(b"<", start)
        if self.data.startswith(end_tag, end):
            text = self.data[start:end].decode()
            if "\r" not in text and not ("&" in text and _DTD_ENTITY.search(text)):
                return flowed(_REFERENCE.sub(_character, text) if "&" in text else text), end + len(end_tag)
        end = self.data.index(end_tag, start) + len(end_tag)
        if self.data.find(b"<Abstract", start, end) > 0:
            raise ValueError("An abstract lies inside a text.")
        return citations.text(self._element(tag.start(), end), ""), end
