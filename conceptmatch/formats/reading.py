"""Reading documents, gold and predictions from files, folders and archives."""

import io
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from conceptmatch.annotations import Annotation
from conceptmatch.documents import Document, Mention
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.formats import brat, registry, rows
from conceptmatch.formats.inputs import BrokenFile, Input, Item, Options
from conceptmatch.formats.offsets import ADVICE, Notes, in_order
from conceptmatch.io import archives, names
from conceptmatch.io.files import ENCODING, StrPath, open_bytes, unpacked, with_head
from conceptmatch.runtime import limits

STDIN = Path("-")
# What brat and operating systems leave in a folder.
_CLUTTER = (".conf", ".ini", ".db")
_ARCHIVES = (".tar", ".tgz", ".zip")
_ABOUT = re.compile("readme|licen[cs]e|copying|notice|changes|changelog|authors|makefile", re.IGNORECASE)
# A corpus may have this share of slips. More of them mean that its offsets count something else.
_SLIPS = 0.01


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
    error, unless `on_error` is there to be given it.
    """
    options = Options("documents", encoding, format, _several(text_column), id_column, _several(keep_column))
    for path in map(Path, [source] if isinstance(source, str | os.PathLike) else source):
        for file in document_files(path, options):
            for item in read_file(file, options):
                if isinstance(item, Document):
                    yield item
                elif on_error:
                    on_error(item)
                else:
                    raise item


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
    for origin, document in _annotated(source, Options("gold", encoding, types=_several(type))):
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
) -> list[Document]:
    """Mentions by document, from any gold format. A document's text may be empty.

    `type` leaves out the mentions that a file gives another type. Ours have none, and all stay.
    """
    if isinstance(source, Mapping):
        return [
            Document(str(id), getattr(found, "text", ""), tuple(Mention.of(a.id, a.spans) for a in found))
            for id, found in source.items()
        ]
    merged: dict[str, Document] = {}
    for _, document in _annotated(source, Options("predictions", encoding, types=_several(type))):
        if earlier := merged.get(document.id):
            mentions = in_order(earlier.mentions + document.mentions)
            document = replace(earlier if earlier.text else document, mentions=mentions)
        merged[document.id] = document
    return list(merged.values())


def is_stored(path: Path) -> bool:
    """Whether any process can read this input again, as it cannot a pipe or an inherited descriptor."""
    return path != STDIN and path.is_file() and not path.as_posix().startswith(("/dev/std", "/dev/fd/"))


def exists(path: Path) -> bool:
    """Whether a path names an input: standard input, a file, a folder, or a place in an archive."""
    return path == STDIN or path.exists() or archives.holder(path) is not None


@contextmanager
def _opened(path: Path, options: Options, member: io.RawIOBase | None = None) -> Iterator[Input]:
    stream: Any
    with ExitStack() as stack:
        if member:
            stream = stack.enter_context(unpacked(io.BufferedReader(member), path))
        elif path == STDIN:
            path = Path("stdin")
            stream = sys.stdin.buffer
        else:
            stream = stack.enter_context(open_bytes(path))
        yield Input(path, *with_head(stream), options)


def _walk(folder: Path, leave_out: Path | None = None) -> list[Path]:
    """The files in and below a folder, in order, without hidden ones and editors' copies."""

    def visible(entries: list[str]) -> list[str]:
        return sorted(e for e in entries if not names.is_hidden(e))

    def refuse(error: OSError) -> None:
        raise error

    paths = []
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in visible(folders) if Path(parent, name).resolve() != leave_out]
        paths += [Path(parent, name) for name in visible(files) if not name.lower().endswith(_CLUTTER)]
    return paths


def _warn(problem: str, places: Sequence[object], verb: str = "Skipped") -> None:
    if places:
        listed = "; ".join(str(place).removesuffix(".") for place in places[:3]) + "; ..." * (len(places) > 3)
        warnings.warn(f"{verb} {len(places)} {problem}: {listed}", ConceptMatchWarning, stacklevel=4)


