"""Concepts and their hierarchy, with one reader per format."""

from conceptmatch.ontology.concept import Concept, Details, Part, Synonym
from conceptmatch.ontology.ontology import Ontology, Source, as_ontology

__all__ = ["Concept", "Details", "Ontology", "Part", "Source", "Synonym", "as_ontology"]
