"""A plain list of annotations, such as a caller has filtered or edited, as the writers take it."""

from collections.abc import Iterable, Iterator

import numpy as np

from conceptmatch.annotations import ASSERTED, Annotation, Annotations, Assertion
from conceptmatch.kernels.columns import ENTRY, WIDTH
from conceptmatch.labels import Coded, Label, Labels


class Listed(Annotations):
    """Unlike `Annotations.of`, this keeps their order, their own texts and any number of fragments."""

    def __init__(self, text: str, annotations: Iterable[Annotation]) -> None:
        self._given = given = list(annotations)
        matches = np.zeros((len(given), WIDTH), np.int64)
        matches[:, : ENTRY + 1] = np.reshape([(a.start, a.end, n) for n, a in enumerate(given)], (-1, 3))
        labels = Labels.of([Label(a.id, a.name, a.synonym, a.scope, a.rule) for a in given])
        super().__init__(text, matches, labels, np.array([a.score for a in given], float))
        if any(a.assertion for a in given):
            cues = [str(cue) for a in given for cue in (a.assertion or Assertion())[len(ASSERTED) :]]
            self.asserted = Coded.of(cues, len(ASSERTED))
        if any(a.source for a in given):
            self.sources = Coded.of([a.source for a in given])

    def __iter__(self) -> Iterator[Annotation]:
        return iter(self._given)
