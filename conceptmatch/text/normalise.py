"""From words to their normal forms, a list of distinct words at a time."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from conceptmatch.errors import ConceptMatchError
from conceptmatch.text import english, porter
from conceptmatch.text.tokens import INVISIBLE

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma "
    "tau upsilon phi chi psi omega"
)
_GREEK = {ord("α") + n: name for n, name in enumerate(_GREEK_NAMES.split())}
GREEK_NAMES = frozenset(_GREEK.values())
_GREEK |= {ord(chr(point).upper()): name.capitalize() for point, name in _GREEK.items()}
_CAPITALISED = re.compile("[A-Z][a-z]+").fullmatch
# Spelled out, these units would be other words: "mum", "mug", "Mus".
_MICRO_UNIT = re.compile("μ[glLmMsAFNSTVW]").fullmatch
_DIGIT = re.compile("[0-9]").search


def transliterate(word: str) -> str:
    """Decompose, drop the marks and spell out Greek letters, except for a unit's "micro"."""
    decomposed = unicodedata.normalize("NFKD", word)
    letters = "".join(c for c in decomposed if unicodedata.category(c)[0] != "M" and c not in INVISIBLE)
    return letters if _MICRO_UNIT(letters) else letters.translate(_GREEK)


class Normaliser(NamedTuple):
    tokenizer: str
    case_match: str
    stemmer: str | Callable[[str], str]

    def spell(self, words: list[str]) -> list[str]:
        """The words as they count before folding and stemming."""
        if self.tokenizer == "unicode":
            words = [word if word.isascii() else transliterate(word) for word in words]
        if self.case_match == "per_entry" and self.stemmer != "none":
            # The s of "RNAs" and "SNPs" is known as a plural only while the case is there to see.
            words = [w[:-1] if len(w) > 2 and w[-1] == "s" and w[-3:-1].isupper() else w for w in words]
        return words

    def fold(self, words: list[str]) -> list[str]:
        match self.case_match:
            case "insensitive":
                return [word.lower() if _CAPITALISED(word) else word for word in words]
            case "fold_digit":
                return [word.lower() if _DIGIT(word) else word for word in words]
            case "sensitive":
                return words
        return [word.lower() for word in words]

    def stem(self, words: list[str]) -> list[str]:
        if callable(self.stemmer):
            stems = [self.stemmer(word) if word else word for word in words]
            for word, stem in zip(words, stems, strict=True):
                if not isinstance(stem, str):
                    raise ConceptMatchError(f"A stemmer must return a str, but gave {stem!r} for {word!r}.")
            return stems
        match self.stemmer:
            case "porter":
                return porter.stem_all(words)
            case "lemma":
                return list(map(english.lemma, words))
            case "plural":
                return list(map(english.singular, words))
        return words

    def __call__(self, words: list[str]) -> list[str]:
        return self.stem(self.fold(self.spell(words)))
