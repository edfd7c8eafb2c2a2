"""The syntax of OBO's stanzas, and the notes in them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from conceptmatch.ontology import iris
from conceptmatch.ontology.concept import Notes

STANZA = re.compile(r"\n[ \t]*\[(?=[^\n:]*\])")
_NOTE_LINES = re.compile(
    r"\n[ \t]*(id|name|def|xref\w*|alt_id|replaced_by|subset|relationship|intersection_of)[ \t]*:[ \t]*(.*)",
    re.I,
).findall
_CONTINUED = re.compile(r"\\(?<!\\\\)\n(?![a-z_]+: |\[\w+\]|\n|\Z)")
QUOTED = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"\s*(\w*)')
_COMMENT = re.compile(r"(?:^|\s)!")
_MODIFIERS = re.compile(r'\s\{\s*[\w:./#-]+\s*=(?:[^{}"]|"(?:[^"\\]|\\.)*")*\}$')
_BEFORE_REMARKS = re.compile(r'[^!{"\\]*(?:\\.[^!{"\\]*)*')
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}
_OF_IDS = re.compile("alt_id|replaced_by", re.IGNORECASE).search
# EFO writes its own ids as efo:EFO_0000001.
_DOUBLED = re.compile(r"(\w+):([A-Za-z]+)_([0-9]+)").fullmatch


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPED.get(match[1], match[1]), text) if "\\" in text else text


def plain(value: str) -> str:
    """An unquoted value without its comment, trailing modifiers and escapes."""
    value = value.strip()
    if "!" in value:
        value = _COMMENT.split(value, maxsplit=1)[0].rstrip()
    if value.endswith("}"):
        value = _MODIFIERS.sub("", value).rstrip()
    return unescape(value)


def ids_in(value: str) -> str:
    """A value that holds only ids. It is empty if it holds under a condition alone."""
    ids = _BEFORE_REMARKS.match(value)[0]  # type: ignore[index]
    return "" if "gci_" in value[len(ids) :].partition("}")[0] else unescape(ids.strip())


def split(block: str) -> list[str]:
    """What stands above the first stanza, and then each without its opening bracket."""
    return STANZA.split(_CONTINUED.sub("", block))


def is_of(kind: str, stanza: str) -> bool:
    return stanza[: len(kind) + 1].lower() == f"{kind}]"


class Declarations(NamedTuple):
    """What a file declares for all of its terms."""

    relations: dict[str, str]
    """Their names, by id."""
    id_spaces: dict[str, str]
    """What their IRIs start with, by prefix."""

    def declare(self, typedef: str) -> None:
        tags = {tag.lower(): value for tag, value in _NOTE_LINES(typedef)}
        id = ids_in(tags.get("id", ""))
        self.relations[id] = iris.relation_name(id, plain(tags.get("name", "")))

    def usual(self, id: str) -> str:
        """The id that OWL would give, for one that is written as an IRI or a part of one."""
        if "_" not in id:
            return id
        if doubled := _DOUBLED(id):
            is_space = doubled[1] in self.id_spaces or doubled[1].lower() in (doubled[2].lower(), "obo")
            return f"{doubled[2]}:{doubled[3]}" if is_space else id
        return short if iris.to_iri(short := iris.to_id(id), foundry=True) == id else id

    def notes(self, block: str, only_of_ids: bool) -> Iterator[tuple[str, Notes]]:
        wanted = _OF_IDS if only_of_ids and not self.id_spaces else bool
        stanzas = filter(wanted, split(block)[1:]) if wanted(block) else ()
        return (self._notes(stanza) for stanza in stanzas if is_of("term", stanza))

    def _notes(self, stanza: str) -> tuple[str, Notes]:
        id, definition, links = "", "", []
        lists: dict[str, list[str]] = {"xref": [], "alt_id": [], "replaced_by": [], "subset": []}
        for tag, value in _NOTE_LINES(stanza):
            tag = tag.lower()
            if tag == "def":
                definition = unescape(quoted[1]) if (quoted := QUOTED.match(value)) else plain(value)
            elif tag == "name" or not (ids := ids_in(value)):
                continue
            elif tag == "id":
                id = ids
            elif tag not in ("relationship", "intersection_of"):
                lists.get(tag, lists["xref"]).append(self.usual(ids) if tag == "replaced_by" else ids)
            elif len(pair := ids.split()) == 2:
                if pair[0] not in self.relations:
                    self.relations[pair[0]] = iris.relation_name(pair[0])
                links.append((self.relations[pair[0]], self.usual(pair[1])))
        prefix, _, local = id.partition(":")
        id = self.usual(id)
        iri = self.id_spaces[prefix] + local if prefix in self.id_spaces else iris.to_iri(id, foundry=True)
        xrefs, alt_ids, replaced_by, subsets = map(tuple, lists.values())
        return id, Notes(definition, xrefs, iri, alt_ids, replaced_by, tuple(dict.fromkeys(links)), subsets)
