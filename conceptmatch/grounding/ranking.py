"""From the search's measures to scores and an order."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice, repeat
from operator import itemgetter

import numpy as np

from conceptmatch.grounding import search
from conceptmatch.grounding.context import Context, without_short_forms
from conceptmatch.grounding.entries import Entries
from conceptmatch.grounding.index import Index
from conceptmatch.grounding.meaning import Meaning, differ, marks_of, may_differ
from conceptmatch.grounding.rewording import respaced
from conceptmatch.grounding.weights import LEXICAL, WITH_ENCODER
from conceptmatch.grounding.words import Phrases, words_of
from conceptmatch.kernels.strings import Array
from conceptmatch.neural.sentences import SentenceEncoder
from conceptmatch.runtime import limits

# A score, a concept and its entry.
Hit = tuple[float, int, int]

SAME_WORDS, _MOST_ALIKE = 0.9, 0.899
# From this up a candidate is more often right than wrong.
LIKELY = 0.5
# Below this, one is seldom worth a look.
LEAST_USEFUL = 0.03
_BY_MEANING = 8
# The first candidate is weighed against so many, however many are asked for.
_RIVALS = 5
# By scope: a name; an exact, narrow, broad or related synonym; an example.
_PRIORS = np.array([1, 0.7, 0.4, 0, 0.2, 0.7])
# What chooses a concept's best entry: the first four of the search's measures.
_BLEND = np.array([1.0, 3.0, 0.7, 1.0], np.float32)
# The factors for an abbreviation's own matches, where its long form finds the concept too, and where not.
_SECONDED, _UNEXPANDED = 0.8, 0.45
_TIE = 0.01
_MOST_MEANINGS = 2**16


def _pooled(hits: Iterable[Hit]) -> list[Hit]:
    """Each concept's best, in order."""
    best: dict[int, Hit] = {}
    for hit in sorted(hits, key=itemgetter(0), reverse=True):
        best.setdefault(hit[1], hit)
    return list(best.values())


