"""What the grounder's scores are worth, when every string has a concept and when many have none."""

import random
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean
from typing import Any

from benchmarks.link.labels import Question
from benchmarks.link.linkers import Job, Ranked
from conceptmatch import Grounder
from conceptmatch.grounding.ranking import LIKELY, SAME_WORDS

_BANDS = (0, 0.1, 0.3, LIKELY, 0.7, SAME_WORDS, 1)
_FOLDS = 3

# A first candidate's score, and whether it is right.
First = tuple[float, bool]


def firsts(ranked: Ranked, asked: list[Question]) -> list[First]:
    return [(some[0][1], some[0][0] in ids) for some, (*_, ids) in zip(ranked, asked, strict=True) if some]


def with_concepts_removed(job: Job, asked: list[Question]) -> list[First]:
    """Every string is asked three times, each time with another third of the gold's concepts left out."""
    ids = sorted({id for *_, some in asked for id in some if id in job.ontology})
    random.Random(0).shuffle(ids)
    found = []
    for fold in range(_FOLDS):
        grounder = Grounder(job.ontology, root=job.root, exclude_ids=ids[fold::_FOLDS])
        ranked = grounder.ground_many(job.texts, 1, job.documents)
        found += firsts([[(one.id, one.score) for one in some] for some in ranked], asked)
    return found


def bands(found: list[First]) -> Iterator[dict[str, Any]]:
    """How often the first candidate is right, by its score."""
    for low, high in reversed(list(pairwise(_BANDS))):
        if rights := [right for score, right in found if low <= score < high or score == high == 1]:
            yield {"score": f"{low} to {high}", "strings": len(rights), "right": fmean(rights)}
