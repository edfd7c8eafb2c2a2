"""A fitted dictionary's annotations as its classifier chooses them, and as a curator overrules it."""

import re
import threading
from collections.abc import Iterator, Sequence

import numpy as np

from conceptmatch.annotations import Annotations
from conceptmatch.entries.entries import Entry
from conceptmatch.entries.learned import Lesson
from conceptmatch.fitting.classifier.candidates import Pool
from conceptmatch.fitting.classifier.forest import Scorer
from conceptmatch.fitting.classifier.linking import RULE, Vocabulary
from conceptmatch.fitting.classifier.lookups import CHOSEN, CONCEPT, FATE, STANDING, Lookups, Probes
from conceptmatch.fitting.classifier.model import Model
from conceptmatch.fitting.classifier.pages import Page, Reader
from conceptmatch.fitting.classifier.rivals import choose, overlaps
from conceptmatch.fitting.classifier.tables import within
from conceptmatch.io.container import Section
from conceptmatch.kernels.columns import END, ENTRY, GAP_START, START, WIDTH
from conceptmatch.kernels.layout import Layout
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.index import Index
from conceptmatch.ontology import Concept
from conceptmatch.settings import AnnotatorSettings

_SHOWN = 10


class Ranker:
    """Threads may share it. `index` holds the ontology's entries and those of `lessons`."""

    def __init__(
        self, stored: Section, index: Index, settings: AnnotatorSettings, lessons: Sequence[Lesson]
    ) -> None:
        self.model, self._index, self._settings = Model.unpack(stored), index, settings
        # The trees of format 1 never saw a match that the dictionary rejects.
        self._rejected = stored.version > 1
        edits = sorted(set(lessons) ^ set(self.model.lessons))
        probes = [Entry(e.text, Concept(e.text, ""), "learned", e.text, "", e.before, e.after) for e in edits]
        self._edits = Probes(probes, settings) if edits else None
        vocabulary = Vocabulary(index)
        self._pool = Pool(vocabulary, self.model.memory, {edit.text.lower() for edit in edits})
        self._usage, self._scorer = vocabulary.usage, Scorer(self.model.forest)
        self._labels = self._pool.linker.labels(index.labels)
        self._known: dict[int, tuple[str, ...]] = {}
        self._local = threading.local()

    def _weigh(self, layout: Layout, sentences: Array | None = None) -> Iterator[tuple[Page, Array, Array]]:
        """For each page, all its candidates and their chances."""
        if not hasattr(self._local, "reader"):
            self._local.reader = Reader(
                self._usage, Lookups(self._index, self._settings, None, self._rejected)
            )
        for page in self._local.reader.pages(layout, sentences):
            rows, evidence = self._pool.gather(page)
            rows[rows[:, FATE] < 0, ENTRY] += len(self._index.labels.codes)
            yield page, rows, self._scorer.chances(evidence)

    def account(self, text: str, id: str | None) -> Iterator[str]:
        """For `explain`: the likeliest candidates, the dictionary's own, and the best for `id`."""
        weighed = [
            (chance, row, a)
            for page, rows, chances in self._weigh(Layout([text]))
            for chance, row, a in zip(chances, rows, Annotations(page.text, rows, self._labels), strict=True)
        ]
        weighed.sort(key=lambda one: -one[0])
        least, to_overlap = self.model.thresholds
        overlap = (
            f"and {to_overlap:.2f} where it overlaps a likelier one" if to_overlap <= 1 else "and no overlap"
        )
        yield "The classifier's candidates"
        yield f"  It keeps those with a chance of {least:.2f}, {overlap}. An edited row overrules it."
        wanted = [rank for rank, (_, _, a) in enumerate(weighed) if a.id == id][:3]
        for rank, (chance, row, a) in enumerate(weighed):
            if rank < _SHOWN or rank in wanted or row[STANDING] == CHOSEN:
                origin = f"like {a.synonym!r}" if a.rule == RULE else "the dictionary's match"
                yield f"  {chance:.2f} {a.text!r} as {a.id} ({a.name}), {origin}"
        if not (wanted if id else weighed):
            yield f"  It has no candidate{f' for {id}' if id else ''}."

    def annotate(self, texts: Sequence[str], sentences: Array | None = None) -> list[Annotations]:
        """`sentences` are those of the only text, which is laid out already."""
        layout, edited = Layout(texts), None
        tables, scores = [np.zeros((0, WIDTH), np.int64)], [np.zeros(0)]
        for page, rows, chances in self._weigh(layout, sentences):
            if sentences is not None:
                chances *= within(rows[:, START], rows[:, END], sentences)
            chosen = choose(rows, chances, *self.model.thresholds)
            if self._edits:
                edited = _edited(self._edits, layout, page) if edited is None else edited
                chosen = _overruled(rows, chances, chosen, edited)
            order = np.lexsort(rows[chosen][:, [GAP_START, CONCEPT, END, START]].T)
            tables.append(rows[chosen[order], :WIDTH])
            scores.append(chances[chosen[order]].round(4))
        found = layout.restore(np.vstack(tables))
        shares = np.split(np.concatenate(scores), np.cumsum(list(map(len, found)))[:-1])
        return [
            Annotations(text, own, self._labels, some, self._known)
            for text, own, some in zip(texts, found, shares, strict=True)
        ]


def _edited(edits: Probes, layout: Layout, page: Page) -> Array:
    """Where the text of an edited row stands, or its abbreviation."""
    text = layout.text
    sites = edits.find(text, layout.documents)[:, [START, END]].tolist()
    strings = {text[start:end] for start, end in sites}
    for document, definitions in page.definitions.items():
        for short in (short for short, long in definitions.items() if long in strings):
            uses = re.compile(rf"\b{re.escape(short)}s?\b").finditer
            sites += (use.span() for use in uses(text, *layout.documents[document : document + 2]))
    return np.array(sites, np.int64).reshape(-1, 2)


def _overruled(rows: Array, chances: Array, chosen: Array, edited: Array) -> Array:
    """In the edited spans the dictionary has the last word, and its matches get a chance of 1."""
    inside = within(rows[:, START], rows[:, END], edited)
    forced = inside & (rows[:, STANDING] == CHOSEN)
    chances[forced] = 1
    kept = np.union1d(chosen[~inside[chosen]], np.flatnonzero(forced))
    ones, others = overlaps(rows[kept])
    return np.delete(kept, ones[forced[kept[others]] & ~forced[kept[ones]]])
