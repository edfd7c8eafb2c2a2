"""brat's standoff format (`.ann`), and the BioNLP shared tasks' (`.bionlp`), which is a part of it."""

import re
from collections.abc import Iterator

from conceptmatch.documents import Document, Mention
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import Input, Item
from conceptmatch.formats.offsets import Claim, in_order, parse_spans, place
from conceptmatch.formats.plain import text_beside

_ENTITY = re.compile(r"(T\S*)\s+(\S+) +([0-9; ]+?)(?:\t(.*))?")
_NORMALISATION = re.compile(r"N\S*\s+\S+ +(\S+) +([^\t]+)(?:\t.*)?")
# Relations, events, attributes, equivalences and notes say nothing of concepts.
_OTHER = re.compile(r"[REAM]\S*\t|[REAM][0-9]+ |[#*]")
# brat puts its database's name before an id that may have the same prefix already.
_DOUBLED_PREFIX = re.compile(r"^([^:]+:)(?=\1)")


def read(file: Input) -> Iterator[Item]:
    entities: dict[str, Claim] = {}
    links: list[tuple[str, str, str]] = []

    def refuse(where: str, problem: str) -> None:
        if file.options.role == "gold":
            raise ConceptMatchError(f"{where}: {problem}.")
        file.skipped.append(where)

    with file.text() as lines:
        for number, line in enumerate(map(str.strip, lines), 1):
            where = file.at(number)
            if (entity := _ENTITY.fullmatch(line)) and (spans := parse_spans(entity[3].removesuffix(";"))):
                if entity[3].endswith(";"):
                    # A tool lost the last fragment. The CRAFT shared task's scorer counts the others.
                    refuse(where, f"the offsets {entity[3]!r} lack their last fragment")
                # Tools that join their outputs repeat labels, which only an N line would need apart.
                label = f"{entity[1]} {number}" if entity[1] in entities else entity[1]
                entities[label] = Claim((entity[2],), spans, entity[4] or "", where)
            elif link := _NORMALISATION.fullmatch(line):
                links.append((link[1], _DOUBLED_PREFIX.sub("", link[2].strip()), where))
            elif line and not _OTHER.match(line):
                refuse(where, f"expected 'T1<tab>TYPE START END<tab>text' but found {line[:60]!r}")
    repeated = {label.split()[0] for label in entities if " " in label}
    ids: dict[str, list[str]] = {}
    for label, id, where in links:
        if label in entities and label not in repeated:
            ids.setdefault(label, []).append(id)
        elif not label.startswith("E"):
            refuse(where, f"{label} must be the label of exactly one T line")
    text = text_beside(file)
    mentions = place([c._replace(ids=tuple(ids.get(label, c.ids))) for label, c in entities.items()], text)
    yield Document(file.id, text or "", in_order(_rejoined(m, text) for m in mentions) if text else mentions)


def _rejoined(mention: Mention, text: str) -> Mention:
    """brat stores a span that crosses a line end as a fragment per line."""
    spans = [mention.spans[0]]
    for start, end in mention.spans[1:]:
        gap = text[spans[-1][1] : start]
        if gap.isspace() and ("\n" in gap or "\r" in gap):
            spans[-1] = spans[-1][0], end
        else:
            spans.append((start, end))
    return Mention(mention.id, tuple(spans))
