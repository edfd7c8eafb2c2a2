"""Knowtator XML, as CRAFT is distributed, and that of Knowtator 2."""

import io
from collections.abc import Iterator
from pathlib import PureWindowsPath

from conceptmatch.documents import Document, Mention, Span
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import Input, Item
from conceptmatch.formats.offsets import Claim, mentions_of, parse_number, place
from conceptmatch.formats.plain import text_beside
from conceptmatch.io import markup
from conceptmatch.io.files import StrPath, open_bytes
from conceptmatch.io.names import document_id


def _claims(stream: io.BufferedReader, name: str) -> list[Claim]:
    claims, classes = [], {}
    for element in markup.elements(stream, name, "annotation", "classMention"):
        where = f"{name}, line {element.sourceline}"
        if element.tag == "classMention":
            classes[element.get("id")] = _id_of(element, "mentionClass")
        elif spans := _spans(element, where):
            quote = markup.text_of(element.find("spannedText"), name)
            claims.append(Claim((_id_of(element, "mention"),), spans, quote, where))
    for claim in claims:
        if not classes.get(claim.ids[0]):
            raise ConceptMatchError(
                f"{claim.where}: no classMention gives this annotation a class. Export the file again."
            )
    return [claim._replace(ids=(classes[claim.ids[0]],)) for claim in claims]


def _spans(element: markup.Element, where: str) -> tuple[Span, ...]:
    return tuple(
        (parse_number(span.get("start"), where), parse_number(span.get("end"), where))
        for span in element.iter("span")
    )


def _id_of(element: markup.Element, tag: str) -> str:
    child = element.find(tag)
    return "" if child is None else child.get("id", "")


def read(file: Input) -> Iterator[Item]:
    claims, text = _claims(file.stream, file.name), text_beside(file)
    yield Document(file.id, text or "", file.place(claims, text))


def read_project(file: Input) -> Iterator[Item]:
    """Knowtator 2 keeps its profiles and settings in files of the same root, which have no documents."""
    for document in markup.elements(file.stream, file.name, "document", limited=True):
        claims = []
        for annotation in document.iter("annotation"):
            where = file.at(annotation.sourceline)
            if spans := _spans(annotation, where):
                if not (concept := _id_of(annotation, "class")):
                    raise ConceptMatchError(f"{where}: this annotation has no class. Give it one.")
                quote = " ".join(markup.text_of(span, file.name) for span in annotation.iter("span"))
                claims.append(Claim((concept,), spans, quote, where))
        id = document.get("id") or file.id
        text_file = PureWindowsPath(document.get("text-file") or id)  # It takes either kind of slash.
        text = text_beside(file, text_file.name.removesuffix(".txt"), id)
        yield Document(
            document_id(text_file) if document.get("text-file") else id, text or "", file.place(claims, text)
        )


def read_mentions(path: StrPath) -> tuple[Mention, ...]:
    """One file's mentions, not checked against a text."""
    with open_bytes(path) as stream:
        return mentions_of(place(_claims(stream, str(path)), None))
