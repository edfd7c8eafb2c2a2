"""Reading a word with one typing error as the vocabulary's word."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from conceptmatch.errors import ConceptMatchError
from conceptmatch.runtime import resources
from conceptmatch.text.frequency import counts
from conceptmatch.text.languages import Language

# In a shorter word, one letter too often makes another word.
SHORTEST = 6


@cache
def real_words(language: Language) -> frozenset[str]:
    """pyspellchecker's list, which is far longer than that of the words which symbols are told from."""
    if not (listed := counts(language.code)):
        raise ConceptMatchError(
            f"typos needs a list of words, and there is none for language={language.code}. Set typos=0."
        )
    return language.known_words.union(word if word.isascii() else language.fold(word) for word in listed)


def one_edit_apart(one: str, other: str) -> bool:
    """By a letter added, dropped or changed, or by two swapped."""
    at = next(
        (k for k, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other))
    )
    if len(one) != len(other):
        return one[at + 1 :] == other[at:] or one[at:] == other[at + 1 :]
    swapped = one[at : at + 2] == other[at : at + 2][::-1]
    return one != other and one[at + 1 + swapped :] == other[at + 1 + swapped :]


def _contrast(one: str, other: str) -> bool:
    for row in resources.rows("contrasts"):
        for part in row:
            for found in re.finditer(part, one):
                before, after = one[: found.start()], one[found.end() :]
                if any(before + rival.strip("^$") + after == other for rival in row):
                    return True
    return False


def _may_be_a_word(one: str, other: str) -> bool:
    """Whether two words one edit apart differ as real ones do: "peliosis", "poliosis"; "cystic", "cystis".

    Such pairs differ in one letter of their first syllable, in their ending, or in parts such as "micro".
    """
    changed = [at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b]
    if len(one) == len(other) and len(changed) == 1 and changed[0] in (1, 2, len(one) - 1):
        return True
    return one == f"{other}d" or _contrast(one, other)


def _places(word: str, size: int) -> Iterator[tuple[str, str, int]]:
    """One error after the first letter leaves the first three or the last two as they were."""
    yield from ((word[:3], "", size), (word[0], word[-2:], size))


class Speller:
    def __init__(
        self, words: Mapping[str, int], known: Iterable[str], language: Language, shortest: int = SHORTEST
    ) -> None:
        """`words` has the token id of each of the vocabulary's words, in lower case and in normal form.

        `known` has those that rules derived too, which are never altered either.
        """
        self._ids, self._known, self._real = words, frozenset(known), real_words(language)
        self._shortest = shortest
        self._near = defaultdict(list)
        for word in words:
            if len(word) >= shortest and word.isalpha():
                for place in _places(word, len(word)):
                    self._near[place].append(word)

    def correct(self, word: str, normal: str) -> str | None:
        """The word that was meant, if this is no word or symbol, and only one is near."""
        lower = word.lower()
        if len(word) < self._shortest or not word.isalpha() or word[1:] != lower[1:]:
            return None
        if any(form in self._known or form in self._real for form in (lower, normal)):
            return None
        for form in filter(None, dict.fromkeys((lower, normal))):
            places = (place for size in range(len(form) - 1, len(form) + 2) for place in _places(form, size))
            near = {
                other
                for place in places
                for other in self._near.get(place, ())
                if one_edit_apart(form, other)
            }
            if near:
                sure = len({self._ids[other] for other in near}) == 1 and not _may_be_a_word(form, min(near))
                return word[0] + min(near)[1:] if sure else None
        return None
