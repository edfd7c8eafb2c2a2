"""Rules that give an entry's other spellings. Each states a fact about English or about ontologies."""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from operator import add

from conceptmatch.entries import spellings
from conceptmatch.entries.entries import Entry
from conceptmatch.entries.spellings import Rule
from conceptmatch.runtime import resources
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.text import derivations, english
from conceptmatch.text.languages import language

_TAG = re.compile(r" (?:\((?:sensu [^()]*|disease|disorder|finding)\)|<[^<>]+>$)")
_BINOMIAL = re.compile(r"([A-Z])[a-z]{2,} ([a-z]{3,})").fullmatch
# A symbol is a stem, then up to three numbers, Greek letters or single letters, joined in any way.
_PIECE = r"\d+(?!\d)[+]?|alpha|beta|gamma|delta|epsilon|kappa|zeta|(?<![A-Za-z])[A-Za-z](?![A-Za-z])"
_SYMBOL = re.compile(rf"([A-Za-z]{{2,}}?)((?:[- (.]?(?:{_PIECE})\)?){{1,3}})").fullmatch
_PIECES = re.compile(_PIECE).findall
# The most species that may share one abbreviated name.
_NAMESAKES = 3


def drop_tags(text: str) -> tuple[str, ...]:
    return (_TAG.sub("", text),) if text[-1] in ")>" or "(sensu" in text else ()


def optional_heads(heads: tuple[str, ...]) -> Rule:
    endings = tuple(f" {head}" for head in heads)
    return lambda text: [text.removesuffix(end) for end in endings] if text.endswith(endings) else ()


def optional_modifiers(modifiers: tuple[str, ...]) -> Rule:
    def rule(text: str) -> tuple[str, ...]:
        modifier, _, head = text.partition(" ")
        return (head,) if modifier in modifiers and head.isalpha() and derivations.is_action(head) else ()

    return rule


def swap_of(text: str) -> list[str]:
    function_words = resources.words("function-words")
    head, of, rest = text.partition(" of ")
    if of:
        rest = rest.removeprefix("the ")
        simple = " " not in head and function_words.isdisjoint(rest.split())
        return [f"{head} of {rest}", f"{head} of the {rest}", *[f"{rest} {head}"] * simple]
    rest, _, head = text.rpartition(" ")
    if rest and derivations.is_action(head) and function_words.isdisjoint(rest.split()):
        return [f"{head} of {rest}", f"{head} of the {rest}"]
    return []


def derived(verbs: bool) -> Rule:
    def rule(text: str) -> list[str]:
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
        words = derivations.adjectives(head) + (derivations.verbs(head) if verbs else ())
        return [rest + space + word for word in words]

    return rule


def adjective_forms(entries: Sequence[Entry]) -> Rule:
    """Of one word, since lookup compares the roots of longer entries.

    "Scarring" is "scar" too if its children are scars, as those of "signaling" are no signals.
    """
    gerunds = {e.concept.id: e.text for e in entries if e.text.endswith("ing") and e.text.isalpha()}
    nouns: dict[str, list[str]] = {}
    for entry in entries if gerunds else ():
        for parent in entry.concept.parents:
            if parent in gerunds and entry.scope == "name":
                head = english.singular(entry.text.rpartition(" ")[2].lower())
                if head in english.lexicon().verb.get(gerunds[parent].lower(), "").split("/"):
                    nouns[gerunds[parent]] = [head]

    def rule(text: str) -> list[str]:
        if not (text.isalpha() and text[1:].islower()):
            return []
        return [*derivations.medical_adjectives(text.lower()), *nouns.get(text, ())]

    return rule


def taxonomies(entries: Sequence[Entry]) -> tuple[str, ...]:
    """The id prefixes of which a good part of the names are those of species."""
    names: dict[str, list[bool]] = {}
    for entry in entries[:: len(entries) // 5000 + 1]:
        if entry.scope == "name":
            latin = bool(_BINOMIAL(entry.text)) and _is_latin(*entry.text.lower().split())
            names.setdefault("".join(re.findall(r"^[^:]*:", entry.concept.id)), []).append(latin)
    return tuple(prefix for prefix, latin in names.items() if sum(latin) > max(2, len(latin) / 5))


def genera(entries: Sequence[Entry], taxonomies: tuple[str, ...]) -> set[tuple[str, str]]:
    """The id and name of each taxon with a child that is named after it, as "Lens culinaris" is."""
    return {
        (parent, entry.text.partition(" ")[0])
        for entry in (entries if taxonomies else ())
        if entry.scope == "name" and entry.text.count(" ") == 1 and entry.concept.id.startswith(taxonomies)
        for parent in entry.concept.parents
    }


def _is_latin(genus: str, epithet: str) -> bool:
    """ "Leishmania major" is a species, and "Purkinje cell" is none."""
    known = english.known_words()
    return epithet not in known or (epithet in english.lexicon().adj and genus not in known)


def genus_initials(entries: Sequence[Entry]) -> Rule:
    """Where many species share a short name, only those with the most synonyms, the best studied, get it."""
    namesakes: dict[str, list[Entry]] = {}
    for entry in entries:
        if (binomial := _BINOMIAL(entry.text)) and _is_latin(*entry.text.lower().split()):
            namesakes.setdefault(f"{binomial[1]}. {binomial[2]}", []).append(entry)
    short = {
        entry.text: (name,)
        for name, group in namesakes.items()
        for entry in heapq.nlargest(_NAMESAKES, group, key=lambda entry: len(entry.concept.synonyms))
    }
    return lambda text: short.get(text, ())


def symbol_variants(text: str) -> Iterable[str]:
    parts = len(text) < 20 and not (text.isalpha() and text[1:].islower()) and _SYMBOL(text)
    return _rejoined(parts) if parts else ()


def _rejoined(parts: re.Match[str]) -> Iterator[str]:
    if parts[1].lower() not in english.known_words():
        pieces = _PIECES(parts[2])
        for joints in product(("", "-"), repeat=len(pieces)):
            ending = "".join(map(add, joints, pieces))
            if _PIECES(ending) == pieces and (joints[0] or len(pieces[0]) > 1 or pieces[0].isdigit()):
                yield parts[1] + ending


def chosen(settings: AnnotatorSettings, entries: Sequence[Entry]) -> list[tuple[str, Rule]]:
    """The rules that are switched on, by their parameter, in the order in which they apply."""
    rules: list[tuple[str, Rule]] = [
        ("capitals", spellings.capitals(entries if settings.capitals else (), language(settings.language))),
        ("drop_qualifiers", spellings.drop_qualifiers(entries if settings.drop_qualifiers else ())),
        ("drop_tags", drop_tags),
        ("any_order", spellings.moved_label),
        ("spelling_variants", spellings.numerals),
        ("optional_heads", optional_heads(settings.optional_heads)),
        ("optional_modifiers", optional_modifiers(settings.optional_modifiers)),
        ("hyphens", spellings.hyphens(language(settings.language))),
        ("swap_of", swap_of),
        ("derivations", derived(settings.derivations == "all")),
        ("adjective_forms", adjective_forms(entries if settings.adjective_forms else ())),
        ("genus_initials", genus_initials(entries if settings.genus_initials else ())),
        ("symbol_variants", symbol_variants),
    ]
    return [(name, rule) for name, rule in rules if getattr(settings, name) not in (False, (), "none")]
