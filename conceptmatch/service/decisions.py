"""The routes by which the page keeps a curator's decisions, and takes them back."""

from collections.abc import Iterator, Sequence

from fastapi import APIRouter
from starlette.responses import Response

from conceptmatch.curation.corrections import Corrections, Spans
from conceptmatch.curation.editing import Decided
from conceptmatch.curation.passages import Edit, sentence_of
from conceptmatch.curation.places import Places
from conceptmatch.curation.sheets import Correction
from conceptmatch.curation.wordings import overlapping
from conceptmatch.documents import Span, covered_text
from conceptmatch.errors import ConceptMatchError
from conceptmatch.service import models, transfers
from conceptmatch.service.engine import Engine, Lookup
from conceptmatch.service.replies import Refusal, reply

_LONGEST_MENTION = 1000


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _mention(document: models.Document, places: Places, spans: Sequence[Span]) -> Decided:
    """The cells that say which mention is meant."""
    text, edges = places.text, [edge for span in spans for edge in span]
    if edges != sorted(set(edges)) or edges[-1] > len(text):
        raise ConceptMatchError(f"spans must rise, and lie in the text of {len(text):,} characters.")
    if not all(text[start:end].strip() for start, end in spans):
        raise ConceptMatchError("A span holds only white space.")
    if len(words := _one_line(covered_text(text, spans))) > _LONGEST_MENTION:
        raise ConceptMatchError(f"A mention has at most {_LONGEST_MENTION:,} characters.")
    return {
        "text": words,
        "document": _one_line(document.id),
        "start": str(edges[0]),
        "end": str(edges[-1]),
        "sentence": sentence_of(text, edges[0], edges[-1]),
        "place": places.of(spans),
    }


def _row(engine: Engine, decision: models.Decision) -> Decided:
    document, spans, new_text = decision.document, decision.spans, _one_line(decision.new_text)
    if document and spans:
        mention = _mention(document, Places(document.marked()), spans)
        if new_text and not overlapping(new_text, document.text, spans[0][0], spans[-1][1]):
            raise ConceptMatchError(
                f"The text does not have “{new_text}” there. The words must overlap the mention."
            )
    elif decision.text and decision.scope != "here":
        mention = {"text": _one_line(decision.text)}
    else:
        raise ConceptMatchError("Give a document and spans or, for every text, the words as text.")
    names = (one.ontology[decision.id].name for one in engine.vocabularies if decision.id in one.ontology)
    return {
        "verdict": decision.verdict,
        "scope": decision.scope,
        "id": decision.id,
        "name": next(names, ""),
        "new_id": decision.new_id,
        "new_text": new_text,
        "new_status": " ".join(decision.new_status),
        **mention,
    }


def _standing(corrections: Corrections, text: str) -> list[tuple[Spans, Correction]]:
    """The decisions on single mentions of a text, but for those that a rule made there overturned."""
    rows: list[tuple[Spans, Correction]] = []
    for spans, one in corrections.located(text):
        if one.everywhere:
            rows = [
                row for row in rows if (row[0], row[1].id) != (spans, one.id) or (one.keep and row[1].keep)
            ]
        else:
            rows.append((spans, one))
    return rows


def _carried(corrections: Corrections, old: str, new: models.Document) -> Iterator[Decided | None]:
    """Each decision on the old text as a row for the new one, or None where its words were changed."""
    places = Places(new.marked())
    if places.digest == Places(old).digest or not (rows := _standing(corrections, old)):
        return
    edit = Edit(old, new.text)
    for spans, one in rows:
        moved = tuple(filter(None, map(edit.moved, spans)))
        if len(moved) < len(spans) or (
            one.new_text and not overlapping(one.new_text, new.text, moved[0][0], moved[-1][1])
        ):
            yield None
            continue
        yield {
            "verdict": "change" if one.changes else "accept" if one.keep else "reject",
            "scope": "here",
            "id": one.id,
            "name": "" if one.new_id else one.name,
            "new_id": one.new_id,
            "new_text": one.new_text,
            "new_status": one.status,
            "decided": one.decided,  # So that undoing it takes back both rows.
            **_mention(new, places, moved),
        }


def routes(engine: Engine) -> APIRouter:
    router, store = APIRouter(prefix="/api/corrections"), engine.store

    @router.get("")
    async def corrections() -> Response:
        """Every decision, as a file for --corrections."""
        if not store.path.exists() or not store.path.stat().st_size:
            raise Refusal(404, "No decision has been made yet.")
        return await engine.aside(lambda: transfers.attachment(store.path, "corrections"))

    @router.post("")
    async def decide(body: models.Decision) -> Response:
        """Keep a decision. The reply's `decided` names it."""
        return reply({"decided": await engine.aside(lambda: store.add([_row(engine, body)]))})

    @router.post("/rest")
    async def accept_the_rest(body: models.Review) -> Response:
        """Accept every mention of a text that has no verdict yet, as one decision."""
        lookup = Lookup(engine.vocabularies.chosen(body.vocabularies), body.find_all_matches)

        def work() -> Response:
            places = Places(body.document.marked())
            rows = [
                {
                    "verdict": "accept",
                    "scope": "here",
                    "id": a.id,
                    "name": a.name,
                    **_mention(body.document, places, a.spans),
                }
                for a, decision, _ in engine.judged(lookup, [places.text])[0]
                if decision is None
            ]
            return reply({"decided": store.add(rows), "accepted": len(rows)})

        return await engine.aside(work)

    @router.post("/carry")
    async def carry(body: models.Edited) -> Response:
        """Let the decisions on a text's unchanged mentions hold in its edited form too."""

        def work() -> Response:
            rows = list(_carried(store.current() or Corrections(()), body.old, body.document))
            if kept := list(filter(None, rows)):
                store.add(kept)
            return reply({"kept": len(kept), "dropped": len(rows) - len(kept)})

        return await engine.aside(work)

    @router.delete("/{decided}")
    async def undo(decided: str) -> Response:
        """Take a decision back."""
        if not await engine.aside(lambda: store.remove(decided)):
            raise Refusal(404, "There is no such decision. It may have been taken back already.")
        return reply({"removed": decided})

    return router