def _is_bare(path: Path) -> bool:
    """Some corpora name a text by its id alone."""
    return not names.suffix(path) and not _ABOUT.fullmatch(path.name)


def _no_documents(source: Path) -> ConceptMatchError:
    return ConceptMatchError(
        f"{source} has no documents: no file in it ends in .txt, .xml, .json, .jsonl, .csv or the like. "
        "Name the files, or give --input-format."
    )


def document_files(source: Path, options: Options, output: Path | None = None) -> list[Path]:
    """The file itself, or a folder's files of documents, apart from those in the folder `output`."""
    if source == STDIN or not source.is_dir():
        return [source]
    paths = [p for p in _walk(source, output and output.resolve()) if not _holds_annotations(p, options)]
    suffixes = registry.SUFFIXES.union(_ARCHIVES)
    chosen = [p for p in paths if options.format or names.suffix(p) in suffixes]
    chosen = chosen or list(filter(_is_bare, paths))
    if not chosen:
        raise _no_documents(source)
    _warn("file(s) of no known format", sorted(set(paths) - set(chosen)))
    return chosen


def _holds_annotations(path: Path, options: Options) -> bool:
    """Standoff files and earlier results are expected beside their texts."""
    if (suffix := names.suffix(path)) in (".xml", ".tsv", ".jsonl", ".csv", ".xlsx", ".parquet", ""):
        with suppress(ConceptMatchError, OSError), _opened(path, options._replace(format=None)) as file:
            return "documents" not in registry.identify(file).roles
    return suffix in (*registry.STANDOFF_SUFFIXES, ".knowtator")


def read_file(path: Path, options: Options) -> Iterator[Item]:
    """A file's documents. A bad one gives an error in its place, and a bad file ends in a BrokenFile."""
    try:
        if archive := archives.holder(path):
            yield from _checked(_in_archive(archive, path, options), str(path), options)
            return
        with _opened(path, options) as file:
            format = registry.identify(file)
            if "documents" not in format.roles:
                raise ConceptMatchError(f"{path} holds annotations ({format.name}). Name the texts instead.")
            yield from _checked(format.read(file), file.name, options)
    except ConceptMatchError as error:
        yield BrokenFile(str(error))
    except OSError as error:
        yield BrokenFile(f"{path}: {error.strerror or error}.")


def _in_archive(archive: Path, below: Path, options: Options) -> Iterator[Item]:
    others, any_read = [], False
    for path, stream in archives.members(archive, below):
        named = options.format or path == below
        if not (named or names.suffix(path) in registry.SUFFIXES or _is_bare(path)):
            others += [path] * (not path.name.lower().endswith(_CLUTTER))
            continue
        count = 0
        try:
            with _opened(path, options, stream) as file:
                format = registry.identify(file)
                if "documents" in format.roles and names.suffix(path) not in registry.STANDOFF_SUFFIXES:
                    any_read = True
                    for item in format.read(file):
                        count += 1
                        yield item
        except ConceptMatchError as error:
            any_read = True
            yield BrokenFile(str(error)) if count else error
    if not any_read:
        raise _no_documents(below)
    _warn("file(s) of no known format", others)


def _checked(items: Iterator[Item], name: str, options: Options) -> Iterator[Item]:
    """Each document within the limit, and with every field that is to be kept."""
    most, keep = limits.DOCUMENT.value, options.keep_columns
    seen: set[str] = set()
    for item in items:
        if isinstance(item, Document) and len(item.text) > most:
            try:
                limits.DOCUMENT.check(len(item.text), f"{name}: the document {item.id}")
            except ConceptMatchError as error:
                item = error
        elif keep and isinstance(item, Document):
            seen.update(fields := dict(item.fields))
            item = replace(item, fields=tuple((column, fields.get(column, "")) for column in keep))
        yield item
    if absent := [repr(column) for column in keep if column not in seen]:
        # Python shows a warning once for all the files of a folder, if it does not name them.
        message = f"Some input has no field {' or '.join(absent)} to keep, so it is empty there."
        warnings.warn(message, ConceptMatchWarning, stacklevel=2)


