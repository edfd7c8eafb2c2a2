"""JATS, the XML of PubMed Central: all of an article's prose, without its references."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lxml import etree

from conceptmatch.documents import Document, Section
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import Input, Item, attempt, joined, merged
from conceptmatch.formats.prose import Prose, is_mark
from conceptmatch.io import markup

# Each path with the kind of its paragraphs and the part of the article that they are. Stored offsets depend
# on this order, so a new path goes last.
_PATHS = {
    "front/article-meta/title-group/article-title": ("title", "title"),
    "front/article-meta/title-group/subtitle": ("title", "title"),
    "front/article-meta/abstract": ("abstract", "abstract"),
    "body": ("paragraph", ""),
    "back/app-group": ("paragraph", "appendix"),
    "floats-group": ("paragraph", ""),
    "back/sec": ("paragraph", ""),
    "back/app": ("paragraph", "appendix"),
    "back/ack": ("paragraph", "acknowledgements"),
    "back/glossary": ("paragraph", "glossary"),
    "back/notes": ("paragraph", "notes"),
    "back/fn-group": ("paragraph", "notes"),
    "floats-wrap": ("paragraph", ""),
    "front/article-meta/title-group/trans-title-group/trans-title": ("title", "title"),
    "front/article-meta/trans-abstract": ("abstract", "abstract"),
    "sub-article/body": ("paragraph", "sub-article"),
    "response/body": ("paragraph", "sub-article"),
}
_KINDS = {"title": "heading", "caption": "caption", "table": "table"}
# These start a new line of the text.
_BLOCKS = frozenset(
    {"p", "sec", "label", "td", "th", "term", "def", "list-item", "attrib", "disp-formula", "disp-quote"}
    | {"fig", "table-wrap", "fn", "preformat", "code", "verse-line", "speaker", "break", *_KINDS}
)
# These have edges and no line of their own. Every other element is inline markup, whose text runs on.
_EDGES = frozenset(
    {"alt-text", "long-desc", "subtitle", "term-head", "def-head", "def-item", "list", "def-list", "tr", "hr"}
    | {"boxed-text", "statement", "kwd", "chem-struct-wrap", "supplementary-material", "media", "addr-line"}
)
_NO_PROSE = frozenset({"ref-list", "tex-math", "object-id", "annotation", "annotation-xml", "permissions"})
# What a section's `sec-type`, or else its heading, says. The first to be named counts.
_PARTS = re.compile(
    r"\b(?:(?P<introduction>intro(?:duction)?|background)"
    r"|(?P<supplement>(?:supplementa(?:ry|l)|supporting|additional)"
    r"[ -](?:materials?|information|data|files?))"
    r"|(?P<methods>method(?:s|ology)?|materials?|experimental(?: procedures?| section|$)|study design)"
    r"|(?P<results>results?|findings)|(?P<discussion>discussion)|(?P<conclusions>conclusions?|concluding)"
    r"|(?P<case>cases$|case (?:reports?|presentations?|descriptions?|history))"
    r"|(?P<acknowledgements>acknowledge?ments?))\b",
    re.IGNORECASE,
)


def recognises(file: Input) -> bool:
    """Services wrap articles in elements of their own."""
    root = markup.root_name(file.head)
    return root in ("article", "articles", "pmc-articleset", "OAI-PMH") or bool(
        root and re.search(rb"<article\b[^<>]*>\s*(<\?[^<>]*>\s*)*<(front|processing-meta)\b", file.head)
    )


def read(file: Input) -> Iterator[Item]:
    number = 0
    for number, article in enumerate(markup.elements(file.stream, file.name, "article", limited=True), 1):
        yield attempt(_document, file, article, number)
    if not number:
        raise ConceptMatchError(f"{file.name} has no <article>. Did its download fail?")


def _document(file: Input, article: markup.Element, number: int) -> Document:
    def find(path: str) -> list[markup.Element]:
        return article.findall("/".join(f"{{*}}{step}" for step in path.split("/")))

    ids = {e.get("pub-id-type"): (e.text or "").strip() for e in find("front/article-meta/article-id")}
    pmc = ids.get("pmc") or ids.get("pmcid")
    id = f"PMC{pmc.removeprefix('PMC')}" if pmc else ids.get("pmid") or ids.get("doi")
    blocks = [
        block for path, kinds in _PATHS.items() for e in find(path) for block in _blocks(e, *kinds, file.name)
    ]
    if not blocks and not find("front/article-meta"):
        tags = " ".join(dict.fromkeys(f"<{markup.local_name(child)}>" for child in article))
        raise ConceptMatchError(
            f"{file.at(article.sourceline)}: this <article> is not JATS, which has its text in <front> and "
            f"<body>: it has {tags[:80] or 'no elements'}. Convert it to JATS or to plain text."
        )
    id = id or file.id_of(number)
    document = joined(id, ((kind, text) for kind, _, text in blocks))
    parts = (Section(part, *at[1:]) for (_, part, _), at in zip(blocks, document.sections, strict=True))
    return replace(document, parts=merged(parts))


def _part(section: markup.Element, name: str) -> str:
    for words in section.get("sec-type", ""), markup.text_of(section.find("{*}title"), name).strip():
        # A longer heading states a finding, in which such a word means nothing.
        if len(words.split()) <= 6 and (named := _PARTS.search(words)):
            return str(named.lastgroup)
    return ""


def _blocks(root: markup.Element, kind: str, part: str, name: str) -> Iterator[tuple[str, str, str]]:
    """The kind, the part and the text of each block that has any."""
    open = [(kind, part)]
    marks: dict[markup.Element, tuple[Prose, int]] = {}
    prose = Prose()
    walk = etree.iterwalk(root, ("start", "end"))
    for event, node in walk:
        tag = markup.local_name(node)
        kind, part = open[-1]
        if tag in _BLOCKS or node is root:
            if text := prose.text():
                yield kind, part, text
            prose = Prose()
        elif tag in _EDGES:
            prose.blocks.append(prose.size)
        if event == "start" and is_mark(node, tag, prose.last, kind == "table"):
            marks[node] = prose, prose.size
        if event == "end":
            if (mark := marks.pop(node, None)) and mark[0] is prose:
                prose.marks.append((mark[1], prose.size))
            open.pop()
            prose.add(node.tail)
            continue
        kind = _KINDS.get(tag, kind) if kind == "paragraph" else kind
        open.append((kind, part or (_part(node, name) if tag == "sec" else "")))
        if tag in _NO_PROSE:
            walk.skip_subtree()
        else:
            prose.add(node.text if tag else markup.entity_text(node, name))
