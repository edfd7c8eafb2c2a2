"""The routes by which the page reads files, shows their mentions and saves them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from conceptmatch.annotations import Annotation, Annotations
from conceptmatch.curation.corrections import Corrections, Judged
from conceptmatch.curation.pairs import Pair, Pairs
from conceptmatch.curation.passages import sentence_at
from conceptmatch.documents import Document, Span
from conceptmatch.errors import ConceptMatchError
from conceptmatch.service import models, transfers
from conceptmatch.service.api import to_json
from conceptmatch.service.engine import Engine, Lookup
from conceptmatch.service.guard import REQUEST
from conceptmatch.service.replies import reply
from conceptmatch.service.vocabularies import Vocabulary

_VERDICTS = {None: None, True: "accept", False: "reject"}
# A definition has at most a bracket and some space between its long form and its short one.
_BRACKET = 3


def _verdict(one: Judged) -> str | None:
    return _VERDICTS[one.decision and one.decision.keep]


def _overview(texts: Sequence[list[Judged]], corrections: Corrections) -> dict[str, Any]:
    pairs, places = Pairs(), defaultdict[Pair, list[Any]](list)
    for number, judged in enumerate(texts):
        for one in judged:
            places[pairs.count(one.annotation, number)].append((number, one.annotation.spans, _verdict(one)))
    rows = []
    for pair in pairs.ranked():
        verdicts = corrections.verdicts(pair.text)
        row = {key: getattr(pair, key) for key in ("id", "name", "source", "text", "rule")}
        rows.append(
            row | {"verdict": _VERDICTS[verdicts.get(pair.id, verdicts.get(""))], "mentions": places[pair]}
        )
    progress = [(len(judged), sum(one.decision is None for one in judged)) for judged in texts]
    return {"pairs": rows, "progress": progress}


def _excerpts(text: str, a: Annotation, found: Sequence[Annotation]) -> Iterator[tuple[Span, str]]:
    """The parts of a text that may be why a mention was found, smallest first, each with what it is."""
    same = [b for b in found if b.id == a.id]
    if "abbreviations" in a.rule:
        for short in (b for b in same if b.text.removesuffix("s") == a.text.removesuffix("s")):
            for b in same:
                if 0 < max(short.start - b.end, b.start - short.end) <= _BRACKET:
                    start, end = min(short.start, b.start), max(short.end, b.end)
                    yield (start, end + (text[end : end + 1] in ")]")), "The text defines it"
    yield (a.start, a.end), ""
    yield sentence_at(text, a.start, a.end), ""
    if first := next((b for b in same if b.text == a.text and b.start < a.start), None):
        yield sentence_at(text, first.start, first.end), "It is matched as in an earlier sentence"


def _details(vocabulary: Vocabulary, text: str, body: models.Details) -> str:
    """`explain` of as much of the text as it takes to find the mention."""
    [found] = map(list, vocabulary.annotate([text], body.find_all_matches))
    if (a := next((a for a in found if (a.id, list(a.spans)) == (body.id, body.spans)), None)) is None:
        raise ConceptMatchError("Lookup does not find that mention.")
    for span, role in _excerpts(text, a, found):
        excerpt = text[slice(*span)]
        if any(b.id == a.id for b in vocabulary.annotate([excerpt])[0]):
            return f"{role}: “{' '.join(excerpt.split())}”\n\n" * bool(role) + vocabulary.explain(
                excerpt, a.id
            )
    return "These words do not match on their own. They match here because of what the rest of the text says."


def routes(engine: Engine, example: str) -> APIRouter:
    router, vocabularies, store = APIRouter(prefix="/api"), engine.vocabularies, engine.store

    def lookup(body: models.Review | models.Corpus, assertions: bool) -> Lookup:
        return Lookup(vocabularies.chosen(body.vocabularies), body.find_all_matches, assertions)

    @router.get("/about")
    async def about() -> Response:
        """The vocabularies, the file of corrections, and the limit on a request."""
        listed = [
            {"name": one.name, "version": one.ontology.version, "concepts": len(one.ontology)}
            for one in vocabularies
        ]
        kept = str(store.path.absolute())
        return reply(
            {"vocabularies": listed, "corrections": kept, "limit": REQUEST.value, "example": example}
        )

    @router.post("/read")
    async def read(
        request: Request, name: str = "text.txt", text_column: str = "", id_column: str = ""
    ) -> Response:
        """The documents of the file that is the body. Its name tells its format, and names its text."""
        return await engine.aside(
            lambda: transfers.read(request.state.body, name[:200], text_column, id_column)
        )

    @router.post("/review")
    async def review(body: models.Review) -> Response:
        """A text's annotations, rejected ones included, each with `verdict` and `everywhere`."""

        def work() -> Response:
            annotations = [
                to_json(one.annotation, one.annotation.source)
                | {"verdict": _verdict(one), "everywhere": bool(one.decision and one.decision.everywhere)}
                for one in engine.judged(lookup(body, True), [body.document.marked()])[0]
            ]
            return reply({"annotations": annotations})

        return await engine.aside(work)

    @router.post("/overview")
    async def overview(body: models.Corpus) -> Response:
        """The `pairs` of words and concept, in an audit's order, and each text's mentions: all and open."""

        def work() -> Response:
            judged = engine.judged(lookup(body, False), [document.marked() for document in body.documents])
            return reply(_overview(judged, store.current() or Corrections(())))

        return await engine.aside(work)

    @router.post("/details")
    async def details(body: models.Details) -> Response:
        """Why one mention of a text was found."""
        [vocabulary, *_] = vocabularies.chosen(body.vocabularies)
        return await engine.aside(
            lambda: reply({"details": _details(vocabulary, body.document.marked(), body)})
        )

    @router.post("/export")
    async def export(body: models.Export) -> Response:
        """The corrected annotations of some documents, as a file."""

        def work() -> Response:
            documents = [Document(document.id, document.marked()) for document in body.documents]
            if len({document.id for document in documents}) < len(documents):
                raise ConceptMatchError("Two documents have the same id. Give each its own.")
            judged = engine.judged(lookup(body, True), [document.text for document in documents])
            results = [
                (document, Annotations.of(document.text, [one.annotation for one in own if one.stands]))
                for document, own in zip(documents, judged, strict=True)
            ]
            return transfers.written(results, body.format)

        return await engine.aside(work)

    return router
