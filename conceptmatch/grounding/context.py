"""What a document says of a string in it: the abbreviations that it defines, and the words that it uses."""

import re
from functools import cached_property, lru_cache

from conceptmatch.grounding.words import IDLE, words_of

_BRACKET = re.compile(r"[(\[]\s?([^\W_][^\s()\[\],;]{1,11})\s?[)\],;]")
_INVERSE = re.compile(r"(?<![\w-])([A-Z][\w-]{1,11}) \(([^(),;]{5,100})[),;]")
_CLAUSE = re.compile(r"[.;:!?]\s|[()\[\]\n]")
_WORD = re.compile(r"[^\W_]+")
_COMPOUND = re.compile(r"[^\W_]+(?:[-/][^\W_]+)*")
_REACH = 200


def _in_order(letters: str, before: str) -> str:
    """The shortest end of `before` that holds the letters in order, the first at a word's start."""
    lowered, at = before.lower(), len(before)
    for place in reversed(range(len(letters))):
        at = lowered.rfind(letters[place], 0, at)
        while not place and at > 0 and lowered[at - 1].isalnum():
            at = lowered.rfind(letters[place], 0, at)
        if at < 0:
            return ""
    return before[before.rfind(" ", 0, at) + 1 :]


def _long_form(short: str, before: str) -> str:
    """The words that `short` stands for, after Schwartz and Hearst 2003, or by initials in any order."""
    letters = "".join(_WORD.findall(short.removesuffix("s"))).lower()
    before = " ".join(before.split()[-min(len(letters) + 5, 2 * len(letters)) :])
    # "myotonic dystrophy (DM)"
    last = [word for word in _WORD.finditer(before) if word[0].lower() not in IDLE][-len(letters) :]
    if sorted(word[0][0].lower() for word in last) == sorted(letters):
        return before[before.rfind(" ", 0, last[0].start()) + 1 :]
    long = _in_order(letters, before)
    return long if len(long) > len(short) + 1 and short not in long.split() else ""


def _is_short_form(word: str) -> bool:
    return word[1:] != word[1:].lower() or (word[0].isupper() and not word.isalpha())


class Context:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words_of(self.text))

    @cached_property
    def definitions(self) -> dict[str, str]:
        """Each short form's long form, as first given."""
        found: dict[str, str] = {}
        for bracket in _BRACKET.finditer(self.text):
            if (short := bracket[1]) not in found and _is_short_form(short):
                before = _CLAUSE.split(self.text[max(bracket.start() - _REACH, 0) : bracket.start()])[-1]
                if long := _long_form(short, before):
                    found[short] = _spelled_out(long, found)
        for short, inside in _INVERSE.findall(self.text):
            if _is_short_form(short) and _long_form(short, inside) == inside:
                found.setdefault(short, inside)
        return {short.removesuffix("s"): long for short, long in found.items()} | found

    def expand(self, text: str) -> str:
        """The text with the document's abbreviations spelled out."""
        return text if text.islower() else _spelled_out(text, self.definitions)


@lru_cache(1)
def context_of(text: str) -> Context:
    """The last one is kept, so that a long document is read once however many strings come from it."""
    return Context(text)


def _spelled_out(text: str, definitions: dict[str, str]) -> str:
    lowered = text.lower()

    def long_form(word: re.Match[str]) -> str:
        long = definitions.get(word[0]) or definitions.get(word[0].removesuffix("s"))
        if long is None:
            return word[0] if word[0].isalnum() else _WORD.sub(long_form, word[0])
        # The text may hold the definition itself.
        return "" if long.lower() in lowered else long

    return _COMPOUND.sub(long_form, text) if definitions else text
