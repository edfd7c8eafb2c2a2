"""Gold as `evaluate`, `tune` and `fit` take it."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.evaluation.lists import Lists, is_listed, read_lists
from conceptmatch.formats.reading import read_gold
from conceptmatch.io.files import StrPath

Gold = StrPath | Sequence[StrPath] | Iterable[Document]
Types = str | Sequence[str] | None


def paths_of(gold: Gold) -> list[StrPath]:
    """The files and folders that gold is given as, if it is."""
    parts = gold if isinstance(gold, list | tuple) else [gold]
    paths = [part for part in parts if isinstance(part, str | os.PathLike)]
    return paths if len(paths) == len(parts) else []


def gold_of(gold: Gold, type: Types, encoding: str) -> Lists:
    """Gold with offsets or without."""
    if lists := read_lists(paths_of(gold), encoding):
        if type:
            raise ConceptMatchError("A list of ids has no types of mention. Leave the type out.")
        return lists
    sources: list[Any] = list(paths_of(gold)) or [gold]
    parts = [read_gold(source, type=type, encoding=encoding) for source in sources]
    return Lists(read_gold([document for part in parts for document in part]), "document")


def documents_of(gold: Gold, type: Types, encoding: str) -> list[Document]:
    """Gold to learn from."""
    if is_listed(documents := gold_of(gold, type, encoding).documents):
        raise ConceptMatchError(
            "This gold is a list of ids, and learning needs each mention's start and end. "
            "Only evaluate and tune take a list."
        )
    return documents


def require_text(gold: Sequence[Document]) -> None:
    if bare := [document.id for document in gold if document.mentions and not document.text]:
        remedy = f"Put each text beside the annotations, as {bare[0]}.txt."
        if is_listed(gold):
            remedy = "Give the notes as gold too (--gold list.csv --gold notes.csv), or a folder with both."
        raise ConceptMatchError(
            f"The gold has no text for {len(bare):,} document(s), such as {bare[0]!r}, so nothing can be run "
            f"on them. {remedy}"
        )
