"""The strings that an ontology puts into a dictionary."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from conceptmatch.entries.selection import select
from conceptmatch.errors import ConceptMatchError
from conceptmatch.kernels.strings import Array, Strings
from conceptmatch.labels import Labels
from conceptmatch.ontology import Concept, Ontology
from conceptmatch.runtime.bulk import building
from conceptmatch.settings import SYNONYM_SCOPES, AnnotatorSettings
from conceptmatch.settings.parameters import Settings

SCOPES = ("name", *SYNONYM_SCOPES, "learned")
# The rules of an entry that counts only where the document names its concept in another way too.
UNSURE_RULES = ("acronym_support", "ambiguous")


class Entry(NamedTuple):
    """A string to look for."""

    text: str
    concept: Concept
    scope: str
    synonym: str
    """The ontology's own string, which a rule may have changed into `text`."""
    rule: str = ""
    before: str = ""
    """A word that must stand just before a match, if any."""
    after: str = ""
    own: AnnotatorSettings | None = None
    """Its vocabulary's settings, if it is joined with one that has others."""


class Exclusions:
    """The `exclude` parameter: a string in lower case excludes every casing of itself."""

    def __init__(self, strings: Iterable[str]) -> None:
        self.strings = frozenset(" ".join(string.replace("_", " ").split()) for string in strings)
        self._starts = {string[:3].casefold() for string in self.strings}

    def __contains__(self, text: str) -> bool:
        # The first letters settle it for nearly all of a large vocabulary.
        if (start := text[:3]).isalpha() and start.casefold() not in self._starts:
            return False
        text = " ".join(text.replace("_", " ").split())
        return text in self.strings or text.lower() in self.strings


def concept_entries(concept: Concept, scopes: Sequence[str]) -> Iterator[Entry]:
    """The name, then the synonyms, each followed by its copy with spaces for underscores, none twice."""
    seen = set()
    for text, scope in ((concept.name, "name"), *concept.synonyms):
        if scope == "name" or scope in scopes:
            for copy in (text, text.replace("_", " ")) if "_" in text else (text,):
                if copy not in seen:
                    seen.add(copy)
                    yield tuple.__new__(Entry, (copy, concept, scope, text, "", "", "", None))


def plain_entries(
    ontology: Ontology,
    settings: Settings,
    scopes: Sequence[str],
    min_length: int,
    obsolete: bool = False,
    concepts: Iterable[Concept] | None = None,
) -> list[Entry]:
    """The own strings of `concepts`, or else of those that `settings` select, in file order."""
    exclusions, shortest = Exclusions(settings.exclude), max(min_length, 1)
    with building():
        filed = ontology.with_filed_terms if "exact" in scopes else ()
        return [
            entry
            for concept in (select(ontology, settings) if concepts is None else concepts)
            if obsolete or not concept.obsolete
            for entry in concept_entries(concept, SYNONYM_SCOPES if concept.id in filed else scopes)
            if len(entry.text) >= shortest and not (exclusions.strings and entry.text in exclusions)
        ]


def empty_dictionary(
    ontology: Ontology, filters: str = "min_length, common_words and stop_words"
) -> ConceptMatchError:
    return ConceptMatchError(
        f"The dictionary is empty: no concept of {ontology.name or 'the ontology'} gives an entry. Check "
        f"namespace, id_prefix, root, exclude and exclude_ids; {filters}; "
        "and that the concepts have names and are not obsolete."
    )


def _numbered(values: list[str], known: Iterable[str]) -> tuple[Strings, Array]:
    """The strings of `known`, and each value's place among them."""
    numbers = dict(zip(known, count(), strict=False))
    return Strings.of(list(numbers)), np.fromiter(map(numbers.__getitem__, values), np.int32, len(values))


def labels_of(entries: Sequence[Entry]) -> Labels:
    def column(name: str) -> list[str]:
        return list(map(attrgetter(name), entries))

    with building():
        concepts, own, made = column("concept.id"), column("synonym"), column("rule")
        names = dict(zip(concepts, column("concept.name"), strict=True))
        order = sorted(names)
        columns = [
            _numbered(concepts, order),
            _numbered(own, dict.fromkeys(own)),
            _numbered(column("scope"), SCOPES),
            _numbered(made, sorted(set(made))),
        ]
        ids, synonyms, scopes, rules = (strings for strings, _ in columns)
        codes = [numbers for _, numbers in columns]
        return Labels(
            ids, Strings.of([names[id] for id in order]), synonyms, scopes, rules, np.stack(codes, axis=1)
        )


def by_rule(labels: Labels, *names: str) -> Array:
    """Per entry, whether one of these rules made it. "" stands for none at all."""
    made = [not set(names).isdisjoint(rule.split("+")) for rule in labels.rules.tolist()]
    return np.asarray(np.array(made, bool)[labels.codes[:, 3]])
