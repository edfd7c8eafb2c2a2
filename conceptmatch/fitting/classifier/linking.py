"""From strings to the concepts whose own strings resemble them."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from conceptmatch.fitting.classifier.features import Usage
from conceptmatch.fitting.classifier.lookups import LEARNED
from conceptmatch.fitting.classifier.memory import Memory
from conceptmatch.fitting.classifier.tables import find
from conceptmatch.grounding import search
from conceptmatch.grounding.index import Index
from conceptmatch.grounding.words import Phrases, hashes_of
from conceptmatch.kernels.compiled import kernel, offsets_of
from conceptmatch.kernels.strings import Array, Strings
from conceptmatch.labels import Labels
from conceptmatch.matching import index as lookup
from conceptmatch.matching.arrays import HIDDEN

RULE = "classifier"
# Letters in common, the share of the entry's words that the string has, and the other way round.
_MEASURES = [search.LETTERS, search.OF_ENTRY, search.OF_STRING, search.OF_CONCEPT]
_BLEND = np.zeros(len(search.MEASURES), np.float32)
_BLEND[_MEASURES[:3]] = 0.4, 0.3, 0.3
# So many concepts are looked at for a span, and those this far behind the best are left out.
LINKS, _BEHIND, _LEAST_LIKENESS = 4, 0.2, 0.3
# A link is a concept, its nearest string, and these measures, of which the first is how alike the two are.
MEASURES = 15
_MOST_REMEMBERED, _AT_ONCE = 2**17, 2**12
_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[a-z]{3})")
_MIXED_CASE = re.compile(r"(?<![A-Za-z])[A-Za-z]*(?:[a-z][A-Z]|[A-Z]{2}[a-z]{3})[A-Za-z]*")
# A query, and the dictionary's concepts for it, with -1 for none.
Question = tuple[str, *tuple[int, ...]]


class _Searcher:
    """Some of the numbered strings, which `texts` spells."""

    def __init__(self, concepts: Array, texts: Sequence[str], numbers: Array) -> None:
        order = np.argsort(concepts, kind="stable")
        # The search needs an entry with a word; the first is of no concept.
        self._concepts, places = np.unique(np.append(-1, concepts[order]), return_inverse=True)
        self._numbers = np.append(-1, numbers[order])
        self.index = Index(["qqq", *map(texts.__getitem__, order.tolist())], places, np.zeros(len(places)))

    def places(self, concepts: Array) -> Array:
        """The index's own number for each concept, or -1."""
        return find(self._concepts, concepts)

    def search(self, phrases: Phrases, extra: Array) -> tuple[Array, Array, Array]:
        """Per query, `LINKS` concepts and those of `extra`, or -1; their nearest strings; and the measures.

        The first measure sums up the others.
        """
        places = np.where(extra >= 0, self.places(extra), -1)
        found, entries, measures = self.index.search(phrases, LINKS, places, _BLEND)
        concepts = np.where(found < 0, -1, self._concepts[found])
        measures = np.dstack([(measures * _BLEND).sum(axis=2), measures[:, :, _MEASURES]])
        return concepts, self._numbers[entries], measures * (concepts >= 0)[:, :, None]


class Vocabulary:
    """The concepts that an index can report, numbered, with the ontology's own strings for them.

    The ids `admitted` are numbered too, after the index's own.
    """

    def __init__(self, index: lookup.Index, admitted: Iterable[str] = ()) -> None:
        labels, shown = index.labels, index.lexicon.terms[:, HIDDEN] == 0
        self.ids = labels.ids.tolist()
        self.numbers = {self.ids[number]: number for number in np.unique(labels.codes[shown, 0]).tolist()}
        for id in sorted(set(admitted) - self.numbers.keys()):
            self.numbers[id] = len(self.ids)
            self.ids.append(id)
        own = labels.codes[shown & (labels.codes[:, 2] != LEARNED)].astype(np.int64)
        self.concepts, self.rows = np.divmod(np.unique(own[:, 0] << 32 | own[:, 1]), 2**32)
        """Each string's concept, and its row among the index's synonyms."""
        self.synonyms = labels.synonyms
        texts = list(map(labels.synonyms.tolist().__getitem__, self.rows.tolist()))
        self.searcher = _Searcher(self.concepts, texts, np.arange(len(texts)))
        self.usage = Usage(self.searcher.index)
        self.sizes = np.bincount(self.concepts, minlength=len(self.ids))
        """How many strings each concept has."""
        self.species, self.fame = np.zeros((2, len(self.ids)), np.int64)
        if hints := index.structures.get("names"):
            np.maximum.at(self.species, labels.codes[:, 0], hints.species)
            np.maximum.at(self.fame, labels.codes[:, 0], hints.fame)

    @cached_property
    def hashes(self) -> Array:
        return hashes_of(self.ids)


