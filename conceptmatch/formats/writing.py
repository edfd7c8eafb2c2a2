"""Writing annotations. A batch is rendered on its own, so workers can render what one process writes."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, starmap
from pathlib import Path
from typing import Any, NamedTuple

from conceptmatch.annotations import Annotation, Annotations
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.formats.output import brat
from conceptmatch.formats.output.listed import Listed
from conceptmatch.formats.output.shape import DEFAULT, EXTRA, REVIEW, Result, Shape, extra_columns
from conceptmatch.io import names, tables
from conceptmatch.io.files import Instead, StrPath, replacing
from conceptmatch.io.guard import Kind, check_replaceable, forcing, marked
from conceptmatch.io.output import STDOUT, format_by_suffix, output_stream
from conceptmatch.io.tables import table_kind
from conceptmatch.ontology import Ontology
from conceptmatch.systems.system import System

SUFFIXES = {format: f".{format}" for format in tables.FORMATS} | {
    "brat": ".ann",
    "bioc-xml": ".xml",
    "bioc-json": ".json",
    "pubtator": ".pubtator",
    "html": ".html",
    "phenopacket": ".json",
}
_BY_SUFFIX = tables.SUFFIXES | {
    ".xml": "bioc-xml",
    ".json": "bioc-json",
    ".pubtator": "pubtator",
    ".html": "html",
    ".htm": "html",
}
_WITH_COLUMNS = (*tables.FORMATS, "bioc-xml", "bioc-json")
# BioC, a page, a phenopacket, and PubTator in which an id's prefix stands for its type.
_MARKED = marked(
    "document",
    rb'<source>conceptmatch<|\A\{"source": "conceptmatch"|<title>Annotations</title>\n<style>'
    rb'|"createdBy": "conceptmatch |\A.*\|t\|.*\n.*\|a\|.*\n(?:.*\t){4}(\w+)\S*\t\1:',
)

# A batch is large enough to outweigh the calls that each column takes.
BATCH_CHARS, COST_OF_A_DOCUMENT = 2**20, 2**8


class Rendered(NamedTuple):
    """Some documents' share of the output."""

    body: Any
    """Bytes, a table's `Chunk`, brat's `Pair` or a phenopacket's `Notes`."""
    documents: int
    annotations: int


class Writer(NamedTuple):
    format: str
    shape: Shape = Shape()
    patient: str | None = None
    """The kept field by which documents are gathered in phenopackets."""

    @property
    def suffix(self) -> str:
        return SUFFIXES[self.format]

    @property
    def needs_ontologies(self) -> bool:
        return "iri" in self.shape.extra or self.format == "phenopacket"

    @property
    def kind(self) -> Kind:
        """Annotations in one format may replace those in another."""
        if self.format == "brat":
            return Kind("brat file")
        full = Shape(True, True, tuple(EXTRA | REVIEW))
        table = table_kind("table", DEFAULT, [*full.types(), *self.shape.kept_headings()])
        return Kind(
            "file of annotations", lambda path: _MARKED.looks_untouched(path) or table.looks_untouched(path)
        )

    def with_pages(self) -> "Writer":
        """The same, with the column `page` where the format has columns."""
        extra = tuple(dict.fromkeys([*self.shape.extra, "page"]))
        return self._replace(shape=self.shape._replace(extra=extra)) if self.format in _WITH_COLUMNS else self

    def render(self, results: Sequence[Result], ontologies: Sequence[Ontology] = ()) -> list[Rendered]:
        # A run starts to read its input before the kernels' compiler is imported.
        from conceptmatch.formats.output import columns, documents, phenopacket, rows

        format = self.format
        if format == "brat":
            return [Rendered(brat.render(*result), 1, len(result[1])) for result in results]
        if format == "phenopacket":
            body: Any = phenopacket.notes_of(results, self.patient, ontologies)
        elif format in tables.FORMATS:
            body = rows.render(format, columns.Batch(results, ontologies), self.shape)
        else:
            body = documents.render(format, results, self.shape, ontologies)
        return [Rendered(body, len(results), sum(len(found) for _, found in results))]

    def write(
        self, parts: Iterable[Rendered], path: Path, instead: Instead = None, kind: Kind | None = None
    ) -> list[Path]:
        """Write these parts, and return the files that hold them."""
        from conceptmatch.formats.output import documents, phenopacket

        bodies, kind = (part.body for part in parts), kind or self.kind
        if self.format in tables.FORMATS:
            tables.write_chunks(path, self.format, self.shape.types(), bodies, kind, instead)
        elif self.format == "phenopacket":
            return _write_packets(list(phenopacket.packets(bodies)), path, kind, instead)
        elif self.format == "brat":
            taken: set[str] = set()
            return [file for pair in bodies for file in write_pair(pair, path, taken, kind, instead)]
        else:
            before, separator, tail = map(str.encode, documents.FRAMES[self.format])
            with output_stream(path, kind, instead) as stream:
                # The head waits for the first document, so that a run that fails at once prints nothing.
                empty = True
                for body in bodies:
                    stream.writelines((before, body))
                    before, empty = separator, False
                stream.write(before * empty + tail)
        return [path]


