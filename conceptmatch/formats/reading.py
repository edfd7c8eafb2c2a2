"""Reading documents, gold and predictions from files and folders."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from conceptmatch.annotations import Annotation
from conceptmatch.documents import Document, Mention
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.formats import registry, rows
from conceptmatch.formats.inputs import Input, Item, Options
from conceptmatch.formats.offsets import in_order
from conceptmatch.io import markup, names
from conceptmatch.io.files import ENCODING, StrPath, open_bytes
from conceptmatch.runtime import limits

STDIN = Path("-")
# What brat and operating systems leave in a folder.
_CLUTTER = (".conf", ".ini", ".db")


def read_documents(
    source: StrPath | Iterable[StrPath],
    *,
    format: str | None = None,
    encoding: str = ENCODING,
    text_column: str | Sequence[str] = (),
    id_column: str | None = None,
    on_error: Callable[[ConceptMatchError], object] | None = None,
) -> Iterator[Document]:
    """Stream the documents of files and folders; "-" is standard input. See docs/formats.md.

    `format` overrides what a file's name and first lines say. `text_column` and `id_column` name the fields
    of a table or of JSONL. A bad document raises an error, unless `on_error` is there to be given it.
    """
    columns = (text_column,) if isinstance(text_column, str) else tuple(text_column)
    options = Options("documents", encoding, format, columns, id_column)
    for path in map(Path, [source] if isinstance(source, str | os.PathLike) else source):
        for file in document_files(path, options):
            for item in read_file(file, options):
                if isinstance(item, Document):
                    yield item
                elif on_error:
                    on_error(item)
                else:
                    raise item


def read_gold(source: StrPath | Iterable[Document], *, encoding: str = ENCODING) -> list[Document]:
    """Texts with their mentions, from brat, Knowtator, BioC or PubTator files, checked against each other."""
    found: dict[str, tuple[str, Document]] = {}
    for origin, document in _annotated(source, Options("gold", encoding)):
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
) -> list[Document]:
    """Mentions by document, from any gold format or our TSV and JSONL. A document's text may be empty."""
    if isinstance(source, Mapping):
        return [
            Document(str(id), getattr(found, "text", ""), tuple(Mention.of(a.id, a.spans) for a in found))
            for id, found in source.items()
        ]
    merged: dict[str, Document] = {}
    for _, document in _annotated(source, Options("predictions", encoding)):
        if earlier := merged.get(document.id):
            mentions = in_order(earlier.mentions + document.mentions)
            document = replace(earlier if earlier.text else document, mentions=mentions)
        merged[document.id] = document
    return list(merged.values())


def is_stored(path: Path) -> bool:
    """Whether any process can read this input again, as it cannot a pipe or an inherited descriptor."""
    return path != STDIN and path.is_file() and not path.as_posix().startswith(("/dev/std", "/dev/fd/"))


@contextmanager
def _opened(path: Path, options: Options) -> Iterator[Input]:
    with nullcontext(sys.stdin.buffer) if path == STDIN else open_bytes(path) as stream:
        yield Input(Path("stdin") if path == STDIN else path, *markup.with_head(stream), options)


def _walk(folder: Path, leave_out: Path | None = None) -> list[Path]:
    """The files in and below a folder, in order, without hidden ones and editors' copies."""

    def visible(entries: list[str]) -> list[str]:
        return sorted(e for e in entries if not e.startswith((".", "~$", "__MACOSX")) and not e.endswith("~"))

    def refuse(error: OSError) -> None:
        raise error

    paths = []
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in visible(folders) if Path(parent, name).resolve() != leave_out]
        paths += [Path(parent, name) for name in visible(files) if not name.lower().endswith(_CLUTTER)]
    return paths


def _warn(problem: str, places: Sequence[object]) -> None:
    if places:
        listed = "; ".join(map(str, places[:3])) + "; ..." * (len(places) > 3)
        warnings.warn(f"Skipped {len(places)} {problem}: {listed}", ConceptMatchWarning, stacklevel=4)


