"""The compiled encoding of new words equals the plain one."""

import random

import numpy as np
import pytest

from conceptmatch import Annotator
from conceptmatch.kernels.strings import Strings
from conceptmatch.matching.arrays import KIN
from conceptmatch.matching.matcher import Matcher
from conceptmatch.matching.words import Words
from conceptmatch.runtime import resources
from conceptmatch.text import english

PIECES = [
    *[
        "s",
        "es",
        "ies",
        "ses",
        "xes",
        "ches",
        "uses",
        "us",
        "is",
        "ed",
        "ly",
        "al",
        "upper",
        "and",
        "or",
        "of",
        "A",
        "I",
        "ii",
        "IV",
        "2",
        "4",
        "10",
        "é",
        "ß",
        "β",
        "中",
        "a",
        "x",
        "haem",
        "tumour",
        "ise",
    ],
    *(row[0] for row in resources.rows("classical-plurals")[::6]),
    *sorted(resources.words("elements"))[::3],
]


@pytest.mark.parametrize(
    "settings", [{}, {"adjective_forms": False, "spelling_variants": False}, {"preset": "pr"}, {"typos": 1}]
)
def test_the_kernel_equals_python(settings):
    rng = random.Random(0)
    known = [*rng.sample(sorted(english.known_words()), 2000), *sorted(resources.words("function-words"))]
    words = [*filter(str.isalpha, known), "appear", "appears", "slightly", "markedly", "z" * 70]
    words += ["".join(rng.choices(PIECES, k=rng.randint(1, 4))) for _ in range(4000)]
    words += [rng.choice([str.upper, str.lower, str.title])(word) for word in words]
    annotator = Annotator({f"X:{n}": " ".join(rng.sample(words, 3)) for n in range(4000)}, **settings)
    matcher, strings = Matcher(annotator._index, annotator._settings), Strings.of(words)
    ids, forms = np.zeros(len(words), np.int32), np.zeros((len(words), KIN + 1), np.int32)
    matcher._encode(strings._replace(pool=strings.pool.copy()), ids, forms)
    plain = annotator._index.encode(Words(words), annotator._settings)
    wrong = np.flatnonzero((ids != plain.ids) | (forms != plain.forms).any(axis=1))
    assert matcher._compiled
    assert [words[k] for k in wrong] == []
