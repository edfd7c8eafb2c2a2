"""The ontology that an annotator keeps: as an object, or as a section of its index."""

from functools import cached_property
from typing import Any

from conceptmatch.io.container import Contents, Section
from conceptmatch.ontology import saved
from conceptmatch.ontology.ontology import Ontology, release_of
from conceptmatch.runtime.bulk import building


class Kept:
    """Turns either form into the other when that is first asked for. It is pickled in the compact one."""

    def __init__(self, source: Ontology | Contents, name: str = "This index") -> None:
        self._source, self._name = source, name

    @cached_property
    def ontology(self) -> Ontology:
        if isinstance(self._source, Ontology):
            return self._source
        with building():
            return Ontology(saved.unpack(self._source, self._name))

    @property
    def description(self) -> dict[str, Any]:
        """What an index's header says of its ontology."""
        if isinstance(source := self._source, Ontology):
            return {"name": source.name, "version": source.version, "relations": source.relations}
        return dict(source.description["ontology"])

    @property
    def lists(self) -> list[list[str]]:
        """The ids of each source that was a term list. Of indexes, only one from the cache tells them."""
        if not isinstance(self._source, Ontology):
            return list(self._source.description.get("lists", ()))
        return [part.ids for part in self._source.parts if part.is_term_list]

    @cached_property
    def sections(self) -> dict[str, Section]:
        if not isinstance(self._source, Ontology):
            return self._source.sections
        with building():
            return {saved.SECTION: saved.pack(release_of(self._source))}

    def __reduce__(self) -> tuple[Any, ...]:
        # An index without the section has only its labels to tell of its concepts.
        arrays = {} if isinstance(self._source, Ontology) or self.sections else self._source.arrays
        return Kept, (Contents({"ontology": self.description}, arrays, self.sections), self._name)
