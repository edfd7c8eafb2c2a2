"""The metrics. Each pairs gold with predictions one to one, and differs only in what a pair is worth."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from conceptmatch.documents import Mention, Span
from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.ontology import Ontology

METRICS = ("strict", "overlap", "document", "hierarchy", "shared-task")
# An ancestor's weight at each step up, as in the CRAFT shared task (Bossy et al. 2013).
_DECAY = 0.65

# What a prediction earns against a gold mention, given their Jaccard index; None if they cannot be paired.
Credit = Callable[[Mention, Mention, float], float | None]


class Pair(NamedTuple):
    gold: Mention
    predicted: Mention
    credit: float


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, earlier_end = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end))
    return merged


def _size(spans: Iterable[Span]) -> int:
    return sum(end - start for start, end in _merged(spans))


def jaccard(first: Mention, second: Mention) -> float:
    """The characters that two mentions share, out of those that either covers."""
    if first.spans == second.spans:
        return 1.0
    either = _size(first.spans + second.spans)
    return (_size(first.spans) + _size(second.spans) - either) / max(either, 1)


def overlapping(gold: Sequence[Mention], predicted: Sequence[Mention]) -> Iterator[tuple[int, int, float]]:
    """The places of each gold and predicted mention that share a character, with their Jaccard index."""
    starts = sorted(
        (mention.start, side, place, mention.end)
        for side, mentions in enumerate((gold, predicted))
        for place, mention in enumerate(mentions)
    )
    active: list[list[tuple[int, int]]] = [[], []]
    for start, side, place, end in starts:
        others = active[1 - side] = [other for other in active[1 - side] if other[1] >= start]
        for other, _ in others:
            g, p = (other, place) if side else (place, other)
            if shared := jaccard(gold[g], predicted[p]):
                yield g, p, shared
        active[side].append((place, end))


def concept_similarity(ontology: Ontology) -> Callable[[str, str], float]:
    """Wang's similarity: the weight of the ancestors that two concepts share, out of all their weight."""

    @cache
    def weights(id: str) -> dict[str, float]:
        return {ancestor: _DECAY**steps for ancestor, steps in ontology.ancestors(id).items()}

    @cache
    def similarity(first: str, second: str) -> float:
        if first == second:
            return 1.0
        ones, others = weights(first), weights(second)
        shared = sum(weight + others[id] for id, weight in ones.items() if id in others)
        return shared / (sum(ones.values()) + sum(others.values()))

    return similarity


def as_id_sets(gold: Sequence[Mention], predicted: Sequence[Mention]) -> tuple[list[Mention], list[Mention]]:
    """Each side's ids once, every id at a place of its own, so that strict pairing compares the two sets."""
    ids = sorted({mention.id for mention in (*gold, *predicted)})
    placed = [Mention(id, ((2 * k, 2 * k + 1),)) for k, id in enumerate(ids)]
    wanted, found = ({mention.id for mention in side} for side in (gold, predicted))
    return [m for m in placed if m.id in wanted], [m for m in placed if m.id in found]


def credit_for(metric: str, ontology: Ontology | None) -> Credit:
    if metric not in METRICS:
        raise unknown("metric", metric, METRICS)
    if metric in ("strict", "document"):
        return lambda gold, predicted, _: 1 if gold == predicted else None
    if metric == "overlap":
        return lambda gold, predicted, _: 1 if gold.id == predicted.id else None
    if ontology is None:
        raise ConceptMatchError(f"The {metric} metric needs the ontology. Give it, as in -d cl.obo.")
    alike = concept_similarity(ontology)
    if metric == "hierarchy":
        return lambda gold, predicted, _: (
            (gold.spans == predicted.spans and alike(gold.id, predicted.id)) or None
        )
    return lambda gold, predicted, shared: shared * alike(gold.id, predicted.id)


def pair_up(gold: Sequence[Mention], predicted: Sequence[Mention], credit: Credit) -> list[Pair]:
    """Pair greedily: the highest credit first, then the closest spans. No mention is used twice."""
    candidates = [
        (-worth, -shared, g, p)
        for g, p, shared in overlapping(gold, predicted)
        if (worth := credit(gold[g], predicted[p], shared)) is not None
    ]
    pairs = []
    taken: tuple[set[int], set[int]] = set(), set()
    for worth, _, g, p in sorted(candidates):
        if g not in taken[0] and p not in taken[1]:
            taken[0].add(g)
            taken[1].add(p)
            pairs.append(Pair(gold[g], predicted[p], -worth))
    return pairs
