"""What every benchmark corpus offers, and the facts that the benchmarks need of it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.io.downloads import UnreachableError
from conceptmatch.ontology import Ontology


@lru_cache(maxsize=1)
def _read(path: Path, _modified: int) -> Ontology:
    """The three GO branches follow each other and share a file."""
    return Ontology(path)


class Corpus(ABC):
    name: ClassVar[str]
    ontologies: ClassVar[tuple[str, ...]]
    credit: ClassVar[str]
    """Whose work the labels are."""
    terms: ClassVar[str]
    develop: ClassVar[tuple[str, ...]] = ()
    """The splits to learn from and tune on. A second one is for choosing when to stop."""
    report: ClassVar[tuple[str, ...]] = ()
    """The splits to report scores on."""
    preset: ClassVar[str | None] = None
    """The preset that a user of its ontology would take, if not the default."""
    conventions: ClassVar[Mapping[str, Any]] = {}
    """The parameters that follow from its language and its guidelines."""
    root: ClassVar[tuple[str, ...]] = ()
    """The branches of the ontology that its labels are drawn from, if not all."""

    @abstractmethod
    def documents(self, ontology: str, *splits: str) -> list[Document]:
        """The documents with this ontology's gold as published, of these splits or else the usual ones."""

    @abstractmethod
    def ontology_path(self, ontology: str) -> Path:
        """The release that the gold is scored with."""

    @classmethod
    def notice(cls) -> str:
        return f"{cls.credit} Terms: {cls.terms}."

    def chosen(self, splits: tuple[str, ...]) -> tuple[str, ...]:
        """The splits that were asked for, or else those to develop on, or else all."""
        offered = self.develop + self.report
        if absent := [split for split in splits if split not in offered]:
            remedy = f"Choose from: {', '.join(offered)}" if offered else "Leave out --split"
            raise ConceptMatchError(f"{self.name} has no split {absent[0]}. {remedy}.")
        return splits or self.develop or self.report

    def ontology_name(self, given: str) -> str:
        """One of `ontologies`, from any letter case. Funk et al. call PR "PRO"."""
        key = given.upper().replace("-", "_")
        for name in self.ontologies:
            if name.upper().replace("-", "_") == {"PRO": "PR", "HP": "HPO"}.get(key, key):
                return name
        raise unknown("ontology", given, self.ontologies)

    def conventions_of(self, ontology: str) -> dict[str, Any]:
        """`conventions`, with those that hold for one of its ontologies."""
        return dict(self.conventions)

    def unused_ids(self, ontology: str) -> list[str]:
        """Concepts that the gold never uses by design, to be left out of dictionaries and predictions."""
        return []

    def ontology(self, ontology: str, stand_in: Path | None = None) -> Ontology:
        try:
            path = stand_in or self.ontology_path(ontology)
        except UnreachableError as error:
            raise UnreachableError(
                f"{error} Pass another release of it with --dictionary {ontology}=FILE."
            ) from None
        return _read(path, path.stat().st_mtime_ns)

    def selection(self, ontology: str, concepts: Ontology) -> dict[str, Any]:
        """The parameters that choose this ontology's concepts from its file."""
        return {"namespace": None, "exclude_ids": self.unused_ids(ontology)}
