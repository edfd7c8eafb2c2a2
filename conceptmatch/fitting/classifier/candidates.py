"""The pool: every site with its likely concepts, and the evidence for each.

Stored trees know the evidence by its place, so new evidence goes at the end.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from conceptmatch.fitting.classifier import lookups, memory, topic
from conceptmatch.fitting.classifier.linking import LINKS, MEASURES, Linker, Vocabulary
from conceptmatch.fitting.classifier.lookups import CONCEPT, FATE, PLAIN_FATE, REJECTED, STANDING
from conceptmatch.fitting.classifier.memory import Memory
from conceptmatch.fitting.classifier.pages import Page
from conceptmatch.fitting.classifier.rivals import rivalry
from conceptmatch.fitting.classifier.sites import Sites, sites_of
from conceptmatch.fitting.classifier.species import spoken
from conceptmatch.fitting.classifier.tables import MIX, find, highest, runs, totals
from conceptmatch.kernels.columns import BY_SIGN, BY_TYPO, COST, ENTRY, GAP_END, VIA
from conceptmatch.kernels.strings import Array

# A span of less than this chance needs to be this much like a string of its concept.
_UNLIKELY, _CLOSE = 0.01, 0.7
_SHARES = (
    (memory.MENTIONS, memory.OCCURRENCES),
    (memory.READINGS, memory.MENTIONS),
    (memory.READINGS, memory.OCCURRENCES),
    (memory.UNDER_HEADING, memory.CONCEPT),
)


class Candidates(NamedTuple):
    rows: Array
    """As the page's matches, in order. One that is none of those has -1 for its fate, and a nearest string's
    number for its entry."""
    evidence: Array
    """A row per measure."""


def _known(page: Page, sites: Sites) -> Array:
    """Per site, the dictionary's best few concepts, or -1."""
    at, matches = sites.of_matches[sites.of_matches >= 0], page.matches[sites.of_matches >= 0]
    worth = matches[:, CONCEPT], matches[:, COST], matches[:, PLAIN_FATE] != 0, -matches[:, STANDING]
    order = np.lexsort((*worth, at))
    at, concepts = at[order], matches[order, CONCEPT]
    ranks, known = np.arange(len(at)) - at.searchsorted(at), np.full((len(sites.spans), LINKS), -1)
    known[at[ranks < LINKS], ranks[ranks < LINKS]] = concepts[ranks < LINKS]
    return known


def _how(rows: Array) -> list[Array]:
    """What the dictionary made of each candidate."""
    # Stored trees know a sign as 3, and no flag above that of typos.
    via = rows[:, VIA] % (2 * BY_TYPO) | 3 * (rows[:, VIA] & BY_SIGN > 0)
    facts = rows[:, lookups.SCOPE], rows[:, lookups.RULED], rows[:, COST], via
    return [rows[:, STANDING], *(np.where(rows[:, FATE] < 0, -1, column) for column in facts)]


