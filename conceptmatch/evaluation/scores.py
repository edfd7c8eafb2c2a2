"""Precision, recall and F1 from counts."""

from typing import Any

import numpy as np

from conceptmatch.kernels.strings import Array

COUNTS = ("tp", "fp", "fn")
SCORES = ("precision", "recall", "f1")
PRECISION, RECALL, F1 = range(3)


def scores_of(counts: Any) -> Array:
    """`SCORES` along the last axis, from `COUNTS` along it. A score with nothing to divide by is 0."""
    tp, fp, fn = np.moveaxis(np.asarray(counts, float), -1, 0)
    right = np.stack([tp, tp, 2 * tp], axis=-1)
    whole = np.stack([tp + fp, tp + fn, 2 * tp + fp + fn], axis=-1)
    ratios: Array = np.divide(right, whole, out=np.zeros_like(right), where=whole > 0)
    return ratios


def score_columns(counts: Array) -> dict[str, Array]:
    """A column for each of `COUNTS` and `SCORES`, from a row of counts per item."""
    return dict(zip(COUNTS + SCORES, [*counts.T, *scores_of(counts).T], strict=True))
