"""The XML dictionaries of Apache UIMA ConceptMapper."""

from collections.abc import Iterable, Iterator

from lxml import etree

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io import markup
from conceptmatch.ontology.concept import Concept, Release, Synonym
from conceptmatch.ontology.readers.inputs import Input


def read(file: Input) -> Release:
    concepts: dict[str, Concept] = {}
    for token in markup.elements(file.stream, file.name, "token"):
        canonical = token.get("canonical", "")
        if not (id := token.get("id") or canonical):
            raise ConceptMatchError(
                f"{file.name}, line {token.sourceline}: a token needs an id or a canonical."
            )
        bases = [variant.get("base", "") for variant in token.iter("{*}variant")]
        if not all(bases):
            raise ConceptMatchError(f"{file.name}, line {token.sourceline}: each variant needs a base.")
        earlier = concepts.get(id, Concept(id, canonical or id))
        synonyms = tuple(dict.fromkeys(earlier.synonyms + tuple(Synonym(base, "exact") for base in bases)))
        concepts[id] = earlier._replace(synonyms=synonyms)
    return Release([_named(concept) for concept in concepts.values()])


def _named(concept: Concept) -> Concept:
    """Only variants are matched, and a concept's name is, so a canonical that is no variant is no name."""
    texts = [synonym.text for synonym in concept.synonyms]
    name = concept.name if concept.name in texts else next(iter(texts), "")
    return concept._replace(name=name, synonyms=tuple(s for s in concept.synonyms if s.text != name))


def render(entries: Iterable[tuple[Concept, str]]) -> Iterator[bytes]:
    """A token per concept, with a variant for each of its strings."""
    tokens: dict[tuple[str, str], dict[str, None]] = {}
    for concept, text in entries:
        tokens.setdefault((concept.id, concept.name), {})[text] = None
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n<synonym>\n'
    for (id, name), texts in tokens.items():
        token = etree.Element("token", id=markup.allowed(id), canonical=markup.allowed(name))
        for text in texts:
            etree.SubElement(token, "variant", base=markup.allowed(text))
        yield etree.tostring(token, encoding="unicode", pretty_print=True).encode()
    yield b"</synonym>\n"
