"""A conditional random field that gives any run of tokens its chance of being a span.

A token is outside, or begins, continues, ends or alone makes a span. The chain has two states, within a span
and not, and forbids what makes no sense; all else is in the weights of each token's hashed features.
"""

from math import exp
from typing import Any

import numpy as np

from conceptmatch.fitting.classifier import tables
from conceptmatch.kernels.compiled import inlined, kernel, u64
from conceptmatch.kernels.strings import Array

BEGIN, INSIDE, LAST, ALONE, OUTSIDE = range(5)
BUCKETS = 2**18
_LONGEST, _LEAST_SAMPLE = 20, 2000
_EPOCHS, _RATE, _DROPPED = 6, 0.07, 0.3
_f32: Any = np.float32
_MOST = _f32(30)


@inlined
def _weigh(features: Array, weights: Array, out: Array) -> None:
    """Write each chain's odds for each token and tag, against `OUTSIDE`.

    The time goes to fetching weights, so those of one bucket lie together for all chains.
    """
    for t in range(len(features)):
        for chain in range(weights.shape[1]):
            begin = inside = last = alone = _f32(0)
            for feature in features[t]:
                row = weights[u64(feature), u64(chain)]
                begin += row[BEGIN]
                inside += row[INSIDE]
                last += row[LAST]
                alone += row[ALONE]
            odds = out[chain, t]
            odds[BEGIN], odds[INSIDE] = exp(min(begin, _MOST)), exp(min(inside, _MOST))
            odds[LAST], odds[ALONE] = exp(min(last, _MOST)), exp(min(alone, _MOST))


@inlined
def _infer(out: Array, forward: Array) -> None:
    """Turn one chain's odds into the chance of each tag but `OUTSIDE`."""
    within = 0.0
    for t in range(len(out)):
        forward[t] = within
        opened = (1 - within) * out[t, BEGIN] + within * out[t, INSIDE]
        within = min(
            opened / (opened + (1 - within) * (1 + out[t, ALONE]) + within * out[t, LAST]), 1 - 1e-12
        )
    within = 0.0
    for t in range(len(out) - 1, -1, -1):
        b, i = out[t, BEGIN] * within, out[t, INSIDE] * within
        e, s = out[t, LAST] * (1 - within), out[t, ALONE] * (1 - within)
        closed, before = b + s + 1 - within, forward[t]
        total = (1 - before) * closed + before * (i + e)
        out[t, BEGIN], out[t, ALONE] = (1 - before) * b / total, (1 - before) * s / total
        out[t, INSIDE], out[t, LAST] = before * i / total, before * e / total
        within = min((i + e) / (i + e + closed), 1 - 1e-12)


@kernel
def _chances(features: Array, bounds: Array, weights: Array, forward: Array, out: Array) -> None:
    _weigh(features, weights, out)
    for chain in range(len(out)):
        for piece in range(len(bounds) - 1):
            _infer(out[chain][bounds[piece] : bounds[piece + 1]], forward)


@kernel
def _learn(
    features: Array,
    tags: Array,
    runs: Array,
    weights: Array,
    squares: Array,
    kept: Array,
    forward: Array,
    out: Array,
) -> None:
    """One step of AdaGrad for each run of tokens. Features are dropped at random, to the idle bucket 0."""
    state = u64(len(runs))
    for run in range(len(runs)):
        first, size = runs[run, 0], runs[run, 1] - runs[run, 0]
        for t in range(size):
            for k in range(features.shape[1]):
                state = state * u64(6364136223846793005) + u64(1442695040888963407)
                kept[t, k] = features[first + t, k] * (k == 0 or state >> u64(56) >= 256 * _DROPPED)
        _weigh(kept[:size], weights, out)
        _infer(out[0][:size], forward)
        for t in range(size):
            for tag in range(OUTSIDE):
                slope = (1.0 if tags[first + t] == tag else 0.0) - out[0, t, tag]
                if abs(slope) > 0.003:
                    for feature in kept[t]:
                        if feature:
                            squares[u64(feature), tag] += slope * slope
                            step = _RATE * slope / squares[u64(feature), tag] ** 0.5
                            weights[u64(feature), 0, tag] += step


def train(features: Array, tags: Array, runs: Array) -> Array:
    """One chain, from these runs of tokens, none of which cuts a span. The first feature is the bias."""
    weights = np.zeros((BUCKETS, 1, OUTSIDE), np.float32)
    squares = np.full((BUCKETS, OUTSIDE), 0.1, np.float32)
    longest, random = int(np.diff(runs).max(initial=0)), np.random.default_rng(0)
    work = (
        np.empty((longest, features.shape[1]), np.int32),
        np.empty(longest),
        np.empty((1, longest, OUTSIDE)),
    )
    tagged = np.append(0, np.cumsum(tags != OUTSIDE))
    telling = tagged[runs[:, 1]] > tagged[runs[:, 0]]
    for _ in range(_EPOCHS):
        # Most of a long text teaches little, so each pass takes a sample of the runs without a span.
        sample = random.permutation(runs[~telling])[: max(telling.sum(), _LEAST_SAMPLE)]
        _learn(
            features, tags, random.permutation(np.vstack([runs[telling], sample])), weights, squares, *work
        )
    weights *= 1 - _DROPPED
    return weights


def tags_of(size: int, spans: list[tuple[int, int]]) -> Array:
    """Of spans that overlap, each given by its first token and one past its last, the longest is taken."""
    tags = np.full(size, OUTSIDE, np.int8)
    for first, stop in sorted(spans, key=lambda span: (span[0] - span[1], span)):
        if first < stop and (tags[first:stop] == OUTSIDE).all():
            tags[first:stop] = [ALONE] if stop == first + 1 else [BEGIN, *[INSIDE] * (stop - first - 2), LAST]
    return tags


class Chances:
    """What one chain makes of some texts."""

    def __init__(self, tags: Array) -> None:
        self.tags = tags
        self._within = within = tags[:, INSIDE] + tags[:, LAST] + 1e-12
        self._ending = tags[:, LAST] / within
        self._going = np.append(0, np.cumsum(np.log(tags[:, INSIDE] / within + 1e-12)))

    def of(self, firsts: Array, stops: Array) -> Array:
        """The chance of each span."""
        lasts = stops - 1
        middle = np.exp(np.minimum(self._going[lasts] - self._going[firsts + 1], 0))
        longer = self.tags[firsts, BEGIN] * middle * self._ending[lasts]
        chances: Array = np.where(firsts == lasts, self.tags[firsts, ALONE], longer)
        return chances

    def likely(self, least: float) -> tuple[Array, Array, Array]:
        """The first token, the stop and the chance of every span of at least this chance, in order."""
        openings = np.flatnonzero(self.tags[:, BEGIN] + self.tags[:, ALONE] >= least)
        # No span is likelier than any of its tokens is to be in one.
        outside = np.append(np.flatnonzero(self._within < least), len(self.tags))
        reach = np.minimum(outside[outside.searchsorted(openings, "right")], openings + _LONGEST)
        owners, stops = tables.runs(openings + 1, reach + 1)
        chances = self.of(firsts := openings[owners], stops)
        return firsts[chances >= least], stops[chances >= least], chances[chances >= least]


def chances_of(features: Array, bounds: Array, weights: Array) -> list[Chances]:
    """For each chain, on texts whose tokens lie between `bounds`."""
    tags = np.empty((weights.shape[1], len(features), OUTSIDE))
    _chances(features, bounds, weights, np.empty(len(features)), tags)
    return list(map(Chances, tags))
