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
    HOMOGRAPH,
    ION,
    LINK,
    LOWER_WORD,
    MODIFIER,
    PARTICIPLE,
    SHOUTED,
    SYMBOL,
    TINY,
)
from conceptmatch.text.languages import Language

MODIFIER_ENDINGS = ("al", "ic", "lar", "ous", "ary", "ive", "ed", "ior", "lly", "ely", "upper", "lower")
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
    if word == lower:
        return bits | (LOWER_WORD if word.isalpha() else SYMBOL)
    if not word.isalpha() or word[1:] != lower[1:]:
        bits |= SYMBOL | HOMOGRAPH * (lower in language.known_words) | ACRONYM * word.isalpha()
        bits |= SHOUTED * (len(word) > 4 and word.isalpha() and word.isupper())
    bits |= HOMOGRAPH * (word in ("A", "I")) | TINY * (len(word) <= 3 and lower not in language.known_words)
    if len(word) < 40 and _FORMULA(word):
        bits |= FORMULA | COMPOUND * bool(_INNER_CAPITAL(word))
    return bits | ION * bool(_ION(word))
