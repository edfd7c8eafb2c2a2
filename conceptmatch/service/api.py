"""Our own routes, which give what the library gives."""

from collections.abc import Sequence
from functools import partial
from operator import itemgetter
from typing import Any

import orjson
from fastapi import APIRouter
from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import Response

from conceptmatch.annotations import Annotation
from conceptmatch.errors import ConceptMatchError
from conceptmatch.service import models
from conceptmatch.service.engine import Engine, Found, Lookup
from conceptmatch.service.replies import Refusal, reply
from conceptmatch.service.vocabularies import Vocabularies

_IN_ORDER = itemgetter("start", "end", "id")


def to_json(a: Annotation, source: str) -> dict[str, Any]:
    return {
        "start": a.start,
        "end": a.end,
        "id": a.id,
        "name": a.name,
        "text": a.text,
        "spans": a.spans,
        "synonym": a.synonym,
        "scope": a.scope,
        "rule": a.rule,
        "score": a.score,
        "assertion": a.assertion and a.assertion._asdict(),
        "source": source,
    }


def described(errors: Sequence[Any]) -> str:
    """Pydantic's complaints, without the input that it would quote."""
    if errors[0]["type"] == "json_invalid":
        return f"The body is not JSON in UTF-8: {errors[0]['ctx']['error']}."
    places = (".".join(str(part)[:40] for part in e["loc"] if part != "body") or "The body" for e in errors)
    return " ".join(f"{place}: {error['msg']}." for place, error in zip(places, errors[:5], strict=False))


def _one_or_many(body: models.Annotate | models.Ground) -> None:
    if (body.text is None) == (body.texts is None):
        raise ConceptMatchError("Give either text or texts.")


def _render(vocabularies: Vocabularies, results: Found) -> bytes:
    every = [to_json(a, one.name) for one, found in zip(vocabularies, results, strict=True) for a in found]
    return orjson.dumps({"annotations": sorted(every, key=_IN_ORDER) if len(results) > 1 else every})


async def annotate(engine: Engine, request: Request) -> Response:
    try:
        body = models.Annotate.model_validate_json(request.scope["state"]["body"])
    except ValidationError as error:
        raise ConceptMatchError(described(error.errors())) from None
    _one_or_many(body)
    chosen = engine.vocabularies.chosen(body.vocabularies)
    asserts = any(one.asserts for one in chosen) if body.assertions is None else body.assertions
    lookup, render = Lookup(chosen, body.find_all_matches, asserts), partial(_render, chosen)
    if body.text is not None:
        return reply(await engine.annotate(lookup, body.text, render))
    parts = await engine.aside(lambda: list(map(render, engine.look_up(lookup, body.texts or []))))
    return reply(b'{"results":[%s]}' % b",".join(parts))


def routes(engine: Engine) -> APIRouter:
    router, vocabularies = APIRouter(prefix="/api"), engine.vocabularies

    @router.post("/annotate", response_model=models.Annotations | models.AnnotatedMany, name="annotate")
    async def described_annotate(body: models.Annotate, request: Request) -> Response:
        """Find the concepts in one text or many."""
        return await annotate(engine, request)

    @router.post("/ground", response_model=models.Grounded | models.GroundedMany)
    async def ground(body: models.Ground) -> Response:
        """Rank the concepts that one string, or each of many, may name."""
        _one_or_many(body)
        texts, chosen = body.texts or [body.text or ""], vocabularies.chosen(body.vocabularies)

        def work() -> Response:
            merged: list[list[dict[str, Any]]] = [[] for _ in texts]
            for one in chosen:
                grounder = one.grounder._obeying(engine.store.current())
                for own, some in zip(
                    merged, grounder.ground_many(texts, body.top, body.context), strict=True
                ):
                    own += (candidate._asdict() | {"source": one.name} for candidate in some)
            results = [{"candidates": sorted(own, key=lambda c: -c["score"])[: body.top]} for own in merged]
            return reply(results[0] if body.texts is None else {"results": results[: len(body.texts)]})

        return await engine.aside(work)

    @router.post("/explain", response_model=models.Explanation)
    async def explain(body: models.Explain) -> Response:
        """Say why a short text matches what it does and, given `id`, why that concept does or does not."""
        chosen, id = vocabularies.chosen(body.vocabularies), None
        if body.id:
            owner, id = chosen.owner(body.id)
            chosen = Vocabularies([owner])

        return await engine.aside(
            lambda: reply({"explanations": {one.name: one.explain(body.text, id) for one in chosen}})
        )

    @router.get("/concepts/{id:path}", response_model=models.Concept)
    async def concept(id: str, vocabulary: str = "") -> Response:
        """Look up a concept by its id, an alternative id or its IRI."""
        chosen = vocabularies.chosen(filter(None, [vocabulary]))
        try:
            owner, id = chosen.owner(id)
        except ConceptMatchError as error:
            raise Refusal(404, str(error)) from None
        ontology = owner.ontology
        ancestors = [
            {"id": above, "name": ontology[above].name if above in ontology else "", "distance": distance}
            for above, distance in ontology.ancestors(id).items()
            if distance
        ]
        synonyms = [synonym._asdict() for synonym in ontology[id].synonyms]
        rest = {"synonyms": synonyms, "ancestors": ancestors, "obsolete": ontology[id].obsolete}
        return reply(ontology.details(id)._asdict() | rest | {"source": owner.name})

    return router
