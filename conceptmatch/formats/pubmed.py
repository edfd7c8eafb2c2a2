"""PubMed XML: titles and abstracts, laid out as PubTator lays them out."""

import warnings
from collections.abc import Iterator

from lxml import etree

from conceptmatch.documents import Document, Text
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.formats.inputs import Input, Item, attempt, joined
from conceptmatch.formats.prose import Prose, flowed, is_mark
from conceptmatch.io import markup

_ARTICLES = ("PubmedArticle", "PubmedBookArticle")
_DELETIONS = ("DeleteCitation", "DeleteDocument")
# A formula's second rendering.
_REPEATS = ("annotation", "annotation-xml")


def recognises(file: Input) -> bool:
    root = markup.root_name(file.head)
    return root.removesuffix("Set") in _ARTICLES or bool(root and b"<PubmedArticle>" in file.head)


def read(file: Input) -> Iterator[Item]:
    deleted: list[str] = []
    for element in markup.elements(file.stream, file.name, *_ARTICLES, *_DELETIONS, limited=True):
        if markup.local_name(element) in _DELETIONS:
            deleted += map(_id, element.iter("PMID"))
        else:
            yield attempt(_document, file, element)
    if deleted:
        warnings.warn(
            f"{file.name} deletes {len(deleted):,} citation(s) from PubMed: "
            f"{', '.join(deleted[:10])}{', ...' * (len(deleted) > 10)}. Remove them from earlier results.",
            ConceptMatchWarning,
            stacklevel=2,
        )


def _id(pmid: markup.Element) -> str:
    """A later version is `PMID.2`, as PubMed cites it."""
    number, version = (pmid.text or "").strip(), pmid.get("Version", "").strip()
    return f"{number}.{version}" if number and version not in ("", "1") else number


def _text(element: markup.Element | None, name: str) -> str:
    if element is None or not len(element):
        return "" if element is None else flowed(element.text or "")
    prose = Prose()
    open: list[tuple[int, bool]] = []
    for event, node in etree.iterwalk(element, ("start", "end")):
        tag = markup.local_name(node)
        if event == "start":
            open.append((prose.size, is_mark(node, tag, prose.last)))
            prose.add(node.text if tag else markup.entity_text(node, name))
            continue
        start, marked = open.pop()
        if marked:
            prose.marks += start, prose.size
        if tag in _REPEATS:
            prose.blanks.append((start, prose.size))
        if node is not element:
            prose.add(node.tail)
    return prose.text()


def _labelled(label: str, body: str) -> str:
    if label in ("", "UNLABELLED"):
        return body
    text = f"{label}: {body}"
    return Text(text, (), (len(label) + 2 + mark for mark in body.marks)) if isinstance(body, Text) else text


def _document(file: Input, element: markup.Element) -> Document:
    # The PMIDs of cited and commenting articles lie deeper.
    pmid = element.find("*/PMID")
    if pmid is None or not (id := _id(pmid)):
        raise ConceptMatchError(f"{file.at(element.sourceline)}: this article has no PMID.")
    titles = (next(element.iter(tag), None) for tag in ("ArticleTitle", "BookTitle", "VernacularTitle"))
    parts = [("title", next(filter(None, (_text(title, file.name) for title in titles)), ""))]
    for abstract in (*element.iter("Abstract"), *element.iter("OtherAbstract")):
        for part in abstract.iter("AbstractText"):
            parts.append(("abstract", _labelled(part.get("Label", ""), _text(part, file.name))))
    return joined(id, parts)
