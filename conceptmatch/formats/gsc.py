"""The two layouts of the HPO gold standard corpora, which other corpora have taken up."""

import re
from collections.abc import Iterator
from itertools import groupby

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.ids import split_ids
from conceptmatch.formats.inputs import Input, Item, attempt
from conceptmatch.formats.offsets import NUMBER, Claim, parse_number
from conceptmatch.formats.plain import text_beside

BLOCKS = r"(?:\S+[ \t]*\n[^\n]+\n\s*?){1,50}?[0-9]+\t[0-9]+\t[^\t\n]*\t\S"
# `4:20 HP:1 text`, or in the first release `[4::20] HP_1 | text`.
_LINE = re.compile(rf"(\w??)\[?({NUMBER})::?({NUMBER})\]?\t([^\t]+?)(?:(?:\t| \| )([^\t]*).*)?")


def read_blocks(file: Input) -> Iterator[Item]:
    """PhenoTagger's: an id, a text, a line of start, end, text and concept per mention, and a blank line."""
    for filled, block in groupby(file.lines(), lambda line: bool(line[1].strip())):
        if filled:
            yield attempt(_document, file, list(block))


def _document(file: Input, block: list[tuple[int, str]]) -> Document:
    if len(block) < 2 or len(block[0][1].split()) > 1:
        raise ConceptMatchError(f"{file.at(block[0][0])}: expected an id, and a text on the next line.")
    (_, id), (_, text), *rest = block
    claims = []
    for number, line in rest:
        where, cells = file.at(number), line.rstrip().split("\t")
        if len(cells) < 4:
            raise ConceptMatchError(
                f"{where}: expected start, end, text and id between tabs, but found {line[:60]!r}."
            )
        span = parse_number(cells[0], where), parse_number(cells[1], where)
        claims.append(Claim(split_ids(cells[3]), (span,), cells[2], where))
    return Document(id.strip(), text, file.place(claims, text) if file.wants_mentions else ())


def is_standoff(file: Input) -> bool:
    if not file.start:
        return file.path.parent.name.lower() == "annotations"
    first = _LINE.fullmatch(file.start.partition("\n")[0].strip())
    # A line of notes may start with a time of day.
    return bool(first and re.fullmatch(r"\S*[0-9]\S*", first[4]) and first[5])


def read_standoff(file: Input) -> Iterator[Item]:
    """A file of mentions per text, under the text's name in a folder of its own."""
    claims = []
    for number, line in file.lines():
        if match := _LINE.fullmatch(line.strip()):
            ids = split_ids(re.sub(r"^([A-Z]+)_(?=[0-9]+$)", r"\1:", match[4]))
            claims.append(Claim(ids, ((int(match[2]), int(match[3])),), match[5] or "", file.at(number)))
            if match[1]:
                file.notes.doubts.append(
                    f"{file.at(number)}: a stray {match[1]!r} stands before the offsets."
                )
        elif line.strip():
            raise ConceptMatchError(
                f"{file.at(number)}: expected 'START:END<tab>ID<tab>text' but found {line[:60]!r}."
            )
    text = text_beside(file)
    yield Document(file.id, text or "", file.place(claims, text))
