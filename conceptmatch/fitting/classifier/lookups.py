"""The lookup's table of candidates, as the classifier reads it."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from conceptmatch.entries.entries import SCOPES, Entry, by_rule
from conceptmatch.entries.support import CUED_RULE, DOUBTED_RULE
from conceptmatch.fitting.classifier.tables import MIX, find, places_of
from conceptmatch.kernels.columns import COST, END, ENTRY, START, VIA, WIDTH
from conceptmatch.kernels.layout import Layout
from conceptmatch.kernels.strings import Array
from conceptmatch.matching import arrays
from conceptmatch.matching.index import Dictionary, Index
from conceptmatch.matching.lookup import Reading
from conceptmatch.matching.matcher import Matcher
from conceptmatch.matching.select import NESTED, OUTBID, OVERLAPPED, SUPPRESSED
from conceptmatch.settings import AnnotatorSettings

# A match has the columns of a result, and then: its concept's number; its entry's scope; whether it needed a
# rule (1), a cue (2) or support (3); its standing; its fate; and the fate that it has without the lessons, or
# -1 if only they find it.
CONCEPT, SCOPE, RULED, STANDING, FATE, PLAIN_FATE = range(WIDTH, WIDTH + 6)
# The standings. `COVERED` is what the dictionary would report but for a match that overlaps it.
REJECTED, COVERED, CHOSEN = range(3)
LEARNED = SCOPES.index("learned")


class Probes:
    """Finds every occurrence of some strings as lessons would match them, whatever else stands there."""

    def __init__(self, entries: Sequence[Entry], settings: AnnotatorSettings) -> None:
        off = "abbreviations", "coordination", "measurements", "any_order", "adjective_forms", "word_synonyms"
        self._settings = settings.replace(find_all_matches=True, **dict.fromkeys(off, False))
        self._index = Dictionary(entries, settings.tokenizer).index(self._settings)
        self._local = threading.local()

    def find(self, text: str, documents: Array | None = None) -> Array:
        """A table of matches, of all candidates that pass the checks."""
        if not hasattr(self._local, "matcher"):
            self._local.matcher = Matcher(self._index, self._settings)
        lookup, reading = self._local.matcher.lookup, self._local.matcher.read(text, None, documents)
        rows = lookup.candidates(self._settings, reading)
        rows = rows[rows[:, START].argsort(kind="stable")]
        return np.asarray(lookup.results(self._settings, reading, rows))


def identities(matches: Array) -> Array:
    """Equal for the same concept on the same spans."""
    return np.asarray(places_of(matches) * MIX + matches[:, CONCEPT].astype(np.uint64))


class Looked(NamedTuple):
    """Joined texts, and the candidates in them with their fates, in bytes."""

    text: str
    reading: Reading
    selected: Array
    plain: Array
    """The same, had nothing been learned."""


class Lookups:
    """For one thread. `numbers` renumbers the index's concepts. Only `rejected` keeps such matches."""

    def __init__(
        self, index: Index, settings: AnnotatorSettings, numbers: Array | None = None, rejected: bool = True
    ) -> None:
        self.matcher, self._settings, self._rejected = Matcher(index, settings), settings, rejected
        # The gold may have a gap where the dictionary fills it.
        self._with_gaps = settings.replace(fill_gaps=False)
        self._codes, self._numbers = index.labels.codes, numbers
        self._ruled = (~by_rule(index.labels, "")).astype(np.int8)
        self._ruled[by_rule(index.labels, CUED_RULE)], self._ruled[by_rule(index.labels, DOUBTED_RULE)] = 2, 3
        # Each ends with the value for a candidate of no entry.
        self._shown = np.append(index.lexicon.terms[:, arrays.HIDDEN] == 0, False)
        self._learned = np.append(self._codes[:, 2] == LEARNED, False)

    def look(self, layout: Layout, sentences: Array | None = None) -> Looked:
        lookup, settings = self.matcher.lookup, self._settings
        reading = self.matcher.read(layout.text, sentences, layout.documents)
        candidates = lookup.candidates(settings, reading)
        unlearned = candidates[~self._learned[candidates[:, ENTRY]]]
        return Looked(
            layout.text, reading, *(lookup.select(settings, reading, c) for c in (candidates, unlearned))
        )

    def matches(self, looked: Looked, start: int, end: int) -> Array:
        """A row for each reading that starts between these bytes, in code points and in no order."""
        own, plain = (
            self._distinct(looked.reading, rows[slice(*rows[:, START].searchsorted([start, end]))])
            for rows in (looked.selected, looked.plain)
        )
        if not self._rejected:
            return np.asarray(own[own[:, STANDING] != REJECTED])
        keys, plain_keys = identities(own), identities(plain)
        own[:, PLAIN_FATE] = np.append(plain[:, FATE], -1)[find(plain_keys, keys)]
        displaced = plain[(find(keys, plain_keys) < 0) & (plain[:, STANDING] == CHOSEN)]
        displaced[:, STANDING], displaced[:, FATE], displaced[:, PLAIN_FATE] = REJECTED, OUTBID, 0
        return np.vstack([own, displaced])

    def _distinct(self, reading: Reading, selected: Array) -> Array:
        """The best row for each reading, in the order of their identities."""
        results, fates = self.matcher.lookup.results, selected[:, arrays.FATE]
        chosen = results(self._settings, reading, selected)
        shown = self._shown[selected[:, ENTRY]]
        revived = selected[shown]
        revived[:, arrays.FATE] = 0
        others = results(self._with_gaps, reading, revived)
        rows = np.full((len(chosen) + len(others), PLAIN_FATE + 1), -1)
        rows[:, :WIDTH] = np.vstack([chosen, others])
        rows[:, STANDING] = np.append(np.full(len(chosen), CHOSEN), COVERED * _is_covered(selected)[shown])
        rows[:, FATE] = np.append(np.zeros(len(chosen)), np.where(fates, fates, NESTED)[shown])
        concepts, entries = self._codes[rows[:, ENTRY], 0], rows[:, ENTRY]
        rows[:, CONCEPT] = concepts if self._numbers is None else self._numbers[concepts]
        rows[:, SCOPE], rows[:, RULED] = (
            self._codes[entries, 2],
            np.maximum(self._ruled[entries], rows[:, VIA] > 0),
        )
        rows = rows[np.lexsort((rows[:, COST], -rows[:, STANDING]))]
        return rows[np.unique(identities(rows), return_index=True)[1]]


def _is_covered(selected: Array) -> Array:
    """Whether each row is the cheapest reading of its span, and lost to nothing but an overlap."""
    fates, spans = selected[:, arrays.FATE], selected[:, [START, END]]
    standing = (fates == 0) | (fates == NESTED) | (fates == OVERLAPPED)
    costs = np.where(standing | (fates == SUPPRESSED), selected[:, COST], 2**62)
    opens = np.diff(spans, axis=0, prepend=-1).any(axis=1)
    return np.asarray(
        standing & (costs == np.minimum.reduceat(costs, np.flatnonzero(opens))[opens.cumsum() - 1])
    )
