"""How much of a concept's names stands in the text round a candidate, in whatever order."""

import numpy as np

from conceptmatch.grounding.search import Corpus
from conceptmatch.kernels.compiled import i64, kernel, u64
from conceptmatch.kernels.strings import Array

# Of the name that has most there: the weight of those words, and their share of it. Then the best share of
# any name with two such words.
WEIGHT, SHARE, BEST_SHARE = MEASURES = range(3)
# Tokens on each side. With about an abstract's, what was learned on abstracts holds for whole articles too.
_REACH = 300


@kernel
def _overlap(
    corpus: Corpus, weights: Array, words: Array, bounds: Array, asked: Array, latest: Array, out: Array
) -> None:
    offsets, items = corpus.words.offsets, corpus.words.items
    piece = read = i64(0)
    for row in range(len(asked)):
        first, stop, concept = asked[row, 0], asked[row, 1], asked[row, 2]
        while bounds[piece + 1] <= first:
            piece += 1
        while read < min(first + _REACH, bounds[piece + 1]):
            read += 1
            latest[u64(words[read - 1])] = read
        # The candidate's own words are no echo, wherever else they stand.
        for word in words[first:stop]:
            latest[u64(word)] = -abs(latest[u64(word)])
        since = max(first - _REACH, bounds[piece])
        for entry in range(corpus.concept_offsets[concept], corpus.concept_offsets[concept + 1]):
            weight, count = 0.0, 0
            for word in items[offsets[entry] : offsets[entry + 1]]:
                own = weights[u64(word)] * (latest[u64(word + 1)] > since)
                weight += own
                count += own > 0
            share = weight / corpus.weights[entry]
            if weight > out[WEIGHT, row]:
                out[WEIGHT, row], out[SHARE, row] = weight, share
            out[BEST_SHARE, row] = max(out[BEST_SHARE, row], share * (count > 1))
        for word in words[first:stop]:
            latest[u64(word)] = abs(latest[u64(word)])


def overlap(corpus: Corpus, weights: Array, words: Array, bounds: Array, asked: Array) -> Array:
    """A row per measure. Each of `asked`, in order, is a first token, a stop, and a concept of `corpus`.

    `words` has each token's number in `corpus`, plus one.
    """
    out = np.zeros((len(MEASURES), len(asked)))
    _overlap(corpus, weights, words, bounds, asked, np.zeros(len(weights) + 1, np.int32), out)
    return out
