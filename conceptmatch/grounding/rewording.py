"""Other ways to write a string, for one that no entry has the words of."""

from collections.abc import Container, Iterator
from itertools import pairwise

from conceptmatch.grounding.words import normal

_CONJUNCTIONS = ("and", "or")
_MOST_WORDS = 12


def respaced(words: list[str], known: Container[str]) -> Iterator[list[str]]:
    """The words with two written as one, or one as two: "toe nail" and "toenail"."""
    if len(words) > _MOST_WORDS:
        return
    for at, (one, other) in enumerate(pairwise(words)):
        if one.isalpha() and other.isalpha() and (joined := normal(one + other)) in known:
            yield [*words[:at], joined, *words[at + 2 :]]
    for at, word in enumerate(words):
        for cut in range(3, len(word) - 2) if word not in known and len(word) < 40 else ():
            if word[:cut] in known and word[cut:] in known:
                yield [*words[:at], word[:cut], word[cut:], *words[at + 1 :]]


def conjuncts(words: list[str]) -> Iterator[list[str]]:
    """What "breast and ovarian cancer" or "cleft lip and palate" may join."""
    places = [at for at, word in enumerate(words) if word in _CONJUNCTIONS]
    if places and len(words) <= _MOST_WORDS:
        left, right = words[: places[0]], words[places[-1] + 1 :]
        if left and right:
            if len(right) > 1:
                yield left + right[1:]
                yield left[:-1] + right
            elif len(left) > 1:
                yield left[:-1] + right
