"""BioPortal's /search, answered by the grounder. See docs/bioportal.md."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from conceptmatch.errors import ConceptMatchError
from conceptmatch.grounding.grounder import Candidate
from conceptmatch.grounding.ranking import SAME_WORDS
from conceptmatch.service.classes import USUAL, Given, resolved
from conceptmatch.service.engine import Engine
from conceptmatch.service.replies import parameters_of, reply
from conceptmatch.service.vocabularies import Vocabulary

PARAMETERS = ("q", "ontologies", "require_exact_match", "require_definitions", "include", "page", "pagesize")
_MOST_CLASSES = 100
_ONLY = dict.fromkeys(("suggest", "also_search_obsolete", "also_search_properties"), "false")

Found = tuple[Vocabulary, Candidate, str]
"""A class, and the attribute that matched."""


def _found(engine: Engine, vocabulary: Vocabulary, text: str) -> list[Found]:
    if ":" in text and (id := resolved(vocabulary, text)):
        return [(vocabulary, Candidate(id, vocabulary.ontology[id].name, text, 1.0), "id")]
    candidates = vocabulary.grounder._obeying(engine.store.current()).ground(text, _MOST_CLASSES)
    return [(vocabulary, one, "prefLabel" if one.synonym == one.name else "synonym") for one in candidates]


def _is_defined(vocabulary: Vocabulary, id: str) -> bool:
    return id in vocabulary.ontology and bool(vocabulary.ontology.details(id).definition)


async def search(engine: Engine, request: Request) -> Response:
    given = Given(await parameters_of(request))
    pager, view = given.pager(request), given.view(request.state.base, USUAL)
    if not (text := given.pop("q", "").strip()):
        raise ConceptMatchError("The parameter q is missing or empty. Give q=<words to search for>.")
    chosen, defined = given.ontologies(engine.vocabularies), given.flag("require_definitions")
    least = SAME_WORDS * (given.flag("require_exact_match") | given.flag("exact_match"))
    given.flag("also_search_views")  # There are none.
    given.only(_ONLY)
    given.finish()

    def show(found: Found) -> dict[str, Any]:
        vocabulary, candidate, kind = found
        return view.concept(vocabulary, candidate.id, candidate.name) | {"matchType": kind}

    def work() -> Response:
        found = [
            (vocabulary, one, kind)
            for each in chosen
            for vocabulary, one, kind in _found(engine, each, text)
            if one.score >= least and (not defined or _is_defined(vocabulary, one.id))
        ]
        return reply(pager.page(sorted(found, key=lambda one: -one[1].score), show))

    return await engine.aside(work)
