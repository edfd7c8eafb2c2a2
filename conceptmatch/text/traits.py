"""What a word's spelling says of its kind, as bits. They decide how strictly it is matched."""

import re

from conceptmatch.runtime import resources
from conceptmatch.text import english

SYMBOL = 1  # Has a digit, or a capital after its first letter.
SHOUTED = 2  # A long word in capitals, which in a text may be just a heading.
HOMOGRAPH = 4  # A symbol that in lower case is an English word: "WAS", "malE".
FORMULA = 8  # Reads as element symbols and counts: "CO2", "Co2".
COMPOUND = 16  # A formula that its mixed case gives away: "NaCl", "HCl".
ION = 32  # One element with an optional count, as stands before a charge: "Ca2", "Na".
CONJUNCTION = 64
FUNCTION = 128
LOWER_WORD = 256  # All lower-case letters.
ACRONYM = 512  # A symbol of letters alone.
TINY = 1024  # Up to three letters with a capital, and no English word.
PARTICIPLE = 2048

_ELEMENT = "|".join(sorted(resources.words("elements"), key=lambda symbol: (-len(symbol), symbol)))
_FORMULA = re.compile(f"(?:(?:{_ELEMENT})\\d*)+").fullmatch
_ION = re.compile(f"(?:{_ELEMENT})[2-4]?").fullmatch
_INNER_CAPITAL = re.compile("[a-z]\\d*[A-Z]|[A-Z]{2}[a-z]").search


def traits(word: str) -> int:
    lower = word.lower()
    bits = FUNCTION * (lower in resources.words("function-words")) | CONJUNCTION * (word in ("and", "or"))
    bits |= PARTICIPLE * (lower.endswith("ed") and lower in english.lexicon().verb)
    if word == lower:
        return bits | (LOWER_WORD if word.isalpha() else SYMBOL)
    if not word.isalpha() or word[1:] != lower[1:]:
        bits |= SYMBOL | HOMOGRAPH * (lower in english.known_words()) | ACRONYM * word.isalpha()
        bits |= SHOUTED * (len(word) > 4 and word.isalpha() and word.isupper())
    bits |= HOMOGRAPH * (word in ("A", "I")) | TINY * (len(word) <= 3 and lower not in english.known_words())
    if len(word) < 40 and _FORMULA(word):
        bits |= FORMULA | COMPOUND * bool(_INNER_CAPITAL(word))
    return bits | ION * bool(_ION(word))
