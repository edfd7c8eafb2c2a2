"""The entries of an `Annotator`: the ontology's strings, less the misleading, plus what rules derive."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from conceptmatch.entries import rules, spellings, symbols  # noqa: F401  They declare the rules.
from conceptmatch.entries.doubts import with_support, without_everyday_words
from conceptmatch.entries.entries import Entry, Exclusions, plain_entries
from conceptmatch.entries.support import with_doubts
from conceptmatch.entries.variants import Stock, with_variants
from conceptmatch.ontology import Concept, Ontology
from conceptmatch.runtime.bulk import building
from conceptmatch.settings import AnnotatorSettings

_SYMBOL = re.compile(r"(?![a-z]+$)\w[\w+()./-]*").fullmatch


def _specific(entries: list[Entry], filed: set[str]) -> list[Entry]:
    """Keep a related synonym only if it is a symbol, in an id space where symbols are the rule.

    Gene and chemical ontologies file their symbols and formulae as related. Elsewhere the odd related
    acronym is more often something else. The concepts in `filed` keep all of theirs.
    """
    kept = [
        entry
        for entry in entries
        if entry.scope != "related" or entry.concept.id in filed or _SYMBOL(entry.text)
    ]
    concepts, with_symbol = (
        Counter(id.partition(":")[0] for id in {entry.concept.id for entry in kept if entry.scope == scope})
        for scope in ("name", "related")
    )
    usual = tuple(prefix for prefix, count in with_symbol.items() if 2 * count >= concepts[prefix])
    return [
        entry
        for entry in kept
        if entry.scope != "related"
        or entry.concept.id in filed
        or entry.concept.id.partition(":")[0] in usual
    ]


def _with_former_names(entries: list[Entry], ontology: Ontology) -> Iterator[Entry]:
    """After each concept's entries, the names of the obsolete concepts that it replaces."""
    former = defaultdict(list)
    for concept in ontology.concepts:
        if concept.obsolete and concept.name:
            former[ontology.resolve(concept.id)].append(re.sub(r"(?i)^obsolete:? ", "", concept.name))
    for id, group in groupby(entries, attrgetter("concept.id")):
        own = list(group)
        new = [name for name in former.get(id, ()) if all(name != entry.text for entry in own)]
        yield from own
        yield from (Entry(name, own[0].concept, "exact", name, "former_names") for name in new)


def build_entries(
    ontology: Ontology, settings: AnnotatorSettings, concepts: list[Concept] | None = None
) -> list[Entry]:
    """The entries of `concepts`, which by default are those that the settings select."""
    shortest = 2 if settings.acronym_support != "none" and settings.min_length == 3 else settings.min_length
    entries = plain_entries(ontology, settings, settings.scopes, shortest, settings.match_obsolete, concepts)
    if settings.synonyms == "specific":
        entries = _specific(entries, ontology.with_filed_terms)
    if settings.former_names:
        entries = list(_with_former_names(entries, ontology))
    exclusions, stock = Exclusions(settings.exclude), Stock(ontology, entries, settings)
    with building():
        kept = [
            entry
            for entry in with_variants(stock)
            if len(entry.text) >= settings.min_length and not (entry.rule and entry.text in exclusions)
        ]
        if settings.common_words != "keep":
            kept = without_everyday_words(kept, settings)
        return with_doubts(with_support(kept, stock), stock)
