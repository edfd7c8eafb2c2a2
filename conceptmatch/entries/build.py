"""The entries of an `Annotator`: the ontology's strings, less the misleading, plus what rules derive."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from conceptmatch.entries import rules, spellings  # noqa: F401  They declare the rules.
from conceptmatch.entries.entries import UNSURE_RULE, Entry, Exclusions, plain_entries
from conceptmatch.entries.variants import Stock, with_variants
from conceptmatch.ontology import Concept, Ontology
from conceptmatch.runtime.bulk import building
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.text import english
from conceptmatch.text.folding import GREEK_NAMES
from conceptmatch.text.languages import language

# No longer entry is an everyday word.
_SHORT = 20
_WORDS = re.compile(r"[^\W_]+(?:\+|-$)?").findall
_NUMERAL = re.compile("(?i)i{2,3}[abc]?|iv[ab]?|vi{1,3}|ix|x(?:i{1,3}|iv|vi{0,3}|ix)").fullmatch
_ACRONYM = re.compile(r"[A-Z][A-Z0-9-]{1,7}").fullmatch
_SYMBOL = re.compile(r"(?![a-z]+$)\w[\w+()./-]*").fullmatch


def _misleads(entry: Entry, settings: AnnotatorSettings) -> bool:
    """Whether a short entry is, or comes down to, everyday words that seldom mean its concept."""
    function_words = language(settings.language).function_words
    # A loose synonym that the user asked for by its scope is trusted like an exact one.
    loose = entry.scope == "related" and settings.synonyms == "specific"
    words = _WORDS(entry.text)
    if len(words) > 1 and len(words[0]) > 4 and words[0].lower() not in function_words:
        return False
    plain = [word.lower() if word[1:].islower() else word for word in words]
    if all(word in function_words or (len(word) < 4 and word.rstrip("+-").isdigit()) for word in plain):
        return True
    if (
        settings.spelling_variants
        and _NUMERAL(words[-1])
        and function_words.issuperset(map(str.lower, words[:-1]))
    ):
        return True
    if len(words) > 1:
        return False
    if len(words[0]) < (3 if (loose or entry.rule) and "+" not in words[0] else settings.min_length):
        return True
    if plain[0] in GREEK_NAMES or english.singular(plain[0]) == "fig":
        return True
    if "optional_heads" in entry.rule and f"{plain[0]}er" in english.lexicon().adj:
        return True  # "Poor" is no "Poor concentration".
    unwanted = settings.common_words == "drop" or (settings.common_words == "strict" and plain != words)
    return (loose or unwanted) and plain[0] in language(settings.language).known_words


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


def _with_support(entries: list[Entry], short: list[Entry], settings: AnnotatorSettings) -> list[Entry]:
    """Add the `short` acronyms, and mark those that count only beside another name of their concept."""
    every, waiting = settings.acronym_support == "all", defaultdict(list)
    for entry in short:
        waiting[entry.concept.id].append(entry._replace(rule=UNSURE_RULE))
    if not (every or waiting):
        return entries
    marked = []
    for id, group in groupby(entries, attrgetter("concept.id")):
        own = list(group)
        if every and not all(_ACRONYM(entry.synonym) for entry in own):
            own = [
                e._replace(rule=f"{UNSURE_RULE}+{e.rule}".rstrip("+"))
                if _ACRONYM(e.synonym) and e.synonym not in settings.sure_acronyms
                else e
                for e in own
            ]
        marked += own + waiting.pop(id, [])
    return marked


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
    short = [entry for entry in entries if len(entry.text) < settings.min_length and _ACRONYM(entry.text)]
    exclusions, function_words = Exclusions(settings.exclude), language(settings.language).function_words
    with building():
        kept = [
            e for e in with_variants(Stock(ontology, entries, settings)) if len(e.text) >= settings.min_length
        ]
        if exclusions.strings:
            kept = [entry for entry in kept if entry.text not in exclusions]
        if settings.common_words != "keep":
            kept = [
                entry
                for entry in kept
                if not (entry.rule and entry.text.rpartition(" ")[2] in function_words)
                and (len(entry.text) > _SHORT or not _misleads(entry, settings))
            ]
        return _with_support(kept, short, settings)