def write_annotations(
    results: Iterable[tuple[Document | str, Sequence[Annotation]]],
    path: StrPath,
    *,
    format: str | None = None,
    columns: str | Iterable[str] = (),
    ontology: Ontology | None = None,
    patient_column: str | None = None,
    force: bool = False,
) -> None:
    """Write pairs of a document, or its id, and its annotations. See docs/output.md.

    `path` is a file, "-" for standard output, or a folder for brat and phenopackets. Without `format`, its
    suffix decides. `columns` adds any of sentence, section, page, synonym, rule, score and iri. `ontology`
    gives IRIs, and a phenopacket's resources. `patient_column` is the field that gathers documents in one.
    A file that is not our own unedited output is replaced only with `force`.
    """
    writer = choose_writer(format, Path(path), columns, patient=patient_column)
    if "iri" in writer.shape.extra and ontology is None:
        raise ConceptMatchError("The column iri needs the ontology, as in ontology=annotator.ontology.")
    some = batches(starmap(_result, results))
    first = list(islice(some, 1))
    shape = _held(first[0] if first else [])._replace(extra=writer.shape.extra)
    writer = writer._replace(shape=shape)
    if first and any(document.pages for document, _ in first[0]):
        writer = writer.with_pages()

    def parts() -> Iterator[Rendered]:
        for batch in chain(first, some):
            held = _held(batch)
            if writer.format in _WITH_COLUMNS and (
                held.sources > shape.sources
                or held.assertions > shape.assertions
                or {*held.kept} - {*shape.kept}
            ):
                raise ConceptMatchError(
                    f"{path}: later results have assertions, sources or fields that the first have not. "
                    "Write them to a file of their own."
                )
            yield from writer.render(batch, [] if ontology is None else [ontology])

    with forcing(force):
        writer.write(parts(), Path(path))


def _result(document: Document | str, found: Sequence[Annotation]) -> Result:
    if not isinstance(document, Document):
        document = Document(document, getattr(found, "text", ""))
    return document, found if isinstance(found, Annotations) else Listed(document.text, found)


def _held(results: Sequence[Result]) -> Shape:
    return Shape(
        any(found.sources for _, found in results),
        any(found.asserted for _, found in results),
        kept=tuple({name: None for document, _ in results for name, _ in document.fields}),
    )


def batches(results: Iterable[Result]) -> Iterator[list[Result]]:
    batch, size = [], 0
    for result in results:
        batch.append(result)
        if (size := size + len(result[1].text) + COST_OF_A_DOCUMENT) >= BATCH_CHARS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def shape_of(system: System, extra: tuple[str, ...] = (), kept: tuple[str, ...] = ()) -> Shape:
    return Shape(
        bool(getattr(system, "sources", ())), bool(getattr(system, "assertions", False)), extra, kept
    )


def ontologies_of(system: System) -> list[Ontology]:
    ontology = getattr(system, "ontology", None)
    return [] if ontology is None else [ontology]


