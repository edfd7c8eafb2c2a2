"""From words to their normal forms, a list of distinct words at a time."""

import re
from collections.abc import Callable
from typing import NamedTuple

from conceptmatch.errors import ConceptMatchError
from conceptmatch.text import english, porter
from conceptmatch.text.folding import undo_ligatures
from conceptmatch.text.languages import language
from conceptmatch.text.rewriting import rewrite

_CAPITALISED = re.compile("[A-Z][a-z]+").fullmatch
_DIGIT = re.compile("[0-9]").search
# How often an ending is cut to reach a root.
ENDINGS = 3


class Normaliser(NamedTuple):
    tokenizer: str
    case_match: str
    stemmer: str | Callable[[str], str]
    language: str = "en"
    spelling_variants: bool = False

    def spell(self, words: list[str]) -> list[str]:
        """The words as they count before folding and stemming."""
        if self.spelling_variants:
            words = [word if word.isascii() else undo_ligatures(word) for word in words]
        if self.tokenizer == "unicode":
            fold = language(self.language).fold
            words = [word if word.isascii() else fold(word) for word in words]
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
            case "language":
                return language(self.language).stem(words)
        return words

    def respell(self, words: list[str]) -> list[str]:
        return rewrite("spellings", words) if self.spelling_variants else words

    def roots(self, normal: list[str]) -> list[str]:
        """What the normal forms of a noun and of its adjective have in common."""
        return rewrite("word-endings", normal, ENDINGS) if self.language == "en" else normal

    def __call__(self, words: list[str]) -> list[str]:
        folded = self.fold(self.spell(words))
        if self.stemmer in ("plural", "lemma"):  # These look a word up as it was written.
            return self.respell(self.stem(folded))
        return self.stem(self.respell(folded))
