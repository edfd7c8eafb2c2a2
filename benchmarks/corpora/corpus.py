"""What every benchmark corpus offers."""

from abc import ABC, abstractmethod
from functools import lru_cache
from pathlib import Path
from typing import Any

from conceptmatch.documents import Document
from conceptmatch.errors import unknown
from conceptmatch.io.downloads import UnreachableError
from conceptmatch.ontology import Ontology

ONTOLOGIES = ("CL", "GO_CC", "GO_MF", "GO_BP", "SO", "CHEBI", "NCBITaxon", "PR")
GO_BRANCHES = {"GO_CC": "cellular_component", "GO_MF": "molecular_function", "GO_BP": "biological_process"}


def ontology_name(given: str) -> str:
    """One of `ONTOLOGIES`, from any letter case. The paper calls PR "PRO"."""
    names = {name.lower(): name for name in ONTOLOGIES} | {"pro": "PR"}
    if (key := given.lower().replace("-", "_")) not in names:
        raise unknown("ontology", given, ONTOLOGIES)
    return names[key]


@lru_cache(maxsize=1)
def _read(path: Path, _modified: int) -> Ontology:
    """The three GO branches follow each other and share a file."""
    return Ontology(path)


class Corpus(ABC):
    name: str

    @abstractmethod
    def documents(self, ontology: str, *splits: str) -> list[Document]:
        """The articles with this ontology's gold, of the given splits or else the corpus's usual ones."""

    @abstractmethod
    def ontology_path(self, ontology: str) -> Path:
        """The release that the gold was made with."""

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
        branch = GO_BRANCHES.get(ontology)
        return {
            "namespace": branch if branch in concepts.namespaces else None,
            "exclude_ids": self.unused_ids(ontology),
        }
