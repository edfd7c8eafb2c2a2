"""The statistics, against scipy.stats and against values worked out by hand."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from conceptmatch import Document
from conceptmatch.evaluation import statistics
from conceptmatch.evaluation.scores import F1, PRECISION
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.tuning.effects import Effect, interactions
from conceptmatch.tuning.results import Results


def f1(tp, fp, fn, axis=-1):
    return 2 * tp.sum(axis) / (2 * tp + fp + fn).sum(axis)


@pytest.mark.parametrize("seed", range(5))
def test_kruskal_wallis_and_pairs_equal_scipy_with_ties(seed):
    random = np.random.default_rng(seed)
    groups = [random.normal(shift, 1, size).round(1) for shift, size in ((0, 30), (0.3, 50), (1, 9))]
    ours, theirs = statistics.kruskal_wallis(groups), stats.kruskal(*groups)
    assert ours == pytest.approx((theirs.statistic, theirs.pvalue, theirs.statistic / 88))
    pairs = statistics.pairwise(dict(zip("abc", groups, strict=True)))
    whitney = stats.mannwhitneyu(groups[0], groups[2], use_continuity=False, method="asymptotic")
    assert pairs["a", "c"].p == pytest.approx(whitney.pvalue)


def test_identical_groups_mean_no_effect():
    assert statistics.kruskal_wallis([np.ones(4), np.ones(4)]) == (0, 1, 0)
    assert statistics.kruskal_wallis([np.arange(4), np.arange(4)]) == (0, 1, 0)


def test_pairs_are_tested_only_where_three_groups_differ():
    low, high = np.arange(20), np.arange(20) + 30
    assert len(Effect.of({"a": low, "b": low, "c": high}, 0.01).pairs) == 3
    assert not Effect.of({"a": low, "b": low, "c": low}, 0.01).pairs
    assert not Effect.of({"a": low, "b": high}, 0.01).pairs
    assert statistics.count_tests(3, 4, 3, 2, 2, 2, 2, 1) == 7 + 3 + 6 + 3


def test_bootstrap_intervals_agree_with_scipy():
    random = np.random.default_rng(1)
    first = random.poisson(random.gamma(2, 10, (60, 3)))
    second = first + random.poisson([0.2, 3, 0], (60, 3))

    def theirs(columns, statistic):
        options = {"paired": True, "method": "percentile", "n_resamples": 20_000, "random_state": 2}
        return tuple(stats.bootstrap(tuple(columns), statistic, **options).confidence_interval)

    def gap(*columns, axis=-1):
        return f1(*columns[:3], axis) - f1(*columns[3:], axis)

    assert statistics.bootstrap(first, F1) == pytest.approx(theirs(first.T, f1), abs=0.004)
    assert statistics.paired_bootstrap(first, second, F1) == pytest.approx(
        theirs([*first.T, *second.T], gap), abs=0.0005
    )
    assert statistics.paired_bootstrap(first, first, F1) == (0, 0)
    assert statistics.bootstrap(first[:1], F1) is None


def results_of(counts, **grid):
    base = AnnotatorSettings()
    settings = [base.replace(**dict(zip(grid, row, strict=True))) for row in product(*grid.values())]
    counts = np.array(counts).reshape(len(settings), -1, 3)
    documents = [Document(str(n)) for n in range(counts.shape[1])]
    return Results(
        SimpleNamespace(base=base, grid=grid, settings=settings, counts=counts, documents=documents)
    )


def test_cross_validation_never_sees_the_fold_it_scores():
    # Each setting is perfect on one document and poor on the other, so each fold gets the poor one.
    results = results_of([[[4, 0, 0], [1, 1, 3]], [[1, 3, 3], [4, 0, 0]]], stemmer=("none", "porter"))
    scores, picks = statistics.cross_validate(results.counts, lambda totals: results.best(F1, totals))
    assert sorted(picks) == [0, 1]
    assert scores.tolist() == pytest.approx([2 / 6, 2 / 8, 4 / 14])


def test_best_any_and_the_pareto_front():
    same, precise, poor = [6, 2, 4], [3, 0, 7], [3, 3, 7]
    results = results_of(
        [same, same, same, same, precise, poor],
        stemmer=("lemma", "porter", "none"),
        synonyms=("all", "exact"),
    )
    assert results.best() == 3  # Of equals, the one with the base's values.
    assert results.equivalents(3) == {"stemmer": "lemma / porter", "synonyms": "any"}
    assert results.equivalents(results.best(PRECISION)) == {"stemmer": "none", "synonyms": "all"}
    assert results.totals[results.pareto_front()].tolist() == [same, precise]
    assert results.alternatives(3, "stemmer") == {"lemma": 1, "none": 5}


@pytest.mark.parametrize(("tp", "share"), [((1, 2, 3, 4), 0), ((1, 3, 3, 1), 1), ((1, 1, 1, 5), 1 / 3)])
def test_interaction_is_the_variance_beyond_the_main_effects(tp, share):
    results = results_of(
        [[n, 10 - n, 10 - n] for n in tp], stemmer=("none", "porter"), synonyms=("exact", "all")
    )
    assert interactions(results)[0].share == pytest.approx(share)
