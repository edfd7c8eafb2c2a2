"""The annotations of many documents as the columns of one table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from conceptmatch.annotations import ASSERTED
from conceptmatch.curation.places import Places
from conceptmatch.curation.sheets import FORMAT_VERSION
from conceptmatch.documents import Span, covered_text
from conceptmatch.formats.offsets import spell_spans
from conceptmatch.formats.output.cells import Cells, Passages
from conceptmatch.formats.output.listed import Listed
from conceptmatch.formats.output.shape import Result, Shape
from conceptmatch.kernels.columns import END, ENTRY, GAP_END, GAP_START, START, VIA, VIAS, WIDTH
from conceptmatch.kernels.layout import Layout, has_edges
from conceptmatch.kernels.strings import Array
from conceptmatch.labels import Coded, Labels
from conceptmatch.ontology import Ontology
from conceptmatch.ontology.iris import to_iri
from conceptmatch.text.sentences import split_sentences

Column = Cells | Array

# Or a long text without full stops would be written whole for each of its matches.
_LONGEST_SENTENCE = 2000


class Batch:
    """Some documents' annotations, a row each. A column is made when it is asked for."""

    def __init__(self, results: Sequence[Result], ontologies: Sequence[Ontology] = ()) -> None:
        """`ontologies` are asked for IRIs."""
        self.documents = [document for document, _ in results]
        self._found, self._ontologies = [found for _, found in results], ontologies
        matches = [found._matches for found in self._found]
        self._counts = list(map(len, matches))
        self.owners = np.repeat(np.arange(len(matches)), self._counts)
        self._matches = np.concatenate(matches, dtype=np.int64)
        self._labels, entries = self._found[0]._labels, self._matches[:, ENTRY]
        if any(found._labels is not self._labels for found in self._found):
            own = [found._labels.get(e) for found in self._found for e in found._matches[:, ENTRY].tolist()]
            self._labels, entries = Labels.of(own), np.arange(len(own))
        self._codes = self._labels.codes[entries]
        self._passages = Passages([found.text for found in self._found], self.owners)

    def columns(self, shape: Shape) -> dict[str, Column]:
        """The columns of `shape.types()`. Strings are `Cells`, and a missing score is NaN."""
        labels, matches, concepts = self._labels, self._matches, self._codes[:, 0]
        rows, spans, texts = self._irregular()
        spelled = np.zeros(len(matches), np.int64)
        spelled[rows] = np.arange(len(rows)) + 1
        columns: dict[str, Column] = {
            "document": Cells.coded([str(document.id) for document in self.documents], self.owners),
            "start": matches[:, START],
            "end": matches[:, END],
            "id": Cells.take(labels.ids, concepts),
            "name": Cells.take(labels.names, concepts),
            "text": self._passages.cut(matches[:, START], matches[:, END]).replace(rows, texts),
            "spans": Cells.coded(["", *(spell_spans(s) if len(s) > 1 else "" for s in spans)], spelled),
        }
        if shape.sources:
            columns["source"] = Cells.coded(*self._joined([found.sources for found in self._found], ()))
        if shape.assertions:
            cues, codes = self._joined([found.asserted for found in self._found], (len(ASSERTED),))
            cells = Cells.coded(cues, np.arange(len(cues)))
            columns |= {kind: (cells.ends > cells.starts)[codes[:, k]] for k, kind in enumerate(ASSERTED)}
            columns |= {f"{kind}_cue": cells.select(codes[:, k]) for k, kind in enumerate(ASSERTED)}
        columns |= {name: getattr(self, name)() for name in shape.extra}
        fields = [dict(document.fields) for document in self.documents] if shape.kept else []
        for name, title in zip(shape.kept, shape.kept_headings(), strict=True):
            columns[title] = Cells.coded([own.get(name, "") for own in fields], self.owners)
        return columns

    def _irregular(self) -> tuple[Array, list[tuple[Span, ...]], list[str]]:
        """The rows whose text is no one slice of their document's, with their fragments and texts."""
        rows = np.flatnonzero(self._matches[:, GAP_START])
        ends = self._matches[rows][:, [START, GAP_START, GAP_END, END]].tolist()
        spans: list[tuple[Span, ...]] = [((a, b), (c, d)) for a, b, c, d in ends]
        texts = list(map(covered_text, [self._found[k].text for k in self.owners[rows].tolist()], spans))
        if listed := [k for k, found in enumerate(self._found) if type(found) is Listed]:
            rows = np.append(rows, np.flatnonzero(np.isin(self.owners, listed)))
            spans += [a.spans for k in listed for a in self._found[k]]
            texts += [a.text for k in listed for a in self._found[k]]
        return rows, spans, texts

    def _joined(self, parts: Sequence[Coded | None], row: tuple[int, ...]) -> tuple[list[str], Array]:
        """One coded column of all the documents' own. One that a document lacks is empty."""
        values, firsts = [""], {id(None): 0}
        keys = [id(part and part.values) for part in parts]
        for key, part in zip(keys, parts, strict=True):
            if part and key not in firsts:
                firsts[key] = len(values)
                values += part.values
        pieces = zip(parts, self._counts, strict=True)
        codes = np.concatenate([part.codes if part else np.zeros((n, *row), np.int32) for part, n in pieces])
        return values, (codes.T + np.repeat([firsts[key] for key in keys], self._counts)).T

    def sentence(self) -> Cells:
        """The sentence that holds each annotation, or all those that it touches."""
        starts, ends, row = self._matches[:, START].copy(), self._matches[:, END].copy(), 0
        for found, count in zip(self._found, self._counts, strict=True):
            if count and len(spans := _sentences(found.text)):
                own = slice(row, row + count)
                first = np.maximum(np.searchsorted(spans[:, 0], starts[own], "right") - 1, 0)
                last = np.minimum(np.searchsorted(spans[:, 1], ends[own]), len(spans) - 1)
                low, high = spans[first, 0], spans[last, 1]
                starts[own] -= np.maximum(starts[own] - low, 0) % _LONGEST_SENTENCE
                ends[own] = np.minimum(ends[own] + (low - ends[own]) % _LONGEST_SENTENCE, high)
            row += count
        return self._passages.cut(starts, ends)

    def section(self) -> Cells:
        places = zip(self.owners.tolist(), self._matches[:, START].tolist(), strict=True)
        kinds = [self.documents[owner].section_at(start) for owner, start in places]
        return Cells.coded(kinds, np.arange(len(kinds)))

    def page(self) -> Array:
        """Masked where a document has no pages."""
        places = zip(self.owners.tolist(), self._matches[:, START].tolist(), strict=True)
        pages = np.array([self.documents[owner].page_at(start) or 0 for owner, start in places], np.int64)
        return np.ma.masked_array(pages, pages == 0)

    def synonym(self) -> Cells:
        return Cells.take(self._labels.synonyms, self._codes[:, 1])

    def rule(self) -> Cells:
        used, codes = np.unique(self._codes[:, 3] * len(VIAS) + self._matches[:, VIA], return_inverse=True)
        pairs = ((self._labels.rules.get(key // len(VIAS)), VIAS[key % len(VIAS)]) for key in used.tolist())
        return Cells.coded(["+".join(filter(None, pair)) for pair in pairs], codes)

    def score(self) -> Array:
        scores = np.full(len(self.owners), np.nan)
        if scored := [k for k, found in enumerate(self._found) if found._scores is not None]:
            given: list[Any] = [self._found[k]._scores for k in scored]
            scores[np.isin(self.owners, scored)] = np.concatenate(given)
        return scores

    def iri(self) -> Cells:
        used, codes = np.unique(self._codes[:, 0], return_inverse=True)
        return Cells.coded([iri_of(id, self._ontologies) for id in self._labels.ids.take(used)], codes)

    def verdict(self) -> Cells:
        """For a curator to fill in."""
        return Cells.coded([""], np.zeros(len(self.owners), np.int64))

    scope = new_id = new_text = new_status = verdict

    def place(self) -> Cells:
        texts = ((Places(found.text), found) for found in self._found)
        places = [own.of(a.spans) for own, found in texts for a in found]
        return Cells.coded(places, np.arange(len(places)))

    def format_version(self) -> Array:
        return np.full(len(self.owners), FORMAT_VERSION)


def _sentences(text: str) -> Array:
    if not has_edges(text):
        return np.array(split_sentences(text))
    layout = Layout([text])
    spans = np.array(split_sentences(layout.text), np.int64).reshape(-1, 2)
    return layout.restore(np.pad(spans, [(0, 0), (0, WIDTH - 2)]))[0]


def iri_of(id: str, ontologies: Sequence[Ontology]) -> str:
    return next((ontology.details(id).iri for ontology in ontologies if id in ontology), to_iri(id))


def values_of(column: Column) -> list[Any]:
    """A column's cells as Python's objects, with None for a missing score or page."""
    return [None if value != value else value for value in column.tolist()]
