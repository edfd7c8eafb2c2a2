"""The formats that hold whole documents in one file."""

from collections.abc import Sequence

from conceptmatch.formats.output import bioc, page, pubtator
from conceptmatch.formats.output.shape import Result, Shape
from conceptmatch.io.tables import to_json
from conceptmatch.ontology import Ontology

# What stands before, between and after the documents.
FRAMES = {
    "bioc-xml": (bioc.XML_HEAD, "", bioc.XML_TAIL),
    "bioc-json": (bioc.JSON_HEAD, ",\n", bioc.JSON_TAIL),
    "pubtator": ("", "", ""),
    "html": (page.HEAD, "", page.TAIL),
}


def render(format: str, results: Sequence[Result], shape: Shape, ontologies: Sequence[Ontology]) -> bytes:
    if format == "bioc-json":
        texts = [to_json(node) for node in bioc.nodes(results, shape, ontologies)]
    elif format == "bioc-xml":
        texts = [bioc.to_xml(node) for node in bioc.nodes(results, shape, ontologies)]
    elif format == "html":
        texts = [page.render(*result) for result in results]
    else:
        texts = [pubtator.render(*result) for result in results]
    # A lone surrogate becomes JSON's own escape, or else one character, so that offsets stay true.
    errors = "backslashreplace" if format == "bioc-json" else "replace"
    return FRAMES[format][1].join(texts).encode(errors=errors)
