"""What each parameter does to F1, alone and together with another."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from conceptmatch.evaluation.scores import F1
from conceptmatch.evaluation.statistics import Kruskal, kruskal_wallis, pairwise
from conceptmatch.kernels.strings import Array
from conceptmatch.tuning.results import Results


class Effect(NamedTuple):
    """The F1 of several groups of settings, and whether they differ."""

    groups: dict[str, Array]
    test: Kruskal
    significant: bool
    pairs: dict[tuple[str, str], Kruskal]
    """Empty unless three or more groups differ."""

    @classmethod
    def of(cls, groups: dict[str, Array], alpha: float) -> "Effect":
        test = kruskal_wallis(list(groups.values()))
        return cls(
            groups, test, test.p < alpha, pairwise(groups) if test.p < alpha and len(groups) > 2 else {}
        )


class Interaction(NamedTuple):
    first: str
    second: str
    means: Array
    """The mean F1 of each value of the first parameter with each value of the second."""
    share: float
    """Of the variance in F1, the part that the pair explains beyond what each does alone."""


def parameter_effects(results: Results, alpha: float) -> dict[str, Effect]:
    f1 = results.scores[:, F1]
    return {
        name: Effect.of(dict(zip(results.labels[name], results.cube(f1, name), strict=True)), alpha)
        for name in results.varied
    }


def interactions(results: Results) -> list[Interaction]:
    """Every pair of parameters, the strongest first. The grid is balanced, so the shares do not overlap."""
    f1 = results.scores[:, F1]
    found = []
    for first, second in combinations(results.varied, 2):
        means = results.cube(f1, first, second).mean(axis=2)
        beyond = means - means.mean(axis=0) - means.mean(axis=1)[:, None] + means.mean()
        share = round(float(np.square(beyond).mean() / f1.var()), 12) if np.ptp(f1) else 0.0
        found.append(Interaction(first, second, means, share))
    return sorted(found, key=lambda interaction: -interaction.share)
