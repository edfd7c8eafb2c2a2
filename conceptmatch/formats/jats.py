"""JATS, the XML of PubMed Central: the title, abstracts, body, figures, tables and appendices."""

from collections.abc import Iterator

from lxml import etree

from conceptmatch.documents import Document
from conceptmatch.formats.inputs import Input, Item, attempt, joined
from conceptmatch.formats.pubmed import flowed
from conceptmatch.io import markup

_PARTS = {
    "front/article-meta/title-group/article-title": "title",
    "front/article-meta/title-group/subtitle": "title",
    "front/article-meta/abstract": "abstract",
    "body": "paragraph",
    "back/app-group": "paragraph",
    "floats-group": "paragraph",
}
_KINDS = {"title": "heading", "caption": "caption", "table": "table"}
# Every other element is inline markup, whose text runs on.
_BLOCKS = frozenset(
    {"p", "sec", "label", "td", "th", "term", "def", "list-item", "attrib", "disp-formula", "disp-quote"}
    | {"fig", "table-wrap", "fn", "preformat", "code", "verse-line", "speaker", "break", *_KINDS}
)
_NO_PROSE = frozenset({"ref-list", "tex-math", "object-id", "annotation", "annotation-xml", "permissions"})


def read(file: Input) -> Iterator[Item]:
    for article in markup.elements(file.stream, file.name, "article"):
        yield attempt(_document, file, article)


def _document(file: Input, article: markup.Element) -> Document:
    def find(path: str) -> list[markup.Element]:
        return article.findall("/".join(f"{{*}}{step}" for step in path.split("/")))

    ids = {e.get("pub-id-type"): (e.text or "").strip() for e in find("front/article-meta/article-id")}
    pmc = ids.get("pmc") or ids.get("pmcid")
    id = f"PMC{pmc.removeprefix('PMC')}" if pmc else ids.get("pmid") or ids.get("doi") or file.id
    return joined(
        id, (b for path, kind in _PARTS.items() for e in find(path) for b in _blocks(e, kind, file))
    )


def _blocks(part: markup.Element, kind: str, file: Input) -> Iterator[tuple[str, str]]:
    kinds = [kind]
    pieces: list[str] = []
    walk = etree.iterwalk(part, ("start", "end"))
    for event, node in walk:
        tag = markup.local_name(node)
        if tag in _BLOCKS or node is part:
            yield kinds[-1], flowed("".join(pieces))
            pieces = []
        if event == "end":
            kinds.pop()
            pieces.append(node.tail or "")
            continue
        kinds.append(_KINDS.get(tag, "paragraph") if kinds[-1] == "paragraph" else kinds[-1])
        if tag in _NO_PROSE:
            walk.skip_subtree()
        else:
            pieces.append((node.text or "") if tag else markup.entity_text(node, file.name))
