"""The corpora that are labelled with the Human Phenotype Ontology."""

import sys
from pathlib import Path
from typing import ClassVar

from benchmarks.corpora.corpus import Corpus
from benchmarks.corpora.pins import Pins, base_url
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.reading import read_gold
from conceptmatch.io.cache import cache_folder
from conceptmatch.io.downloads import download
from conceptmatch.ontology import Ontology

RELEASE = "hp/releases/2025-01-16"


class _Phenotypes(Corpus):
    ontologies = ("HPO",)
    preset = "hpo"
    root = ("HP:0000118",)

    def ontology_path(self, ontology: str) -> Path:
        """The OBO Foundry's dated copy, which must parse and name that release."""
        url = f"{base_url('CONCEPTMATCH_OBO_MIRROR', 'https://purl.obolibrary.org/obo')}/{RELEASE}/hp.obo"

        def verify(copy: Path) -> None:
            if (found := Ontology(copy).version) != RELEASE:
                raise ConceptMatchError(f"{url} is the release {found!r}, not {RELEASE}. Nothing was cached.")

        if not (path := cache_folder() / RELEASE / "hp.obo").is_file():
            download(url, path, verify)
            print(
                f"Fetched HPO as {path}. It is the work of the Human Phenotype Ontology Consortium and the "
                "Monarch Initiative. Terms: https://hpo.jax.org/app/license.",
                file=sys.stderr,
            )
        return path


class GscPlus(_Phenotypes):
    name = "gsc-plus"
    credit = "Its annotations are the work of Groza et al. 2015 and Lobo et al. 2017."
    terms = "none stated"
    develop, report = ("dev",), ("test",)
    conventions: ClassVar = {"find_all_matches": True}

    def documents(self, ontology: str, *splits: str) -> list[Document]:
        root = "ncbi-nlp/PhenoTagger/10f8ee3e1ea4c26fb44c47df28a555082748ebf2/data"
        members = [f"corpus/GSC/GSCplus_{split}_gold.tsv" for split in self.chosen(splits)]
        (path,) = Pins(self.name, root, self.notice()).fetch(["corpus.zip"])
        return [document for member in members for document in read_gold(path / member)]


class Gsc2024(_Phenotypes):
    """The abstracts of GSC+, labelled anew."""

    name = "gsc-2024"
    credit = "Its annotations are the work of Groza et al. 2024."
    terms = "none stated"
    report = ("test",)
    conventions: ClassVar = {"find_all_matches": True}

    def documents(self, ontology: str, *splits: str) -> list[Document]:
        self.chosen(splits)
        root = "tudorgroza/code-for-papers/77b5761e46f752c6565519e25245155c12f58657/gsc-2024"
        return read_gold(Pins(self.name, root, self.notice()).fetch(["gsc_2024.tar.gz"])[0])


class Bc8(_Phenotypes):
    """Notes of physical examinations. Findings that are marked as normal are no gold."""

    name = "bc8"
    credit = "Its annotations are the work of the Campbell lab, for track 3 of BioCreative VIII."
    terms = "GPL-3.0"
    develop, report = ("train",), ("dev",)

    def documents(self, ontology: str, *splits: str) -> list[Document]:
        return [document for path in self.files(*splits) for document in read_gold(path)]

    def files(self, *splits: str) -> list[Path]:
        root = "Ian-Campbell-Lab/Clinical-Genetics-Training-Data/ef223df1fd287c216d1e05bc8b0c2fa310ebf37e"
        files = [f"Clinical-Genetics-Physical-Exam-Data-{split.title()}.tsv" for split in self.chosen(splits)]
        return Pins(self.name, f"{root}/Physical-Exam", self.notice()).fetch(files)
