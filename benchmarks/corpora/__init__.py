"""The corpora, by name."""

from benchmarks.corpora.corpus import GO_BRANCHES, ONTOLOGIES, Corpus, ontology_name
from benchmarks.corpora.craft4 import Craft4
from benchmarks.corpora.craft2012 import Craft2012
from benchmarks.corpora.sample import Sample

CORPORA: dict[str, Corpus] = {corpus.name: corpus for corpus in (Craft2012(), Craft4(), Sample())}

__all__ = ["CORPORA", "GO_BRANCHES", "ONTOLOGIES", "Corpus", "ontology_name"]
