"""brat's standoff format (`.ann`), and the BioNLP shared tasks' (`.a1` with `.a2`, or `.bionlp`)."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from conceptmatch.documents import Document, Mention
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.ids import split_ids
from conceptmatch.formats.inputs import DENYING, Input, Item
from conceptmatch.formats.offsets import Claim, in_order, parse_spans
from conceptmatch.formats.plain import text_beside
from conceptmatch.io import names
from conceptmatch.io.files import open_bytes, with_head

_ENTITY = re.compile(r"(T\S*)\s+(\S+) ++([0-9; ]++)(?:\t(.*))?")
_NORMALISATION = re.compile(r"N\S*\s+\S+ +(?:Annotation:)?(\S+) +(?:Referent:)?([^\t]+)(?:\t.*)?")
_CODE = r"(?=[^\s|;+,]*[0-9])[\w.:/-]{3,}"
_CODED_NOTE = re.compile(rf"#\S*\s+AnnotatorNotes +(T\S*)\s+({_CODE}(?: *[|;+,] *{_CODE})*)")
_DENIAL = re.compile(rf"A\S*\s+(?:{'|'.join(DENYING)}) +(T\S*)", re.IGNORECASE)
# Relations, events, attributes, equivalences and other notes say nothing of concepts.
_OTHER = re.compile(r"[REAM]\S*\t|[REAM][0-9]+ |[#*]")
# brat puts its database's name before an id, which may have a prefix of its own.
_DATABASE = re.compile(r"^(?!urn:)[^:]+:(?=[A-Za-z][\w.-]*:.)")
_OUR_DATABASE = "conceptmatch:"
# BioNLP marks the layout of a text as it does entities.
_LAYOUT = ("Title", "Paragraph")
_BREAK = re.compile("[\t-\r\x1c-\x1e\x85\u2028\u2029]")


def partner(path: Path) -> Path | None:
    """The `.a2` that completes an `.a1`, and the other way round."""
    other = re.sub(r"(?i)(?<=\.a)[12](?=(\.gz)?$)", lambda digit: str(3 - int(digit[0])), path.name)
    return path.with_name(other) if other != path.name and path.with_name(other).is_file() else None


def _lines(file: Input) -> Iterator[tuple[str, str]]:
    yield from ((file.at(number), line.strip()) for number, line in file.lines())
    if path := partner(file.path):
        with open_bytes(path) as opened:
            name = str(Path(file.name).with_name(path.name))
            other = replace(file, path=path, stream=with_head(opened)[0], name=name)
            yield from ((other.at(number), line.strip()) for number, line in other.lines())


def _referent(id: str) -> str:
    return unquote(id.removeprefix(_OUR_DATABASE)) if id.startswith(_OUR_DATABASE) else _DATABASE.sub("", id)


def read(file: Input) -> Iterator[Item]:
    entities: dict[str, Claim] = {}
    links: list[tuple[str, str, str]] = []
    codes: dict[str, list[str]] = {}
    denied: set[str] = set()

    def refuse(where: str, problem: str) -> None:
        if file.options.role == "gold":
            raise ConceptMatchError(f"{where}: {problem}.")
        file.notes.skipped.append(where)

    for where, line in _lines(file):
        if (entity := _ENTITY.fullmatch(line)) and (spans := parse_spans(entity[3].removesuffix(";"))):
            if entity[3].endswith(";"):
                # A tool lost the last fragment. The CRAFT shared task's scorer counts the others.
                refuse(where, f"the offsets {entity[3]!r} lack their last fragment")
            claim = Claim((entity[2],), spans, entity[4] or "", where, entity[2])
            earlier = entities.setdefault(entity[1], claim)
            # Tools that join their outputs repeat labels, which only an N line would need apart.
            if earlier._replace(where=where) != claim:
                entities[f"{entity[1]} {len(entities)}"] = claim
        elif link := _NORMALISATION.fullmatch(line):
            links.append((link[1], _referent(link[2].strip()), where))
        elif note := _CODED_NOTE.fullmatch(line):
            codes.setdefault(note[1], []).extend(split_ids(note[2]))
        elif denial := _DENIAL.fullmatch(line):
            denied.add(denial[1])
        elif line and not _OTHER.match(line):
            refuse(where, f"expected 'T1<tab>TYPE START END<tab>text' but found {line[:60]!r}")
    repeated = {label.split()[0] for label in entities if " " in label}
    ids: dict[str, list[str]] = {}
    for label, id, where in links:
        if label in entities and label not in repeated:
            ids.setdefault(label, []).append(id)
        elif not label.startswith("E"):
            refuse(where, f"{label} must be the label of exactly one T line")
    # Notes hold the ids where no N line does, and they are the rule for a type that is no id itself.
    coded = Counter(entities[label].kind for label in codes if label in entities)
    kinds = Counter(claim.kind for claim in entities.values())
    usual = {kind for kind in coded if ":" not in kind and 2 * coded[kind] >= kinds[kind]}
    is_task = names.suffix(file.path) in (".a1", ".a2")
    claims = [
        claim._replace(
            ids=tuple(ids.get(label) or (claim.kind in usual and codes.get(label)) or claim.ids),
            affirmed=label not in denied,
        )
        for label, claim in entities.items()
        if not (is_task and claim.kind in _LAYOUT)
    ]
    text = text_beside(file)
    mentions = file.place(claims, text)
    yield Document(file.id, text or "", in_order(_rejoined(m, text) for m in mentions) if text else mentions)


def _rejoined(mention: Mention, text: str) -> Mention:
    """brat stores a span that crosses a line end or a tab as a fragment on each side."""
    spans = [mention.spans[0]]
    for start, end in mention.spans[1:]:
        gap = text[spans[-1][1] : start]
        if gap.isspace() and _BREAK.search(gap):
            spans[-1] = spans[-1][0], end
        else:
            spans.append((start, end))
    return Mention(mention.id, tuple(spans))
