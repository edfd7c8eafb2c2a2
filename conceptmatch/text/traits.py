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
    SHOUTED,
    STATE,
    SYMBOL,
    TINY,
)
from conceptmatch.text.folding import GREEK_NAMES
from conceptmatch.text.languages import Language

MODIFIER_ENDINGS = ("al", "ic", "lar", "ous", "ary", "ive", "ed", "ior", "lly", "ely", "upper", "lower")
STATE_ENDINGS = (
    *("ia", "sis", "itis", "ism", "ity", "ness", "ion", "ment", "ence", "ance", "ncy", "ing", "ure", "age"),
    *("phy", "thy", "aly", "yly", "agy", "ogy", "oma", "ema", "cele", "ival", "wth", "death"),
)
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
    bits |= MODIFIER * (language.is_english and len(lower) > 4 and lower.endswith(MODIFIER_ENDINGS))
    bits |= STATE * (language.is_english and len(lower) > 4 and lower.endswith(STATE_ENDINGS))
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
