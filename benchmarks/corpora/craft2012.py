"""The 67 articles, gold and ontology releases of Funk et al. 2014, as gzipped UIMA XMI."""

import gzip
import re
from pathlib import Path

from lxml import etree

from benchmarks.corpora.craft import GO_BRANCHES, Craft
from benchmarks.corpora.pins import Pins
from conceptmatch.documents import Document, Mention

_ID = "{http://www.omg.org/XMI}id"
# The gold also has classes outside the ontologies, such as taxonomic ranks, which the paper left out.
_CONCEPT = re.compile(r"\w+:\d+")


def _read_xmi(path: Path) -> Document:
    root = etree.fromstring(gzip.decompress(path.read_bytes()), etree.XMLParser(resolve_entities=False))
    spans = {
        span.get(_ID): (int(span.attrib["spanStart"]), int(span.attrib["spanEnd"]))
        for span in root.iter("{*}CCPSpan")
    }
    ids = {mention.get(_ID): mention.get("mentionName", "") for mention in root.iter("{*}CCPClassMention")}
    mentions = {
        Mention.of(id, (spans[span] for span in annotation.get("spans", "").split()))
        for annotation in root.iter("{*}CCPTextAnnotation")
        if _CONCEPT.fullmatch(id := ids[annotation.get("classMention")])
    }
    text = next(root.iter("{*}Sofa")).get("sofaString", "")
    return Document(path.name.split(".")[0], text, tuple(sorted(mentions, key=lambda m: (m.spans, m.id))))


class Craft2012(Craft):
    name = "craft-2012"
    pins = Pins(
        name,
        "UCDenver-ccp/ccp-nlp/7a622a24e3107febd221f2294e5fda7c4da52dcf"
        "/ccp-nlp-uima-collections-craft/src/main/resources/craft",
        Craft.notice(),
    )

    def documents(self, ontology: str, *splits: str) -> list[Document]:
        self.chosen(splits)
        paths = [path for path in self.pins.blobs if path.startswith(f"release/xmi/ccp/{ontology.lower()}/")]
        return [_read_xmi(path) for path in self.pins.fetch(paths)]

    def ontology_path(self, ontology: str) -> Path:
        return self.pins.fetch([f"ontologies/{'GO' if ontology in GO_BRANCHES else ontology}.obo.gz"])[0]