def choose_writer(
    format: str | None,
    path: Path,
    columns: str | Iterable[str] = (),
    kept: tuple[str, ...] = (),
    patient: str | None = None,
) -> Writer:
    """Refuse what cannot be written, before any work is done."""
    if format is None and names.suffix(path) == ".ann":
        raise ConceptMatchError("brat is written as two files per document. Name the format, and a folder.")
    format = format_by_suffix(path, _BY_SUFFIX) if format is None else format.lower()
    if format not in SUFFIXES:
        raise unknown("format", format, SUFFIXES)
    if format in tables.FORMATS:
        tables.table_format(path, format)
    shape = Shape(extra=extra_columns(columns), kept=kept)
    if (shape.extra or kept) and format not in _WITH_COLUMNS:
        raise ConceptMatchError(
            f"{format} has no place for {', '.join(shape.extra + kept)}. "
            f"Choose from: {', '.join(_WITH_COLUMNS)}."
        )
    if patient and format != "phenopacket":
        raise ConceptMatchError(
            f"Only the format phenopacket gathers a patient's documents. In a table, keep {patient}."
        )
    return Writer(format, shape, patient)


def for_review(writer: Writer) -> Writer:
    """The same table, with what a curator needs to give verdicts that can be read back."""
    if writer.format not in ("xlsx", "csv", "tsv"):
        raise ConceptMatchError(f"A review sheet is xlsx, csv or tsv, not {writer.format}.")
    return writer._replace(
        shape=writer.shape._replace(extra=tuple(REVIEW | dict.fromkeys(writer.shape.extra)))
    )


def free_stem(id: str, suffix: str, taken: set[str]) -> str:
    """`taken` holds the names in use, folded, as some file systems fold them."""
    stem = names.file_stem(id)
    if stem.casefold() in taken:
        raise ConceptMatchError(
            f"Two documents would both be written as {stem}{suffix}. Give them distinct ids."
        )
    taken.add(stem.casefold())
    return stem


def write_pair(
    pair: brat.Pair, folder: Path, taken: set[str], kind: Kind, instead: Instead = None
) -> list[Path]:
    if folder == STDOUT or folder.is_file():
        raise ConceptMatchError("brat is written as two files per document. Name a folder for the output.")
    stem = free_stem(pair.id, ".ann", taken)
    paths = [folder / f"{stem}.txt", folder / f"{stem}.ann"]
    # Nothing is lost where the text is there already, whoever put it there.
    is_there = paths[0].is_file() and paths[0].read_bytes() == pair.text
    with (
        replacing(paths[1], kind, instead) as standoff,
        replacing(paths[0], None if is_there else kind, instead) as text,
    ):
        text.write_bytes(pair.text)
        standoff.write_bytes(pair.standoff)
    return paths


def _write_packets(packets: list[dict[str, Any]], path: Path, kind: Kind, instead: Instead) -> list[Path]:
    """A line each in JSONL or a pipe, one alone in a JSON file, or else a file each in a folder."""

    def write(path: Path, packets: list[dict[str, Any]], indent: int | None) -> None:
        with output_stream(path, kind, instead) as stream:
            for packet in packets:
                text = json.dumps(packet, ensure_ascii=False, indent=indent)
                stream.write(text.encode(errors="replace") + b"\n")

    if is_folder_of_packets(path):
        taken: set[str] = set()
        files = [packet_file(path, packet["id"], taken) for packet in packets]
        for file in files:
            check_replaceable(file, kind)
        for file, packet in zip(files, packets, strict=True):
            write(file, [packet], 2)
        return files
    if (alone := names.suffix(path) == ".json") and len(packets) != 1:
        raise ConceptMatchError(
            f"{path} holds one phenopacket, but there are {len(packets):,}. Name a folder or .jsonl file."
        )
    write(path, packets, 2 if alone else None)
    return [path]


def packet_file(folder: Path, id: str, taken: set[str]) -> Path:
    return folder / f"{free_stem(id, '.json', taken)}.json"


def is_folder_of_packets(path: Path) -> bool:
    is_file = path == STDOUT or path.exists() or names.suffix(path) in (".json", ".jsonl", ".ndjson")
    return path.is_dir() or not is_file
