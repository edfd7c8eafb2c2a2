"""CRAFT v4.0.1: 97 articles in Knowtator XML, split 60 train, 7 dev and 30 test."""

from pathlib import Path

from benchmarks.corpora.craft import Craft
from benchmarks.corpora.pins import Pins
from conceptmatch.documents import Document
from conceptmatch.formats import knowtator


class Craft4(Craft):
    name = "craft-4"
    develop, report = ("train", "dev"), ("test",)
    pins = Pins(name, "UCDenver-ccp/CRAFT/02fd0d835be06236e1b31ed9be287f83f33fceb9", Craft.notice())

    def _listed(self, paths: list[str]) -> list[str]:
        return [id for path in self.pins.fetch(paths) for id in path.read_text(encoding="utf-8").split()]

    def _files(self, ontology: str, ending: str) -> list[str]:
        folder = f"concept-annotation/{ontology}/"
        return [path for path in self.pins.blobs if path.startswith(folder) and path.endswith(ending)]

    def documents(self, ontology: str, *splits: str) -> list[Document]:
        ids = sorted(self._listed([f"articles/ids/craft-ids-{s}.txt" for s in self.chosen(splits)]))
        texts = self.pins.fetch([f"articles/txt/{id}.txt" for id in ids])
        folder = f"concept-annotation/{ontology}/{ontology}/knowtator"
        golds = self.pins.fetch([f"{folder}/{id}.txt.knowtator.xml" for id in ids])
        return [
            Document(id, text.read_bytes().decode(), knowtator.read_mentions(gold))
            for id, text, gold in zip(ids, texts, golds, strict=True)
        ]

    def ontology_path(self, ontology: str) -> Path:
        return self.pins.fetch(self._files(ontology, ".obo.zip"))[0]

    def unused_ids(self, ontology: str) -> list[str]:
        return self._listed(self._files(ontology, "_annotations.txt"))
