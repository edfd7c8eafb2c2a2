"""Marking the entries that count only where their document bears them out."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache

from conceptmatch.entries.entries import Entry
from conceptmatch.entries.variants import Stock
from conceptmatch.runtime import resources
from conceptmatch.text import english
from conceptmatch.text.frequency import per_million

# The rules of an entry that needs another name of its concept, and of one for which a cue word will do too.
DOUBTED_RULE, CUED_RULE = "needs_support", "cue_words"
# Times in a million words, from which a word is an everyday one, and a common one.
_EVERYDAY, _COMMON = 0.15, 5
_LONGEST_WORD = 14
# How many concepts of one species make a shared synonym the name of their family.
_FAMILY = 4
# From how many synonyms a concept is well known, and from how many descendants a group is.
_MANY_SYNONYMS, _MANY_MEMBERS = 6, 200
_VERY_MANY_MEMBERS = 1000
# From how many concepts that are named after it, one is well known too.
_MANY_NAMESAKES = 4
# Two letters, one among signs, or what reads as a count or a range.
_SCRAP = re.compile(r"[A-Za-z]{2}|\W*[A-Za-z]\W*|\W*\d\d?(?:\W+\w{0,2})?").fullmatch
# Two letters, or the label of a figure or a position, as in "S10".
_SHORT = re.compile(r"\w-?\w?|[A-OQ-Z]\d\d").fullmatch
# What describes a gene and does not name it: "muscle-specific", "gene 4", "multiple sclerosis".
_DESCRIPTION = re.compile(
    r"(?i)(?:gene|protein|factor) \w\w?|\w+[ -](?:[a-z]+ed|specific|bound|dependent|like)"
    r"|.* (?:\w+(?:osis|emia|plasia)|syndrome|disease|disorder)"
).fullmatch
_ION = re.compile(r"[A-Za-z\d]+(?:[+-]|\(\d?[+-]\))").fullmatch
# A formula of several elements, which a digit or a small letter tells from an acronym: "CO2", "NaCl".
_COMPOUND = re.compile(r"(?=.*[a-z\d])(?:[A-Z][a-z]?\d?){2,}(?<!s)").fullmatch
_JOINT = re.compile("[ /-]")
# The kinds of gene whose aliases are mostly those of a working gene, or of a disease.
_MINOR_KINDS = ("pseudo", "unknown", "other", "biological-region")
# The endings of proteins' names: "insulin", "catalase", "fibrinogen".
is_protein = re.compile(r"(?i)[a-z]{3,}(?:[^a]in|[^e]ase|ogen)").fullmatch
_NUMBERED = re.compile(r"([A-Za-z]+)[- ]\d{1,2}").fullmatch
_GREEK = re.compile(r"(?i)(?:alpha|beta|gamma|delta)[- ]?\w{0,2}").fullmatch
_LAST_NUMBER = re.compile(r",? \w?\d+\w?$").sub
# How many concepts' names end in a term that names a whole class, as "RNA helicase" does.
_CLASS = 8


@cache
def _acronyms() -> frozenset[str]:
    return frozenset(map(str.lower, resources.words("common-acronyms")))


def is_word(text: str) -> bool:
    """Whether a string is an English word, in whatever case."""
    if len(text) > _LONGEST_WORD or not text.isalpha():
        return False
    return text.lower() in english.known_words() or per_million(text) >= _EVERYDAY


def _as_word(entry: Entry) -> str:
    """A cue makes a symbol of a word only if capitals set it apart: "gene set" has no gene "set"."""
    return DOUBTED_RULE if entry.text.islower() else CUED_RULE


def _largest_groups(entries: list[Entry], stock: Stock, organisms: frozenset[str]) -> dict[str, str]:
    """Per word that several taxa share, the id of the one that is very large: "fish" are seldom lungfish."""
    sharing = defaultdict(set)
    for entry in entries:
        if len(entry.text) <= _LONGEST_WORD and entry.text.islower() and not entry.rule:
            sharing[english.singular(entry.text)].add(entry.concept.id)
    largest = {
        word: max((len(stock.ontology.descendants(id)), id) for id in sharing[word])
        for word in organisms
        if len(sharing[word]) > 1
    }
    return {word: id for word, (size, id) in largest.items() if size >= _VERY_MANY_MEMBERS}


def _words(entries: list[Entry], stock: Stock) -> Callable[[Entry], str]:
    organisms = resources.words("organisms")
    groups = _largest_groups(entries, stock, organisms)

    def doubt(entry: Entry) -> str:
        text = entry.text
        if len(text) > _LONGEST_WORD or " " in text:
            return DOUBTED_RULE if text.startswith(("the ", "The ")) else ""
        if text.isupper():
            doubtful = len(text) < 3 + text.isalpha() or is_word(text) or text.lower() in _acronyms()
            return DOUBTED_RULE * (doubtful and text not in stock.settings.sure_acronyms)
        own, one = entry.synonym, english.singular(entry.synonym.lower())
        if one in organisms:
            return DOUBTED_RULE * (groups.get(one, entry.concept.id) != entry.concept.id)
        if not (is_word(own) or (own.islower() and is_word(one))):
            return ""
        if entry.scope == "name" and len(stock.ontology.descendants(entry.concept.id)) >= _MANY_MEMBERS:
            return DOUBTED_RULE * own.islower()
        return DOUBTED_RULE

    return doubt


def _synonyms(_entries: list[Entry], _stock: Stock) -> Callable[[Entry], str]:
    """Many a brand or street name is a word that is far more common in its own sense: "Today", "speed".

    Short related synonyms are mostly codes and formulae that stand for much else: "Met", "S2".
    """

    def doubt(entry: Entry) -> str:
        text = entry.text
        if entry.scope == "name" or len(text) > _LONGEST_WORD or _ION(text):
            return ""
        size = sum(map(str.isalnum, text))
        if size < 3 or (entry.scope == "related" and size < 5 and not _COMPOUND(text)):
            return DOUBTED_RULE
        common = text[1:].islower() and per_million(text) >= _COMMON
        return DOUBTED_RULE * (common and text.lower() not in entry.concept.name.lower().split())

    return doubt


def _classes(entries: list[Entry]) -> set[str]:
    """The names, in lower case, that end the longer names of many concepts."""
    names = [(e.text.lower().replace("-", " "), e.concept.name.upper()) for e in entries if len(e.text) > 5]
    known, users = {name for name, _ in names}, defaultdict(set)
    for name, symbol in names:
        words = _LAST_NUMBER("", name).split(" ")[1:] if " " in name else []
        for size in range(1, min(len(words), 4) + 1):
            if (ending := " ".join(words[-size:])) in known:
                users[ending].add(symbol)
    return {ending for ending, symbols in users.items() if len(symbols) >= _CLASS}


def _aliases(entries: list[Entry], _stock: Stock) -> Callable[[Entry], str]:
    own = [entry for entry in entries if not entry.rule and entry.concept.kind not in _MINOR_KINDS]
    classes = _classes(own)
    sharing = Counter((entry.text, entry.concept.namespace) for entry in own)

    def doubt(entry: Entry) -> str:
        text, official = entry.text, entry.scope == "name"
        stem = numbered[1] if len(text) < 8 and (numbered := _NUMBERED(text)) else text
        if stem.lower() in _acronyms():
            return CUED_RULE if official and stem == text else DOUBTED_RULE
        if not official and (
            sharing[entry.synonym, entry.concept.namespace] >= _FAMILY
            or entry.synonym.lower().replace("-", " ") in classes
            or _GREEK(text)
            or _DESCRIPTION(text)
        ):
            return DOUBTED_RULE
        if entry.concept.kind in _MINOR_KINDS and not (official and not text.isalpha()):
            return CUED_RULE if official else DOUBTED_RULE
        if is_word(text):
            return (
                "" if is_protein(text) or (official and text.isupper() and len(text) > 2) else _as_word(entry)
            )
        if _SHORT(text) and not (official and len(text) > 2):
            return CUED_RULE if text.isupper() and text[0].isalpha() else DOUBTED_RULE
        # "Akt" is all but the symbol AKT1.
        near = official or entry.concept.name.upper() == f"{text.upper()}1"
        return CUED_RULE * (len(text) == 3 and text.isalpha() and not near)

    return doubt


def _squeezed(text: str) -> str:
    return _JOINT.sub("", text).upper()


def _all(entries: list[Entry], _stock: Stock) -> Callable[[Entry], str]:
    """A concept is well known if it has many synonyms, or if many are named after it, as is "A549-Luc"."""
    names = {entry.concept.name for entry in entries}
    stems = Counter(_squeezed(name[: joint.start()]) for name in names for joint in _JOINT.finditer(name))

    def doubt(entry: Entry) -> str:
        text = entry.text
        if text.lower() in _acronyms() or _SCRAP(text):
            return DOUBTED_RULE
        if is_word(text):
            return CUED_RULE if text.isupper() else DOUBTED_RULE
        known = len(entry.concept.synonyms) >= _MANY_SYNONYMS or stems[_squeezed(text)] >= _MANY_NAMESAKES
        if text.isdigit():
            return CUED_RULE if known else DOUBTED_RULE
        return CUED_RULE * (len(text) < 4 or not known)

    return doubt


def with_doubts(entries: list[Entry], stock: Stock) -> list[Entry]:
    """The entries, with a mark in the rule of those that `needs_support` takes in."""
    wanted = stock.settings.needs_support
    if wanted == "none":
        return entries
    marks = map(
        {"synonyms": _synonyms, "words": _words, "aliases": _aliases, "all": _all}[wanted](entries, stock),
        entries,
    )
    return [
        entry._replace(rule=f"{mark}+{entry.rule}".rstrip("+")) if mark else entry
        for entry, mark in zip(entries, marks, strict=True)
    ]