def _annotated(source: StrPath | Iterable[Document], options: Options) -> Iterator[tuple[str, Document]]:
    """Each document with the name of its file."""
    if not isinstance(source, str | os.PathLike):
        for document in source:
            if not isinstance(document, Document):
                raise TypeError(
                    f"Expected a path or Documents, not a collection of {type(document).__name__}."
                )
            yield "the given documents", document
    elif archive := archives.holder(source := Path(source)):
        with archives.extracted(archive) as folder:
            yield from _annotated_files(folder / source.relative_to(archive), source, options)
    else:
        yield from _annotated_files(source, source, options)


def _annotated_files(source: Path, shown: Path, options: Options) -> list[tuple[str, Document]]:
    role = options.role
    if not source.exists() and source != STDIN:
        raise ConceptMatchError(f"{shown}: no such file or folder of {role}.")
    paths = _walk(source) if source.is_dir() else [source]
    found: list[tuple[str, Document]] = []
    notes, used = Notes(), False
    others: list[Path] = []
    held: dict[Path, list[Document]] = {}

    @cache
    def texts() -> dict[str, str]:
        for path in paths if source.is_dir() else ():
            if names.suffix(path) in registry.SUFFIXES:
                held[path] = [
                    item
                    for item in read_file(path, Options(encoding=options.encoding))
                    if isinstance(item, Document)
                ]
        return {document.id: document.text for documents in held.values() for document in documents}

    for path in paths:
        if path != source and names.suffix(path) == ".a2" and brat.partner(path):
            continue
        if path != source and names.suffix(path) in _ARCHIVES and archives.holder(path):
            others.append(path)
            continue
        with _opened(path, options) as file:
            file.notes, file.texts = notes, texts
            file.name = file.name if shown == source else str(shown / path.relative_to(source))
            format = registry.identify(file)
            if role == "predictions" and format.name == "jsonl":
                format = registry.named("jsonl", role)  # Even an empty file, or one with a field missing.
            if role not in format.roles:
                others.append(path)
                continue
            for item in format.read(file):
                if isinstance(item, ConceptMatchError):
                    raise item
                found.append((file.name, item))
            used = True
    if not used:
        raise ConceptMatchError(
            f"{shown} holds no {role} in a format that is read: {', '.join(registry.format_names(role))}. "
            f"A table needs the columns {', '.join(rows.REQUIRED)}."
        )
    _report(notes, any(document.mentions for _, document in found), shown, options)
    ids = {document.id for _, document in found}
    others = [
        path
        for path in others
        if ids.isdisjoint([names.document_id(path), *(d.id for d in held.get(path, ()))])
    ]
    _warn(f"file(s) without {role}", [shown / path.relative_to(source) for path in others])
    return found


def _report(notes: Notes, any_mention: bool, source: Path, options: Options) -> None:
    if notes.skipped and not notes.claims:
        raise ConceptMatchError(
            f"{notes.skipped[0]}: expected 'T1<tab>ID START END<tab>text'. No line is like that."
        )
    if len(notes.doubts) > _SLIPS * notes.claims:
        raise ConceptMatchError(notes.doubts[0] + ADVICE)
    kinds = {kind.casefold() for kind in notes.kinds}
    absent = [repr(kind) for kind in options.types if kind.casefold() not in kinds]
    if absent and notes.claims and (options.role == "gold" or not any_mention):
        problem = (
            f"{source} has no mention of the type {' or '.join(absent)}. "
            f"Its types are: {', '.join(sorted(notes.kinds)[:20]) or '(none)'}."
        )
        if options.role == "gold":
            raise ConceptMatchError(problem)
        warnings.warn(problem, ConceptMatchWarning, stacklevel=4)
    _warn("malformed line(s), but for any whole spans before a stray ';'", notes.skipped)
    _warn("mention(s) with no id but a placeholder, such as -1", notes.unnamed)
    _warn("mention(s) whose quote is spelled otherwise than the text", notes.respelled, "Kept the offsets of")
    _warn("mention(s) with a slip", notes.doubts, "Kept the offsets of")