class Pool:
    """Gathers candidates. Mentions whose text is among `forgotten`, in lower case, are not linked to."""

    def __init__(self, vocabulary: Vocabulary, kept: Memory, forgotten: Collection[str] = ()) -> None:
        self._vocabulary, self._memory = vocabulary, kept
        self.linker = Linker(vocabulary, kept, forgotten)

    def _linked(self, page: Page, sites: Sites) -> tuple[Array, Array, Array]:
        """Each candidate's site, row and measures of likeness."""
        known, keys = _known(page, sites), sites.asks.astype(np.uint64)
        for column in known.T.astype(np.uint64):
            keys = keys * MIX + column
        _, distinct, asks = np.unique(keys, return_index=True, return_inverse=True)
        queries = map(sites.queries.__getitem__, sites.asks[distinct].tolist())
        offsets, links = self.linker.links(list(zip(queries, *known[distinct].T.tolist(), strict=True)))
        owners, places = runs(offsets[asks], offsets[asks + 1])
        (concepts, nearest), measures = links[places, :2].view(np.int32).T, links[places, 2:]

        # The dictionary may give a span more readings than are linked.
        at, matches = sites.of_matches, page.matches
        readings = at << 32 | matches[:, CONCEPT]
        order = readings.argsort()
        matched = np.append(order, -1)[find(readings[order], owners << 32 | concepts)]
        unlinked = np.append((matches[:, STANDING] != REJECTED) | (matches[:, PLAIN_FATE] == 0), False)
        unlinked[matched] = False
        rows = np.zeros((len(owners), matches.shape[1]), np.int64)
        rows[:, : GAP_END + 1], rows[:, [FATE, PLAIN_FATE]] = sites.spans[owners], -1
        rows[:, ENTRY], rows[:, CONCEPT] = nearest, concepts
        rows[matched >= 0] = matches[matched[matched >= 0]]
        kept = (matched >= 0) | (sites.evidence[0, owners] >= _UNLIKELY) | (measures[:, 0] >= _CLOSE)
        owners, rows = (
            np.append(owners[kept], at[unlinked[:-1]]),
            np.vstack([rows[kept], matches[unlinked[:-1]]]),
        )
        measures = np.vstack([measures[kept], np.zeros((unlinked.sum(), MEASURES), np.float32)])
        order = np.lexsort((rows[:, CONCEPT], owners))
        return owners[order], rows[order], measures[order].T

    def _counts(self, strings: Array, headings: Array, concepts: Array) -> list[Array]:
        hashes = self._vocabulary.hashes[concepts]
        counts = [self._memory.tally(kind, strings, hashes, headings).T for kind in memory.KINDS]
        return [*counts, *((counts[part] + 0.1) / (counts[whole] + 0.3) for part, whole in _SHARES)]

    def _support(self, sites: Sites, owners: Array, rows: Array, strengths: Array) -> list[Array]:
        """What the dictionary's checks, the concept's other strings and its other readings say."""
        concepts = sites.pieces[owners] << 32 | rows[:, CONCEPT]
        strings = concepts.astype(np.uint64) * MIX + sites.keys[owners]
        plain, matched = rows[:, PLAIN_FATE] == 0, rows[:, FATE] >= 0
        otherwise = [totals(concepts, some) - totals(strings, some) for some in (plain, strengths)]
        at_site = [np.bincount(owners, some)[owners] - some for some in (plain, matched, *otherwise)]
        return [
            rows[:, FATE],
            rows[:, PLAIN_FATE],
            *otherwise,
            *at_site,
            self._vocabulary.sizes[rows[:, CONCEPT]],
        ]

    def _context(self, page: Page, sites: Sites, owners: Array, concepts: Array) -> list[Array]:
        """What the rest of the piece says of the concept's species, and how it echoes the concept's names."""
        searcher, tokens = self._vocabulary.searcher, sites.tokens[owners]
        species = self._vocabulary.species[concepts]
        speaks = spoken(page.species, page.bounds, tokens[:, 0], sites.pieces[owners], species)
        asked = np.column_stack([tokens, np.maximum(searcher.places(concepts), 0)])
        echo = topic.overlap(
            searcher.index.corpus, searcher.index.lexicon.words.weights, page.words, page.bounds, asked
        )
        behind = highest(owners, echo[topic.WEIGHT]) - echo[topic.WEIGHT]
        return [species, speaks, echo, behind, self._vocabulary.fame[concepts]]

    def gather(self, page: Page) -> Candidates:
        sites = sites_of(page, self._memory.chains)
        owners, rows, measures = self._linked(page, sites)
        strengths = sites.evidence[0, owners] ** 0.5 * measures[0].astype(float) ** 3
        parts = [
            sites.evidence[:, owners],
            measures,
            *_how(rows),
            *rivalry(rows, sites.pieces[owners], strengths),
        ]
        parts += self._counts(sites.keys[owners], sites.headings[owners], rows[:, CONCEPT])
        parts += self._support(sites, owners, rows, strengths)
        parts += self._context(page, sites, owners, rows[:, CONCEPT])
        pieces = sites.pieces[owners]
        parts += (
            sites.frequencies[owners],
            totals(pieces, sites.evidence[0, owners]) / np.bincount(pieces)[pieces],
        )
        return Candidates(rows, np.vstack(parts, dtype=np.float32, casting="unsafe"))
