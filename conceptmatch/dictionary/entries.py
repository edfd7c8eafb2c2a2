"""The strings that an ontology puts into a dictionary."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from conceptmatch.annotations import Labels
from conceptmatch.dictionary.selection import select
from conceptmatch.errors import ConceptMatchError
from conceptmatch.kernels.strings import Strings
from conceptmatch.ontology import Concept, Ontology
from conceptmatch.runtime.bulk import building
from conceptmatch.settings import SYNONYM_SCOPES
from conceptmatch.settings.parameters import Settings

SCOPES = ("name", *SYNONYM_SCOPES, "learned")
# The rule of an entry that counts only where the document names its concept in another way too.
UNSURE_RULE = "acronym_support"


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


class Exclusions:
    """The `exclude` parameter: a string in lower case excludes every casing of itself."""

    def __init__(self, strings: Iterable[str]) -> None:
        self.strings = frozenset(" ".join(string.replace("_", " ").split()) for string in strings)

    def __contains__(self, text: str) -> bool:
        if not self.strings:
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
                    yield Entry(copy, concept, scope, text)


def plain_entries(
    ontology: Ontology, settings: Settings, scopes: Sequence[str], min_length: int, obsolete: bool = False
) -> list[Entry]:
    """The ontology's own strings, in file order, for the concepts that `settings` select."""
    exclusions, shortest = Exclusions(settings.exclude), max(min_length, 1)
    with building():
        concepts = [concept for concept in select(ontology, settings) if obsolete or not concept.obsolete]
        return [
            entry
            for concept in concepts
            for entry in concept_entries(concept, scopes)
            if len(entry.text) >= shortest and entry.text not in exclusions
        ]


def empty_dictionary(
    ontology: Ontology, filters: str = "min_length, common_words and stop_words"
) -> ConceptMatchError:
    return ConceptMatchError(
        f"The dictionary is empty: no concept of {ontology.name or 'the ontology'} gives an entry. Check "
        f"namespace, id_prefix, root, exclude and exclude_ids; {filters}; "
        "and that the concepts have names and are not obsolete."
    )


def labels_of(entries: Sequence[Entry]) -> Labels:
    with building():
        names = {entry.concept.id: entry.concept.name for entry in entries}
        ids = sorted(names)
        rules = sorted({entry.rule for entry in entries})
        numbers = [{value: n for n, value in enumerate(values)} for values in (ids, SCOPES, rules)]
        codes = np.empty((len(entries), 4), np.int32)
        codes[:, 0] = [numbers[0][entry.concept.id] for entry in entries]
        codes[:, 1] = np.arange(len(entries))
        codes[:, 2] = [numbers[1][entry.scope] for entry in entries]
        codes[:, 3] = [numbers[2][entry.rule] for entry in entries]
        columns = ids, [names[id] for id in ids], [entry.synonym for entry in entries], SCOPES, rules
        return Labels._make([*map(Strings.of, columns), codes])
