"""Tests between groups of settings, and resampling over documents. Every result is repeatable."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from conceptmatch.evaluation.scores import scores_of
from conceptmatch.kernels.strings import Array

ALPHA = 0.01
RESAMPLES = 2000
FOLDS = 10


class Kruskal(NamedTuple):
    h: float
    p: float
    effect_size: float
    """Epsilon squared: the share of the variance in ranks that lies between the groups."""


class Interval(NamedTuple):
    """The middle 95% of the bootstrap's values."""

    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:z.3f} to {self.high:z.3f}"


def kruskal_wallis(groups: Sequence[Array]) -> Kruskal:
    """The H test, corrected for ties. Where all values are equal, there is no effect and p is 1."""
    _, places, ties = np.unique(np.concatenate(groups), return_inverse=True, return_counts=True)
    if len(ties) == 1 or len(groups) == 1:
        return Kruskal(0.0, 1.0, 0.0)
    ranks = (np.cumsum(ties) - (ties - 1) / 2)[places] - (len(places) + 1) / 2
    parts = np.split(ranks, np.cumsum([len(group) for group in groups])[:-1])
    share = float(sum(part.sum() ** 2 / len(part) for part in parts) / np.square(ranks).sum())
    h = share * (len(ranks) - 1)
    return Kruskal(h, float(chdtrc(len(groups) - 1, h)), share)


def pairwise(groups: Mapping[str, Array]) -> dict[tuple[str, str], Kruskal]:
    """The same test on each two groups, where it equals the Mann-Whitney test."""
    return {(a, b): kruskal_wallis([groups[a], groups[b]]) for a, b in combinations(groups, 2)}


def count_tests(*group_counts: int) -> int:
    """The number for Bonferroni's correction: a test per factor, and one per pair of three or more groups."""
    return sum(1 + (k > 2) * k * (k - 1) // 2 for k in group_counts if k > 1)


def _resampled_scores(counts: Array) -> Array:
    """Shape (resamples, settings, 3), from counts of shape (settings, documents, 3), on the same draws."""
    settings, documents, _ = counts.shape
    table = counts.transpose(1, 0, 2).reshape(documents, -1).astype(float)
    random = np.random.default_rng(0)
    totals = []
    for _ in range(RESAMPLES // 100):  # In batches, to bound the memory that many documents take.
        draws = random.integers(documents, size=(100, documents)) + documents * np.arange(100)[:, None]
        weights = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
        totals.append(np.einsum("rd,dc->rc", weights, table))
    return scores_of(np.concatenate(totals).reshape(-1, settings, 3))


def _interval(values: Array) -> Interval:
    return Interval(*np.percentile(values, [2.5, 97.5]).tolist())


def bootstrap(counts: Array, score: int) -> Interval | None:
    """The interval of one score, from counts of shape (documents, 3). One document gives none."""
    return _interval(_resampled_scores(counts[None])[:, 0, score]) if len(counts) > 1 else None


def paired_bootstrap(first: Array, second: Array, score: int) -> Interval | None:
    """The interval of the first setting's score less the second's, both taken on the same documents."""
    if len(first) < 2:
        return None
    scores = _resampled_scores(np.stack([first, second]))[:, :, score]
    return _interval(scores[:, 0] - scores[:, 1])


def cross_validate(counts: Array, choose: Callable[[Array], int]) -> tuple[Array, list[int]] | None:
    """The pooled scores when each fold of documents gets the setting that `choose` picks on the others.

    `counts` has shape (settings, documents, 3), and `choose` is given each setting's totals. The picks are
    returned too. One document gives nothing.
    """
    documents = counts.shape[1]
    if documents < 2:
        return None
    totals = counts.sum(axis=1)
    folds = np.array_split(np.random.default_rng(0).permutation(documents), min(FOLDS, documents))
    held_out = [counts[:, fold].sum(axis=1) for fold in folds]
    picks = [choose(totals - fold) for fold in held_out]
    return scores_of(sum(fold[pick] for fold, pick in zip(held_out, picks, strict=True))), picks
