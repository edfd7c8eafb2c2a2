"""The routes that the page needs: reading a file, reviewing it, deciding and saving."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from conceptmatch.annotations import Annotations
from conceptmatch.curation.corrections import Corrections
from conceptmatch.curation.sheets import write_sheet
from conceptmatch.documents import Document, Text, covered_text
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.places import Places
from conceptmatch.io.temporary import scratch_folder
from conceptmatch.service import models, transfers
from conceptmatch.service.api import IN_ORDER, to_json
from conceptmatch.service.engine import Engine, Lookup
from conceptmatch.service.guard import REQUEST
from conceptmatch.service.replies import Refusal, reply

_CONTEXT = 60


def _text(document: models.Document) -> str:
    for edges in document.blocks, document.marks:
        if edges != sorted(edges) or any(edge > len(document.text) for edge in edges[-1:]):
            raise ConceptMatchError("blocks and marks must be offsets of the text, in rising order.")
    return Text(document.text, document.blocks, document.marks)


def _cells(engine: Engine, decision: models.Decision) -> dict[str, str]:
    text, edges = decision.document.text, [edge for span in decision.spans for edge in span]
    if edges != sorted(set(edges)) or edges[-1] > len(text):
        raise ConceptMatchError(f"spans must rise, and lie in the text of {len(text):,} characters.")
    if not all(text[start:end].strip() for start, end in decision.spans):
        raise ConceptMatchError("A span holds only white space.")
    if len(words := " ".join(covered_text(text, decision.spans).split())) > 1000:
        raise ConceptMatchError("A mention has at most 1,000 characters.")
    id, name, new_id = decision.id, "", decision.new_id and engine.vocabularies.owner(decision.new_id)[1]
    # What was learned from gold may have an id that no ontology knows, and can still be rejected.
    if decision.verdict in ("accept", "add") or any(id in one.ontology for one in engine.vocabularies):
        owner, id = engine.vocabularies.owner(id)
        name = owner.ontology[id].name
    around = text[max(edges[0] - _CONTEXT, 0) : edges[-1] + _CONTEXT]
    return {
        "verdict": decision.verdict,
        "scope": decision.scope,
        "text": words,
        "id": id,
        "name": name,
        "new_id": new_id,
        "document": " ".join(decision.document.id.split()),
        "start": str(edges[0]),
        "end": str(edges[-1]),
        "sentence": " ".join(around.split()),
        "place": Places(text).of(decision.spans),
    }


def routes(engine: Engine, example: str) -> APIRouter:
    router, vocabularies, store = APIRouter(prefix="/api"), engine.vocabularies, engine.store

    @router.get("/about")
    async def about() -> Response:
        """The vocabularies, the name of the file of corrections, and the limit on a request."""
        listed = [
            {"name": one.name, "version": one.ontology.version, "concepts": len(one.ontology)}
            for one in vocabularies
        ]
        kept = store.path.name if store.lasting else None
        return reply(
            {"vocabularies": listed, "corrections": kept, "limit": REQUEST.value, "example": example}
        )

    @router.post("/read")
    async def read(request: Request, name: str = "text.txt") -> Response:
        """The documents of the file that is the body. Its name tells its format, and names its text."""
        return await engine.aside(lambda: reply(transfers.read(request.state.body, name[:200])))

    @router.post("/review")
    async def review(body: models.Review) -> Response:
        """A text's annotations, rejected ones included, each with `verdict` and `everywhere`."""
        text, chosen = _text(body.document), vocabularies.chosen(body.vocabularies)

        def work() -> Response:
            every: list[dict[str, Any]] = []
            current = store.current()
            for one in chosen:
                [found] = one.annotate([text], None, body.find_all_matches)
                judged = (current.get(one.name) or Corrections(())).judge(text, found)
                decided = {(a.spans, a.id): decision for a, decision in judged}
                for a in one.detector.mark([Annotations.of(text, [a for a, _ in judged])])[0]:
                    decision = decided[a.spans, a.id]
                    verdict = decision and ("accept" if decision.keep else "reject")
                    everywhere = bool(decision and decision.everywhere)
                    every.append(to_json(a, one.name) | {"verdict": verdict, "everywhere": everywhere})
            return reply({"annotations": sorted(every, key=IN_ORDER)})

        return await engine.aside(work)

    @router.post("/export")
    async def export(body: models.Export) -> Response:
        """The corrected annotations of some documents, as a file."""
        lookup = Lookup(vocabularies.chosen(body.vocabularies), body.find_all_matches, True)
        documents = [Document(document.id, _text(document)) for document in body.documents]

        def work() -> Response:
            results = []
            found = engine.look_up(lookup, [document.text for document in documents])
            for document, each in zip(documents, found, strict=True):
                pairs = zip(lookup.vocabularies, each, strict=True)
                every = [replace(a, source=one.name) for one, own in pairs for a in own]
                results.append((document, Annotations.of(document.text, every)))
            return transfers.written(results, body.format)

        return await engine.aside(work)

    @router.get("/corrections")
    async def corrections() -> Response:
        """Every decision, as a CSV file for --corrections."""

        def work() -> Response:
            with scratch_folder() as folder:
                write_sheet(path := Path(folder, "corrections.csv"), store.sheet())
                return transfers.attachment(path)

        return await engine.aside(work)

    @router.post("/corrections")
    async def decide(body: models.Decision) -> Response:
        """Keep a decision. The reply's `decided` names it."""
        return reply({"decided": await engine.aside(lambda: store.add(_cells(engine, body)))})

    @router.delete("/corrections/{decided}")
    async def undo(decided: str) -> Response:
        """Take a decision back."""
        if not await engine.aside(lambda: store.remove(decided)):
            raise Refusal(404, "There is no such decision. It may have been taken back already.")
        return reply({"removed": decided})

    return router
