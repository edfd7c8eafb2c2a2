"""The corpora, by name."""

from benchmarks.corpora.corpus import Corpus
from benchmarks.corpora.craft import GO_BRANCHES, ONTOLOGIES
from benchmarks.corpora.craft4 import Craft4
from benchmarks.corpora.craft2012 import Craft2012
from benchmarks.corpora.diseases import Cantemist, NcbiDisease
from benchmarks.corpora.names import S800, Bc2gn, Bioid, BioredChemical, BioredGene
from benchmarks.corpora.phenotypes import Bc8, Gsc2024, GscPlus
from benchmarks.corpora.sample import Sample

_KINDS = (
    *(Craft2012, Craft4, Sample, NcbiDisease, GscPlus, Gsc2024, Bc8, Cantemist),
    *(Bc2gn, BioredGene, BioredChemical, S800, Bioid),
)
CORPORA: dict[str, Corpus] = {kind.name: kind() for kind in _KINDS}

__all__ = ["CORPORA", "GO_BRANCHES", "ONTOLOGIES", "Corpus"]
