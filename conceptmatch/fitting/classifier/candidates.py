"""The pool: every site with its likely concepts, and the evidence for each."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from conceptmatch.entries.entries import SCOPES
from conceptmatch.fitting.classifier import memory
from conceptmatch.fitting.classifier.linking import Linker, Vocabulary
from conceptmatch.fitting.classifier.memory import Memory
from conceptmatch.fitting.classifier.pages import Match, Page
from conceptmatch.fitting.classifier.rivals import rivalry
from conceptmatch.fitting.classifier.sites import Sites, Spans, sites_of
from conceptmatch.grounding.words import hashes_of
from conceptmatch.kernels.strings import Array

# So many concepts are looked at for a span, and those this far behind the best are left out.
_LINKS, _BEHIND, _LEAST_LIKENESS = 4, 0.2, 0.3
# A span of less than this chance needs to be this much like a string of its concept.
_UNLIKELY, _CLOSE = 0.01, 0.7
_SHARES = (
    (memory.MENTIONS, memory.OCCURRENCES),
    (memory.READINGS, memory.MENTIONS),
    (memory.READINGS, memory.OCCURRENCES),
    (memory.UNDER_HEADING, memory.CONCEPT),
)


class Candidate(NamedTuple):
    spans: Spans
    id: str
    match: Match | None
    nearest: str
    """The string of the ontology or the gold that is most like it."""


class _Link(NamedTuple):
    concept: int
    nearest: str
    measures: list[float]
    """The first is how alike the two strings are."""


def _how(match: Match | None) -> list[float]:
    if match is None:
        return [0, -1, -1, -1, -1]
    return [1 + match.chosen, SCOPES.index(match.found.scope), bool(match.found.rule), match.cost, match.via]


class Pool:
    """Gathers candidates. Mentions whose text is among `forgotten`, in lower case, are not linked to."""

    def __init__(self, vocabulary: Vocabulary, kept: Memory, forgotten: Collection[str] = ()) -> None:
        self._ids, self._numbers, self._memory = vocabulary.ids, vocabulary.numbers, kept
        pairs = zip(kept.ids.tolist(), kept.texts.tolist(), strict=True)
        mentions = [
            (self._numbers[id], text)
            for id, text in pairs
            if id in self._numbers and text.lower() not in forgotten
        ]
        seen = {number for number, _ in mentions}
        self._vocabulary = vocabulary.linker
        self._mentions = Linker([*mentions, *(pair for pair in vocabulary.strings if pair[0] in seen)])

    def _link(self, asked: list[tuple[str, tuple[int, ...]]]) -> list[list[_Link]]:
        """For each query and the dictionary's concepts for it: those, and the likely others.

        A query is compared with the gold's mentions and with the ontology's strings, each on their own.
        """
        queries = [query for query, _ in asked]
        concepts = np.array([[*known, *[-1] * _LINKS][:_LINKS] for _, known in asked])
        sides = []
        for linker in self._mentions, self._vocabulary:
            sides.append(linker.link(queries, _LINKS, concepts))
            concepts = _joined(sides[-1][0], concepts)
        aligned = [_aligned(concepts, *side) for side in sides]
        (own_texts, own), (its_texts, its) = aligned
        likeness = np.maximum(own[:, :, 0], its[:, :, 0])
        order = np.argsort(-likeness, axis=1, kind="stable")
        ranks, tops = order.argsort(axis=1), np.take_along_axis(likeness, order[:, :2], 1)
        lead = likeness - np.where(ranks == 0, tops[:, 1:], tops[:, :1])
        behind = [side[:, :, 0] - side[:, :, 0].max(axis=1, keepdims=True) for side in (own, its)]
        measures = np.dstack([likeness, lead, ranks, own, its, *behind])
        likely = (ranks < _LINKS) & (likeness >= np.maximum(tops[:, :1] - _BEHIND, _LEAST_LIKENESS))
        links = []
        for row, (_, known) in enumerate(asked):
            found = []
            slots = {concept: slot for slot, concept in enumerate(concepts[row].tolist())}
            for concept in dict.fromkeys([*known, *concepts[row, likely[row]].tolist()]):
                if (slot := slots.get(concept)) is None:  # The dictionary gives it very many readings.
                    found.append(_Link(concept, "", [0.0] * measures.shape[2]))
                    continue
                linker, texts = (
                    (self._mentions, own_texts)
                    if own[row, slot, 0] > its[row, slot, 0]
                    else (self._vocabulary, its_texts)
                )
                found.append(_Link(concept, linker.texts[texts[row, slot]], measures[row, slot].tolist()))
            links.append(found)
        return links

    def _questions(self, sites: Sites) -> list[tuple[str, tuple[int, ...]]]:
        known = (tuple(self._numbers[match.found.id] for match in some) for some in sites.matches)
        return list(zip(sites.queries, known, strict=True))

    def _counts(self, strings: Array, headings: Array, ids: list[str]) -> list[Array]:
        concepts = hashes_of(ids)
        counts = [self._memory.tally(kind, strings, concepts, headings) for kind in memory.KINDS]
        return [*counts, *((counts[part] + 0.1) / (counts[whole] + 0.3) for part, whole in _SHARES)]

    def gather(self, pages: Sequence[Page]) -> tuple[list[list[Candidate]], Array]:
        """Each page's candidates, and a row of evidence for every one of them."""
        every = [sites_of(page, self._memory.chains) for page in pages]
        asked = list(dict.fromkeys(one for sites in every if sites for one in self._questions(sites)))
        links = dict(zip(asked, self._link(asked) if asked else (), strict=True))
        pooled: list[list[Candidate]] = [[] for _ in pages]
        parts = []
        for candidates, sites in zip(pooled, every, strict=True):
            if sites is None:
                continue
            rows, places, owners = [], [], []
            for k, question in enumerate(self._questions(sites)):
                spans, matches = sites.spans[k], {match.found.id: match for match in sites.matches[k]}
                least = _CLOSE if sites.evidence[k, 0] < _UNLIKELY else 0
                for concept, nearest, measures in links[question]:
                    if (match := matches.get(id := self._ids[concept])) or measures[0] >= least:
                        candidates.append(Candidate(spans, id, match, nearest))
                        rows.append(measures + _how(match))
                        places.append((spans[0][0], spans[-1][1], concept))
                        owners.append(k)
            if candidates:
                own, evidence = np.array(rows), sites.evidence[owners]
                standing = rivalry(np.array(places), evidence[:, 0] ** 0.5 * own[:, 0] ** 3)
                parts.append(
                    (np.hstack([evidence, own, standing]), sites.keys[owners], sites.headings[owners])
                )
        if not parts:
            return pooled, np.zeros((0, 0), np.float32)
        evidence, strings, headings = map(np.concatenate, zip(*parts, strict=True))
        counts = self._counts(strings, headings, [candidate.id for some in pooled for candidate in some])
        return pooled, np.hstack([evidence, *counts], dtype=np.float32)


def _joined(found: Array, given: Array) -> Array:
    """Each row's concepts from both, once."""
    return np.hstack([found, np.where((given[:, :, None] == found[:, None]).any(axis=2), -1, given)])


def _aligned(wanted: Array, concepts: Array, texts: Array, measures: Array) -> tuple[Array, Array]:
    """A linker's texts and measures in the slots of `wanted`, with zeros for a concept that it lacks."""
    equal = (wanted[:, :, None] == concepts[:, None]) & (wanted >= 0)[:, :, None]
    rows, slots = np.arange(len(wanted))[:, None], equal.argmax(axis=2)
    return texts[rows, slots], measures[rows, slots] * equal.any(axis=2)[:, :, None]
