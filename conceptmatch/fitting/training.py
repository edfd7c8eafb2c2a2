"""Training the classifier.

What the lessons, the chains and the counts say of the documents that they were learned from is too good to be
true. So the gold is cut into folds, and the trees learn from what each fold gets from the others.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple, TypeVar

import numpy as np

from conceptmatch.documents import Document, Mention
from conceptmatch.entries.entries import Entry
from conceptmatch.entries.learned import Lesson, learned_entries
from conceptmatch.evaluation.checks import concept_ids
from conceptmatch.fitting.classifier import chain, memory
from conceptmatch.fitting.classifier.candidates import Pool
from conceptmatch.fitting.classifier.forest import Forest, choose
from conceptmatch.fitting.classifier.linking import Vocabulary
from conceptmatch.fitting.classifier.lookups import Lookups
from conceptmatch.fitting.classifier.memory import Memory
from conceptmatch.fitting.classifier.model import Model
from conceptmatch.fitting.classifier.pages import Match, Page
from conceptmatch.fitting.classifier.sites import Spans
from conceptmatch.fitting.learning import Teacher, trimmed
from conceptmatch.grounding.words import hashes_of
from conceptmatch.kernels.strings import Array, Strings
from conceptmatch.matching.index import Dictionary
from conceptmatch.ontology import Ontology

T = TypeVar("T")
FOLDS = 5
# A classifier takes this much gold, and is kept for this gain in F1, since it makes annotation slower.
LEAST_MENTIONS, LEAST_GAIN = 300, 0.005
_THRESHOLDS = list(product((0.25, 0.3, 0.35, 0.4), (0.4, 0.6, 2.0)))
_LEAST_GAPS = 30
_LONGEST_COUNTED = 10
_RUN = 40
TREES = {
    "max_iter": 120,
    "learning_rate": 0.06,
    "max_leaf_nodes": 24,
    "min_samples_leaf": 30,
    "l2_regularization": 10,
    "max_features": 0.15,
    "max_bins": 63,
}


class _Example(NamedTuple):
    """A document with all that any fold needs of it."""

    gold: set[Mention]
    page: Page
    tags: list[Array]
    runs: Array
    keys: Array
    """A key for each thing that is counted of its mentions."""
    strings: Array
    """The key of each mention's string."""
    windows: Array
    """The key of each run of tokens that is a mention or a match in any document."""
    mentions: set[tuple[str, str]]


