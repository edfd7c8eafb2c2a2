"""The table of what `fit` learned, which a curator can edit and build from."""

import re
import warnings
from collections.abc import Iterable
from difflib import get_close_matches

from conceptmatch.entries.learned import NOT, Lesson
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.io.files import ENCODING, StrPath, open_text
from conceptmatch.io.guard import Kind
from conceptmatch.io.spreadsheets import read_table
from conceptmatch.io.tables import write_rows
from conceptmatch.ontology import Ontology
from conceptmatch.text.tokens import tokenize

FORMAT_VERSION = 1
_TITLE = "conceptmatch learned table; format"
LESSONS = Kind("learned table")
_HEADER = ("action", "text", "id", "name", "before", "after", "right", "wrong")


def write_lessons(path: StrPath, lessons: Iterable[Lesson], ontology: Ontology, note: str = "") -> None:
    def row(lesson: Lesson) -> tuple[object, ...]:
        id = lesson.vetoed or lesson.id
        action = "add" if lesson.id and not lesson.vetoed else "suppress"
        return action, lesson.text, id, ontology[id].name if id in ontology else "", *lesson[2:]

    write_rows(path, {f"{_TITLE} {FORMAT_VERSION}{note}": str}, [_HEADER, *map(row, lessons)], "csv", LESSONS)


def _lesson(cells: dict[str, str], tokenizer: str) -> Lesson:
    action, text, id = cells["action"].lower(), cells["text"], cells["id"]
    before, after = cells.get("before", ""), cells.get("after", "")
    for heading in cells.keys() - _HEADER:
        if meant := get_close_matches(heading, ("before", "after"), 1, 0.75):
            raise ConceptMatchError(f"there is no column {heading!r}. Is it {meant[0]!r}?")
    if action not in ("add", "suppress"):
        raise ConceptMatchError(f"the action must be add or suppress, not {cells['action']!r}.")
    if not len(tokenize(text, tokenizer)):
        raise ConceptMatchError(f"the text {text!r} has no word to match.")
    if action == "add" and not id:
        raise ConceptMatchError(f"adding {text!r} needs an id.")
    for word in filter(None, (before, after)):
        if tokenize(word, tokenizer).tolist() != [[0, len(word)]]:
            raise ConceptMatchError(f"before and after take one word, without punctuation, not {word!r}.")
    counts = (re.fullmatch(r"(\d{1,18})(?:\.0)?", cells.get(key, "")) for key in ("right", "wrong"))
    right, wrong = (int(count[1]) if count else 0 for count in counts)
    return Lesson(text, NOT + id if id and action == "suppress" else id, before, after, right, wrong)


def read_lessons(path: StrPath, ontology: Ontology, tokenizer: str, encoding: str = ENCODING) -> list[Lesson]:
    with open_text(path, encoding) as lines:
        title = re.search(r"learned table\W+format (\d{1,18})", lines.readline())
    if title and int(title[1]) > FORMAT_VERSION:
        raise ConceptMatchError(
            f"{path} has format {title[1]}, newer than this release. Upgrade conceptmatch."
        )
    lessons, strangers = [], []
    readings: dict[tuple[str, ...], tuple[int, bool]] = {}
    for line, cells in read_table(path, ("action", "text", "id"), encoding):
        try:
            lesson = _lesson(cells, tokenizer)
            adds, id = bool(lesson.id and not lesson.vetoed), lesson.vetoed or lesson.id
            for about in (id, "") if adds else (id,):
                earlier, added = readings.setdefault((lesson.text, *lesson[2:4], about), (line, adds))
                if added != adds:
                    raise ConceptMatchError(
                        f"{lesson.text!r} is both added and suppressed; see row {earlier}."
                    )
        except ConceptMatchError as error:
            raise ConceptMatchError(f"{path}, row {line}: {error}") from None
        lessons.append(lesson)
        if id and id not in ontology:
            strangers.append(f"{id} in row {line}")
    if strangers:
        warnings.warn(
            f"{path}: the ontology lacks the id of {len(strangers)} rows, which are used all the same: "
            f"{', '.join(strangers[:5])}{', ...' * (len(strangers) > 5)}.",
            ConceptMatchWarning,
            stacklevel=3,
        )
    return lessons
