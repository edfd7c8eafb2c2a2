"""Ontologies and their classes as BioPortal shows them, at the addresses that its links have."""

from math import ceil
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlencode

from starlette.requests import Request
from starlette.responses import Response

from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.service.replies import Refusal, query_of, reply
from conceptmatch.service.vocabularies import Vocabularies, Vocabulary

_METADATA = "http://data.bioontology.org/metadata/"
_CLASS = "http://www.w3.org/2002/07/owl#Class"
_ATTRIBUTES = ("prefLabel", "synonym", "definition", "cui", "semanticType", "obsolete", "notation")
_RELATIVES = ("children", "parents", "descendants", "ancestors")
_PAGE_SIZE, _LARGEST_PAGE = 50, 5000


def listed(value: str) -> list[str]:
    return [one for part in value.split(",") if (one := part.strip())]


class Given(dict[str, str]):
    """Parameters, which are taken one by one. Any that is left over is refused."""

    def flag(self, name: str, default: bool = False) -> bool:
        if (value := self.pop(name, "").strip().lower()) not in ("", "true", "false"):
            raise ConceptMatchError(f"{name} must be true or false, not {value[:40]!r}.")
        return value == "true" if value else default

    def number(self, name: str, default: int = 0) -> int:
        value = self.pop(name, "").strip()
        if value and not (value.isdecimal() and len(value) < 10):
            raise ConceptMatchError(f"{name} must be a whole number from 0 up, not {value[:40]!r}.")
        return int(value) if value else default

    def view(self, base: str, default: tuple[str, ...] | None) -> "View":
        """Without a `default`, the reply has no classes, and all its attributes whatever is included."""
        if (format := self.pop("format", "")).lower() not in ("", "json"):
            raise ConceptMatchError(f"The format {format[:40]!r} is not supported. Replies are JSON.")
        include = listed(f"{self.pop('include', '')},{self.pop('display', '')}")
        for name in sorted({*include} - {*_ATTRIBUTES, "all"}) if default is not None else ():
            raise unknown("attribute to include", name[:40], (*_ATTRIBUTES, "all"))
        attributes = tuple(name for name in _ATTRIBUTES if name in include or "all" in include)
        links, context = (
            self.flag(f"display_{part}", True) & self.flag(f"include_{part}", True)
            for part in ("links", "context")
        )
        return View(base, attributes or default or (), links, context)

    def finish(self) -> None:
        self.pop("apikey", None)
        if self:
            names = ", ".join(repr(name[:40]) for name in list(self)[:10])
            raise ConceptMatchError(f"This server does not support the parameter {names}.")


class View(NamedTuple):
    """How a request wants things shown."""

    base: str
    attributes: tuple[str, ...]
    links: bool = True
    context: bool = True

    def address(self, vocabulary: Vocabulary) -> str:
        return f"{self.base}/ontologies/{quote(vocabulary.acronym, safe='')}"

    def _dressed(self, node: dict[str, Any], links: dict[str, str], kinds: dict[str, str]) -> dict[str, Any]:
        if self.links:
            node["links"] = links | ({"@context": kinds} if self.context else {})
        return node | ({"@context": {"@vocab": _METADATA}} if self.context else {})

    def ontology(self, vocabulary: Vocabulary) -> dict[str, Any]:
        own = self.address(vocabulary)
        node = {"acronym": vocabulary.acronym, "name": vocabulary.ontology.name or vocabulary.name}
        submission = f"{_METADATA}OntologySubmission"
        kinds = {
            "classes": _CLASS,
            "roots": _CLASS,
            "submissions": submission,
            "latest_submission": submission,
        }
        links = {name: f"{own}/{name}" for name in kinds}
        links["roots"] = f"{own}/classes/roots"
        return self._dressed(node | {"@id": own, "@type": f"{_METADATA}Ontology"}, links, kinds)

    def submission(self, vocabulary: Vocabulary) -> dict[str, Any]:
        return {
            "submissionId": 1,
            "version": vocabulary.ontology.version or None,
            "ontology": self.ontology(vocabulary),
            "@id": f"{self.address(vocabulary)}/latest_submission",
            "@type": f"{_METADATA}OntologySubmission",
        }

    def concept(self, vocabulary: Vocabulary, id: str, name: str = "") -> dict[str, Any]:
        """`name` is for a concept that was learned from gold, and that the ontology lacks."""
        ontology, home = vocabulary.ontology, self.address(vocabulary)
        details = ontology.details(id) if id in ontology else None
        iri = details.iri if details else ""
        own = f"{home}/classes/{quote(iri or id, safe='')}"
        xrefs = details.xrefs if details else ()
        known = {
            "prefLabel": details.name if details else name or id,
            "synonym": [synonym.text for synonym in ontology[id].synonyms] if details else [],
            "definition": [details.definition] if details and details.definition else [],
            "cui": [
                xref.partition(":")[2] for xref in (id, *xrefs) if xref.startswith(("UMLS:", "UMLS_CUI:"))
            ],
            "semanticType": [],
            "obsolete": bool(details) and ontology[id].obsolete,
            "notation": id,
        }
        node = {key: known[key] for key in self.attributes} | {"@id": iri or own, "@type": _CLASS}
        links = {"self": own, "ontology": home} | {relative: f"{own}/{relative}" for relative in _RELATIVES}
        links["ui"] = f"{self.base}/#concept={quote(id, safe='')}"
        return self._dressed(node, links, dict.fromkeys(links, _CLASS) | {"ontology": f"{_METADATA}Ontology"})


