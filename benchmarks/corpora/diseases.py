"""NCBI Disease with MEDIC, and the Spanish tumour reports of CANTEMIST with ICD-O-3."""

from pathlib import Path
from typing import ClassVar

from benchmarks.corpora.corpus import Corpus
from benchmarks.corpora.pins import Pins
from conceptmatch.documents import Document
from conceptmatch.formats.reading import read_gold

_MEDIC = Pins(
    "medic",
    "isglobal-brge/CTDquerier/fcc1cfbf561961a40d7c1b7e8a6f6f61c15cd619",
    "MEDIC is the disease vocabulary of the Comparative Toxicogenomics Database (CTD), copyright MDI "
    "Biological Laboratory and NC State University. Its terms, at http://ctdbase.org/about/legal.jsp and in "
    "the file's header, ask that you cite CTD, link to its pages from online uses, notify it of your use, "
    "and give it access to what you publish of its data.",
)
_ICD_O = Pins(
    "icd-o-3",
    "TeMU-BSC/cantemist-evaluation-library/98f7e13f70f1293cf7d7549d7dc54d3c5387d3e9",
    "These are the Spanish ICD-O-3 codes that CANTEMIST's organisers list as valid. No terms are stated.",
)


class NcbiDisease(Corpus):
    name = "ncbi-disease"
    ontologies = ("MEDIC",)
    credit = "Its annotations are the work of Doğan et al. 2014."
    terms = "public domain"
    develop, report = ("train", "dev"), ("test",)
    preset = "disease"
    _FILES: ClassVar = {
        "train": "train/NCBItrainset_corpus.txt",
        "dev": "devel/NCBIdevelopset_corpus.txt",
        "test": "test/NCBItestset_corpus.txt",
    }

    def documents(self, ontology: str, *splits: str) -> list[Document]:
        root = "spyysalo/ncbi-disease/5a266c6fc76fb2b5184cfa397ff0a5ecdb133aec/original-data"
        paths = Pins(self.name, root, self.notice()).fetch([self._FILES[s] for s in self.chosen(splits)])
        return [document for path in paths for document in read_gold(path)]

    def ontology_path(self, ontology: str) -> Path:
        return _MEDIC.fetch(["CTD_diseases.tsv.gz"])[0]


class Cantemist(Corpus):
    name = "cantemist"
    ontologies = ("ICD-O-3",)
    credit = "Its annotations are the work of Miranda-Escalada et al. 2020."
    terms = "none stated"
    develop, report = ("train",), ("test",)
    conventions: ClassVar = {"language": "es"}

    def documents(self, ontology: str, *splits: str) -> list[Document]:
        root = "kathrynchapman/CANTEMIST2020/85c86a216bd50b02dc66a0e27650b386b864b3ca/cantemist"
        pins, documents = Pins(self.name, root, self.notice()), []
        for split in self.chosen(splits):
            documents += read_gold(pins.fetch([p for p in pins.blobs if p.startswith(split)])[0].parent)
        return documents

    def ontology_path(self, ontology: str) -> Path:
        return _ICD_O.fetch(["valid-codes.tsv"])[0]
