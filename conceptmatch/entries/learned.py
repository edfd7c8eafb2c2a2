"""What was learned from gold, or written by a curator, on top of an ontology."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from conceptmatch.entries.entries import Entry
from conceptmatch.ontology import Concept, Ontology

# An obsolete concept wins its span like any other, and is then not reported.
_NOTHING = Concept("", "", obsolete=True)
NOT = "not "


class Lesson(NamedTuple):
    """A string and its reading, which comes before any that the ontology gives it."""

    text: str
    id: str
    """Empty to suppress the string, or `NOT` and an id to suppress only that reading of it."""
    before: str = ""
    """If given, the lesson holds only where this word comes just before."""
    after: str = ""
    right: int = 0
    """At how many places in the gold the lesson is right. This and `wrong` are for the reader alone."""
    wrong: int = 0

    @property
    def vetoed(self) -> str:
        """The one id that the lesson suppresses, if any."""
        return self.id.removeprefix(NOT) if self.id.startswith(NOT) else ""


def learned_entries(
    lessons: Iterable[Lesson], ontology: Ontology, teachable: Callable[[str], bool]
) -> list[Entry]:
    """An id that the ontology lacks is named by its string. One that is not `teachable` is skipped."""
    concepts = {"": _NOTHING}
    entries = []
    for lesson in lessons:
        text, id, before, after = lesson.text, lesson.vetoed or lesson.id, lesson.before, lesson.after
        if not id or teachable(id):
            concept = concepts.setdefault(id, Concept(id, ontology[id].name if id in ontology else text))
            concept = concept._replace(obsolete=True) if lesson.vetoed else concept
            entries.append(
                Entry(text, concept, "learned", text, "context" * bool(before or after), before, after)
            )
    return entries
