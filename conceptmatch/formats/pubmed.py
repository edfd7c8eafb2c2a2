"""PubMed XML: titles and abstracts, laid out as PubTator lays them out."""

from collections.abc import Iterator

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import Input, Item, attempt, joined
from conceptmatch.io import markup


def flowed(text: str) -> str:
    """Text without the line ends and indents of the XML around it."""
    return " ".join(filter(None, (line.strip(" \t") for line in text.split("\n"))))


def read(file: Input) -> Iterator[Item]:
    for element in markup.elements(file.stream, file.name, "PubmedArticle", "PubmedBookArticle"):
        yield attempt(_document, file, element)


def _document(file: Input, element: markup.Element) -> Document:
    def text(*tags: str) -> str:
        found = (flowed(markup.text_of(next(element.iter(tag), None), file.name)) for tag in tags)
        return next(filter(None, found), "")

    # The PMIDs of cited and commenting articles lie deeper.
    if not (id := (element.findtext("*/PMID") or "").strip()):
        raise ConceptMatchError(f"{file.at(element.sourceline)}: this article has no PMID.")
    parts = [("title", text("ArticleTitle", "BookTitle", "VernacularTitle"))]
    for abstract in element.iter("Abstract"):
        for part in abstract.iter("AbstractText"):
            label, body = part.get("Label", ""), flowed(markup.text_of(part, file.name))
            parts.append(("abstract", body if label in ("", "UNLABELLED") else f"{label}: {body}"))
    return joined(id, parts)
