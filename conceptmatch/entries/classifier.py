"""A fitted dictionary's classifier as it is kept: named arrays, in an index or beside a table."""

import io
import re
import warnings
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from conceptmatch.entries.learned import Lesson
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.io.container import Contents, Section
from conceptmatch.io.files import StrPath, open_bytes, replacing
from conceptmatch.io.guard import marked

SECTION, FORMAT_VERSION = "classifier", 2
SUFFIX = ".classifier.npz"
CLASSIFIER = marked("classifier", rb"(?s)\APK.{28}version\.npy", editable=False)
_TITLE = re.compile(rf"learned table\W+format \d+(?:\W+with (.+?{re.escape(SUFFIX)}))?")


class Learned(tuple[Lesson, ...]):
    """Lessons, and the classifier that goes with them, if any."""

    classifier: Section | None = None
    scores: Mapping[str, float] = MappingProxyType({})
    """Straight after `fit`, F1 by cross-validation: at the `start`, of the `table` and `classifier`."""

    @classmethod
    def of(cls, lessons: Iterable[Lesson], classifier: Section | None) -> "Learned":
        learned = cls(Lesson(*lesson) for lesson in lessons)
        learned.classifier = classifier
        return learned


def beside(table: StrPath) -> Path:
    """Where the classifier of a table goes."""
    return Path(table).with_name(Path(table).stem + SUFFIX)


def write_classifier(table: StrPath, classifier: Section) -> str:
    """Write it beside a table, and return the note by which the table's title names it."""
    arrays: dict[str, Any] = {"version": classifier.version, **classifier.arrays}
    with replacing(path := beside(table), CLASSIFIER) as temporary, temporary.open("wb") as stream:
        np.savez_compressed(stream, **arrays)
    return f"; with {path.name}"


def read_classifier(table: StrPath) -> Section | None:
    """The one that a table's title names. A table that has lost its title takes the one of its own name."""
    with open_bytes(table) as stream:
        title = _TITLE.search(stream.readline(2**12).decode(errors="replace"))
    if not (title[1] if title else beside(table).is_file()):
        return None
    path = Path(table).with_name(Path(title[1]).name) if title else beside(table)
    if not path.is_file():
        _warn(f"{table} was learned with {path}, which is missing. Keep the two files together.")
        return None
    data = io.BytesIO(path.read_bytes())
    try:
        with np.load(data, allow_pickle=False) as stored:
            arrays = dict(stored)
        section = Section(int(arrays.pop("version")), arrays)
    except Exception:  # NumPy passes on whatever zipfile and its parser of headers raise.
        raise ConceptMatchError(f"The classifier {path} is damaged. Copy it again, or fit again.") from None
    return Contents({}, {}, {SECTION: section}).section(SECTION, FORMAT_VERSION)


def classifier_of(learned: StrPath | Iterable[Lesson], wanted: bool) -> Section | None:
    """The classifier that goes with `Annotator`'s `learned`, given the setting `classifier`."""
    found = (
        read_classifier(learned)
        if isinstance(learned, str | PathLike)
        else getattr(learned, "classifier", None)
    )
    if found and not wanted:
        _warn("What was learned has a classifier, which the setting classifier=false leaves out.")
    return found if wanted else None


def _warn(cause: str) -> None:
    warnings.warn(f"{cause} The table is used alone.", ConceptMatchWarning, stacklevel=4)
