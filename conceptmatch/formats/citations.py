"""The title and abstract of each record of PubMed XML, laid out as PubTator lays them out."""

import io
import re
from collections.abc import Iterator

from lxml import etree

from conceptmatch.documents import Document, Text
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import Item, attempt, joined
from conceptmatch.formats.prose import Prose, flowed, is_mark
from conceptmatch.io import markup
from conceptmatch.io.files import HEAD_SIZE

ARTICLES = ("PubmedArticle", "PubmedBookArticle")
# MEDLINE's older files, and some tools, have the citation without the article around it.
CITATION = "MedlineCitation"
_NO_TITLE = re.compile(r"(?i)\W*(not available|in process citation)\W*")
_DELETIONS = ("DeleteCitation", "DeleteDocument")
# A formula's second rendering.
_REPEATS = ("annotation", "annotation-xml")


def read(stream: io.BufferedReader, name: str, deleted: list[str]) -> Iterator[Item]:
    """Each article. The ids of those that the file deletes are added to `deleted`."""
    is_bare = markup.root_name(stream.peek(HEAD_SIZE)).startswith(CITATION)
    for element in markup.elements(
        stream, name, *([CITATION] if is_bare else ARTICLES), *_DELETIONS, limited=True
    ):
        if markup.local_name(element) in _DELETIONS:
            deleted += map(_id, _named(element, "PMID"))
        else:
            yield attempt(document, element, name)


def _named(element: markup.Element, tag: str) -> Iterator[markup.Element]:
    """The elements that are written with this tag, whatever the default namespace."""
    return (found for found in element.iter(f"{{*}}{tag}") if found.prefix is None)


def _id(pmid: markup.Element) -> str:
    return versioned((pmid.text or "").strip(), pmid.get("Version", "").strip())


def versioned(pmid: str, version: str) -> str:
    """A later version is `PMID.2`."""
    return f"{pmid}.{version}" if pmid and version not in ("", "1") else pmid


def text(element: markup.Element | None, name: str) -> str:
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
            prose.marks.append((start, prose.size))
        if tag in _REPEATS:
            prose.blanks.append((start, prose.size))
        if node is not element:
            prose.add(node.tail)
    return prose.text()


def is_title(text: str) -> bool:
    """PubMed has a placeholder for the title of an article that nobody translated."""
    return bool(text) and not _NO_TITLE.fullmatch(text)


def best_title(titles: list[str]) -> str:
    return next(filter(is_title, titles), "") or next(filter(None, titles), "")


def labelled(label: str, body: str) -> str:
    if label in ("", "UNLABELLED"):
        return body
    both = f"{label}: {body}"
    return Text(both, (), (len(label) + 2 + mark for mark in body.marks)) if isinstance(body, Text) else both


def document(element: markup.Element, name: str) -> Document:
    # The PMIDs of cited and commenting articles lie deeper.
    pmid = element.find("{*}PMID" if markup.local_name(element) == CITATION else "*/{*}PMID")
    if pmid is None or not (id := _id(pmid)):
        raise ConceptMatchError(f"{name}, line {element.sourceline}: this article has no PMID.")
    titles = (next(_named(element, tag), None) for tag in ("ArticleTitle", "BookTitle", "VernacularTitle"))
    parts = [("title", best_title([text(title, name) for title in titles]))]
    for abstract in (*_named(element, "Abstract"), *_named(element, "OtherAbstract")):
        for part in _named(abstract, "AbstractText"):
            parts.append(("abstract", labelled(part.get("Label", ""), text(part, name))))
    return joined(id, parts)
