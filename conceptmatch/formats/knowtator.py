"""Knowtator XML, as CRAFT is distributed."""

import io
from collections.abc import Iterator

from conceptmatch.documents import Document, Mention
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import Input, Item
from conceptmatch.formats.offsets import Claim, parse_number, place
from conceptmatch.formats.plain import text_beside
from conceptmatch.io import markup
from conceptmatch.io.files import StrPath, open_bytes


def _claims(stream: io.BufferedReader, name: str) -> list[Claim]:
    claims, classes = [], {}
    for element in markup.elements(stream, name, "annotation", "classMention"):
        where = f"{name}, line {element.sourceline}"
        if element.tag == "classMention":
            classes[element.get("id")] = _id_of(element, "mentionClass")
        elif spans := tuple(
            (parse_number(span.get("start"), where), parse_number(span.get("end"), where))
            for span in element.iter("span")
        ):
            quote = markup.text_of(element.find("spannedText"), name)
            claims.append(Claim((_id_of(element, "mention"),), spans, quote, where))
    for claim in claims:
        if not classes.get(claim.ids[0]):
            raise ConceptMatchError(
                f"{claim.where}: no classMention gives this annotation a class. Export the file again."
            )
    return [claim._replace(ids=(classes[claim.ids[0]],)) for claim in claims]


def _id_of(element: markup.Element, tag: str) -> str:
    child = element.find(tag)
    return "" if child is None else child.get("id", "")


def read(file: Input) -> Iterator[Item]:
    claims, text = _claims(file.stream, file.name), text_beside(file)
    yield Document(file.id, text or "", place(claims, text))


def read_mentions(path: StrPath) -> tuple[Mention, ...]:
    """One file's mentions, not checked against a text."""
    with open_bytes(path) as stream:
        return place(_claims(stream, str(path)), None)
