"""The documents of files, folders and archives."""

import io
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.formats import registry
from conceptmatch.formats.identity import Placed, common_folder, folder_of, longer_names, name_of
from conceptmatch.formats.inputs import FOLDER, BrokenFile, Input, Item, Options
from conceptmatch.io import archives, names
from conceptmatch.io.files import open_bytes, unpacked, with_head
from conceptmatch.runtime import limits

STDIN = Path("-")
# What brat and operating systems leave in a folder.
_CLUTTER = (".conf", ".ini", ".db")
ARCHIVES = (".tar", ".tgz", ".zip")
_ABOUT = re.compile("readme|licen[cs]e|copying|notice|changes|changelog|authors|makefile", re.IGNORECASE)


def is_stored(path: Path) -> bool:
    """Whether any process can read this input again, as it cannot a pipe or an inherited descriptor."""
    return path != STDIN and path.is_file() and not path.as_posix().startswith(("/dev/std", "/dev/fd/"))


def exists(path: Path) -> bool:
    """Whether a path names an input: standard input, a file, a folder, or a place in an archive."""
    return path == STDIN or path.exists() or archives.holder(path) is not None


@contextmanager
def opened(path: Path, options: Options, member: io.RawIOBase | None = None) -> Iterator[Input]:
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


def walk(folder: Path, leave_out: Path | None = None) -> list[Path]:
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


def warn_of(problem: str, places: Sequence[object], verb: str = "Skipped") -> None:
    if places:
        listed = "; ".join(str(place).removesuffix(".") for place in places[:3]) + "; ..." * (len(places) > 3)
        warnings.warn(f"{verb} {len(places)} {problem}: {listed}", ConceptMatchWarning, stacklevel=4)


def _is_bare(path: Path) -> bool:
    """Some corpora name a text by its id alone."""
    return not names.suffix(path) and not _ABOUT.fullmatch(path.name)


def _no_documents(source: Path) -> ConceptMatchError:
    return ConceptMatchError(
        f"{source} has no documents: no file in it ends in .txt, .docx, .pdf, .html, .xml, .json, "
        ".jsonl, .csv or the like. Name the files, or give --input-format."
    )


def document_files(source: Path, options: Options, output: Path | None = None) -> list[Path]:
    """The file itself, or a folder's files of documents, apart from those in the folder `output`."""
    if source == STDIN or not source.is_dir():
        return [source]
    paths = [p for p in walk(source, output and output.resolve()) if not holds_annotations(p, options)]
    suffixes = registry.SUFFIXES.union(ARCHIVES)
    chosen = [p for p in paths if options.format or names.suffix(p) in suffixes]
    chosen = chosen or list(filter(_is_bare, paths))
    if not chosen:
        raise _no_documents(source)
    warn_of("file(s) of no known format", sorted(set(paths) - set(chosen)))
    return chosen


def files_inside(files: Iterable[Path], options: Options) -> Iterator[Path]:
    """These files, with each archive's files of documents in its place."""
    for file in files:
        # What is wrong with an archive is reported when it is read.
        with suppress(ConceptMatchError, OSError):
            archive = archives.holder(file)
            yield from _documents_inside(archive, file, options) if archive else [file]


def named_apart(files: Iterable[Path], options: Options) -> Options:
    """The options with which these files make up no id twice."""
    inside = list(files_inside(files, options))
    return options._replace(names=longer_names(inside), root=common_folder(inside))


def _documents_inside(archive: Path, below: Path, options: Options) -> Iterator[Path]:
    articles = 0
    for number, (path, stream) in enumerate(archives.members(archive, below)):
        # Articles have ids of their own, and listing a tar of PubMed Central would take minutes.
        if articles == number == 100:
            return
        if _may_be_read(path, below, options) and not holds_annotations(path, options, stream):
            articles += names.suffix(path) in (".xml", ".nxml")
            yield path


def _may_be_read(member: Path, below: Path, options: Options) -> bool:
    return (
        bool(options.format)
        or member == below
        or names.suffix(member) in registry.SUFFIXES
        or _is_bare(member)
    )


def holds_annotations(path: Path, options: Options, member: io.RawIOBase | None = None) -> bool:
    """Standoff files, earlier results and audits are expected beside their texts."""
    if (suffix := names.suffix(path)) in (".xml", ".tsv", ".jsonl", ".csv", ".xlsx", ".parquet", ".html", ""):
        with (
            suppress(ConceptMatchError, OSError),
            opened(path, options._replace(format=None), member) as file,
        ):
            if "documents" not in registry.identify(file).roles:
                return True
            return suffix in (".tsv", ".csv", ".xlsx") and file.table.has(("verdict", "format_version"))
    return suffix in (*registry.STANDOFF_SUFFIXES, ".knowtator")


def read_file(path: Path, options: Options) -> Iterator[Item]:
    """A file's documents. A bad one gives an error in its place, and a bad file ends in a BrokenFile."""
    try:
        if archive := archives.holder(path):
            yield from _checked(_in_archive(archive, path, options), str(path), options)
            return
        with opened(path, options) as file:
            format = registry.identify(file)
            if "documents" not in format.roles:
                raise ConceptMatchError(f"{path} holds annotations ({format.name}). Name the texts instead.")
            yield from _checked(_with_folder(format.read(file), file), file.name, options)
    except ConceptMatchError as error:
        yield BrokenFile(str(error))
    except OSError as error:
        yield BrokenFile(f"{path}: {error.strerror or error}.")


def placed(items: Iterable[Any], path: Path, options: Options) -> Iterator[Any]:
    """What `read_file` gave, with each document as a `Placed`."""
    file, number = name_of(Path("stdin") if path == STDIN else path, options.names), 0
    for item in items:
        number += not isinstance(item, Warning)
        yield Placed(item, file, number) if isinstance(item, Document) else item


def _in_archive(archive: Path, below: Path, options: Options) -> Iterator[Item]:
    others, any_read = [], False
    for path, stream in archives.members(archive, below):
        if not _may_be_read(path, below, options):
            others += [path] * (not path.name.lower().endswith(_CLUTTER))
            continue
        count = 0
        try:
            with opened(path, options, stream) as file:
                format = registry.identify(file)
                if "documents" in format.roles and names.suffix(path) not in registry.STANDOFF_SUFFIXES:
                    any_read = True
                    for item in _with_folder(format.read(file), file):
                        count += 1
                        yield item
        except ConceptMatchError as error:
            any_read = True
            yield BrokenFile(str(error)) if count else error
    if not any_read:
        raise _no_documents(below)
    warn_of("file(s) of no known format", others)


def _with_folder(items: Iterator[Item], file: Input) -> Iterator[Item]:
    """With the field `folder`, if that is to be kept. A record's own comes later, and wins."""
    options = file.options
    names = [name for name in options.keep_columns if name.lower() == FOLDER]
    if not names:
        return items
    own = tuple((name, folder_of(file.path, options.root)) for name in names)
    return (replace(item, fields=own + item.fields) if isinstance(item, Document) else item for item in items)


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
        message = (
            f"Some input has no field {' or '.join(absent)} to keep, so it is empty there. "
            f"For files that are sorted into folders, such as one for each patient, name the field {FOLDER}."
        )
        warnings.warn(message, ConceptMatchWarning, stacklevel=2)
