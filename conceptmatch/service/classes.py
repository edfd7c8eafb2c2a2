"""Ontologies and their classes as BioPortal shows them, at the addresses that its links have."""

from collections.abc import Callable, Sequence
from functools import partial
from math import ceil
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote, unquote, urlencode

from starlette.requests import Request
from starlette.responses import Response

from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.ontology.iris import OBO_IN_OWL
from conceptmatch.service.replies import Refusal, query_of, reply
from conceptmatch.service.vocabularies import Vocabularies, Vocabulary

_METADATA = "http://data.bioontology.org/metadata/"
_CLASS = "http://www.w3.org/2002/07/owl#Class"
USUAL = ("prefLabel", "synonym", "definition", "cui", "semanticType", "obsolete")
# BioPortal's `all` leaves out those that need other classes.
_ALL = (*USUAL, "notation", "properties")
_ATTRIBUTES = (*_ALL, "parents", "children", "hasChildren", "subClassOf")
_RELATIVES = ("children", "parents", "descendants", "ancestors")
_PAGE_SIZE, _LARGEST_PAGE = 50, 5000
# BioPortal has these terminologies from the UMLS, under IRIs of its own, which its clients expect.
_FROM_UMLS = {
    prefix: f"http://purl.bioontology.org/ontology/{folder}/"
    for prefix, folder in {"MESH": "MESH", "OMIM": "OMIM", "SNOMEDCT": "SNOMEDCT", "LOINC": "LNC"}.items()
}
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"

T = TypeVar("T")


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
        attributes = tuple(
            name for name in _ATTRIBUTES if name in include or ("all" in include and name in _ALL)
        )
        links, context = (
            self.flag(f"display_{part}", True) & self.flag(f"include_{part}", True)
            for part in ("links", "context")
        )
        return View(base, attributes or default or (), links, context)

    def only(self, usual: dict[str, str]) -> None:
        """Take parameters that we lack, if each has the value that BioPortal would take anyway."""
        for name, only in usual.items():
            if (value := self.pop(name, "").strip().lower()) not in ("", only):
                raise ConceptMatchError(f"This server does not support {name}={value[:40]}.")

    def ontologies(self, vocabularies: Vocabularies) -> Vocabularies:
        return vocabularies.chosen(
            name.rpartition("/ontologies/")[2] for name in listed(self.pop("ontologies", ""))
        )

    def pager(self, request: Request) -> "Pager":
        """Call it first, since the links to other pages repeat the parameters."""
        kept = {name: value for name, value in self.items() if name not in ("page", "apikey")}
        address = request.state.base + request.scope["raw_path"].decode("latin-1")
        size = min(self.number("pagesize") or _PAGE_SIZE, _LARGEST_PAGE)
        return Pager(address, kept, max(self.number("page"), 1), size)

    def finish(self) -> None:
        self.pop("apikey", None)
        if self:
            names = ", ".join(repr(name[:40]) for name in list(self)[:10])
            raise ConceptMatchError(f"This server does not support the parameter {names}.")


class Pager(NamedTuple):
    """Which page of a list a request wants."""

    address: str
    parameters: dict[str, str]
    number: int
    size: int

    def page(self, items: Sequence[T], show: Callable[[T], dict[str, Any]]) -> dict[str, Any]:
        count = ceil(len(items) / self.size)
        near = {"prevPage": self.number - 1, "nextPage": self.number + 1}
        turns = {name: to if 1 <= to <= count else None for name, to in near.items()}
        links = {
            name: to and f"{self.address}?{urlencode(self.parameters | {'page': to})}"
            for name, to in turns.items()
        }
        collection = list(map(show, items[(self.number - 1) * self.size : self.number * self.size]))
        counts = {"page": self.number, "pageCount": count, "totalCount": len(items)}
        return {**counts, **turns, "links": links, "collection": collection}


def _iri(vocabulary: Vocabulary, id: str) -> str:
    prefix, _, code = vocabulary.ontology.curie(id).partition(":")
    if prefix in _FROM_UMLS:
        return _FROM_UMLS[prefix] + code
    return vocabulary.ontology.details(id).iri if id in vocabulary.ontology else ""


