"""From distinct words to the ids and traits that the kernels read."""

from collections.abc import Callable
from itertools import compress
from typing import NamedTuple

import numpy as np

from conceptmatch.kernels.columns import WAYS
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import FOLDED, KIN, ROOT, SPELLING, STOP, TRAITS
from conceptmatch.runtime import resources
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.text.languages import language
from conceptmatch.text.normalise import Normaliser
from conceptmatch.text.traits import traits

NO_CLITIC = -2
_BITS = [1 << bit for bit in range(len(WAYS))]


def normaliser_of(settings: AnnotatorSettings) -> Normaliser:
    return Normaliser(
        settings.tokenizer,
        settings.case_match,
        settings.stemmer,
        settings.language,
        settings.spelling_variants,
    )


def ways_of(settings: AnnotatorSettings) -> int:
    """The bits of `VIA` that these settings allow."""
    return sum(compress(_BITS, map(vars(settings).get, WAYS)))


def stop_words_of(settings: AnnotatorSettings) -> set[str]:
    """The normal forms, in lower case, that are stop words."""
    words = list(resources.stop_words(settings.stop_words))
    if (
        words
        and isinstance(settings.stop_words, tuple)
        and (settings.spelling_variants or settings.language != "en")
    ):
        words += normaliser_of(settings)(words)
    return {word.lower() for word in words}


class Words:
    """Distinct words. They remember their last normal forms, which the next settings often share."""

    def __init__(self, words: list[str], remember: int = 1) -> None:
        self.words, self._remember = words, remember
        self._normal: dict[Normaliser, list[str]] = {}

    def normal(self, normaliser: Normaliser) -> list[str]:
        if (normal := self._normal.get(normaliser)) is None:
            normal = normaliser(self.words)
            self._normal = dict([*self._normal.items(), (normaliser, normal)][-self._remember :])
        return normal


class Encoded(NamedTuple):
    """Per distinct word: its token id and, if matches are checked, its stricter and looser forms."""

    ids: Array
    forms: Array
    clitic: int = NO_CLITIC
    """The id of "s", if that is to be taken out of possessives."""


def clitic_of(settings: AnnotatorSettings, number: Callable[[list[str]], Array]) -> int:
    return int(number(["s"])[0]) if settings.spelling_variants else NO_CLITIC


def encode(
    words: Words, settings: AnnotatorSettings, checks: int, number: Callable[[list[str]], Array]
) -> Encoded:
    """Encode the words of entries or of a text; `number` gives a list of strings their vocabulary rows."""
    normaliser = normaliser_of(settings)
    normal = words.normal(normaliser)
    ids = number(normal)
    if stop_words := stop_words_of(settings):
        ids[[k for k, word in enumerate(normal) if word.lower() in stop_words]] = STOP
    forms = np.zeros((len(normal) if checks else 0, KIN + 1), np.int32)
    if checks:
        spellings, tongue = normaliser.spell(words.words), language(settings.language)
        forms[:, SPELLING] = number(spellings)
        forms[:, FOLDED] = number(normaliser.respell([spelling.lower() for spelling in spellings]))
        forms[:, TRAITS] = [traits(spelling, tongue) for spelling in spellings]
        if settings.is_loose:
            forms[:, ROOT] = number(normaliser.roots(normal) if settings.adjective_forms else normal)
    return Encoded(ids, forms, clitic_of(settings, number))
