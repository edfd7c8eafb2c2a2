"""From the search's measures to scores and an order."""

from collections.abc import Iterable, Sequence
from operator import itemgetter

import numpy as np

from conceptmatch.grounding.context import Context
from conceptmatch.grounding.entries import Entries
from conceptmatch.grounding.index import Index
from conceptmatch.grounding.rewording import conjuncts, respaced
from conceptmatch.grounding.words import Phrases, words_of
from conceptmatch.kernels.strings import Array
from conceptmatch.neural.sentences import SentenceEncoder
from conceptmatch.runtime import limits

# A score, a concept and its entry.
Hit = tuple[float, int, int]

SAME_WORDS = 0.9
# In the benchmarks, no first candidate below this was right.
LEAST_USEFUL = 0.1
_SHORTLIST, _BY_MEANING = 20, 8
# By scope: a name; an exact, narrow, broad or related synonym; an example.
_PRIORS = np.array([1, 0.7, 0.4, 0, 0.2, 0.7])
# A logistic model of being right. It weighs the search's measures; the logarithms of the concept's numbers
# of strings, examples and children; any encoder's cosines to its nearest string and to their mean; and 1.
_LEXICAL = np.array([1.0, 3.0, 0.7, 1.0, 2.2, 0.12, 0.1, 0.14, -6.4], np.float32)
_WITH_ENCODER = np.array([0.35, 1.4, 0, 0.8, 1.3, 0.05, 0.06, 0.12, 2.9, 0.7, -5.6], np.float32)
# The factors for the own matches of an abbreviation that is defined, and for a part of a coordination.
_UNEXPANDED, _CONJUNCT = 0.8, 0.75
_TIE = 0.01


def _pooled(hits: Iterable[Hit]) -> list[Hit]:
    """Each concept's best, in order."""
    best: dict[int, Hit] = {}
    for hit in sorted(hits, key=itemgetter(0), reverse=True):
        best.setdefault(hit[1], hit)
    return list(best.values())


def _scaled(hits: Iterable[Hit], factor: float) -> list[Hit]:
    return [(round(score * factor, 4), concept, entry) for score, concept, entry in hits]


class Ranker:
    def __init__(self, entries: Entries, encoder: SentenceEncoder | None, vectors: Array | None) -> None:
        self.entries, self.encoder, self.vectors = entries, encoder, vectors
        self.priors = _PRIORS[entries.scopes]
        self.index = Index(entries.texts, entries.concepts, self.priors)
        self.firsts = self.index.corpus.concept_offsets
        counts = np.diff(self.firsts), np.bincount(entries.concepts, entries.uses), entries.children
        self.fame = np.log1p(np.column_stack(counts), dtype=np.float32)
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
        width = min(max(_SHORTLIST, top + top // 2), len(self.fame))
        concepts, best, measures = self.index.search(phrases, width, extra, _LEXICAL)
        parts = [measures, self.fame[concepts]]
        if nearness is not None:
            parts.append(np.take_along_axis(nearness, concepts, 1)[..., None])
            parts.append(self.centres[concepts] @ asked[..., None])
        return concepts, best, np.concatenate(parts, 2)

    def _same(self, text: str, words: list[str], equals: list[int]) -> list[Hit]:
        """The concepts with a string of the same words. Examples decide, then spelling, then scope."""
        texts, uses, concepts = self.entries.texts, self.entries.uses, self.entries.concepts
        lowered = text.casefold()
        best: dict[int, tuple[float, int]] = {}
        votes: dict[int, int] = {}
        for entry in equals:
            if texts[entry].casefold() == lowered:
                # Case tells symbols apart, but not phrases.
                closeness = 3 if " " in text or texts[entry][1:] == text[1:] else 2
            else:
                closeness = words_of(texts[entry]) == words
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
        weights = _WITH_ENCODER if self.encoder else _LEXICAL
        logits = (measures * weights[:-1]).sum(2, dtype=np.float64) + weights[-1]
        scores = (SAME_WORDS - 0.001) / (1 + np.exp(-logits)) * (concepts >= 0)
        order = np.argsort(-scores, 1, kind="stable")[:, :top]
        columns = (
            np.take_along_axis(one, order, 1).ravel().tolist() for one in (scores.round(4), concepts, best)
        )
        hits, counts = list(zip(*columns, strict=True)), (concepts >= 0).sum(1).clip(max=top).tolist()
        return [
            hits[at : at + count]
            for at, count in zip(range(0, len(hits), order.shape[1]), counts, strict=True)
        ]

    def _hits(self, texts: list[str], top: int) -> list[list[Hit]]:
        phrases = Phrases.of(texts)
        lengths = np.diff(phrases.offsets)
        limits.ENTRY.check(int(lengths.max()), f"The string {texts[lengths.argmax()][:40]!r}...")
        found = self._alike(texts, phrases, top)
        others: list[tuple[int, str, float]] = []
        for row, (equals, words) in enumerate(
            zip(self.index.equals(phrases), phrases.spelled(), strict=True)
        ):
            if not words:
                found[row] = []
            elif equals:
                found[row] = _pooled(self._same(texts[row], words, equals) + found[row])
            else:
                others += [(row, " ".join(other), 1) for other in respaced(words, self.index.numbers)]
                others += [(row, " ".join(other), _CONJUNCT) for other in conjuncts(words)]
        equal = self.index.equals(Phrases.of([text for _, text, _ in others])) if others else []
        for (row, _, factor), equals in zip(others, equal, strict=True):
            if equals:
                found[row] = _pooled(_scaled(self._same(texts[row], [], equals), factor) + found[row])
        return found

    def _support(self, concept: int, asked: set[str], context: Context) -> float:
        """From 0 to 1, by the longest of the concept's other strings whose words the document all has."""
        texts = self.entries.texts[self.firsts[concept] : self.firsts[concept + 1]]
        others = (set(words_of(text)) - asked for text in texts)
        return max((len(w) / (len(w) + 0.5) for w in others if w <= context.words), default=0)

    def _untied(self, hits: list[Hit], text: str, context: Context) -> list[Hit]:
        """The hits, with those that tie for first in the order of their support. Scores stay in place."""
        tied = [hit for hit in hits if hit[0] >= hits[0][0] - _TIE]
        if len(tied) < 2 or tied[-1][0] < SAME_WORDS <= tied[0][0]:
            return hits
        asked = set(words_of(text))
        order = sorted(tied, key=lambda hit: -hit[0] - _TIE * self._support(hit[1], asked, context))
        return [(old[0], *new[1:]) for old, new in zip(tied, order, strict=True)] + hits[len(tied) :]

    def rank(self, texts: list[str], contexts: Sequence[Context | None], top: int) -> list[list[Hit]]:
        longs = [c.expand(text) if c else text for text, c in zip(texts, contexts, strict=True)]
        distinct = list(dict.fromkeys(texts + longs))
        # A few more than one, so that the first does not depend on how many are asked for.
        found = dict(zip(distinct, self._hits(distinct, max(top, 5)), strict=True))
        ranked = []
        for text, long, context in zip(texts, longs, contexts, strict=True):
            hits = found[text]
            if long != text:
                # The document's definition comes first, but it may be worded as no entry is.
                hits = _pooled(found[long] + _scaled(hits, _UNEXPANDED))
            ranked.append((self._untied(hits, long, context) if context and hits else hits)[:top])
        return ranked
