"""The two linear models that turn the search's measures into scores.

The first gives a string's candidates their odds against each other, and so their order. It is a conditional
logit, fitted to strings whose concept is among the candidates. The second is a logistic model of whether the
first candidate is right. It was fitted to the same strings, each asked once as it is and once, at half the
weight, with its concept removed. docs/ground.md names the data.
"""

import numpy as np

# The columns: order and chance without an encoder, and then with one. The rows begin with `search.MEASURES`.
_WEIGHTS = np.array(
    [
        (1.70, -0.28, 0.69, -0.71),  # LETTERS
        (1.51, 1.31, -1.82, 1.96),  # OF_ENTRY
        (1.22, 0.24, 0.51, -1.24),  # OF_STRING
        (0.91, -0.07, 1.12, 0.01),  # PRIOR
        (5.02, 0.80, 4.88, 1.13),  # OF_CONCEPT
        (1.71, 0.71, 1.22, 0.52),  # OF_NAME
        (-1.60, -0.47, -1.79, 0.02),  # The logarithm of 1 + EXTRA.
        (-1.56, 0.11, -2.34, -0.23),  # The logarithm of 1 + MISSING.
        (-1.17, -1.13, -1.27, -0.98),  # EXTRA_SYMBOL
        (0.82, 1.11, 1.07, 1.01),  # EXTRA_USUAL
        (1.22, 1.37, 1.72, 1.97),  # (OF_ENTRY * OF_STRING) ** 4: near 1 only if each covers all of the other.
        (0.27, 0.32, 0.43, 0.30),  # The logarithms of the concept's numbers of strings,
        (0.28, 0.02, 0.37, -0.01),  # of examples,
        (0.24, -0.17, 0.35, -0.43),  # and of children.
        (0.00, 0.00, 4.89, 0.50),  # An encoder's cosine to the concept's nearest string,
        (0.00, 0.00, 2.80, -0.03),  # and to the mean of its strings.
        (0.00, 1.99, 0.00, 2.03),  # The logarithm of the first candidate's share of the odds.
        (0.00, -2.72, 0.00, -2.23),  # 1
    ],
    np.float32,
).T
_OF_ENCODER = [14, 15]

LEXICAL, WITH_ENCODER = np.delete(_WEIGHTS[:2], _OF_ENCODER, 1), _WEIGHTS[2:]
