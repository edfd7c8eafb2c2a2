"""A dictionary and a tagger together."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from conceptmatch.annotations import Annotation, Annotations, System
from conceptmatch.documents import Document, Span
from conceptmatch.errors import ConceptMatchError, unknown

NEVER = 2.0
_CONFIDENCES = (NEVER, 0.99, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.0)
_ALONE = ("all", "listed", "none")


class Rule(NamedTuple):
    """What the two agree on is always kept. A confidence above 1 means never."""

    add: float = 0.5
    """The tagger's confidence from which it adds an annotation where the dictionary has none."""
    overrule: float = NEVER
    """Its confidence from which it replaces the dictionary's annotations that overlap its own."""
    alone: str = "all"
    """Which of the dictionary's annotations stand where the tagger has none: all, none, or those `listed`
    in the ontology as opposed to learned from gold, which the tagger has seen too."""


def _touching(annotations: Sequence[Annotation], others: Sequence[Annotation], size: int) -> list[bool]:
    covered = np.zeros(size, bool)
    for other in others:
        covered[other.start : other.end] = True
    return [bool(covered[a.start : a.end].any()) for a in annotations]


def _combine(
    listed: list[Annotation], tagged: list[Annotation], size: int, rule: Rule
) -> Iterator[Annotation]:
    both = {(a.id, a.spans) for a in listed} & {(a.id, a.spans) for a in tagged}
    own = [a for a in tagged if (a.id, a.spans) not in both]
    added = [
        a
        for a, contested in zip(own, _touching(own, listed, size), strict=True)
        if (1.0 if a.score is None else a.score) >= (rule.overrule if contested else rule.add)
    ]
    yield from added
    for a, replaced, seen in zip(
        listed, _touching(listed, added, size), _touching(listed, tagged, size), strict=True
    ):
        stands = seen or rule.alone == "all" or (rule.alone == "listed" and a.scope != "learned")
        if (a.id, a.spans) in both or (stands and not replaced):
            yield a


class Hybrid(System):
    """Combines a dictionary's annotations with a tagger's by `rule`: `(add, overrule, alone)`."""

    def __init__(self, dictionary: System, tagger: System, rule: tuple[float, float, str] = Rule()) -> None:
        self.dictionary, self.tagger, self.rule = dictionary, tagger, Rule(*rule)
        if self.rule.alone not in _ALONE:
            raise unknown("value of alone", self.rule.alone, _ALONE)

    @classmethod
    def choose(cls, dictionary: System, tagger: System, gold: Iterable[Document]) -> "Hybrid":
        """The hybrid whose rule has the best strict F1 on documents that neither part has learned from."""
        cases = [
            (list(dictionary.annotate(d.text)), list(tagger.annotate(d.text)), len(d.text), set(d.mentions))
            for d in gold
        ]
        if not any(mentions for *_, mentions in cases):
            raise ConceptMatchError("Choosing a hybrid's rule needs documents with gold annotations.")

        def f1(rule: Rule) -> float:
            right = total = 0
            for listed, tagged, size, mentions in cases:
                found = {(a.id, a.spans) for a in _combine(listed, tagged, size, rule)}
                right, total = right + len(found & mentions), total + len(found) + len(mentions)
            return 2 * right / total

        rules = (
            Rule(add, overrule, alone) for alone, overrule, add in product(_ALONE, _CONFIDENCES, _CONFIDENCES)
        )
        return cls(dictionary, tagger, max(rules, key=f1))

    def annotate(self, text: str, sentences: Iterable[Span] | None = None) -> Annotations:
        """Annotate one text. With `sentences`, only those spans are read, each as one sentence."""
        spans = None if sentences is None else list(sentences)
        listed, tagged = (list(system.annotate(text, spans)) for system in (self.dictionary, self.tagger))
        return Annotations.of(text, _combine(listed, tagged, len(text), self.rule))