def document_files(source: Path, options: Options, output: Path | None = None) -> list[Path]:
    """The file itself, or a folder's files of documents, apart from those in the folder `output`."""
    if source == STDIN or not source.is_dir():
        return [source]
    paths = [p for p in _walk(source, output and output.resolve()) if not _holds_annotations(p, options)]
    chosen = [p for p in paths if options.format or names.suffix(p) in registry.SUFFIXES]
    if not chosen:
        raise ConceptMatchError(
            f"{source} has no documents: no file in it ends in .txt, .xml, .json, .jsonl, .csv or the like. "
            "Name the files, or give --input-format."
        )
    _warn("file(s) of no known format", sorted(set(paths) - set(chosen)))
    return chosen


def _holds_annotations(path: Path, options: Options) -> bool:
    """Standoff files and earlier results are expected beside their texts."""
    if (suffix := names.suffix(path)) in (".xml", ".tsv", ".jsonl"):
        with suppress(ConceptMatchError, OSError), _opened(path, options._replace(format=None)) as file:
            return "documents" not in registry.identify(file).roles
    return suffix in (".ann", ".bionlp")


def read_file(path: Path, options: Options) -> Iterator[Item]:
    """A file's documents. Whatever is wrong with the file or with one of them is yielded, not raised."""
    try:
        with _opened(path, options) as file:
            format = registry.identify(file)
            if "documents" not in format.roles:
                raise ConceptMatchError(f"{path} holds annotations ({format.name}). Name the texts instead.")
            for item in format.read(file):
                yield _within_limit(item, file)
    except ConceptMatchError as error:
        yield error
    except OSError as error:
        yield ConceptMatchError(f"{path}: {error.strerror or error}.")


def _within_limit(item: Item, file: Input) -> Item:
    try:
        if isinstance(item, Document):
            limits.DOCUMENT.check(len(item.text), f"{file.name}: the document {item.id}")
    except ConceptMatchError as error:
        return error
    return item


def _annotated(source: StrPath | Iterable[Document], options: Options) -> Iterator[tuple[str, Document]]:
    """Each document with the name of its file."""
    if not isinstance(source, str | os.PathLike):
        for document in source:
            if not isinstance(document, Document):
                raise TypeError(
                    f"Expected a path or Documents, not a collection of {type(document).__name__}."
                )
            yield "the given documents", document
        return
    source, role = Path(source), options.role
    if not source.exists() and source != STDIN:
        raise ConceptMatchError(f"{source}: no such file or folder of {role}.")
    paths = _walk(source) if source.is_dir() else [source]
    ids, mentions, used = set(), 0, False
    others: list[Path] = []
    malformed: list[str] = []
    for path in paths:
        with _opened(path, options) as file:
            format = registry.identify(file)
            if role == "predictions" and format.name == "jsonl":
                format = registry.named("jsonl", role)  # Even an empty file, or one with a field missing.
            if role not in format.roles:
                others.append(path)
                continue
            for item in format.read(file):
                if isinstance(item, ConceptMatchError):
                    raise item
                ids.add(item.id)
                mentions += len(item.mentions)
                yield file.name, item
            malformed += file.skipped
            used = True
    if not used:
        formats = ", ".join(registry.format_names(role))
        table = f" A table needs the columns {', '.join(rows.REQUIRED)}." * (role == "predictions")
        raise ConceptMatchError(f"{source} holds no {role} in a format that is read: {formats}.{table}")
    if malformed and not mentions:
        raise ConceptMatchError(
            f"{malformed[0]}: expected 'T1<tab>ID START END<tab>text'. No line is like that."
        )
    _warn("malformed line(s), but for any whole spans before a stray ';'", malformed)
    _warn(f"file(s) without {role}", [path for path in others if names.document_id(path) not in ids])
