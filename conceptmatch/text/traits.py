"""The `bits` of a word."""

import re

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
from conceptmatch.text.languages import Language

_MODIFIERS = ("al", "ic", "lar", "ous", "ary", "ive", "ed", "ior", "lly", "ely", "upper", "lower")
_PROCESSES = ("ion", "ment", "ing", "ure", "age", "ival", "wth", "death", "genesis", "thesis")
_STATES = (
    *("ia", "sis", "itis", "ism", "ity", "ness", "ence", "ance", "ncy", "phy", "thy", "aly", "yly", "agy"),
    *("ogy", "oma", "ema", "cele", "defect", "deficit", "disorder", "disease"),
)
# The traits of an English word of five letters or more that has one of these endings.
ENDINGS = {MODIFIER: _MODIFIERS, STATE: _STATES + _PROCESSES, PROCESS: _PROCESSES}
_TIGHT_LINKS = ("of", "the", "its", "their", "his", "her")
_ELEMENT = "|".join(sorted(resources.words("elements"), key=lambda symbol: (-len(symbol), symbol)))
_FORMULA = re.compile(f"(?:(?:{_ELEMENT})\\d*)+").fullmatch
_ION = re.compile(f"(?:{_ELEMENT})[2-4]?").fullmatch
_INNER_CAPITAL = re.compile("[a-z]\\d*[A-Z]|[A-Z]{2}[a-z]").search


def traits(word: str, language: Language) -> int:
    lower = word.lower()
    bits = FUNCTION * (lower in language.function_words) | CONJUNCTION * (word in language.conjunctions)
    bits |= PARTICIPLE * (language.is_english and lower.endswith("ed") and lower in english.lexicon().verb)
    bits |= LINK * (lower in language.links) | CAPITALS * word.isupper()
    if language.is_english:
        bits |= sum(trait for trait, endings in ENDINGS.items() if len(lower) > 4 and lower.endswith(endings))
        bits |= QUALIFIER * (lower in resources.words("qualifiers"))
    bits |= KNOWN * (lower in language.known_words) | GREEK * (lower in GREEK_NAMES)
    bits |= LOOSE_LINK * (language.is_english and lower in language.links and lower not in _TIGHT_LINKS)
    if word == lower:
        return bits | (LOWER_WORD if word.isalpha() else SYMBOL)
    if not word.isalpha() or word[1:] != lower[1:]:
        bits |= SYMBOL | HOMOGRAPH * (lower in language.known_words) | ACRONYM * word.isalpha()
        bits |= SHOUTED * (len(word) > 4 and word.isalpha() and word.isupper())
    bits |= HOMOGRAPH * (word in ("A", "I")) | TINY * (len(word) <= 3 and lower not in language.known_words)
    if len(word) < 40 and _FORMULA(word):
        bits |= FORMULA | COMPOUND * bool(_INNER_CAPITAL(word))
    return bits | ION * bool(_ION(word))
