"""The `bits` of a word."""

import re
from collections.abc import Iterable
from functools import cache

from conceptmatch.runtime import resources
from conceptmatch.text import english
from conceptmatch.text.bits import (
    ACRONYM,
    CAPITALS,
    COMPOUND,
    CONJUNCTION,
    FORMULA,
    FUNCTION,
    GREEK,
    HOMOGRAPH,
    ION,
    KNOWN,
    LINK,
    LOOSE_LINK,
    LOWER_WORD,
    MODIFIER,
    PARTICIPLE,
    PROCESS,
    QUALIFIER,
    SHOUTED,
    STATE,
    SYMBOL,
    TINY,
)
from conceptmatch.text.folding import GREEK_NAMES
from conceptmatch.text.languages import Language, language

_MODIFIERS = ("al", "ic", "lar", "ous", "ary", "ive", "ed", "ior", "lly", "ely", "upper", "lower")
_PROCESSES = ("ion", "ment", "ing", "ure", "age", "ival", "wth", "death", "genesis", "thesis")
_STATES = (
    *("ia", "sis", "itis", "ism", "ity", "ness", "ence", "ance", "ncy", "phy", "thy", "aly", "yly", "agy"),
    *("ogy", "oma", "ema", "cele", "defect", "deficit", "disorder", "disease"),
)
# The traits of an English word of five letters or more that has one of these endings.
ENDINGS = {MODIFIER: _MODIFIERS, STATE: _STATES + _PROCESSES, PROCESS: _PROCESSES}
_ANY_ENDING = _MODIFIERS + _STATES + _PROCESSES
_TIGHT_LINKS = {"of", "the", "its", "their", "his", "her"}
_ELEMENT = "|".join(sorted(resources.words("elements"), key=lambda symbol: (-len(symbol), symbol)))
_FORMULA = re.compile(f"(?:(?:{_ELEMENT})\\d*)+").fullmatch
_ION = re.compile(f"(?:{_ELEMENT})[2-4]?").fullmatch
_INNER_CAPITAL = re.compile("[a-z]\\d*[A-Z]|[A-Z]{2}[a-z]").search


@cache
def _listed(code: str) -> dict[str, int]:
    """The bits that a word in lower case has from the lists that it stands in."""
    tongue = language(code)
    lists: dict[int, Iterable[str]] = {
        FUNCTION: tongue.function_words,
        LINK: tongue.links,
        GREEK: GREEK_NAMES,
    }
    if tongue.is_english:
        lists[QUALIFIER], lists[LOOSE_LINK] = resources.words("qualifiers"), tongue.links - _TIGHT_LINKS
    bits: dict[str, int] = {}
    for bit, words in lists.items():
        bits |= {word: bits.get(word, 0) | bit for word in words}
    return bits


def traits(word: str, tongue: Language) -> int:
    lower = word.lower()
    bits = _listed(tongue.code).get(lower, 0) | KNOWN * (lower in tongue.known_words)
    bits |= CONJUNCTION * (word in tongue.conjunctions) | CAPITALS * word.isupper()
    if lower.endswith(_ANY_ENDING) and tongue.is_english:
        bits |= PARTICIPLE * (lower.endswith("ed") and lower in english.lexicon().verb)
        bits |= sum(trait for trait, endings in ENDINGS.items() if len(lower) > 4 and lower.endswith(endings))
    if word == lower:
        return bits | (LOWER_WORD if word.isalpha() else SYMBOL)
    if not word.isalpha() or word[1:] != lower[1:]:
        bits |= SYMBOL | HOMOGRAPH * (lower in tongue.known_words) | ACRONYM * word.isalpha()
        bits |= SHOUTED * (len(word) > 4 and word.isalpha() and word.isupper())
    bits |= HOMOGRAPH * (word in ("A", "I")) | TINY * (len(word) <= 3 and lower not in tongue.known_words)
    if len(word) < 40 and _FORMULA(word):
        bits |= FORMULA | COMPOUND * bool(_INNER_CAPITAL(word))
    return bits | ION * bool(_ION(word))
