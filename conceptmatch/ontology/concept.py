"""Concepts, as every reader returns them."""

from typing import NamedTuple


class Synonym(NamedTuple):
    text: str
    scope: str
    """`exact`, `narrow`, `broad` or `related`."""


class Concept(NamedTuple):
    id: str
    name: str
    synonyms: tuple[Synonym, ...] = ()
    namespace: str = ""
    parents: tuple[str, ...] = ()
    obsolete: bool = False

    def merged(self, other: "Concept") -> "Concept":
        """This concept together with a second statement of it, whose name becomes a synonym."""
        renamed = (Synonym(other.name, "exact"),) if self.name and other.name not in ("", self.name) else ()
        return Concept(
            self.id,
            self.name or other.name,
            tuple(dict.fromkeys(self.synonyms + renamed + other.synonyms)),
            self.namespace or other.namespace,
            tuple(dict.fromkeys(self.parents + other.parents)),
            self.obsolete or other.obsolete,
        )


class Release(NamedTuple):
    """What a reader found: concepts in file order, and what the source calls itself."""

    concepts: list[Concept]
    name: str = ""
    version: str = ""
