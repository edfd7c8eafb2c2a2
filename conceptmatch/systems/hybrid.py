"""A dictionary and a tagger together."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from conceptmatch.annotations import Annotation, Annotations, System, check_input
from conceptmatch.documents import Document, Span
from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.formats.output.frames import AnnotatesFrames

NEVER = 2.0
_CONFIDENCES = (NEVER, 0.99, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.0)
# What a dictionary's annotation rests on. A learned string is disputed if the gold was against it anywhere.
KINDS = ("name", "synonym", "derived name", "derived synonym", "learned", "disputed")


class Rule(NamedTuple):
    """What the two agree on is always kept. A confidence above 1 means never."""

    add: float = 0.5
    """The tagger's confidence from which it adds an annotation where the dictionary has none."""
    overrule: float = NEVER
    """Its confidence from which it replaces the dictionary's annotations that overlap its own."""
    confirm: tuple[str, ...] = ()
    """The kinds of the dictionary's annotations that stand only if the tagger agrees."""


class _Case(NamedTuple):
    """What the two found in one text."""

    listed: list[Annotation]
    kinds: list[str]
    tagged: list[Annotation]
    size: int


def _touching(annotations: Sequence[Annotation], others: Sequence[Annotation], size: int) -> list[bool]:
    covered = np.zeros(size, bool)
    for other in others:
        covered[other.start : other.end] = True
    return [bool(covered[a.start : a.end].any()) for a in annotations]


def _combine(case: _Case, rule: Rule) -> Iterator[Annotation]:
    listed, kinds, tagged, size = case
    both = {(a.id, a.spans) for a in listed} & {(a.id, a.spans) for a in tagged}
    own = [a for a in tagged if (a.id, a.spans) not in both]
    added = [
        a
        for a, contested in zip(own, _touching(own, listed, size), strict=True)
        if (1.0 if a.score is None else a.score) >= (rule.overrule if contested else rule.add)
    ]
    yield from added
    for a, kind, replaced in zip(listed, kinds, _touching(listed, added, size), strict=True):
        if (a.id, a.spans) in both or not (replaced or kind in rule.confirm):
            yield a


class Hybrid(System, AnnotatesFrames):
    """Combines a dictionary's annotations with a tagger's by `rule`: `(add, overrule, confirm)`."""

    def __init__(
        self,
        dictionary: System,
        tagger: System,
        rule: tuple[float, float, tuple[str, ...]] = (0.5, NEVER, ()),
    ) -> None:
        self.dictionary, self.tagger, self.rule = dictionary, tagger, Rule(*rule)
        for kind in set(self.rule.confirm) - set(KINDS):
            raise unknown("kind to confirm", kind, KINDS)
        self._disputed = {lesson[:2] for lesson in getattr(dictionary, "learned", ()) if lesson.wrong}

    def _kind(self, a: Annotation) -> str:
        if a.scope == "learned":
            return "disputed" if (a.synonym, a.id) in self._disputed else "learned"
        return "derived " * bool(a.rule) + ("name" if a.scope == "name" else "synonym")

    def _case(self, text: str, sentences: list[Span] | None = None) -> _Case:
        listed, tagged = (list(system.annotate(text, sentences)) for system in (self.dictionary, self.tagger))
        return _Case(listed, list(map(self._kind, listed)), tagged, len(text))

    @classmethod
    def choose(cls, dictionary: System, tagger: System, gold: Iterable[Document]) -> "Hybrid":
        """The hybrid whose rule has the best strict F1 on documents that neither part has learned from."""
        hybrid = cls(dictionary, tagger)
        cases = [(hybrid._case(document.text), set(document.mentions)) for document in gold]
        if not any(mentions for _, mentions in cases):
            raise ConceptMatchError("Choosing a hybrid's rule needs documents with gold annotations.")

        def f1(rule: Rule) -> float:
            right = total = 0
            for case, mentions in cases:
                found = {(a.id, a.spans) for a in _combine(case, rule)}
                right, total = right + len(found & mentions), total + len(found) + len(mentions)
            return 2 * right / total

        rule = max((Rule(add, overrule) for overrule, add in product(_CONFIDENCES, repeat=2)), key=f1)
        for kind in KINDS:
            rule = max(rule, rule._replace(confirm=(*rule.confirm, kind)), key=f1)
        return cls(dictionary, tagger, rule)

    def annotate(self, text: str, sentences: Iterable[Span] | None = None) -> Annotations:
        """Annotate one text. With `sentences`, only those spans are read, each as one sentence."""
        spans = check_input(text, sentences)
        case = self._case(text, None if spans is None else spans.tolist())
        found = Annotations.of(text, _combine(case, self.rule))
        return self._detector.mark([found], spans)[0] if self._detector else found

    @property
    def _detector(self) -> Any:
        return getattr(self.dictionary, "_detector", None) or getattr(self.tagger, "_detector", None)

    @property
    def assertions(self) -> bool:
        """Whether annotations get an `assertion`, as they do if those of either part would."""
        return self._detector is not None
