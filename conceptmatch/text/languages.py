"""What matching needs to know of a language."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

from conceptmatch.runtime import resources
from conceptmatch.text import english
from conceptmatch.text.folding import composed, spell_greek, transliterate, undo_ligatures

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})


def _without_accents(word: str) -> str:
    return transliterate(undo_ligatures(word))


def _german(word: str) -> str:
    plain = _without_accents(composed(word).translate(_UMLAUTS))
    return plain.upper() if word.isupper() and len(word) > 1 else plain


def _with_accents(word: str) -> str:
    return spell_greek(composed(word))


# Writers of these often leave accents off. In the others an accent makes another letter, which stemming
# needs.
_FOLDS = {"en": transliterate, "de": _german} | dict.fromkeys(
    ("ar", "es", "fr", "it", "nl"), _without_accents
)


@dataclass(frozen=True)
class Language:
    code: str
    fold: Callable[[str], str]
    """A word that is not all ASCII, as it counts."""
    function_words: frozenset[str]
    links: frozenset[str]
    """The function words that a term keeps its meaning without."""
    conjunctions: frozenset[str]

    @property
    def is_english(self) -> bool:
        return self.code == "en"

    @cached_property
    def known_words(self) -> frozenset[str]:
        """The words that a symbol must not be mistaken for."""
        return english.known_words() if self.is_english else self.function_words

    def stem(self, words: list[str]) -> list[str]:
        import Stemmer

        # A stemmer serves one thread, and cannot be given a lone surrogate.
        whole = [word if word.isascii() else word.encode(errors="replace").decode() for word in words]
        stems: list[str] = Stemmer.Stemmer(self.code, 0).stemWords(whole)
        return stems


@cache
def language(code: str) -> Language:
    fold = _FOLDS.get(code, _with_accents)
    words = [fold(word) for word in next(row for row in resources.rows("languages") if row[0] == code)[1:]]
    bar = words.index("|")
    function_words = resources.words("function-words") if code == "en" else frozenset(words) - {"|"}
    return Language(code, fold, function_words, frozenset(words[:bar]), frozenset(words[bar + 1 : bar + 3]))