def resolved(vocabulary: Vocabulary, asked: str) -> str | None:
    """The id of a class that is asked for by any id or IRI."""
    for prefix, start in _FROM_UMLS.items():
        asked = f"{prefix}:{asked.removeprefix(start)}" if asked.startswith(start) else asked
    return asked if asked in vocabulary.ontology else vocabulary.ontology.resolve(asked)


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
        iri = _iri(vocabulary, id)
        own = f"{home}/classes/{quote(iri or id, safe='')}"
        xrefs = details.xrefs if details else ()
        known: dict[str, Any] = {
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
        if not known.keys() >= set(self.attributes):
            known |= self._related(vocabulary, id, known)
        node = {key: known[key] for key in self.attributes} | {"@id": iri or own, "@type": _CLASS}
        links = {"self": own, "ontology": home} | {relative: f"{own}/{relative}" for relative in _RELATIVES}
        links["ui"] = f"{self.base}/#concept={quote(id, safe='')}"
        return self._dressed(node, links, dict.fromkeys(links, _CLASS) | {"ontology": f"{_METADATA}Ontology"})

    def _related(self, vocabulary: Vocabulary, id: str, known: dict[str, Any]) -> dict[str, Any]:
        """The attributes that tell of other classes."""
        plain = self._replace(attributes=tuple(name for name in self.attributes if name in known) or USUAL)
        parents = [plain.concept(vocabulary, other) for other in _relatives(vocabulary, id, "parents")]
        above = [parent["@id"] for parent in parents]
        properties = {
            f"{_RDFS}label": [known["prefLabel"]],
            f"{_RDFS}subClassOf": above,
            "http://www.w3.org/2004/02/skos/core#notation": [id],
            "http://www.w3.org/2004/02/skos/core#altLabel": known["synonym"],
            "http://www.w3.org/2004/02/skos/core#definition": known["definition"],
            f"{OBO_IN_OWL}hasDbXref": vocabulary.ontology.details(id).xrefs
            if id in vocabulary.ontology
            else (),
        }
        below = (
            _relatives(vocabulary, id, "children") if {"children", "hasChildren"} & {*self.attributes} else []
        )
        return {
            "parents": parents,
            "subClassOf": above,
            "properties": {name: values for name, values in properties.items() if values},
            "children": [
                plain.concept(vocabulary, other) for other in below if "children" in self.attributes
            ],
            "hasChildren": bool(below),
        }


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
    pager = given.pager(request)
    view = given.view(request.state.base, USUAL if parts[1:2] == ["classes"] else None)
    # There are no views or notes, and each ontology is whole.
    for name in "include_views", "also_include_views", "notes", "summaryOnly":
        given.flag(name)
    given.finish()
    if not parts:
        return reply([view.ontology(one) for one in vocabularies])
    try:
        [vocabulary] = vocabularies.chosen(parts[:1])
    except ConceptMatchError as error:
        raise Refusal(404, str(error)) from None
    ontology = vocabulary.ontology

    def page(ids: list[str]) -> dict[str, Any]:
        return pager.page(ids, partial(view.concept, vocabulary))

    match parts[1:]:
        case []:
            return reply(view.ontology(vocabulary))
        case ["latest_submission"]:
            return reply(view.submission(vocabulary))
        case ["metrics"] | ["latest_submission", "metrics"]:
            return reply({"classes": len(ontology)})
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
            id = resolved(vocabulary, asked)
            if id is None and not (lesson := next(learned, None)):
                raise Refusal(404, f"{asked[:200]!r} is no class of {vocabulary.acronym}.")
            if not kind:
                return reply(view.concept(vocabulary, id or asked, "" if id else lesson.text))  # type: ignore[union-attr]
            ids = _relatives(vocabulary, id or asked, kind)
            paged = kind in ("children", "descendants")
            return reply(page(ids) if paged else [view.concept(vocabulary, other) for other in ids])
    raise Refusal(404, f"An ontology has no {parts[1][:40]!r} here.")
