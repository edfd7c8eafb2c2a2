"""OBO 1.0 to 1.4, streamed. Only the tags that lookup needs are read; the rest are ignored."""

import re
from collections.abc import Iterable

from conceptmatch.errors import ConceptMatchError
from conceptmatch.ontology.concept import Concept, Release, Synonym
from conceptmatch.settings import SYNONYM_SCOPES

_SYNONYM_TAGS = {"synonym": "related"} | {f"{scope}_synonym": scope for scope in SYNONYM_SCOPES}
_SCOPES = {scope: scope for scope in SYNONYM_SCOPES}
_TERM_TAGS = frozenset({"id", "name", "namespace", "is_a", "intersection_of", "is_obsolete", *_SYNONYM_TAGS})
_QUOTED = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"\s*(\w*)')
_COMMENT = re.compile(r"(?:^|\s)!")
_MODIFIERS = re.compile(r'\s\{\s*[\w:./#-]+\s*=(?:[^{}"]|"(?:[^"\\]|\\.)*")*\}$')
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPED.get(match[1], match[1]), text) if "\\" in text else text


def _plain(value: str) -> str:
    """An unquoted value without its comment, trailing modifiers and escapes."""
    if "!" in value:
        value = _COMMENT.split(value, maxsplit=1)[0].rstrip()
    if value.endswith("}"):
        value = _MODIFIERS.sub("", value).rstrip()
    return unescape(value)


def parse_synonym(tag: str, value: str) -> Synonym:
    if not (quoted := _QUOTED.match(value)):
        raise ConceptMatchError(f"A synonym needs its text in straight double quotes: {value[:60]}")
    return Synonym(unescape(quoted[1]), _SCOPES.get(quoted[2].lower(), _SYNONYM_TAGS[tag]))


def concept_from_tags(tags: Iterable[tuple[str, str]], namespace: str) -> Concept:
    """The concept of one stanza, given its tags with their raw values."""
    id, name, obsolete = "", "", False
    synonyms, parents = [], []
    for tag, value in tags:
        if tag in _SYNONYM_TAGS:
            synonyms.append(parse_synonym(tag, value))
        elif tag == "is_a":
            parents.append(_plain(value))
        elif tag == "intersection_of" and " " not in (genus := _plain(value)):
            parents.append(genus)  # A definition's genus is a parent, whether or not an is_a repeats it.
        elif tag == "id":
            if id:
                raise ConceptMatchError(f"The term {id} has a second id. Is a [Term] line missing?")
            id = _plain(value)
        elif tag == "name":
            name = name or _plain(value)
        elif tag == "namespace":
            namespace = _plain(value)
        elif tag == "is_obsolete":
            obsolete = _plain(value).lower() == "true"
    if not id:
        raise ConceptMatchError("This term has no id. Is the file cut short?")
    return Concept(id, name, tuple(synonyms), namespace, tuple(dict.fromkeys(parents)), obsolete)


def read(stream: Iterable[str], path: str) -> Release:
    header: dict[str, str] = {}
    concepts: list[Concept] = []
    tags: list[tuple[str, str]] = []
    stanza, opened, number, line = "", 0, 0, ""

    def close() -> None:
        if stanza == "[term]":
            try:
                concepts.append(concept_from_tags(tags, header.get("default-namespace", "")))
            except ConceptMatchError as error:
                bad = (n for n, (t, v) in zip(numbers, tags, strict=True) if _unreadable(t, v))
                raise ConceptMatchError(f"{path}, line {next(bad, opened)}: {error}") from None
        tags.clear()
        numbers.clear()

    numbers: list[int] = []
    for number, line in enumerate(stream, 1):
        tag, colon, value = line.partition(":")
        if tag not in _TERM_TAGS:
            tag = tag.strip().lower()
        if tag in _TERM_TAGS and colon and stanza:
            tags.append((tag, value.strip()))
            numbers.append(number)
        elif not tag or tag[0] == "!":
            continue
        elif tag[0] == "[" and "]" in tag:
            close()
            stanza, opened = tag[: tag.index("]") + 1], number
        elif not stanza:
            header.setdefault(tag, _plain(value.strip()))
        elif not colon:
            raise ConceptMatchError(
                f"{path}, line {number}: expected 'tag: value' but found {line.strip()[:60]!r}. "
                "Is the file cut short?"
            )
    close()
    if stanza == "[term]" and not line.endswith("\n") and (not concepts[-1].name or line.count('"') == 1):
        raise ConceptMatchError(f"{path}, line {number}: the file ends in the middle of a term.")
    return Release(concepts, header.get("ontology", ""), header.get("data-version") or header.get("date", ""))


def _unreadable(tag: str, value: str) -> bool:
    return tag in _SYNONYM_TAGS and not _QUOTED.match(value)
