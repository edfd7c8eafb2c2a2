"""From the search's measures to scores and an order."""

from collections.abc import Sequence

import numpy as np

from conceptmatch.grounding.context import Context
from conceptmatch.grounding.entries import Entries
from conceptmatch.grounding.index import Index
from conceptmatch.grounding.kin import P
from conceptmatch.grounding.words import Phrases, words_of
from conceptmatch.kernels.strings import Array
from conceptmatch.neural.sentences import SentenceEncoder
from conceptmatch.runtime import limits

# A score, a concept and its entry.
Hit = tuple[float, int, int]

SAME_WORDS = 0.9
_SHORTLIST, _BY_MEANING = 20, 8
# By scope: a name, four kinds of synonym, and an example.
_PRIORS = np.array([1, 0.7, 0.4, 0, 0.2, 0.7])
# The weights of the search's measures, then of the concept's fame, and last a constant.
_LEXICAL = np.array([3, 4, 3, 0.5, 3, 0.3, 0.5, -9.5], np.float32)
_WITH_ENCODER = np.array([2, 3, 2, 0.5, 2, 0.3, 0.5, 10, -14.5], np.float32)
_TIE = 0.02


class Ranker:
    def __init__(self, entries: Entries, encoder: SentenceEncoder | None, vectors: Array | None) -> None:
        self.entries, self.encoder, self.vectors = entries, encoder, vectors
        self.priors = _PRIORS[entries.scopes]
        self.index = Index(entries.texts, entries.concepts, self.priors)
        self.firsts = self.index.corpus.concept_offsets
        self.fame = np.log1p([np.diff(self.firsts), np.bincount(entries.concepts, entries.uses)]).T.astype(
            np.float32
        )

    def measured(self, texts: list[str], phrases: Phrases, top: int) -> tuple[Array, Array, Array]:
        """Each string's likely concepts, their best entries, and all that is weighed of them."""
        extra, nearness = np.empty((len(texts), 0), np.int32), None
        if self.encoder and self.vectors is not None:
            asked, step = self.encoder(texts), max(1, 2**24 // len(self.vectors))
            blocks = (asked[at : at + step] @ self.vectors.T for at in range(0, len(texts), step))
            nearness = np.vstack([np.maximum.reduceat(block, self.firsts[:-1], 1) for block in blocks])
            count = min(max(top, _BY_MEANING), nearness.shape[1])
            extra = np.argpartition(nearness, -count, 1)[:, -count:]
        width = min(max(_SHORTLIST, top + top // 2), len(self.fame))
        concepts, best, measures = self.index.search(phrases, width, extra, _LEXICAL)
        parts = [measures, self.fame[concepts]]
        if nearness is not None:
            parts.append(np.take_along_axis(nearness, concepts, 1)[..., None])
        return concepts, best, np.concatenate(parts, 2)

    def _same(self, text: str, equals: list[int], top: int) -> list[Hit]:
        """The concepts with a string of the same words. Examples decide, then the closer spelling."""
        texts, uses, concepts = self.entries.texts, self.entries.uses, self.entries.concepts
        lowered, words = text.casefold(), None
        best: dict[int, tuple[float, int]] = {}
        votes: dict[int, int] = {}
        for entry in equals:
            if texts[entry] == text:
                closeness = 3
            elif texts[entry].casefold() == lowered:
                closeness = 3 if texts[entry][1:] == text[1:] or " " in text else 2
            else:
                closeness = words_of(texts[entry]) == (words := words or words_of(text))
            concept, merit = int(concepts[entry]), 0.02 * closeness + 0.01 * float(self.priors[entry])
            votes[concept] = votes.get(concept, 0) + int(uses[entry]) * (1 + closeness)
            if concept not in best or merit > best[concept][0]:
                best[concept] = merit, entry
        total = sum(votes.values())
        hits = [
            (
                SAME_WORDS + 0.03 + merit
                if not total
                else SAME_WORDS + 0.3 * merit + 0.079 * votes[concept] / total,
                concept,
                entry,
            )
            for concept, (merit, entry) in best.items()
        ]
        return sorted(hits, key=lambda hit: (-hit[0], -self.fame[hit[1], 0])) if len(hits) > 1 else hits

    def _hits(self, texts: list[str], top: int) -> list[list[Hit]]:
        phrases = Phrases.of(texts)
        lengths = np.diff(phrases.offsets)
        limits.ENTRY.check(int(lengths.max()), f"The string {texts[lengths.argmax()][:40]!r}...")
        concepts, best, measures = self.measured(texts, phrases, top)
        weights = _WITH_ENCODER if self.encoder else _LEXICAL
        scores = 0.899 / (1 + np.exp(-(measures @ weights[:-1] + weights[-1]))) * (concepts >= 0)
        order = np.argsort(-scores, 1, kind="stable")[:, :top]
        rows = (np.take_along_axis(column, order, 1).tolist() for column in (scores, concepts, best))
        found = []
        for text, length, equals, *row in zip(
            texts, lengths.tolist(), self.index.equals(phrases), *rows, strict=True
        ):
            hits = self._same(text, equals, top) if equals and length else []
            taken = {-1, *[hit[1] for hit in hits]}
            found.append(
                hits + [hit for hit in zip(*row, strict=True) if hit[1] not in taken] if length else []
            )
        return found

    def _support(self, concept: int, own: set[str], context: Context) -> float:
        """How much of any one of the concept's strings the document has, besides the words asked for."""
        shares = [0.0]
        for text in self.entries.texts[self.firsts[concept] : self.firsts[concept + 1]]:
            if words := set(words_of(text)) - own:
                shares.append(len(words & context.words) / (len(words) + 0.5))
        return max(shares)

    def _untied(self, hits: list[Hit], text: str, context: Context) -> list[Hit]:
        """The hits, with those that tie for first in the order of their support. Scores stay in place."""
        least = max(hits[0][0] - _TIE, SAME_WORDS * (hits[0][0] >= SAME_WORDS))
        if hits[1][0] < least or hits[0][0] < SAME_WORDS:
            return hits
        tied, own = [hit for hit in hits if hit[0] >= least], set(words_of(text))
        order = sorted(tied, key=lambda hit: -hit[0] - 2 * _TIE * self._support(hit[1], own, context))
        return [(old[0], *new[1:]) for old, new in zip(tied, order, strict=True)] + hits[len(tied) :]

    def rank(self, texts: list[str], contexts: Sequence[Context | None], top: int) -> list[list[Hit]]:
        longs = [
            context.expand(text) if context else text for text, context in zip(texts, contexts, strict=True)
        ]
        distinct = list(dict.fromkeys(texts + longs))
        found = dict(zip(distinct, self._hits(distinct, top), strict=True))
        ranked = []
        for text, long, context in zip(texts, longs, contexts, strict=True):
            hits = found[long]
            if long != text:
                # The document's definition comes first, but it may be worded as no entry is.
                pooled = sorted(
                    [*hits, *((P["short"] * s, c, e) for s, c, e in found[text])], key=lambda hit: -hit[0]
                )
                hits = list({hit[1]: hit for hit in reversed(pooled)}.values())
                hits.sort(key=lambda hit: -hit[0])
            ranked.append((self._untied(hits, long, context) if context and len(hits) > 1 else hits)[:top])
        return ranked
