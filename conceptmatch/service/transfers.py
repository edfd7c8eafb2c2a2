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

from conceptmatch.annotations import Annotation
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.reading import read_documents
from conceptmatch.formats.registry import SUFFIXES as READABLE
from conceptmatch.formats.writing import SUFFIXES, write_annotations
from conceptmatch.io.temporary import scratch_folder
from conceptmatch.service.guard import REQUEST
from conceptmatch.service.replies import Refusal

# gzip, bzip2, xz and Parquet, of which a small file may hold any amount of text.
_PACKED = re.compile(rb"\x1f\x8b|BZh[1-9]|\xfd7zXZ|PAR1")
_MOST_GROWTH = 10
_NO_FLAGS = " That is a flag of conceptmatch annotate: for the page, change the file."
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


def read(data: bytes, name: str) -> dict[str, Any]:
    """The documents of a file. Of `name`, only a known suffix reaches the file system."""
    stem, dot, ending = name.rpartition(".")
    suffix = f".{ending.lower()}" if dot and f".{ending.lower()}" in READABLE else ""
    unpacked = 0
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    if _PACKED.match(data) or (unpacked and suffix != ".xlsx"):
        raise ConceptMatchError(f"{name} is compressed. Unpack it, or use conceptmatch annotate.")
    too_much = Refusal(413, f"{name} holds too much for the page. Split it, or use conceptmatch annotate.")
    if unpacked > _MOST_GROWTH * REQUEST.value:
        raise too_much
    documents, size = [], 0
    with scratch_folder() as folder, noting() as notes:
        (path := Path(folder, f"upload{suffix}")).write_bytes(data)

        def renamed(message: object) -> str:
            said = str(message).replace(str(path), name)
            return said + _NO_FLAGS * (" --" in said)

        try:
            for document in read_documents(path, on_error=lambda error: notes.append(str(error))):
                if (size := size + len(text := document.text)) > REQUEST.value:
                    raise too_much
                id = re.sub("^upload", lambda _: stem or name, document.id)
                edges = {kind: getattr(text, kind, ()) for kind in ("blocks", "marks")}
                documents.append({"id": id, "text": text.encode(errors="replace").decode(), **edges})
        except Refusal:
            raise
        except ConceptMatchError as error:
            notes.append(str(error))
    if not documents:
        raise ConceptMatchError(renamed(notes[0]) if notes else f"{name} holds no text.")
    return {"documents": documents, "notes": list(map(renamed, notes[:10]))}


def written(results: Sequence[tuple[Document, Sequence[Annotation]]], format: str) -> Response:
    with scratch_folder() as folder:
        path = Path(folder, "annotations" + ("" if format == "brat" else SUFFIXES[format]))
        write_annotations(results, path, format=format)
        if format == "brat":
            with zipfile.ZipFile(packed := path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
                for file in sorted(path.iterdir()):
                    archive.write(file, file.name)
            path = packed
        return attachment(path)


def attachment(path: Path) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{path.name}"'}
    return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")
