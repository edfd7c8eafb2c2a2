"""Training the classifier.

What the lessons, the chains and the counts say of the documents that they were learned from is too good to be
true. So the gold is cut into folds, and the trees learn from what each fold gets from the others.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from conceptmatch.entries.learned import Lesson
from conceptmatch.fitting.classifier import chain, memory
from conceptmatch.fitting.classifier.candidates import Pool
from conceptmatch.fitting.classifier.forest import Forest, Scorer
from conceptmatch.fitting.classifier.linking import Vocabulary
from conceptmatch.fitting.classifier.lookups import CONCEPT, REJECTED, STANDING, Lookups
from conceptmatch.fitting.classifier.memory import Memory
from conceptmatch.fitting.classifier.model import Model
from conceptmatch.fitting.classifier.pages import Page, Reader
from conceptmatch.fitting.classifier.rivals import choose
from conceptmatch.fitting.classifier.tables import MIX, find, totals
from conceptmatch.fitting.folds import FOLDS, Fold, f1
from conceptmatch.fitting.learning import Teacher
from conceptmatch.grounding.context import spelled_out
from conceptmatch.grounding.words import hashes_of
from conceptmatch.kernels.columns import GAP_START, START
from conceptmatch.kernels.strings import Array, Strings

# A classifier takes this much gold, and is kept for this gain in F1, since it makes annotation slower.
LEAST_MENTIONS, LEAST_GAIN = 300, 0.005
_THRESHOLDS = list(product((0.2, 0.25, 0.3, 0.35, 0.4), (0.4, 0.6, 2.0)))
_LEAST_GAPS = 30
_LONGEST_COUNTED = 10
_RUN = 40
# A reading that one piece has n times weighs as n ** (1 - _DAMPING) separate ones.
_DAMPING = 0.7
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
    """A page with all that any fold needs of it."""

    page: Page
    tags: list[Array]
    runs: Array
    keys: Array
    """A key for each thing that is counted of its mentions, above the document's number."""
    strings: Array
    """The key of each mention's string."""
    windows: Array
    """As `keys`, each run of tokens that is a mention or a match in any document."""
    mentions: set[tuple[str, str]]


def _on(page: Page, rows: Array) -> Array:
    return np.flatnonzero((rows[:, START] >= page.starts[0]) & (rows[:, START] < page.ends[-1]))