class Ranker:
    def __init__(self, entries: Entries, encoder: SentenceEncoder | None, vectors: Array | None) -> None:
        self.entries, self.encoder, self.vectors = entries, encoder, vectors
        self.priors = _PRIORS[entries.scopes]
        self.index = Index(entries.texts, entries.concepts, self.priors)
        self.firsts = self.index.corpus.concept_offsets
        counts = np.diff(self.firsts), np.bincount(entries.concepts, entries.uses), entries.children
        self.fame = np.log1p(np.column_stack(counts), dtype=np.float32)
        self.marks = marks_of(entries.texts, self.index.phrases)
        self._meanings: dict[int, Meaning] = {}
        if vectors is not None:
            totals = np.add.reduceat(vectors, self.firsts[:-1])
            self.centres = totals / np.linalg.norm(totals, axis=1, keepdims=True)

    def measured(self, texts: list[str], phrases: Phrases, top: int) -> tuple[Array, Array, Array]:
        """Each string's likely concepts, their best entries, and all that is weighed of them."""
        extra: Array = np.empty((len(texts), 0), np.int32)
        nearness = None
        if self.encoder and self.vectors is not None:
            asked, step = self.encoder(texts), max(1, 2**24 // len(self.vectors))
            blocks = (asked[at : at + step] @ self.vectors.T for at in range(0, len(texts), step))
            nearness = np.vstack([np.maximum.reduceat(block, self.firsts[:-1], 1) for block in blocks])
            count = min(max(top, _BY_MEANING), len(self.fame))
            extra = np.argpartition(nearness, -count, 1)[:, -count:]
        width = min(max(search.SHORTLIST, top + top // 2), len(self.fame))
        concepts, best, measures = self.index.search(phrases, width, extra, _BLEND)
        counts = [search.EXTRA, search.MISSING]
        measures[..., counts] = np.log1p(measures[..., counts])
        mutual = measures[..., search.OF_ENTRY] * measures[..., search.OF_STRING]
        parts = [measures, mutual[..., None] ** 4, self.fame[concepts]]
        if nearness is not None:
            parts.append(np.take_along_axis(nearness, concepts, 1)[..., None])
            parts.append(self.centres[concepts] @ asked[..., None])
        return concepts, best, np.concatenate(parts, 2)

    def _meaning(self, entry: int) -> Meaning:
        if (meaning := self._meanings.get(entry)) is None:
            if len(self._meanings) > _MOST_MEANINGS:
                self._meanings = {}
            text, name = self.entries.texts[entry], self.entries.names[self.entries.concepts[entry]]
            meaning = Meaning(text, self.index.phrases.words_at(entry), name)
            self._meanings[entry] = meaning
        return meaning

    def allowed(
        self, texts: list[str], phrases: Phrases, concepts: Array, best: Array, order: Array, count: int
    ) -> Array:
        """Per string, the first `count` slots in `order` whose concepts it may mean; then -1."""
        names, marks = self.firsts[:-1][concepts], marks_of(texts, phrases, self.index.numbers)
        doubtful = may_differ(marks[:, None], self.marks[best] | self.marks[names])
        found = []
        rows = zip(*(one.tolist() for one in (order, concepts, best, names, doubtful)), strict=True)
        for text, words, (slots, own, entries, firsts, doubts) in zip(
            texts, phrases.spelled(), rows, strict=True
        ):
            asked = Meaning(text, words) if any(doubts) else None
            fitting = (
                slot
                for slot in slots
                if own[slot] >= 0
                and not (
                    asked
                    and doubts[slot]
                    and differ(asked, self._meaning(entries[slot]), self._meaning(firsts[slot]))
                )
            )
            found.append(list(islice(chain(fitting, repeat(-1)), min(count, len(slots)))))
        return np.array(found)

    def _same(self, text: str, words: list[str], equals: list[int]) -> list[Hit]:
        """The concepts with a string of the same words. Examples decide, then spelling, then scope."""
        texts, uses, concepts = self.entries.texts, self.entries.uses, self.entries.concepts
        lowered = text.casefold()
        best: dict[int, tuple[float, int]] = {}
        votes: dict[int, int] = {}
        asked = None
        for entry in equals:
            if texts[entry].casefold() == lowered:
                # Case tells symbols apart, but not phrases.
                closeness = 3 if " " in text or texts[entry][1:] == text[1:] else 2
            elif differ(asked := asked or Meaning(text, words), self._meaning(entry)):
                continue
            else:
                closeness = self.index.phrases.words_at(entry) == words
            concept, merit = concepts.item(entry), 0.02 * closeness + 0.01 * self.priors.item(entry)
            votes[concept] = votes.get(concept, 0) + uses.item(entry) * (1 + closeness)
            if concept not in best or merit > best[concept][0]:
                best[concept] = merit, entry
        total = sum(votes.values())
        hits = [
            (round(SAME_WORDS + (0.3 * merit + 0.079 * votes[c] / total if total else 0.03 + merit), 4), c, e)
            for c, (merit, e) in best.items()
        ]
        return sorted(hits, key=lambda hit: (-hit[0], -self.fame[hit[1]].sum())) if len(hits) > 1 else hits

    def _alike(self, texts: list[str], phrases: Phrases, top: int) -> list[list[Hit]]:
        concepts, best, measures = self.measured(texts, phrases, top)
        weights = WITH_ENCODER if self.encoder else LEXICAL
        merits = (measures * weights[0, :-2]).sum(2, dtype=np.float64)
        slots = self.allowed(texts, phrases, concepts, best, np.argsort(-merits, 1, kind="stable"), top)
        rows = np.arange(len(texts))[:, None]
        odds = np.exp(merits[rows, slots] - merits[rows, slots[:, :1]]) * (slots >= 0)
        lead = -np.log(odds[:, :_RIVALS].sum(1).clip(min=1))
        first = np.column_stack([measures[rows[:, 0], slots[:, 0]], lead, np.ones(len(texts))])
        chances = 1 / (1 + np.exp(-(first * weights[1]).sum(1, keepdims=True)))
        scores = (chances.clip(max=_MOST_ALIKE) * odds).round(4)
        columns = (one.tolist() for one in (scores, concepts[rows, slots], best[rows, slots]))
        return [
            list(zip(*row, strict=True))[:count]
            for count, *row in zip((slots >= 0).sum(1).tolist(), *columns, strict=True)
        ]

    def _hits(self, texts: list[str], top: int) -> list[list[Hit]]:
        phrases = Phrases.of(texts)
        lengths = np.diff(phrases.offsets)
        limits.ENTRY.check(int(lengths.max()), f"The string {texts[lengths.argmax()][:40]!r}...")
        found = self._alike(texts, phrases, top)
        others: list[tuple[int, list[str]]] = []
        for row, (equals, words) in enumerate(
            zip(self.index.equals(phrases), phrases.spelled(), strict=True)
        ):
            if not words:
                found[row] = []
            elif equals:
                found[row] = _pooled(self._same(texts[row], words, equals) + found[row])
            else:
                others += [(row, other) for other in respaced(words, self.index.numbers)]
        equal = self.index.equals(Phrases.of([" ".join(words) for _, words in others])) if others else []
        for (row, words), equals in zip(others, equal, strict=True):
            found[row] = _pooled(self._same(texts[row], words, equals) + found[row])
        return found

    def _support(self, concept: int, asked: set[str], context: Context) -> float:
        """From 0 to 1, by the longest of the concept's other strings whose words the document all has."""
        texts = self.entries.texts[self.firsts[concept] : self.firsts[concept + 1]]
        others = (set(words_of(text)) - asked for text in texts)
        return max((len(w) / (len(w) + 0.5) for w in others if w <= context.words), default=0)

    def _untied(self, hits: list[Hit], text: str, context: Context) -> list[Hit]:
        """The hits, with those that tie for first put lower by the support that they lack."""
        tied = [hit for hit in hits if hit[0] >= hits[0][0] - _TIE]
        if len(tied) < 2 or tied[-1][0] < SAME_WORDS <= tied[0][0]:
            return hits
        asked = set(words_of(text))
        supports = [self._support(concept, asked, context) for _, concept, _ in tied]
        least = SAME_WORDS if tied[0][0] >= SAME_WORDS else 0
        untied = [
            (round(max(score - _TIE * (max(supports) - support), least), 4), concept, entry)
            for (score, concept, entry), support in zip(tied, supports, strict=True)
        ]
        return _pooled(untied + hits[len(tied) :])

    def rank(self, texts: list[str], contexts: Sequence[Context | None], top: int) -> list[list[Hit]]:
        longs = [c.expand(text) if c else text for text, c in zip(texts, contexts, strict=True)]
        bare = {text: without_short_forms(text) for text in texts}
        distinct = list(dict.fromkeys([*texts, *longs, *bare.values()]))
        # A few more than one, so that the first does not depend on how many are asked for.
        found = dict(zip(distinct, self._hits(distinct, max(top, _RIVALS)), strict=True))
        ranked = []
        for text, long, context in zip(texts, longs, contexts, strict=True):
            hits = found[text] if bare[text] == text else _pooled(found[text] + found[bare[text]])
            if long != text:
                # The document's definition comes first, but it may be worded as no entry is.
                seconded = {concept for _, concept, _ in found[long][:_RIVALS]}
                own = [
                    (round(s * (_SECONDED if c in seconded else _UNEXPANDED), 4), c, e) for s, c, e in hits
                ]
                hits = _pooled(found[long] + own)
            ranked.append((self._untied(hits, long, context) if context and hits else hits)[:top])
        return ranked
