"""The entries of an `Annotator`: the ontology's strings, less the misleading, plus what rules derive."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from conceptmatch.dictionary import rules
from conceptmatch.dictionary.entries import Entry, Exclusions, plain_entries
from conceptmatch.ontology import Ontology
from conceptmatch.runtime import resources
from conceptmatch.runtime.bulk import building
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.text import english
from conceptmatch.text.normalise import GREEK_NAMES

# The parameters that `build_entries` reads. Settings that agree on them share their entries.
PARAMETERS = (
    *("namespace", "id_prefix", "root", "exclude_ids", "exclude", "synonyms", "min_length", "match_obsolete"),
    *("exclude_root", "relations"),
    *("drop_tags", "optional_heads", "swap_of", "derivations", "genus_initials", "symbol_variants"),
    *("optional_modifiers", "common_words"),
)


_WORDS = re.compile(r"[^\W_]+(?:\+|-$)?").findall
_SYMBOL = re.compile(r"(?![a-z]+$)\w[\w+()./-]*").fullmatch


def _misleads(entry: Entry, settings: AnnotatorSettings) -> bool:
    """Whether an entry is, or comes down to, everyday words that seldom mean its concept."""
    function_words = resources.words("function-words")
    # A loose synonym that the user asked for by its scope is trusted like an exact one.
    loose = entry.scope == "related" and settings.synonyms == "specific"
    if entry.rule and entry.text.rpartition(" ")[2] in function_words:
        return True
    if len(entry.text) > 20:
        return False
    words = _WORDS(entry.text)
    plain = [word.lower() if word[1:].islower() else word for word in words]
    if all(word in function_words or (len(word) < 4 and word.rstrip("+-").isdigit()) for word in plain):
        return True
    if len(words) > 1:
        return False
    if (loose and plain[0] in GREEK_NAMES) or len(words[0]) < (
        3 if (loose or entry.rule) and "+" not in words[0] else settings.min_length
    ):
        return True
    unwanted = settings.common_words == "drop" or (settings.common_words == "strict" and plain != words)
    return (loose or unwanted) and plain[0] in english.known_words()


def _specific(entries: list[Entry]) -> list[Entry]:
    """Keep a related synonym only if it is a symbol, in an id space where symbols are the rule.

    Gene and chemical ontologies file their symbols and formulae as related. Elsewhere the odd related
    acronym is more often something else.
    """
    kept = [entry for entry in entries if entry.scope != "related" or _SYMBOL(entry.text)]
    concepts, with_symbol = (
        Counter(id.partition(":")[0] for id in {entry.concept.id for entry in kept if entry.scope == scope})
        for scope in ("name", "related")
    )
    usual = tuple(prefix for prefix, count in with_symbol.items() if 2 * count >= concepts[prefix])
    return [
        entry for entry in kept if entry.scope != "related" or entry.concept.id.partition(":")[0] in usual
    ]


def _with_variants(entries: Iterable[Entry], chosen: list[tuple[str, rules.Rule]]) -> Iterator[Entry]:
    """Each concept's entries, followed by what the rules make of them and of each other's results."""
    for _, group in groupby(entries, lambda entry: entry.concept.id):
        own = {entry.text: entry for entry in group}
        for name, rule in chosen:
            for entry in list(own.values()):
                for text in rule(entry.text):
                    if text not in own:
                        path = f"{entry.rule}+{name}" if entry.rule else name
                        own[text] = Entry(text, entry.concept, entry.scope, entry.synonym, path)
        yield from own.values()


def build_entries(ontology: Ontology, settings: AnnotatorSettings) -> list[Entry]:
    entries = plain_entries(ontology, settings, settings.scopes, settings.min_length, settings.match_obsolete)
    if settings.synonyms == "specific":
        entries = _specific(entries)
    chosen, exclusions = rules.chosen(settings, entries), Exclusions(settings.exclude)
    if not chosen and settings.common_words == "keep":
        return entries
    with building():
        return [
            entry
            for entry in _with_variants(entries, chosen)
            if len(entry.text) >= settings.min_length
            and entry.text not in exclusions
            and (settings.common_words == "keep" or not _misleads(entry, settings))
        ]
