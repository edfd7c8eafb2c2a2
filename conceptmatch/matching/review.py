"""The strings of a vocabulary that an index lacks, or matches less freely than their owner may expect."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from conceptmatch.entries.entries import SCOPES, Exclusions, by_rule
from conceptmatch.entries.support import CUED_RULE, DOUBTED_RULE
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import FLAGS, PER_ENTRY, RELATED, TRAITS
from conceptmatch.matching.index import Index
from conceptmatch.matching.runs import distinct
from conceptmatch.ontology import Concept
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.text.bits import ACRONYM, COMPOUND, HOMOGRAPH

_SUPPORTED = "matched only beside another name of their concept"


class Remark(NamedTuple):
    id: str
    text: str
    fate: str
    reason: str
    remedy: str


def _pairs(index: Index, entries: Array) -> Array:
    """The concept and the string of each of these entries as one number, in order and once each."""
    codes = index.labels.codes
    return distinct(codes[entries, 0].astype(np.int64) << 32 | codes[entries, 1])


def _strings(index: Index, pairs: Array) -> set[tuple[str, str]]:
    ids, synonyms = index.labels.ids.take(pairs >> 32), index.labels.synonyms.take(pairs & 0xFFFFFFFF)
    return set(zip(ids, synonyms, strict=True))


def _exact_in_case(index: Index) -> Array:
    lexicon = index.lexicon
    if not lexicon.checks & PER_ENTRY:
        return np.zeros(0, np.int64)
    alone = np.flatnonzero((np.diff(lexicon.offsets) == 1) & by_rule(index.labels, ""))
    traits = lexicon.forms[lexicon.offsets[alone], TRAITS]
    acronym = (traits & ACRONYM > 0) & (lexicon.terms[alone, FLAGS] & RELATED == 0)
    return np.asarray(alone[acronym | (traits & (HOMOGRAPH | COMPOUND) > 0)])


def review(index: Index, settings: AnnotatorSettings, concepts: Iterable[Concept]) -> Iterator[Remark]:
    """Of the strings of these concepts, apart from those that the user excluded by name."""
    own_strings = index.labels.codes[:, 2] != SCOPES.index("learned")
    own_strings &= ~by_rule(index.labels, "former_names")
    live, excluded = (
        _pairs(index, (np.diff(index.lexicon.offsets) > 0) & own_strings),
        Exclusions(settings.exclude),
    )
    unsure, ambiguous, recased = (
        _strings(index, _pairs(index, by_rule(index.labels, rule)))
        for rule in ("acronym_support", "ambiguous", "capitals")
    )
    doubted = _strings(index, _pairs(index, by_rule(index.labels, DOUBTED_RULE, CUED_RULE)))
    exact = _strings(index, _pairs(index, _exact_in_case(index))) - recased
    strict, numbers = (
        {id for id, _ in unsure | ambiguous | doubted | exact},
        dict(zip(index.labels.ids.tolist(), count())),
    )
    bounds = np.searchsorted(live >> 32, np.arange(len(numbers) + 2)).tolist()
    for concept in concepts:
        number = numbers.get(concept.id, len(numbers))
        own = live[bounds[number] : bounds[number + 1]]
        if (
            len(own) == len({concept.name, *(text for text, _ in concept.synonyms)})
            and concept.id not in strict
        ):
            continue
        kept = _strings(index, own)
        for text, scope in () if concept.obsolete else ((concept.name, "name"), *concept.synonyms):
            key = concept.id, text
            if key in unsure:
                remedy = f"--acronym-support none --min-length {min(settings.min_length, 2)}"
                yield Remark(*key, _SUPPORTED, "acronyms", remedy)
            elif key in ambiguous and text.isalpha():
                yield Remark(*key, _SUPPORTED, "they have an everyday sense", "--preset general")
            elif key in doubted:
                yield Remark(*key, _SUPPORTED, "they have other senses", "--needs-support none")
            elif key in exact:
                yield Remark(*key, "case-sensitive", "they look like symbols", "--case-match ignore")
            elif key in kept or not text or text in excluded:
                continue
            elif scope != "name" and (
                scope not in settings.scopes or (scope, settings.synonyms) == ("related", "specific")
            ):
                yield Remark(*key, "dropped", "they are not exact synonyms", "--synonyms all")
            elif len(text) < settings.min_length:
                yield Remark(
                    *key, "dropped", f"they have under {settings.min_length} characters", "--min-length 1"
                )
            elif settings.acronym_support == "all" and text.isupper():
                yield Remark(*key, "dropped", "they may be symbols of genes", "--acronym-support short")
            elif (concept.id, text.replace("_", " ")) not in kept:
                remedy = "--common-words keep --stop-words none"
                yield Remark(*key, "dropped", "they are everyday words, numbers or signs", remedy)
