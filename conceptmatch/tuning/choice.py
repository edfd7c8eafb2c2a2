"""The best of all that a study scored, judged on documents that did not choose it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from conceptmatch.evaluation.scores import F1, scores_of
from conceptmatch.evaluation.statistics import cross_validate
from conceptmatch.kernels.strings import Array
from conceptmatch.tuning.contenders import COMBINED, Contender, Contenders
from conceptmatch.tuning.results import Results

# A sweep's results, and each of its rows as a contender.
Grid = tuple[Results, Sequence[Contender]]


class Choice(NamedTuple):
    chosen: Contender
    unseen: float | None
    """What it should score on other documents. One document cannot tell."""
    passed_over: Contender | None = None
    """One that scores higher than the default here, though choosing by that earns nothing elsewhere."""


def choose(contenders: Contenders, grids: Sequence[Grid], score: int) -> Choice:
    """The default stays unless choosing beats it in cross-validation. Ties go to F1, then to the earlier."""
    every = [*contenders.all, *(rows[row] for results, rows in grids for row in results.by_nearness())]
    counts = np.stack([one.counts for one in every])

    def best(totals: Array) -> int:
        scores, barred = scores_of(totals), np.array([one.kind == COMBINED for one in every])
        barred[contenders.combination(totals)] = False
        return int(np.lexsort((-scores[:, F1], -scores[:, score], barred))[0])

    default, top = every[0], every[best(counts.sum(axis=1))]
    if (outcome := cross_validate(counts, best)) is None:
        return Choice(top, None)
    if top is default or outcome[0][score] <= default.scores[score]:
        return Choice(default, float(default.scores[score]), None if top is default else top)
    return Choice(top, float(outcome[0][score]))
