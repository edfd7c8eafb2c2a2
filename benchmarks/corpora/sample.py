"""Twenty invented abstracts and eight small ontologies with invented ids, model-written and model-labelled.

They try the tools without a download. Their scores say nothing about real text.

In `sample/abstracts.tsv`, `[text|ID]` marks a mention, and marks may nest. `[text|ID+]` is a first
fragment, which the next mark of that id completes.
"""

import re
from pathlib import Path

from benchmarks.corpora.craft import Craft
from conceptmatch.documents import Document, Mention, Span

FOLDER = Path(__file__).with_suffix("")
_MARK = re.compile(r"(\[|\|[\w:]+\+?\])")


def _unmark(marked: str) -> tuple[str, list[Mention]]:
    text, starts, mentions = "", [], []
    fragments: dict[str, list[Span]] = {}
    for piece in _MARK.split(marked):
        if piece == "[":
            starts.append(len(text))
        elif piece.startswith("|"):
            id = piece.strip("|+]")
            fragments.setdefault(id, []).append((starts.pop(), len(text)))
            if not piece.endswith("+]"):
                mentions.append(Mention.of(id, fragments.pop(id)))
        else:
            text += piece
    return text, sorted(mentions, key=lambda mention: (mention.spans, mention.id))


class Sample(Craft):
    name = "sample"
    credit = "Its abstracts and ontologies are invented: model-written and model-labelled."
    terms = "Apache 2.0"
    develop, report = ("train", "dev"), ("test",)

    def documents(self, ontology: str, *splits: str) -> list[Document]:
        concepts = self.ontology(ontology)
        documents = []
        for line in (FOLDER / "abstracts.tsv").read_text(encoding="utf-8").splitlines()[1:]:
            id, split, marked = line.split("\t")
            if not splits or split in splits:
                text, mentions = _unmark(marked)
                documents.append(Document(id, text, tuple(m for m in mentions if m.id in concepts)))
        return documents

    def ontology_path(self, ontology: str) -> Path:
        return FOLDER / f"{ontology}.obo"
