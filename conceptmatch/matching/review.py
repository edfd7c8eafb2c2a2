"""The strings of a vocabulary that an index lacks, or matches less freely than their owner may expect."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from conceptmatch.dictionary.entries import UNSURE_RULE, Exclusions
from conceptmatch.matching.arrays import FLAGS, LOOSE, PER_ENTRY, TRAITS
from conceptmatch.matching.index import Index, by_rule
from conceptmatch.ontology import Concept
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.text.bits import ACRONYM, COMPOUND, HOMOGRAPH


class Remark(NamedTuple):
    id: str
    text: str
    fate: str
    reason: str
    remedy: str


def _strings(index: Index, entries: np.ndarray) -> set[tuple[str, str]]:
    ids, synonyms = index.labels.ids.tolist(), index.labels.synonyms.tolist()
    return {
        (ids[concept], synonyms[synonym]) for concept, synonym in index.labels.codes[entries, :2].tolist()
    }


def _exact_in_case(index: Index) -> np.ndarray:
    lexicon = index.lexicon
    if not lexicon.checks & PER_ENTRY:
        return np.zeros(0, np.int64)
    alone = np.flatnonzero((np.diff(lexicon.offsets) == 1) & by_rule(index.labels, ""))
    traits = lexicon.forms[lexicon.offsets[alone], TRAITS]
    acronym = (traits & ACRONYM > 0) & (lexicon.terms[alone, FLAGS] & LOOSE == 0)
    return np.asarray(alone[acronym | (traits & (HOMOGRAPH | COMPOUND) > 0)])


def review(index: Index, settings: AnnotatorSettings, concepts: Iterable[Concept]) -> Iterator[Remark]:
    """Of the strings of these concepts, apart from those that the user excluded by name."""
    kept, excluded = _strings(index, np.diff(index.lexicon.offsets) > 0), Exclusions(settings.exclude)
    unsure = _strings(index, by_rule(index.labels, UNSURE_RULE))
    exact = _strings(index, _exact_in_case(index)) - _strings(index, by_rule(index.labels, "capitals"))
    for concept in concepts:
        for text, scope in () if concept.obsolete else ((concept.name, "name"), *concept.synonyms):
            key = concept.id, text
            if key in unsure:
                remedy = f"--acronym-support none --min-length {min(settings.min_length, 2)}"
                yield Remark(*key, "matched only beside another name of their concept", "acronyms", remedy)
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
            elif (concept.id, text.replace("_", " ")) not in kept:
                remedy = "--common-words keep --stop-words none"
                yield Remark(*key, "dropped", "they are everyday words, numbers or signs", remedy)
