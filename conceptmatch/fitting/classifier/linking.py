"""From strings to the concepts whose own strings resemble them."""

from collections.abc import Iterable, Sequence

import numpy as np

from conceptmatch.entries.entries import SCOPES
from conceptmatch.fitting.classifier.pages import Reader
from conceptmatch.grounding import search
from conceptmatch.grounding.index import Index
from conceptmatch.grounding.words import Phrases
from conceptmatch.kernels.strings import Array
from conceptmatch.matching import index as lookup
from conceptmatch.matching.arrays import HIDDEN

# Letters in common, the share of the entry's words that the string has, and the other way round.
_MEASURES = [search.LETTERS, search.OF_ENTRY, search.OF_STRING, search.OF_CONCEPT]
_BLEND = np.zeros(len(search.MEASURES), np.float32)
_BLEND[_MEASURES[:3]] = 0.4, 0.3, 0.3
_MOST_ENTRIES = 1_000_000


class Linker:
    """Strings of numbered concepts."""

    def __init__(self, strings: Iterable[tuple[int, str]]) -> None:
        # The search needs an entry with a word; this one is of no concept.
        pairs = [(-1, "qqq"), *sorted(set(strings))]
        self.texts = [text for _, text in pairs]
        self._concepts, places = np.unique([concept for concept, _ in pairs], return_inverse=True)
        self.index = Index(self.texts, places, np.zeros(len(pairs)))

    def link(self, queries: Sequence[str], width: int, extra: Array) -> tuple[Array, Array, Array]:
        """Per query, `width` concepts and those of `extra`, or -1; their nearest texts; and the measures.

        The first measure sums up the others.
        """
        places = np.minimum(np.searchsorted(self._concepts, extra), len(self._concepts) - 1)
        places = np.where((self._concepts[places] == extra) & (extra >= 0), places, -1)
        found, texts, measures = self.index.search(Phrases.of(queries), width, places, _BLEND)
        concepts = np.where(found < 0, -1, self._concepts[found])
        overall = (measures * _BLEND).sum(axis=2, keepdims=True)
        return concepts, texts, np.dstack([overall, measures[:, :, _MEASURES]]) * (concepts >= 0)[:, :, None]


class Vocabulary:
    """The concepts that an index can report, numbered, with the ontology's own strings for them.

    Of a very large one, only the concepts `seen` in the gold can be linked to.
    """

    def __init__(self, index: lookup.Index, seen: Iterable[str]) -> None:
        labels, shown = index.labels, index.lexicon.terms[:, HIDDEN] == 0
        self.ids = labels.ids.tolist()
        self.numbers = {self.ids[number]: number for number in np.unique(labels.codes[shown, 0]).tolist()}
        own = shown & (labels.codes[:, 2] != SCOPES.index("learned"))
        if own.sum() > _MOST_ENTRIES:
            own &= np.isin(labels.codes[:, 0], [self.numbers.get(id, -1) for id in seen])
        synonyms = labels.synonyms.tolist()
        self.strings = list(
            dict.fromkeys((concept, synonyms[row]) for concept, row in labels.codes[own, :2].tolist())
        )
        self.linker = Linker(self.strings)
        self.reader = Reader(self.linker.index)

    def admit(self, ids: Iterable[str]) -> None:
        """Number concepts that only lessons name."""
        for id in sorted(set(ids) - self.numbers.keys()):
            self.numbers[id] = len(self.ids)
            self.ids.append(id)
