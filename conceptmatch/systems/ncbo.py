"""NCBO-style lookup: every literal, case-blind occurrence of an entry, then filters."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import ahocorasick
import numpy as np

from conceptmatch.entries.entries import empty_dictionary, labels_of, plain_entries
from conceptmatch.kernels.columns import END, ENTRY, START, WIDTH
from conceptmatch.kernels.compiled import group
from conceptmatch.kernels.strings import Array
from conceptmatch.ontology import Ontology
from conceptmatch.runtime import resources
from conceptmatch.settings import SYNONYM_SCOPES, NcboSettings
from conceptmatch.systems.staged import StagedAnnotator, Stages, in_order

_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)*").fullmatch
# Indexed by code point, with every one past ASCII as 128.
_BOUNDARY = np.array([point < 128 and not chr(point).isalnum() for point in range(129)])
# A sweep indexes only the entries whose ends, of this length, occur in its corpus.
_GRAM = 6


def _lower(text: str) -> str:
    """Lower case that keeps every offset and does not depend on a letter's place."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


class _Found(NamedTuple):
    text: str
    matches: Array
    whole: Array


class NcboStages(Stages[NcboSettings]):
    settings_class = NcboSettings

    def __init__(
        self, ontology: Ontology, settings: NcboSettings, corpus: Sequence[str] | None = None
    ) -> None:
        scopes = SYNONYM_SCOPES if settings.with_synonyms or corpus is not None else ()
        entries = plain_entries(
            ontology,
            settings,
            scopes,
            1 if corpus is not None else min(settings.min_term_size, 3),
        )
        if not entries:
            raise empty_dictionary(ontology, "min_term_size and with_synonyms")
        if corpus is not None and sum(len(entry.text) for entry in entries) > sum(map(len, corpus)):
            grams = {text[k : k + _GRAM] for text in map(_lower, corpus) for k in range(len(text))}
            ends = ((_lower(entry.text[:_GRAM]), _lower(entry.text[-_GRAM:])) for entry in entries)
            entries = [
                e
                for e, pair in zip(entries, ends, strict=True)
                if len(e.text) < _GRAM or grams.issuperset(pair)
            ] or entries[:1]
        self.labels = labels_of(entries)
        self._numbers: dict[str, int] = {}
        self._strings = np.array(
            [self._numbers.setdefault(_lower(e.text), len(self._numbers)) for e in entries]
        )
        self._offsets, self._entries = group(self._strings, len(self._numbers))
        self._lengths = np.array([len(string) for string in self._numbers])
        self._is_number = np.array([bool(_NUMBER(entry.text)) for entry in entries])
        self._is_name = np.array([entry.scope == "name" for entry in entries])
        self._automaton = ahocorasick.Automaton(ahocorasick.STORE_INTS)
        for string, number in self._numbers.items():
            self._automaton.add_word(string, number)
        self._automaton.make_automaton()

    def read(self, texts: Sequence[str], sentences: Array | None = None) -> _Found:
        joined = "\n".join([*texts, ""])
        if sentences is None:
            stops = np.cumsum([len(text) + 1 for text in texts])
            sentences = np.stack([stops - [len(text) + 1 for text in texts], stops - 1], axis=1)
        lower, parts = _lower(joined), [np.zeros((0, 2), np.int64)]
        for start, end in sentences.tolist():
            hits = np.fromiter(chain.from_iterable(self._automaton.iter(lower[start:end])), np.int64)
            parts.append(hits.reshape(-1, 2) + np.array([start + 1, 0]))
        ends, strings = np.concatenate(parts).T
        counts = self._offsets[strings + 1] - self._offsets[strings]
        matches = np.zeros((counts.sum(), WIDTH), np.int64)
        matches[:, END] = np.repeat(ends, counts)
        matches[:, START] = np.repeat(ends - self._lengths[strings], counts)
        firsts = np.repeat(self._offsets[strings] - (np.cumsum(counts) - counts), counts)
        matches[:, ENTRY] = self._entries[firsts + np.arange(len(matches))]
        matches = matches[in_order(matches, self.labels)]
        boundary = _BOUNDARY[
            np.minimum(np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32), 128)
        ]
        return _Found(joined, matches, boundary[matches[:, START] - 1] & boundary[matches[:, END]])

    def keep(self, found: _Found, settings: NcboSettings) -> Array:
        matches, entries = found.matches, found.matches[:, ENTRY]
        kept = matches[:, END] - matches[:, START] >= settings.min_term_size
        if settings.whole_word_only:
            kept &= found.whole
        if settings.filter_number:
            kept &= ~self._is_number[entries]
        if not settings.with_synonyms:
            kept &= self._is_name[entries]
        if words := resources.stop_words(settings.stop_words):
            numbers = [self._numbers.get(_lower(word), -1) for word in words]
            rows = np.flatnonzero(kept & np.isin(self._strings[entries], numbers))
            if settings.stop_words_case_sensitive:
                spans = matches[rows][:, [START, END]].tolist()
                rows = rows[np.array([found.text[start:end] in words for start, end in spans], bool)]
            kept[rows] = False
        return np.asarray(matches[kept])


class NcboAnnotator(StagedAnnotator):
    """A re-implementation of NCBO Annotator's lookup. It takes an ontology as `Annotator` does."""

    _stages_class = NcboStages