def _example(gold: set[Mention], page: Page, counted: Array) -> _Example:
    whole = [page.tokens(m.spans[0]) for m in gold if len(m.spans) == 1]
    halves = [[page.tokens(m.spans[k]) for m in gold if len(m.spans) == 2] for k in (0, 1)]
    tags = [chain.tags_of(len(page.starts), spans) for spans in (whole, *halves)]
    free = np.flatnonzero(np.isin(tags, (chain.LAST, chain.ALONE, chain.OUTSIDE)).all(axis=0)) + 1
    cuts = free[np.unique(free // _RUN, return_index=True)[1][1:]]
    runs = np.array(list(pairwise([0, *cuts, len(page.starts)])))

    windows = np.concatenate([page.sums[n:] - page.sums[:-n] for n in range(1, _LONGEST_COUNTED + 1)])
    windows = windows[counted[np.minimum(counted.searchsorted(windows), len(counted) - 1)] == windows]
    strings, ids = np.array([page.key(m.spans) for m in gold], np.uint64), hashes_of([m.id for m in gold])
    headings = np.append(page.headings, np.uint64(0))[[page.tokens(m.spans[-1])[0] for m in gold]]
    keys = np.concatenate([memory.keys_of(kind, strings, ids, headings) for kind in memory.KINDS[1:]])
    texts = ((m.id, " ".join(page.text[start:end] for start, end in m.spans)) for m in gold)
    mentions = {(id, page.context.expand(text) or text) for id, text in texts}
    return _Example(gold, page, tags, runs, keys, strings, windows, mentions)


def _remember(examples: Sequence[_Example], known: Array, chains: int) -> Memory:
    """`known` are the keys of the strings that the plain dictionary finds."""
    offsets = np.cumsum([0, *(len(example.page.starts) for example in examples)])
    features = np.concatenate([example.page.features for example in examples])
    runs = np.concatenate([example.runs + offset for example, offset in zip(examples, offsets, strict=False)])
    weights = [
        chain.train(features, np.concatenate([e.tags[k] for e in examples]), runs) for k in range(chains)
    ]

    # That a string is counted at all must not betray the gold of another fold.
    counted = np.concatenate([known, *(example.strings for example in examples)])
    windows = np.concatenate([example.windows for example in examples])
    kept = np.split(np.isin(windows, counted), np.cumsum([len(e.windows) for e in examples])[:-1])
    every = [
        np.append(example.keys, memory.keys_of(memory.OCCURRENCES, *[example.windows[some]] * 3))
        for example, some in zip(examples, kept, strict=True)
    ]
    keys, places = np.unique(np.concatenate(every), return_counts=True)
    _, documents = np.unique(np.concatenate(list(map(np.unique, every))), return_counts=True)
    mentions = sorted({mention for example in examples for mention in example.mentions})
    columns = (Strings.of([mention[k] for mention in mentions]) for k in (1, 0))
    return Memory(np.stack(weights), keys, np.column_stack([places, documents]).astype(np.int32), *columns)


def _grow(rows: Array, right: Array) -> Forest:
    from sklearn.ensemble import HistGradientBoostingClassifier

    model = HistGradientBoostingClassifier(**TREES, early_stopping=False, random_state=0).fit(rows, right)
    trees = [tree.nodes for (tree,) in model._predictors]
    roots = np.cumsum([0, *map(len, trees)])[:-1]
    nodes, shifts = np.concatenate(trees), np.repeat(roots, list(map(len, trees)))
    leaves = nodes["is_leaf"].astype(bool)
    links = np.column_stack([nodes["feature_idx"], nodes["left"] + shifts, nodes["right"] + shifts])
    values = np.where(
        leaves, nodes["value"] + model._baseline_prediction.item() / len(trees), nodes["num_threshold"]
    )
    return Forest(roots.astype(np.int32), (links * ~leaves[:, None]).astype(np.int32), values)


def _f1(examples: Sequence[_Example], found: Iterable[Iterable[tuple[str, Spans]]]) -> float:
    right = both = 0
    for example, mentions in zip(examples, map(set, found), strict=True):
        right, both = right + len(mentions & example.gold), both + len(mentions) + len(example.gold)
    return 2 * right / both


def _held_out_matches(ontology: Ontology, entries: list[Entry], teacher: Teacher) -> list[list[Match]]:
    """What the dictionary finds in each document, with the lessons of the other folds."""
    matches: list[list[Match]] = [[] for _ in teacher.texts]
    settings = teacher.settings
    for fold in range(FOLDS):
        lessons = teacher.lessons(range(fold, len(matches), FOLDS))
        dictionary = Dictionary(entries + learned_entries(lessons, ontology, settings), settings.tokenizer)
        lookups = Lookups(dictionary.index(settings), settings)
        matches[fold::FOLDS] = [lookups.matches(text) for text in teacher.texts[fold::FOLDS]]
    return matches


def _without(items: Sequence[T], fold: int) -> list[T]:
    return [item for k, item in enumerate(items) if k % FOLDS != fold]


def _examples(
    ontology: Ontology, entries: list[Entry], teacher: Teacher, documents: Sequence[Document]
) -> tuple[list[_Example], Vocabulary, Array]:
    """Also the keys of the strings that the plain dictionary finds."""
    index, settings = teacher.index, teacher.settings
    plain, ids = Lookups(index, settings), concept_ids(documents)
    found = [plain.matches(document.text) for document in documents]
    # Each fold needs an index of its own, which is quickly made of the concepts that occur.
    matched = {match.found.id for matches in found for match in matches}
    held_out = _held_out_matches(ontology, [e for e in entries if e.concept.id in matched], teacher)
    vocabulary = Vocabulary(index, ids)
    vocabulary.admit(
        entry.concept.id for entry in learned_entries([Lesson(id, id) for id in ids], ontology, settings)
    )
    pages = [vocabulary.reader.read(d.text, matches) for d, matches in zip(documents, held_out, strict=True)]
    known = np.array(
        [p.key(m.found.spans) for p, some in zip(pages, found, strict=True) for m in some], np.uint64
    )
    gold = [set(map(partial(trimmed, d.text), d.mentions)) for d in documents]
    own = np.array([p.key(m.spans) for p, some in zip(pages, gold, strict=True) for m in some], np.uint64)
    return (
        list(map(partial(_example, counted=np.union1d(known, own)), gold, pages)),
        vocabulary,
        np.unique(known),
    )


def train(
    ontology: Ontology,
    entries: list[Entry],
    teacher: Teacher,
    documents: Sequence[Document],
    lessons: list[Lesson],
) -> Model | None:
    """The classifier for a dictionary with these lessons, if there is enough gold and it helps."""
    sizes = [len(document.mentions) for document in documents]
    if sum(sizes) < LEAST_MENTIONS or not all(sum(sizes[fold::FOLDS]) for fold in range(FOLDS)):
        return None
    examples, vocabulary, known = _examples(ontology, entries, teacher, documents)
    gaps = sum(len(mention.spans) == 2 for example in examples for mention in example.gold)
    chains = 3 if gaps >= max(_LEAST_GAPS, sum(sizes) / 50) else 1
    ordered, pooled, parts = [], [], []
    for fold in range(FOLDS):
        pool = Pool(vocabulary, _remember(_without(examples, fold), known, chains))
        candidates, rows = pool.gather([example.page for example in examples[fold::FOLDS]])
        ordered += examples[fold::FOLDS]
        pooled += candidates
        parts.append(rows)
    right = np.array(
        [(c.id, c.spans) in e.gold for e, some in zip(ordered, pooled, strict=True) for c in some]
    )
    halves = np.repeat(np.arange(FOLDS) % 2 == 0, list(map(len, parts)))
    if any(len(set(right[half])) < 2 for half in (halves, ~halves)):
        return None  # The pool is all right or all wrong, so there is nothing to tell apart.

    rows, chances = np.vstack([part for part in parts if len(part)]), np.empty(len(right))
    for half in halves, ~halves:
        chances[half] = _grow(rows[~half], right[~half]).chances(rows[half])
    by_page = list(zip(pooled, np.split(chances, np.cumsum(list(map(len, pooled)))[:-1]), strict=True))
    scores = {
        thresholds: _f1(
            ordered,
            ([(some[k].id, some[k].spans) for k in choose(some, own, *thresholds)] for some, own in by_page),
        )
        for thresholds in _THRESHOLDS
    }
    best = max(scores, key=scores.__getitem__)
    alone = _f1(ordered, ([(m.found.id, m.found.spans) for m in e.page.matches if m.chosen] for e in ordered))
    if scores[best] < alone + LEAST_GAIN:
        return None
    return Model(_remember(examples, known, chains), _grow(rows, right), best, lessons, (alone, scores[best]))
