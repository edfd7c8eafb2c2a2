"""What rules a candidate out, however alike its words are: a negation, a direction, a number, an order."""

import re
from collections.abc import Container, Iterable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import pairwise

import numpy as np

from conceptmatch.grounding.words import IDLE, Phrases, root_of, words_of
from conceptmatch.kernels.strings import Array
from conceptmatch.runtime import resources
from conceptmatch.text import english

# These deny the next word, the word before, and all that follows.
_DENY_NEXT, _DENY_LAST = {"non", "un"}, {"negative", "free"}
_DENY_REST = {"no", "not", "never", "without", "except", "excluding", "denies", "denied", "deny"}
# "Headache: no"
_ANSWERED_NO = re.compile(r"[:=?] ?(?:no|negative)\W?$", re.IGNORECASE).search
_ABSENT = {"absent", "absence", "lack", "missing", "loss", "agenesis", "aplasia", "inability", "unable"}
# With one of these a string may say what a negation does: "impaired tolerance", "absent speech".
_LESSENING = _ABSENT | {"impaired", "poor", "defective", "atresia"}
_DENYING_PREFIXES = ("non", "un", "ab", "an", "in", "im", "ir", "a")
# The two sides of these cannot change places.
_DIRECTED = {"to", "into", "from", "by"}
_ORDERING = _DIRECTED | {"ratio", "prime"}
# These can rule a pair out though only one string has them.
_ONE_SIDED = _DENY_NEXT | _DENY_LAST | _DENY_REST | _ABSENT | {"ratio", "prime"}
# An acronym that would be taken for a plural or for an idle word.
_ACRONYMS = re.compile(r"\b(?:[A-Z]{2,5}S|ON|AS|AT|IS|AN|IN)\b").findall
_SHORTEST_BASE = 4

# A scale, and a value on it.
Value = tuple[int, int | str]
_NUMBERS, _LETTERS, _FIRST_LISTED = range(3)
# The bits of `marks_of`: one for each scale, and these.
_ORDERED, _ALWAYS = 1 << 61, 1 << 62


@cache
def _opposites() -> tuple[dict[str, list[Value]], re.Pattern[str]]:
    """The values of each listed word and prefix, and a pattern of the prefixes."""
    values: dict[str, list[Value]] = {}
    for scale, row in enumerate(resources.rows("opposites"), _FIRST_LISTED):
        for value, words in enumerate(" ".join(row).split("|")):
            for word in words.split():
                values.setdefault(word if word[-1] == "-" else words_of(word)[0], []).append((scale, value))
    prefixes = "|".join(word[:-1] for word in values if word[-1] == "-")
    return values, re.compile(f"({prefixes})(?:[a-z]{{{_SHORTEST_BASE},}})?$")


@lru_cache(2**16)
def _values(word: str) -> list[Value]:
    if word.isdigit():
        return [(_NUMBERS, word.lstrip("0"))]
    if len(word) == 1:
        return [(_LETTERS, word)]
    values, prefixes = _opposites()
    return values.get(word) or (values[f"{found[1]}-"] if (found := prefixes.match(word)) else [])


def _bases(word: str) -> list[str]:
    """What a word may deny by its prefix: "typical" for "atypical". Most of these are no words."""
    return [
        word.removeprefix(prefix)
        for prefix in (_DENYING_PREFIXES if word.startswith(_DENYING_PREFIXES) else ())
        if word.startswith(prefix) and len(word) - len(prefix) >= _SHORTEST_BASE
    ]


