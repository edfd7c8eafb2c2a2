"""PubTator: a title line, an abstract line, and a line per annotation."""

import re
from collections.abc import Iterator

from conceptmatch.documents import Document, Section
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.ids import split_ids
from conceptmatch.formats.inputs import Input, Item, attempt, with_edges
from conceptmatch.formats.offsets import Claim, parse_number

TITLE = re.compile(r"([^|\t\n]+)\|t\|(.*)")
_ABSTRACT = re.compile(r"([^|\t\n]+)\|a\|(.*)")


def read(file: Input) -> Iterator[Item]:
    block: list[tuple[int, str]] = []
    for number, line in file.lines():
        if block and (TITLE.match(line) or _starts_another(line, block[-1][0] < number - 1, block[0][1])):
            yield attempt(_document, file, block)
            block = []
        if line.strip():
            block.append((number, line))
    if block:
        yield attempt(_document, file, block)


def _starts_another(line: str, after_blank: bool, first: str) -> bool:
    """Whether a document without a title line starts here, which must not spoil the one before."""
    return after_blank and bool(line.strip()) and not line.startswith(first.partition("|")[0])


def _document(file: Input, block: list[tuple[int, str]]) -> Document:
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
            claims.append(Claim(found, (span,), quote, where, kind.strip()))
    text = with_edges(text, [section.end for section in sections[:-1]])
    return Document(id, text, file.place(claims, text), tuple(sections))
