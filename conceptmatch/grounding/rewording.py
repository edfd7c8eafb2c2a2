"""Other ways to write a string, for one that no entry has the words of."""

from collections.abc import Container, Iterator
from itertools import pairwise

_MOST_WORDS = 12


def respaced(words: list[str], known: Container[str]) -> Iterator[list[str]]:
    """The words with two written as one, or one as two: "toe nail" and "toenail"."""
    if len(words) > _MOST_WORDS:
        return
    for at, (one, other) in enumerate(pairwise(words)):
        if one.isalpha() and other.isalpha() and one + other in known:
            yield [*words[:at], one + other, *words[at + 2 :]]
    for at, word in enumerate(words):
        for cut in range(3, len(word) - 2) if word not in known and len(word) < 40 else ():
            if word[:cut] in known and word[cut:] in known:
                yield [*words[:at], word[:cut], word[cut:], *words[at + 1 :]]
