"""Letters as they count: without accents, and with Greek spelled out."""

import re
import unicodedata

from conceptmatch.text.tokens import INVISIBLE

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma "
    "tau upsilon phi chi psi omega"
)
_GREEK = {ord("α") + n: name for n, name in enumerate(_GREEK_NAMES.split())}
GREEK_NAMES = frozenset(_GREEK.values())
_GREEK |= {ord(chr(point).upper()): name.capitalize() for point, name in _GREEK.items()}
# Spelled out, these units would be other words: "mum", "mug", "Mus".
_MICRO_UNIT = re.compile("μ[glLmMsAFNSTVW]").fullmatch
# A German "ß" follows two letters or more, the last in lower case. Any other was typed for a beta.
_FALSE_BETA = re.compile(r"(?<![^\W\d][a-zäöü])ß|(?<=[aeiou]a|[^aeiouäöü][^aeiouäöü])ß")


class _Bare(dict[int, str]):
    """Each character decomposed, without its marks. Decomposing a whole word would sort them, slowly."""

    def __missing__(self, point: int) -> str:
        parts = unicodedata.normalize("NFKD", chr(point))
        self[point] = "".join(c for c in parts if unicodedata.category(c)[0] != "M" and c not in INVISIBLE)
        return self[point]


_BARE = _Bare()


def spell_greek(letters: str) -> str:
    return letters if _MICRO_UNIT(letters) else letters.translate(_GREEK)


def transliterate(word: str) -> str:
    """Decompose, drop the marks and spell out Greek letters, except for a unit's "micro"."""
    return spell_greek(word.translate(_BARE))


def composed(word: str) -> str:
    """Each letter with its marks as one character. No word is as long as the pieces that this takes."""
    pieces = (unicodedata.normalize("NFKC", word[at : at + 200]) for at in range(0, len(word), 200))
    return "".join(pieces).translate(dict.fromkeys(map(ord, INVISIBLE)))


def undo_ligatures(word: str) -> str:
    """ "œ" as "oe" and "æ" as "ae", and "ß" as the "ss" or the beta that it stands for."""
    word = _FALSE_BETA.sub("β", word) if "ß" in word else word
    return word.translate({ord(a): b for a, b in zip("œæŒÆß", ("oe", "ae", "Oe", "Ae", "ss"), strict=True)})