def _relatives(vocabulary: Vocabulary, id: str, kind: str) -> list[str]:
    ontology = vocabulary.ontology
    reached = ontology.ancestors(id) if kind in ("parents", "ancestors") else ontology.descendants(id)
    farthest = 1 if kind in ("parents", "children") else len(reached)
    return [other for other, distance in reached.items() if 0 < distance <= farthest and other in ontology]


def browse(vocabularies: Vocabularies, request: Request) -> Response:
    """Everything under /ontologies."""
    # An IRI is one part of the path, so the path is split before it is decoded.
    parts = [unquote(part) for part in request.scope["raw_path"].decode("latin-1").rstrip("/").split("/")[2:]]
    given = Given(query_of(request))
    view = given.view(request.state.base, _ATTRIBUTES[:-1] if parts[1:2] == ["classes"] else None)
    kept = {name: value for name, value in request.query_params.items() if name not in ("page", "apikey")}
    number, size = max(given.number("page"), 1), min(given.number("pagesize") or _PAGE_SIZE, _LARGEST_PAGE)
    given.flag("include_views")  # There are none.
    given.finish()
    if not parts:
        return reply([view.ontology(one) for one in vocabularies])
    try:
        [vocabulary] = vocabularies.chosen(parts[:1])
    except ConceptMatchError as error:
        raise Refusal(404, str(error)) from None
    ontology = vocabulary.ontology

    def page(ids: list[str]) -> dict[str, Any]:
        count = ceil(len(ids) / size)
        near = {"prevPage": number - 1, "nextPage": number + 1}
        turns = {name: to if 1 <= to <= count else None for name, to in near.items()}
        own = view.base + request.scope["raw_path"].decode("latin-1")
        links = {name: to and f"{own}?{urlencode(kept | {'page': to})}" for name, to in turns.items()}
        collection = [view.concept(vocabulary, id) for id in ids[(number - 1) * size : number * size]]
        counts = {"page": number, "pageCount": count, "totalCount": len(ids)}
        return {**counts, **turns, "links": links, "collection": collection}

    match parts[1:]:
        case []:
            return reply(view.ontology(vocabulary))
        case ["latest_submission"]:
            return reply(view.submission(vocabulary))
        case ["submissions"]:
            return reply([view.submission(vocabulary)])
        case ["classes"]:
            return reply(page(list(ontology)))
        case ["classes", "roots"]:
            live = (concept for concept in ontology.concepts if not concept.obsolete)
            roots = [c.id for c in live if not any(parent in ontology for parent in c.parents)]
            return reply([view.concept(vocabulary, id) for id in roots])
        case ["classes", *rest]:
            kind = rest.pop() if len(rest) > 1 and rest[-1] in _RELATIVES else ""
            asked = "/".join(rest)
            if asked.startswith(home := f"{view.address(vocabulary)}/classes/"):
                asked = unquote(asked.removeprefix(home))
            learned = (lesson for lesson in getattr(vocabulary.system, "learned", ()) if lesson.id == asked)
            id = asked if asked in ontology else ontology.resolve(asked)
            if id is None and not (lesson := next(learned, None)):
                raise Refusal(404, f"{asked[:200]!r} is no class of {vocabulary.acronym}.")
            if not kind:
                return reply(view.concept(vocabulary, id or asked, "" if id else lesson.text))  # type: ignore[union-attr]
            ids = _relatives(vocabulary, id or asked, kind)
            paged = kind in ("children", "descendants")
            return reply(page(ids) if paged else [view.concept(vocabulary, other) for other in ids])
    raise Refusal(404, f"An ontology has no {parts[1][:40]!r} here.")