def marks_of(texts: Sequence[str], phrases: Phrases, others: Container[str] = ()) -> Array:
    """Bits for each string, with which `may_differ` spares most pairs a close look.

    `others` are the words of the strings that these will be compared with, if those are marked without.
    """

    def bits(word: str) -> int:
        paired = others and len(word) >= _SHORTEST_BASE
        twins = [*_bases(word), *[prefix + word for prefix in _DENYING_PREFIXES]] if paired else []
        always = word in _ONE_SIDED or word.startswith("non") or any(map(others.__contains__, twins))
        scales = sum({1 << scale for scale, _ in _values(word)})
        return scales | _ORDERED * (word in _DIRECTED) | _ALWAYS * always

    marks = np.array([_ALWAYS * bool(_ACRONYMS(text)) for text in texts], np.int64)
    own = np.array(list(map(bits, phrases.words)), np.int64)[phrases.numbers]
    np.bitwise_or.at(marks, phrases.owners[own > 0], own[own > 0])
    return marks


def may_differ(ones: Array, others: Array) -> Array:
    return np.asarray(((ones & others) | ((ones | others) & _ALWAYS)) > 0)


@lru_cache(2**16)
def _said(word: str) -> tuple[str, list[Value], list[str]]:
    return root_of(word), _values(word), list(map(root_of, _bases(word)))


def _is_acronym(word: str, text: str, name: str) -> bool:
    """A word's capitals count where they were chosen: the synonym "POTS", but not the label "EARS: small"."""
    if word.lower() in IDLE:
        return not text.isupper()
    chosen = bool(name) and not (name.isupper() if text == word else text.isupper())
    return chosen or ((text == word or not text.isupper()) and word.lower() not in english.known_words())


class Meaning:
    """What one string says. `name` is that of its concept, if it is an entry."""

    def __init__(self, text: str, words: list[str], name: str = "") -> None:
        self.text, self.words = text, words
        self.acronyms = [word for word in _ACRONYMS(text) if _is_acronym(word, text, name)]
        self.says_absent = not _ABSENT.isdisjoint(words)
        self.has_order = not _ORDERING.isdisjoint(words) or sum(map(str.isdigit, words)) > 1
        self.affirmed: set[str] = set()
        self.denied: set[str] = set()
        self.prefixed: set[str] = set()
        self.values: dict[str, list[Value]] = {}
        denying, is_nitric_oxide = bool(_ANSWERED_NO(text)), "NO" in text and not text.isupper()
        for last, word, following in zip(["", *words], words, [*words[1:], ""], strict=False):
            if word == "no" and is_nitric_oxide:
                continue
            if word in _DENY_REST or (word, following) == ("negative", "for"):
                denying = last != "or"  # "with or without"
            elif word == "with":
                denying = False
            elif word not in IDLE:
                root, values, bases = _said(word)
                denied = denying or last in _DENY_NEXT or following in _DENY_LAST
                (self.denied if denied else self.affirmed).add(root)
                self.prefixed.update(bases)
                if values:
                    self.values[word] = values

    @cached_property
    def numbers(self) -> list[tuple[str, str, int]]:
        """Each number, with the word before it and its count of primes."""
        found: list[tuple[str, str, int]] = []
        for last, word in pairwise(["", *self.words]):
            if word == "prime" and found:
                found[-1] = (*found[-1][:2], found[-1][2] + 1)
            elif word.isdigit() or len(word) == 1:
                found.append((word, last, 0))
        return found


def _denies(one: Meaning, others: Sequence[Meaning]) -> bool:
    """ "non-bloody", "CD16-negative", "without aura" or "atypical", where another has the bare word."""
    for other in others if one.denied or one.prefixed else ():
        if not _LESSENING.isdisjoint(other.words):
            continue
        denied = one.denied
        if "negative" in other.words:
            # It may only stand elsewhere, as in "B cell negative selection".
            denied = {root for root in denied if len(root) < 4 or "negative" not in one.words}
        bare = ((denied | one.prefixed) - one.affirmed) & other.affirmed
        if bare and not any(bare <= each.denied | each.prefixed for each in others):
            return True
    return False


def _is_absence(one: Meaning, other: Meaning) -> bool:
    """ "absent reflexes", where the other is no more than "reflexes"."""
    return (
        one.says_absent
        and not other.says_absent
        and not other.denied
        and other.affirmed == one.affirmed - set(map(root_of, _ABSENT))
    )


