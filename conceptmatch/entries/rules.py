"""Rules that give an entry's other spellings. Each states a fact about English or about ontologies."""

import heapq
import re
from collections.abc import Iterable, Iterator
from itertools import product
from operator import add

from conceptmatch.entries.entries import Entry
from conceptmatch.entries.variants import Rule, Stock, rule
from conceptmatch.runtime import resources
from conceptmatch.text import english
from conceptmatch.text.derivations import (
    adjectives,
    has_rival_noun,
    is_action,
    is_everyday_verb,
    is_listed,
    medical_adjectives,
    verbs,
)
from conceptmatch.text.frequency import per_million

_TAG = re.compile(r" (?:\((?:sensu [^()]*|disease|disorder|finding)\)|<[^<>]+>$)")
_OURS = re.compile(r"\(sensu [^()]*(?:Eukary|Metazoa|Animalia|Deuterostom|Vertebrat|Tetrapod|Mammal)").search
_BINOMIAL = re.compile(r"([A-Z])[a-z]{2,} ([a-z]{3,})").fullmatch
# A symbol is a stem, then up to three numbers, Greek letters or single letters, joined in any way.
_PIECE = r"\d+(?!\d)[+]?|alpha|beta|gamma|delta|epsilon|kappa|zeta|(?<![A-Za-z])[A-Za-z](?![A-Za-z])"
_SYMBOL = re.compile(rf"([A-Za-z]{{2,}}?)((?:[- (.]?(?:{_PIECE})\)?){{1,3}})").fullmatch
_PIECES = re.compile(_PIECE).findall
# The most species that may share one abbreviated name.
_NAMESAKES = 3
# By convention, these genera have two letters.
_MOSQUITOES = {"Aedes": "Ae", "Anopheles": "An", "Culex": "Cx"}
# From how many times in a million words an adjective is everyday, and in how many names a vocabulary uses it.
_EVERYDAY, _USES = 3.0, 2


@rule
def drop_tags(stock: Stock) -> Rule:
    """A term for another taxon keeps its tag: a text's "photoreceptor development" is seldom a fly's."""

    def apply(text: str) -> tuple[str, ...]:
        return (_TAG.sub("", text),) if (_OURS(text) if "(sensu" in text else text[-1] in ")>") else ()

    return apply


@rule
def optional_heads(stock: Stock) -> Rule:
    endings = tuple(f" {head}" for head in stock.settings.optional_heads)
    return lambda text: [text.removesuffix(end) for end in endings] if text.endswith(endings) else ()


@rule
def optional_modifiers(stock: Stock) -> Rule:
    modifiers = stock.settings.optional_modifiers

    def apply(text: str) -> tuple[str, ...]:
        modifier, _, head = text.partition(" ")
        return (head,) if modifier in modifiers and head.isalpha() and is_action(head) else ()

    return apply


def _is_trusted(noun: str, adjective: str, stock: Stock) -> bool:
    """An ending may make the adjective of another word: "radial" is not of radium, nor "ironic" of iron.

    So one that has such a rival, or is an everyday word, must be listed for its noun or used by the
    vocabulary.
    """
    if is_listed(noun) or not (per_million(adjective) >= _EVERYDAY or has_rival_noun(adjective, noun)):
        return True
    return stock.uses[adjective] >= _USES


@rule
def derivations(stock: Stock) -> Rule:
    with_verbs = stock.settings.derivations == "all"

    def apply(text: str) -> list[str]:
        if text.count(" ") > 2:
            return []
        rest, space, head = text.rpartition(" ")
        if not head.isalpha() or " of " in text:
            return []
        # A capital marks a proper name, such as a species, unless the word is an English one.
        if text[0].isupper() and text[1:].islower() and head.lower() not in english.known_words():
            return []
        head = head if head[1:].isupper() else head.lower()
        if not rest and head in resources.words("everyday-actions"):
            return []
        words = [word for word in adjectives(head) if rest or _is_trusted(head, word, stock)]
        if with_verbs and (rest or not is_everyday_verb(verbs(head))):
            words += verbs(head)
        return [rest + space + word for word in words]

    return apply


@rule
def adjective_forms(stock: Stock) -> Rule:
    """Of one word, since lookup compares the roots of longer entries.

    "Scarring" is "scar" too if its children are scars, as those of "signaling" are no signals.
    """
    gerunds = {e.concept.id: e.text for e in stock.entries if e.text.endswith("ing") and e.text.isalpha()}
    nouns: dict[str, list[str]] = {}
    for entry in stock.entries if gerunds else ():
        for parent in entry.concept.parents:
            if parent in gerunds and entry.scope == "name":
                head = english.singular(entry.text.rpartition(" ")[2].lower())
                if head in english.lexicon().verb.get(gerunds[parent].lower(), "").split("/"):
                    nouns[gerunds[parent]] = [head]

    def apply(text: str) -> list[str]:
        if not (text.isalpha() and text[1:].islower()):
            return []
        noun = text.lower()
        return [
            *(word for word in medical_adjectives(noun) if not has_rival_noun(word, noun)),
            *nouns.get(text, ()),
        ]

    return apply


def _is_latin(genus: str, epithet: str) -> bool:
    """ "Leishmania major" is a species, and "Purkinje cell" is none."""
    known = english.known_words()
    return epithet not in known or (epithet in english.lexicon().adj and genus not in known)


def _is_in_genus(entry: Entry, stock: Stock) -> bool:
    """Its parent shows "Mycobacterium tuberculosis" to be a species."""
    genus, ontology = entry.text.split()[0], stock.ontology
    parents = (ontology[id].name for id in entry.concept.parents if id in ontology)
    return genus.lower() not in english.known_words() and any(name.startswith(genus) for name in parents)


@rule
def genus_initials(stock: Stock) -> Rule:
    """Where many species share a short name, the best studied get it, unless the document is to choose."""
    namesakes: dict[str, list[Entry]] = {}
    for entry in stock.entries:
        if (binomial := _BINOMIAL(entry.text)) and (
            _is_latin(*entry.text.lower().split()) or _is_in_genus(entry, stock)
        ):
            namesakes.setdefault(f"{binomial[1]}. {binomial[2]}", []).append(entry)
    for group in () if stock.settings.one_concept else namesakes.values():
        if len(group) > _NAMESAKES:
            group[:] = heapq.nlargest(_NAMESAKES, group, key=lambda entry: len(entry.concept.synonyms))
    short: dict[str, tuple[str, ...]] = {
        entry.text: (name,) for name, group in namesakes.items() for entry in group
    }
    mosquitoes = tuple(f"{genus} " for genus in _MOSQUITOES)
    for text in [text for text in short if text.startswith(mosquitoes)]:
        short[text] += (_MOSQUITOES[text.split()[0]] + short[text][0][1:],)
    return lambda text: short.get(text, ())


@rule
def symbol_variants(stock: Stock) -> Rule:
    return _joints


def _joints(text: str) -> Iterable[str]:
    parts = len(text) < 20 and not (text.isalpha() and text[1:].islower()) and _SYMBOL(text)
    return _rejoined(parts) if parts else ()


def _rejoined(parts: re.Match[str]) -> Iterator[str]:
    if parts[1].lower() not in english.known_words():
        pieces = _PIECES(parts[2])
        for joints in product(("", "-"), repeat=len(pieces)):
            ending = "".join(map(add, joints, pieces))
            if _PIECES(ending) == pieces and (joints[0] or len(pieces[0]) > 1 or pieces[0].isdigit()):
                yield parts[1] + ending
