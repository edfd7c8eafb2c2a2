"""OBO 1.0 to 1.4, streamed. The tags that lookup needs are read at once, and the notes when asked for."""

import re
from collections.abc import Iterator
from typing import TextIO

from isal import isal_zlib

from conceptmatch.errors import ConceptMatchError
from conceptmatch.ontology.concept import Concept, Release, Synonym
from conceptmatch.ontology.notes import PackedNotes, block_of
from conceptmatch.ontology.readers import ranks
from conceptmatch.ontology.readers.inputs import Input
from conceptmatch.ontology.readers.stanzas import (
    QUOTED,
    STANZA,
    Declarations,
    ids_in,
    is_of,
    plain,
    split,
    unescape,
)
from conceptmatch.settings import SYNONYM_SCOPES

_SYNONYM_TAGS = {"synonym": "related"} | {f"{scope}_synonym": scope for scope in SYNONYM_SCOPES}
_SCOPES = {scope.upper(): scope for scope in SYNONYM_SCOPES}
# The lines that most terms start with, in their usual order and plain form. For many that is all of them.
_USUAL_START = re.compile(
    r"Term\]\nid: ([^\s!{\\]++)\nname: (?! )([^\n!{\\]++)(?<!\s)(?:\nnamespace: (\w++))?(?=\n)"
    r"(?:\n(?:def|alt_id|comment|subset|xref): .*+)*+"
    r"(?:\nis_a: ([^\s!{\\]++)(?: !.*+)?+(?=\n))?+"
    r"(?:\nproperty_value: has_rank (\S++)(?=\n))?+"
).match
# Most further lines have one of a few plain forms, or do not matter to lookup. Any other is the last group.
_LINES = re.compile(
    r'\n(?:synonym: "([^"\\\n]+)" (EXACT|RELATED|NARROW|BROAD)\b|is_a: ([^\s!{\\]+)(?= !|\n)'
    r"|property_value: (?:\S*has_rank|TAXRANK:1000000) (\S+)"
    r"|(?!(?:xref|def|relationship|property_value|subset|alt_id|comment|creat\w+):)(.+))"
).findall
# A named tuple's own constructor is a Python function, and takes three times as long.
_new = tuple.__new__


class _FaultError(Exception):
    """What is wrong with a stanza, and the line at fault if there is one."""


class _Namespaces(dict[str, str]):
    """One copy of each, and the default under ""."""

    def __missing__(self, namespace: str) -> str:
        return self.setdefault(namespace, namespace)


def _concept(stanza: str, namespaces: _Namespaces) -> Concept:
    start = _USUAL_START(stanza)
    id, name, namespace, parent, rank = start.groups("") if start else ("", "", "", "", "")
    kind, read = rank and ranks.name_of(rank), start.end() if start else 0
    if start and read == len(stanza) - 1:
        return _new(Concept, (id, name, (), namespaces[namespace], (parent,) if parent else (), False, kind))
    synonyms, parents, obsolete = [], [parent] if parent else [], False
    for text, scope, parent, rank, line in _LINES(stanza, read):
        if text:
            synonyms.append(_new(Synonym, (text, _SCOPES[scope])))
            continue
        if parent:
            parents.append(parent)
            continue
        if rank:
            kind = kind or ranks.name_of(rank)
            continue
        tag, colon, value = line.partition(":")
        tag = tag.strip().lower()
        if not colon and tag and tag[0] != "!":
            raise _FaultError(f"expected 'tag: value' but found {line[:60]!r}. Is the file cut short?", line)
        if tag in _SYNONYM_TAGS:
            if not (quoted := QUOTED.match(value.strip())):
                raise _FaultError(f"A synonym needs its text in straight double quotes:{value[:60]}", line)
            synonyms.append(Synonym(unescape(quoted[1]), _SCOPES.get(quoted[2].upper(), _SYNONYM_TAGS[tag])))
        elif tag in ("is_a", "intersection_of"):
            # A definition's genus is a parent, whether or not an is_a repeats it.
            if (parent := ids_in(value)) and (tag == "is_a" or " " not in parent):
                parents.append(parent)
        elif tag == "id":
            if id:
                raise _FaultError(f"The term {id} has a second id. Is a [Term] line missing?", "")
            id = ids_in(value)
        elif tag == "name":
            name = name or plain(value)
        elif tag == "namespace":
            namespace = plain(value)
        elif tag == "is_obsolete":
            obsolete = ids_in(value).lower() == "true"
    if not id:
        raise _FaultError("This term has no id. Is the file cut short?", "")
    above = tuple(dict.fromkeys(parents) if len(parents) > 1 else parents)
    return _new(
        Concept,
        (id, name, tuple(synonyms), namespaces[namespace], above, obsolete, kind),
    )


def _blocks(stream: TextIO) -> Iterator[str]:
    """Runs of whole stanzas. Each starts with the end of the line before it."""
    pieces = ["\n"]
    while piece := stream.read(2**20):
        if (cut := piece.rfind("\n[Term]")) >= 0:
            yield "".join([*pieces, piece[:cut]])
            pieces, piece = [], piece[cut:]
        pieces.append(piece)
    yield "".join(pieces)


def read(file: Input) -> Release:
    with file.text() as stream:
        return parse(stream, file.name)


def parse(stream: TextIO, name: str) -> Release:
    header: dict[str, str] = {}
    concepts: list[Concept] = []
    blocks: list[bytes] = []
    namespaces, declared, stanza = _Namespaces(), Declarations({}, {}), ""
    for block in _blocks(stream):
        blocks.append(isal_zlib.compress(block.encode(errors="replace"), 1))
        above, *stanzas = split(block)
        for line in above.split("\n"):
            tag, _, value = line.partition(":")
            header.setdefault(tag.strip().lower(), plain(value))
            if tag == "idspace" and len(space := value.split()) > 1:
                declared.id_spaces[space[0]] = space[1]
        namespaces[""] = header.get("default-namespace", "")
        for number, stanza in enumerate(stanzas):
            try:
                if stanza.startswith("Term]") or is_of("term", stanza):
                    concepts.append(_concept(stanza, namespaces))
                elif is_of("typedef", stanza):
                    declared.declare(stanza)
            except _FaultError as fault:
                opened = list(STANZA.finditer(block))[number].end()
                at = max(opened, block.find(f"\n{fault.args[1]}", opened) + 1) if fault.args[1] else opened
                raise ConceptMatchError(
                    f"{name}, line {_line(blocks, block[:at])}: {fault.args[0]}"
                ) from None
    last = stanza.rpartition("\n")[2]
    if is_of("term", stanza) and last and (not concepts[-1].name or last.count('"') == 1):
        raise ConceptMatchError(
            f"{name}, line {_line(blocks, block)}: the file ends in the middle of a term."
        )
    version = header.get("data-version") or header.get("date", "")
    if any("_" in concept.id for concept in concepts):
        concepts = [
            c._replace(id=declared.usual(c.id), parents=tuple(map(declared.usual, c.parents)))
            for c in concepts
        ]
    notes = PackedNotes(blocks=[block_of(declared._asdict()), *blocks])
    return Release(concepts, header.get("ontology", ""), version, notes)


def _line(blocks: list[bytes], start_of_block: str) -> int:
    earlier = sum(isal_zlib.decompress(block).count(b"\n") for block in blocks[:-1])
    return earlier + start_of_block.count("\n")
