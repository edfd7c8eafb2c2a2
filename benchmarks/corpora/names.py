"""Genes, chemicals, species and cell lines, from the PubTator copies that come with AIONER."""

from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from benchmarks.corpora.corpus import Corpus
from benchmarks.corpora.pins import Pins
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.reading import read_gold

_ROOT = "ncbi/AIONER/b8fa941dc8f49e1c99756832da0c61e9c58dcef8/data/pubtator"


class _Names(Corpus):
    terms = "not checked"
    develop, report = ("train",), ("test",)
    files: ClassVar[tuple[str, str]]
    """Of the train and the test split."""
    type: ClassVar[str]
    vocabulary: ClassVar[str]
    """The file to bring. Its publisher replaces it with each release, so none can be pinned."""

    def documents(self, ontology: str, *splits: str) -> list[Document]:
        files = [f"{self.files[split == 'test']}.PubTator" for split in self.chosen(splits)]
        paths = Pins("aioner", _ROOT, self.notice()).fetch(files)
        # The reader gives a row without an id its type as one.
        return [
            replace(document, mentions=tuple(m for m in document.mentions if m.id != self.type))
            for path in paths
            for document in read_gold(path, type=self.type)
        ]

    def ontology_path(self, ontology: str) -> Path:
        raise ConceptMatchError(f"{self.name} needs {self.vocabulary}. Pass it with --dictionary FILE.")


class Bc2gn(_Names):
    name = "bc2gn"
    ontologies = ("Gene",)
    credit = "Its annotations are the work of BioCreative II and of Wei et al. 2015."
    files, type = ("GNormPlus_Train", "GNormPlus_Test"), "Gene"
    vocabulary = "NCBI's Homo_sapiens.gene_info.gz"


class _Biored(_Names):
    credit = "Its annotations are the work of Luo et al. 2022."
    files = "BioRED_TrainDev", "BioRED_Test"


class BioredGene(_Biored):
    name = "biored-gene"
    ontologies = ("Gene",)
    type = "Gene"
    vocabulary = "NCBI's Homo_sapiens.gene_info.gz and Mus_musculus.gene_info.gz, joined by cat"


class BioredChemical(_Biored):
    name = "biored-chemical"
    ontologies = ("MeSH",)
    type, preset = "Chemical", "chemical"
    vocabulary = "MeSH's chemicals, with the supplementary concepts"


class S800(_Names):
    name = "s800"
    ontologies = ("Taxonomy",)
    credit = "Its annotations are the work of Pafilis et al. 2013."
    files, type = ("SPECIES_Train", "SPECIES_Test"), "Species"
    preset = "species"
    vocabulary = "the NCBI Taxonomy"


class Bioid(_Names):
    """Captions of figures."""

    name = "bioid"
    ontologies = ("Cellosaurus",)
    credit = "Its annotations are the work of SourceData's curators, for BioCreative VI."
    files, type = ("BioID_Train_revision", "BioID_Test_revision"), "CellLine"
    vocabulary = "the Cellosaurus"
