"""What each parameter does to F1, alone and together with another."""

from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from conceptmatch.evaluation.scores import F1
from conceptmatch.strings import Array
from conceptmatch.tuning.results import Results
from conceptmatch.tuning.statistics import Kruskal, kruskal_wallis, pairwise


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


class Mask(NamedTuple):
    """A value of one parameter under which another does much less than it does elsewhere."""

    by: str
    value: str
    masked: str
    change: float
    """The mean change that `masked` makes under this value, in true plus false positives."""
    open_value: str
    open_change: float
    """The same under the value of `by` that gives it the most room."""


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


def masks(results: Results) -> list[Mask]:
    """Where a value leaves another parameter under half of its effect, the most hidden first.

    Effects are taken relative to the annotations made, so that a value that merely finds less masks nothing.
    """
    found = []
    for by, masked in permutations(results.varied, 2):
        counts = results.cube(results.totals[:, :2], by, masked)
        changes = np.ptp(counts, axis=1).sum(axis=-1)
        shares = (changes / np.maximum(counts.sum(axis=-1).max(axis=1), 1)).mean(axis=1).tolist()
        widest, labels = int(np.argmax(shares)), results.labels[by]
        found += [
            Mask(by, label, masked, share, labels[widest], shares[widest])
            for label, share in zip(labels, shares, strict=True)
            if share < shares[widest] / 2
        ]
    return sorted(found, key=lambda mask: (round(mask.change / mask.open_change, 2), -mask.open_change))
