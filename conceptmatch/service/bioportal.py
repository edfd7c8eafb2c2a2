"""BioPortal's /annotator. See docs/bioportal.md."""

import re
from collections.abc import Iterable
from functools import lru_cache, partial
from typing import NamedTuple

import orjson
from starlette.requests import Request
from starlette.responses import Response

from conceptmatch.annotations import Annotation
from conceptmatch.errors import ConceptMatchError
from conceptmatch.service.classes import USUAL, Given, View, listed
from conceptmatch.service.engine import Engine, Found, Lookup
from conceptmatch.service.replies import parameters_of, reply
from conceptmatch.service.vocabularies import Vocabularies, Vocabulary

PARAMETERS = (
    "text", "ontologies", "longest_only", "whole_word_only", "exclude_synonyms", "exclude_numbers",
    "minimum_match_length", "stop_words", "expand_class_hierarchy", "class_hierarchy_max_level", "include",
    "display_links", "display_context",
)  # fmt: skip
_DEFAULT_LEVELS = 3
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)*").fullmatch
_ONLY = {
    "expand_mappings": "false",
    "expand_semantic_types_hierarchy": "false",
    "semantic_types": "",
    "recognizer": "mgrep",
}

Match = tuple[int, int, Vocabulary, str, str, bool]
"""Start, end, vocabulary, id, name, and whether the text has that name as opposed to a synonym."""


class Query(NamedTuple):
    """All that a request says but its text."""

    lookup: Lookup
    view: View
    longest_only: bool
    whole_word_only: bool
    exclude_synonyms: bool
    exclude_numbers: bool
    minimum_match_length: int
    stop_words: frozenset[str]
    levels: int


def _query(vocabularies: Vocabularies, base: str, parameters: tuple[tuple[str, str], ...]) -> Query:
    given = Given(parameters)
    given.only(_ONLY)
    given.flag("require_exact_match")  # ontoportal-client sends this parameter of /search to /annotator too.
    levels = max(given.number("class_hierarchy_max_level"), given.number("max_level"))
    expand = given.flag("expand_class_hierarchy")
    query = Query(
        Lookup(given.ontologies(vocabularies), nested=True),
        given.view(base, ()),
        given.flag("longest_only"),
        given.flag("whole_word_only", True),
        given.flag("exclude_synonyms"),
        given.flag("exclude_numbers"),
        given.number("minimum_match_length"),
        frozenset(map(str.upper, listed(given.pop("stop_words", "")))),
        levels or _DEFAULT_LEVELS * expand,
    )
    given.finish()
    return query


_usual_query = lru_cache(64)(_query)


def _matches(vocabulary: Vocabulary, found: Iterable[Annotation]) -> list[Match]:
    """The protocol has no way to tell of a match with a gap, so those are left out."""
    return [
        (a.start, a.end, vocabulary, a.id, a.name, a.scope == "name" and "abbreviations" not in a.rule)
        for a in found
        if len(a.spans) == 1
    ]


def _filtered(matches: list[Match], text: str, query: Query) -> list[Match]:
    if query.exclude_synonyms:
        matches = [match for match in matches if match[5]]
    if query.minimum_match_length:
        matches = [match for match in matches if match[1] - match[0] >= query.minimum_match_length]
    if query.exclude_numbers:
        matches = [match for match in matches if not _NUMBER(text[match[0] : match[1]])]
    if query.stop_words:
        matches = [match for match in matches if text[match[0] : match[1]].upper() not in query.stop_words]
    if not query.longest_only:
        return matches
    longest, last = [], (0, 0)
    for match in sorted(matches, key=lambda match: (match[0], -match[1])):
        if match[1] > last[1] or match[:2] == last:
            longest.append(match)
            last = match[:2]
    return longest


@lru_cache(2**13)
def _class(view: View, vocabulary: Vocabulary, id: str, name: str = "") -> bytes:
    return b'{"annotatedClass":' + orjson.dumps(view.concept(vocabulary, id, name))


def _hierarchy(query: Query, vocabulary: Vocabulary, id: str) -> bytes:
    return b",".join(
        b'%s,"distance":%d}' % (_class(query.view, vocabulary, above), distance)
        for above, distance in vocabulary.ontology.ancestors(id).items()
        if 0 < distance <= query.levels and above in vocabulary.ontology
    )


def _render(engine: Engine, query: Query, text: str, results: Found) -> bytes:
    matches: list[Match] = []
    for vocabulary, found in zip(query.lookup.vocabularies, results, strict=True):
        own = _matches(vocabulary, found)
        if not query.whole_word_only:
            parts = vocabulary.inside_words(text, engine.store.current())
            unique = {match[:4]: match for match in _matches(vocabulary, parts) + own}
            own = sorted(unique.values(), key=lambda match: match[:2])
        matches += own
    classes: dict[tuple[Vocabulary, str, str], list[dict[str, object]]] = {}
    for start, end, vocabulary, id, name, preferred in _filtered(matches, text, query):
        classes.setdefault((vocabulary, id, name), []).append(
            {
                "from": start + 1,
                "to": end,
                "matchType": "PREF" if preferred else "SYN",
                "text": text[start:end].upper(),
            }
        )
    return b"[%s]" % b",".join(
        b'%s,"hierarchy":[%s],"annotations":%s,"mappings":[]}'
        % (_class(query.view, *key), _hierarchy(query, *key[:2]) if query.levels else b"", orjson.dumps(own))
        for key, own in classes.items()
    )


async def annotator(engine: Engine, request: Request) -> Response:
    parameters = await parameters_of(request)
    if not (text := parameters.pop("text", "")) or text.isspace():
        raise ConceptMatchError("The parameter text is missing or empty. Give text=<text to be annotated>.")
    given = tuple(parameters.items())
    small = sum(map(len, parameters.values())) < 2**12
    query = (_usual_query if small else _query)(engine.vocabularies, request.scope["state"]["base"], given)
    slow = (
        bool(query.levels)
        or not set(query.view.attributes) <= {*USUAL, "notation"}
        or not query.whole_word_only
    )
    return reply(await engine.annotate(query.lookup, text, partial(_render, engine, query, text), slow))
