"""Reading documents, gold and predictions: all that later stages use of the readers."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from conceptmatch.annotations import Annotation
from conceptmatch.documents import Document, Mention
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.annotated import annotated
from conceptmatch.formats.identity import Placed, Register
from conceptmatch.formats.inputs import Options
from conceptmatch.formats.offsets import in_order
from conceptmatch.formats.sources import (
    document_files,
    named_apart,
    placed,
    read_file,
)
from conceptmatch.io.files import ENCODING, StrPath


def read_documents(
    source: StrPath | Iterable[StrPath],
    *,
    format: str | None = None,
    encoding: str = ENCODING,
    text_column: str | Sequence[str] = (),
    id_column: str | None = None,
    on_error: Callable[[ConceptMatchError], object] | None = None,
    keep_column: str | Sequence[str] = (),
) -> Iterator[Document]:
    """Stream the documents of files, folders and archives; "-" is standard input. See docs/formats.md.

    `format` overrides what a file's name and first lines say. `text_column` and `id_column` name the fields
    of a table or of JSONL, and `keep_column` those to keep in `Document.fields`. A bad document raises an
    error, unless `on_error` is there to be given it. No two different documents get the same id.
    """
    options = Options("documents", encoding, format, _several(text_column), id_column, _several(keep_column))
    paths = map(Path, [source] if isinstance(source, str | os.PathLike) else source)
    files = [file for path in paths for file in document_files(path, options)]
    yield from documents_in(files, options, on_error)


def documents_in(
    files: Sequence[Path], options: Options, on_error: Callable[[ConceptMatchError], object] | None
) -> Iterator[Document]:
    options = named_apart(files, options)
    with closing(Register()) as register:
        for file in files:
            for item in placed(read_file(file, options), file, options):
                if isinstance(item, Placed):
                    yield register.admit(item)
                elif on_error:
                    on_error(item)
                else:
                    raise item
        register.report()


def _several(given: str | Sequence[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


def read_gold(
    source: StrPath | Iterable[Document], *, encoding: str = ENCODING, type: str | Sequence[str] | None = None
) -> list[Document]:
    """Texts with their mentions, checked against each other. See docs/formats.md.

    `type` keeps the mentions of one type, such as "Disease", or of several.
    """
    if type and not isinstance(source, str | os.PathLike):
        raise ConceptMatchError(
            "Documents have no types of mention. Give the type with the path of the gold."
        )
    found: dict[str, tuple[str, Document]] = {}
    for origin, document in annotated(source, Options("gold", encoding, types=_several(type))):
        if document.id in found and found[document.id][1] != document:
            places = " and ".join(dict.fromkeys((found[document.id][0], origin)))
            raise ConceptMatchError(
                f"The gold has two different documents {document.id!r}, in {places}. Keep one, or rename it."
            )
        found[document.id] = origin, document
    if not found:
        raise ConceptMatchError("The gold has no documents.")
    return [document for _, document in found.values()]


def read_predictions(
    source: StrPath | Iterable[Document] | Mapping[str, Iterable[Annotation | Mention]],
    *,
    encoding: str = ENCODING,
    type: str | Sequence[str] | None = None,
    only_affirmed: bool = False,
) -> list[Document]:
    """Mentions by document, from any gold format. A document's text may be empty.

    `type` leaves out the mentions that a file gives another type. Ours have none, and all stay.
    `only_affirmed` leaves out those that it marks as negated, uncertain, hypothetical or another person's.
    """
    if isinstance(source, Mapping):
        return [
            Document(str(id), getattr(found, "text", ""), tuple(Mention.of(a.id, a.spans) for a in found))
            for id, found in source.items()
        ]
    found: dict[str, list[Document]] = {}
    options = Options("predictions", encoding, types=_several(type), only_affirmed=only_affirmed)
    for _, document in annotated(source, options):
        found.setdefault(document.id, []).append(document)
    return list(map(_merged, found.values()))


def _merged(copies: list[Document]) -> Document:
    """The first that has a text, with the mentions of all."""
    if len(copies) == 1:
        return copies[0]
    if len({copy.text.strip() for copy in copies} - {""}) > 1:
        raise ConceptMatchError(
            f"The predictions have two different texts as the document {copies[0].id!r}. Rename one."
        )
    mentions = in_order(mention for copy in copies for mention in copy.mentions)
    return replace(next((copy for copy in copies if copy.text), copies[-1]), mentions=mentions)
