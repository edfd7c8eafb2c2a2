"""What a document says of a string in it: the abbreviations that it defines, and the words that it uses."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from conceptmatch.grounding.words import words_of
from conceptmatch.text.abbreviations import definitions_in

_WORD = re.compile(r"[^\W_]+")
_COMPOUND = re.compile(r"[^\W_]+(?:[-/][^\W_]+)*")


def defined(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each short form's long form as first given, with earlier short forms in it spelled out."""
    found: dict[str, str] = {}
    for short, long in pairs:
        # A string is expanded wherever it has the short form, so that must not be a word.
        if short not in found and not short.islower():
            found[short] = spelled_out(long, found)
    return {short.removesuffix("s"): long for short, long in found.items()} | found


class Context:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words_of(self.text))

    @cached_property
    def definitions(self) -> dict[str, str]:
        return defined(definitions_in(self.text))

    def expand(self, text: str) -> str:
        """The text with the document's abbreviations spelled out."""
        return text if text.islower() else spelled_out(text, self.definitions)


@lru_cache(1)
def context_of(text: str) -> Context:
    """The last one is kept, so that a long document is read once however many strings come from it."""
    return Context(text)


def without_short_forms(text: str) -> str:
    """A string without an abbreviation that it defines itself: "forced vital capacity (FVC)"."""
    return Context(text).expand(text) if "(" in text else text


def spelled_out(text: str, definitions: dict[str, str]) -> str:
    lowered = text.lower()

    def long_form(word: re.Match[str]) -> str:
        long = definitions.get(word[0]) or definitions.get(word[0].removesuffix("s"))
        if long is None:
            return word[0] if word[0].isalnum() else _WORD.sub(long_form, word[0])
        # The text may hold the definition itself.
        return "" if long.lower() in lowered else long

    return _COMPOUND.sub(long_form, text) if definitions else text
