"""PubTator: a title line, an abstract line, and a line per annotation.

A full text is a run of such passages under one id.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from conceptmatch.documents import Document, Section
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.ids import split_ids
from conceptmatch.formats.inputs import DENYING, Input, Item, attempt, with_edges
from conceptmatch.formats.offsets import Claim, in_order, parse_number, shifted
from conceptmatch.runtime import limits

TITLE = re.compile(r"([^|\t\n]+)\|t\|(.*)")
_ABSTRACT = re.compile(r"([^|\t\n]+)\|a\|(.*)")


Block = list[tuple[int, str]]


class _Passage(NamedTuple):
    text: str
    sections: list[Section]
    claims: list[Claim]


def read(file: Input) -> Iterator[Item]:
    for id, blocks in groupby(_blocks(file), lambda block: block[0][1].partition("|")[0].strip()):
        yield attempt(_document, file, id, blocks)


def _blocks(file: Input) -> Iterator[Block]:
    block: Block = []
    for number, line in file.lines():
        if block and (TITLE.match(line) or _starts_another(line, block[-1][0] < number - 1, block[0][1])):
            yield block
            block = []
        if line.strip():
            block.append((number, line))
    if block:
        yield block


def _starts_another(line: str, after_blank: bool, first: str) -> bool:
    """Whether a document without a title line starts here, which must not spoil the one before."""
    return after_blank and bool(line.strip()) and not line.startswith(first.partition("|")[0])


def _document(file: Input, id: str, blocks: Iterable[Block]) -> Document:
    passages, starts = [], [0]
    for block in blocks:
        passages.append(_passage(file, block))
        starts.append(starts[-1] + len(passages[-1].text) + 1)
        limits.DOCUMENT.check(starts[-1] - 1, f"{file.name}: the document {id}")
    if all(passage.text == passages[0].text for passage in passages[1:]):  # A record that is there twice.
        passages = [passages[0]._replace(claims=[claim for p in passages for claim in p.claims])]
    placed = list(zip(passages, starts, strict=False))
    sections = [Section(kind, at + start, at + end) for p, at in placed for kind, start, end in p.sections]
    text = with_edges("\n".join(p.text for p in passages), [section.end for section in sections[:-1]])
    # Offsets count from the start of the article or, as in NCBI's corpora, from that of each passage.
    later = [(claim, at) for passage, at in placed[1:] for claim in passage.claims]
    if all(c.spans[0][0] >= at and text[slice(*c.spans[0])] == c.quote for c, at in later):
        mentions = file.place([claim for passage in passages for claim in passage.claims], text)
    else:
        mentions = in_order(m for p, at in placed for m in shifted(file.place(p.claims, p.text), at))
    return Document(id, text, mentions, tuple(sections))


def _passage(file: Input, block: Block) -> _Passage:
    (number, line), *rest = block
    if not (title := TITLE.match(line)):
        raise ConceptMatchError(f"{file.at(number)}: expected 'ID|t|title' but found {line[:60]!r}.")
    id, text = title[1].strip(), title[2]
    sections = [Section("title", 0, len(text))]
    claims = []
    for number, line in rest:
        where, cells = file.at(number), line.rstrip().split("\t")
        abstract = _ABSTRACT.match(line)
        # A relation has its type where a mention has its start.
        is_relation = (
            len(cells) > 2
            and bool(re.match(r"\s*[^\W\d]", cells[1]))
            and not (len(cells) > 5 and cells[2].isdigit())
        )
        if (abstract[1] if abstract else cells[0]).strip() != id or not (
            abstract or is_relation or len(cells) > 3
        ):
            raise ConceptMatchError(
                f"{where}: expected '{id}|a|abstract', or {id}, start, end, text, type and id between tabs, "
                f"but found {line[:60]!r}."
            )
        if abstract and abstract[2]:
            sections.append(Section("abstract", len(text) + 1, len(text) + 1 + len(abstract[2])))
            text += "\n" + abstract[2]
        elif not abstract and file.wants_mentions and not is_relation:
            _, start, end, quote, kind, ids, *_ = *cells, "", ""
            if not (kind or ids):
                raise ConceptMatchError(f"{where}: this annotation has no type or id. Is the file cut short?")
            span = parse_number(start, where), parse_number(end, where)
            found = split_ids(ids) if ids.strip() else (kind.strip(),)
            affirmed = set(DENYING).isdisjoint(kind.strip().split("+")[1:])
            claims.append(Claim(found, (span,), quote, where, kind.strip(), affirmed))
    return _Passage(text, sections, claims)
