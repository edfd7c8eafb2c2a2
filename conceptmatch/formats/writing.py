"""Writing annotations. A document is rendered on its own, so workers can render what one process writes."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from conceptmatch.annotations import Annotation, Annotations
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.formats.output import bioc, brat, page, pubtator, rows
from conceptmatch.io import names
from conceptmatch.io.files import StrPath, replacing
from conceptmatch.io.output import output_stream


class Rendered(NamedTuple):
    """One document's share of the output."""

    id: str
    body: bytes
    text: bytes
    """The document itself, for brat alone."""
    annotations: int


class Writer(NamedTuple):
    suffix: str
    body: Callable[[Document, Sequence[Annotation]], str]
    head: str = ""
    tail: str = ""
    separator: str = ""

    @property
    def per_document(self) -> bool:
        """Whether the output is a folder with files for each document."""
        return self.suffix == ".ann"

    def render(self, document: Document, annotations: Sequence[Annotation]) -> Rendered:
        # A lone surrogate becomes JSON's own escape, or else one character, so that offsets stay true.
        errors = "backslashreplace" if ".json" in self.suffix else "replace"
        body = self.body(document, list(annotations)).encode(errors=errors)
        # Some readers count a byte order mark and some drop it, but all count a space.
        text = document.text.replace("\ufeff", " ", document.text.startswith("\ufeff")) * self.per_document
        return Rendered(document.id, body, text.encode(errors=errors), len(annotations))


WRITERS = {
    "tsv": Writer(".tsv", rows.render_tsv, rows.TSV_HEAD),
    "jsonl": Writer(".jsonl", rows.render_jsonl),
    "brat": Writer(".ann", brat.render),
    "bioc-xml": Writer(".xml", bioc.render_xml, bioc.XML_HEAD, bioc.XML_TAIL),
    "bioc-json": Writer(".json", bioc.render_json, bioc.JSON_HEAD, bioc.JSON_TAIL, ",\n"),
    "pubtator": Writer(".pubtator", pubtator.render),
    "html": Writer(".html", page.render, page.HEAD, page.TAIL),
}


def write_annotations(
    results: Iterable[tuple[Document | str, Annotations]], path: StrPath, *, format: str | None = None
) -> None:
    """Write pairs of a document, or its id, and its annotations. See docs/formats.md.

    `path` is a file, "-" for standard output, or a folder for brat. Without `format`, its suffix decides.
    """
    writer = choose_writer(format, Path(path))
    parts = (
        writer.render(document if isinstance(document, Document) else Document(document, found.text), found)
        for document, found in results
    )
    if writer.per_document:
        taken: set[str] = set()
        for part in parts:
            write_pair(part, Path(path), taken)
    else:
        write_file(parts, Path(path), writer)


def choose_writer(format: str | None, path: Path) -> Writer:
    if format is None:
        suffix = names.suffix(path)
        if suffix in (".csv", ".ann", ".xlsx"):
            raise ConceptMatchError(
                f"No format is written to one {suffix} file. Use .tsv, or name the format."
            )
        return next((writer for writer in WRITERS.values() if writer.suffix == suffix), WRITERS["tsv"])
    if format not in WRITERS:
        raise unknown("format", format, WRITERS)
    return WRITERS[format]


def write_file(parts: Iterable[Rendered], path: Path, writer: Writer) -> None:
    with output_stream(path) as stream:
        # The head waits for the first document, so that a run that fails at once prints nothing.
        before, empty = writer.head.encode(), True
        for part in parts:
            stream.write(before + part.body)
            before, empty = writer.separator.encode(), False
        stream.write(before * empty + writer.tail.encode())


def write_pair(part: Rendered, folder: Path, taken: set[str]) -> list[Path]:
    """Write brat's two files. `taken` holds the names in use, folded, as some file systems fold them."""
    stem = names.file_stem(part.id)
    if stem.casefold() in taken:
        raise ConceptMatchError(f"Two documents would both be written as {stem}.ann. Give them distinct ids.")
    if folder == Path("-") or folder.is_file():
        raise ConceptMatchError("brat is written as two files per document. Name a folder for the output.")
    taken.add(stem.casefold())
    paths = [folder / f"{stem}.txt", folder / f"{stem}.ann"]
    with replacing(paths[1]) as standoff, replacing(paths[0]) as text:
        text.write_bytes(part.text)
        standoff.write_bytes(part.body)
    return paths
