"""Find ontology concepts in text by dictionary lookup, and learn which settings work."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from conceptmatch.version import __version__

if TYPE_CHECKING:
    from conceptmatch.analysis.counts import count
    from conceptmatch.annotations import Annotation, Annotations, Assertion, System
    from conceptmatch.annotator import Annotator
    from conceptmatch.assertions.detector import detect_assertions
    from conceptmatch.documents import Document, Mention
    from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
    from conceptmatch.evaluation.comparison import compare
    from conceptmatch.evaluation.evaluate import evaluate
    from conceptmatch.fitting.fit import fit
    from conceptmatch.formats.reading import read_documents, read_gold
    from conceptmatch.formats.writing import write_annotations
    from conceptmatch.grounding.explanation import explain
    from conceptmatch.grounding.grounder import Candidate, Grounder
    from conceptmatch.neural import Tagger, train
    from conceptmatch.ontology import Ontology
    from conceptmatch.systems.hybrid import Hybrid
    from conceptmatch.systems.loading import load
    from conceptmatch.systems.metamap import MetaMapAnnotator
    from conceptmatch.systems.ncbo import NcboAnnotator
    from conceptmatch.tuning.advice import advise
    from conceptmatch.tuning.study import tune

# Each name is imported when first used, so that nobody waits for pandas or torch who does not need them.
_MODULES = {
    "Annotation": "annotations",
    "Annotations": "annotations",
    "Annotator": "annotator",
    "Candidate": "grounding.grounder",
    "Assertion": "annotations",
    "ConceptMatchError": "errors",
    "ConceptMatchWarning": "errors",
    "Document": "documents",
    "Grounder": "grounding.grounder",
    "Hybrid": "systems.hybrid",
    "Mention": "documents",
    "MetaMapAnnotator": "systems.metamap",
    "NcboAnnotator": "systems.ncbo",
    "Ontology": "ontology",
    "System": "annotations",
    "Tagger": "neural",
    "advise": "tuning.advice",
    "count": "analysis.counts",
    "detect_assertions": "assertions.detector",
    "compare": "evaluation.comparison",
    "evaluate": "evaluation.evaluate",
    "explain": "grounding.explanation",
    "fit": "fitting.fit",
    "load": "systems.loading",
    "read_documents": "formats.reading",
    "read_gold": "formats.reading",
    "train": "neural",
    "tune": "tuning.study",
    "write_annotations": "formats.writing",
}

__all__ = [
    "Annotation",
    "Annotations",
    "Annotator",
    "Assertion",
    "Candidate",
    "ConceptMatchError",
    "ConceptMatchWarning",
    "Document",
    "Grounder",
    "Hybrid",
    "Mention",
    "MetaMapAnnotator",
    "NcboAnnotator",
    "Ontology",
    "System",
    "Tagger",
    "__version__",
    "advise",
    "compare",
    "count",
    "detect_assertions",
    "evaluate",
    "explain",
    "fit",
    "load",
    "read_documents",
    "read_gold",
    "train",
    "tune",
    "write_annotations",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
