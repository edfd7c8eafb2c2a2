"""OBO 1.0 to 1.4, streamed. The tags that lookup needs are read at once, and the notes when asked for."""

import re
from collections.abc import Iterator
from typing import TextIO

from isal import isal_zlib

from conceptmatch.errors import ConceptMatchError
from conceptmatch.ontology import iris
from conceptmatch.ontology.concept import Concept, Notes, Release, Synonym
from conceptmatch.ontology.readers import ranks
from conceptmatch.ontology.readers.inputs import Input
from conceptmatch.settings import SYNONYM_SCOPES

_SYNONYM_TAGS = {"synonym": "related"} | {f"{scope}_synonym": scope for scope in SYNONYM_SCOPES}
_SCOPES = {scope.upper(): scope for scope in SYNONYM_SCOPES}
_STANZA = re.compile(r"\n[ \t]*\[(?=[^\n:]*\])")
# Most terms start alike, and most lines have one of a few plain forms or do not matter to lookup. Any other
# line is the last group.
_USUAL_START = re.compile(
    r"Term\]\nid: ([^\s!{\\]+)\nname: (?! )([^\n!{\\]+)(?<!\s)(?:\nnamespace: (\w+))?(?=\n)"
).match
_LINES = re.compile(
    r'\n(?:synonym: "([^"\\\n]+)" (EXACT|RELATED|NARROW|BROAD)\b|is_a: ([^\s!{\\]+)(?= !|\n)'
    r"|property_value: (?:\S*has_rank|TAXRANK:1000000) (\S+)"
    r"|(?!(?:xref|def|relationship|property_value|subset|alt_id|comment|creat\w+):)(.+))"
).findall
_NOTE_LINES = re.compile(
    r"\n[ \t]*(id|name|def|xref\w*|alt_id|replaced_by|subset|relationship|intersection_of)[ \t]*:[ \t]*(.*)",
    re.I,
).findall
_CONTINUED = re.compile(r"\\(?<!\\\\)\n(?![a-z_]+: |\[\w+\]|\n|\Z)")
_QUOTED = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"\s*(\w*)')
_COMMENT = re.compile(r"(?:^|\s)!")
_MODIFIERS = re.compile(r'\s\{\s*[\w:./#-]+\s*=(?:[^{}"]|"(?:[^"\\]|\\.)*")*\}$')
_BEFORE_REMARKS = re.compile(r'[^!{"\\]*(?:\\.[^!{"\\]*)*')
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}
_new = tuple.__new__


class _FaultError(Exception):
    """What is wrong with a stanza, and the line at fault if there is one."""


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPED.get(match[1], match[1]), text) if "\\" in text else text


def _plain(value: str) -> str:
    """An unquoted value without its comment, trailing modifiers and escapes."""
    value = value.strip()
    if "!" in value:
        value = _COMMENT.split(value, maxsplit=1)[0].rstrip()
    if value.endswith("}"):
        value = _MODIFIERS.sub("", value).rstrip()
    return unescape(value)


def _ids(value: str) -> str:
    """A value that holds only ids. It is empty if it holds under a condition alone."""
    ids = _BEFORE_REMARKS.match(value)[0]  # type: ignore[index]
    return "" if "gci_" in value[len(ids) :].partition("}")[0] else unescape(ids.strip())


