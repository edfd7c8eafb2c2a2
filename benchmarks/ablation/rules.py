"""Each rule's precision: the share of the matches that name it which overlap gold of the same id."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from conceptmatch import Annotation, Document

_NO_RULE, _ANY_RULE = "(none)", "(any)"
_SHOWN = 5


class Tally:
    """Right and wrong matches by rule, pooled over whatever is added."""

    def __init__(self) -> None:
        self.right: Counter[str] = Counter()
        self.wrong: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, gold: Iterable[Document], found: Mapping[str, Iterable[Annotation]]) -> None:
        for document in gold:
            places = defaultdict(list)
            for mention in document.mentions:
                places[mention.id].append(mention)
            for a in found[document.id]:
                right = any(mention.start < a.end and a.start < mention.end for mention in places[a.id])
                for rule in {*a.rule.split("+"), _ANY_RULE} if a.rule else [_NO_RULE]:
                    self.right[rule] += right
                    self.wrong[rule][f"{a.text.lower()} = {a.name}"] += not right

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "rule": rule,
                "matches": right + self.wrong[rule].total(),
                "right": right,
                "precision": right / (right + self.wrong[rule].total()),
                "commonest wrong": "; ".join(
                    f"{pair} ({n})" for pair, n in (+self.wrong[rule]).most_common(_SHOWN)
                ),
            }
            for rule, right in sorted(self.right.items())
        ]
