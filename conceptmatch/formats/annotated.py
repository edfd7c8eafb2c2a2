"""The gold or predictions of a file, a folder or an archive, and what is amiss in them."""

import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.formats import brat, registry, rows
from conceptmatch.formats.identity import longer_names, name_of
from conceptmatch.formats.inputs import Options
from conceptmatch.formats.offsets import ADVICE, Notes
from conceptmatch.formats.sources import (
    ARCHIVES,
    STDIN,
    holds_annotations,
    named_apart,
    opened,
    read_file,
    walk,
    warn_of,
)
from conceptmatch.io import archives, names
from conceptmatch.io.files import StrPath

# A corpus may have this share of slips. More of them mean that its offsets count something else.
_SLIPS = 0.01


def annotated(source: StrPath | Iterable[Document], options: Options) -> Iterator[tuple[str, Document]]:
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
    paths = walk(source) if source.is_dir() else [source]
    found: list[tuple[Path, str, Document]] = []
    notes, used = Notes(), False
    others: list[Path] = []
    held: dict[Path, list[Document]] = {}

    @cache
    def texts() -> dict[str, str]:
        plain = Options(encoding=options.encoding)
        known = (p for p in paths if source.is_dir() and names.suffix(p) in registry.SUFFIXES)
        files = [path for path in known if not holds_annotations(path, plain)]
        plain = named_apart(files, plain)
        for path in files:
            held[path] = [item for item in read_file(path, plain) if isinstance(item, Document)]
        by_id: dict[str, str] = {}
        for path, documents in held.items():
            for document in documents:
                if by_id.setdefault(document.id, document.text).strip() != document.text.strip():
                    raise ConceptMatchError(
                        f"{shown / path.relative_to(source)} has a second text for the document "
                        f"{document.id!r}. Keep one, or rename it."
                    )
        return by_id

    for path in paths:
        if path != source and names.suffix(path) == ".a2" and brat.partner(path):
            continue
        if path != source and names.suffix(path) in ARCHIVES and archives.holder(path):
            others.append(path)
            continue
        with opened(path, options) as file:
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
                found.append((path, file.name, item))
            used = True
    if not used:
        raise ConceptMatchError(
            f"{shown} holds no {role} in a format that is read: {', '.join(registry.format_names(role))}. "
            f"A table needs the columns {', '.join(rows.REQUIRED)}."
        )
    _report(notes, any(document.mentions for *_, document in found), shown, options)
    ids = {document.id for *_, document in found}
    others = [
        path
        for path in others
        if ids.isdisjoint([names.document_id(path), *(d.id for d in held.get(path, ()))])
    ]
    warn_of(f"file(s) without {role}", [shown / path.relative_to(source) for path in others])
    return _kept_apart(found)


def _kept_apart(found: list[tuple[Path, str, Document]]) -> list[tuple[str, Document]]:
    """Files of one name hold different documents if their texts differ, and else two views of one."""
    texts: dict[str, dict[Path, str]] = {}
    for path, _, document in found:
        if document.text and document.id == names.document_id(path):
            texts.setdefault(document.id, {})[path] = document.text
    longer = longer_names(path for own in texts.values() if len(set(own.values())) > 1 for path in own)
    return [
        (name, replace(d, id=name_of(path, longer)) if path in texts.get(d.id, ()) else d)
        for path, name, d in found
    ]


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
    warn_of("malformed line(s), but for any whole spans before a stray ';'", notes.skipped)
    warn_of("mention(s) with no id but a placeholder, such as -1", notes.unnamed)
    warn_of(
        "mention(s) whose quote is spelled otherwise than the text", notes.respelled, "Kept the offsets of"
    )
    warn_of("mention(s) with a slip", notes.doubts, "Kept the offsets of")
