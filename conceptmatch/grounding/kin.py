"""How far the words that lookup takes for synonyms are trusted in a ranking, and which can be left out."""

from functools import cache, lru_cache

import numpy as np

from conceptmatch.grounding.search import SAME_ROOT, Lists
from conceptmatch.grounding.words import Phrases, hashes_of, words_of
from conceptmatch.kernels.compiled import group
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.kinship import exchanges
from conceptmatch.matching.runs import distinct
from conceptmatch.runtime import resources
from conceptmatch.text import derivations

# The trust in a listed synonym.
_LISTED = 0.8
_MIX = np.uint64(0x9E3779B97F4A7C15)


@cache
def _listed() -> dict[str, list[str]]:
    listed: dict[str, list[str]] = {}
    for row in resources.rows("same-words"):
        words = [word for written in row for word in words_of(written)]
        for word in words:
            listed.setdefault(word, []).extend(words)
    return listed


@lru_cache(2**16)
def relatives(word: str) -> dict[str, float]:
    """The words that lookup lets stand for one, and how far: its adjectives or its noun, and its synonyms."""
    derived = (
        *derivations.adjectives(word),
        *derivations.medical_adjectives(word),
        *derivations.nouns_of_adjective(word),
    )
    found = dict.fromkeys(derived, SAME_ROOT)
    return found | {other: _LISTED for other in _listed().get(word, ()) if other not in (word, *found)}


def kinship(phrases: Phrases, keys: Array, concepts: Array, counts: Array) -> tuple[Lists, Array, Array]:
    """Each word's stand-ins, how far each is trusted, and the share of a word's concepts that can spare it.

    "Renal cyst" and "kidney cyst" name one concept, so they are a case of one word standing for the other.
    `counts` is the number of concepts that use each word.
    """
    size, owners = len(phrases.words), phrases.owners
    whole = keys + concepts.astype(np.uint64) * _MIX
    telling = ~phrases.idle[phrases.numbers]
    owners, words = owners[telling], phrases.numbers[telling].astype(np.int64)
    rest, homes = whole[owners] - hashes_of(phrases.words)[words], concepts[owners].astype(np.int64)

    whole, firsts = np.unique(whole, return_index=True)
    spare = whole[np.searchsorted(whole, rest).clip(max=len(whole) - 1)] == rest
    spared = np.bincount(distinct(homes[spare] * size + words[spare]) % size, minlength=size)

    # Symbols and numbers tell concepts apart, whatever one concept may be called.
    usable = np.array([len(word) > 2 and word.isalpha() for word in phrases.words], bool)[words]
    # Names with the same words teach nothing more than one of them.
    usable &= np.isin(owners, firsts)
    pairs = sorted(exchanges(rest[usable], words[usable], homes[usable]).items())
    ones, others, shared = np.array([(*pair, count) for pair, count in pairs], np.int64).reshape(-1, 3).T
    ones, others, shared = np.r_[ones, others], np.r_[others, ones], np.r_[shared, shared]
    share = shared / (np.sqrt(counts[ones] * counts[others]) + 2)
    trust = np.minimum(1.3 * share**0.25 * shared / (shared + 0.4), 0.9).astype(np.float32)
    offsets, order = group(ones, size)
    return Lists(offsets, others[order].astype(np.int32)), trust[order], spared / (counts + 3)
