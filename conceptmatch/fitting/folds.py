"""Cross-validation of what `fit` learns: each fold of the gold is read with the lessons of the others."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from conceptmatch.documents import Document, Mention
from conceptmatch.entries.entries import Entry
from conceptmatch.entries.learned import Lesson
from conceptmatch.fitting.classifier.lookups import CHOSEN, CONCEPT, STANDING, Lookups, identities
from conceptmatch.fitting.learning import Teacher, trimmed
from conceptmatch.kernels.columns import END, GAP_END, GAP_START, START
from conceptmatch.kernels.layout import Layout
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.index import Dictionary, Index

FOLDS = 5
# Neighbours in a corpus are often parts of one article or one patient's notes, so folds take runs of them.
_RUNS = 5 * FOLDS


class Fold(NamedTuple):
    layout: Layout
    gold: Array
    """The mentions of up to two fragments, as a table of matches in order. Their concepts are `ids`."""
    ids: list[str]
    size: int
    """How many mentions it has."""
    taught: Index
    """With the lessons of the other folds, and only the concepts that any fold has a candidate for."""
    plain: Array
    """The matches of the whole dictionary without lessons, which the rejected are among."""

    def is_right(self, rows: Array, numbers: dict[str, int]) -> Array:
        """Whether each row is a gold mention, where `numbers` numbers the concepts."""
        gold = self.gold.copy()
        gold[:, CONCEPT] = [numbers.get(id, -1) for id in self.ids]
        return np.isin(identities(rows), identities(gold))


def f1(rights: Sequence[Array], folds: Sequence[Fold]) -> float:
    """Given for each annotation whether it is right."""
    found = np.concatenate([np.zeros(0, bool), *rights])
    return float(2 * found.sum() / (len(found) + sum(fold.size for fold in folds)))


def _matches(lookups: Lookups, layout: Layout) -> Array:
    looked = lookups.look(layout)
    return lookups.matches(looked, 0, looked.reading.scan.buffer.size)


def _gold(documents: Sequence[Document], layout: Layout) -> tuple[Array, list[str], int]:
    mentions = [
        Mention(id, tuple((start + shift, end + shift) for start, end in spans))
        for document, shift in zip(documents, layout.documents.tolist(), strict=False)
        for id, spans in {trimmed(document.text, mention) for mention in document.mentions}
    ]
    kept = sorted((m for m in mentions if len(m.spans) in (1, 2)), key=lambda m: (m.spans, m.id))
    table = np.zeros((len(kept), CONCEPT + 1), np.int64)
    for row, (_, spans) in zip(table, kept, strict=True):
        row[START], row[END] = spans[0][0], spans[-1][1]
        row[GAP_START], row[GAP_END] = (spans[0][1], spans[1][0]) if spans[1:] else (0, 0)
    return table, [mention.id for mention in kept], len(mentions)


def _in_order(documents: Sequence[Document]) -> list[int]:
    """The documents' numbers as given or by id, whichever puts those of the same concepts side by side."""
    concepts = [{mention.id for mention in document.mentions} for document in documents]

    def shared(order: list[int]) -> int:
        return sum(len(concepts[one] & concepts[other]) for one, other in pairwise(order))

    given = list(range(len(documents)))
    return max(given, sorted(given, key=lambda number: documents[number].id), key=shared)


def folds_of(
    teacher: Teacher,
    documents: Sequence[Document],
    entries: Sequence[Entry],
    entries_of: Callable[[list[Lesson]], list[Entry]],
) -> list[Fold]:
    """Copies of one text stay in one fold."""
    settings, run = teacher.settings, max(len(documents) // _RUNS, 1)
    firsts: dict[str, int] = {}
    members: dict[int, list[int]] = {}
    for place, number in enumerate(_in_order(documents)):
        members.setdefault(firsts.setdefault(documents[number].text, place) // run % FOLDS, []).append(number)
    layouts = [Layout([documents[number].text for number in own]) for own in members.values()]
    lookups = Lookups(teacher.index, settings)
    plain = [_matches(lookups, layout) for layout in layouts]
    # Each fold needs an index of its own, which is quickly made of the concepts that occur.
    occurring = set(teacher.index.labels.ids.take(np.unique(np.vstack(plain)[:, CONCEPT])))
    needed = [entry for entry in entries if entry.concept.id in occurring] or list(entries[:1])
    folds = []
    for own, layout, matches in zip(members.values(), layouts, plain, strict=True):
        dictionary = Dictionary(needed + entries_of(teacher.lessons(set(own))), settings.tokenizer)
        gold = _gold([documents[number] for number in own], layout)
        folds.append(Fold(layout, *gold, dictionary.index(settings), matches))
    return folds


def dictionary_scores(teacher: Teacher, folds: Sequence[Fold]) -> tuple[float, float]:
    """Strict F1 without the lessons, and with those of the other folds."""

    def rights(fold: Fold, index: Index, matches: Array) -> Array:
        chosen = matches[matches[:, STANDING] == CHOSEN]
        concepts = np.unique(chosen[:, CONCEPT])
        return fold.is_right(
            chosen, dict(zip(index.labels.ids.take(concepts), concepts.tolist(), strict=True))
        )

    plain = [rights(fold, teacher.index, fold.plain) for fold in folds]
    taught = [rights(f, f.taught, _matches(Lookups(f.taught, teacher.settings), f.layout)) for f in folds]
    return f1(plain, folds), f1(taught, folds)