def _example(fold: Fold, page: Page, counted: Array) -> _Example:
    own, size = _on(page, fold.gold), len(page.starts)
    gold, ids = fold.gold[own], [fold.ids[number] for number in own.tolist()]
    gapped, (firsts, stops) = gold[:, GAP_START] > 0, page.tokens(gold)
    tags = [
        chain.tags_of(size, list(zip(firsts[k, some].tolist(), stops[k, some].tolist(), strict=True)))
        for k, some in ((0, ~gapped), (0, gapped), (1, gapped))
    ]
    free = np.flatnonzero(np.isin(tags, (chain.LAST, chain.ALONE, chain.OUTSIDE)).all(axis=0)) + 1
    cuts = np.union1d(free[np.unique(free // _RUN, return_index=True)[1]], page.bounds)

    documents = page.documents[page.pieces(np.arange(size))].astype(np.uint64)
    windows = []
    for length in range(1, min(_LONGEST_COUNTED, size) + 1):
        sums, owners = page.sums[length:] - page.sums[:-length], documents[length - 1 :]
        windows.append(
            np.stack([sums, owners])[:, (find(counted, sums) >= 0) & (owners == documents[: len(sums)])]
        )
    strings, owners = page.keys(gold), documents[firsts[0]]
    facts = strings, hashes_of(ids), page.headings[firsts[1]]
    keys = np.hstack([np.stack([memory.keys_of(kind, *facts), owners]) for kind in memory.KINDS[1:]])
    mentions = set()
    for id, (start, end, _, gap, resume, *_), document in zip(
        ids, gold.tolist(), owners.tolist(), strict=True
    ):
        text = f"{page.text[start:gap]} {page.text[resume:end]}" if gap else page.text[start:end]
        mentions.add((id, spelled_out(text, page.definitions.get(document, {})) or text))
    return _Example(page, tags, np.array(list(pairwise(cuts))), keys, strings, np.hstack(windows), mentions)


def _remember(folds: Sequence[list[_Example]], known: Array, chains: int) -> Memory:
    """`known` are the keys of the strings that the plain dictionary finds."""
    examples = [example for fold in folds for example in fold]
    offsets = np.cumsum([0, *(len(example.page.starts) for example in examples)])
    features = np.concatenate([example.page.features for example in examples])
    runs = np.concatenate([example.runs + offset for example, offset in zip(examples, offsets, strict=False)])
    weights = [
        chain.train(features, np.concatenate([e.tags[k] for e in examples]), runs) for k in range(chains)
    ]

    # That a string is counted at all must not betray the gold of another fold.
    counted = np.unique(np.concatenate([known, *(example.strings for example in examples)]))
    every, once = [], []
    for fold in folds:
        windows = np.hstack([example.windows for example in fold])
        windows = windows[:, find(counted, windows[0]) >= 0]
        windows[0] = memory.keys_of(memory.OCCURRENCES, *[windows[0]] * 3)
        own, owners = np.hstack([windows, *(example.keys for example in fold)])
        every.append(own)
        once.append(own[np.unique(own * MIX + owners, return_index=True)[1]])
    keys, places = np.unique(np.concatenate(every), return_counts=True)
    _, documents = np.unique(np.concatenate(once), return_counts=True)
    mentions = sorted({mention for example in examples for mention in example.mentions})
    columns = (Strings.of([mention[k] for mention in mentions]) for k in (1, 0))
    return Memory(np.hstack(weights), keys, np.column_stack([places, documents]).astype(np.int32), *columns)


def _repeats(page: Page, rows: Array) -> Array:
    """How often each row's string has its concept in its piece."""
    readings = page.pieces(page.tokens(rows)[0][0]) << 32 | rows[:, CONCEPT]
    return totals(readings.astype(np.uint64) * MIX + page.keys(rows), np.ones(len(rows)))


def _grow(rows: Array, right: Array, weights: Array) -> Forest:
    from sklearn.ensemble import HistGradientBoostingClassifier

    model = HistGradientBoostingClassifier(**TREES, early_stopping=False, random_state=0)
    model.fit(rows, right, weights)
    trees = [tree.nodes for (tree,) in model._predictors]
    roots = np.cumsum([0, *map(len, trees)])[:-1]
    nodes, shifts = np.concatenate(trees), np.repeat(roots, list(map(len, trees)))
    leaves = nodes["is_leaf"].astype(bool)
    links = np.column_stack([nodes["feature_idx"], nodes["left"] + shifts, nodes["right"] + shifts])
    values = np.where(
        leaves, nodes["value"] + model._baseline_prediction.item() / len(trees), nodes["num_threshold"]
    )
    return Forest(roots.astype(np.int32), (links * ~leaves[:, None]).astype(np.int32), values)


def _examples(
    teacher: Teacher, folds: Sequence[Fold], vocabulary: Vocabulary
) -> tuple[list[list[_Example]], Array]:
    """Also the keys of the strings that the plain dictionary finds."""
    pages, known, own = [], [], []
    for fold in folds:
        numbers = np.array([vocabulary.numbers.get(id, -1) for id in fold.taught.labels.ids.tolist()])
        reader = Reader(vocabulary.usage, Lookups(fold.taught, teacher.settings, numbers))
        pages.append(list(reader.pages(fold.layout)))
        plain = fold.plain[fold.plain[:, STANDING] != REJECTED]
        known += [page.keys(plain[_on(page, plain)]) for page in pages[-1]]
        own += [page.keys(fold.gold[_on(page, fold.gold)]) for page in pages[-1]]
    counted = np.unique(np.concatenate([*known, *own]))
    examples = [
        [_example(fold, page, counted) for page in some] for fold, some in zip(folds, pages, strict=True)
    ]
    return examples, np.unique(np.concatenate(known))


def has_enough(folds: Sequence[Fold]) -> bool:
    sizes = [len(fold.gold) for fold in folds]
    return len(sizes) == FOLDS and all(sizes) and sum(sizes) >= LEAST_MENTIONS


def train(
    teacher: Teacher, folds: Sequence[Fold], learnable: Iterable[str], lessons: list[Lesson], to_beat: float
) -> Model | None:
    """The classifier for a dictionary with these lessons, if it clearly beats the F1 `to_beat`.

    `learnable` are the gold's ids that the settings allow.
    """
    vocabulary = Vocabulary(teacher.index, learnable)
    examples, known = _examples(teacher, folds, vocabulary)
    gaps = sum(int((fold.gold[:, GAP_START] > 0).sum()) for fold in folds)
    chains = 3 if gaps >= max(_LEAST_GAPS, sum(fold.size for fold in folds) / 50) else 1
    tables, parts, rights, repeats = [], [], [], []
    for number, fold in enumerate(folds):
        pool = Pool(vocabulary, _remember(examples[:number] + examples[number + 1 :], known, chains))
        gathered = [pool.gather(example.page) for example in examples[number]]
        tables.append(np.vstack([candidates.rows for candidates in gathered]))
        parts.append(np.hstack([candidates.evidence for candidates in gathered]))
        repeats += [_repeats(e.page, one.rows) for e, one in zip(examples[number], gathered, strict=True)]
        rights.append(fold.is_right(tables[-1], vocabulary.numbers))
    evidence, right, sizes = np.hstack(parts), np.concatenate(rights), list(map(len, tables))
    weights = np.concatenate(repeats) ** -_DAMPING
    halves = np.repeat(np.arange(FOLDS) % 2 == 0, sizes)
    if any(len(np.unique(right[half])) < 2 for half in (halves, ~halves)):
        return None  # The pool is all right or all wrong, so there is nothing to tell apart.

    chances = np.empty(len(right))
    for half in halves, ~halves:
        chances[half] = Scorer(_grow(evidence[:, ~half].T, right[~half], weights[~half])).chances(
            evidence[:, half]
        )
    scored = list(zip(tables, np.split(chances, np.cumsum(sizes)[:-1]), rights, strict=True))
    scores = {
        thresholds: f1([some[choose(rows, own, *thresholds)] for rows, own, some in scored], folds)
        for thresholds in _THRESHOLDS
    }
    best = max(scores, key=scores.__getitem__)
    if scores[best] < to_beat + LEAST_GAIN:
        return None
    forest = _grow(evidence.T, right, weights)
    return Model(_remember(examples, known, chains), forest, best, lessons, (to_beat, scores[best]))