class Linker:
    """Links to a vocabulary and to the gold's mentions, but those whose lower case is among `forgotten`.

    Strings are numbered: the vocabulary's, and then the mentions. Threads may share it.
    """

    def __init__(self, vocabulary: Vocabulary, kept: Memory, forgotten: Collection[str] = ()) -> None:
        self._vocabulary, numbers = vocabulary, vocabulary.numbers
        pairs = zip(kept.ids.tolist(), kept.texts.tolist(), strict=True)
        mentions = [
            (numbers[id], text) for id, text in pairs if id in numbers and text.lower() not in forgotten
        ]
        self._concepts = np.array([concept for concept, _ in mentions], np.int64)
        self._texts = [text for _, text in mentions]
        seen = np.flatnonzero(np.isin(vocabulary.concepts, self._concepts))
        listed = zip(
            vocabulary.concepts[seen].tolist(), vocabulary.synonyms.take(vocabulary.rows[seen]), strict=True
        )
        strings = {pair: len(vocabulary.rows) + place for place, pair in enumerate(mentions)}
        strings |= dict(zip(listed, seen.tolist(), strict=True))
        concepts, numbered = (
            np.array([[pair[0], number] for pair, number in strings.items()], np.int64).reshape(-1, 2).T
        )
        self._mentions = _Searcher(concepts, [text for _, text in strings], numbered)
        self._remembered: dict[Question, bytes] = {}

    def labels(self, own: Labels) -> Labels:
        """The index's labels, and after them one for each numbered string."""
        vocabulary, added = self._vocabulary, Strings.of(self._texts)
        size = own.synonyms.offsets[-1]
        synonyms = Strings(
            np.append(own.synonyms.pool[:size], added.pool),
            np.append(own.synonyms.offsets, size + added.offsets[1:]),
        )
        codes = np.empty((len(vocabulary.rows) + added.size, 4), np.int32)
        codes[:, 0] = np.append(vocabulary.concepts, self._concepts)
        codes[:, 1] = np.append(vocabulary.rows, own.synonyms.size + np.arange(added.size))
        codes[:, 2:] = LEARNED, own.rules.size
        rules = Strings.of([*own.rules.tolist(), RULE])
        return own._replace(synonyms=synonyms, rules=rules, codes=np.vstack([own.codes, codes]))

    def links(self, questions: Sequence[Question]) -> tuple[Array, Array]:
        """The offsets of each question's links, and the links: to its own concepts and the likely others."""
        if len(remembered := self._remembered) > _MOST_REMEMBERED:
            remembered = self._remembered = {}
        new = [question for question in dict.fromkeys(questions) if question not in remembered]
        for some in (new[first : first + _AT_ONCE] for first in range(0, len(new), _AT_ONCE)):
            remembered.update(zip(some, self._link(some), strict=True))
        packed, width = list(map(remembered.__getitem__, questions)), 2 + MEASURES
        sizes = np.fromiter(map(len, packed), np.int64, len(packed)) // (4 * width)
        return offsets_of(sizes), np.frombuffer(b"".join(packed), np.float32).reshape(-1, width)

    def _parted(self, word: re.Match[str]) -> str:
        """A word that the vocabulary lacks falls apart where its case changes: "hTERT", "PKCbeta"."""
        known = word[0].lower() in self._vocabulary.searcher.index.numbers
        return word[0] if known else _CHANGE.sub(" ", word[0])

    def _link(self, questions: list[Question]) -> list[bytes]:
        """A query is compared with the gold's mentions and with the ontology's strings, each on their own."""
        phrases = Phrases.of([_MIXED_CASE.sub(self._parted, question[0]) for question in questions])
        concepts = known = np.array([question[1:] for question in questions])
        sides = []
        for searcher in self._mentions, self._vocabulary.searcher:
            sides.append(searcher.search(phrases, concepts))
            concepts = _joined(sides[-1][0], concepts)
        (own_strings, own), (its_strings, its) = (_aligned(concepts, *side) for side in sides)
        likeness = np.maximum(own[:, :, 0], its[:, :, 0])
        order = np.argsort(-likeness, axis=1, kind="stable")
        ranks, tops = order.argsort(axis=1), np.take_along_axis(likeness, order[:, :2], 1)
        wanted = (ranks < LINKS) & (likeness >= np.maximum(tops[:, :1] - _BEHIND, _LEAST_LIKENESS))
        wanted = (wanted | (_slots(concepts, known) >= 0)) & (concepts >= 0)
        lead = likeness - np.where(ranks == 0, tops[:, 1:], tops[:, :1])
        behind = [side[:, :, 0] - side[:, :, 0].max(axis=1, keepdims=True) for side in (own, its)]
        nearest = np.where(own[:, :, 0] > its[:, :, 0], own_strings, its_strings)
        # The two whole numbers travel as their bits.
        named = np.column_stack([concepts[wanted], nearest[wanted]]).astype(np.int32).view(np.float32)
        measures = np.column_stack([part[wanted] for part in (likeness, lead, ranks, own, its, *behind)])
        links = np.hstack([named, measures.astype(np.float32)])
        packed, ends = links.tobytes(), (offsets_of(wanted.sum(axis=1)) * 4 * links.shape[1]).tolist()
        return [packed[start:end] for start, end in pairwise(ends)]


@kernel
def _find_slots(wanted: Array, concepts: Array, slots: Array) -> None:
    for row in range(len(wanted)):
        for own in range(wanted.shape[1]):
            for slot in range(concepts.shape[1] if wanted[row, own] >= 0 else 0):
                if concepts[row, slot] == wanted[row, own]:
                    slots[row, own] = slot
                    break


def _slots(wanted: Array, concepts: Array) -> Array:
    """Where each of `wanted` stands in its row of `concepts`, or -1."""
    slots = np.full(wanted.shape, -1)
    _find_slots(wanted, concepts, slots)
    return slots


def _joined(found: Array, given: Array) -> Array:
    """Each row's concepts from both, once."""
    return np.hstack([found, np.where(_slots(given, found) >= 0, -1, given)])


def _aligned(wanted: Array, concepts: Array, strings: Array, measures: Array) -> tuple[Array, Array]:
    """A searcher's strings and measures in the slots of `wanted`, with zeros for a concept that it lacks."""
    slots = _slots(wanted, concepts)
    rows = np.arange(len(wanted))[:, None]
    return strings[rows, slots], measures[rows, slots] * (slots >= 0)[:, :, None]
