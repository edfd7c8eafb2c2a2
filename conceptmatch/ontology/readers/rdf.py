"""From the statements of OWL or SKOS, in whatever syntax, to concepts."""

import re
from collections import Counter
from collections.abc import Iterator

from conceptmatch.ontology import iris, languages
from conceptmatch.ontology.concept import Concept, Notes, Release, Synonym
from conceptmatch.ontology.readers import ranks
from conceptmatch.ontology.readers.inputs import Input, warn

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_OBO = "http://purl.obolibrary.org/obo/"
_NCIT, _ORDO = iris.NCIT, "http://www.orpha.net/ORDO/Orphanet_"
_EFO = "http://www.ebi.ac.uk/efo/"

# What each property that matters says of its subject.
MEANINGS = {iris.OBO_IN_OWL + name: scope for name, scope in iris.SCOPES.items()} | {
    property: meaning
    for meaning, properties in {
        "label": [f"{RDFS}label"],
        "preferred": [f"{_SKOS}prefLabel", f"{_NCIT}P108"],
        "exact": [
            *(f"{_SKOS}altLabel", f"{_SKOS}hiddenLabel", f"{_OBO}IAO_0000118", f"{_OBO}OBI_9991118"),
            *(f"{_EFO}alternative_term", f"{_NCIT}P90", "http://purl.org/sig/ont/fma/synonym"),
        ],
        "related": [f"{iris.OBO_IN_OWL}hasSynonym"],
        "preferred node": [f"{_SKOS_XL}prefLabel"],
        "exact node": [f"{_SKOS_XL}altLabel", f"{_SKOS_XL}hiddenLabel"],
        "form": [f"{_SKOS_XL}literalForm"],
        "value": [f"{RDF}value"],
        "status": [f"{_NCIT}P310", f"{_OBO}NCIT_P310"],
        "cui": [f"{_NCIT}P207", f"{_OBO}NCIT_P207"],
        "definition": [f"{_OBO}IAO_0000115", f"{_SKOS}definition", f"{_EFO}definition", f"{_NCIT}P97"],
        "xref": [f"{iris.OBO_IN_OWL}hasDbXref", f"{_SKOS}exactMatch", f"{_SKOS}closeMatch"],
        "alt id": [f"{iris.OBO_IN_OWL}hasAlternativeId", f"{_SKOS}notation"],
        "replaced by": [f"{_OBO}IAO_0100001", "http://purl.org/dc/terms/isReplacedBy"],
        "namespace": [f"{iris.OBO_IN_OWL}hasOBONamespace"],
        "rank": [f"{_OBO}ncbitaxon#has_rank", f"{_OBO}TAXRANK_1000000"],
        "subset": [f"{iris.OBO_IN_OWL}inSubset"],
        "shorthand": [f"{iris.OBO_IN_OWL}shorthand"],
        "parent": [f"{RDFS}subClassOf", f"{_SKOS}broader"],
        "child": [f"{_SKOS}narrower"],
        "scheme": [f"{_SKOS}inScheme", f"{_SKOS}topConceptOf"],
        "equivalent": [f"{OWL}equivalentClass"],
        "all of": [f"{OWL}intersectionOf"],
        "property": [f"{OWL}onProperty"],
        "some": [f"{OWL}someValuesFrom"],
        "first": [f"{RDF}first"],
        "rest": [f"{RDF}rest"],
        "type": [f"{RDF}type"],
        "deprecated": [f"{OWL}deprecated"],
        "version": [f"{OWL}versionIRI"],
        "version info": [f"{OWL}versionInfo"],
    }.items()
    for property in properties
}
_CONCEPTS = {f"{OWL}Class", f"{RDFS}Class", f"{OWL}DeprecatedClass", f"{_SKOS}Concept"}
_HOLDERS = {f"{_SKOS}{kind}" for kind in ("ConceptScheme", "Collection", "OrderedCollection")}
# What lies at or below one of these is retired: ORDO's inactive entities, and the NCI Thesaurus's.
_RETIRED = (*(f"{_ORDO}C0{number}" for number in range(41, 54)), f"{_NCIT}C28428", f"{_OBO}NCIT_C28428")
_MOVED_TO = f"{_ORDO}C056"
_NAMES = ("label", "preferred")
_SCOPES = frozenset(iris.SCOPES.values())
BLANK = "_:"
_IS_NODE = re.compile(rf"{BLANK}.*|[a-z]+:(//|[a-z]+:)\S+").fullmatch