def _concept(stanza: str, namespaces: dict[str, str]) -> Concept:
    """`namespaces` holds one copy of each, and the default under ""."""
    start = _USUAL_START(stanza)
    id, name, namespace = start.groups("") if start else ("", "", "")
    synonyms, parents, obsolete, kind = [], [], False, ""
    for text, scope, parent, rank, line in _LINES(stanza, start.end() if start else 0):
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
            if not (quoted := _QUOTED.match(value.strip())):
                raise _FaultError(f"A synonym needs its text in straight double quotes:{value[:60]}", line)
            synonyms.append(Synonym(unescape(quoted[1]), _SCOPES.get(quoted[2].upper(), _SYNONYM_TAGS[tag])))
        elif tag in ("is_a", "intersection_of"):
            # A definition's genus is a parent, whether or not an is_a repeats it.
            if (parent := _ids(value)) and (tag == "is_a" or " " not in parent):
                parents.append(parent)
        elif tag == "id":
            if id:
                raise _FaultError(f"The term {id} has a second id. Is a [Term] line missing?", "")
            id = _ids(value)
        elif tag == "name":
            name = name or _plain(value)
        elif tag == "namespace":
            namespace = _plain(value)
        elif tag == "is_obsolete":
            obsolete = _ids(value).lower() == "true"
    if not id:
        raise _FaultError("This term has no id. Is the file cut short?", "")
    above = tuple(dict.fromkeys(parents) if len(parents) > 1 else parents)
    return _new(
        Concept,
        (id, name, tuple(synonyms), namespaces.setdefault(namespace, namespace), above, obsolete, kind),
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


def _stanzas(block: str) -> list[str]:
    """What stands above the first stanza, and then each without its opening bracket."""
    return _STANZA.split(_CONTINUED.sub("", block))


def _is(kind: str, stanza: str) -> bool:
    return stanza[: len(kind) + 1].lower() == f"{kind}]"


class _Notes:
    """The file, compressed, until somebody asks for its notes."""

    def __init__(self) -> None:
        self.blocks: list[bytes] = []
        self.relations: dict[str, str] = {}
        self.id_spaces: dict[str, str] = {}

    def __iter__(self) -> Iterator[tuple[str, Notes]]:
        for block in self.blocks:
            for stanza in _stanzas(isal_zlib.decompress(block).decode())[1:]:
                if _is("term", stanza):
                    yield self._of(stanza)

    def declare(self, typedef: str) -> None:
        tags = {tag.lower(): value for tag, value in _NOTE_LINES(typedef)}
        id = _ids(tags.get("id", ""))
        self.relations[id] = iris.relation_name(id, _plain(tags.get("name", "")))

    def _of(self, stanza: str) -> tuple[str, Notes]:
        id, definition, links = "", "", []
        lists: dict[str, list[str]] = {"xref": [], "alt_id": [], "replaced_by": [], "subset": []}
        for tag, value in _NOTE_LINES(stanza):
            tag = tag.lower()
            if tag == "def":
                definition = unescape(quoted[1]) if (quoted := _QUOTED.match(value)) else _plain(value)
            elif tag == "name" or not (ids := _ids(value)):
                continue
            elif tag == "id":
                id = ids
            elif tag not in ("relationship", "intersection_of"):
                lists.get(tag, lists["xref"]).append(ids)
            elif len(pair := ids.split()) == 2:
                if pair[0] not in self.relations:
                    self.relations[pair[0]] = iris.relation_name(pair[0])
                links.append((self.relations[pair[0]], pair[1]))
        prefix, _, local = id.partition(":")
        iri = self.id_spaces[prefix] + local if prefix in self.id_spaces else iris.to_iri(id, foundry=True)
        xrefs, alt_ids, replaced_by, subsets = map(tuple, lists.values())
        return id, Notes(definition, xrefs, iri, alt_ids, replaced_by, tuple(dict.fromkeys(links)), subsets)


def read(file: Input) -> Release:
    with file.text() as stream:
        return parse(stream, file.name)


def parse(stream: TextIO, name: str) -> Release:
    header: dict[str, str] = {}
    concepts: list[Concept] = []
    namespaces, notes, stanza = {"": ""}, _Notes(), ""
    for block in _blocks(stream):
        notes.blocks.append(isal_zlib.compress(block.encode(errors="replace"), 1))
        above, *stanzas = _stanzas(block)
        for line in above.split("\n"):
            tag, _, value = line.partition(":")
            header.setdefault(tag.strip().lower(), _plain(value))
            if tag == "idspace" and len(space := value.split()) > 1:
                notes.id_spaces[space[0]] = space[1]
        namespaces[""] = header.get("default-namespace", "")
        for number, stanza in enumerate(stanzas):
            try:
                if stanza.startswith("Term]") or _is("term", stanza):
                    concepts.append(_concept(stanza, namespaces))
                elif _is("typedef", stanza):
                    notes.declare(stanza)
            except _FaultError as fault:
                opened = list(_STANZA.finditer(block))[number].end()
                at = max(opened, block.find(f"\n{fault.args[1]}", opened) + 1) if fault.args[1] else opened
                raise ConceptMatchError(f"{name}, line {_line(notes, block[:at])}: {fault.args[0]}") from None
    last = stanza.rpartition("\n")[2]
    if _is("term", stanza) and last and (not concepts[-1].name or last.count('"') == 1):
        raise ConceptMatchError(f"{name}, line {_line(notes, block)}: the file ends in the middle of a term.")
    version = header.get("data-version") or header.get("date", "")
    return Release(concepts, header.get("ontology", ""), version, notes)


def _line(notes: _Notes, start_of_block: str) -> int:
    earlier = sum(isal_zlib.decompress(block).count(b"\n") for block in notes.blocks[:-1])
    return earlier + start_of_block.count("\n")
