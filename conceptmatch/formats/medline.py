"""Citations as text: what PubMed saves as "PubMed" and as "Abstract (text)", and RIS."""

import re
from collections.abc import Iterator
from itertools import groupby

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.citations import best_title
from conceptmatch.formats.inputs import Input, Item, attempt, joined

TAGGED = r"PMID- *[0-9]+\s*\n|(?:[^\n]*\n){0,5}?TY  - [A-Z]+\s*\n[A-Z][A-Z0-9]  - "
_TAG = re.compile(r"(?=.{4}[-–])([A-Z][A-Z0-9]{1,3})\s*[-–](?:\s(.*))?")
_FIRST_TAGS = ("PMID", "TY")

_PMID = re.compile(r"(?m)^PMID: ([0-9]+)(?: +\[[^\n]*\])? *$")
_NO_ABSTRACT = re.compile(
    r"(Author information|Collaborators|DOI|PMCID|PMID|Conflict of interest statement):|Copyright\b|©|\(c\) "
    r"|(Comment|Erratum|Update|Retraction|Republished|Expression of concern) (in|on|of|for|from)\b"
    r"|Published by "
)


def read_tagged(file: Input) -> Iterator[Item]:
    record: dict[str, list[list[str]]] = {}
    lines: list[str] = []
    count = 0
    for _, line in file.lines():
        if not (tag := _TAG.fullmatch(line.rstrip())):
            lines.append(line.strip())
            continue
        if tag[1] in _FIRST_TAGS and tag[1] in record:
            count += 1
            yield _tagged(file, record, count)
            record = {}
        lines = [(tag[2] or "").strip()]
        record.setdefault(tag[1], []).append(lines)
    if not record:
        raise ConceptMatchError(f"{file.name} has no record that starts with 'PMID- ' or 'TY  - '.")
    yield _tagged(file, record, count + 1)


def _tagged(file: Input, record: dict[str, list[list[str]]], number: int) -> Document:
    def values(*tags: str) -> list[str]:
        return [" ".join(filter(None, lines)) for tag in tags for lines in record.get(tag, ())]

    id = next(filter(None, values("PMID", "AN", "ID", "DO")), f"{file.id}-{number}")
    title = best_title(values("TI", "T1", "BTI", "TT"))
    abstracts = dict.fromkeys(values("AB", "N2", "OAB"))
    return joined(id, [("title", title), *(("abstract", text) for text in abstracts)])


def is_listing(file: Input) -> bool:
    return bool(re.match(r"1\. [^\n]*\b(19|20)[0-9]{2}\b", file.start) and _PMID.search(file.start))


def read_listing(file: Input) -> Iterator[Item]:
    """Each record is paragraphs: the numbered source, the title, the authors, and on to the PMID."""
    record: list[str] = []
    first = 0
    for filled, group in groupby(file.lines(), lambda line: bool(line[1].strip())):
        if not filled:
            continue
        numbers, lines = zip(*group, strict=True)
        if record or re.match(r"[0-9]+\. ", lines[0]):  # What follows a PMID is about its authors.
            first = first if record else numbers[0]
            record.append(" ".join(map(str.strip, lines)))
            if pmid := _PMID.search("\n".join(lines)):
                yield attempt(_listed, pmid[1], record[:-1], file.at(first))
                record = []
    if record:
        raise ConceptMatchError(f"{file.at(first)}: this record has no PMID. Is the file cut short?")


def _listed(id: str, paragraphs: list[str], where: str) -> Document:
    if len(paragraphs) < 2:
        raise ConceptMatchError(f"{where}: this record has no title. Save the citations in PubMed format.")
    below = [text for text in paragraphs[2:] if not text.startswith("[Article in ")][1:]
    abstract = [("abstract", text) for text in below if not _NO_ABSTRACT.match(text)]
    return joined(id, [("title", paragraphs[1]), *abstract])