def _by_scale(values: Iterable[list[Value]]) -> dict[int, set[int | str]]:
    scales: dict[int, set[int | str]] = {}
    for some in values:
        for scale, value in some:
            scales.setdefault(scale, set()).add(value)
    return scales


def _opposes(one: dict[str, list[Value]], other: dict[str, list[Value]]) -> bool:
    """Whether the words that only one has, and those that only the other has, differ on some scale."""
    if one.keys() <= other.keys() or other.keys() <= one.keys():
        return False
    ours = _by_scale(one[word] for word in one.keys() - other.keys())
    theirs = _by_scale(other[word] for word in other.keys() - one.keys())
    return any(ours[scale].isdisjoint(theirs[scale]) for scale in ours.keys() & theirs.keys())


def _primes_differ(one: Meaning, other: Meaning) -> bool:
    ours, theirs = ({(word, primes) for word, _, primes in each.numbers} for each in (one, other))
    shared = {word for word, _ in ours} & {word for word, _ in theirs}
    return any(word in shared for word, _ in ours ^ theirs)


def _sides(words: list[str], pivot: str) -> tuple[set[str], set[str]]:
    """The words that stand only before the pivot, and only after it."""
    before, after = set(words[: words.index(pivot)]) - IDLE, set(words[words.index(pivot) + 1 :]) - IDLE
    return before - after, after - before


def _is_inverse(one: Meaning, other: Meaning) -> bool:
    """ "left to right shunt", "CD8:CD4 ratio" and "2-chloro-4-nitro", beside the same words the other way."""
    for pivot in _DIRECTED.intersection(one.words).intersection(other.words):
        (before, after), (first, last) = _sides(one.words, pivot), _sides(other.words, pivot)
        if before & last and after & first:
            return True
    if "ratio" in one.words or "ratio" in other.words:
        # With no "to", the first two words that both have are its terms: "waist-hip ratio".
        shared = set(one.words).intersection(other.words) - IDLE - {"ratio"}
        terms = [[w for w in each.words if w in shared and each.words.count(w) == 1] for each in (one, other)]
        if len(terms[0]) == 2 and terms[0] == terms[1][::-1]:
            return True
    if len(one.values) < 2 or len(other.values) < 2:
        return False
    ours, theirs = ([number for number in each.numbers if number[0].isdigit()] for each in (one, other))
    order, rival = [number[0] for number in ours], [number[0] for number in theirs]
    # Numbers that each keep the word before them may move: "CD4 CD25", "type 2, stage 3".
    return order != rival and sorted(order) == sorted(rival) and set(ours) != set(theirs)


def _lacks_acronym(one: Meaning, other: Meaning) -> bool:
    """The other has "SAR" for "SARS", or nothing for the ON of "ON bipolar cell"."""

    def has(letters: str) -> bool:
        return bool(re.search(rf"\b{letters}\b", other.text, re.IGNORECASE))

    return any(not has(short) and (short.lower() in IDLE or has(short[:-1])) for short in one.acronyms)


def differ(asked: Meaning, entry: Meaning, name: Meaning | None = None) -> bool:
    """Whether a string cannot mean what an entry does. The concept's `name` adds what the entry omits."""
    known = [entry, name] if name and name is not entry else [entry]
    if asked.values and (
        _opposes(asked.values, entry.values) or _opposes(asked.values, known[-1].values | entry.values)
    ):
        return True
    if _denies(asked, known) or _denies(entry, [asked]) or _denies(known[-1], [asked]):
        return True
    if (asked.has_order or entry.has_order) and (_primes_differ(asked, entry) or _is_inverse(asked, entry)):
        return True
    if asked.says_absent != entry.says_absent and (_is_absence(asked, entry) or _is_absence(entry, asked)):
        return True
    return bool(asked.acronyms or entry.acronyms) and (
        _lacks_acronym(asked, entry) or _lacks_acronym(entry, asked)
    )
