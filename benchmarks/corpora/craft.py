"""What the releases of CRAFT share, and the sample that is made like them."""

from typing import Any

from benchmarks.corpora.corpus import Corpus
from conceptmatch.ontology import Ontology

ONTOLOGIES = ("CL", "GO_CC", "GO_MF", "GO_BP", "SO", "CHEBI", "NCBITaxon", "PR")
GO_BRANCHES = {"GO_CC": "cellular_component", "GO_MF": "molecular_function", "GO_BP": "biological_process"}


class Craft(Corpus):
    ontologies = ONTOLOGIES
    credit = "Its annotations are the work of the CRAFT team (Bada et al. 2012)."
    terms = "CC BY 3.0"

    def conventions_of(self, ontology: str) -> dict[str, Any]:
        """Its guidelines read "mouse" as the genus."""
        return {"prefer_general": True} if ontology == "NCBITaxon" else {}

    def selection(self, ontology: str, concepts: Ontology) -> dict[str, Any]:
        branch = GO_BRANCHES.get(ontology)
        return super().selection(ontology, concepts) | {
            "namespace": branch if branch in concepts.namespaces else None
        }
