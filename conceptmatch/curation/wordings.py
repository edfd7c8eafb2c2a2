"""When two stretches of text are the same words to a curator, and where some words stand in a text."""

import re
from collections.abc import Iterable, Iterator

import ahocorasick

from conceptmatch.documents import Span

_LONGEST_SYMBOL = 4


def _lower(text: str) -> str:
    """Lower case that keeps every offset."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def wording(text: str) -> str:
    """The words in any case, but for a short symbol, since WAS is not "was"."""
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_SYMBOL and text[1:] != text[1:].lower() else _lower(text)


def _pattern(words: str, whole: bool = True) -> re.Pattern[str]:
    """The words in a text in lower case."""
    before = r"(?<![^\W_])" * (whole and words[0].isalnum())
    after = r"(?![^\W_])" * (whole and words[-1].isalnum())
    return re.compile(before + r"\s+".join(map(re.escape, _lower(words).split())) + after)


def occurrences(words: str, text: str) -> list[Span]:
    """Where a text has these whole words, in any case."""
    return [match.span() for match in _pattern(words).finditer(_lower(text))]


def overlapping(words: str, text: str, start: int, end: int) -> Span | None:
    """Where a text has these words over some of a span. Whole words go before parts of words."""
    reach = 4 * len(words) + 100  # The text may have more white space than the words.
    low = max(start - reach, 0)
    window = _lower(text[low : end + reach])
    for whole in True, False:
        for match in re.finditer(f"(?=({_pattern(words, whole).pattern}))", window):
            if low + match.start(1) < end and start < low + match.end(1):
                return low + match.start(1), low + match.end(1)
    return None


class Finder:
    """Finds many wordings in one pass over a text."""

    def __init__(self, wordings: Iterable[str]) -> None:
        by_first_word: dict[str, list[tuple[str, re.Pattern[str]]]] = {}
        for words in wordings:
            by_first_word.setdefault(_lower(words).split()[0], []).append((words, _pattern(words)))
        self._automaton = ahocorasick.Automaton()
        for word, group in by_first_word.items():
            self._automaton.add_word(word, (len(word), group))
        self._automaton.make_automaton()

    def find(self, text: str) -> Iterator[tuple[Span, str]]:
        if not len(self._automaton):
            return
        lower = _lower(text)
        for last, (size, group) in self._automaton.iter(lower):
            for words, pattern in group:
                match = pattern.match(lower, last + 1 - size)
                if match and wording(text[match.start() : match.end()]) == words:
                    yield match.span(), words