# A meaning, its value, and the value's language tag.
Fact = tuple[str, str, str]


class Graph:
    """The statements that matter, by subject. A node without an IRI has a name that starts with `BLANK`."""

    def __init__(self) -> None:
        self.facts: dict[str, list[Fact]] = {}
        self.unread: dict[str, str] = {}
        """For each subject, a property that has text and no known meaning."""
        self._tags = {"": ""}

    def add(self, subject: str, meaning: str, value: str, language: str = "") -> None:
        if language not in self._tags:
            self._tags[language] = languages.code(language)
        if meaning == "child":
            subject, meaning, value = value, "parent", subject
        if value := value.strip():
            self.facts.setdefault(subject, []).append((meaning, value, self._tags[language]))

    def values(self, subject: str, *meanings: str) -> list[str]:
        facts = self.facts.get(subject, ())
        return list(dict.fromkeys(value for one in meanings for meaning, value, _ in facts if meaning == one))

    def release(self, file: Input) -> Release:
        strings = {
            iri: found for iri in self.facts if self._is_concept(iri) and (found := self._strings(iri))
        }
        tags = Counter(tag for found in strings.values() for meaning, _, tag in found if meaning in _NAMES)
        for tag in {tag for found in strings.values() for _, _, tag in found} - tags.keys() - {""}:
            tags[tag] = 1  # A language that only synonyms have can be chosen too.
        read = languages.choose(file.options.language, tags, file.name)
        ids, retired = iris.shortened(strings), self._retired()
        concepts, notes = [], []
        for iri, found in strings.items():
            parents, links = self._above(iri, ids)
            concept = self._concept(iri, ids[iri], [fact for fact in found if fact[2] in read], parents)
            concepts.append(concept._replace(obsolete=True) if iri in retired else concept)
            notes.append((ids[iri], self._notes(iri, ids, read, links)))
        nameless = sum(not (concept.name or concept.synonyms or concept.obsolete) for concept in concepts)
        languages.report_nameless(nameless, max(read), file.name)
        self._report_unlabelled([iri for iri in self.facts if iri not in strings], file.name)
        named = {concept.id for concept in concepts}
        # A class that was merged into another keeps no label, but its id must still resolve.
        notes += [
            (successor, Notes(alt_ids=(iris.to_id(iri),)))
            for iri in self.facts
            if iri not in strings and len(onward := self.values(iri, "replaced by")) == 1
            if (successor := ids.get(onward[0]) or iris.to_id(onward[0])) in named
        ]
        return Release(concepts, *self._title(), notes, heeded=("language",) * bool(tags.keys() - read))

    def _retired(self) -> set[str]:
        children: dict[str, list[str]] = {}
        for iri, facts in self.facts.items():
            for meaning, parent, _ in facts:
                if meaning == "parent":
                    children.setdefault(parent, []).append(iri)
        queue = list(_RETIRED)
        for iri in queue:
            queue += children.pop(iri, ())
        return set(queue)

    def _is_deprecated(self, iri: str) -> bool:
        return (
            not {"true", "1"}.isdisjoint(map(str.lower, self.values(iri, "deprecated")))
            or not {"Retired_Concept", "Obsolete_Concept"}.isdisjoint(self.values(iri, "status"))
            or f"{iris.OBO_IN_OWL}ObsoleteClass" in self.values(iri, "parent")
            or f"{OWL}DeprecatedClass" in self.values(iri, "type")
        )

    def _report_unlabelled(self, subjects: list[str], name: str) -> None:
        """A class that is only declared is another ontology's, and no loss."""
        described = (iri for iri in subjects if iri in self.unread or self.values(iri, "parent"))
        if lost := [iri for iri in described if self._is_concept(iri) and not self._is_deprecated(iri)]:
            properties = Counter(self.unread[iri] for iri in lost if iri in self.unread)
            remedy = "Give each an rdfs:label."
            if properties:
                remedy = f"If {properties.most_common(1)[0][0]} holds their names, copy it to rdfs:label."
            warn(
                f"{name}: {len(lost):,} class(es) have no label and are left out, such as {lost[0]}. {remedy}"
            )

    def _title(self) -> tuple[str, str]:
        for iri in self.facts:
            if f"{OWL}Ontology" in self.values(iri, "type") and not iri.startswith(BLANK):
                version = [*self.values(iri, "version", "version info"), ""][0]
                return iris.ontology_name(iri), iris.ontology_version(version)
        return "", ""

    def _is_concept(self, iri: str) -> bool:
        if iri.startswith((BLANK, *iris.BUILT_IN)):
            return False
        types = self.values(iri, "type")
        if _CONCEPTS.intersection(types):
            return True
        # Thesauri often leave the type unsaid, or use one of their own.
        placed = not types or self.values(iri, "scheme", "parent")
        return bool(placed and self.values(iri, "preferred", "preferred node")) and _HOLDERS.isdisjoint(types)

    def _strings(self, iri: str) -> list[Fact]:
        found = []
        for fact in self.facts[iri]:
            if fact[0] in _NAMES or fact[0] in _SCOPES:
                found.append(fact)
            elif fact[0].endswith(" node"):
                forms = self.facts.get(fact[1], ())
                found += [(fact[0].removesuffix(" node"), *form) for kind, *form in forms if kind == "form"]  # type: ignore[misc]
        return found

    def _above(self, iri: str, ids: dict[str, str]) -> tuple[list[str], list[tuple[str, str]]]:
        """The named parents and the other links, whether stated or part of a definition."""
        nodes = self.values(iri, "parent") + [
            n for n in self.values(iri, "equivalent") if n.startswith(BLANK)
        ]
        parents, links, seen = [], [], set(nodes)
        for node in nodes:
            if not node.startswith(BLANK):
                if not node.startswith((*iris.BUILT_IN, RDF)):
                    parents.append(ids.get(node) or iris.to_id(node))
                continue
            parts = [part for part in self.values(node, "all of", "first", "rest") if part not in seen]
            seen.update(parts)
            nodes += parts
            for property, target in zip(
                self.values(node, "property"), self.values(node, "some"), strict=False
            ):
                if not target.startswith(BLANK):
                    label = [*self.values(property, "shorthand", "label"), ""][0]
                    links.append((iris.relation_name(property, label), ids.get(target) or iris.to_id(target)))
        return parents, links

    def _concept(self, iri: str, id: str, strings: list[Fact], parents: list[str]) -> Concept:
        # A label in the chosen language goes before one with no tag, unless that language is English.
        labels = [fact for wanted in _NAMES for fact in strings if fact[0] == wanted]
        labels.sort(key=lambda fact: fact[2] in ("", "en"))
        name, *others = dict.fromkeys(text for _, text, _ in labels) or [""]
        synonyms = [Synonym(other, "exact") for other in others]
        synonyms += [Synonym(text, meaning) for meaning, text, _ in strings if meaning in _SCOPES]
        return Concept(
            id,
            name,
            tuple(dict.fromkeys(synonyms)),
            [*self.values(iri, "namespace"), ""][0],
            tuple(dict.fromkeys(parents)),
            self._is_deprecated(iri),
            ranks.name_of([*self.values(iri, "rank"), ""][0]),
        )

    def _definitions(self, iri: str) -> Iterator[Fact]:
        """A thesaurus may give a node that holds the text."""
        for fact in self.facts[iri]:
            if fact[0] == "definition" and _IS_NODE(fact[1]):
                yield from (inner for inner in self.facts.get(fact[1], ()) if inner[0] in ("value", "label"))
            elif fact[0] == "definition":
                yield fact

    def _notes(self, iri: str, ids: dict[str, str], read: set[str], links: list[tuple[str, str]]) -> Notes:
        def named(meaning: str) -> Iterator[str]:
            values = (value for value in self.values(iri, meaning) if not value.startswith(BLANK))
            return (ids.get(value) or iris.to_id(value) for value in values)

        definitions = list(self._definitions(iri))
        moves = (node for node in self.values(iri, "parent") if _MOVED_TO in self.values(node, "property"))
        moved = (
            ids.get(target) or iris.to_id(target) for node in moves for target in self.values(node, "some")
        )
        return Notes(
            min(definitions, key=lambda fact: fact[2] not in read)[1] if definitions else "",
            (*named("xref"), *(f"UMLS:{cui}" for cui in self.values(iri, "cui"))),
            iri if "://" in iri else "",
            tuple(named("alt id")),
            (*named("replaced by"), *moved),
            tuple(dict.fromkeys(links)),
            tuple(re.split("[/#]", subset)[-1] for subset in self.values(iri, "subset")),
        )
