"""Files that the page sends and saves. They pass through a private folder, under names of our own."""

import io
import re
import threading
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from starlette.responses import Response

from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.output.columns import Batch, values_of
from conceptmatch.formats.output.shape import Result, Shape
from conceptmatch.formats.reading import read_documents
from conceptmatch.formats.registry import SUFFIXES as READABLE
from conceptmatch.formats.writing import SUFFIXES, write_annotations
from conceptmatch.io import tables
from conceptmatch.io.spreadsheets import open_table
from conceptmatch.io.temporary import scratch_folder
from conceptmatch.service.guard import REQUEST
from conceptmatch.service.replies import Refusal, reply

# gzip, bzip2, xz and Parquet, of which a small file may hold any amount of text.
_PACKED = re.compile(rb"\x1f\x8b|BZh[1-9]|\xfd7zXZ|PAR1")
_OFFICE = ".xlsx", ".docx"
_TABLES = ".csv", ".tsv", ".xlsx"
_MOST_GROWTH = 10
_MOST_NOTES = 3
# The page has no flags. These reword a remedy that needs one, and cut a decoder's own words.
_FLAG = r" --(?:encoding|input-format|[a-z]+-column)\b"
_REWORDINGS = {
    r" \('[\w-]+' codec can't [^)]*\)": "",
    rf", or [^.]*{_FLAG}.*?(?=\.(?: |$))": "",
    r"(?<=\.) [A-Z][^.]* --text-column.*?\.(?= |$)": " Put all that is to be read in one field, named text.",
    rf"(?<=\.) [A-Z][^.]*{_FLAG}.*?\.(?= |$)": "",
}
_noted = threading.local()


def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    """A warning may quote a text, so it goes to whoever sent that, and never to the log."""
    getattr(_noted, "notes", []).append(str(message))


@contextmanager
def noting() -> Iterator[list[str]]:
    notes = _noted.notes = list[str]()
    try:
        yield notes
    finally:
        del _noted.notes


def _check_size(data: bytes, name: str, suffix: str) -> None:
    unpacked = 0
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    if _PACKED.match(data) or (unpacked and suffix not in _OFFICE):
        raise ConceptMatchError(f"{name} is compressed. Unpack it, or save it as .docx, .xlsx or text.")
    if unpacked > _MOST_GROWTH * REQUEST.value:
        raise _too_much(name)


def _too_much(name: str) -> Refusal:
    return Refusal(413, f"{name} holds too much for the page. Split it.")


def read(data: bytes, name: str, text_column: str = "", id_column: str = "") -> Response:
    """The documents of a file, or a table's `columns` to choose from. Only a known suffix is put on disk."""
    stem, dot, ending = name.rpartition(".")
    suffix = f".{ending.lower()}" if dot and f".{ending.lower()}" in READABLE else ""
    _check_size(data, name, suffix)
    documents, size, errors = [], 0, list[ConceptMatchError]()
    with scratch_folder() as folder, noting() as notes:
        (path := Path(folder, f"upload{suffix}")).write_bytes(data)

        def worded(message: object) -> str:
            said = str(message).replace(str(path), name).replace(path.name, name)
            for pattern, words in _REWORDINGS.items():
                said = re.sub(pattern, words, said)
            return said.replace("@upload", f"@{stem or name}")

        columns = {"text_column": [text_column] * bool(text_column), "id_column": id_column or None}
        try:
            for document in read_documents(path, on_error=errors.append, **columns):  # type: ignore[arg-type]
                if (size := size + len(text := document.text)) > REQUEST.value:
                    raise _too_much(name)
                id = re.sub(r"(?<![^@])upload(?=$|[-.])", lambda _: stem or name, document.id)
                edges = {kind: getattr(text, kind, ()) for kind in ("blocks", "marks")}
                documents.append({"id": id, "text": text.encode(errors="replace").decode(), **edges})
        except Refusal:
            raise
        except ConceptMatchError as error:
            errors.append(error)
        if not documents and errors and "--text-column" in str(errors[0]) and (headings := _headings(path)):
            problem = f"{name} has no column called text. Choose the one that holds it."
            return reply({"errors": [problem], "status": 400, "columns": headings}, 400)
    if not documents:
        raise ConceptMatchError(worded([*errors, *notes, f"{name} holds no text."][0]))
    if errors:
        notes[:0] = [
            f"{name}: {len(errors):,} of {len(errors) + len(documents):,} skipped.",
            *map(str, errors[:_MOST_NOTES]),
        ]
    return reply({"documents": documents, "notes": list(map(worded, notes))})


def _headings(path: Path) -> list[str]:
    """A title above the header has fewer cells than the header."""
    if path.suffix not in _TABLES:
        return []
    with open_table(path) as table:
        rows = [list(filter(None, map(str.strip, row))) for row in table.top()]
    return max(rows, key=len, default=[])


def written(results: Sequence[Result], format: str) -> Response:
    with scratch_folder() as folder:
        path = Path(folder, "annotations" + ("" if format == "brat" else SUFFIXES[format]))
        if format in tables.FORMATS:
            shape = Shape(sources=True, assertions=all(found.asserted for _, found in results if found))
            tables.write_rows(path, shape.types(), _rows(results, shape), format)
        else:
            write_annotations(results, path, format=format)
        if format == "brat":
            with zipfile.ZipFile(packed := path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
                for file in sorted(path.iterdir()):
                    archive.write(file, file.name)
            path = packed
        return attachment(path, "annotations")


def _rows(results: Sequence[Result], shape: Shape) -> Iterator[Sequence[Any]]:
    """A document without mentions has a row with its id alone, since as gold it says that there are none."""
    rows = zip(*map(values_of, Batch(results).columns(shape).values()), strict=True)
    for document, found in results:
        yield from (next(rows) for _ in range(len(found)))
        if not found:
            yield document.id, *[None] * (len(shape.types()) - 1)


def attachment(path: Path, stem: str) -> Response:
    suffix = path.suffix if re.fullmatch(r"\.[A-Za-z]+", path.suffix) else ".tsv"
    headers = {"Content-Disposition": f'attachment; filename="{stem}{suffix}"'}
    return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")
