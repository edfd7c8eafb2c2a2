"""A fitted dictionary's annotations as its classifier chooses them, and as a curator overrules it."""

import re
import threading
from bisect import bisect_right
from collections.abc import Iterator, Sequence

import numpy as np

from conceptmatch.annotations import Annotation, Annotations
from conceptmatch.documents import Span, covered_text
from conceptmatch.entries.entries import Entry
from conceptmatch.entries.learned import Lesson
from conceptmatch.fitting.classifier.candidates import Candidate, Pool
from conceptmatch.fitting.classifier.forest import choose
from conceptmatch.fitting.classifier.linking import Vocabulary
from conceptmatch.fitting.classifier.lookups import Lookups, probing
from conceptmatch.fitting.classifier.model import Model
from conceptmatch.fitting.classifier.pages import Page
from conceptmatch.io.container import Section
from conceptmatch.kernels.columns import END, START
from conceptmatch.kernels.layout import Layout, has_edges
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.index import Dictionary, Index
from conceptmatch.matching.matcher import Matcher
from conceptmatch.ontology import Concept
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.systems.system import annotate_laid_out

RULE = "classifier"
_SHOWN = 10


class Ranker:
    """Threads may share it. `index` holds the ontology's entries and those of `lessons`."""

    def __init__(
        self, stored: Section, index: Index, settings: AnnotatorSettings, lessons: Sequence[Lesson]
    ) -> None:
        self.model, self._index, self._settings = Model.unpack(stored), index, settings
        edits = sorted(set(lessons) ^ set(self.model.lessons))
        probes = [Entry(e.text, Concept(e.text, ""), "learned", e.text, "", e.before, e.after) for e in edits]
        self._edits = Dictionary(probes, settings.tokenizer).index(probing(settings)) if edits else None
        self._vocabulary = Vocabulary(index, self.model.memory.ids.tolist())
        self._names = dict(zip(index.labels.ids.tolist(), index.labels.names.tolist(), strict=True))
        self._pool = Pool(self._vocabulary, self.model.memory, {edit.text.lower() for edit in edits})
        self._local = threading.local()

    def weigh(
        self, texts: Sequence[str], sentences: Array | None = None
    ) -> list[tuple[Page, list[Candidate], Array]]:
        """For each text, all its candidates and their chances."""
        if not hasattr(self._local, "lookups"):
            self._local.lookups = Lookups(self._index, self._settings)
            self._local.edits = self._edits and Matcher(self._edits, probing(self._settings))
        pages = [
            self._vocabulary.reader.read(text, self._local.lookups.matches(text, sentences)) for text in texts
        ]
        pooled, rows = self._pool.gather(pages)
        chances = np.split(self.model.forest.chances(rows), np.cumsum(list(map(len, pooled)))[:-1])
        return list(zip(pages, pooled, chances, strict=True))

    def account(self, text: str, id: str | None) -> Iterator[str]:
        """For `explain`: the likeliest candidates, the dictionary's own, and the best for `id`."""
        [(_, candidates, chances)] = self.weigh([text])
        least, to_overlap = self.model.thresholds
        overlap = (
            f"and {to_overlap:.2f} where it overlaps a likelier one" if to_overlap <= 1 else "and no overlap"
        )
        yield "The classifier's candidates"
        yield f"  It keeps those with a chance of {least:.2f}, {overlap}. An edited row overrules it."
        order = np.argsort(-chances, kind="stable").tolist()
        wanted = [k for k in order if candidates[k].id == id][:3]
        for rank, k in enumerate(order):
            spans, concept, match, nearest = candidates[k]
            if rank < _SHOWN or k in wanted or (match and match.chosen):
                origin = "the dictionary's match" if match else f"like {nearest!r}"
                reading = f"{covered_text(text, spans)!r} as {concept} ({self._names[concept]})"
                yield f"  {chances[k]:.2f} {reading}, {origin}"
        if not (wanted if id else order):
            yield f"  It has no candidate{f' for {id}' if id else ''}."

    def annotate_batch(self, texts: Sequence[str]) -> list[Annotations]:
        results = self.annotate([Layout([text]).text if has_edges(text) else text for text in texts])
        pending = iter(results)
        return [annotate_laid_out(lambda *_: next(pending), text, None) for text in texts]

    def annotate(self, texts: Sequence[str], sentences: Array | None = None) -> list[Annotations]:
        """Texts that are laid out already. `sentences` are those of the only one."""
        results = []
        for page, candidates, chances in self.weigh(texts, sentences):
            if sentences is not None:
                chances = chances * _within(
                    [(c.spans[0][0], c.spans[-1][1]) for c in candidates], sentences.tolist()
                )
            chosen = choose(candidates, chances, *self.model.thresholds)
            found = [self._annotation(page.text, candidates[k], round(float(chances[k]), 4)) for k in chosen]
            results.append(Annotations.of(page.text, self._overruled(page, found) if self._edits else found))
        return results

    def _annotation(self, text: str, candidate: Candidate, chance: float) -> Annotation:
        spans, id, match, nearest = candidate
        if match:
            return match.found._replace(score=chance)
        covered = covered_text(text, spans)
        return Annotation(
            spans[0][0], spans[-1][1], id, self._names[id], covered, spans, nearest, "learned", RULE, chance
        )

    def _overruled(self, page: Page, found: list[Annotation]) -> list[Annotation]:
        """Where the text of an edited row stands, or its abbreviation, the dictionary has the last word."""
        sites = [
            (start, end)
            for start, end in self._local.edits.matches(page.text, None)[:, [START, END]].tolist()
        ]
        edited = {page.text[start:end] for start, end in sites}
        for short, long in page.context.definitions.items():
            if long in edited:
                sites += (use.span() for use in re.finditer(rf"\b{re.escape(short)}s?\b", page.text))
        chosen = [match.found for match in page.matches if match.chosen]
        forced = [
            a
            for a, inside in zip(chosen, _within([(a.start, a.end) for a in chosen], sites), strict=True)
            if inside
        ]
        taken = {place for a in forced for start, end in a.spans for place in range(start, end)}
        return [a._replace(score=1.0) for a in forced] + [
            a
            for a, inside in zip(found, _within([(a.start, a.end) for a in found], sites), strict=True)
            if not inside and all(taken.isdisjoint(range(start, end)) for start, end in a.spans)
        ]


def _within(spans: Sequence[Span], regions: Sequence[Span]) -> list[bool]:
    """Whether each span lies inside one of the regions."""
    ordered = sorted(regions)
    starts, reach = [start for start, _ in ordered], np.maximum.accumulate([-1, *(end for _, end in ordered)])
    return [bool(end <= reach[bisect_right(starts, start)]) for start, end in spans]
